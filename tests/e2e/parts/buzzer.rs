//! Tests of the buzzer.

use super::Example;
use crate::project::Project;

const BUZZER: &str = "\n  buzzer: { type: buzzer, pin: D13 }";

#[test]
fn the_example_passes() {
    Example::of("buzzer").passes_without_a_warning();
}

#[test]
fn a_note_a_semitone_flat_fails() {
    let example = Example::of("buzzer").firmware("play(440)", "play(415)");
    example.test().fails("buzzer was sounding at 415");
}

#[test]
fn a_pin_left_as_an_input_is_silent() {
    let example = Example::of("buzzer").firmware("DDRB = _BV(PB1);", "");
    example.test().fails("buzzer was silent");
}

#[test]
fn a_tone_lasts_from_its_first_edge_to_its_last() {
    let project = Project::wired(
        BUZZER,
        "_delay_ms(5); TIMES(10) { SHOW(LAMP, 1); SHOW(0, 1); }",
    );
    let steps = "- expect: { buzzer: sounding }\n- expect: { buzzer: silent }";
    project.steps(steps).passes().waited(&[5.0, 19.0]);
}

#[test]
fn a_click_or_ultrasound_is_neither_a_tone_nor_silence() {
    for statements in [
        "SHOW(LAMP, 1); PORTB = 0",
        "TIMES(999) { SHOW(LAMP, 0.01); SHOW(0, 0.01); }",
    ] {
        let project = Project::wired(BUZZER, statements);
        project
            .steps("- expect: { buzzer: sounding }")
            .fails("did not come true");
        project
            .steps("- { expect: { buzzer: silent }, for: 10ms }")
            .fails("held for only");
    }
}

#[test]
fn an_active_buzzer_sounds_while_it_is_on() {
    let parts = "\n  buzzer: { type: buzzer, pin: D13, drive: active }";
    let project = Project::wired(parts, "SHOW(0, 3); SHOW(LAMP, 100); PORTB = 0");
    let steps = "- expect: { buzzer: sounding }\n- expect: { buzzer: silent }";
    project.steps(steps).passes().waited(&[3.0, 100.0]);
    project
        .steps("- expect: { buzzer: { pitch: 1kHz } }")
        .refuses("active buzzer");
}

#[test]
fn its_picture_says_whether_it_sounds() {
    let example = Example::of("buzzer");
    assert_eq!(example.picture_after("wait: 100ms"), "buzzer: sounding");
    assert_eq!(example.picture_after("wait: 252ms"), "buzzer: silent");
}
