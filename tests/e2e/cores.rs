//! The repository's scenarios on each core, and the console's on the Uno build.

use std::fs;
use std::process::Command;

use crate::project::{Outcome, Project};

fn in_repository(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_avrig"));
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(["test", "--deny-warnings"]).args(arguments);
    command
}

/// The scenarios pass alike on simavr's core, interpreted and compiled. The JSON report has the cycle of every expectation, and
/// the waveforms that of every edge.
pub fn pass_alike(arguments: &[&str]) -> Outcome {
    let [(reference, outcome), others @ ..] = ["simavr", "interpreter", "native"].map(|core| {
        let (out, mut command) = (Project::empty(), in_repository(arguments));
        command
            .args(["--core", core, "--json"])
            .arg(out.path("report.json"))
            .arg("--vcd")
            .arg(out.path("waves"));
        let outcome = Outcome::of(&mut command).passes();
        (out, outcome)
    });
    let report = reference.read("report.json");
    let waves: Vec<_> = fs::read_dir(reference.path("waves"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(waves.len(), report.matches("\"clock_hz\"").count());
    for (other, _) in &others {
        assert_eq!(other.read("report.json"), report);
        for name in waves.iter().map(|name| format!("waves/{}", name.display())) {
            assert!(other.read(&name) == reference.read(&name), "{name} differs");
        }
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
        "--exclude",
        "every-start",
    ]);
    pass_alike(&["scenarios/every-start", "--seed", "1"]);
}

#[test]
fn the_consoles_scenarios_pass_on_the_uno_build() {
    Outcome::of(&mut in_repository(&[
        "--rig",
        "scenarios/uno.yaml",
        "--exclude",
        "mega-pins",
        "--exclude",
        "every-start",
        "--exclude",
        "every-start",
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
    let [fast, native, reference] = ["interpreter", "native", "simavr"].map(|core| {
        project
            .avrig(&["run", "--core", core])
            .ends_with(0, "")
            .text()
    });
    assert_eq!(fast.trim().len(), 32);
    assert_eq!([&fast, &native], [&reference; 2]);
}

/// Runs a scenario on each core, asserts that their reports and their coverage are the same, and returns
/// the fast core's outcome.
fn run_alike(project: &Project, steps: &str) -> Outcome {
    project.write("s.yaml", format!("steps: [{steps}]"));
    let [fast, native, reference] = ["interpreter", "native", "simavr"].map(|core| {
        let files = ["--json", "report.json", "--coverage", "lcov.info"];
        let outcome = project.avrig(&[&["test", "s.yaml", "--core", core], &files[..]].concat());
        (
            outcome,
            [project.read("report.json"), project.read("lcov.info")],
        )
    });
    assert_eq!([&fast.1, &native.1], [&reference.1; 2], "{steps}");
    fast.0
}

/// The fast core passes over the periods of a steady wave, and its chip runs on past a failure.
#[test]
fn the_cores_agree_on_a_fast_wave_that_goes_wrong_under_for() {
    const WAVES: &str = "wait: 1ms, { expect: { D6: { frequency: 62.5kHz, duty: 25% }, D3: { frequency: 31.37kHz } }, for: 9ms }";
    let mishaps = [
        ("", None),
        ("OCR0A = 127", Some("D6 was")),
        ("TCNT0 = TCNT0 + 100", Some("D6 was")),
        ("TCCR2B = 0", Some("D3 was")),
        ("DDRD = _BV(PD3)", Some("D6 was")),
    ];
    for (mishap, words) in mishaps {
        let project = Project::running(&format!(
            "DDRD = _BV(PD3) | _BV(PD6); OCR0A = OCR2B = 63;
            TCCR0A = 0x83; TCCR2A = 0x21; TCCR0B = TCCR2B = 1;
            _delay_ms(5); {mishap};
            for (;;) {{
                GPIOR0++;
            }}"
        ));
        let outcome = run_alike(&project, WAVES);
        match words {
            Some(words) => _ = outcome.fails(words).fails("held for only"),
            None => _ = outcome.passes(),
        }
    }
}

#[test]
fn coverage_ends_at_the_edge_that_breaks_a_never() {
    let project = Project::running(
        "_delay_ms(1); PORTB = LAMP;
        for (;;) {
            GPIOR0++;
        }",
    );
    run_alike(&project, "never: [D13: high], wait: 5ms").fails("must never hold");
}
