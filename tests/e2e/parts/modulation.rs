//! Tests of the brightness of an LED under bit-angle modulation.

use crate::project::Project;

/// Returns a project that modulates the lamp at `level` for 100 ms, with five bits in a period of
/// 3.1 ms, and then lights it fully.
fn modulated(level: u8) -> Project {
    let bit = |bit: u8| format!("SHOW({}, 0.1 * {});", (level >> bit & 1) * 0x20, 1 << bit);
    let frame: String = (0..5).map(bit).collect();
    Project::running(&format!("TIMES(32) {{ {frame} }} PORTB = LAMP"))
}

#[test]
fn every_pulse_of_a_period_counts() {
    for level in [0b00101, 0b01010, 0b01101, 0b10110, 0b10101, 0b00110] {
        let percent = f64::from(level) / 0.31;
        let steps = format!(
            "- {{ expect: {{ lamp: {{ brightness: {percent}%, tolerance: 1% }} }}, within: 12ms, for: 80ms }}
- {{ expect: {{ lamp: {{ brightness: 100% }} }}, within: 20ms }}"
        );
        modulated(level).steps(&steps).passes();
    }
}

#[test]
fn one_pulse_of_a_period_is_not_its_brightness() {
    // In units of 0.1 ms, the lamp is lit for 1 and dark for 2, then lit for 4 and dark for 24.
    let steps = "- wait: 20ms\n- { expect: { lamp: { brightness: 33.3% } }, within: 50ms }";
    modulated(0b00101).steps(steps).fails("and lit 16.");
}
