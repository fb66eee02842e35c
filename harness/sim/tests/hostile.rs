//! Tests that, whatever is in the flash or in a firmware file, the host neither crashes, hangs nor
//! exits.
//!
//! Each case follows from its seed. `AVRIG_HOSTILE_CASES` says how many of each kind to try, and
//! `AVRIG_HOSTILE_FIRST` the seed to begin with. The cases run in a child process, because a C
//! library that called `exit(0)` would otherwise pass. `AVRIG_HOSTILE_IN_PROCESS` prevents that,
//! for valgrind or a debugger. For valgrind, build the crate unoptimised: optimised code computes
//! with the unset contents of a `None`, which is harmless but is reported.

#[path = "support/toolchain.rs"]
mod toolchain;

use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

use avrig_sim::{
    Chip, Device, Drives, Engine, Frequency, Image, Instant, InterruptedWrite, Level, Output, Span,
};
use fastrand::Rng;

const DEFAULT_CASES: u64 = 200;
const IN_PROCESS: &str = "AVRIG_HOSTILE_IN_PROCESS";
/// A run has this many slices, with something done to the chip between them.
const SLICES: u32 = 40;
const MAX_SLICE_CYCLES: u64 = 2000;

/// Holds a program with code, initialised data and EEPROM contents, for each verified chip.
static ELF_FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    devices().map(|device| {
        toolchain::compile(device, &[],
            "volatile uint8_t step = 3; uint8_t stored EEMEM = 7; ISR(TIMER0_OVF_vect) { PORTB += step; }",
            "TIMSK0 = 1; TCCR0B = 1; sei(); report(eeprom_read_byte(&stored));",
        )
    })
});

fn devices() -> [&'static Device; 2] {
    [Device::atmega2560(), Device::atmega328p()]
}

/// Counts how far the cases got, which shows that they were not all turned away at the door.
#[derive(Debug, Default)]
struct Tally {
    refused: u64,
    ran: u64,
    cycles: u64,
    compiled_cycles: u64,
    outputs: u64,
    faults: u64,
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// Runs the cases of the calling test, in a child process, and has `reached` judge their tally.
fn run_cases(case: impl Fn(&mut Rng, usize, &mut Tally), reached: impl Fn(&Tally) -> bool) {
    if env::var_os(IN_PROCESS).is_none() {
        return rerun_in_child();
    }
    let first = setting("AVRIG_HOSTILE_FIRST", 0);
    let cases = setting("AVRIG_HOSTILE_CASES", DEFAULT_CASES);
    let mut tally = Tally::default();
    for seed in first..first + cases {
        eprintln!("seed {seed}");
        case(
            &mut Rng::with_seed(seed),
            seed as usize % devices().len(),
            &mut tally,
        );
    }
    assert!(
        cases < DEFAULT_CASES || reached(&tally) && (tally.compiled_cycles > 0) == cfg!(native),
        "too shallow: {tally:?}"
    );
    eprintln!("survived {cases}: {tally:?}");
}

fn rerun_in_child() {
    let test = thread::current().name().unwrap().to_owned();
    let child = Command::new(env::current_exe().unwrap())
        .args([&test, "--exact", "--include-ignored", "--nocapture"])
        .env(IN_PROCESS, "1")
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&child.stderr);
    let (seeds, mut rest): (Vec<&str>, Vec<&str>) =
        log.lines().partition(|line| line.starts_with("seed "));
    let printed = String::from_utf8_lossy(&child.stdout);
    let is_of_runner =
        |line: &&str| line.is_empty() || line.starts_with("test ") || line.starts_with("running ");
    rest.extend(printed.lines().filter(|line| !is_of_runner(line)));
    // Any other line is the emulator writing to the host's terminal.
    assert!(
        child.status.success() && matches!(rest[..], [line] if line.starts_with("survived")),
        "{} after {:?}:\n{}",
        child.status,
        seeds.last(),
        rest.join("\n")
    );
    println!("{test} {}", rest[0]);
}

/// Runs an image while the outside world does random things, and resets it after each fault.
///
/// It pauses at least every `step` cycles, and returns all that the chip put out. A run with
/// short steps also makes a detour before each slice, which it undoes by restoring the chip.
fn exercise(
    image: &Image,
    random: &mut Rng,
    step: u64,
    tally: &mut Tally,
) -> Vec<(Instant, Output)> {
    let mut chip = Chip::new(image, Frequency::MHZ_16, random.u64(..));
    // Only a run without the pauses is long enough between them for compiled code.
    if step == MAX_SLICE_CYCLES {
        chip.set_engine(Engine::Native);
    }
    let mut drives = Drives::default();
    let mut outputs = Vec::new();
    for _ in 0..SLICES {
        if step < MAX_SLICE_CYCLES && image.device().can_be_saved() {
            let saved = chip.save();
            chip.run_until(chip.now() + Span(MAX_SLICE_CYCLES));
            chip.power_cycle(InterruptedWrite::Torn);
            chip.restore(&saved);
        }
        let deadline = chip.now() + Span(random.u64(1..=MAX_SLICE_CYCLES));
        // A bound on work rather than on the host's time, so that standing still is a failure.
        let mut calls = 0..10 * MAX_SLICE_CYCLES;
        while chip.now() < deadline && chip.fault().is_none() {
            calls.next().expect("emulated time stands still");
            chip.run_until(deadline.min(chip.now() + Span(step)));
            while let Some((at, output)) = chip.take_output(Instant::NEVER) {
                assert!(at <= chip.now(), "{output:?} lies in the future");
                outputs.push((at, output));
                if let Output::Pins(new) = output {
                    drives
                        .changes(new)
                        .for_each(|pin| chip.set_level(pin, new.of(pin).into()));
                    drives = new;
                }
            }
        }
        if chip.fault().is_some() {
            tally.faults += 1;
            chip.reset();
        }
        disturb(&mut chip, image.device(), random);
    }
    assert!(outputs.is_sorted_by_key(|output| output.0));
    tally.ran += 1;
    tally.cycles += chip.now().0;
    tally.compiled_cycles += chip.fast_core_stats().native.0;
    tally.outputs += outputs.len() as u64;
    outputs
}

fn disturb(chip: &mut Chip, device: &Device, random: &mut Rng) {
    for pin in device.digital_pins() {
        match random.u8(..32) {
            0..4 => chip.set_level(pin, Level::LOW),
            4..8 => chip.set_level(pin, Level::HIGH),
            8 => chip.set_level(pin, Level::Floating),
            9 => chip.set_level(pin, Level::Share(random.u32(..))),
            _ => {}
        }
    }
    match random.u8(..16) {
        0 => chip.reset(),
        1 => chip.power_cycle(InterruptedWrite::Torn),
        _ => chip.serial_receive(random.u8(..5), random.u8(..)),
    }
}

fn bytes_of(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Generates a few valid instructions that keep to the program, and mostly use I/O registers.
fn plausible_instructions(random: &mut Rng, device: &Device) -> Vec<u16> {
    let load_r16 = |value: u16| 0xE000 | (value & 0xF0) << 4 | value & 0x0F;
    let value = match random.u8(..4) {
        0 => random.u16(..8),
        1 => 1 << random.u8(..8),
        _ => random.u16(..=0xFF),
    };
    let address = match random.u16(0x20..0x140.min(*device.ram().start())) {
        // A random stack pointer would end the run at the next interrupt.
        0x5D | 0x5E => 0x41,
        address => address,
    };
    let store = |value, address| vec![load_r16(value), 0x9300, address];
    match random.u8(..46) {
        0..24 => store(value, address),
        24..28 => vec![0x9100, address],
        // SBI and CBI.
        28..32 => vec![0x9800 | random.u16(..2) << 9 | random.u16(..=0xFF)],
        // SEI, CLI, SLEEP, WDR, BREAK and SPM.
        32..35 => vec![[0x9478, 0x9478, 0x94F8, 0x9588, 0x95A8, 0x9598, 0x95E8][random.usize(..7)]],
        // The timed sequences of the watchdog and the EEPROM, which chance would never find.
        35 => [store(0x18, 0x60), store(value, 0x60)].concat(),
        36 => vec![0x9AFA, 0x9AF9],
        // SPM and LPM just after a write to SPMCSR.
        37 => [
            store(value, 0x57),
            vec![
                0xE0F0 | random.u16(..16),
                [0x95E8, 0x95C8][random.usize(..2)],
            ],
        ]
        .concat(),
        // Arithmetic of every kind. It may skip, so a NOP follows.
        38..44 => vec![random.u16(0x0400..0x8000), 0],
        // A delay: `dec r16` and `brne` back to it.
        _ => vec![load_r16(value), 0x950A, 0xF7F1],
    }
}

/// Generates a loop of such instructions, with a RETI at every vector. Half of them lie in the boot
/// section.
fn plausible_program(random: &mut Rng, device: &Device) -> Vec<u8> {
    let flash_words = device.flash_size() / 2;
    let start = match random.bool() && flash_words >= 0x4000 {
        true => flash_words - 0x800,
        false => 0x80,
    };
    // A small chip has only RJMP.
    let jump_to_start = |from: usize| match flash_words > 0x1000 {
        true => [0x940C | (start >> 16) as u16, start as u16],
        false => [
            0xC000 | (start as u16).wrapping_sub(from as u16 + 1) & 0xFFF,
            0x9518,
        ],
    };
    let mut words = jump_to_start(0).to_vec();
    words.resize(0x80, 0x9518);
    words.resize(start as usize, 0xFFFF);
    for _ in 0..random.u32(1..400.min(flash_words / 8 - 20)) {
        words.extend(plausible_instructions(random, device));
    }
    words.extend(jump_to_start(words.len()));
    bytes_of(&words)
}

fn damage(file: &mut Vec<u8>, random: &mut Rng, mut new_byte: impl FnMut(&mut Rng) -> u8) {
    for _ in 0..random.usize(1..=4) {
        let length = file.len();
        // An ELF file has its tables at both ends.
        let at = match random.u8(..3) {
            0 => random.usize(..length.min(160)),
            1 => length - 1 - random.usize(..length.min(600)),
            _ => random.usize(..length),
        };
        let end = (at + random.usize(1..=4)).min(length);
        match random.u8(..16) {
            0 => file.truncate(at + 1),
            1 if end - at < length => drop(file.drain(at..end)),
            2 => file.insert(at, new_byte(random)),
            3 => file[at..end].fill(0xFF),
            4 => file[at..end].fill(0),
            _ => file[at] = new_byte(random),
        }
    }
}

/// Makes a record with a right checksum, so that its other fields are looked at.
fn forged_record(random: &mut Rng) -> String {
    let length = [0, 2, 2, 4, 16, 255][random.usize(..6)];
    let claimed = if random.u8(..8) == 0 {
        random.u8(..)
    } else {
        length
    };
    let mut bytes = vec![claimed, random.u8(..), random.u8(..), random.u8(..7)];
    bytes.extend((0..length).map(|_| [0, 0xFF, random.u8(..)][random.usize(..3)]));
    bytes.push(
        bytes
            .iter()
            .fold(0, |sum: u8, &byte| sum.wrapping_sub(byte)),
    );
    bytes
        .iter()
        .fold(":".to_owned(), |line, byte| format!("{line}{byte:02X}"))
}

fn load_and_exercise(file: &[u8], device: &'static Device, random: &mut Rng, tally: &mut Tally) {
    match Image::parse(file, device) {
        Ok(image) => drop(exercise(&image, random, MAX_SLICE_CYCLES, tally)),
        Err(error) => {
            assert_ne!(error.to_string(), "");
            tally.refused += 1;
        }
    }
}

#[test]
fn random_flash() {
    run_cases(
        |random, chip, tally| {
            let whole = [256 * 1024, 32 * 1024][chip];
            let mut flash =
                vec![0; [random.usize(..64), random.usize(..4096), whole][random.usize(..3)]];
            random.fill(&mut flash);
            let image = Image::from_flash(&flash, devices()[chip]).unwrap();
            exercise(&image, random, MAX_SLICE_CYCLES, tally);
        },
        |tally| tally.faults > tally.ran,
    );
}

#[test]
fn random_use_of_the_peripherals() {
    run_cases(
        |random, _, tally| {
            let names: Vec<&str> = Device::names().collect();
            let device = Device::named(names[random.usize(..names.len())]).unwrap();
            eprintln!("seed for the {}", device.name());
            let flash = plausible_program(random, device);
            let image = Image::from_flash(&flash, device).unwrap();
            let step = random.u64(1..20);
            let paused = exercise(&image, &mut random.clone(), step, &mut Tally::default());
            let plain = exercise(&image, random, MAX_SLICE_CYCLES, tally);
            // simavr's own peripherals only have to survive.
            if !device.is_verified() {
                return;
            }
            let difference = plain.iter().zip(&paused).find(|(one, other)| one != other);
            assert_eq!(
                (difference, plain.len()),
                (None, paused.len()),
                "pauses or detours changed the run"
            );
        },
        |tally| tally.cycles > 20_000 * tally.ran && tally.outputs > 100 * tally.ran,
    );
}

#[test]
fn damaged_elf_files() {
    run_cases(
        |random, chip, tally| {
            let mut file = ELF_FILES[chip].clone();
            damage(&mut file, random, |random| random.u8(..));
            load_and_exercise(&file, devices()[chip], random, tally);
        },
        |tally| tally.ran > 0 && tally.refused > 0,
    );
}

#[test]
fn damaged_hex_files() {
    run_cases(
        |random, chip, tally| {
            let device = devices()[chip];
            let text = Image::parse(&ELF_FILES[chip], device).unwrap().to_hex();
            let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
            for _ in 0..random.usize(..3) {
                lines.insert(random.usize(..lines.len()), forged_record(random));
            }
            if random.bool() {
                lines.remove(random.usize(..lines.len()));
            }
            let mut file = lines.join("\n").into_bytes();
            if random.bool() {
                let alphabet = b"0123456789ABCDEF:\n\r g\xC3\xA9";
                damage(&mut file, random, |random| {
                    alphabet[random.usize(..alphabet.len())]
                });
            }
            if let Ok(eeprom) = Image::parse_eeprom(&file, device) {
                assert!(eeprom.len() <= device.eeprom_bytes());
            }
            load_and_exercise(&file, device, random, tally);
        },
        |tally| tally.ran > 0 && tally.refused > 0,
    );
}
