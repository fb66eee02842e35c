//! Tests of scenario discovery, the reports, and `avrig build`.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Outcome, PARTS, Project};

fn suite() -> Project {
    let project = Project::running("SHOW(0, 10); PORTB = LAMP");
    project.write(
        "scenarios/a.yaml",
        "name: Slow <one> & \"only\"\nsteps: [wait: 2s, expect: { lamp: on }]",
    );
    project.write(
        "scenarios/b.yml",
        "seed: 7\nsteps:\n  - { expect: { lamp: on }, within: 5ms }",
    );
    project.write("scenarios/deep/c.yaml", "steps: [oops]");
    project.write(
        "scenarios/deep/d.yaml",
        "{ allow: [passes-without-input, passes-without-firmware], steps: [{ press: go, hold: 5ms }, wait: 1ms, { expect: { D2: high }, within: 9ms }] }",
    );
    project.write("scenarios/_shared.yaml", "- wait: 1ms");
    project.write("elsewhere.yaml", "not: a scenario");
    project
}

#[test]
fn scenarios_are_found_in_order_and_can_be_filtered() {
    let project = suite();
    let listed = project
        .avrig(&["test", "--list"])
        .refuses("no step `oops`")
        .stdout;
    let files: Vec<&str> = listed
        .lines()
        .map(|line| line.split_once(':').unwrap().0)
        .collect();
    assert_eq!(
        files,
        [
            "scenarios/a.yaml",
            "scenarios/b.yml",
            "scenarios/deep/c.yaml",
            "scenarios/deep/d.yaml"
        ]
    );
    project
        .avrig(&["test", "--filter", "slow"])
        .ends_with(0, "1 passed, 0 failed");
    project
        .avrig(&[
            "test",
            "scenarios/b.yml",
            "scenarios/a.yaml",
            "scenarios/b.yml",
        ])
        .fails("1 passed, 1 failed");
}

#[test]
fn the_nearest_rig_is_used_unless_another_is_given() {
    let project = suite();
    project.write(
        "scenarios/deep/avrig.yaml",
        "target: nano\nfirmware: ../../app.elf",
    );
    project
        .avrig(&["test", "scenarios/deep/d.yaml"])
        .refuses("no part `go`");
    project
        .avrig(&["test", "scenarios/deep/d.yaml", "--rig", "avrig.yaml"])
        .passes();
}

#[test]
fn firmware_can_be_replaced() {
    let project = suite();
    project.compile(
        "quick.elf",
        "atmega328p",
        "int main(void) { DDRB = PORTB = LAMP; for (;;) {} }",
    );
    project
        .avrig(&["test", "scenarios/b.yml", "--firmware", "quick.elf"])
        .passes();
}

#[test]
fn a_bare_chip_runs_at_its_own_clock() {
    let project = Project::running("SHOW(0, 10); PORTB = LAMP");
    project.write(
        "avrig.yaml",
        "target: atmega328p\nclock: 8MHz\nfirmware: app.elf",
    );
    project
        .steps("- { expect: { PB5: high }, after: 20ms, within: 20.1ms }")
        .passes();
}

#[test]
fn the_json_report_has_a_version_and_counts_in_cycles() {
    let project = suite();
    project
        .avrig(&["test", "--json", "out/report.json"])
        .refuses("2 passed, 1 failed, 1 error");
    let report: Value = serde_json::from_str(&project.read("out/report.json")).unwrap();
    let totals = ["version", "passed", "failed", "errors"].map(|key| report[key].as_u64().unwrap());
    assert_eq!(totals, [1, 2, 1, 1]);

    let [_, late, broken, released] = &report["scenarios"].as_array().unwrap()[..] else {
        panic!("{report}");
    };
    assert_eq!(
        (&late["status"], &late["seed"]),
        (&json!("failed"), &json!(7))
    );
    assert_eq!(
        (&late["failure"]["line"], &late["failure"]["at_cycle"]),
        (&json!(3), &json!(80_000))
    );
    assert_eq!(
        (&broken["status"], &broken["cycles"]),
        (&json!("error"), &Value::Null)
    );
    // The run is one cycle before the press, 5 ms of hold and 80 ms of gap. The release comes 4 ms
    // after the wait.
    let expected = json!({
        "name": "d", "file": "scenarios/deep/d.yaml", "status": "passed", "seed": 0,
        "clock_hz": 16_000_000, "cycles": 1 + 85 * 16_000, "searches": [], "budget": [], "warnings": [], "failure": null,
        "latencies": [{
            "file": "scenarios/deep/d.yaml", "line": 1, "what": "D2: high", "count": 1,
            "fastest_cycles": 64_000, "slowest_cycles": 64_000, "limit_cycles": 144_000,
        }],
    });
    assert_eq!(released, &expected);
}

#[test]
fn the_junit_report_is_well_formed_whatever_the_names_and_output() {
    let project = Project::running(r#"serial_begin(); print("]]>\x1b[2J\x01\xff<&")"#);
    project.write(
        "a.yaml",
        "name: \"<one> & \\e[31m\\uFFFF\"\nsteps: [wait: 2s, expect: { lamp: off }]",
    );
    project.write("b.yaml", "steps: [expect: { serial: other }]");
    project.write("c.yaml", "steps: [oops]");
    let outcome = project
        .avrig(&["test", "--junit", "report.xml"])
        .refuses(r"]]>\x1b[2J\x01\xff<&");
    assert!(!outcome.text().contains('\x1b'));

    let xml = project.read("report.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let totals = ["tests", "failures", "errors"]
        .map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(totals, ["3", "1", "1"]);
    let cases: Vec<_> = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .collect();
    assert!(cases[0].attribute("name").unwrap().starts_with("<one> & "));
    assert_eq!(cases[0].attribute("time"), Some("2.000"));
    let failure = cases[1]
        .children()
        .find(|node| node.has_tag_name("failure"))
        .unwrap();
    assert!(failure.text().unwrap().contains("b.yaml:1"));
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    suite()
        .avrig(&["test", "scenarios/a.yaml", "--json", "app.elf/report.json"])
        .refuses("cannot write");
}

#[test]
fn the_consoles_reports_are_identical_for_any_number_of_jobs() {
    let out = Project::empty();
    let run = |jobs: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
        command.args([
            "test",
            "scenarios/menu",
            "scenarios/buttons",
            "--seed",
            "11",
            "--jobs",
            jobs,
        ]);
        command
            .arg("--json")
            .arg(out.path("r.json"))
            .arg("--junit")
            .arg(out.path("r.xml"));
        (
            Outcome::of(&mut command).passes().stdout,
            out.read("r.json"),
            out.read("r.xml"),
        )
    };
    let serial = run("1");
    assert_eq!(serial, run("1"));
    assert_eq!(serial, run("7"));
}

#[test]
fn build_writes_the_hex_that_objcopy_would_and_names_the_elf_last() {
    let project = Project::running("static volatile uint8_t leds = LAMP; PORTB = leds");
    project.write("avrig.yaml", format!("target: uno\nfirmware: {{ path: built.elf, build: cp app.elf built.elf }}\nparts:{PARTS}"));
    assert_eq!(
        project
            .avrig(&["build"])
            .ends_with(0, "built.hex")
            .stdout
            .lines()
            .last(),
        Some("built.elf")
    );

    project.tool(
        "avr-objcopy",
        &["-Iihex", "-Obinary", "built.hex", "ours.bin"],
    );
    project.tool("avr-objcopy", &["-Obinary", "built.elf", "theirs.bin"]);
    project.tool("cmp", &["ours.bin", "theirs.bin"]);
    project.write("s.yaml", "steps: [expect: { lamp: on }]");
    project.avrig(&["test", "--firmware", "built.hex"]).passes();
}

#[test]
fn the_console_builds_despite_the_callers_flags_and_would_fit_an_uno() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
    let built = Outcome::of(
        command
            .arg("build")
            .env("RUSTFLAGS", "-C target-cpu=native"),
    )
    .ends_with(0, "atmega2560");
    let sizes =
        Outcome::of(Command::new("avr-size").arg(built.stdout.lines().last().unwrap())).stdout;
    let sizes: Vec<u32> = sizes
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .collect();
    let (text, data, bss) = (sizes[0], sizes[1], sizes[2]);
    // An Uno's bootloader leaves 32,256 bytes of flash. Half of its 2 KB of RAM is kept for the
    // stack.
    assert!(text + data <= 32_256 && data + bss <= 1024, "{sizes:?}");
}

#[test]
fn shards_hold_each_scenario_exactly_once() {
    let project = Project::running("PORTB = LAMP");
    let names = ["a", "b", "c", "d", "e"];
    for name in names {
        project.write(
            &format!("scenarios/{name}.yaml"),
            "steps: [expect: { lamp: on }]",
        );
    }
    for shards in [1, 3, 7] {
        let all: String = (1..=shards)
            .map(|own| {
                project
                    .avrig(&["test", "--shard", &format!("{own}/{shards}")])
                    .passes()
                    .stdout
            })
            .collect();
        assert_eq!(
            names.map(|name| all.matches(&format!("PASS {name} ")).count()),
            [1; 5]
        );
    }
    for shard in ["0/2", "3/2", "2"] {
        project
            .avrig(&["test", "--shard", shard])
            .refuses("write I/N");
    }
}
