//! Tests of the servo.

use super::Example;
use crate::project::Project;

/// Returns a project with a servo on D13, with the extra `keys`, that runs `statements`.
fn servo_project(keys: &str, statements: &str) -> Project {
    Project::wired(
        &format!("\n  arm: {{ type: servo, pin: D13{keys} }}"),
        statements,
    )
}

#[test]
fn the_example_passes() {
    Example::of("servo").passes_without_a_warning();
}

#[test]
fn the_wrong_range_of_pulses_is_the_wrong_angle() {
    // The timer adds half a microsecond: (1000.5 - 544) / (2400 - 544) of 180°.
    let example = Example::of("servo").firmware("544, LONGEST = 2400", "1000, LONGEST = 2000");
    example.test().fails("arm was at 44.3°");
    example
        .rig("pin: D9", "pin: D9, shortest: 1ms, longest: 2ms")
        .passes_without_a_warning();
}

#[test]
fn it_follows_from_the_second_pulse_and_goes_idle_after_the_last() {
    let project = servo_project(
        ", shortest: 1ms, longest: 2ms, travel: 90",
        "TIMES(3) { SHOW(LAMP, 1.5); SHOW(0, 18.5); }",
    );
    let steps = "- expect: { arm: 45° }\n- expect: { arm: idle }";
    project.steps(steps).passes().waited(&[21.5, 70.0]);
}

#[test]
fn pulses_that_no_servo_follows_are_reported() {
    for (statements, words) in [
        (
            "for (;;) { SHOW(LAMP, 1); SHOW(0, 1); }",
            "that came 2 ms after",
        ),
        (
            "for (;;) { SHOW(LAMP, 3); SHOW(0, 17); }",
            "a pulse of 3 ms",
        ),
    ] {
        servo_project("", statements)
            .steps("- { expect: { arm: idle }, for: 100ms }")
            .passes()
            .ends_with(0, words);
    }
}

#[test]
fn its_picture_is_its_angle() {
    let picture = Example::of("servo").picture_after("set: { knob: 50% }, wait: 100ms");
    assert_eq!(picture, "arm: 90°");
}

#[test]
fn an_angle_beyond_its_travel_is_refused() {
    Example::of("servo")
        .steps("- expect: { arm: 181 }")
        .refuses("from 0 to 180");
}
