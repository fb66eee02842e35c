//! Checks that each scenario keeps its verdict.

use std::os::unix::fs::symlink;

use super::{Project, text};

#[track_caller]
fn passes(project: &Project, arguments: &str, count: usize) {
    let scenarios = project.test(arguments, 0);
    assert_eq!(scenarios.len(), count);
    for scenario in scenarios {
        assert_eq!(scenario["status"], "passed", "{scenario:#}");
    }
}

/// Checks that each scenario ends with this status, at the line that is marked in its file.
#[track_caller]
fn stops_where_marked(arguments: &str, exit_status: i32, status: &str, count: usize) {
    let project = Project::new();
    let scenarios = project.test(arguments, exit_status);
    assert_eq!(scenarios.len(), count);
    for scenario in scenarios {
        let file = project.read(text(&scenario["file"]));
        let marked = file.lines().position(|line| line.ends_with("# fails here"));
        let failure = &scenario["failure"];
        assert_eq!(scenario["status"], status, "{scenario:#}");
        assert_eq!(failure["file"], scenario["file"], "{scenario:#}");
        assert_eq!(failure["line"], marked.unwrap() + 1, "{scenario:#}");
    }
}

#[test]
fn every_part_step_and_subject_passes_on_both_cores() {
    let project = Project::new();
    passes(&project, "board --core fast", 26);
    passes(&project, "board --core simavr", 26);
}

#[test]
fn every_target_runs_at_its_clock() {
    passes(&Project::new(), "targets", 5);
}

#[test]
fn commands_and_sketches_are_built() {
    passes(&Project::new(), "builds", 2);
}

#[test]
fn what_init_wrote_passes() {
    passes(&Project::new(), "init", 1);
}

#[test]
fn games_pass_on_the_released_console() {
    passes(&Project::new(), "console", 3);
}

#[test]
fn the_present_consoles_read_the_released_eeprom() {
    let project = Project::new();
    symlink(crate::CONSOLE_CRATES, project.path("crates")).unwrap();
    passes(&project, "present", 2);
}

#[test]
fn wokwi_projects_pass() {
    let folders = "wokwi/board wokwi/nano wokwi/attiny85 wokwi/download";
    passes(&Project::new(), folders, 5);
}

#[test]
fn wrong_expectations_fail() {
    stops_where_marked("failing", 1, "failed", 35);
}

#[test]
fn wrong_expectations_of_wokwi_fail() {
    let arguments = "wokwi/failing --rig wokwi/board/diagram.json";
    stops_where_marked(arguments, 1, "failed", 2);
}

#[test]
fn bad_input_is_refused() {
    stops_where_marked("refused", 2, "error", 5);
}

#[test]
fn stored_replays_fail_as_their_searches_did() {
    let scenarios = Project::new().test("replays", 1);
    let endings: Vec<_> = scenarios
        .iter()
        .map(|scenario| (text(&scenario["status"]), &scenario["failure"]["line"]))
        .collect();
    let [expect, never] = [12.into(), 5.into()];
    assert_eq!(
        endings,
        [("failed", &expect), ("failed", &never), ("failed", &never)]
    );
}
