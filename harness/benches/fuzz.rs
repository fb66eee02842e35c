//! Measures how many runs `fuzz` makes in a second on one core, on the command parser of the tests.

use std::process::Command;
use std::time::Instant;

const RIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parser/avrig.yaml");
const RUNS: u32 = 100_000;
const SEEDS: u32 = 5;

/// Returns the seconds that a whole command takes, with its start-up and its traced runs.
fn seconds(runs: u32, seed: u32) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let scenario = format!("seed: {seed}\nsteps:\n  - fuzz: {{ inputs: serial, runs: {runs} }}\n");
    std::fs::write(folder.path().join("fuzz.yaml"), scenario).unwrap();
    let began = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_avrig"))
        .args(["test", "fuzz.yaml", "--jobs", "1", "--rig", RIG])
        .current_dir(folder.path())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}");
    began.elapsed().as_secs_f64()
}

fn main() {
    // This builds the firmware.
    seconds(1, 0);
    let rate = |seed| f64::from(RUNS) / seconds(RUNS, seed);
    let mut rates: Vec<f64> = (0..SEEDS).map(rate).collect();
    rates.sort_by(f64::total_cmp);
    let [slowest, median, fastest] = [0, rates.len() / 2, rates.len() - 1].map(|at| rates[at]);
    println!("fuzz: {median:.0} runs a second on one core (from {slowest:.0} to {fastest:.0})");
}
