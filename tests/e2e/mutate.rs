//! Tests of `avrig mutate`. Which mutants survive follows from the firmware and the scenario.

use serde_json::Value;

use crate::project::{Outcome, PARTS, Project};

/// Lights the lamp at the third press. Nothing reads `unread`, and `alarm` needs a jumper.
const COUNTER: &str = "
volatile uint8_t presses, unread;
__attribute__((noinline)) void alarm(void) { PORTB |= RED; }
__attribute__((noinline)) void count(void) {
    volatile uint8_t frame[8] __attribute__((unused));
    presses++;
    unread = 7;
    if (presses >= 3) PORTB |= LAMP;
}
int main(void) {
    DDRB = 0x27;
    PORTD = 0x08;
    for (;;) {
        AWAIT_PRESS();
        count();
        if (bit_is_clear(PIND, PD3)) alarm();
        _delay_ms(1);
        AWAIT_RELEASE();
    }
}";
const THIRD_PRESS: &str = "steps: [press: [go, go], { expect: { lamp: off }, for: 100ms }, press: go, expect: { lamp: on }]";
const SOME_PRESS: &str = "steps: [press: [go, go, go, go], wait: 100ms, expect: { lamp: on }]";

fn project(source: &str, scenario: &str) -> Project {
    let project = Project::with_source(PARTS, source);
    let flags = ["-include", "prelude.h", "-gdwarf-2", "-o", "app.elf"];
    project.compile_with(&flags, "atmega328p", source);
    project.write("scenarios/s.yaml", scenario);
    project
}

fn mutate(project: &Project, arguments: &[&str]) -> (Outcome, Value) {
    let outcome = project.avrig(&[&["mutate", "--json", "grade.json"], arguments].concat());
    assert!(outcome.status < 2, "{}", outcome.text());
    let report = serde_json::from_str(&project.read("grade.json")).unwrap();
    (outcome, report)
}

/// Lists one field of the mutants with this status, or of all for an empty one.
fn listed<'a>(report: &'a Value, status: &str, field: &str) -> Vec<&'a str> {
    let mutants = report["mutants"].as_array().unwrap().iter();
    mutants
        .filter(|mutant| status.is_empty() || mutant["status"] == status)
        .map(|mutant| mutant[field].as_str().unwrap_or_default())
        .collect()
}

#[test]
fn survivors_are_what_the_scenario_does_not_check() {
    let unread = "the store to `unread` is left out";
    let project = project(COUNTER, THIRD_PRESS);
    let (outcome, report) = mutate(&project, &["--only", "count"]);
    assert_eq!(listed(&report, "survived", "change"), [unread]);
    // An addition, three stores, a comparison and a branch. The function's frame adds none.
    outcome
        .ends_with(0, "app.c:7, in count\n    | unread = 7;\n")
        .ends_with(0, "score 83.3%: 1 scenario caught 5 of 6 mutants");

    project.write("scenarios/s.yaml", SOME_PRESS);
    let survivors = [
        "a constant that is added or subtracted is off by one",
        unread,
        "a comparison is with 4 instead of 3",
        "a branch goes the other way",
    ];
    let (_, report) = mutate(&project, &["--only", "count"]);
    assert_eq!(listed(&report, "survived", "change"), survivors);
}

#[test]
fn uncovered_code_and_libraries_stay_out_of_the_score() {
    let project = project(COUNTER, THIRD_PRESS);
    let (outcome, report) = mutate(&project, &[]);
    outcome.ends_with(0, "app.c:3, in alarm: 1 mutant");
    assert_eq!(listed(&report, "uncovered", "function"), ["alarm", "main"]);
    assert!(
        listed(&report, "", "file")
            .iter()
            .all(|&file| file == "app.c")
    );

    let (_, all) = mutate(&project, &["--include-libraries"]);
    let functions = listed(&all, "", "function");
    assert!(functions.contains(&"_delay_ms") && functions.contains(&"__do_clear_bss"));
    project
        .avrig(&["mutate", "--only", "_delay_ms"])
        .refuses("--include-libraries");
}

#[test]
fn an_arduino_library_is_left_out_unless_it_is_the_project() {
    let project = project(COUNTER, THIRD_PRESS);
    project.write("Tally/tally.h", COUNTER);
    project.write("Tally/library.properties", "");
    let flags = ["-include", "prelude.h", "-gdwarf-2", "-o", "app.elf"];
    project.compile_with(&flags, "atmega328p", "#include \"Tally/tally.h\"");
    project.avrig(&["mutate"]).refuses("only in libraries");

    let rig = project
        .read("avrig.yaml")
        .replace("app.elf", "../../app.elf");
    project.write("Tally/test/avrig.yaml", rig);
    let (outcome, _) = mutate(
        &project,
        &["--rig", "Tally/test/avrig.yaml", "--only", "tally.h"],
    );
    outcome.ends_with(0, "Tally/tally.h:7, in count");
}

#[test]
fn a_hex_file_is_graded_by_address() {
    let project = project(COUNTER, THIRD_PRESS);
    project.tool("avr-objcopy", &["-O", "ihex", "app.elf", "app.hex"]);
    let (_, of_elf) = mutate(&project, &["--include-libraries"]);
    let (_, of_hex) = mutate(&project, &["--include-libraries", "--firmware", "app.hex"]);
    assert_eq!(listed(&of_hex, "", "status"), listed(&of_elf, "", "status"));

    let (outcome, report) = mutate(&project, &["--firmware", "app.hex"]);
    outcome.ends_with(0, "the store to address 0x10");
    assert!(report["in_libraries"].as_u64() > Some(0));
    project
        .avrig(&["mutate", "--firmware", "app.hex", "--only", "count"])
        .refuses("a HEX file has no names");
}

#[test]
fn a_sample_depends_on_its_seed_and_not_on_the_jobs() {
    let search = "steps: [monkey: { inputs: [go], presses: 8, runs: 3, then: [press: [go, go, go], wait: 9ms, expect: { lamp: on }] }]";
    let project = project(COUNTER, THIRD_PRESS);
    project.write("scenarios/search.yaml", search);
    let sample = |more: &[&str]| {
        let (outcome, report) = mutate(&project, &[&["--sample", "6"], more].concat());
        assert_eq!(report["run"], 6);
        (outcome.stdout, report)
    };
    assert_eq!(sample(&["--jobs", "1"]), sample(&["--jobs", "5"]));
    assert_ne!(sample(&[]), sample(&["--sample-seed", "1"]));
}

#[test]
fn the_minimum_score_sets_the_exit_status() {
    let project = project(COUNTER, THIRD_PRESS);
    let with = |least| project.avrig(&["mutate", "--only", "count", "--min-score", least]);
    with("83%").ends_with(0, "score 83.3%");
    with("84%").fails("below the minimum of 84%");
    with("0.8").refuses("as in 80%");
}

#[test]
fn a_mutant_touches_no_snapshot_and_writes_no_replay() {
    let scenario = "steps: [press: [go, go, go], wait: 9ms, snapshot: lit]";
    let project = project(COUNTER, scenario);
    project.avrig(&["mutate"]).refuses("is missing");
    assert!(!project.path("scenarios/snapshots").exists());

    project.avrig(&["test", "--update"]).passes();
    project.write("scenarios/snapshots/s__lit.snap.new", "for review");
    project.write(
        "scenarios/search.yaml",
        "never: { lamp: on }\nsteps: [explore: { inputs: [go], depth: 2 }]",
    );
    let (_, report) = mutate(&project, &[]);
    let catchers = listed(&report, "caught", "caught_by");
    assert!(catchers.contains(&"scenarios/s.yaml") && catchers.contains(&"scenarios/search.yaml"));
    assert_eq!(
        project.read("scenarios/snapshots/s__lit.snap.new"),
        "for review"
    );
    assert!(!project.path("target").exists());
}

#[test]
fn neither_an_error_nor_the_end_of_the_effort_catches_a_mutant() {
    // A budget for a function that never runs is an error.
    let budget = "budget: { functions: { count: 1ms } }\nsteps: [press: go, wait: 10ms]";
    let project = project(COUNTER, budget);
    let (outcome, report) = mutate(&project, &["--only", "main"]);
    outcome.ends_with(0, "undecided, since a scenario ended in an error");
    assert!(listed(&report, "undecided", "change").contains(&"the call of `count` is left out"));

    project.write(
        "scenarios/s.yaml",
        THIRD_PRESS.replace("[press", "[wait: 2s, press"),
    );
    let (outcome, _) = mutate(&project, &["--only", "count", "--effort", "1s"]);
    outcome.ends_with(0, "score at least 0.0%");
}

#[test]
fn there_is_no_score_where_it_would_mean_nothing() {
    let project = project(COUNTER, THIRD_PRESS);
    let only = |name| project.avrig(&["mutate", "--only", "main", "--only", name]);
    only("cuont").refuses("`count`");
    project
        .avrig(&["mutate", "--only", "alarm"])
        .refuses("no scenario reaches any");
    project.write(
        "scenarios/red.yaml",
        "steps: [{ expect: { lamp: on }, within: 1ms }]",
    );
    project
        .avrig(&["mutate"])
        .refuses("scenarios/red.yaml does not pass on the unmutated firmware");
}

#[test]
fn firmware_that_checks_its_own_flash_is_refused() {
    let source = "#include <avr/pgmspace.h>
        int main(void) {
            DDRB = LAMP;
            if (pgm_read_word(4) == pgm_read_word(8)) PORTB = LAMP;
            for (;;) {}
        }";
    project(source, "steps: [expect: { lamp: on }]")
        .avrig(&["mutate"])
        .refuses("although that never runs");
}
