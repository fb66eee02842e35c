//! Wokwi's LEDs, RGB LEDs and bar graphs.

use avrig_config::diagnostic::Result;

use crate::wokwi::{Builder, DiagramPart, Model};

pub(super) const LED: Model =
    Model::new(&["wokwi-led"], "A C", led).with_attributes("color lightColor label gamma flip fps");

pub(super) const RGB_LED: Model =
    Model::new(&["wokwi-rgb-led"], "R G B COM", rgb_led).with_attributes("common fps");

pub(super) const BAR_GRAPH: Model =
    Model::new(&["wokwi-led-bar-graph"], "A1-10 C1-10", bar_graph).with_attributes("color");

const BAR_GRAPH_LEDS: usize = 10;

fn add_led(part: &DiagramPart, rig: &mut Builder<'_>, suffix: &str, anode: &str, cathode: &str) {
    let cathode = match rig.terminal(part, cathode) {
        ground if ground.summary() == "GND" => ground,
        _ => rig.signal_terminal(part, cathode),
    };
    let keys = vec![
        ("anode", rig.signal_terminal(part, anode)),
        ("cathode", cathode),
    ];
    rig.add(part, suffix, "led", keys);
}

fn led(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    add_led(part, rig, "", "A", "C");
    Ok(())
}

fn bar_graph(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let (at, name) = (part.at(), rig.circuit.name(&part.id));
    for number in 1..=BAR_GRAPH_LEDS {
        add_led(
            part,
            rig,
            &format!(".{number}"),
            &format!("A{number}"),
            &format!("C{number}"),
        );
    }
    let row = (1..=BAR_GRAPH_LEDS).map(|number| at.text(format!("{name}.{number}")));
    rig.add(part, "", "grid", vec![("rows", at.list([at.list(row)]))]);
    Ok(())
}

fn rgb_led(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.signal_legs(
        part,
        &[
            ("red", "R"),
            ("green", "G"),
            ("blue", "B"),
            ("common", "COM"),
        ],
    );
    keys.push(("common-is", part.attribute_or("common", "anode")));
    rig.add(part, "", "rgb-led", keys);
    Ok(())
}
