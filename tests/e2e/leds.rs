//! LEDs are read as an eye reads them.

use crate::project::{PARTS, Project};

#[test]
fn pwm_looks_steady() {
    let project = Project::running(
        "SHOW(0, 10); TIMES(500) { SHOW(LAMP | RED, 0.01); SHOW(GREEN, 0.01); SHOW(0, 1.98); }",
    );
    project
        .steps("- { expect: { lamp: on, rgb: yellow }, within: 11ms, for: 990ms }")
        .passes();
}

#[test]
fn a_gap_under_20_ms_is_lit_and_a_longer_one_is_dark_from_its_first_edge() {
    let project = Project::running(
        "SHOW(LAMP, 50); SHOW(0, 19.99); SHOW(LAMP, 30.01); SHOW(0, 20.01); SHOW(LAMP, 0)",
    );
    let steps = "- expect: { lamp: on }\n- expect: { lamp: off }\n- expect: { lamp: on }";
    project.steps(steps).passes().waited(&[0.0, 100.0, 20.01]);
}

#[test]
fn red_handing_over_to_green_is_never_yellow() {
    let handovers = [
        "SHOW(RED, 100); SHOW(GREEN, 0)",
        "SHOW(RED, 100); SHOW(0, 0.005); SHOW(GREEN, 0)",
        "SHOW(RED, 100); SHOW(RED | GREEN, 0.005); SHOW(GREEN, 0)",
        "TIMES(50) { SHOW(0, 1); SHOW(RED, 1); } for (;;) { SHOW(GREEN, 1); SHOW(0, 1); }",
    ];
    for statements in handovers {
        let scenario = "never: [rgb: yellow]\nsteps:\n  - wait: 50ms\n  - expect: { rgb: green }\n  - wait: 100ms";
        Project::running(statements)
            .scenario(scenario)
            .passes()
            .waited(&[50.0]);
    }
}

#[test]
fn a_real_overlap_is_yellow() {
    let project = Project::running("SHOW(RED, 100); SHOW(RED | GREEN, 2); SHOW(GREEN, 0)");
    project
        .scenario("never: [rgb: yellow]\nsteps: [wait: 200ms]")
        .fails("must never hold")
        .at(100.0);
}

#[test]
fn a_colour_set_channel_by_channel_passes_through_no_other() {
    let project = Project::running(
        "SHOW(0, 10); SHOW(RED, 0.005); SHOW(RED | GREEN, 0.005); SHOW(RED | GREEN | BLUE, 0)",
    );
    project
        .steps("- expect: { rgb: red }")
        .fails("rgb was white");
}

#[test]
fn the_shortest_flash_is_seen() {
    let project = Project::running("SHOW(0, 10); PORTB = LAMP | RED; PORTB = 0");
    project
        .steps("- expect: { lamp: on, rgb: red }")
        .passes()
        .waited(&[10.0]);
}

#[test]
fn every_colour_is_told_from_the_others() {
    let project = Project::running(
        "for (uint8_t colour = 0; colour < 8; colour++) SHOW(colour, 100); PORTB = 0",
    );
    let colours = [
        "red", "green", "yellow", "blue", "magenta", "cyan", "white", "off",
    ];
    let steps: String = colours
        .map(|colour| format!("- expect: {{ rgb: {colour} }}\n"))
        .concat();
    project.steps(&steps).passes().waited(&[100.0; 8]);
}

#[test]
fn either_end_may_be_a_pin_and_the_common_may_be_the_anode() {
    let parts = "
  sunk: { type: led, anode: 5V, cathode: D8 }
  forward: { type: led, anode: D9, cathode: D10 }
  backward: { type: led, anode: D10, cathode: D9 }
  plus: { type: rgb-led, red: D8, green: D9, common: 5V }
  scanned: { type: rgb-led, red: D8, blue: D10, common: D9, common-is: anode }";
    let steps = "- { expect: { sunk: on, forward: on, backward: off, plus: red, scanned: magenta }, within: 1ms, for: 50ms }";
    Project::wired(parts, "PORTB = 0x02").steps(steps).passes();
}

#[test]
fn an_led_with_two_legs_shows_the_colour_of_the_high_one() {
    let parts = "
  one: { type: rgb-led, red: D8, green: D9, common: none }
  other: { type: rgb-led, red: D9, green: D10, common: none }
  both: { type: rgb-led, red: D9, green: D13, common: none }";
    let steps = "- { expect: { one: green, other: red, both: off }, within: 1ms, for: 50ms }";
    (Project::wired(parts, "PORTB = GREEN | LAMP").steps(steps)).passes();
    let one_leg = "\n  one: { type: rgb-led, red: D8, common: none }";
    (Project::wired(one_leg, "").steps(steps)).refuses("has two colours");
}

#[test]
fn a_pull_up_does_not_light_an_led() {
    let project = Project::with_source(PARTS, "int main(void) { PORTB = LAMP; for (;;) {} }");
    project
        .steps("- { expect: { D13: high, lamp: off }, within: 1ms, for: 50ms }")
        .passes();
}

#[test]
fn a_picture_takes_dark_lit_anything_the_legend_and_initials() {
    let parts = "
  a: { type: rgb-led, red: D8, green: D9 }
  b: { type: rgb-led, red: D9, blue: D10 }
  c: { type: led, anode: D13 }
  d: { type: led, anode: D12 }
  panel: { type: grid, rows: [[a, b], [c, d]], legend: { Q: yellow } }";
    let project = Project::wired(parts, "PORTB = RED | GREEN | LAMP");
    let shows = |picture: &str| {
        project.steps(&format!(
            "- wait: 5ms\n- {{ expect: {{ panel: \"{picture}\" }}, within: 0ms }}"
        ))
    };
    for picture in ["QR/*.", "yr/*.", "**/??", "?R/??", r"Q R\n* .\n"] {
        shows(picture).passes();
    }
    for picture in ["RR/*.", "QB/*.", "Q./*.", "QR/..", "QR/**"] {
        shows(picture).fails("panel was QR/*.");
    }
}
