//! The repository's scenarios on simavr's core, and the console's on the Uno build.

use std::fs;
use std::process::Command;

use crate::project::{Outcome, Project};

fn in_repository(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(["test", "--deny-warnings"]).args(arguments);
    command
}

/// The scenarios pass on both cores alike. The JSON report has the cycle of every expectation, and
/// the waveforms that of every edge.
pub fn pass_alike(arguments: &[&str]) -> Outcome {
    let [(fast, outcome), (reference, _)] = ["fast", "simavr"].map(|core| {
        let (out, mut command) = (Project::empty(), in_repository(arguments));
        command
            .args(["--core", core, "--json"])
            .arg(out.path("report.json"))
            .arg("--vcd")
            .arg(out.path("waves"));
        let outcome = Outcome::of(&mut command).passes();
        (out, outcome)
    });
    let report = fast.read("report.json");
    assert_eq!(report, reference.read("report.json"));
    let waves: Vec<_> = fs::read_dir(fast.path("waves"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(waves.len(), report.matches("\"clock_hz\"").count());
    for name in waves.iter().map(|name| format!("waves/{}", name.display())) {
        assert!(fast.read(&name) == reference.read(&name), "{name} differs");
    }
    outcome
}

/// Arduino's own sketches are run in the same way, once they are fetched.
#[test]
fn the_cores_agree_on_every_scenario() {
    pass_alike(&[
        "scenarios",
        "examples/parts",
        "examples/wokwi",
        "tests/uno-console",
        "tests/sketch-console",
    ]);
}

#[test]
fn the_consoles_scenarios_pass_on_the_uno_build() {
    Outcome::of(&mut in_repository(&[
        "--rig",
        "scenarios/uno.yaml",
        "--exclude",
        "mega-pins",
    ]))
    .passes();
}

/// The fast core forecasts these registers, where simavr's asks the timer each time.
#[test]
fn the_cores_read_the_same_counts_and_flags() {
    let project = Project::running(
        "UCSR0B = _BV(TXEN0); OCR0A = OCR2A = 99; OCR0B = OCR2B = 7;
        for (uint8_t setting = 0; setting < 32; setting++) {
            TCCR0A = TCCR2A = setting & 3;
            TCCR0B = TCCR2B = (setting & 4) << 1 | (1 + (setting >> 3));
            PRR = setting == 19 ? _BV(PRTIM0) : 0;
            uint16_t hash = 0;
            for (uint16_t turn = 0; turn < 3000; turn++) {
                hash = hash * 31 + (turn < 2000 ? TCNT0 + TIFR0 : TCNT2 + TIFR2);
                if (turn % 512 == 0) TIFR0 = TIFR2 = 7;
            }
            UDR0 = 'A' + hash % 53;
        }
        return 0",
    );
    let [fast, reference] = ["fast", "simavr"].map(|core| {
        project
            .avrig(&["run", "--core", core])
            .ends_with(0, "")
            .text()
    });
    assert_eq!(fast.trim().len(), 32);
    assert_eq!(fast, reference);
}
