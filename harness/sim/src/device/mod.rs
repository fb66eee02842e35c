//! What distinguishes one chip from another: sizes, register addresses, vectors and pin functions.
//!
//! Addresses are in data space, as in the datasheets' "Register Summary".

mod atmega2560;
mod atmega328p;
mod unverified;

use crate::pin::{Pin, PinSet};
use crate::register::Bit;

/// A kind of chip.
#[derive(Debug)]
pub struct Device {
    pub(crate) name: &'static str,
    /// The number in avr-gcc's family name (`avr5`), which an ELF header carries.
    pub(crate) architecture: Option<u8>,
    pub(crate) flash_bytes: u32,
    /// Where the largest boot section begins. SPM works only from there.
    pub(crate) boot_start: u32,
    pub(crate) ram_start: u16,
    pub(crate) ram_end: u16,
    pub(crate) eeprom_bytes: u16,
    /// Names by vector number.
    pub(crate) vectors: &'static [&'static str],
    pub(crate) ports: &'static [PortSpec],
    /// The pin of each single-ended ADC channel.
    pub(crate) analog_inputs: &'static [Pin],
    /// `None` for a chip that runs on simavr's own peripherals.
    pub(crate) peripherals: Option<&'static PeripheralSpecs>,
}

/// What our models of the peripherals need to know of a chip.
#[derive(Debug)]
pub(crate) struct PeripheralSpecs {
    pub external_interrupts: &'static [ExternalInterruptSpec],
    /// The pin of each bit of each pin-change mask register.
    pub pin_change_groups: &'static [[Option<Pin>; 8]],
    pub timers: &'static [TimerSpec],
    pub uarts: &'static [UartSpec],
    pub spi: SpiSpec,
    pub twi: TwiSpec,
    /// AIN0 and AIN1.
    pub comparator_inputs: [Pin; 2],
}

#[derive(Debug)]
pub(crate) struct SpiSpec {
    pub select: Pin,
    pub clock: Pin,
    pub output: Pin,
    pub input: Pin,
}

#[derive(Debug)]
pub(crate) struct TwiSpec {
    pub clock: Pin,
    pub data: Pin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PortSpec {
    pub letter: u8,
    /// PINx. DDRx and PORTx follow it.
    pub input: u16,
    /// The bits that exist.
    pub bits: u8,
}

#[derive(Debug)]
pub(crate) struct ExternalInterruptSpec {
    pub pin: Pin,
    /// Whether edges are noticed while the I/O clock is stopped.
    pub asynchronous: bool,
}

#[derive(Debug)]
pub(crate) struct TimerSpec {
    pub number: u8,
    pub sixteen_bit: bool,
    /// TCCRnA. The other registers lie at fixed distances from it.
    pub base: u16,
    pub compare_pins: &'static [Pin],
    pub clock_pin: Option<Pin>,
    pub capture_pin: Option<Pin>,
    pub power: Bit,
}

#[derive(Debug)]
pub(crate) struct UartSpec {
    /// UCSRnA. The other registers lie at fixed distances from it.
    pub base: u16,
    /// The receive vector. "Data register empty" and "transmit complete" follow it.
    pub receive_vector: u8,
    pub receive_pin: Pin,
    pub transmit_pin: Pin,
    pub power: Bit,
}

pub(crate) const PRR0: u16 = 0x64;
pub(crate) const PRR1: u16 = 0x65;

/// `pin("B7")`, for the tables.
const fn pin(name: &str) -> Pin {
    Pin::new(name.as_bytes()[0], name.as_bytes()[1] - b'0')
}

const fn port(letter: u8, input: u16, bits: u8) -> PortSpec {
    PortSpec {
        letter,
        input,
        bits,
    }
}

const fn whole_port(letter: u8) -> [Option<Pin>; 8] {
    let mut pins = [None; 8];
    let mut bit = 0;
    while bit < 8 {
        pins[bit as usize] = Some(Pin::new(letter, bit));
        bit += 1;
    }
    pins
}

impl Device {
    /// The chip of the Arduino Mega 2560.
    pub const ATMEGA2560: &'static Self = &atmega2560::DEVICE;
    /// The chip of the Arduino Uno and Nano.
    pub const ATMEGA328P: &'static Self = &atmega328p::DEVICE;
    /// The chips whose peripherals are corrected against their datasheets.
    pub const VERIFIED: [&'static Self; 2] = [Self::ATMEGA2560, Self::ATMEGA328P];

    /// The chip with this name, as avr-gcc spells it.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::VERIFIED
            .into_iter()
            .find(|device| device.name == name)
            .or_else(|| unverified::named(name))
    }

    /// Every name that [`Device::named`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        crate::raw::chip_names()
    }

    /// Whether tests check it against its datasheet.
    pub fn is_verified(&self) -> bool {
        Self::VERIFIED.iter().any(|device| device.name == self.name)
    }

    /// False for a chip on simavr's own peripherals, whose state is out of reach.
    pub const fn can_be_saved(&self) -> bool {
        self.peripherals.is_some()
    }

    /// The name of a vector in avr-libc, less `_vect`.
    pub fn vector_name(&self, vector: u8) -> &'static str {
        self.vectors.get(usize::from(vector)).unwrap_or(&"unnamed")
    }

    /// Its name, as avr-gcc spells it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The pins that can be read and driven through a port.
    pub fn digital_pins(&self) -> PinSet {
        let of_port = |port: &PortSpec| u128::from(port.bits) << Pin::new(port.letter, 0).index();
        PinSet(self.ports.iter().map(of_port).sum())
    }

    /// The pin of each ADC channel. Some are not digital pins, and their names mean nothing.
    pub const fn analog_inputs(&self) -> &'static [Pin] {
        self.analog_inputs
    }

    /// How many USARTs can be reached. On simavr's own peripherals only the first can.
    pub fn serial_ports(&self) -> usize {
        self.peripherals.map_or(1, |specs| specs.uarts.len())
    }

    /// The addresses of its RAM.
    pub const fn ram(&self) -> std::ops::RangeInclusive<u16> {
        self.ram_start..=self.ram_end
    }

    /// In bytes.
    pub const fn flash_size(&self) -> u32 {
        self.flash_bytes
    }

    /// The size of its EEPROM.
    pub const fn eeprom_bytes(&self) -> usize {
        self.eeprom_bytes as usize
    }

    /// The number of the vector with this name in avr-libc, less `_vect`.
    pub(crate) fn vector(&self, name: &str) -> Option<u8> {
        let position = self.vectors.iter().position(|&known| known == name)?;
        Some(position as u8)
    }
}
