//! Behaviour that may work in avrig but not on a real chip gives one warning, and does not fail the
//! scenario.

use insta::assert_snapshot;

use crate::project::Project;

const STEPS: &str = "- { expect: { rgb: off }, for: 20ms }";

#[track_caller]
fn warnings(project: &Project, steps: &str) -> Vec<String> {
    let printed = project.steps(steps).passes().stderr;
    let titles = printed
        .lines()
        .filter_map(|line| line.strip_prefix("warning: "));
    let titles: Vec<String> = titles.map(str::to_owned).collect();
    let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    let reported = report["scenarios"][0]["warnings"].as_array().unwrap();
    assert!(
        reported
            .iter()
            .map(|warning| &warning["message"])
            .eq(&titles)
    );
    titles
}

#[track_caller]
fn warns_once(statements: &str, words: &str) {
    let warnings = warnings(&Project::running(statements), STEPS);
    assert!(
        matches!(&warnings[..], [only] if only.contains(words)),
        "{warnings:?}"
    );
}

#[test]
fn a_floating_input_however_it_is_tested() {
    for test in [
        "bit_is_set(PIND, PD4)",
        "(GPIOR0 = PIND & _BV(PD4))",
        "(GPIOR0 = ~PIND & _BV(PD4))",
        // This reads the pin through a pointer and a mask, as Arduino's `digitalRead` does.
        "({ static volatile uint8_t *volatile port = &PIND, mask = _BV(PD4); uint8_t bit = mask; *port & bit; })",
    ] {
        warns_once(&format!("for (;;) if ({test}) GPIOR1++"), "read D4 (PD4)");
    }
}

#[test]
fn the_warning_says_where_and_what_to_do() {
    assert_snapshot!(
        Project::running("while (bit_is_clear(PIND, PD4)) {}")
            .steps(STEPS)
            .passes()
            .stderr
    );
}

#[test]
fn an_input_with_a_level_is_no_cause_though_its_neighbours_float() {
    let project = Project::running(
        "PORTD = _BV(PD4); for (;;) { GPIOR0 = PIND & (_BV(PD2) | _BV(PD4)); if (bit_is_set(PIND, PD2)) GPIOR1++; }",
    );
    assert_eq!(warnings(&project, STEPS), [""; 0]);
}

#[test]
fn a_button_that_shorts_an_output() {
    let project = Project::running("PORTD = DDRD = _BV(PD2)");
    assert_eq!(warnings(&project, STEPS), [""; 0]);
    let warnings = warnings(
        &project,
        &format!("- wait: 5ms\n- press: [go, go]\n{STEPS}"),
    );
    assert_eq!(
        warnings,
        ["two outputs fought over D2 (PD2) at 5 ms: one drove it high and one low"]
    );
}

#[test]
fn two_outputs_that_a_button_joins() {
    let parts = "\n  key: { type: button, pin: D4, to: D5 }";
    let steps = "- wait: 1ms\n- press: key\n- { expect: { D5: low }, for: 1ms }";
    assert_eq!(
        warnings(&Project::wired(parts, "DDRD = 0x30; PORTD = 0x10"), steps).len(),
        1
    );
    assert_eq!(
        warnings(&Project::wired(parts, "DDRD = 0x20; PORTD = 0x10"), steps).len(),
        0
    );
}

#[test]
fn features_that_are_not_modelled() {
    for (statements, feature) in [
        ("CLKPR = _BV(CLKPCE); CLKPR = 1", "CLKPR"),
        ("MCUCR = _BV(IVCE); MCUCR = _BV(IVSEL)", "IVSEL"),
        ("ASSR = _BV(EXCLK)", "EXCLK"),
        ("TWAR = 8", "slave mode"),
        ("UCSR0A = _BV(MPCM0)", "MPCM"),
        ("UCSR0C = _BV(UMSEL00)", "synchronous"),
        ("SPMCSR = _BV(PGERS) | _BV(SELFPRGEN)", "flash"),
        ("ADCSRA = _BV(ADEN) | _BV(ADSC)", "AREF"),
    ] {
        warns_once(&format!("TIMES(3) {{ {statements}; }}"), feature);
    }
}

#[test]
fn an_expectation_that_held_before_its_input() {
    let project = Project::running("PORTB = LAMP; serial_begin(); print(\"OK\")");
    for input in ["down: go", "set: { D4: high }"] {
        let warnings = warnings(
            &project,
            &format!("- wait: 5ms\n- {input}\n- expect: {{ lamp: on }}"),
        );
        assert!(
            matches!(&warnings[..], [only] if only.contains("already held before the last input"))
        );
    }
    let warnings = warnings(
        &project,
        "- wait: 5ms\n- send: ask\n- expect: { serial: OK }",
    );
    assert!(matches!(&warnings[..], [only] if only.contains("before the `send`")));
}
