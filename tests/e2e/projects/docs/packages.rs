//! Tests the archive and the wheel as someone gets them who has no Rust.
//!
//! They are made from the binary under test, unless `AVRIG_PACKAGES` names a folder that has them.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::check_session;
use super::markdown::blocks;
use crate::project::{Outcome, Project, path_with_tools};

const VERSION: &str = concat!("avrig ", env!("CARGO_PKG_VERSION"));
/// Where the Action finds the release `v1` of `own/avrig`, on a server that is the home folder.
const RELEASE: &str = "own/avrig/releases/download/v1";

/// A home folder with a release in it, on a system that has this one's programs but for Rust's.
struct Home(Project);

impl Home {
    fn new() -> Self {
        let home = Project::empty();
        fs::create_dir_all(home.path(RELEASE)).unwrap();
        if let Some(folder) = std::env::var_os("AVRIG_PACKAGES") {
            for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), home.path(RELEASE).join(file.file_name())).unwrap();
            }
        } else {
            let mut script = Command::new("scripts/package");
            script.args(["--binary", env!("CARGO_BIN_EXE_avrig"), "--out"]);
            Outcome::of(script.arg(home.path(RELEASE))).ends_with(0, ".whl");
        }
        fs::create_dir(home.path("system")).unwrap();
        for program in fs::read_dir("/usr/bin").unwrap().map(Result::unwrap) {
            let name = program.file_name().to_string_lossy().into_owned();
            if !["cargo", "rust", "avrig"]
                .iter()
                .any(|own| name.starts_with(own))
            {
                symlink(program.path(), home.path("system").join(name)).unwrap();
            }
        }
        Self(home)
    }

    fn shell(&self, folder: &str, command: &str) -> Command {
        let path = ["installed/bin", "system"].map(|folder| self.0.path(folder));
        let mut shell = Command::new("/bin/bash");
        shell
            .args(["-ec", &format!("exec 2>&1; {command}")])
            .current_dir(self.0.path(folder))
            .env_clear()
            .env("HOME", self.0.path(""))
            .env("PATH", std::env::join_paths(path).unwrap());
        shell
    }

    fn run(&self, folder: &str, command: &str) -> Outcome {
        Outcome::of(&mut self.shell(folder, command))
    }
}

fn follow_the_tutorial_with_the_wheel(home: &Home) {
    home.run("", "command -v cargo rustc avrig")
        .ends_with(1, "");
    let install = format!(
        "python3 -m venv --without-pip installed
         pip --python installed/bin/python install --no-index --disable-pip-version-check {RELEASE}/*.whl"
    );
    Outcome::of(home.shell("", &install).env("PATH", path_with_tools()))
        .ends_with(0, "Successfully installed avrig");

    let mut sessions = 0;
    for block in blocks(&fs::read_to_string("docs/tutorial.md").unwrap()) {
        if let Some(file) = &block.file {
            home.0.write(&format!("sketch/{file}"), &block.text);
        } else if block.language == "console" {
            check_session(&block.text, |command| home.run("sketch", command));
            sessions += 1;
        }
    }
    assert!(sessions >= 3);
}

/// Runs the Action's script with the variables that GitHub gives it.
fn run_the_action(home: &Home) -> Outcome {
    let action = fs::read_to_string("action.yml").unwrap();
    let mut shell = home.shell("", action.split_once("run: |").unwrap().1);
    shell
        .envs([("REPOSITORY", "own/avrig"), ("REF", "v1")])
        .env(
            "GITHUB_SERVER_URL",
            format!("file://{}", home.0.path("").display()),
        )
        .env("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))
        .env("GITHUB_PATH", home.0.path("path"))
        .env("RUNNER_TEMP", home.0.path("runner"));
    Outcome::of(&mut shell)
}

fn check_the_licences(home: &Home) {
    let list = home.0.read("runner/avrig/THIRD-PARTY.txt");
    for words in [
        "\nsimavr, in simavr-ffi ",
        "\nThe GNU C Library: ",
        "\nclap ",
        "Copyright (c) 2015 Andrew Gallant",
    ] {
        assert!(list.contains(words), "{words}");
    }
    assert!(!list.contains("\ncriterion "), "only tests use it");
    home.run(
        "",
        "cmp installed/lib/*/*/avrig-*/licenses/THIRD-PARTY.txt runner/avrig/THIRD-PARTY.txt",
    )
    .ends_with(0, "");
}

#[test]
fn the_wheel_gets_through_the_tutorial_and_the_action_installs_the_archive() {
    let home = Home::new();
    follow_the_tutorial_with_the_wheel(&home);

    run_the_action(&home).ends_with(0, VERSION);
    home.run("", "cmp installed/bin/avrig \"$(cat path)/avrig\"")
        .ends_with(0, "");
    check_the_licences(&home);

    home.run(RELEASE, "echo >>$(ls *.tar.gz)").ends_with(0, "");
    run_the_action(&home).ends_with(1, "did NOT match");
    home.run(RELEASE, "rm *.tar.gz").ends_with(0, "");
    run_the_action(&home).ends_with(1, "check that the release exists");
}
