//! Times QEMU, which counts no cycles, by the bytes that the firmware sends after each round of its work.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use avrig_sim::{Chip, Device, Frequency, Image, Instant, Output, Span};

use crate::tools::CLOCK_HZ;

pub const PROGRAM: &str = "qemu-system-avr";

/// Lists the bytes that an Uno sends in at least so many cycles, each with its cycle.
fn rounds(flash: &Path, cycles: u64) -> Vec<(u64, u8)> {
    let image = Image::from_flash(&fs::read(flash).unwrap(), Device::atmega328p()).unwrap();
    let mut chip = Chip::new(&image, Frequency::from_hertz(CLOCK_HZ as u32).unwrap(), 0);
    let mut rounds = Vec::new();
    while chip.now() < Instant(cycles) || rounds.len() < 2 {
        assert!(chip.fault().is_none(), "{:?}", chip.fault());
        chip.run_until(chip.now() + Span(100_000));
        while let Some((at, output)) = chip.take_output(chip.now()) {
            if let Output::Serial { byte, .. } = output {
                rounds.push((at.0, byte));
            }
        }
    }
    rounds
}

/// Returns the time that QEMU needs for so many cycles, at its pace after the first round. It panics unless QEMU
/// computes the same bytes as avrig.
pub fn seconds(flash: &Path, cycles: u64) -> f64 {
    let rounds = rounds(flash, cycles);
    let mut qemu = Command::new(PROGRAM)
        .args(["-machine", "uno", "-display", "none", "-monitor", "none"])
        .args(["-serial", "stdio", "-bios"])
        .arg(flash)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut serial, mut bytes) = (qemu.stdout.take().unwrap(), vec![0; rounds.len()]);
    serial.read_exact(&mut bytes[..1]).unwrap();
    let began = std::time::Instant::now();
    serial.read_exact(&mut bytes[1..]).unwrap();
    let seconds = began.elapsed().as_secs_f64();
    qemu.kill().unwrap();
    qemu.wait().unwrap();
    assert!(rounds.iter().map(|round| round.1).eq(bytes), "{flash:?}");
    seconds * cycles as f64 / (rounds[rounds.len() - 1].0 - rounds[0].0) as f64
}
