//! Checks what the built-in parts draw, on the firmware of their examples.

use std::sync::Arc;

use avrig_config::units::millis;
use avrig_engine::bench::Bench;
use avrig_sim::{Instant, Pin};
use serde_json::{Value, json};

use crate::project::Project;

fn example_at(name: &str, ms: u64) -> Bench {
    let path = format!(
        "{}/examples/parts/{name}/avrig.yaml",
        env!("CARGO_MANIFEST_DIR")
    );
    let project = Project::load(path.as_ref(), &|_| {}).unwrap();
    let image = project.build_firmware(None, &|_| {}).unwrap().image;
    let mut bench = Bench::new(project.rig, Arc::new(image), 0, &[]);
    let end = Instant::ZERO + millis(ms, bench.clock());
    while bench.now() < end {
        bench.step(end, bench.now()).unwrap();
    }
    bench
}

fn widget(bench: &Bench, name: &str) -> Value {
    let part = bench.parts.part(bench.parts.index_of(name).unwrap());
    json!(part.draw(&bench.parts, bench.now())[0])
}

#[test]
fn a_dimmed_led_is_steady_at_any_point_of_its_period() {
    for ms in 100..104 {
        let bench = example_at("potentiometer", ms);
        assert_eq!(
            widget(&bench, "lamp"),
            json!({ "kind": "lamp", "light": [51, 51, 51], "plain": true })
        );
        assert_eq!(
            widget(&bench, "knob"),
            json!({ "kind": "slider", "quantity": "", "value": 20.0, "range": [0.0, 100.0], "unit": "%" })
        );
    }
}

#[test]
fn pixels_have_the_levels_that_were_sent() {
    let bench = example_at("ws2812", 1);
    assert_eq!(
        widget(&bench, "strip")["lights"],
        json!([[255, 0, 0], [0, 128, 0], [200, 100, 0], [0, 0, 255]])
    );
    assert_eq!(widget(&bench, "strip.4")["light"], json!([0, 0, 255]));
    assert_eq!(
        widget(&bench, "square")["rows"],
        json!([["strip.1", "strip.2"], ["strip.3", "last"]])
    );
}

#[test]
fn a_buzzer_has_a_pitch_only_while_it_sounds() {
    for (ms, hertz) in [(40, Value::Null), (100, json!(440.0)), (260, Value::Null)] {
        assert_eq!(widget(&example_at("buzzer", ms), "buzzer")["hertz"], hertz);
    }
}

#[test]
fn a_screen_is_rows_of_hex_and_knows_its_default_pins() {
    let bench = example_at("ssd1306", 200);
    let pixels = widget(&bench, "screen")["pixels"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(pixels.len(), 64 * 32);
    // Row 16 is lit at x = 10, 11 and 12.
    assert_eq!(pixels[16 * 32..17 * 32], format!("0038{:028}", 0));
    let legs = bench.parts.legs(bench.parts.index_of("screen").unwrap());
    assert_eq!(
        legs,
        [("sda", Pin::new(b'C', 4)), ("scl", Pin::new(b'C', 5))]
    );
}

#[test]
fn displays_and_the_rest_show_what_their_firmware_put_out() {
    for (example, part, pointer, expected) in [
        (
            "hd44780",
            "lcd",
            "/text",
            json!("Kitchen         \n  21°C          "),
        ),
        (
            "seven-segment",
            "display",
            "/digits",
            json!([0x06, 0xDB, 0x4F]),
        ),
        // 0xA1, from Q7 down.
        ("74hc595", "near", "/levels", json!("10100001")),
        ("servo", "arm", "/degrees", json!(0.0)),
        ("switch", "mode", "/on", json!(true)),
        (
            "keypad",
            "pad",
            "/rows/3/2",
            json!({ "label": "#", "button": "pad.#" }),
        ),
        ("keypad", "pad.#", "/down", json!(false)),
    ] {
        assert_eq!(
            widget(&example_at(example, 90), part).pointer(pointer),
            Some(&expected),
            "{part}"
        );
    }
}
