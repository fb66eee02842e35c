//! The MCP23017: two ports of eight legs, with directions, pull-ups and interrupts.

mod matcher;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Instant, ResetCause};

use super::port::{HIGH, LOW, Levels, Port, RELEASED, WEAK_HIGH, interrupt_leg};

use crate::drawing::Widget;
use crate::history::Timeline;
use crate::i2c::{self, Event, Slave};
use crate::nets::{DriverId, Strength, Terminal};
use crate::part::{
    Bits, Contact, Context, Kind, Matcher, Part, PartId, Parts, Quantity, SerialInput, View, Wiring,
};

pub(in crate::builtin) const KIND: Kind = Kind::new(
    "mcp23017",
    "A port expander on I2C. Its legs are the terminals NAME.a0 to NAME.a7, and NAME.b0 to NAME.b7",
    &[
        Key::optional(
            "address",
            ValueType::Number,
            "From 0x20, the default, to 0x27",
        ),
        i2c::SDA,
        i2c::SCL,
        Key::optional(
            "inta",
            ValueType::Terminal,
            "The interrupt output of port A",
        ),
        Key::optional(
            "intb",
            ValueType::Terminal,
            "The interrupt output of port B",
        ),
        Key::optional(
            "reset",
            ValueType::Terminal,
            "Its reset input, active low; 5V by default",
        ),
    ],
    read,
)
.with_expect_keys(&["a", "b"])
.with_outputs(LEGS);

const LEGS: &[&str] = &[
    "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "b0", "b1", "b2", "b3", "b4", "b5", "b6", "b7",
];

/// The registers that each port has, in the order of their addresses.
const NAMES: [&str; 11] = [
    "IODIR", "IPOL", "GPINTEN", "DEFVAL", "INTCON", "IOCON", "GPPU", "INTF", "INTCAP", "GPIO",
    "OLAT",
];
const IODIR: usize = 0;
const IPOL: usize = 1;
const GPINTEN: usize = 2;
const DEFVAL: usize = 3;
const INTCON: usize = 4;
const IOCON: usize = 5;
const GPPU: usize = 6;
const INTF: usize = 7;
const INTCAP: usize = 8;
const GPIO: usize = 9;
const OLAT: usize = 10;

// These are the bits of IOCON, which both ports share.
const BANK: u8 = 0x80;
const MIRROR: u8 = 0x40;
const SEQOP: u8 = 0x20;
const ODR: u8 = 0x04;
const INTPOL: u8 = 0x02;

type Registers = [[u8; NAMES.len()]; 2];

const AFTER_RESET: Registers = [[0xFF, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]; 2];

#[derive(Clone)]
struct Mcp23017 {
    bus: Slave,
    ports: [Port; 2],
    interrupts: [Option<DriverId>; 2],
    reset: Terminal,
    registers: Registers,
    pointer: u8,
    has_started: bool,
    history: Timeline<(Registers, [Levels; 2])>,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let addresses: Vec<u8> = (0x20..0x28).collect();
    let ports = [&LEGS[..8], &LEGS[8..]].map(|names| Port::new(names, RELEASED, wiring));
    let reset = wiring.terminal_or(fields, "reset", Terminal::Supply)?;
    Ok(Box::new(Mcp23017 {
        bus: Slave::read_one_of(fields, wiring, &addresses)?,
        interrupts: [
            interrupt_leg(fields, "inta", wiring)?,
            interrupt_leg(fields, "intb", wiring)?,
        ],
        reset: wiring.watch(reset),
        registers: AFTER_RESET,
        pointer: 0,
        has_started: false,
        history: Timeline::new((AFTER_RESET, ports.each_ref().map(|port| port.levels))),
        ports,
    }))
}

impl Mcp23017 {
    fn is_set(&self, bit: u8) -> bool {
        self.registers[0][IOCON] & bit != 0
    }

    /// Returns the port and the register that the pointer is at, if any, and moves the pointer on.
    fn next_register(&mut self) -> Option<(usize, usize)> {
        let address = self.pointer;
        self.pointer = match (self.is_set(BANK), self.is_set(SEQOP), address) {
            (false, true, _) => address ^ 1,
            (true, true, _) => address,
            (true, _, 0x0A) => 0x10,
            (true, _, 0x1A..) | (false, _, 0x15..) => 0,
            _ => address + 1,
        };
        let (port, register) = match self.is_set(BANK) {
            true => (usize::from(address >> 4), usize::from(address & 0x0F)),
            false => (usize::from(address & 1), usize::from(address >> 1)),
        };
        (port < 2 && register < NAMES.len()).then_some((port, register))
    }

    fn write(&mut self, byte: u8, context: &mut Context<'_>) {
        match self.next_register() {
            None | Some((_, INTF | INTCAP)) => {}
            Some((_, IOCON)) => self
                .registers
                .iter_mut()
                .for_each(|own| own[IOCON] = byte & 0xFE),
            Some((port, GPIO)) => self.registers[port][OLAT] = byte,
            Some((port, register)) => self.registers[port][register] = byte,
        }
        self.drive_ports(context);
    }

    fn read(&mut self) -> u8 {
        self.next_register().map_or(0, |(port, register)| {
            if let GPIO | INTCAP = register {
                self.registers[port][INTF] = 0;
            }
            self.registers[port][register]
        })
    }

    fn drive_ports(&self, context: &mut Context<'_>) {
        for (port, own) in self.ports.iter().zip(&self.registers) {
            let signal_of =
                |mask| match [IODIR, GPPU, OLAT].map(|register| own[register] & mask != 0) {
                    [true, true, _] => WEAK_HIGH,
                    [true, false, _] => RELEASED,
                    [false, _, true] => HIGH,
                    [false, _, false] => LOW,
                };
            port.drive(signal_of, context);
        }
    }

    /// Raises the interrupts for the legs' levels and these changes of them, and records the result.
    fn update(&mut self, changed: [u8; 2], context: &mut Context<'_>) {
        let levels = self.ports.each_ref().map(|port| port.levels);
        for ((own, levels), changed) in self.registers.iter_mut().zip(levels).zip(changed) {
            own[GPIO] = levels.high ^ (own[IPOL] & own[IODIR]);
            let differs = own[INTCON] & (levels.high ^ own[DEFVAL]) | !own[INTCON] & changed;
            let raised = differs & own[GPINTEN] & own[IODIR];
            if raised != 0 && own[INTF] == 0 {
                own[INTCAP] = own[GPIO];
            }
            own[INTF] |= raised;
        }
        let pending = self.registers.map(|own| own[INTF] != 0);
        for (port, leg) in self.interrupts.into_iter().enumerate() {
            let is_active = pending[port] || (self.is_set(MIRROR) && pending[1 - port]);
            let signal = match (self.is_set(ODR), is_active) {
                (true, true) => LOW,
                (true, false) => RELEASED,
                _ if is_active == self.is_set(INTPOL) => HIGH,
                _ => LOW,
            };
            leg.inspect(|&leg| context.nets.drive(leg, signal));
        }
        (self.history).record(
            context.moment.now,
            (self.registers, levels),
            context.keep_details_from(),
        );
    }

    fn reset(&mut self, context: &mut Context<'_>) {
        (self.registers, self.pointer) = (AFTER_RESET, 0);
        self.bus.power_on(context);
        self.drive_ports(context);
    }

    fn show(&self, at: Instant) -> String {
        let [a, b] = self.history.value_at(at).1.map(Levels::show);
        format!("a: {a}, b: {b}")
    }
}

impl Part for Mcp23017 {
    fn next_wake(&self) -> Instant {
        if self.has_started {
            Instant::NEVER
        } else {
            Instant::ZERO
        }
    }

    fn react(&mut self, context: &mut Context<'_>) {
        self.has_started = true;
        let changed = self.ports.each_mut().map(|port| port.sample(context));
        self.update(changed, context);
        let is_in_reset = context.logic(self.reset) == Some(false);
        self.bus.set_busy(is_in_reset);
        match self.bus.react(context) {
            _ if is_in_reset => self.reset(context),
            Some(Event::Written {
                byte,
                is_first: true,
            }) => self.pointer = byte,
            Some(Event::Written { byte, .. }) => self.write(byte, context),
            Some(Event::Read) => {
                let byte = self.read();
                self.bus.reply(byte, context);
            }
            _ => return,
        }
        context.warn_if_floating(
            "reset",
            self.reset,
            Strength::InternalPullUp,
            "was in a transfer",
        );
        self.update([0; 2], context);
    }

    fn serial_input(&self) -> Option<SerialInput> {
        Some(self.bus.serial_input().answering(true))
    }

    fn shift_in(&mut self, bits: Bits, is_acknowledged: bool) {
        self.bus.shift_in(bits, is_acknowledged);
    }

    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause == ResetCause::PowerOn {
            self.reset(context);
            if self.bus.is_unplugged() {
                self.ports
                    .iter_mut()
                    .for_each(|port| port.levels.floating = 0xFF);
            }
            self.update([0; 2], context);
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        self.ports.iter().flat_map(Port::quantities).collect()
    }

    fn set(&mut self, leg: &str, choice: f64, context: &mut Context<'_>) {
        self.bus.contact.note_set();
        self.ports
            .iter()
            .for_each(|port| port.set(leg, choice, context));
    }

    fn contact(&self) -> Contact {
        self.bus.contact
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        Some(matcher::read(PartId::own(self, index), value))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(self.show(at))
    }

    fn as_expected(&self, _: &Parts, _: Instant) -> Option<String> {
        None
    }

    fn draw(&self, _: &Parts, at: Instant) -> Vec<Widget> {
        let ports = ["A", "B"].into_iter().zip(self.history.value_at(at).1);
        ports
            .map(|(prefix, port)| Widget::Bits {
                prefix,
                levels: port.show(),
            })
            .collect()
    }
}
