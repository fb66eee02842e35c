//! Devices that are described in YAML: a map of registers on I2C or SPI, with effects and legs.

mod description;
mod field;
pub mod keys;
mod machine;
mod matcher;
mod port;
mod read;
mod transfer;

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{self, Fields, Node};
use avrig_sim::{Instant, Level, ResetCause};

use self::description::{Access, Formula};
use self::field::Field;
use self::machine::Machine;
use self::port::Port;
use crate::drawing::Widget;
use crate::history::SharedTimeline;
use crate::nets::{DriverId, Signal, Strength, Terminal};
use crate::part::{
    Bits, Contact, Context, Kind, LABEL, Matcher, Part, PartId, Parts, Quantity, Redraw,
    SerialInput, View, Wiring,
};
use crate::{i2c, spi};

/// The type of every part whose `type` is the path of its description.
pub(crate) const FILE: Kind = Kind::new(
    "part-file",
    "The path of a device's description, such as ./gyro.part.yaml",
    &[
        Key::optional("address", ValueType::Number, "Its 7-bit address on I2C"),
        i2c::SDA,
        i2c::SCL,
        OPTIONAL_CS,
        spi::SCK,
        spi::MOSI,
        spi::MISO,
    ],
    |fields, wiring| {
        let path = fields.require("type")?;
        let description = yaml::load(&path.path("a path")?, "the part's description")
            .map_err(|error| error.at(path.place.as_ref()))?;
        read(&description, fields, wiring)
    },
)
.read_from_files();

/// The key of the chip select, for a device that can also be on I2C.
pub(crate) const OPTIONAL_CS: Key = Key::optional(
    "cs",
    ValueType::Terminal,
    "Its chip select, which puts it on SPI",
);

#[derive(Clone)]
struct Device {
    machine: Machine,
    port: Port,
    /// The driver of each leg that the rig has wired, with the leg's index.
    legs: Vec<(usize, DriverId)>,
    /// Whether it has reacted yet.
    has_started: bool,
    history: SharedTimeline<Vec<f64>>,
}

/// Wires up a device that has this description, from its entry in a rig.
pub(crate) fn read(
    description: &Node,
    fields: &Fields<'_>,
    wiring: &mut Wiring<'_>,
) -> Result<Box<dyn Part>> {
    let description = Arc::new(read::description(description)?);
    let settable = || description.fields.iter().filter(|field| !field.is_computed);
    let keys: Vec<&str> = (keys::COMMON.into_iter().chain(port::keys(&description)))
        .chain(description.legs.iter().map(|leg| leg.name))
        .chain(description.quantities.iter().map(|quantity| quantity.name))
        .chain(settable().map(|field| field.name))
        .chain([LABEL.name])
        .collect();
    fields.allow_only(&keys)?;

    let mut machine = Machine::new(Arc::clone(&description), wiring.target.clock);
    for (index, quantity) in description.quantities.iter().enumerate() {
        machine.set_quantity(index, quantity.read(fields)?.get());
    }
    for field in settable() {
        if let Some(value) = fields.read(field.name, |node| field.read_value(node))? {
            machine.set_field(field, value);
        }
    }
    let mut legs = Vec::new();
    for (index, leg) in description.legs.iter().enumerate() {
        if let Some(terminal) = fields.read(leg.name, |node| wiring.signal_terminal(node))? {
            if let Terminal::Pin(pin) = terminal {
                wiring.default_leg(leg.name, pin);
            }
            legs.push((index, wiring.nets.add_driver(terminal, Signal::default())));
        }
    }
    Ok(Box::new(Device {
        port: Port::read(&description, fields, wiring)?,
        history: SharedTimeline::new(machine.slots.clone()),
        has_started: false,
        machine,
        legs,
    }))
}

impl Device {
    /// Follows up a change of its values, drives its legs, and records the result.
    fn settle(&mut self, context: &mut Context<'_>) {
        self.machine.settle(context);
        let holds =
            |formula: &Option<Formula>| formula.as_ref().is_some_and(|own| self.machine.holds(own));
        for &(index, driver) in &self.legs {
            let leg = &self.machine.description.legs[index];
            let signal = match (holds(&leg.low), holds(&leg.high)) {
                (true, _) => Signal::new(Strength::Output, Level::LOW),
                (_, true) => Signal::new(Strength::Output, Level::HIGH),
                _ => Signal::default(),
            };
            context.nets.drive(driver, signal);
        }
        if *self.history.latest() != self.machine.slots {
            self.history
                .record(self.machine.slots.clone(), context.moment);
        }
    }

    /// Returns the fields that stand for what the device measures, since only a scenario changes them.
    fn measured_fields(&self) -> impl Iterator<Item = &Field> {
        let description = &self.machine.description;
        description.fields.iter().filter(|field| {
            let read_only = description.registers[field.register].bits_with(Access::ReadOnly);
            field.unit.is_some() && !field.is_computed && field.bits.mask() & !read_only == 0
        })
    }

    /// Lists the registers in which the firmware's bits differ from their reset values, a line each.
    fn written(&self, slots: &[f64]) -> Vec<String> {
        let description = &self.machine.description;
        let changed = description.registers.iter().filter(|register| {
            let difference = slots[register.slot] as u32 ^ description.resets[register.slot] as u32;
            difference & register.stored_bits() != 0
        });
        changed
            .map(|register| {
                let (value, digits) = (slots[register.slot] as u32, 2 * register.bytes as usize);
                format!("{}: 0x{value:0digits$X}", register.name)
            })
            .collect()
    }
}

impl Part for Device {
    fn next_wake(&self) -> Instant {
        match self.has_started {
            true => self.machine.next_wake().min(self.port.next_wake()),
            false => Instant::ZERO,
        }
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let is_due = self.machine.next_wake() <= context.moment.now;
        if is_due {
            self.machine.run_timers(context);
        }
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if self.port.react(&mut self.machine, context) || is_due || is_first {
            self.settle(context);
        }
    }

    fn serial_input(&self) -> Option<SerialInput> {
        self.port.serial_input(!self.legs.is_empty())
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        self.port.shift_in(bits, is_acknowledged);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.has_started = true;
            self.port.power_on(context);
            self.machine.reset();
            self.settle(context);
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        let description = &self.machine.description;
        let measured = (description.quantities.iter()).map(|&measure| {
            Quantity::new(measure.name, move |node| measure.value_of(node)).continuous()
        });
        let fields = description.fields.iter().filter(|field| !field.is_computed);
        let fields = (fields.cloned())
            .map(|field| Quantity::new(field.name, move |node| field.read_value(node)));
        measured.chain(fields).collect()
    }

    fn set(&mut self, name: &str, value: f64, context: &mut Context<'_>) {
        let description = Arc::clone(&self.machine.description);
        if let Some(index) = description
            .quantities
            .iter()
            .position(|own| own.name == name)
        {
            self.machine.set_quantity(index, value);
        } else if let Some(field) = description.fields.iter().find(|own| own.name == name) {
            self.machine.set_field(field, value);
            self.port.note_set();
        }
        self.settle(context);
    }

    fn contact(&self) -> Contact {
        self.port.contact()
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        Some(matcher::read(
            PartId::own(self, index),
            &self.machine.description,
            value,
        ))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        let slots = self.history.value_at(at);
        let quantities = (self.machine.description.quantities.iter().zip(slots))
            .map(|(measure, &value)| format!("{}: {}", measure.name, measure.unit.show(value)));
        let fields =
            (self.measured_fields()).map(|field| format!("{}: {}", field.name, field.show(slots)));
        let lines: Vec<String> = quantities
            .chain(fields)
            .chain(self.written(slots))
            .collect();
        Some(match lines.is_empty() {
            true => "as after a reset".to_owned(),
            false => lines.join("\n"),
        })
    }

    fn is_output(&self) -> bool {
        false
    }

    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let slots = self.history.value_at(at);
        let quantities = (self.machine.description.quantities.iter().zip(slots))
            .map(|(measure, &value)| measure.slider(value));
        let fields = self
            .measured_fields()
            .filter_map(|field| Some(field.measure()?.slider(field.place().get(slots))));
        let written = Widget::label(self.written(slots).join("\n"));
        quantities.chain(fields).chain([written]).collect()
    }

    fn redraw(&self, _: View<'_>, at: Instant) -> Redraw {
        Redraw::only_if(self.history.changes_at(at), at)
    }
}
