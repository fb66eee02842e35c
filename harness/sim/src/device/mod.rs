//! Describes each kind of chip: its sizes, register addresses, vectors and pin functions.
//!
//! A verified chip is one line in `chips.rs`. Its facts are in `tables.txt`, which is generated from
//! Microchip's ATDF files, and in `families.rs`. Addresses are in data space, as in the datasheets'
//! "Register Summary".

mod adc_inputs;
mod chips;
mod describe;
mod families;
#[cfg(test)]
mod generator;
pub(crate) mod spec;
mod table;
mod unverified;

use crate::output::UsbStream;
use crate::register::Bit;
use std::sync::{Mutex, PoisonError};

use self::chips::CHIPS;
use self::spec::{PeripheralSpecs, PortSpec};
use crate::isa::needs_mega;
use crate::isa::vector_bytes;
use crate::pin::{Pin, PinSet};
use crate::raw::{CoreLayout, chip_names};

/// Keeps each description for the life of the process, since there are few.
static DESCRIBED: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());

/// Names the peripherals that raise interrupts by their own clocks.
pub const CLOCKS: [&str; 7] = [
    "timer0", "timer1", "timer2", "timer3", "timer4", "timer5", "adc",
];

/// Describes a kind of chip.
#[derive(Debug)]
pub struct Device {
    pub(crate) name: &'static str,

    /// Gives the number in avr-gcc's family name (`avr5`), which an ELF header carries.
    pub(crate) architecture: Option<u8>,
    /// Whether it has the multiplications, JMP and CALL, which a tinyAVR lacks.
    pub(crate) is_mega: bool,
    pub(crate) flash_bytes: u32,
    /// Gives where the largest boot section begins. SPM works only from there.
    pub(crate) boot_start: u32,
    pub(crate) ram_start: u16,
    pub(crate) ram_end: u16,
    pub(crate) eeprom_bytes: u16,
    /// Lists the vectors' names, by number.
    pub(crate) vectors: &'static [&'static str],
    /// Lists those names again, in one spelling for all chips.
    pub(crate) canonical_vectors: Vec<String>,
    /// Lists the name and the address of each register. A 16-bit one is at its low byte.
    pub(crate) registers: &'static [(&'static str, u16)],
    pub(crate) ports: &'static [PortSpec],
    /// Gives the pin of each single-ended ADC channel.
    pub(crate) analog_inputs: &'static [Pin],
    /// Tells simavr's core of the chip, or is `None` for one that simavr builds itself.
    pub(crate) layout: Option<CoreLayout>,
    /// Describes its peripherals, or is `None` for a chip that runs on simavr's own.
    pub(crate) peripherals: Option<&'static PeripheralSpecs>,
}

impl Device {
    /// Returns the chip with this name, as avr-gcc spells it.
    pub fn named(name: &str) -> Option<&'static Self> {
        let mut described = DESCRIBED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(device) = described.iter().find(|device| device.name == name) {
            return Some(device);
        }
        let name = Self::names().find(|&known| known == name)?;
        let device = match CHIPS.iter().find(|chip| chip.names.contains(&name)) {
            Some(chip) => describe::describe(name, chip),
            None => unverified::describe(name),
        };
        described.push(Box::leak(Box::new(device)));
        described.last().copied()
    }

    /// Returns the chip of the Arduino Mega 2560.
    pub fn atmega2560() -> &'static Self {
        Self::named("atmega2560").expect("it has a table")
    }

    /// Returns the chip of the Arduino Uno and Nano.
    pub fn atmega328p() -> &'static Self {
        Self::named("atmega328p").expect("it has a table")
    }

    /// Returns every name that [`Device::named`] knows, with the verified chips first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let verified = || CHIPS.iter().flat_map(|chip| chip.names).copied();
        verified().chain(chip_names().filter(move |&name| verified().all(|known| known != name)))
    }

    /// Returns whether it runs on our own peripherals, which tests check against its datasheet.
    pub const fn is_verified(&self) -> bool {
        self.peripherals.is_some()
    }

    /// Returns whether such a chip can be saved. One on simavr's own peripherals cannot, since
    /// their state is out of reach.
    pub const fn can_be_saved(&self) -> bool {
        self.is_verified()
    }

    /// Returns the bytes that an entry of its vector table takes.
    pub const fn vector_bytes(&self) -> u32 {
        vector_bytes(self.flash_bytes) as u32
    }

    /// Returns whether it has a USART, as far as is known.
    pub fn has_usart(&self) -> bool {
        self.peripherals.is_none_or(|specs| !specs.uarts.is_empty())
    }

    /// Returns a vector's name in avr-libc, without `_vect`.
    pub fn vector_name(&self, vector: u8) -> &'static str {
        self.vectors.get(usize::from(vector)).unwrap_or(&"unnamed")
    }

    /// Names the timer or the ADC whose own clock decides when this vector is requested, as in `timer1`.
    pub fn interrupt_clock(&self, vector: u8) -> Option<&'static str> {
        let name = self.canonical_vectors.get(usize::from(vector))?;
        let (unit, event) = name.split_once('_').unwrap_or((name, ""));
        let mut clocks = CLOCKS
            .into_iter()
            .filter(|_| !matches!(event, "CAPT" | "FPF"));
        clocks.find(|clock| clock.eq_ignore_ascii_case(unit))
    }

    /// Returns whether something outside the chip can decide when this vector is requested.
    pub fn is_external_interrupt(&self, vector: u8) -> bool {
        const SOURCES: [&str; 7] = ["INT", "PCINT", "ANALOG_COMP", "TWI", "SPI", "USI", "USB"];
        (self.canonical_vectors.get(usize::from(vector))).is_some_and(|name| {
            SOURCES.iter().any(|source| name.starts_with(source))
                || name.ends_with("_RX")
                || name.ends_with("_CAPT")
        })
    }

    /// Lists the name and the address of each register. A 16-bit one is at its low byte.
    pub const fn registers(&self) -> &'static [(&'static str, u16)] {
        self.registers
    }

    /// Returns its name, as avr-gcc spells it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the pins that can be read and driven through a port.
    pub fn digital_pins(&self) -> PinSet {
        let of_port = |port: &PortSpec| u128::from(port.bits) << Pin::new(port.letter, 0).index();
        PinSet(self.ports.iter().map(of_port).sum())
    }

    /// Returns the pin of each ADC channel. Some are not digital pins, and their names mean
    /// nothing.
    pub const fn analog_inputs(&self) -> &'static [Pin] {
        self.analog_inputs
    }

    /// Returns how many serial ports can be named. On simavr's own peripherals only the first USART
    /// can, and a chip with none has one that stays silent.
    pub fn serial_ports(&self) -> usize {
        self.peripherals.map_or(1, |specs| specs.uarts.len().max(1))
    }

    /// Returns the pins of a serial port, as RXD and then TXD, if it is a USART whose pins are known.
    pub fn serial_pins(&self, port: usize) -> Option<[Pin; 2]> {
        let uart = self.peripherals?.uarts.get(port)?;
        Some([uart.rxd, uart.txd])
    }

    /// Returns the number of the port that carries a stream of its USB host, if it has USB. These ports
    /// follow the USARTs.
    pub fn usb_port(&self, stream: UsbStream) -> Option<u8> {
        let specs = self.peripherals.filter(|specs| specs.usb.is_some())?;
        Some(specs.uarts.len() as u8 + stream as u8)
    }

    /// Returns how many ports an [`Output::Serial`](crate::Output::Serial) can come from.
    pub fn text_ports(&self) -> usize {
        let of_usb = UsbStream::ALL
            .into_iter()
            .filter_map(|stream| self.usb_port(stream));
        self.serial_ports() + of_usb.count()
    }

    /// Returns the pins of its first TWI or its USI, as SDA and then SCL. An unverified chip gives `None`.
    pub fn i2c_pins(&self) -> Option<[Pin; 2]> {
        let specs = self.peripherals?;
        let of_twi = specs.twis.first().map(|twi| [twi.sda, twi.scl]);
        of_twi.or(specs.usi.as_ref().map(|usi| [usi.di, usi.usck]))
    }

    /// Returns the pins that its first SPI drives as a master, as MOSI and then SCK.
    pub fn spi_pins(&self) -> Option<[Pin; 2]> {
        let spi = self.peripherals?.spis.first()?;
        Some([spi.mosi, spi.sck])
    }

    /// Returns the MISO pin of its SPI, if that is modelled.
    pub fn spi_miso(&self) -> Option<Pin> {
        Some(self.peripherals?.spis.first()?.miso)
    }

    /// Returns whether this is the opcode of an instruction that only larger chips have.
    pub(crate) fn lacks(&self, opcode: u16) -> bool {
        !self.is_mega && needs_mega(opcode)
    }

    /// Returns the bit that makes its timer 2 asynchronous.
    pub(crate) fn as2(&self) -> Bit {
        let mut timers = self.peripherals.iter().flat_map(|specs| specs.timers);
        timers
            .find_map(|timer| Some(timer.asynchronous.as_ref()?.as2))
            .unwrap_or(Bit::ABSENT)
    }

    /// Returns the addresses of its RAM.
    pub const fn ram(&self) -> std::ops::RangeInclusive<u16> {
        self.ram_start..=self.ram_end
    }

    /// Returns the size of its flash, in bytes.
    pub const fn flash_size(&self) -> u32 {
        self.flash_bytes
    }

    /// Returns the size of its EEPROM, in bytes.
    pub const fn eeprom_bytes(&self) -> usize {
        self.eeprom_bytes as usize
    }
}
