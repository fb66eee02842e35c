//! Tests of the WS2812 strip.

use super::Example;

const STAYS_DARK: &str =
    "- { expect: { strip: off }, for: 600ms }\n- { expect: { strip: garbled }, within: 0ms }";

#[test]
fn the_example_passes() {
    Example::of("ws2812").passes_without_a_warning();
}

#[test]
fn a_pulse_that_is_neither_bit_drops_the_frame() {
    // A cycle is 62.5 ns.
    for (old, new, words) in [
        ("PULSE(6)", "PULSE(9)", "a pulse of 0.56 µs"),
        ("PULSE(6)", "PULSE(3)", "a pulse of 0.19 µs"),
        ("PULSE(13)", "PULSE(17)", "a pulse of 1.06 µs"),
    ] {
        let example = Example::of("ws2812").firmware(old, new);
        example.steps(STAYS_DARK).passes().ends_with(0, words);
    }
}

#[test]
fn pulses_at_the_limits_are_good() {
    for (zero, one) in [("PULSE(4)", "PULSE(10)"), ("PULSE(8)", "PULSE(16)")] {
        let example = Example::of("ws2812")
            .firmware("PULSE(6)", zero)
            .firmware("PULSE(13)", one);
        example.passes_without_a_warning();
    }
}

#[test]
fn a_pause_within_a_frame_drops_it() {
    let example = Example::of("ws2812").firmware("send(blue);", "send(blue); _delay_us(10);");
    example
        .steps(STAYS_DARK)
        .passes()
        .ends_with(0, "between pulses");
}

#[test]
fn a_long_pause_starts_again_at_the_first_pixel() {
    let example = Example::of("ws2812").firmware("send(blue);", "send(blue); _delay_us(60);");
    example
        .steps("- { expect: { strip: B... }, within: 30ms, for: 100ms }")
        .passes();
}

#[test]
fn a_frame_that_ends_within_a_pixel_leaves_that_pixel() {
    let example = Example::of("ws2812").firmware("pixel(0, 0, blue)", "send(blue)");
    example
        .steps("- expect: { strip: RGY. }")
        .passes()
        .ends_with(0, "a frame of 80 bits");
}

#[test]
fn bytes_in_the_wrong_order_show_the_wrong_colour() {
    let example =
        Example::of("ws2812").firmware("send(green);\n    send(red);", "send(red); send(green);");
    example.test().fails("strip was GRY");
    example
        .rig("pixels: 4", "pixels: 4, order: rgb")
        .passes_without_a_warning();
}

#[test]
fn pixels_outlast_a_reset_but_not_a_power_cut() {
    let example = Example::of("ws2812").firmware("DDRB = 1;", "DDRB = 1; _delay_ms(100);");
    let after = |restart, picture| {
        format!("- wait: 110ms\n- {restart}\n- {{ expect: {{ strip: {picture} }}, for: 90ms }}")
    };
    example.steps(&after("reset", "RGYB")).passes();
    example.steps(&after("power-cycle", "off")).passes();
}

#[test]
fn a_wrong_level_fails() {
    let example = Example::of("ws2812");
    example
        .steps("- expect: { strip.2: { brightness: 60% } }")
        .fails("[0, 128, 0], at a brightness of 50.2%");
    example
        .steps("- expect: { strip.3: { rgb: [200, 101, 0] } }")
        .fails("[200, 100, 0]");
}

#[test]
fn its_picture_is_a_row_and_its_named_pixels() {
    let example = Example::of("ws2812").rig("  square", "  # square");
    assert_eq!(
        example.picture_after("wait: 1ms"),
        "strip: RGYB\nlast: blue"
    );
}

#[test]
fn a_pixel_that_is_not_there_is_refused() {
    Example::of("ws2812")
        .rig("number: 4", "number: 5")
        .test()
        .refuses("from 1 to 4");
    Example::of("ws2812")
        .steps("- expect: { strip.0: on }")
        .refuses("no part or pin `strip.0`");
}

#[test]
fn a_pull_up_sends_nothing() {
    let example = Example::of("ws2812").firmware("DDRB = 1;", "");
    example.test().fails("strip was ....");
}

#[test]
fn the_last_pixel_of_the_longest_strip_is_reached() {
    let example = Example::of("ws2812")
        .rig("pixels: 4", "pixels: 2048")
        .firmware(
            "pixel(0, 0, blue);",
            "for (uint16_t rest = 3; rest < 2050; rest++) pixel(0, rest >> 8, rest);",
        );
    example
        .steps("- expect: { strip.2048: { rgb: [0, 7, 255] } }")
        .passes();
    let more =
        "\n  a: &more { type: ws2812, pin: D2, pixels: 2048 }\n  b: *more\n  c: *more\n  d: *more";
    example
        .rig("parts:", &format!("parts:{more}"))
        .test()
        .refuses("more than 10000 parts");
}

#[test]
fn a_long_strip_is_checked_through_its_changes() {
    // Dark pixels are known only 20 ms later, and those past the fourth are never lit.
    let example = Example::of("ws2812")
        .rig("pixels: 4", "pixels: 40")
        .firmware("DDRB = 1;", "DDRB = 1; _delay_ms(25);");
    let strip = |first: &str| format!("{{ strip: {first}{} }}", ".".repeat(36));
    let (lit, dark) = (strip("RGY?"), strip("...."));
    example
        .steps(&format!("- {{ expect: {lit}, within: 30ms, for: 600ms }}\n- power-cycle\n- {{ expect: {lit}, within: 30ms }}"))
        .passes();
    example
        .steps(&format!("- {{ expect: {dark}, for: 30ms }}"))
        .fails("held for only");
}
