//! Tests of resistors, wires and junctions.

use super::Example;
use crate::project::Project;

#[test]
fn the_example_passes() {
    Example::of("resistor").passes_without_a_warning();
}

#[test]
fn a_missing_wire_or_a_wrong_resistor_fails() {
    for (old, new) in [("[D8, D2]", "[D8, D3]"), ("30k", "33k"), ("220", "10k")] {
        Example::of("resistor")
            .rig(old, new)
            .test()
            .fails("lamp was off");
    }
}

#[test]
fn a_ladder_adds_its_bits() {
    let parts = "
  middle: { type: junction }
  end: { type: resistor, between: [middle, GND], ohms: 20k }
  low: { type: resistor, between: [D8, middle], ohms: 20k }
  step: { type: resistor, between: [middle, A0] }
  high: { type: resistor, between: [D9, A0], ohms: 20k }";
    for (bits, volts) in [(1, "1.25"), (2, "2.5"), (3, "3.75")] {
        let project = Project::wired(parts, &format!("PORTB = {bits}"));
        let steps = "- wait: 1ms\n- { expect: { A0: floating }, within: 0ms }";
        project.steps(steps).fails(&format!("A0 was at {volts} V"));
    }
}

#[test]
fn a_large_resistor_loses_to_the_chips_pull_up_and_a_small_one_wins() {
    let parts = "
  large: { type: resistor, between: [D2, GND], ohms: 1M }
  small: { type: resistor, between: [D3, GND], ohms: 4.7k }
  alone: { type: resistor, between: [D4, D5] }";
    let steps = "- wait: 1ms\n- { expect: { D2: high, D3: low, D4: floating }, within: 0ms }";
    Project::wired(parts, "PORTD = 0x0C").steps(steps).passes();
}

#[test]
fn a_button_behind_a_resistor_pulls_its_pin_down() {
    let parts = "
  middle: { type: junction }
  guard: { type: resistor, between: [D2, middle], ohms: 1k }
  go: { type: button, pin: middle }";
    let steps =
        "- expect: { D2: high }\n- press: go\n- expect: { D2: low }\n- expect: { D2: high }";
    Project::wired(parts, "PORTD = 0x04").steps(steps).passes();
}

#[test]
fn outputs_fight_over_a_wire_but_not_over_a_resistor() {
    let steps = "- { expect: { D9: low }, within: 1ms, for: 1ms }";
    let joined = |kind| {
        Project::wired(
            &format!("\n  link: {{ type: {kind}, between: [D8, D9] }}"),
            "PORTB = 1",
        )
        .steps(steps)
        .passes()
        .text()
    };
    assert!(joined("wire").contains("two outputs fought"));
    assert!(!joined("resistor").contains("two outputs fought"));
}

#[test]
fn bad_wiring_is_refused() {
    for (old, new, words) in [
        ("[D8, D2]", "[5V, GND]", "only joins the two rails"),
        ("[D8, D2]", "[D8, 8]", "the same terminal"),
        ("[D8, D2]", "[D8]", "needs two ends"),
        ("30k", "0", "use a `wire`"),
        ("30k", "NaN", "not a resistance"),
        ("  middle:", "  gnd:", "already a terminal `gnd`"),
    ] {
        Example::of("resistor").rig(old, new).test().refuses(words);
    }
}
