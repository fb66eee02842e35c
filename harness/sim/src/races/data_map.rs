//! Tells what each address of data space is: a kind of register, or a byte of a number.

use std::ops::Range;

use crate::device::{CLOCKS, Device};

/// Lists the beginnings of the names of registers that only the firmware changes, and so act as memory.
const PLAIN_REGISTERS: [&str; 15] = [
    "PORT", "DDR", "GPIOR", "TIMSK", "TCCR", "EIMSK", "EICR", "GIMSK", "GICR", "PCMSK", "PCICR",
    "ADMUX", "SMCR", "PRR", "DIDR",
];

/// Tells whether a byte and the next belong to one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// They do, by the variable's type.
    Joined,
    /// They do not.
    Split,
    /// Only the way in which the code moves them can tell.
    Unknown,
}

/// Tells how an address behaves.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    /// It keeps what was stored.
    Memory,
    /// It is a register that the hardware changes, or whose accesses are commands.
    Volatile,
    /// It is a PINx, a write to which toggles bits at this address.
    Toggles(u16),
    /// It is half of a timer's 16-bit register.
    Wide(WideHalf),
}

/// Describes half of a register of the datasheet's "Accessing 16-bit Registers".
#[derive(Clone, Copy)]
pub(super) struct WideHalf {
    /// Gives the index of its timer.
    pub timer: u8,
    pub is_high: bool,
    /// Is false for a compare register, which is read directly.
    pub is_read_through_temp: bool,
    /// Gives the address that stands for the timer's TEMP in a log: that of TCNTnH.
    pub temp_address: u16,
}

/// Tells what a register sets of a timer or of the ADC.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    /// It sets the count, or starts a conversion.
    Count,
    /// It selects the clock.
    Rate,
}

/// Describes a chip's data space to the race detector.
#[derive(Clone)]
pub struct DataMap {
    pub(super) device: &'static Device,
    /// Holds a cell for each address below RAM.
    registers: Vec<Cell>,
    /// Lists the registers that set a peripheral's phase, each with that peripheral's name.
    settings: Vec<(u16, &'static str, Setting)>,
    links: Vec<Link>,
    ignored: Vec<Range<u16>>,
}

impl DataMap {
    /// Describes a chip of whose variables nothing is known.
    pub fn new(device: &'static Device) -> Self {
        let mut registers = vec![Cell::Volatile; device.ram_start.into()];
        for &(name, address) in device.registers {
            let is_usart_control = name.starts_with("UCSR") && name.ends_with('B');
            if is_usart_control || PLAIN_REGISTERS.iter().any(|plain| name.starts_with(plain)) {
                registers[usize::from(address)] = Cell::Memory;
            }
        }
        for port in device.ports {
            registers[usize::from(port.pinx)] = Cell::Toggles(port.pinx + 2);
        }
        let timers = device.peripherals.iter().flat_map(|specs| specs.timers);
        for (timer, spec) in (0..)
            .zip(timers)
            .filter(|timer| timer.1.registers.sixteen_bit)
        {
            let (tcnt, icr) = (spec.registers.tcnt, spec.registers.icr);
            let compares = spec.compare_units.iter().map(|unit| unit.ocr);
            for low in [tcnt].into_iter().chain(icr).chain(compares) {
                for is_high in [false, true] {
                    registers[usize::from(low) + usize::from(is_high)] = Cell::Wide(WideHalf {
                        timer,
                        is_high,
                        is_read_through_temp: low == tcnt || Some(low) == icr,
                        temp_address: tcnt + 1,
                    });
                }
            }
        }
        let mut links = vec![Link::Unknown; usize::from(device.ram_end) + 1];
        links[..registers.len()].fill(Link::Split);
        Self {
            device,
            registers,
            settings: device.registers.iter().filter_map(setting).collect(),
            links,
            ignored: Vec::new(),
        }
    }

    /// Says whether the byte at `address` and the next belong to one number.
    pub fn set_link(&mut self, address: u16, link: Link) {
        if let Some(own) = self.links.get_mut(usize::from(address)) {
            *own = link;
        }
    }

    /// Accepts any race on these bytes.
    pub fn ignore(&mut self, addresses: Range<u16>) {
        self.ignored.push(addresses);
    }

    /// Returns whether races on this byte are accepted.
    pub fn is_ignored(&self, address: u16) -> bool {
        self.ignored.iter().any(|range| range.contains(&address))
    }

    /// Returns the number of addresses.
    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    pub(super) fn is_register(&self, address: u16) -> bool {
        usize::from(address) < self.registers.len()
    }

    pub(super) fn cell(&self, address: u16) -> Cell {
        *self
            .registers
            .get(usize::from(address))
            .unwrap_or(&Cell::Memory)
    }

    pub(super) fn clock_set_by(&self, address: u16) -> Option<(&'static str, Setting)> {
        let found = self.settings.iter().find(|setting| setting.0 == address);
        found.map(|&(_, clock, setting)| (clock, setting))
    }

    pub(super) fn link(&self, address: u16) -> Link {
        self.links[usize::from(address)]
    }
}

/// Returns what a register sets of a peripheral's phase, if anything.
fn setting(&(name, address): &(&str, u16)) -> Option<(u16, &'static str, Setting)> {
    let (clock, setting) = match *name.as_bytes() {
        [b'T', b'C', b'N', b'T', timer] => (timer - b'0', Setting::Count),
        [b'T', b'C', b'C', b'R', timer] | [b'T', b'C', b'C', b'R', timer, b'B'] => {
            (timer - b'0', Setting::Rate)
        }
        _ => return (name == "ADCSRA").then_some((address, "adc", Setting::Count)),
    };
    Some((address, CLOCKS.get(usize::from(clock))?, setting))
}
