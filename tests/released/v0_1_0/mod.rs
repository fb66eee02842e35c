//! Tests what users wrote and stored with release 0.1.0.

mod api;
mod commands;
mod reports;
mod scenarios;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A copy of `project` in a temporary folder.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        copy(
            &Path::new(super::SAMPLES).join("v0_1_0/project"),
            folder.path(),
        );
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Prepares `avrig` with these arguments, which are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs `avrig`, checks its exit status, and returns its standard output.
    #[track_caller]
    fn avrig(&self, arguments: &str, status: i32) -> String {
        run(&mut self.command(arguments), "", status)
    }

    /// Runs `avrig test`, checks its exit status, and returns the scenarios of its JSON report.
    #[track_caller]
    fn test(&self, arguments: &str, status: i32) -> Vec<Value> {
        self.avrig(&format!("test {arguments} --json out.json"), status);
        list(&self.json("out.json")["scenarios"]).to_vec()
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// Runs a command on this input, checks its exit status, and returns its standard output.
#[track_caller]
fn run(command: &mut Command, input: &str, status: i32) -> String {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let stdin = child.stdin.take();
    stdin.unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        output.status.code(),
        Some(status),
        "{command:?}\n{stdout}{stderr}"
    );
    stdout
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
