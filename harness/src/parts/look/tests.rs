use std::sync::Arc;

use avrig_config::units::millis;
use avrig_sim::{Instant, Pin};
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::rig::Rig;

fn example_at(name: &str, ms: u64) -> Bench {
    let path = format!(
        "{}/examples/parts/{name}/avrig.yaml",
        env!("CARGO_MANIFEST_DIR")
    );
    let rig = Rig::load(path.as_ref()).unwrap();
    let image = rig.build_firmware(None).unwrap().image;
    let mut bench = Bench::new(Arc::new(rig), Arc::new(image), 0, &[]);
    let end = Instant::ZERO + millis(ms, bench.clock());
    while bench.now() < end {
        bench.step(end, bench.now()).unwrap();
    }
    bench
}

fn look(bench: &Bench, name: &str) -> Value {
    let part = bench.parts.part(bench.parts.index_of(name).unwrap());
    json!(part.look(&bench.parts, bench.now()))
}

#[test]
fn a_dimmed_led_is_steady_at_any_point_of_its_period() {
    for ms in 100..104 {
        let bench = example_at("potentiometer", ms);
        assert_eq!(
            look(&bench, "lamp"),
            json!({ "kind": "led", "light": [51, 51, 51], "plain": true })
        );
        assert_eq!(
            look(&bench, "knob"),
            json!({ "kind": "knob", "position": 0.2 })
        );
    }
}

#[test]
fn pixels_have_the_levels_that_were_sent() {
    let bench = example_at("ws2812", 1);
    assert_eq!(
        look(&bench, "strip")["pixels"],
        json!([[255, 0, 0], [0, 128, 0], [200, 100, 0], [0, 0, 255]])
    );
    assert_eq!(look(&bench, "strip.4")["light"], json!([0, 0, 255]));
    assert_eq!(
        look(&bench, "square")["rows"],
        json!([["strip.1", "strip.2"], ["strip.3", "last"]])
    );
}

#[test]
fn a_buzzer_has_a_pitch_only_while_it_sounds() {
    for (ms, hertz) in [(40, Value::Null), (100, json!(440.0)), (260, Value::Null)] {
        assert_eq!(look(&example_at("buzzer", ms), "buzzer")["hertz"], hertz);
    }
}

#[test]
fn a_screen_is_rows_of_hex_and_knows_its_default_pins() {
    let bench = example_at("ssd1306", 200);
    let pixels = look(&bench, "screen")["pixels"]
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
        ("hd44780", "lcd", "/rows/0", json!("Kitchen         ")),
        (
            "seven-segment",
            "display",
            "/digits",
            json!([0x06, 0xDB, 0x4F]),
        ),
        ("74hc595", "near", "/outputs/7", json!(true)),
        ("servo", "arm", "/degrees", json!(0.0)),
        ("switch", "mode", "/on", json!(true)),
        (
            "keypad",
            "pad",
            "/rows/3/2",
            json!({ "label": "#", "name": "pad.#" }),
        ),
        ("keypad", "pad.#", "/down", json!(false)),
    ] {
        assert_eq!(
            look(&example_at(example, 90), part).pointer(pointer),
            Some(&expected),
            "{part}"
        );
    }
}
