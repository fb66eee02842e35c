//! The emulators that avrig is measured against. One that is not on this machine is left out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::qemu;
use crate::tools::{run, scratch, source, try_run};

const AVR8JS: &str = "avr8js@0.21";

/// Runs raw flash for so many cycles on a chip, and returns the time of the run alone, without any start-up.
type Timer = Box<dyn Fn(&Path, u64, &str) -> f64>;

/// Another emulator.
pub struct Peer {
    pub name: &'static str,
    pub seconds: Timer,
}

impl Peer {
    /// Makes the peer whose command takes a [`Timer`]'s arguments and prints its result.
    fn from_command(name: &'static str, command: Vec<PathBuf>) -> Self {
        let seconds = move |flash: &Path, cycles: u64, chip: &str| {
            let mut host = Command::new(&command[0]);
            host.args(&command[1..]).arg(flash);
            run(host.args([&cycles.to_string(), chip])).parse().unwrap()
        };
        Self {
            name,
            seconds: Box::new(seconds),
        }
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
    Some(Peer::from_command(name, vec![host]))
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
    Some(Peer::from_command("avr8js", vec!["node".into(), script]))
}

fn qemu() -> Option<Peer> {
    try_run(Command::new(qemu::PROGRAM).arg("--version"))?;
    Some(Peer {
        name: "QEMU",
        seconds: Box::new(|flash, cycles, _| qemu::seconds(flash, cycles)),
    })
}

/// Returns the builds of simavr that can be linked here.
pub fn simavrs() -> Vec<Peer> {
    let bundled = bundled().expect("the bundled simavr builds wherever avrig does");
    [bundled].into_iter().chain(debian()).collect()
}

/// Returns the peers that can be built or installed here. avr8js and QEMU run only computing code.
pub fn all() -> Vec<Peer> {
    simavrs()
        .into_iter()
        .chain(avr8js())
        .chain(qemu())
        .collect()
}
