//! Tests of control runs. Each scenario is tried on sound firmware, where it must give no warning,
//! and on broken firmware that it would pass.

use std::time::Duration;

use avrig::{Bench, Error, Expect, Rig};

use crate::project::{PARTS, Project};

const WITHOUT_INPUT: &str = "passes-without-input";
const WITHOUT_FIRMWARE: &str = "passes-without-firmware";
const UNRESPONSIVE: &str = "unresponsive";

/// The first steps of most scenarios, which are on lines 2 and 3.
const READY: &str = "- expect: { serial: ready }\n- wait: 30ms\n";

/// Returns a project whose firmware says `ready`, and then runs these statements.
fn after_ready(statements: &str) -> Project {
    Project::running(&format!(
        r#"PORTD = _BV(PD4); serial_begin(); print("ready\n"); {statements}"#
    ))
}

/// Returns a project whose firmware answers the button, a low on D4 or a byte: it lights the lamp
/// for 100 ms, and says `ok`.
fn sound() -> Project {
    after_ready(
        r#"for (;;) {
            if (bit_is_set(UCSR0A, RXC0)) GPIOR0 = UDR0;
            else if (bit_is_set(PIND, PD2) && bit_is_set(PIND, PD4)) continue;
            PORTB = LAMP; print("ok"); _delay_ms(100); PORTB = 0;
        }"#,
    )
}

/// Returns a project whose lamp is stuck on, and whose firmware says `ok` all the time.
fn deaf() -> Project {
    after_ready(r#"PORTB = LAMP; for (;;) { print("ok"); _delay_ms(7); }"#)
}

#[test]
fn a_check_that_passes_without_its_input_is_reported_at_its_line() {
    let (sound, deaf) = (sound(), deaf());
    for input in ["press: go", "down: go", "set: { D4: low }", "send: x"] {
        for check in [
            "{ expect: { lamp: on }, within: 5ms, for: 50ms }",
            "{ expect: { D13: high }, within: 5ms, for: 50ms }",
            "{ expect: { serial: ok }, within: 50ms }",
        ] {
            let steps = format!("{READY}- {input}\n- {check}");
            sound.steps(&steps).warns(&[]);
            deaf.steps(&steps)
                .warns(&[(WITHOUT_INPUT, 5)])
                .ends_with(0, "at s.yaml:4");
        }
    }
}

#[test]
fn time_between_the_input_and_the_check_hides_nothing() {
    let (sound, deaf) = (sound(), deaf());
    for check in [
        "expect: { lamp: on }",
        "{ expect: { lamp: on }, within: 0ms }",
        "expect: { serial: ok }",
    ] {
        let steps = format!("{READY}- press: go\n- wait: 10ms\n- {check}");
        sound.steps(&steps).warns(&[]);
        deaf.steps(&steps).warns(&[(WITHOUT_INPUT, 6)]);
    }
}

#[test]
fn a_snapshot_must_differ_from_that_of_its_control_run() {
    let project = sound();
    let update = ["test", "s.yaml", "--update", "--deny-warnings"];
    project.write(
        "s.yaml",
        format!("steps:\n{READY}- down: go\n- snapshot: lit"),
    );
    project
        .avrig(&update)
        .fails("the snapshot `lit` also passes without the input");
    project.write(
        "s.yaml",
        format!("steps:\n{READY}- down: go\n- wait: 1ms\n- snapshot: lit"),
    );
    project.avrig(&update).passes();
}

#[test]
fn checks_that_do_not_claim_the_inputs_effect_are_fair() {
    let project = sound();
    for steps in [
        // Nothing happens.
        "- set: { D5: low }\n- { expect: { lamp: off }, for: 50ms }",
        // The lamp goes out again.
        "- press: go\n- expect: { lamp: on }\n- expect: { lamp: off }",
        // Nothing else has happened.
        "- press: go\n- expect: { lamp: on }\n- expect: { rgb: off }",
        // One of the states shows the effect.
        "- down: go\n- wait: 1ms\n- { expect: { D12: floating }, within: 0ms }\n- { expect: { lamp: on }, within: 0ms }",
        // Two steps make one input.
        "- down: go\n- wait: 5ms\n- up: go\n- expect: { serial: ok }",
        "- set: { D4: low }\n- wait: 5ms\n- set: { D4: high }\n- expect: { serial: ok }",
        // The check counts from an earlier input.
        "- { send: x, id: asked }\n- wait: 5ms\n- set: { D5: low }\n- { expect: { lamp: off }, since: asked, within: 1s }",
        // One check after the reset shows the effect.
        "- down: go\n- reset\n- expect: { serial: ready }\n- expect: { lamp: on }",
        // The pin comes back to where it is all along without the input.
        "- press: go\n- expect: { serial: ok }\n- expect: { D13: low }",
    ] {
        project.steps(&format!("{READY}{steps}")).warns(&[]);
    }
}

#[test]
fn each_check_after_an_input_and_each_round_is_judged() {
    let stuck_lamp = after_ready(r#"PORTB = LAMP; AWAIT_PRESS(); print("ok")"#);
    let steps = format!("{READY}- press: go\n- expect: {{ serial: ok }}\n- expect: {{ lamp: on }}");
    stuck_lamp.steps(&steps).warns(&[(WITHOUT_INPUT, 6)]);

    let round = "\n  - press: go\n  - { expect: { lamp: on }, within: 5ms, for: 50ms }";
    let steps = format!("{READY}- repeat: 2\n  steps:{round}");
    sound().steps(&steps).warns(&[]);
    after_ready("AWAIT_PRESS(); PORTB = LAMP")
        .steps(&steps)
        .warns(&[(WITHOUT_INPUT, 7)]);
}

#[test]
fn no_other_check_excuses_one_on_a_lamp_that_is_stuck() {
    let project = after_ready(r#"PORTB = LAMP; AWAIT_PRESS(); print("ok")"#);
    for (first, second) in [
        ("expect: { serial: ok, lamp: on }", "expect: { lamp: on }"),
        (
            "{ expect: { serial: ok }, since: before, within: 1s }",
            "expect: { lamp: on }",
        ),
        (
            "{ expect: { rgb: off }, for: 10ms }",
            "{ expect: { lamp: on }, within: 0ms }",
        ),
    ] {
        let steps = format!(
            "- {{ expect: {{ serial: ready }}, id: before }}\n- wait: 30ms\n- press: go\n- {first}\n- {second}"
        );
        project.steps(&steps).warns(&[(WITHOUT_INPUT, 6)]);
    }
}

#[test]
fn a_control_run_that_waits_longer_keeps_what_the_next_check_needs() {
    // The count goes on every 0.1 ms, and the lamp lights at 10,000 if the button was pressed.
    let project = Project::with_source(PARTS, "volatile uint16_t count;
        int main(void) { DDRB = 0x27; for (;; count++) { _delay_us(100); if (count == 10000 && bit_is_clear(PIND, PD2)) PORTB = LAMP; } }");
    project.steps("- wait: 1ms\n- down: go\n- { expect: { lamp: on }, within: 2s }\n- expect: { $count: 10005 }").warns(&[(WITHOUT_INPUT, 5)]);
}

#[test]
fn a_variable_that_keeps_its_initial_value_needs_no_firmware() {
    let project = Project::with_source(
        PARTS,
        "volatile uint8_t errors, level = 7, begun; int main(void) { begun = 1; for (;;) {} }",
    );
    let stays = |variables| format!("- wait: 1ms\n- {{ expect: {variables}, for: 10ms }}");
    project
        .steps(&stays("{ $errors: 0, $level: 7 }"))
        .warns(&[(WITHOUT_FIRMWARE, 3)]);
    project
        .steps(&stays("{ $errors: 0, $begun: 1 }"))
        .warns(&[]);
}

#[test]
fn the_time_limit_stops_a_control_run_too() {
    // Without the press it computes for ever, and with it the hours pass at once.
    let project =
        after_ready("while (bit_is_set(PIND, PD2)) GPIOR0 += TCNT0 + GPIOR1++; PORTB = LAMP");
    project.write(
        "s.yaml",
        format!("steps:\n{READY}- press: go\n- wait: 1000min\n- expect: {{ lamp: on }}"),
    );
    project
        .avrig(&["test", "s.yaml", "--time-limit", "1s"])
        .fails("time limit");
}

#[test]
fn a_step_allows_a_warning_for_itself_alone() {
    let check = "- expect: { serial: ok }\n  within: 50ms";
    deaf()
        .steps(&format!(
            "{READY}- send: x\n{check}\n  allow: {WITHOUT_INPUT}\n- send: x\n{check}"
        ))
        .warns(&[(WITHOUT_INPUT, 9)]);
    let allow = format!("allow: {WITHOUT_INPUT}");
    let project = deaf();
    project
        .steps(&format!("{READY}- {{ send: x, {allow} }}\n{check}"))
        .warns(&[]);
    project
        .steps(&format!(
            "{READY}- {{ repeat: 2, {allow}, steps: [send: x, expect: {{ lamp: on }}] }}"
        ))
        .warns(&[]);
    project
        .steps(&format!("{READY}- {{ send: x, allow: timing }}"))
        .refuses("`timing` is not about a step");
}

#[test]
fn a_scenario_that_passes_on_a_chip_that_does_nothing_is_reported() {
    let project = sound();
    for (scenario, line) in [
        (
            "steps:\n- press: go\n- { expect: { rgb: off }, for: 50ms }",
            3,
        ),
        ("never: { rgb: red }\nsteps:\n- press: go\n- wait: 50ms", 1),
        ("steps:\n- wait: 1ms\n- press: go\n- expect: { D2: low }", 4),
        ("steps:\n- monkey: { inputs: go, presses: 3, runs: 2 }", 2),
        (
            "steps:\n- explore: { inputs: go, depth: 2, then: [{ expect: { rgb: off }, for: 1ms }] }",
            2,
        ),
    ] {
        project
            .scenario(scenario)
            .warns(&[(WITHOUT_FIRMWARE, line)]);
    }
    let then = "[wait: 200ms, send: x, expect: { lamp: on }]";
    project
        .steps(&format!(
            "- explore: {{ inputs: go, depth: 2, then: {then} }}"
        ))
        .warns(&[]);
}

#[test]
fn a_check_before_the_first_instruction_is_reported() {
    sound()
        .steps(&format!("- expect: {{ lamp: off }}\n{READY}"))
        .warns(&[(WITHOUT_FIRMWARE, 2)]);
}

#[test]
fn never_and_searches_report_firmware_that_has_hung_or_ended() {
    let sound = sound();
    let ticking = "TCCR0B = 3; TIMSK0 = _BV(TOIE0); sei()";
    let with_tick = |statements: &str| {
        let main =
            format!(r#"DDRB = 0x27; serial_begin(); print("ready\n"); {ticking}; {statements};"#);
        Project::with_source(
            PARTS,
            &format!(
                "volatile uint8_t ticks; ISR(TIMER0_OVF_vect) {{ ticks++; }} int main(void) {{ {main} }}"
            ),
        )
    };
    let stopped = [
        after_ready(""),
        after_ready("return 0"),
        with_tick("for (;;) {}"),
    ];
    let waiting = with_tick("for (;;) while (!GPIOR0) {}");
    for (steps, has_input) in [
        ("- wait: 100ms", false),
        ("- press: go\n- wait: 100ms", true),
        ("- monkey: { inputs: go, presses: 3, runs: 2 }", true),
        ("- explore: { inputs: go, depth: 2 }", true),
    ] {
        let scenario = format!("never: {{ rgb: red }}\nsteps:\n{READY}{steps}");
        sound.scenario(&scenario).warns(&[]);
        for project in stopped.iter().chain(has_input.then_some(&waiting)) {
            project
                .scenario(&scenario)
                .ends_with(0, &format!("`allow: [{UNRESPONSIVE}]`"));
        }
    }
}

#[test]
fn a_program_that_works_in_interrupts_has_not_hung() {
    let project = Project::with_source(
        PARTS,
        r#"ISR(INT0_vect) { PINB = LAMP; }
        int main(void) { DDRB = 0x27; EICRA = 2; EIMSK = 1; serial_begin(); print("ready\n"); sei(); for (;;) {} }"#,
    );
    for steps in [
        "- press: go\n- expect: { lamp: on }",
        "- press: go\n- expect: { lamp: on }\n- wait: 1s",
        "- press: go\n- wait: 1s",
        "- monkey: { inputs: go, presses: 3, runs: 2 }",
    ] {
        project
            .scenario(&format!("never: {{ rgb: red }}\nsteps:\n{READY}{steps}"))
            .warns(&[]);
    }
}

#[test]
fn a_wave_on_an_output_is_a_sign_of_life_though_no_check_names_its_pin() {
    let scenario = format!("never: {{ D13: high }}\nsteps:\n{READY}- wait: 100ms");
    let wave = "TCCR2A = _BV(COM2A1) | _BV(WGM20); TCCR2B = 3; OCR2A = 100; sei()";
    let on_output = format!("DDRB |= _BV(PB3); {wave}; _delay_ms(110); TCCR2B = 0");
    after_ready(&on_output).scenario(&scenario).warns(&[]);
    after_ready(wave)
        .scenario(&scenario)
        .warns(&[(UNRESPONSIVE, 1)]);
}

#[test]
fn a_hang_at_the_first_press_is_reported_though_interrupts_go_on() {
    let project = Project::with_source(
        PARTS,
        r#"volatile uint8_t ticks; ISR(TIMER0_OVF_vect) { ticks++; }
        int main(void) { DDRB = 0x27; serial_begin(); print("ready\n"); TCCR0B = 3; TIMSK0 = 1; sei(); AWAIT_PRESS(); PORTB = LAMP; for (;;) {} }"#,
    );
    for steps in [
        "press: [go, go]",
        "monkey: { inputs: go, presses: 3, runs: 2 }",
        "explore: { inputs: go, depth: 2, then: [expect: { lamp: on }] }",
    ] {
        project
            .scenario(&format!("never: {{ rgb: red }}\nsteps:\n{READY}- {steps}"))
            .ends_with(0, "had come to a stop");
    }
}

#[test]
fn what_survives_a_power_cycle_must_come_from_the_input() {
    let saves = |is_lit| {
        after_ready(&format!(
            "if ({is_lit}) PORTB = LAMP; AWAIT_PRESS(); eeprom_update_byte(0, 1)"
        ))
    };
    let steps = format!(
        "{READY}- press: go\n- power-cycle\n- expect: {{ serial: ready }}\n- expect: {{ lamp: on }}"
    );
    saves("eeprom_read_byte(0) == 1").steps(&steps).warns(&[]);
    saves("1").steps(&steps).warns(&[(WITHOUT_INPUT, 6)]);
}

#[test]
fn a_search_reports_the_one_sequence_that_stops_the_firmware() {
    let project = after_ready("TIMES(3) { AWAIT_PRESS(); PINB = LAMP; AWAIT_RELEASE(); }");
    let explore = |depth| format!("{READY}- explore: {{ inputs: go, depth: {depth} }}");
    project.steps(&explore(2)).warns(&[]);
    project.steps(&explore(3)).warns(&[(UNRESPONSIVE, 4)]);
}

#[test]
fn control_runs_change_no_report() {
    let project = sound();
    let steps =
        format!("steps:\n{READY}- press: go\n- expect: {{ lamp: on }}\n- expect: {{ serial: ok }}");
    project.write("s.yaml", steps);
    let outputs = |flags: &[&str]| {
        let arguments = ["test", "s.yaml", "--json", "r.json", "--vcd", "."];
        project.avrig(&[&arguments, flags].concat()).passes();
        ["r.json", "s.vcd"].map(|name| project.read(name))
    };
    assert_eq!(
        outputs(&[]),
        outputs(&["--allow", WITHOUT_INPUT, "--allow", WITHOUT_FIRMWARE])
    );
}

#[test]
fn the_rust_api_makes_control_runs_too() -> Result<(), Error> {
    let ms = Duration::from_millis;
    let bench = |project: &Project| -> Result<Bench, Error> {
        let mut bench = Bench::new(&Rig::load(project.path("avrig.yaml"))?);
        bench.deny_warnings();
        Ok(bench)
    };
    let lights = |project: &Project| -> Result<Bench, Error> {
        let mut bench = bench(project)?;
        bench.expect(Expect::serial("ready"))?;
        bench.wait(ms(30))?;
        bench.press("go")?;
        let pressed = bench.save()?;
        bench.restore(&pressed)?;
        bench.expect(Expect::that("lamp", "on").within(ms(5)).lasting(ms(50)))?;
        Ok(bench)
    };
    let (sound, deaf) = (sound(), deaf());
    lights(&sound)?.finish()?;
    let suspect = lights(&deaf)?;
    assert!(suspect.warnings()[0].contains("left out `press: go`"));
    assert!(suspect.finish().unwrap_err().is_failure());
    let mut allowed = lights(&deaf)?;
    allowed.allow(WITHOUT_INPUT)?;
    allowed.finish()?;

    let mut dark = bench(&sound)?;
    let at_power_on = dark.save()?;
    dark.wait(ms(1))?;
    dark.restore(&at_power_on)?;
    dark.never("rgb", "red")?;
    dark.wait(ms(10))?;
    assert!(dark.warnings()[0].contains("a chip that does nothing"));
    assert!(dark.finish().is_err());
    Ok(())
}
