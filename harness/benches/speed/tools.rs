//! Runs programs and times them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The clock of every emulated chip.
pub const CLOCK_HZ: f64 = 16e6;

/// Returns a path within the repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Returns the path of a file in a folder that is kept between runs.
pub fn scratch(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("speed")
        .join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    path
}

/// Writes a [`scratch`] file, and returns its path.
pub fn write(name: &str, text: &str) -> PathBuf {
    fs::write(scratch(name), text).unwrap();
    scratch(name)
}

/// Returns a command that runs the `avrig` under test, in the repository.
pub fn avrig(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
    command.args(arguments).current_dir(source(""));
    command
}

/// Runs a command, and returns what it printed, or `None` if it could not start or failed.
pub fn try_run(command: &mut Command) -> Option<String> {
    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Runs a command, and returns what it printed. It panics if the command fails.
pub fn run(command: &mut Command) -> String {
    try_run(command).unwrap_or_else(|| panic!("{command:?} failed: {:?}", command.output()))
}

/// Runs a command, and returns the time from its start to its exit.
pub fn seconds(command: &mut Command) -> f64 {
    let began = Instant::now();
    run(command);
    began.elapsed().as_secs_f64()
}

/// Returns the least of several measurements, since all that disturbs one makes it larger.
pub fn minimum_of(rounds: usize, measure: impl FnMut(usize) -> f64) -> f64 {
    (0..rounds).map(measure).fold(f64::INFINITY, f64::min)
}

/// Runs a command, and returns its peak resident memory as Linux last reported it before the exit.
pub fn peak_megabytes(command: &mut Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak = f64::NAN;
    loop {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse::<f64>()
                .ok()
        });
        peak = kilobytes.map_or(peak, |kilobytes| kilobytes / 1024.0);
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success(), "{command:?} failed");
            return peak;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
