//! A potentiometer between ground and the supply, with its wiper on a pin.

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, Level, SUPPLY_MICROVOLTS};

use super::{Context, Holds, Key, Kind, Look, Part, Parts, Wiring};
use crate::bench::{DriverId, Signal, Strength, Timeline};

pub(super) const KIND: Kind = Kind::new(
    "potentiometer",
    "A knob between ground and 5 V, which `set` turns",
    &[
        Key::required("pin", Holds::Terminal, "Its wiper"),
        Key::optional("position", Holds::Share, "Where it starts; 50% by default"),
    ],
    read,
);

const DEFAULT_POSITION: f64 = 0.5;

#[derive(Clone)]
struct Potentiometer {
    wiper: DriverId,
    positions: Timeline<f64>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let pin = wiring.live(fields.require("pin")?)?;
    let position = fields
        .read("position", units::share)?
        .unwrap_or(DEFAULT_POSITION);
    Ok(Box::new(Potentiometer {
        wiper: wiring.nets.add_driver(pin, signal_at(position)),
        positions: Timeline::new(position),
    }))
}

fn signal_at(position: f64) -> Signal {
    let microvolts = (position * f64::from(SUPPLY_MICROVOLTS)).round() as u32;
    Signal::new(Strength::Resistor, Level::Microvolts(microvolts))
}

impl Part for Potentiometer {
    fn read_position(&self, value: &Node) -> Option<Result<f64>> {
        Some(units::share(value))
    }

    fn move_to(&mut self, position: f64, context: &mut Context<'_>) {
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

    fn look(&self, _: &Parts, at: Instant) -> Option<Look> {
        Some(Look::Knob {
            position: self.positions.value_at(at),
        })
    }
}
