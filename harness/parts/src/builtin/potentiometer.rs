//! A potentiometer between ground and the supply, with its wiper on a pin.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, Level};

use super::button::with_bounce;
use crate::drawing::Widget;
use crate::history::Timeline;
use crate::nets::{DriverId, Signal, Strength};
use crate::part::{Context, Kind, Part, Parts, Quantity, Wiring};
use crate::wokwi::{Builder, Control, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "potentiometer",
    "A knob between ground and the supply, which `set` turns",
    &[
        Key::required("pin", ValueType::Terminal, "Its wiper"),
        Key::optional(
            "position",
            ValueType::Percentage,
            "Where it starts; 50% by default",
        ),
    ],
    read,
)
.with_wokwi(&[WOKWI_KNOB, WOKWI_JOYSTICK]);

const DEFAULT_POSITION: f64 = 0.5;

#[derive(Clone)]
struct Potentiometer {
    wiper: DriverId,
    positions: Timeline<f64>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let pin = wiring.signal_terminal(fields.require("pin")?)?;
    let position = fields
        .read("position", units::percentage)?
        .unwrap_or(DEFAULT_POSITION);
    Ok(Box::new(Potentiometer {
        wiper: wiring.nets.add_driver(pin, signal_at(position)),
        positions: Timeline::new(position),
    }))
}

fn signal_at(position: f64) -> Signal {
    Signal::new(Strength::Resistor, Level::of_fraction(position))
}

impl Part for Potentiometer {
    fn quantities(&self) -> Vec<Quantity> {
        vec![Quantity::new(Quantity::OWN, units::percentage).continuous()]
    }

    fn set(&mut self, _: &str, position: f64, context: &mut Context<'_>) {
        context.nets.drive(self.wiper, signal_at(position));
        self.positions
            .record(context.moment.now, position, context.moment.keep_from);
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(format!(
            "{}%",
            units::decimal(self.positions.value_at(at) * 100.0, 2)
        ))
    }

    fn is_output(&self) -> bool {
        false
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        vec![Widget::Slider {
            quantity: Quantity::OWN,
            value: self.positions.value_at(at) * 100.0,
            range: [0.0, 100.0],
            unit: "%",
        }]
    }
}

const WOKWI_KNOB: Model = Model::new(
    &["wokwi-potentiometer", "wokwi-slide-potentiometer"],
    "SIG",
    from_knob,
)
.with_supplies("GND VCC")
.with_attributes("value travelLength")
.with_controls(&[(
    "position",
    "",
    Control::Quantity(|value| to_percentage(value, 0.0)),
)]);

const WOKWI_JOYSTICK: Model =
    Model::new(&["wokwi-analog-joystick"], "HORZ VERT SEL", from_joystick)
        .with_supplies("GND VCC")
        .with_attributes("bounce")
        .with_controls(&[
            (
                "x",
                ".x",
                Control::Quantity(|value| to_percentage(value, -1.0)),
            ),
            (
                "y",
                ".y",
                Control::Quantity(|value| to_percentage(value, -1.0)),
            ),
            ("pressed", "", Control::Button),
        ]);

const MAX_READING: u64 = 1023;

/// Converts the value of a control, which runs from `lowest` to 1, to a percentage.
fn to_percentage(value: &Node, lowest: f64) -> Result<String> {
    let number = value.text("a number")?.trim().parse::<f64>().ok();
    let number = number
        .filter(|number| (lowest..=1.0).contains(number))
        .ok_or_else(|| {
            value
                .error("this is no position of it")
                .help(format!("write a number from {lowest} to 1"))
        })?;
    Ok(format!(
        "{:.6}%",
        (number - lowest).abs() / (1.0 - lowest) * 100.0
    ))
}

fn from_knob(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    // Aim at the middle of the ADC's step for `value`, which is a 1024th of the supply wide.
    let percent = match part.integer_attribute("value", "0", 0..=MAX_READING)? {
        0 => 0.0,
        reading => (reading as f64 + 0.5) / 10.24,
    };
    let mut keys = rig.signal_legs(part, &[("pin", "SIG")]);
    keys.push(("position", part.at().text(format!("{percent:.6}%"))));
    rig.add(part, "", "potentiometer", keys);
    Ok(())
}

fn from_joystick(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    for (suffix, leg) in [(".x", "HORZ"), (".y", "VERT")] {
        let keys = rig.signal_legs(part, &[("pin", leg)]);
        rig.add(part, suffix, "potentiometer", keys);
    }
    let keys = rig.signal_legs(part, &[("pin", "SEL")]);
    rig.add(part, "", "button", with_bounce(part, keys));
    Ok(())
}
