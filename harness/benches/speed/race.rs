//! Measures avrig and its peers on the same images, in turn.

use std::path::PathBuf;
use std::process::Command;

use crate::peers::{self, Peer};
use crate::tools::{CLOCK_HZ, avrig, run, scratch, seconds, source, write};

const CPU_BOUND: [&str; 4] = ["minimax", "sorting", "crc", "float"];
const SKETCHES: [&str; 2] = ["waits", "polls"];
const ROUNDS: usize = 5;
/// The time for which each emulator runs in a round, roughly.
const ROUND_SECONDS: f64 = 0.4;

fn build(name: &str) -> PathBuf {
    if SKETCHES.contains(&name) {
        let rig = write("sketch.yaml", "target: uno\n");
        let built = run(avrig(&["build", "--rig"])
            .arg(rig)
            .arg("--firmware")
            .arg(source(&format!("harness/benches/speed/firmware/{name}"))));
        return source(built.lines().last().unwrap());
    }
    let elf = scratch(&format!("{name}.elf"));
    let program = source(&format!("harness/benches/speed/firmware/{name}.c"));
    run(Command::new("avr-gcc")
        .args(["-mmcu=atmega328p", "-Os", "-std=gnu11", "-gdwarf-4"])
        .arg(program)
        .args(["-lm", "-o"])
        .arg(&elf));
    elf
}

/// Measures cycles a second for avrig, for avrig with every observer, and for each peer.
fn rates(name: &str, peers: &[Peer]) -> Vec<f64> {
    let (elf, flash) = (build(name), scratch("flash.bin"));
    run(Command::new("avr-objcopy")
        .args(["-O", "binary", "-R", ".eeprom"])
        .arg(&elf)
        .arg(&flash));
    write("avrig.yaml", "target: uno\n");
    // avrig is timed from the start of its process to the exit, unlike the peers.
    let own = |cycles: u64, is_observed: bool| {
        let check = if is_observed {
            "budget: { stack: 2000 }"
        } else {
            "never: [D2: high]"
        };
        let mut command = avrig(&["test"]);
        command
            .arg(write(
                "race.yaml",
                &format!("{check}\nsteps: [wait: {cycles}cycles]\n"),
            ))
            .arg("--firmware")
            .arg(&elf);
        if is_observed {
            command
                .args([
                    "--profile",
                    "--coverage",
                    "/dev/null",
                    "--html",
                    "/dev/null",
                    "--vcd",
                ])
                .arg(scratch("vcd"));
        }
        seconds(&mut command)
    };
    let mut rates = vec![0.0; 2 + peers.len()];
    for _ in 0..ROUNDS {
        for (column, rate) in rates.iter_mut().enumerate() {
            let cycles = CLOCK_HZ.max(*rate * ROUND_SECONDS) as u64;
            let time = column.checked_sub(2).map_or_else(
                || own(cycles, column == 1),
                |peer| peers[peer].seconds(&flash, cycles),
            );
            *rate = rate.max(cycles as f64 / time);
        }
    }
    rates
}

/// Prints the table of each workload's speed on each emulator.
pub fn report() {
    let peers = peers::all();
    let names: Vec<&str> = peers.iter().map(|peer| peer.name).collect();
    println!("Millions of cycles a second, and ratios to the quicker simavr.\n");
    println!(
        "| workload | avrig | every observer | {} | avrig / simavr | every observer / simavr |",
        names.join(" | ")
    );
    println!("{}|", "|---".repeat(5 + peers.len()));
    let row = |name: &str, rates: &[f64]| {
        let of_simavr = rates[2..]
            .iter()
            .zip(&names)
            .filter(|(_, name)| name.contains("simavr"));
        let simavr = of_simavr.map(|(rate, _)| *rate).fold(0.0, f64::max);
        let cells: Vec<String> = rates
            .iter()
            .map(|rate| format!("{:.0}", rate / 1e6))
            .collect();
        println!(
            "| {name} | {} | {:.1}x | {:.1}x |",
            cells.join(" | "),
            rates[0] / simavr,
            rates[1] / simavr
        );
    };
    let mut mean = vec![1.0; 2 + peers.len()];
    for name in CPU_BOUND {
        let rates = rates(name, &peers);
        row(name, &rates);
        mean.iter_mut()
            .zip(rates)
            .for_each(|(mean, rate)| *mean *= rate.powf(1.0 / CPU_BOUND.len() as f64));
    }
    row("geometric mean", &mean);
    SKETCHES
        .into_iter()
        .for_each(|name| row(name, &rates(name, &peers)));
}
