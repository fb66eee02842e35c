//! Measures how long the console's suite takes to grade.

use std::process::Command;

use crate::tools::{avrig, run, scratch, seconds};

const SAMPLE: &str = "500";

/// Returns the processor time of the children that have ended, in seconds.
fn children_cpu_seconds() -> f64 {
    let ticks_per_second: f64 = run(Command::new("getconf").arg("CLK_TCK")).parse().unwrap();
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    // `cutime` and `cstime` are fields 16 and 17, and the name in parentheses is field 2.
    let after_name = stat.rsplit_once(") ").unwrap().1.split(' ');
    let ticks = after_name.skip(13).take(2);
    ticks
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / ticks_per_second
}

/// Prints the table of a sample of the Mega's mutants.
pub fn report() {
    run(&mut avrig(&["build"]));
    let mut command = avrig(&["mutate", "--exclude", "uno-pins", "--jobs", "2"]);
    command.args(["--sample", SAMPLE, "--json"]);
    let before = children_cpu_seconds();
    let elapsed = seconds(command.arg(scratch("grade.json")));
    let cpu = children_cpu_seconds() - before;
    let grade: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch("grade.json")).unwrap()).unwrap();

    println!("\n| mutate | |\n|---|---|");
    println!(
        "| {SAMPLE} of the console's mutants, on two jobs | {elapsed:.0} s, {cpu:.0} s of CPU |"
    );
    println!(
        "| caught, survived, undecided | {}, {}, {} |",
        grade["caught"], grade["survived"], grade["undecided"]
    );
}
