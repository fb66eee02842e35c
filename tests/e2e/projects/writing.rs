//! A report or a snapshot is written whole or not at all.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::project::{Outcome, Project};

fn project() -> Project {
    let project = Project::running("PORTB = LAMP");
    project.write("s.yaml", "steps: [expect: { lamp: on }, snapshot: a]");
    project.avrig(&["test", "--update"]).passes();
    project
}

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = project.path(folder).read_dir().unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

/// Interrupts writes with a limit on the size of files. The system then stops a write half-way:
/// with an error, as a full disk does, or with a signal that kills, as Ctrl-C does.
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_file_and_nothing_else() {
    let project = project();
    let snapshot = project.read("snapshots/s__a.snap").replace(" on", " off");
    project.write("snapshots/s__a.snap", &snapshot);
    project.write("out/report", "old");
    for (signal, status) in [("trap '' XFSZ", 2), ("ulimit -c 0", 128 + 25)] {
        for option in ["--json=out/report", "--junit=out/report", "--update"] {
            let script = format!("{signal}; prlimit --fsize=20 \"$0\" test {option}; exit $?");
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_avrig")])
                .current_dir(project.path(""));
            Outcome::of(&mut shell)
                .ends_with(status, if status == 2 { "cannot write" } else { "" });
            assert_eq!(project.read("out/report"), "old");
            assert_eq!(project.read("snapshots/s__a.snap"), snapshot);
            assert_eq!(names_in(&project, "out"), ["report"]);
            assert_eq!(names_in(&project, "snapshots"), ["s__a.snap"]);
        }
    }
}

#[test]
fn a_full_disk_is_named() {
    project()
        .avrig(&["test", "--json", "/dev/full"])
        .refuses("make room on the disk");
}

#[test]
fn links_and_standard_output_are_written_through() {
    let project = project();
    symlink("real.json", project.path("link.json")).unwrap();
    for _ in 0..2 {
        project.avrig(&["test", "--json", "link.json"]).passes();
        assert!(project.path("link.json").is_symlink());
        assert!(project.read("real.json").contains("\"passed\": 1"));
    }
    let log = fs::File::create(project.path("log")).unwrap();
    Outcome::of(
        project
            .command(&["test", "--junit", "/dev/stdout"])
            .stdout(log),
    );
    assert!(
        ["1 passed", "</testsuites>"]
            .iter()
            .all(|words| project.read("log").contains(words))
    );
}

#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    let project = project();
    project.write("report.json", "old");
    let path = project.path("report.json");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    project.avrig(&["test", "--json", "report.json"]).passes();
    assert!(project.read("report.json").contains("\"passed\": 1"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_full_standard_output_is_an_error_and_a_closed_one_is_quiet() {
    let project = project();
    for line in [
        "--help",
        "schema rig",
        "completions bash",
        "build",
        "test",
        "test --list",
        "profile s.yaml",
        "test --watch",
        "play --port 0",
    ] {
        let arguments: Vec<&str> = line.split(' ').collect();
        let full = fs::File::create("/dev/full").unwrap();
        Outcome::of(project.command(&arguments).stdout(full))
            .refuses("cannot write to standard output");
    }
    let (_, closed) = std::io::pipe().unwrap();
    let outcome = Outcome::of(project.command(&["schema", "rig"]).stdout(closed));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
}
