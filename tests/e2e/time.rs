//! Tests of the rules of time: instants, `within`, `after`, `for` and `since`.

use crate::project::Project;

/// Returns a project whose lamp is on from 100 to 300 ms, and from 500 ms on.
fn flashing() -> Project {
    Project::running("SHOW(0, 100); SHOW(LAMP, 200); SHOW(0, 200); SHOW(LAMP, 0)")
}

/// Returns a project whose lamp lights 30 ms after each press, and goes out at the release.
fn answering() -> Project {
    Project::running(
        "for (;;) { AWAIT_PRESS(); _delay_ms(30); PORTB = LAMP; AWAIT_RELEASE(); PORTB = 0; }",
    )
}

#[test]
fn every_unit_of_a_span_is_understood() {
    let project = flashing();
    for span in [
        "120000000ns",
        "120000us",
        "120 ms",
        "0.12s",
        "0.002min",
        "1920000cycles",
    ] {
        project
            .steps(&format!(
                "- wait: {span}\n- {{ expect: {{ lamp: on }}, within: 0ms }}"
            ))
            .passes()
            .at(120.0);
    }
}

#[test]
fn each_expect_counts_from_when_the_last_came_true() {
    let steps = "- expect: { lamp: on }\n- expect: { lamp: off }\n- expect: { lamp: on }";
    flashing()
        .steps(steps)
        .passes()
        .waited(&[100.0, 200.0, 200.0])
        .at(500.0);
}

#[test]
fn within_is_a_bound_to_the_cycle() {
    // The test drives the pin itself, so the edge is at a known cycle: the release of the press.
    let project = Project::running("");
    let steps = |limit| {
        format!(
            "- {{ press: go, hold: 1000cycles }}\n- expect: {{ D2: low }}\n- {{ expect: {{ D2: high }}, {limit} }}"
        )
    };
    project.steps(&steps("within: 1000cycles")).passes();
    project
        .steps(&steps("within: 999cycles"))
        .fails("0.06 µs too late");
    project.steps(&steps("after: 1000cycles")).passes();
    project
        .steps(&steps("after: 1001cycles"))
        .fails("0.06 µs too soon");
}

#[test]
fn within_defaults_to_a_second_more_than_after() {
    let lighting_at = |ms| Project::running(&format!("SHOW(0, {ms}); SHOW(LAMP, 0)"));
    lighting_at(999).steps("- expect: { lamp: on }").passes();
    lighting_at(1001)
        .steps("- expect: { lamp: on }")
        .fails("within 1 s");
    lighting_at(1499)
        .steps("- { expect: { lamp: on }, after: 500ms }")
        .passes();
    lighting_at(1501)
        .steps("- { expect: { lamp: on }, after: 500ms }")
        .fails("within 1.5 s");
}

#[test]
fn within_zero_is_now() {
    flashing()
        .steps("- wait: 101ms\n- { expect: { lamp: on }, within: 0ms }")
        .passes();
    flashing()
        .steps("- wait: 99ms\n- { expect: { lamp: on }, within: 0ms }")
        .fails("did not hold");
}

#[test]
fn for_alone_starts_now_and_ends_the_step_at_its_end() {
    let project = flashing();
    project
        .steps("- { expect: { lamp: on }, for: 10ms }")
        .fails("did not hold");
    let steps =
        "- expect: { lamp: on }\n- { expect: { lamp: on }, for: 150ms }\n- expect: { lamp: off }";
    project.steps(steps).passes().waited(&[100.0, 0.0, 50.0]);
}

#[test]
fn for_with_within_takes_the_first_stretch_that_begins_in_time_and_lasts() {
    let project = flashing();
    project
        .steps("- { expect: { lamp: on }, within: 600ms, for: 199ms }")
        .passes()
        .at(299.0);
    project
        .steps("- { expect: { lamp: on }, within: 600ms, for: 201ms }")
        .passes()
        .at(701.0);
    project
        .steps("- { expect: { lamp: on }, within: 499ms, for: 201ms }")
        .fails("held for only 200");
}

#[test]
fn since_counts_from_the_step_with_that_id() {
    let steps = |bounds| {
        format!(
            "- {{ expect: {{ lamp: on }}, id: lit }}\n- expect: {{ lamp: off }}\n- {{ expect: {{ lamp: on }}, since: lit, {bounds} }}"
        )
    };
    let project = flashing();
    project
        .steps(&steps("after: 399ms, within: 401ms"))
        .passes()
        .waited(&[100.0, 200.0, 400.0]);
    project.steps(&steps("within: 399ms")).fails("too late");
    project.steps(&steps("after: 401ms")).fails("too soon");
    project
        .steps(&steps("within: 199ms"))
        .refuses("`within` has already passed");
    project
        .steps(&steps("after: 199ms"))
        .refuses("`after` has already passed");
}

#[test]
fn a_press_counts_from_its_first_contact_and_expect_acts_while_it_is_down() {
    let steps =
        "- wait: 10ms\n- press: go\n- expect: { lamp: on, D2: low }\n- expect: { D2: high }";
    answering().steps(steps).passes().waited(&[30.0, 50.0]);
}

#[test]
fn a_list_of_presses_counts_from_the_last_contact() {
    // The run is the wait of 10 ms and three presses, each of 80 ms with a gap of 80 ms.
    let steps = "- wait: 10ms\n- press: [go, go, go]\n- expect: { lamp: on }";
    answering()
        .steps(steps)
        .passes()
        .waited(&[30.0])
        .at(10.0 + 3.0 * 160.0);
}

#[test]
fn a_step_may_set_hold_and_gap() {
    let steps = "- wait: 10ms\n- { press: go, hold: 40ms, gap: 5ms }\n- expect: { lamp: on }\n- expect: { lamp: off }";
    answering()
        .steps(steps)
        .passes()
        .waited(&[30.0, 10.0])
        .at(70.0);
}

#[test]
fn wait_acts_during_a_press_but_an_input_lets_it_finish() {
    let project = answering();
    project
        .steps("- press: go\n- wait: 79ms\n- { expect: { D2: low }, within: 0ms }")
        .passes();
    project
        .steps("- press: go\n- set: { D4: high }\n- { expect: { D2: high }, within: 0ms }")
        .passes()
        .at(160.0);
}

#[test]
fn an_input_after_a_check_in_hindsight_happens_at_the_chips_own_time() {
    // The lamp goes out at 300 ms, which is certain 20 ms later.
    let steps = "- expect: { lamp: on }\n- expect: { lamp: off }\n- set: { D4: high }";
    flashing().steps(steps).passes().at(320.0);
}

#[test]
fn down_and_set_as_first_steps_precede_the_first_instruction() {
    let source = "
        static uint8_t at_reset __attribute__((section(\".noinit\")));
        __attribute__((naked, used, section(\".init1\"))) static void look(void) { at_reset = PIND; }
        int main(void) { DDRB = LAMP; if ((at_reset & 0x14) == 0x10) PORTB = LAMP; for (;;) {} }";
    let parts = "\n  lamp: { type: led, anode: D13 }\n  go: { type: button, pin: D2, pull: up }";
    let project = Project::with_source(parts, source);
    project
        .steps("- down: go\n- set: { D4: high }\n- expect: { lamp: on }")
        .passes();
    project
        .steps("- wait: 1us\n- down: go\n- set: { D4: high }\n- expect: { lamp: on }")
        .fails("did not come true");
}

#[test]
fn an_expect_that_held_before_the_press_proves_nothing() {
    let project = answering();
    project
        .steps("- press: go\n- expect: { lamp: off }")
        .fails("would prove nothing");
    project
        .steps("- press: go\n- { expect: { lamp: off }, within: 1s }")
        .fails("would prove nothing");
    project.write("_press.yaml", "- press: go");
    project
        .steps("- include: _press.yaml\n- wait: 0ms\n- expect: { lamp: off }")
        .fails("would prove nothing");
    project
        .steps("- press: go\n- { expect: { lamp: off }, within: 0ms }")
        .passes();
    project
        .steps("- press: go\n- { expect: { lamp: off }, for: 20ms }")
        .passes();
}

#[test]
fn repeat_and_include_run_their_steps() {
    let project = answering();
    project.write(
        "parts/_once.yaml",
        "steps:\n  - press: go\n  - expect: { lamp: on }\n",
    );
    let steps = "- wait: 10ms\n- repeat: 3\n  steps:\n    - include: parts/_once.yaml";
    project
        .steps(steps)
        .passes()
        .at(490.0)
        .ends_with(0, "slowest of 3");
}

#[test]
fn never_fails_only_when_all_of_an_entry_holds_at_once() {
    let never = "never:\n  - { lamp: on, rgb: red }\nsteps:\n  - wait: 1s";
    Project::running("SHOW(LAMP, 100); SHOW(RED, 100); SHOW(LAMP, 100)")
        .scenario(never)
        .passes();
    Project::running("SHOW(LAMP, 100); SHOW(LAMP | RED, 0.1); SHOW(RED, 100)")
        .scenario(never)
        .fails("must never hold")
        .at(100.0);
}

#[test]
fn never_is_judged_to_the_very_end_and_no_further() {
    // Whether the lamp is off at 301 ms is known only at 320 ms.
    let project = Project::running("SHOW(LAMP, 300); SHOW(RED, 100)");
    let until = |end| format!("never:\n  - {{ lamp: off, rgb: red }}\nsteps:\n  - wait: {end}");
    project
        .scenario(&until("301ms"))
        .fails("must never hold")
        .at(300.0);
    project.scenario(&until("299ms")).passes();
}

#[test]
fn never_watches_a_last_press_to_its_end() {
    answering()
        .scenario("never: [{ lamp: on }]\nsteps: [press: go]")
        .fails("must never hold");
}

#[test]
fn what_came_true_at_the_instant_of_a_press_held_before_it() {
    Project::running("SHOW(0, 200); PORTB = LAMP")
        .steps("- expect: { lamp: on }\n- press: go\n- { expect: { lamp: on }, within: 50ms }")
        .fails("already held before the press");
}

#[test]
fn after_is_not_met_by_waiting_out_its_bound() {
    let steps = "
        - { press: go, id: pressed }
        - wait: 300ms
        - { expect: { lamp: on }, since: pressed, after: 300ms }";
    Project::running("SHOW(0, 50); PORTB = LAMP")
        .steps(steps)
        .fails("too soon");
    Project::running("SHOW(0, 310); PORTB = LAMP")
        .steps(steps)
        .passes();
}

#[test]
fn a_never_step_holds_from_there_on() {
    let project = Project::running("SHOW(LAMP, 10); SHOW(0, 90); SHOW(LAMP, 10)");
    project
        .scenario("steps: [wait: 50ms, never: { lamp: on }, wait: 40ms]")
        .passes();
    project
        .scenario("steps: [wait: 50ms, never: { lamp: on }, wait: 60ms]")
        .fails("must never hold")
        .at(100.0);
    project
        .scenario("steps: [wait: 50ms, never: { lamp: on }]")
        .refuses("no time passes after this `never`");
}
