//! Every kind of expectation must be able to fail, and to say why.

use insta::assert_snapshot;

use crate::project::{Outcome, Project};
use crate::referee::console_with;

/// Returns a project that lights red and the lamp from 50 to 150 ms. It then drives the lamp at
/// 100 Hz and 30%, and blinks green at 2.5 Hz.
fn firmware() -> Project {
    Project::running(
        "serial_begin(); print(\"hello\\r\\n\"); SHOW(0, 45); SHOW(LAMP | RED, 100);
         for (;;) { TIMES(20) { SHOW(LAMP | GREEN, 3); SHOW(GREEN, 7); } TIMES(20) { SHOW(LAMP, 3); SHOW(0, 7); } }",
    )
}

fn console() -> Project {
    console_with("ready", "ready")
}

#[track_caller]
fn message(outcome: Outcome) -> String {
    outcome.fails("FAIL").stdout
}

macro_rules! failures {
    ($($name:ident: $project:expr, $steps:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_snapshot!(stringify!($name), message($project.steps($steps)), $steps);
        }
    )*};
}

failures! {
    pin_level: firmware(), "- { expect: { D4: high }, within: 10ms }";
    pin_frequency: firmware(), "- { expect: { D13: { frequency: 490Hz } }, within: 200ms }";
    pin_duty: firmware(), "- { expect: { D13: { duty: 50% } }, within: 200ms }";
    led_on_too_late: firmware(), "- { expect: { lamp: on }, within: 40ms }";
    led_on_too_soon: firmware(), "- { expect: { lamp: on }, after: 80ms }";
    led_off: firmware(), "- wait: 60ms\n- expect: { lamp: off }";
    led_colour_too_short: firmware(), "- { expect: { rgb: red }, within: 1s, for: 120ms }";
    led_brightness: firmware(), "- { expect: { lamp: { brightness: 75% } }, within: 200ms }";
    led_blinking: firmware(), "- expect: { rgb: { blinking: 2Hz, colour: green } }";
    serial_text: firmware(), "- { expect: { serial: goodbye }, within: 20ms }";
    serial_regex: firmware(), "- { expect: { serial: { regex: '^hell$' } }, within: 20ms }";
    serial_quiet: firmware(), "- { expect: { serial: { quiet: true } }, for: 20ms }";
    watchdog_reset: firmware(), "- { expect: { reset: watchdog }, within: 20ms }";
    held_before_the_press: firmware(), "- wait: 60ms\n- press: go\n- expect: { lamp: on }";
    grid: console(), "- press: key5\n- expect:\n    board: |\n      . . O\n      . X .\n      ? ? ?\n  within: 100ms";
    game: console(), "- { play: [5, 3, 7], firmware-plays: O }\n- { expect: { game: draw }, within: 100ms }";
    play_taken_cell: console(), "- { play: [5, 1], firmware-plays: O }";
    play_wrong_cell: console_with("mark(&x, cell,", "mark(&x, cell << 1,"), "- { play: [5], firmware-plays: O }";
    play_slow_answer: console_with("if (!over) {", "if (!over) { TIMES(100) scan();"), "- { play: [5], firmware-plays: O, reply-within: 500ms }";
    snapshot_missing: console(), "- { play: [5], firmware-plays: O }\n- snapshot: opening";
}

#[test]
fn never() {
    assert_snapshot!(message(
        firmware().scenario("never:\n  - { lamp: on, rgb: green }\nsteps:\n  - wait: 1s")
    ));
}

#[test]
fn snapshot_differs() {
    let project = console();
    project.write(
        "snapshots/s__opening.snap",
        "---\nsource: s.yaml\n---\nboard:\n. . .\n. X .\n. . O\n",
    );
    assert_snapshot!(message(
        project.steps("- { play: [5], firmware-plays: O }\n- snapshot: opening")
    ));
}

#[test]
fn a_failure_in_an_include_names_the_way_there() {
    let project = firmware();
    project.write(
        "_blink.yaml",
        "- expect: { rgb: red }\n- expect: { rgb: green }\n",
    );
    assert_snapshot!(message(
        project.steps("- repeat: 2\n  steps:\n    - include: _blink.yaml")
    ));
}

#[test]
fn boards_are_in_colour_on_a_terminal() {
    let project = console();
    project.write(
        "s.yaml",
        "steps: [press: key5, expect: { board: ..O/.X./... }]",
    );
    let outcome = Outcome::of(project.command(&["test"]).env("CLICOLOR_FORCE", "1"));
    // ECMA-48: 31 is red and 32 green, the colours of X and O on this console.
    outcome.fails("\x1b[31mX\x1b[0m").fails("\x1b[32mO\x1b[0m");
}

#[test]
fn common_slips_are_named() {
    let project = Project::running("DDRB = 0; PORTB = LAMP; DDRB = RED");
    project
        .steps("- { expect: { lamp: on, rgb: red }, within: 30ms }")
        .fails("its pin D13 (PB5) is an input with its pull-up on")
        .fails("its pin D9 (PB1) is an input:");
    for value in ["3", "{ min: 1 }"] {
        (project.steps(&format!("- expect: {{ count: {value} }}"))).refuses("write `$count`");
    }
    for (target, help) in [
        ("Arduino Uno", "did you mean `uno`?"),
        ("nanoatmega328", "did you mean `nano`?"),
        ("arduino:avr:mega", "did you mean `mega2560`?"),
        ("328p", "nearest names are: atmega328p\n"),
        ("atmega238p", "nearest names are: atmega328p,"),
        ("esp32", "one of the boards: mega2560, uno,"),
    ] {
        project.write("avrig.yaml", format!("target: {target}"));
        let outcome = project.steps("- expect: { D2: high }").refuses(help);
        assert!(!outcome.text().contains("attiny"));
    }
}
