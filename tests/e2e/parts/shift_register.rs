//! Tests of the 74HC595 shift register.

use super::Example;
use crate::project::Project;

/// Returns a project with a 74HC595 that has data on D8 and its clock on D9. `keys` adds its other
/// legs, such as a latch on D10.
fn bit_banged(keys: &str, statements: &str) -> Project {
    Project::wired(
        &format!("\n  sr: {{ type: 74hc595, data: D8, clock: D9{keys} }}"),
        statements,
    )
}

#[test]
fn the_example_passes() {
    Example::of("74hc595").passes_without_a_warning();
}

#[test]
fn nothing_shows_without_the_latch() {
    let example = Example::of("74hc595").firmware("PORTB = _BV(PB2);", "");
    example.test().fails("near was ????????");
}

#[test]
fn the_wrong_order_of_bits_fails() {
    let example = Example::of("74hc595").firmware("_BV(MSTR)", "_BV(MSTR) | _BV(DORD)");
    example.test().fails("near was 10000101");
}

#[test]
fn data_that_changes_with_the_clock_is_unknown() {
    let project = bit_banged(
        ", latch: D10",
        "TIMES(7) { PORTB = 0; PORTB = 2; } PORTB = 0; PORTB = 3; PORTB = 4",
    );
    project
        .steps("- expect: { sr: 0x01 }")
        .fails("sr was 0000000?")
        .ends_with(1, "just as its clock rose");
}

#[test]
fn a_latch_on_the_clock_is_a_step_behind() {
    let project = bit_banged(
        ", latch: D9",
        "TIMES(9) { PORTB = 0; PORTB = 2; } TIMES(3) { PORTB = 1; PORTB = 3; }",
    );
    project
        .steps("- { expect: { sr: 0x03 }, within: 1ms, for: 1ms }")
        .passes();
}

#[test]
fn enable_switches_the_outputs_and_clear_empties_only_the_shifter() {
    let project = bit_banged(
        ", latch: D10, enable: D2, clear: D3",
        "TIMES(8) { PORTB = 1; PORTB = 3; } SHOW(4, 10); PORTB = 0; PORTB = 4",
    );
    let steps = "
        - set: { D2: high, D3: high }
        - { expect: { sr: off }, for: 1ms }
        - set: { D2: low, D3: low }
        - { expect: { sr: 0xFF }, for: 8ms }
        - { expect: { sr: 0x00 }, within: 2ms }";
    project.steps(steps).passes();
}

#[test]
fn it_holds_through_a_reset_but_not_through_a_power_cut() {
    let after = |restart| {
        format!("- wait: 1ms\n- {restart}\n- {{ expect: {{ near: 0xA1 }}, within: 0ms }}")
    };
    Example::of("74hc595").steps(&after("reset")).passes();
    Example::of("74hc595")
        .steps(&after("power-cycle"))
        .fails("near was ????????");
}

#[test]
fn an_output_that_switches_itself_off_does_not_hang() {
    let keys = ", latch: D10, enable: sr.q0 }\n  pull: { type: resistor, between: [sr.q0, GND]";
    let project = bit_banged(keys, "PORTB = 1; PORTB = 3; PORTB = 4");
    project
        .steps("- { expect: { D10: high }, within: 1ms, for: 1ms }")
        .ends_with(0, "never settled");
}

#[test]
fn its_picture_is_its_bits() {
    let picture = Example::of("74hc595").picture_after("wait: 1ms");
    assert!(
        picture.contains("near: 10100001\nfar: 00000110"),
        "{picture}"
    );
}

#[test]
fn an_output_that_it_lacks_is_refused() {
    Example::of("74hc595")
        .rig("near.q0", "near.q8")
        .test()
        .refuses("no part has an output `near.q8`");
    Example::of("74hc595")
        .steps("- expect: { near: 101 }")
        .refuses("not a state of a shift register");
}

#[test]
fn a_latch_in_the_middle_of_a_byte_takes_the_bits_so_far() {
    let parts = "
  strobe: { type: junction }
  key: { type: button, pin: strobe, to: 5V, pull: down, bounce: 0ms }
  register: { type: 74hc595, data: D11, clock: D13, latch: strobe }";
    // At 125 kHz a bit takes 8 µs. Some 33 µs into the second byte, four of its ones have been clocked in.
    let send = |byte| format!("SPDR = {byte}; loop_until_bit_is_set(SPSR, SPIF)");
    let statements = format!(
        "DDRB = 0x2C; SPCR = _BV(SPE) | _BV(MSTR) | 3; {}; {}",
        send(0),
        send(255)
    );
    let steps = "- wait: 98us\n- down: key\n- wait: 1ms\n- expect: { register: 0x0F }";
    crate::project::Project::wired(parts, &statements)
        .steps(steps)
        .passes();
}
