//! Tests of `explore`, `monkey` and `cut-power`, on a console whose faults can be switched on.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::project::{Outcome, Project};

const CONSOLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sketch-console");
const LOSING_BOOK: u8 = 44;
const NO_PRUNING: u8 = 45;
const SHARED_DEBOUNCE: u8 = 46;
const MISSED_DIAGONAL: u8 = 47;
const OVERWRITES: u8 = 48;
const CARELESS_SAVE: u8 = 49;
const FLICKERS: u8 = 50;
const TWO_PEOPLE: u8 = 51;

/// Returns a project with this scenario for the console, and these pins held low.
fn on_console(pins: &[u8], scenario: &str) -> Project {
    let rig = format!("rig: {}\n", Value::from(format!("{CONSOLE}/avrig.yaml")));
    let jumpers: String = pins
        .iter()
        .map(|pin| format!("  - set: {{ D{pin}: low }}\n"))
        .collect();
    let project = Project::empty();
    project.write(
        "scenarios/s.yaml",
        rig + &scenario.replacen("steps:\n", &format!("steps:\n{jumpers}"), 1),
    );
    project
}

fn stored_scenario(name: &str) -> String {
    fs::read_to_string(Path::new(CONSOLE).join(format!("scenarios/{name}.yaml"))).unwrap()
}

fn report(project: &Project, arguments: &[&str]) -> (Outcome, Value) {
    let outcome = project.avrig(&[&["test", "--json", "report.json"], arguments].concat());
    let report: Value = serde_json::from_str(&project.read("report.json")).unwrap();
    (outcome, report["scenarios"][0].clone())
}

/// Asserts that the search fails with `words`, and that its replay fails at the same cycle. Returns
/// the replay.
#[track_caller]
fn assert_search_finds(project: &Project, words: &str) -> String {
    let (outcome, found) = report(project, &[]);
    let replay = found["failure"]["replay"]
        .as_str()
        .unwrap_or_else(|| panic!("{}", outcome.text()));
    outcome
        .fails(words)
        .fails(&format!("replay it with: avrig test {replay}"));
    assert!(!replay.starts_with("scenarios"));

    let (outcome, replayed) = report(project, &[replay]);
    for key in ["message", "at_cycle"] {
        assert_eq!(
            replayed["failure"][key],
            found["failure"][key],
            "{}\n{}",
            project.read(replay),
            outcome.text()
        );
    }
    assert_eq!(outcome.status, 1);
    project.read(replay)
}

/// Returns the cells of the replay's last `play`.
fn cells_played(replay: &str) -> Vec<u32> {
    let list = replay
        .rsplit("play: [")
        .next()
        .unwrap()
        .split(']')
        .next()
        .unwrap();
    list.chars()
        .filter_map(|letter| letter.to_digit(10))
        .collect()
}

#[test]
fn the_losing_book_loses_as_soon_as_a_game_can_end() {
    let scenario = "steps:\n  - explore: { firmware-plays: O, never: [X wins] }\n";
    let replay = assert_search_finds(
        &on_console(&[LOSING_BOOK], scenario),
        "a game must never end in `X wins`",
    );
    assert_eq!(cells_played(&replay).len(), 3, "{replay}");
}

#[test]
fn the_losing_book_is_not_optimal_from_its_first_move() {
    let replay = assert_search_finds(
        &on_console(&[LOSING_BOOK], &stored_scenario("unbeaten")),
        "O on cell 1 turned a drawn position into a lost one",
    );
    assert_eq!(cells_played(&replay), [6]);
}

#[test]
fn a_search_without_pruning_is_too_slow() {
    let replay = assert_search_finds(
        &on_console(&[NO_PRUNING], &stored_scenario("unbeaten")),
        "no legal move within 500 ms",
    );
    assert_eq!(cells_played(&replay), [1]);
}

#[test]
fn a_move_onto_a_taken_cell_is_caught() {
    let replay = assert_search_finds(
        &on_console(&[OVERWRITES], &stored_scenario("unbeaten")),
        "a press on a taken cell must change nothing",
    );
    assert_eq!(cells_played(&replay).len(), 1);
}

#[test]
fn a_mark_that_vanishes_for_a_moment_is_caught() {
    let replay = assert_search_finds(
        &on_console(&[FLICKERS], &stored_scenario("unbeaten")),
        "on cell 1 vanished",
    );
    assert_eq!(cells_played(&replay).len(), 3);
}

#[test]
fn a_missed_diagonal_is_caught_with_no_check_of_its_own() {
    let replay = assert_search_finds(
        &on_console(&[MISSED_DIAGONAL, TWO_PEOPLE], "steps:\n  - explore: {}\n"),
        "no move may follow the end",
    );
    let mut by_x: Vec<u32> = cells_played(&replay).into_iter().step_by(2).collect();
    by_x.sort_unstable();
    assert_eq!(by_x, [3, 5, 7]);
}

#[test]
fn a_missed_diagonal_is_caught_by_what_follows_each_game() {
    let replay = assert_search_finds(
        &on_console(&[MISSED_DIAGONAL], &stored_scenario("two-people")),
        "`serial: \"X wins\"` did not come true",
    );
    assert!(
        replay.ends_with("  - expect: { serial: X wins }\n"),
        "{replay}"
    );
}

#[test]
fn shared_debouncing_is_shrunk_to_a_few_presses() {
    let replay = assert_search_finds(
        &on_console(&[SHARED_DEBOUNCE], &stored_scenario("brushes")),
        "must never hold",
    );
    // Presses of up to 12 ms, with as much bounce, must add up to 30 ms.
    assert!(
        (2..=4).contains(&(replay.matches("down:").count() + replay.matches("press:").count())),
        "{replay}"
    );
}

#[test]
fn a_careless_save_is_caught_in_its_first_write() {
    let project = on_console(&[CARELESS_SAVE], &stored_scenario("power-cuts"));
    let replay = assert_search_finds(
        &project,
        "in the middle of write 1 of 2, leaving the byte erased",
    );
    assert!(
        replay.contains("- power-cycle: { byte: erased }\n"),
        "{replay}"
    );
}

#[test]
fn each_write_is_cut_in_five_ways() {
    let (outcome, report) = report(&on_console(&[], &stored_scenario("power-cuts")), &[]);
    outcome.passes();
    assert_eq!(report["searches"][0]["runs"], 10);
}

#[test]
fn a_cut_needs_a_write() {
    let scenario =
        "steps:\n  - cut-power: { during: [press: key1], then: [expect: { serial: games }] }\n";
    on_console(&[], scenario)
        .avrig(&["test"])
        .fails("wrote nothing to the EEPROM");
}

/// Counts the games from this position that X wins, that O wins and that are drawn. It shares no
/// rules with avrig.
fn endings(to_move: u16, other: u16, x_is_to_move: bool) -> [u64; 3] {
    let lines = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];
    if lines.iter().any(|line| other & line == *line) {
        return [(!x_is_to_move).into(), x_is_to_move.into(), 0];
    }
    let free = (0..9)
        .map(|cell| 1 << cell)
        .filter(|cell| (to_move | other) & cell == 0);
    let below = free.map(|cell| endings(other, to_move | cell, !x_is_to_move));
    below
        .reduce(|sum, more| [0, 1, 2].map(|outcome| sum[outcome] + more[outcome]))
        .unwrap_or([0, 0, 1])
}

#[test]
fn without_merging_every_game_is_played_and_any_number_of_jobs_agrees() {
    let project = on_console(
        &[TWO_PEOPLE],
        "steps:\n  - play: [1, 5, 9]\n  - explore: { merge: false }\n",
    );
    let (alone, counted) = report(&project, &["-j", "1"]);
    let counts =
        ["x_wins", "o_wins", "draws"].map(|key| counted["searches"][0][key].as_u64().unwrap());
    assert_eq!(counts, endings(0o020, 0o401, false));
    let (together, same) = report(&project, &["-j", "5"]);
    assert_eq!((alone.passes().text(), counted), (together.text(), same));
}

#[test]
fn a_failure_is_the_same_for_any_number_of_jobs() {
    for (pin, scenario) in [
        (MISSED_DIAGONAL, "two-people"),
        (SHARED_DEBOUNCE, "brushes"),
        (CARELESS_SAVE, "power-cuts"),
    ] {
        let project = on_console(&[pin], &stored_scenario(scenario));
        let [alone, together] = ["1", "5"].map(|jobs| {
            project
                .avrig(&["test", "-j", jobs])
                .fails("replay it with")
                .text()
        });
        assert_eq!(alone, together);
    }
}

#[test]
fn a_search_that_is_cut_short_is_no_proof() {
    let (outcome, report) = report(
        &on_console(&[TWO_PEOPLE], "steps:\n  - explore: { limit: 20 }\n"),
        &[],
    );
    outcome
        .ends_with(0, "NOT A PROOF")
        .ends_with(0, "warning: this search was cut short");
    assert_eq!(
        (
            &report["searches"][0]["complete"],
            &report["searches"][0]["presses"]
        ),
        (&false.into(), &20.into())
    );
    let counting = on_console(
        &[TWO_PEOPLE],
        "steps:\n  - explore: { limit: 20, positions: 5478 }\n",
    );
    counting.avrig(&["test"]).fails("positions, not 5478");
}

#[test]
fn a_search_leaves_the_bench_as_it_was() {
    let scenario = "steps:
  - play: [1, 2, 3, 5, 4, 6]
  - snapshot: before
  - explore: {}
  - expect: { board: XOX/XOO/... }
    for: 100ms
  - explore: { never: draw }\n";
    let project = on_console(&[TWO_PEOPLE], scenario);
    project
        .avrig(&["test", "--update"])
        .fails("never end in `draw`");
    assert_search_finds(&project, "s.yaml:9");
}

#[test]
fn scanned_leds_and_a_key_matrix_are_explored_from_the_rig_alone() {
    let project = Project::empty();
    project.write(
        "scenarios/s.yaml",
        "steps:\n  - wait: 50ms\n  - explore: { firmware-plays: O, never: X wins }\n",
    );
    let rig = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/uno-console/avrig.yaml");
    let (outcome, found) = report(&project, &["--rig", rig]);
    outcome.fails("never end in `X wins`");
    assert_eq!(
        cells_played(&project.read(found["failure"]["replay"].as_str().unwrap())).len(),
        3
    );
}

const LOCK: &str = "
  lamp: { type: led, anode: D13 }
  a: { type: button, pin: D2, pull: up, bounce: 0ms }
  b: { type: button, pin: D3, pull: up, bounce: 0ms }
";

/// Returns a project for a combination lock, which does `action` when the last five presses were a,
/// b, b, a, b.
fn lock(action: &str, scenario: &str) -> Project {
    let firmware = format!(
        "for (uint8_t history = 0xFF;;) {{
            while ((PIND & 0x0C) == 0x0C) {{}}
            history = history << 1 | !(PIND & 0x08);
            if ((history & 0x1F) == 0x0D) {{ {action}; }}
            while ((PIND & 0x0C) != 0x0C) {{}}
        }}"
    );
    let project = Project::wired(LOCK, &firmware);
    project.write("scenarios/s.yaml", scenario);
    project
}

#[test]
fn every_sequence_is_tried_up_to_the_depth() {
    let explore = |depth| {
        format!("never: [lamp: on]\nsteps:\n  - explore: {{ inputs: [a, b], depth: {depth} }}\n")
    };
    let (outcome, report) = report(&lock("PORTB = LAMP", &explore(4)), &[]);
    outcome.passes();
    assert_eq!(report["searches"][0]["runs"], 2 + 4 + 8 + 16);
    let replay = assert_search_finds(
        &lock("PORTB = LAMP", &explore(9)),
        "on pressing a, b, b, a, b\n",
    );
    assert_eq!(replay.matches("press:").count(), 5);
}

#[test]
fn a_crash_needs_no_check_to_be_found_and_replayed() {
    for search in [
        "explore: { inputs: [a, b], depth: 6 }",
        "monkey: { inputs: [a, b] }",
    ] {
        let replay = assert_search_finds(
            &lock("abort()", &format!("steps:\n  - {search}\n")),
            "it called `abort`",
        );
        assert!(
            (5..=6).contains(&(replay.matches("press:").count() + replay.matches("down:").count())),
            "{replay}"
        );
    }
}

#[test]
fn searches_that_could_not_mean_anything_are_refused() {
    for (search, words) in [
        (
            "explore: { optimal: true }",
            "no reply that could be optimal",
        ),
        (
            "explore: { look-ahead: 2 }",
            "no reply that could look ahead",
        ),
        (
            "explore: { firmware-plays: O, random-moves: 2 }",
            "no reply is judged",
        ),
        (
            "explore: { inputs: [key1, key2], depth: 60 }",
            "more than 100000000 sequences",
        ),
        ("explore: { inputs: [key1, key1], depth: 2 }", "named twice"),
        (
            "explore: { then: [explore: {}] }",
            "cannot stand within a search",
        ),
        ("explore: { nevr: [draw] }", "did you mean `never`?"),
        (
            "cut-power: { during: [press: key1], then: [wait: 1s] }",
            "these steps check nothing",
        ),
    ] {
        on_console(&[], &format!("steps:\n  - {search}\n"))
            .avrig(&["test"])
            .refuses(words);
    }
}
