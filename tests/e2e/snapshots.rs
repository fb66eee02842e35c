//! Tests of snapshot files.

use crate::project::{Outcome, Project};

const STEPS: &str = "steps:\n  - wait: 10ms\n  - snapshot: first\n  - wait: 100ms\n  - { snapshot: second, of: rgb }\n";

fn project() -> Project {
    let project =
        Project::running("SHOW(LAMP | RED, 100); for (;;) { SHOW(BLUE, 0.1); SHOW(0, 2); }");
    project.write("s.yaml", STEPS);
    project
}

fn contents(project: &Project, name: &str) -> String {
    insta::Snapshot::from_file(&project.path(name))
        .unwrap()
        .as_text()
        .unwrap()
        .to_string()
}

#[test]
fn missing_snapshots_fail_and_are_all_offered_for_review() {
    let project = project();
    project.avrig(&["test"]).fails("is missing");
    assert!(!project.path("snapshots/s__first.snap").exists());
    assert_eq!(
        contents(&project, "snapshots/s__first.snap.new"),
        "lamp: on\nrgb: red"
    );
    assert_eq!(
        contents(&project, "snapshots/s__second.snap.new"),
        "rgb: blue"
    );
}

#[test]
fn update_accepts_them_without_cargo() {
    let project = project();
    project.avrig(&["test"]).fails("is missing");
    Outcome::of(project.command(&["test", "--update"]).env("PATH", ""))
        .passes()
        .ends_with(0, "wrote snapshots/s__first.snap");
    assert!(!project.path("snapshots/s__first.snap.new").exists());
    Outcome::of(project.command(&["test"]).env("PATH", "")).passes();
}

#[test]
fn instas_settings_cannot_make_a_wrong_snapshot_pass() {
    let project = project();
    project.avrig(&["test", "--update"]).passes();
    let wrong = project
        .read("snapshots/s__second.snap")
        .replace("blue", "green");
    project.write("snapshots/s__second.snap", &wrong);
    let settings = [("INSTA_FORCE_PASS", "1"), ("INSTA_UPDATE", "always")];
    Outcome::of(project.command(&["test"]).envs(settings)).fails("differs");
    assert_eq!(project.read("snapshots/s__second.snap"), wrong);
}

#[test]
fn a_checkout_with_windows_line_ends_still_matches() {
    let project = project();
    project.avrig(&["test", "--update"]).passes();
    project.write(
        "snapshots/s__first.snap",
        project
            .read("snapshots/s__first.snap")
            .replace('\n', "\r\n"),
    );
    project.avrig(&["test"]).passes();
}

#[test]
fn a_damaged_snapshot_is_an_error() {
    let project = project();
    project.write("snapshots/s__first.snap", "lamp: on\n");
    project.avrig(&["test"]).refuses("is not a snapshot file");
}

#[test]
fn one_name_cannot_hold_two_pictures_even_with_update() {
    let project = project();
    project.write("s.yaml", STEPS.replace("second", "first"));
    project
        .avrig(&["test", "--update"])
        .fails("a name of its own");
}

#[test]
fn update_keeps_the_snapshots_of_a_scenario_that_fails() {
    let project = Project::running("PORTB = LAMP");
    project.write(
        "s.yaml",
        "steps: [wait: 1ms, snapshot: lit, expect: { lamp: on }]",
    );
    let update = ["test", "s.yaml", "--update"];
    project.avrig(&update).passes();
    let stored = project.read("snapshots/s__lit.snap");
    project.compile("app.elf", "atmega328p", "int main(void) { for (;;) {} }");
    project.avrig(&update).fails("no snapshot was updated");
    assert_eq!(project.read("snapshots/s__lit.snap"), stored);
    assert!(
        project
            .read("snapshots/s__lit.snap.new")
            .contains("lamp: off")
    );
}
