//! Frequency, duty, brightness and blinking are judged on whole periods.

use crate::project::Project;

/// Returns a project that drives the lamp's pin for 25 periods of 4 ms from 10 ms on, high for 1 ms
/// of each.
fn burst() -> Project {
    Project::running("SHOW(0, 10); TIMES(25) { SHOW(LAMP, 1); SHOW(0, 3); }")
}

#[test]
fn a_rhythm_holds_from_its_first_edge_to_its_last() {
    // The last edge is the fall at 107 ms.
    let project = burst();
    for rhythm in [
        "D13: { frequency: 250Hz }",
        "D13: { duty: 25% }",
        "D13: { frequency: 0.25kHz, duty: 25% }",
        "lamp: { brightness: 25% }",
    ] {
        let lasting = |span| {
            project.steps(&format!(
                "- {{ expect: {{ {rhythm} }}, within: 11ms, for: {span} }}"
            ))
        };
        lasting("97ms").passes().waited(&[10.0]);
        lasting("97.1ms").fails("held for only 97");
    }
}

#[test]
fn the_tolerance_is_relative_and_five_percent_by_default() {
    let project = burst();
    let expect = |state: &str| project.steps(&format!("- expect: {{ D13: {{ {state} }} }}"));
    // The accepted frequencies are 250 / 1.05 = 238.1 to 250 / 0.95 = 263.2, and the duties 25 /
    // 1.05 = 23.8 to 25 / 0.95 = 26.3.
    for state in [
        "frequency: 239Hz",
        "frequency: 263Hz",
        "duty: 23.9%",
        "duty: 26.2%",
        "frequency: 230Hz, tolerance: 10%",
    ] {
        expect(state).passes();
    }
    for state in [
        "frequency: 238Hz",
        "frequency: 264Hz",
        "duty: 23.7%",
        "duty: 26.4%",
        "frequency: 245Hz, tolerance: 1%",
        "frequency: 250Hz, duty: 75%",
    ] {
        expect(state).fails("did not come true");
    }
}

#[test]
fn one_bad_period_breaks_a_stretch() {
    let project =
        Project::running("for (;;) { TIMES(20) { SHOW(LAMP, 1); SHOW(0, 1); } _delay_ms(1); }");
    project
        .steps("- { expect: { D13: { frequency: 500Hz } }, within: 1s, for: 50ms }")
        .fails("held for only 39");
}

#[test]
fn a_steady_level_is_none_or_all() {
    let project =
        Project::running("SHOW(0, 100); SHOW(LAMP, 100); for (;;) { SHOW(0, 1); SHOW(LAMP, 1); }");
    let steps = "
        - { expect: { D13: { duty: 0% }, lamp: { brightness: 0% } }, within: 1ms, for: 99ms }
        - { expect: { D13: { duty: 100% }, lamp: { brightness: 100% } }, within: 2ms, for: 99ms }
        - { expect: { lamp: { brightness: 50% } }, within: 2ms, for: 99ms }";
    project.steps(steps).passes();
    for state in [
        "D13: { duty: 0% }",
        "D13: { duty: 100% }",
        "lamp: { brightness: 0% }",
        "lamp: { brightness: 100% }",
    ] {
        project
            .steps(&format!("- wait: 250ms\n- expect: {{ {state} }}"))
            .fails("did not come true");
    }
}

#[test]
fn a_floating_pin_has_no_duty() {
    Project::running("")
        .steps("- expect: { D4: { duty: 0% } }")
        .fails("D4 was steadily floating");
}

#[test]
fn a_visible_blink_is_no_brightness() {
    let project = Project::running("for (;;) { SHOW(LAMP, 25); SHOW(0, 25); }");
    project
        .steps("- expect: { lamp: { brightness: 50% } }")
        .fails("did not come true");
}

#[test]
fn blinking_is_judged_on_what_is_seen() {
    let project = Project::running(
        "SHOW(0, 10); for (;;) { TIMES(125) { SHOW(GREEN, 1); SHOW(0, 1); } _delay_ms(250); }",
    );
    project
        .steps("- { expect: { rgb: { blinking: 2Hz, colour: green } }, within: 11ms, for: 2s }")
        .passes()
        .waited(&[10.0]);
    project
        .steps("- expect: { rgb: { blinking: 2Hz, colour: red } }")
        .fails("did not come true");
    project
        .steps("- expect: { rgb: { blinking: 1Hz } }")
        .fails("blinking at 2 Hz");
}

#[test]
fn two_colours_in_turn_are_no_blink() {
    let project = Project::running("for (;;) { SHOW(GREEN, 250); SHOW(RED, 250); }");
    for state in ["blinking: 2Hz", "blinking: 2Hz, colour: green"] {
        project
            .steps(&format!("- expect: {{ rgb: {{ {state} }} }}"))
            .fails("did not come true");
    }
}

#[test]
fn the_next_check_goes_on_from_a_periods_first_edge() {
    // The blink is certain at 510 ms, by when the first flash of the lamp is long over.
    let project = Project::running(
        "SHOW(0, 10); SHOW(RED, 50); SHOW(RED | LAMP, 200); SHOW(0, 250); SHOW(RED, 0)",
    );
    project
        .steps("- expect: { rgb: { blinking: 2Hz } }\n- expect: { lamp: on }")
        .passes()
        .waited(&[10.0, 50.0]);
}
