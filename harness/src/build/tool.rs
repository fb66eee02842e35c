//! Runs a build tool, and passes on its output when it fails.

use std::io::{ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::{display_path, strip_ansi};
use avrig_config::unix::process;

/// Phrases in a tool's output, each group with the help that it calls for.
const HINTS: [(&[&str], &str); 3] = [
    (
        &[
            "`avr-gcc` not found",
            "avr-gcc: not found",
            "avr-gcc: command not found",
            "avr-gcc: No such file",
        ],
        "install avr-gcc: on Debian or Ubuntu, `apt-get install gcc-avr avr-libc`",
    ),
    (
        &["rust-src"],
        "install the standard library's sources: `rustup component add rust-src`",
    ),
    (
        &["platform not installed"],
        "install the board's core, as in `arduino-cli core install arduino:avr`",
    ),
];

/// Finds a program on the `PATH`.
pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// Says what is being built, if standard error is a terminal. A log gets only the verdicts.
pub(super) fn announce(source: &Path, remark: &str) {
    if std::io::stderr().is_terminal() {
        eprintln!("Building {}{remark}", display_path(source));
    }
}

/// Runs a tool to its end and captures its output. `if_missing` is the help if it is not installed.
pub(super) fn run(command: &mut Command, if_missing: &str) -> Result<Output> {
    process::output(command.stdin(Stdio::null())).map_err(|error| {
        let tool = command.get_program().to_string_lossy();
        match error.kind() {
            ErrorKind::NotFound => Diagnostic::new(format!(
                "building the firmware needs `{tool}`, which is not on the PATH"
            ))
            .help(if_missing),
            _ => Diagnostic::new(format!("cannot start `{tool}`: {error}")),
        }
    })
}

/// Runs a tool that only answers a question, and returns its standard output.
pub(crate) fn ask(program: &Path, arguments: &[&str]) -> Result<String> {
    let output = run(Command::new(program).args(arguments), "install it")?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let name = program.file_name().unwrap_or_default().display();
    let error = Diagnostic::new(format!(
        "`{name} {}` ended with {}",
        arguments.join(" "),
        output.status
    ));
    Err(error
        .note(strip_ansi(combined_output(&output).trim()))
        .help("mend what it reports"))
}

/// Returns a tool's standard output followed by its standard error.
pub(super) fn combined_output(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Makes the error for a failed build, with the tool's `log` less its progress lines.
pub(super) fn failed(what: &str, status: ExitStatus, log: &str, default_help: &str) -> Diagnostic {
    let is_progress = |line: &&str| {
        ["Compiling ", "Download", "Updating ", "Blocking "]
            .iter()
            .any(|verb| line.trim_start().starts_with(verb))
    };
    let log = strip_ansi(log);
    let lines: Vec<&str> = log.lines().filter(|line| !is_progress(line)).collect();
    let log = lines.join("\n");
    let help = HINTS
        .iter()
        .find(|(patterns, _)| patterns.iter().any(|pattern| log.contains(pattern)))
        .map_or(default_help, |hint| hint.1);
    let help = match process::was_terminated(status) {
        true => "a build that asks for input on the terminal is ended; run it once by hand",
        false => help,
    };
    let error = Diagnostic::new(format!(
        "the firmware's build failed: {what} ended with {status}"
    ));
    match log.trim().is_empty() {
        true => error,
        false => error.note(log),
    }
    .help(help)
}
