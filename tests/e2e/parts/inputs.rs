//! Tests of switches, keypads and potentiometers.

use super::Example;
use crate::project::Project;

#[test]
fn the_examples_pass() {
    for name in ["switch", "keypad", "potentiometer"] {
        Example::of(name).passes_without_a_warning();
    }
}

#[test]
fn a_switch_needs_its_pull_up() {
    let example = Example::of("switch").firmware("PORTD = _BV(PD2);", "");
    example.test().fails("lamp was on");
    example
        .rig("position: on", "position: on, off: 5V")
        .test()
        .passes();
}

#[test]
fn a_switch_bounces_as_it_closes() {
    let steps = "- wait: 1ms\n- set: { mode: on }\n- { expect: { D2: low }, for: 2ms }";
    let project = |keys| {
        Project::wired(
            &format!("\n  mode: {{ type: switch, pin: D2, pull: up{keys} }}"),
            "",
        )
    };
    project("").steps(steps).fails("held for only");
    project(", bounce: 0ms").steps(steps).passes();
}

#[test]
fn a_keypad_with_rows_and_columns_swapped_prints_other_keys() {
    let example = Example::of("keypad").firmware("123A456B789C*0#D", "147*2580369#ABCD");
    example.test().fails("the unread serial text was \"15#AC\"");
}

#[test]
fn three_keys_make_a_ghost_of_the_fourth() {
    let steps = "- down: [pad.1, pad.2, pad.4]\n- expect: { serial: '1245' }";
    Example::of("keypad").steps(steps).passes();
}

#[test]
fn rows_that_are_driven_high_fight_through_two_keys() {
    let example =
        Example::of("keypad").firmware("DDRB = _BV(row);", "DDRB = 15; PORTB = 15 & ~_BV(row);");
    example
        .steps("- down: [pad.1, pad.4]\n- expect: { serial: '14' }")
        .ends_with(0, "two outputs fought");
}

#[test]
fn keys_take_the_names_that_they_are_given() {
    let keys = |keys: &str| Example::of("keypad").rig("A3] }", &format!("A3], keys: {keys} }}"));
    let example = keys("[abcd, [up, down, left, right], efgh, ijkl]");
    example
        .steps("- press: pad.left\n- expect: { serial: '6' }")
        .passes();
    example.steps("- press: pad.5").refuses("no part `pad.5`");
    keys("[abcd, efgh, ijkl, mno]")
        .test()
        .refuses("4 rows of 4 keys");
    keys("[abcd, efgh, ijkl, mnoa]")
        .test()
        .refuses("`a` cannot name this key");
}

#[test]
fn inputs_have_pictures_when_they_are_asked_for() {
    let picture = |name, step: &str, part| {
        let example = Example::of(name);
        example.0.write(
            "p.yaml",
            format!("steps: [{step}, wait: 1ms, {{ snapshot: it, of: {part} }}]"),
        );
        example.0.avrig(&["test", "p.yaml", "--update"]).passes();
        example.0.read("snapshots/p__it.snap")
    };
    assert!(picture("keypad", "down: pad.5", "pad").contains(" 1  2  3  A\n 4 [5] 6  B\n"));
    assert!(picture("switch", "set: { mode: off }", "mode").contains("mode: off"));
    assert!(picture("potentiometer", "wait: 1ms", "knob").contains("knob: 20%"));
}
