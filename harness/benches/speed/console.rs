//! Measures the console against real time, and how a suite scales.

use std::process::Command;

use crate::tools::{CLOCK_HZ, avrig, minimum_of, peak_megabytes, run, scratch, seconds, write};

const RIG: &str = "scenarios/avrig.yaml";
const GAME: &str = "[press: start, wait: 200ms, { play: [1, 9, 8, 3, 4], firmware-plays: O }, wait: 4500ms, press: cell1]";

/// The path of the console's built image. With that, no time goes to asking whether it is stale.
struct Console(String);

impl Console {
    fn test(&self, rig: &str, name: &str, steps: &str) -> Command {
        let mut command = avrig(&["test", "--rig", rig, "--firmware", &self.0]);
        command.arg(write(
            name,
            &format!("never: [reset: watchdog]\nsteps: {steps}\n"),
        ));
        command
    }

    fn times_real_time(&self, rig: &str, steps: &str) -> f64 {
        let mut command = self.test(rig, "console.yaml", steps);
        let time = minimum_of(3, |_| seconds(&mut command));
        run(command.arg("--json").arg(scratch("report.json")));
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(scratch("report.json")).unwrap()).unwrap();
        report["scenarios"][0]["cycles"].as_f64().unwrap() / CLOCK_HZ / time
    }

    fn suite(&self, scenarios: usize, jobs: &str) -> Command {
        for number in 0..scenarios {
            write(
                &format!("suite-{scenarios}/{number}.yaml"),
                &format!("seed: {number}\nsteps: [press: cell8, {{ repeat: 1, steps: {GAME} }}]\n"),
            );
        }
        let mut command = avrig(&["test", "--rig", RIG, "--firmware", &self.0, "--jobs", jobs]);
        command.arg(scratch(&format!("suite-{scenarios}")));
        command
    }
}

fn built(rig: &str) -> Console {
    Console(
        run(&mut avrig(&["build", "--rig", rig]))
            .lines()
            .last()
            .unwrap()
            .to_owned(),
    )
}

/// Runs two commands at once, and returns the seconds that the slower took.
fn side_by_side(one: &mut Command, other: &mut Command) -> f64 {
    std::thread::scope(|scope| {
        let other = scope.spawn(|| seconds(other));
        seconds(one).max(other.join().unwrap())
    })
}

/// Prints the tables of the console and of the suite.
pub fn report() {
    let games = format!("[press: cell8, {{ repeat: 20, steps: {GAME} }}]");
    println!("\n| console | Mega | Uno |\n|---|---|---|");
    for (what, steps) in [
        ("idle in the menu", "[wait: 2min]"),
        ("waiting for a move", "[press: start, wait: 2min]"),
        ("game after game", &games),
    ] {
        let [mega, uno] =
            [RIG, "scenarios/uno.yaml"].map(|rig| built(rig).times_real_time(rig, steps));
        println!("| {what} | {mega:.0}x real time | {uno:.0}x |");
    }

    let console = built(RIG);
    let mut suites = [(10, "1"), (100, "1"), (100, "2"), (50, "1"), (50, "1")]
        .map(|(scenarios, jobs)| console.suite(scenarios, jobs));
    // The suites are measured in turn, since the host's speed drifts.
    let mut times = [f64::INFINITY; 4];
    for _ in 0..7 {
        let [few, many, shared, half, other_half] = &mut suites;
        let round = [
            seconds(few),
            seconds(many),
            seconds(shared),
            side_by_side(half, other_half),
        ];
        times = std::array::from_fn(|index| times[index].min(round[index]));
    }
    let [few, many, shared, apart] = times;
    let mut small = console.test(RIG, "small.yaml", "[press: cell8, expect: { status: red }]");
    let [minute, hour] = ["1min", "60min"].map(|span| {
        peak_megabytes(&mut console.test(RIG, "long.yaml", &format!("[wait: {span}]")))
    });
    let proof = || {
        avrig(&[
            "test",
            "scenarios/proofs",
            "--filter",
            "proofs/expert",
            "--jobs",
            "2",
        ])
    };
    println!("\n| suite | |\n|---|---|");
    println!("| two jobs against one | {:.2}x |", many / shared);
    println!(
        "| two processes against one, for comparison | {:.2}x |",
        many / apart
    );
    println!("| 100 scenarios against 10 | {:.1}x the time |", many / few);
    println!(
        "| start to verdict, for one press on a built image | {:.1} ms |",
        1e3 * minimum_of(20, |_| seconds(&mut small))
    );
    println!("| peak memory over an emulated minute, and an hour | {minute:.1} MB, {hour:.1} MB |");
    println!(
        "| peak memory of 100 scenarios on one job | {:.1} MB |",
        peak_megabytes(&mut console.suite(100, "1"))
    );
    println!(
        "| the expert's proofs, on two jobs | {:.1} s, {:.0} MB |",
        minimum_of(2, |_| seconds(&mut proof())),
        peak_megabytes(&mut proof())
    );
}
