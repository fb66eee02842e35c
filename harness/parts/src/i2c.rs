//! Models the slave's side of an I2C bus, edge by edge, on a module that brings its own pull-ups.
//!
//! It never stretches the clock, and follows a master at any speed.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{Level, Pin};

use crate::nets::{DriverId, Signal, Strength, Terminal};
use crate::part::{Context, Quantity, Wiring};
use crate::wokwi::{Builder, DiagramPart, Entries};

pub(super) const SDA: Key = Key::optional(
    "sda",
    ValueType::Terminal,
    "The data line; the chip's own by default",
);
pub(super) const SCL: Key = Key::optional(
    "scl",
    ValueType::Terminal,
    "The clock line; the chip's own by default",
);

/// SDA and SCL of each chip's TWI.
const OWN_PINS: [(&str, [Pin; 2]); 2] = [
    ("atmega2560", [Pin::new(b'D', 1), Pin::new(b'D', 0)]),
    ("atmega328p", [Pin::new(b'C', 4), Pin::new(b'C', 5)]),
];
const PULL_UP: Signal = Signal::new(Strength::Resistor, Level::HIGH);
const LOW: Signal = Signal::new(Strength::Output, Level::LOW);
const RELEASED: Signal = Signal::new(Strength::None, Level::Floating);

/// What a [`Slave`] reports to the device behind it.
pub(super) enum Event {
    /// A byte for this device, and whether it is the first of its transfer.
    Written { byte: u8, is_first: bool },
    /// The master wants a byte, which [`Slave::reply`] must give at once.
    Read,
    /// A transfer with this device is over.
    Ended,
}

/// How a module is connected to the bus, which `set` changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plug {
    In,
    Out,
    /// It holds SDA low, as a device does that has lost count of the clock.
    Stuck,
}

const PLUGS: [(&str, Plug); 3] = [
    ("plugged", Plug::In),
    ("unplugged", Plug::Out),
    ("stuck", Plug::Stuck),
];

impl Plug {
    /// Describes the quantity by which `set` plugs, unplugs or jams a module.
    pub(crate) fn quantity() -> Quantity {
        Quantity::new(Quantity::OWN, |value| {
            let plug = value.choice("a state of an I2C module", &PLUGS)?;
            Ok(f64::from(plug as u8))
        })
    }

    /// Converts back the number that [`Plug::quantity`] has read.
    pub fn at(position: f64) -> Self {
        PLUGS[position as usize].1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Idle,
    Address,
    Writing { is_first: bool },
    Reading,
}

/// The bus interface of one I2C device.
#[derive(Clone)]
pub(super) struct Slave {
    address: u8,
    /// SDA and SCL.
    lines: [Terminal; 2],
    pull_ups: [DriverId; 2],
    output: DriverId,
    plug: Plug,
    /// The last logic levels of SDA and SCL.
    levels: [bool; 2],
    stage: Stage,
    /// The number of rising edges of SCL in this byte. The ninth clocks the ACK bit.
    clocks: u8,
    shift: u8,
    is_acknowledged: bool,
    was_addressed: bool,
    last_other_address: Option<u8>,
}

impl Slave {
    /// Reads [`SDA`], [`SCL`] and `address`, and connects the device to the bus.
    pub fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>, default_address: u8) -> Result<Self> {
        let chip = wiring.target.device.name();
        let own = OWN_PINS.iter().find(|own| own.0.eq_ignore_ascii_case(chip));
        let mut line = |key: &'static str, which: usize| match own {
            Some((_, pins)) if fields.get(key).is_none() => {
                let terminal = wiring.default_leg(key, pins[which]);
                Ok(wiring.watch(terminal))
            }
            _ => wiring.input(fields, key),
        };
        let lines = [line("sda", 0)?, line("scl", 1)?];
        if lines[0] == lines[1] {
            return Err(fields
                .error("`sda` and `scl` are on the same pin")
                .help("give each its own"));
        }
        Ok(Self {
            address: fields
                .read("address", read_address)?
                .unwrap_or(default_address),
            pull_ups: lines.map(|line| wiring.nets.add_driver(line, PULL_UP)),
            output: wiring.nets.add_driver(lines[0], RELEASED),
            lines,
            plug: Plug::In,
            levels: [true; 2],
            stage: Stage::Idle,
            clocks: 0,
            shift: 0,
            is_acknowledged: false,
            was_addressed: false,
            last_other_address: None,
        })
    }

    pub(crate) fn plug(&self) -> Plug {
        self.plug
    }

    /// Plugs, unplugs or jams the module, and abandons any transfer in progress.
    pub(crate) fn set_plug(&mut self, plug: Plug, context: &mut Context<'_>) {
        (self.plug, self.stage) = (plug, Stage::Idle);
        for pull_up in self.pull_ups {
            context
                .nets
                .drive(pull_up, if plug == Plug::Out { RELEASED } else { PULL_UP });
        }
        self.hold_data_low(plug == Plug::Stuck, context);
    }

    /// Explains why the device may have received nothing, as a clause to end a sentence about it.
    /// The text is empty if there is no such reason.
    pub(crate) fn excuse(&self) -> String {
        match (self.plug, self.was_addressed, self.last_other_address) {
            (Plug::Out, ..) => "; it is unplugged".to_owned(),
            (_, true, _) => String::new(),
            (_, false, None) => "; nothing has called it on the bus".to_owned(),
            (_, false, Some(other)) => format!(
                "; its address is 0x{:02X}, and the firmware called 0x{other:02X}",
                self.address
            ),
        }
    }

    fn hold_data_low(&self, low: bool, context: &mut Context<'_>) {
        context
            .nets
            .drive(self.output, if low { LOW } else { RELEASED });
    }

    /// Samples SDA and SCL, and returns an event if the device has something to do.
    pub fn react(&mut self, context: &mut Context<'_>) -> Option<Event> {
        let [data_before, clock_before] = self.levels;
        let data = context.logic(self.lines[0]).unwrap_or(data_before);
        let clock = context.logic(self.lines[1]).unwrap_or(clock_before);
        self.levels = [data, clock];
        match (clock_before, clock) {
            _ if self.plug != Plug::In => None,
            // SDA changed while SCL was high: a rise is STOP, and a fall is START.
            (true, true) if data != data_before => {
                let stage = if data { Stage::Idle } else { Stage::Address };
                self.clocks = 0;
                let before = std::mem::replace(&mut self.stage, stage);
                matches!(before, Stage::Writing { .. } | Stage::Reading).then_some(Event::Ended)
            }
            _ if self.stage == Stage::Idle => None,
            (false, true) => {
                self.clocks += 1;
                match self.clocks {
                    9 => self.is_acknowledged = !data,
                    _ => self.shift = self.shift << 1 | u8::from(data),
                }
                None
            }
            (true, false) => self.clock_fell(context),
            _ => None,
        }
    }

    fn clock_fell(&mut self, context: &mut Context<'_>) -> Option<Event> {
        match (self.stage, self.clocks) {
            (Stage::Address, 8) if self.shift >> 1 != self.address => {
                (self.stage, self.last_other_address) = (Stage::Idle, Some(self.shift >> 1));
            }
            (Stage::Address, 8) => {
                self.was_addressed = true;
                self.stage = match self.shift & 1 {
                    0 => Stage::Writing { is_first: true },
                    _ => Stage::Reading,
                };
                self.hold_data_low(true, context);
            }
            (Stage::Writing { is_first }, 8) => {
                self.stage = Stage::Writing { is_first: false };
                self.hold_data_low(true, context);
                return Some(Event::Written {
                    byte: self.shift,
                    is_first,
                });
            }
            (Stage::Reading, 9) if self.is_acknowledged => {
                self.clocks = 0;
                return Some(Event::Read);
            }
            (Stage::Reading, 9) => self.stage = Stage::Idle,
            (Stage::Reading, clocks) => {
                self.hold_data_low(clocks < 8 && self.shift & 0x80 == 0, context)
            }
            (_, 9) => {
                self.clocks = 0;
                self.hold_data_low(false, context);
            }
            _ => {}
        }
        None
    }

    /// Starts to send a byte in answer to [`Event::Read`].
    pub fn reply(&mut self, byte: u8, context: &mut Context<'_>) {
        self.shift = byte;
        self.hold_data_low(byte & 0x80 == 0, context);
    }
}

fn read_address(node: &Node) -> Result<u8> {
    let text = node.text("an address")?.trim().to_lowercase();
    let number = match text.strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16),
        None => text.parse(),
    };
    // The I2C specification reserves the addresses outside this range.
    number
        .ok()
        .filter(|address| (0x08..=0x77).contains(address))
        .ok_or_else(|| {
            node.error(format!("`{text}` is not an I2C address"))
                .help("write the 7-bit address, from 0x08 to 0x77; a module marked 0x78 is at 0x3C")
        })
}

/// Translates the SDA and SCL legs and the address of one of Wokwi's I2C modules.
pub(super) fn from_wokwi(
    part: &DiagramPart,
    rig: &mut Builder<'_>,
    [data, clock]: [&str; 2],
) -> Entries {
    let mut keys = rig.live(part, &[("sda", data), ("scl", clock)]);
    let address = part
        .attribute("i2cAddress")
        .or(part.attribute("i2c-address"));
    keys.extend(address.map(|address| ("address", address.clone())));
    keys
}
