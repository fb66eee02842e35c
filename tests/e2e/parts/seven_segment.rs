//! Tests of the seven-segment display.

use super::Example;

const BLANKED: &str =
    "PORTB = 0x07;\n        PORTD = digits[digit];\n        PORTB = 0x07 & ~_BV(digit);";

#[test]
fn the_example_passes() {
    Example::of("seven-segment").passes_without_a_warning();
}

#[test]
fn a_faint_ghost_is_not_seen_but_a_strong_one_is() {
    let late_by = |micros| {
        let unblanked =
            format!("PORTB = 0x07 & ~_BV(digit); _delay_us({micros}); PORTD = digits[digit];");
        Example::of("seven-segment").firmware(BLANKED, &unblanked)
    };
    late_by(40)
        .steps("- { expect: { display: 12.3 }, within: 10ms, for: 280ms }")
        .passes();
    // Each digit also shows the segments of the one before it.
    late_by(500).test().fails("showing \"3[abcdeg].[abcdeg].\"");
}

#[test]
fn a_very_fast_scan_is_no_ghost() {
    let example = Example::of("seven-segment").firmware("_delay_ms(2)", "_delay_us(20)");
    example
        .steps("- { expect: { display: Hi }, within: 10ms, for: 50ms }")
        .passes();
}

#[test]
fn a_scan_slow_enough_to_flicker_fails() {
    let example = Example::of("seven-segment").firmware("_delay_ms(2)", "_delay_ms(11)");
    example
        .steps("- { expect: { display: 12.3 }, within: 200ms }")
        .fails("did not come true");
}

#[test]
fn common_anodes_need_the_opposite_levels() {
    let example =
        Example::of("seven-segment").rig("    common:", "    common-is: anode\n    common:");
    example.test().fails("did not come true");
    let inverted = "PORTB = 0; PORTD = ~digits[digit]; PORTB = _BV(digit);";
    example
        .firmware(BLANKED, inverted)
        .passes_without_a_warning();
}

#[test]
fn its_picture_draws_the_segments() {
    let picture = Example::of("seven-segment").picture_after("wait: 50ms");
    assert_eq!(
        picture,
        "display:\n│     _   _  │\n│  |  _|  _| │\n│  | |_ . _| │"
    );
}

#[test]
fn what_it_cannot_show_is_refused() {
    let example = Example::of("seven-segment");
    for (value, words) in [
        ("1234", "only 3 digits"),
        ("W", "cannot show `W`"),
        ("'???'", "checks nothing"),
        ("off", "write `dark`"),
    ] {
        example
            .steps(&format!("- expect: {{ display: {value} }}"))
            .refuses(words);
    }
    example
        .rig(", D7]", "]")
        .test()
        .refuses("point is not wired");
}

#[test]
fn what_shows_while_a_scanned_digit_changes_is_in_passing() {
    // A 4 and a 7 share the two segments of a 1.
    let parts = "\n  display: { type: seven-segment, segments: [D0, D1, D2, D3, D4, D5, D6], common: [D8, D9] }";
    let scan = "PORTB = 3; PORTD = 0x66; PORTB = 2; _delay_ms(2); PORTB = 3; PORTD = turn < 20 ? 0x66 : 0x07; PORTB = 1; _delay_ms(2);";
    let project =
        crate::project::Project::wired(parts, &format!("DDRD = 0x7F; TIMES(1000) {{ {scan} }}"));
    let steps = |then| format!("- expect: {{ display: 44 }}\n{then}");
    project
        .steps(&steps("- expect: { display: 41 }"))
        .warns(&[("seen-in-passing", 3)]);
    project
        .steps(&steps(
            "- never: { display: 41 }\n- expect: { display: 47 }",
        ))
        .warns(&[]);
}
