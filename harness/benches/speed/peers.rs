//! The emulators that avrig is measured against. One that is not on this machine is left out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tools::{run, scratch, source, try_run};

const AVR8JS: &str = "avr8js@0.21";

/// Another emulator, as a command that runs an image and prints how long that took.
pub struct Peer {
    pub name: &'static str,
    command: Vec<PathBuf>,
}

impl Peer {
    pub fn is_simavr(&self) -> bool {
        self.name.contains("simavr")
    }

    /// Runs `flash` for so many cycles, and returns the time of the run alone, without the peer's
    /// start-up.
    pub fn seconds(&self, flash: &Path, cycles: u64, chip: &str) -> f64 {
        run(Command::new(&self.command[0])
            .args(&self.command[1..])
            .arg(flash)
            .args([&cycles.to_string(), chip]))
        .parse()
        .unwrap()
    }
}

/// Compiles the host program against one build of simavr.
fn simavr(name: &'static str, headers: &Path, library: &Path) -> Option<Peer> {
    let host = scratch(&name.replace([' ', '\''], "-"));
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-I"])
        .arg(headers)
        .arg(source("harness/benches/speed/peers/simavr.c"))
        .arg(library);
    try_run(cc.args(["-lelf", "-lm", "-o"]).arg(&host))?;
    Some(Peer {
        name,
        command: vec![host],
    })
}

fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let within = |path: PathBuf| {
        if path.ends_with(name) {
            Some(path)
        } else {
            find(&path, name)
        }
    };
    fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .find_map(within)
}

/// Returns simavr as `simavr-ffi` has built it for the binary under test.
fn bundled() -> Option<Peer> {
    let builds = Path::new(env!("CARGO_BIN_EXE_avrig")).with_file_name("build");
    let folders = fs::read_dir(builds).ok()?.flatten().filter(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with("simavr-ffi")
    });
    let (header, library) = folders
        .map(|entry| entry.path())
        .find_map(|folder| find(&folder, "sim_avr.h").zip(find(&folder, "libsimavr.a")))?;
    simavr("bundled simavr", header.parent()?, &library)
}

fn debian() -> Option<Peer> {
    let library = try_run(Command::new("cc").arg("-print-file-name=libsimavr.a"))?;
    simavr(
        "Debian's simavr",
        Path::new("/usr/include/simavr"),
        Path::new(&library),
    )
}

fn avr8js() -> Option<Peer> {
    let script = scratch("avr8js/avr8js.mjs");
    fs::copy(source("harness/benches/speed/peers/avr8js.mjs"), &script).unwrap();
    try_run(
        Command::new("npm")
            .args(["install", "--no-save", "--prefix", ".", AVR8JS])
            .current_dir(script.parent()?),
    )?;
    Some(Peer {
        name: "avr8js",
        command: vec!["node".into(), script],
    })
}

/// Returns the builds of simavr that can be linked here.
pub fn simavrs() -> Vec<Peer> {
    let bundled = bundled().expect("the bundled simavr builds wherever avrig does");
    [bundled].into_iter().chain(debian()).collect()
}

/// Returns the peers that can be built or installed here. avr8js runs only an ATmega328P's core and
/// timers.
pub fn all() -> Vec<Peer> {
    simavrs().into_iter().chain(avr8js()).collect()
}
