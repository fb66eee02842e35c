//! Runs the examples in the manual.
//!
//! | block | what is done with it |
//! |---|---|
//! | first line `# avrig.yaml` or `// Lamp.ino` | written to the page's own project, where the blocks after it run |
//! | an excerpt of a file that other tests run | nothing more |
//! | `console` | each `$` line is run, and must print what is shown; `...` stands for any lines |
//! | `yaml` | a scenario or steps must pass on the rig of `<!-- on: FOLDER -->`, by default `scenarios`; a rig or parts must load; a CI job's `avrig` lines are run |
//! | `sh`, `text` | their `avrig` commands and flags must exist |
//!
//! `<!-- not run: WHY -->` exempts the next block.

mod markdown;
mod packages;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::markdown::{Block, blocks, shows};
use crate::project::{Outcome, Project, path_with_tools};

const TESTED_FOLDERS: [&str; 6] = [
    "scenarios",
    "examples",
    "tests",
    "harness/src",
    "harness/engine/src",
    "harness/parts/src",
];
/// Commands and options that never end by themselves.
const ENDLESS: [&str; 3] = ["avrig play", "--watch", "--gdb"];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let entries = entries.filter(|path| !path.ends_with("target"));
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Returns the text without indentation, blank lines, the marks of doc comments, and a doctest's
/// hidden lines.
fn bare(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.trim_start_matches([' ', '/', '!']).trim_end());
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.flat_map(|line| ["\n", line]).collect::<String>() + "\n"
}

struct Page<'a> {
    path: &'a Path,
    /// The text of every file that other tests run.
    tested: &'a str,
    own: Project,
    /// A project of links to the repository's folders, so that reports are not written into the
    /// repository.
    root: Project,
    has_untried_files: bool,
}

impl Page<'_> {
    fn check(&mut self, block: &Block) {
        if let Some(file) = &block.file {
            self.own.write(file, &block.text);
            self.has_untried_files = true;
            return;
        }
        let is_doctest = self
            .tested
            .contains(&format!("{}\")]", self.path.display()));
        match &*block.language {
            "console" => self.run_session(block),
            "sh" | "text" | "" => commands_in(&block.text).for_each(check_flags),
            _ if self.tested.contains(&bare(&block.text)) => {}
            "rust" if is_doctest => {}
            "yaml" => self.run_yaml(block),
            other => {
                panic!("no test runs this {other}; make it an excerpt of a file that one does")
            }
        }
    }

    fn run_session(&mut self, block: &Block) {
        self.has_untried_files &= block.folder.is_some();
        let project = if block.folder.is_some() {
            &self.root
        } else {
            &self.own
        };
        check_session(&block.text, |command| shell(project, command));
    }

    fn run_yaml(&self, block: &Block) {
        let text = &block.text;
        let has_key = |key: &str| {
            text.lines()
                .any(|line| line.starts_with(&format!("{key}:")))
        };
        let indented: String = text.lines().map(|line| format!("  {line}\n")).collect();
        if text.contains("avrig test") && !has_key("steps") {
            return run_job(text);
        }
        if has_key("steps")
            || text
                .lines()
                .find(|line| !line.starts_with('#'))
                .is_some_and(|line| line.starts_with("- "))
        {
            let scenario = if has_key("steps") {
                text.clone()
            } else {
                format!("steps:\n{indented}")
            };
            let (project, rig) = match &block.folder {
                Some(folder) => (&self.root, format!("--rig {folder}/avrig.yaml")),
                None => (&self.own, String::new()),
            };
            project.write("example.yaml", scenario);
            shell(project, &format!("avrig test example.yaml --update {rig}")).passes();
            return fs::remove_file(project.path("example.yaml")).unwrap();
        }
        let rig = match () {
            () if has_key("target") => text.clone(),
            () if has_key("parts") || has_key("firmware") => format!("target: mega2560\n{text}"),
            () => format!("target: mega2560\nparts:\n{indented}"),
        };
        let project = Project::empty();
        project.write("avrig.yaml", rig);
        project.write("s.yaml", "steps: [expect: { serial: a }]");
        project.avrig(&["test", "--list"]).ends_with(0, "s.yaml");
    }

    /// Runs the page's files that no shown command has used. Without a sketch, they are only
    /// loaded.
    fn finish(&self) {
        if self.has_untried_files {
            let has_source = files_in(&self.own.path(""))
                .iter()
                .any(|file| file.extension().is_some_and(|extension| extension == "ino"));
            shell(
                &self.own,
                if has_source {
                    "avrig test"
                } else {
                    "avrig test --list"
                },
            )
            .ends_with(0, "");
        }
    }
}

/// Runs each `$` line of a `console` block, and checks that it prints what is shown.
fn check_session(text: &str, run: impl Fn(&str) -> Outcome) {
    for exchange in format!("\n{text}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let outcome = run(command);
        let lines = |text| {
            str::lines(text)
                .filter(|line| !line.trim().is_empty())
                .collect::<Vec<_>>()
        };
        assert!(
            shows(&lines(shown), &lines(&outcome.stdout)),
            "`{command}` printed:\n{}",
            outcome.stdout
        );
        let shows_a_failure = ["FAIL", "error", "failed:"]
            .iter()
            .any(|word| shown.contains(word));
        assert!(
            outcome.status == 0 || shows_a_failure,
            "`{command}` failed:\n{}",
            outcome.stdout
        );
    }
}

fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.lines().map(|line| {
        line.trim_start_matches([' ', '-', '$'])
            .trim_start_matches("run: ")
    });
    starts
        .filter(|line| line.starts_with("avrig "))
        .map(|line| line.split(" #").next().unwrap())
}

fn check_flags(command: &str) {
    let words: Vec<&str> = command
        .split([' ', '='])
        .take_while(|word| !["|", "$(ls"].contains(word))
        .collect();
    let help = Project::empty()
        .avrig(&[words[1], "--help"])
        .ends_with(0, "")
        .stdout;
    for flag in words.iter().filter(|word| word.starts_with("--")) {
        assert!(help.contains(flag), "`avrig {}` has no {flag}", words[1]);
    }
}

/// Runs a CI job's `avrig` lines as its first shard, on the Uno's console.
fn run_job(job: &str) {
    let project = Project::empty();
    for file in files_in(Path::new("tests/uno-console")) {
        let name = file.strip_prefix("tests/uno-console").unwrap();
        if !name.starts_with("build") {
            project.write(name.to_str().unwrap(), fs::read(&file).unwrap());
        }
    }
    for command in commands_in(job) {
        let command = command.replace("${{ matrix.shard }}", "1");
        shell(
            &project,
            &format!("CI_NODE_INDEX=1 CI_NODE_TOTAL=2; {command}"),
        )
        .passes();
        if let Some((_, rest)) = command.split_once("--junit ") {
            assert!(
                project
                    .read(rest.split(' ').next().unwrap())
                    .contains("<testcase")
            );
        }
    }
}

fn shell(project: &Project, command: &str) -> Outcome {
    assert!(
        !ENDLESS.iter().any(|words| command.contains(words)),
        "`{command}` would not end"
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("exec 2>&1; {command}")])
        .current_dir(project.path(""))
        .env("PATH", path_with_tools())
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .env_remove("CLICOLOR_FORCE");
    Outcome::of(&mut shell)
}

#[test]
fn every_example_in_the_manual_works() {
    let is_page = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let files = TESTED_FOLDERS
        .iter()
        .chain(&["docs"])
        .flat_map(|folder| files_in(folder.as_ref()));
    let (mut pages, mut tested): (Vec<_>, Vec<_>) = files.partition(is_page);
    pages.push("README.md".into());
    tested.push("Cargo.toml".into());
    let tested: String = tested
        .iter()
        .filter_map(|file| Some(bare(&fs::read_to_string(file).ok()?)))
        .collect();

    let (mut count, mut broken) = (0, Vec::new());
    for path in &pages {
        let mut page = Page {
            path,
            tested: &tested,
            own: Project::empty(),
            root: Project::empty(),
            has_untried_files: false,
        };
        for folder in ["scenarios", "examples", "tests", "firmware"] {
            symlink(fs::canonicalize(folder).unwrap(), page.root.path(folder)).unwrap();
        }
        // One broken example must not hide the others.
        let mut attempt = |line, check: &mut dyn FnMut()| {
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_err() {
                println!("that was {}:{line}\n", path.display());
                broken.push(format!("{}:{line}", path.display()));
            }
        };
        for block in blocks(&fs::read_to_string(path).unwrap()) {
            count += 1;
            attempt(block.line, &mut || page.check(&block));
        }
        attempt(0, &mut || page.finish());
    }
    assert!(
        count > 20 && broken.is_empty(),
        "of {count}, these are broken: {broken:#?}"
    );
}
