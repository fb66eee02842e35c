//! A user's project in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const CYCLES_PER_MS: f64 = 16_000.0;

const PRELUDE: &str = include_str!("prelude.h");

/// The default parts of a rig. `prelude.h` has names for their pins.
pub const PARTS: &str = "
  lamp: { type: led, anode: D13 }
  rgb: { type: rgb-led, red: D8, green: D9, blue: D10 }
  go: { type: button, pin: D2, pull: up, bounce: 0ms }
";

/// Returns the `PATH` with avrig first, and then the Python programs that `scripts/test` installs.
pub fn path_with_tools() -> String {
    let avrig = Path::new(env!("CARGO_BIN_EXE_avrig")).parent().unwrap();
    let python = concat!(env!("CARGO_TARGET_TMPDIR"), "/../python/bin");
    format!(
        "{}:{python}:{}",
        avrig.display(),
        std::env::var("PATH").unwrap()
    )
}

pub struct Project {
    folder: tempfile::TempDir,
}

/// The exit status and output of a finished command.
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    json: Option<Value>,
}

impl Project {
    pub fn empty() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Returns a project for an Uno with `PARTS`, whose firmware runs these statements and then
    /// idles.
    pub fn running(statements: &str) -> Self {
        Self::wired(PARTS, statements)
    }

    /// Returns a project like [`Self::running`], with `parts` in place of `PARTS`.
    pub fn wired(parts: &str, statements: &str) -> Self {
        Self::with_source(
            parts,
            &format!("int main(void) {{ DDRB = 0x27; {statements}; for (;;) {{}} }}"),
        )
    }

    pub fn with_source(parts: &str, source: &str) -> Self {
        let project = Self::empty();
        project.write(
            "avrig.yaml",
            format!("target: uno\nfirmware: app.elf\nparts:{parts}"),
        );
        project.compile("app.elf", "atmega328p", source);
        project
    }

    /// Adds lines to the rig, such as `supply: 3.3V`.
    pub fn with_rig_keys(self, keys: &str) -> Self {
        self.write("avrig.yaml", format!("{keys}\n{}", self.read("avrig.yaml")));
        self
    }

    pub fn compile(&self, output: &str, chip: &str, source: &str) {
        self.write("prelude.h", PRELUDE);
        self.compile_with(&["-include", "prelude.h", "-g", "-o", output], chip, source);
    }

    pub fn compile_with(&self, flags: &[&str], chip: &str, source: &str) {
        self.write("app.c", source);
        let strict = ["-std=gnu11", "-Os", "-Wall", "-Wextra", "-Werror"];
        self.tool(
            "avr-gcc",
            &[&strict[..], flags, &[&format!("-mmcu={chip}"), "app.c"]].concat(),
        );
    }

    /// Runs a program in the project's folder, and asserts that it succeeds.
    pub fn tool(&self, program: &str, arguments: &[&str]) {
        let output = Command::new(program)
            .args(arguments)
            .current_dir(self.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    pub fn avrig(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a whole scenario file.
    pub fn scenario(&self, yaml: &str) -> Outcome {
        self.write("s.yaml", unindent(yaml));
        let outcome = self.avrig(&["test", "s.yaml", "--json", "report.json"]);
        let report: Value = serde_json::from_str(&self.read("report.json")).unwrap();
        Outcome {
            json: Some(report["scenarios"][0].clone()),
            ..outcome
        }
    }

    /// Runs a scenario that has only these steps.
    pub fn steps(&self, steps: &str) -> Outcome {
        self.scenario(&format!("steps:\n{}", unindent(steps)))
    }
}

fn unindent(text: &str) -> String {
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let margin = lines
        .iter()
        .map(|line| line.len() - line.trim_start().len())
        .min()
        .unwrap_or(0);
    lines
        .iter()
        .map(|line| format!("{}\n", &line[margin..]))
        .collect()
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("it was not killed by a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            json: None,
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Asserts this exit status, that the output contains `words`, and that nothing panicked.
    #[track_caller]
    pub fn ends_with(self, status: i32, words: &str) -> Self {
        let text = self.text();
        assert_eq!(self.status, status, "{text}");
        assert!(text.contains(words), "`{words}` is not in:\n{text}");
        assert!(!text.contains("panicked at"), "{text}");
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.ends_with(0, " 0 failed")
    }

    /// Asserts exit status 1, for a failed scenario, with `words` in the output.
    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        self.ends_with(1, words)
    }

    /// Asserts exit status 2, for bad input, with `words` in the output.
    #[track_caller]
    pub fn refuses(self, words: &str) -> Self {
        self.ends_with(2, words)
    }

    /// Asserts that the scenario passed with exactly these warnings, each as its name and its line.
    #[track_caller]
    pub fn warns(self, expected: &[(&str, u64)]) -> Self {
        let warnings = self.json.as_ref().unwrap()["warnings"]
            .as_array()
            .unwrap()
            .iter();
        let found: Vec<_> = warnings
            .map(|warning| {
                (
                    warning["name"].as_str().unwrap(),
                    warning["line"].as_u64().unwrap_or(0),
                )
            })
            .collect();
        assert_eq!(found, expected, "{}", self.text());
        self.passes()
    }

    fn millis(&self, pointer: &str) -> f64 {
        self.json
            .as_ref()
            .unwrap()
            .pointer(pointer)
            .unwrap()
            .as_f64()
            .unwrap()
            / CYCLES_PER_MS
    }

    /// Checks each waiting step's latency, in milliseconds.
    #[track_caller]
    pub fn waited(self, expected: &[f64]) -> Self {
        let count = self.json.as_ref().unwrap()["latencies"]
            .as_array()
            .unwrap()
            .len();
        let measured: Vec<f64> = (0..count)
            .map(|index| self.millis(&format!("/latencies/{index}/slowest_cycles")))
            .collect();
        let agree =
            count == expected.len() && measured.iter().zip(expected).all(|(&a, &b)| is_near(a, b));
        assert!(agree, "waited {measured:?}, not {expected:?}");
        self
    }

    /// Checks when the scenario ended or failed, in milliseconds.
    #[track_caller]
    pub fn at(self, expected: f64) -> Self {
        assert!(
            is_near(self.millis("/cycles"), expected),
            "at {}, not {expected}",
            self.millis("/cycles")
        );
        self
    }
}

/// Returns whether two times agree to 50 µs. Start-up and the statements between delays take some
/// microseconds.
fn is_near(measured_ms: f64, expected_ms: f64) -> bool {
    (measured_ms - expected_ms).abs() < 0.05
}
