//! The types of Wokwi's parts that avrig has: their legs, their attributes and their controls.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;

use super::builder::Builder;
use super::diagram::Part;
use super::{devices, pixels};

type Translate = fn(&Part, &mut Builder<'_>) -> Result<()>;

/// Lists of names are separated by spaces, and `Q0-7` stands for `Q0` to `Q7`.
pub(super) struct Model {
    pub types: &'static [&'static str],
    signals: &'static str,
    /// avrig's parts are always powered, so these legs are only checked.
    pub supplies: &'static str,
    /// Those that `translate` reads, and those that change only how it looks.
    attributes: &'static str,
    /// Each with its name, what is added to the part's name in the rig, and what it moves.
    pub controls: &'static [(&'static str, &'static str, Control)],
    /// The rail that it is a symbol of.
    pub rail: Option<&'static str>,
    pub translate: Translate,
}

#[derive(Clone, Copy)]
pub(super) enum Control {
    Button,
    /// Its values run from this to 1.
    Knob {
        from: f64,
    },
}

const NOTHING: Translate = |_, _| Ok(());
const BREADBOARD: &str = "wokwi-breadboard";

const fn model(
    types: &'static [&'static str],
    signals: &'static str,
    supplies: &'static str,
    attributes: &'static str,
    translate: Translate,
) -> Model {
    Model {
        types,
        signals,
        supplies,
        attributes,
        controls: &[],
        rail: None,
        translate,
    }
}

#[rustfmt::skip]
static MODELS: [Model; 24] = [
    model(&["wokwi-arduino-uno", "wokwi-arduino-nano", "wokwi-arduino-mega", "wokwi-attiny85"], "", "", "frequency env", NOTHING),
    model(&[BREADBOARD, "wokwi-breadboard-half", "wokwi-breadboard-mini"], "tp tn bp bn", "", "color", NOTHING),
    model(&["wokwi-text", "wokwi-logo"], "", "", "text", NOTHING),
    Model { rail: Some("GND"), ..model(&["wokwi-gnd"], "GND", "", "", NOTHING) },
    Model { rail: Some("5V"), ..model(&["wokwi-vcc"], "VCC", "", "voltage", devices::supply) },
    model(&["wokwi-resistor"], "1 2", "", "value", devices::resistor),
    model(&["wokwi-led"], "A C", "", "color lightColor label gamma flip fps", devices::led),
    model(&["wokwi-rgb-led"], "R G B COM", "", "common fps", devices::rgb_led),
    model(&["wokwi-led-bar-graph"], "A1-10 C1-10", "", "color", devices::bar_graph),
    model(&["wokwi-7segment"], "A B C D E F G DP COM DIG1-4 CLN", "", "common digits colon color", devices::seven_segment),
    Model {
        controls: &[("pressed", "", Control::Button)],
        ..model(&["wokwi-pushbutton", "wokwi-pushbutton-6mm"], "1 2", "", "bounce color key label xray", devices::button)
    },
    model(&["wokwi-slide-switch"], "1 2 3", "", "value bounce", devices::slide_switch),
    model(&["wokwi-dip-switch-8"], "1a 2a 3a 4a 5a 6a 7a 8a 1b 2b 3b 4b 5b 6b 7b 8b", "", "", devices::dip_switch),
    model(&["wokwi-membrane-keypad"], "R1-4 C1-4", "", "columns keys", devices::keypad),
    Model {
        controls: &[("position", "", Control::Knob { from: 0.0 })],
        ..model(&["wokwi-potentiometer", "wokwi-slide-potentiometer"], "SIG", "GND VCC", "value travelLength", devices::potentiometer)
    },
    Model {
        controls: &[("x", ".x", Control::Knob { from: -1.0 }), ("y", ".y", Control::Knob { from: -1.0 }), ("pressed", "", Control::Button)],
        ..model(&["wokwi-analog-joystick"], "HORZ VERT SEL", "GND VCC", "bounce", devices::joystick)
    },
    model(&["wokwi-buzzer"], "1 2", "", "mode volume", devices::buzzer),
    model(&["wokwi-servo"], "PWM", "V+ GND", "horn hornColor", devices::servo),
    model(&["wokwi-74hc595"], "DS SHCP STCP OE MR Q0-7 Q7S", "GND VCC", "", devices::shift_register),
    model(&["wokwi-lcd1602", "wokwi-lcd2004"], "RS RW E D0-7 SDA SCL V0 A K", "VSS VDD GND VCC", "pins i2cAddress i2c-address color background variant", devices::lcd),
    model(&["board-ssd1306"], "SDA SCL", "GND VCC", "i2cAddress", devices::screen),
    model(&["wokwi-ssd1306"], "DATA CLK DC RST CS 3V3", "GND VIN", "i2cAddress i2c-address", devices::screen),
    model(&pixels::TYPES, "DIN DOUT", "VDD VSS GND VCC", "pixels rows cols layout brightness pixelShape pixelSize", pixels::translate),
    model(&["wokwi-logic-analyzer"], "D0-7 GND", "", "bufferSize channelNames filename triggerMode triggerLevel triggerPin", devices::logic_analyzer),
];

pub(super) fn find(node: &Node) -> Result<&'static Model> {
    let name = node.text("a type of part")?;
    MODELS
        .iter()
        .find(|model| model.types.contains(&name))
        .ok_or_else(|| {
            let known: Vec<&str> = MODELS
                .iter()
                .flat_map(|model| model.types)
                .map(|name| name.trim_start_matches("wokwi-"))
                .collect();
            node.error(format!("avrig does not have Wokwi's part `{name}`"))
                .note(known.chunks(6).fold("it has:".to_owned(), |list, line| {
                    format!("{list}\n{}", line.join(", "))
                }))
                .help("test without it, in a copy of the diagram named with --rig")
        })
}

impl Model {
    pub fn legs(&self) -> impl Iterator<Item = String> {
        let names = self
            .signals
            .split_whitespace()
            .chain(self.supplies.split_whitespace());
        names.flat_map(|name| {
            let range = name.split_once('-').and_then(|(first, last)| {
                let (prefix, first) = first.split_at(first.len() - 1);
                Some((prefix, first.parse::<u8>().ok()?..=last.parse().ok()?))
            });
            range.map_or_else(
                || vec![name.to_owned()],
                |(prefix, numbers)| numbers.map(|number| format!("{prefix}{number}")).collect(),
            )
        })
    }

    pub fn has_leg(&self, name: &str) -> bool {
        let column = name
            .strip_suffix(['t', 'b'])
            .and_then(|number| number.parse::<u8>().ok());
        self.types[0] == BREADBOARD && matches!(column, Some(1..=63))
            || self.legs().any(|leg| leg == name)
    }

    pub fn knows_attribute(&self, name: &str) -> bool {
        self.attributes.split(' ').any(|known| known == name)
    }
}
