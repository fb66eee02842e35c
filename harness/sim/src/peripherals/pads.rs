//! Models the datasheet's "Alternate Port Functions": a pin follows its port unless a peripheral
//! overrides it.

use crate::pin::{Drives, Level, Pin, PinSet};
use crate::time::Instant;

/// Names the kind of peripheral that overrides a pin. Where two share one, the later of these wins.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Compare,
    /// A layer apart from the other compare outputs, because OC1C shares its pin with OC0A.
    CompareC,
    /// The USARTs, SPI and TWI, which share no pin with each other.
    Serial,
}

const FUNCTIONS: usize = 3;

/// Names what a peripheral does to a pin.
#[derive(Clone, Copy)]
pub(super) enum Override {
    None,
    /// The pin has this level, if the port makes it an output.
    Value(bool),
    Output(bool),
    Input,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Overrides {
    sets_value: u128,
    value: u128,
    sets_direction: u128,
    direction: u128,
}

/// Holds what drives each pin and what its input buffer reads, with one bit for each pin.
#[derive(Clone)]
pub(super) struct Pads {
    /// Holds the registers written by the instruction in progress. They reach the pins as it ends.
    pub written: Vec<u16>,
    direction: u128,
    port: u128,
    pull_ups_disabled: bool,
    overrides: [Overrides; FUNCTIONS],
    /// Whether any of the above has changed since `published` was computed.
    stale: bool,
    published: Drives,
    levels: [Level; Pin::COUNT],
    /// Holds what each pin's input buffer reads.
    high: u128,
    /// Holds when `high` last changed, and what it was before.
    last_change: (Instant, u128),
    floating: u128,
    /// Holds the pins whose input buffer is switched off, and reads zero.
    disabled: u128,
}

impl Default for Pads {
    fn default() -> Self {
        Self {
            direction: 0,
            port: 0,
            pull_ups_disabled: false,
            overrides: Default::default(),
            stale: false,
            published: Drives::default(),
            levels: [Level::Floating; Pin::COUNT],
            high: 0,
            last_change: (Instant::NEVER, 0),
            floating: u128::MAX,
            disabled: 0,
            written: Vec::new(),
        }
    }
}

/// Returns the bits of `new` where `mask` is set, and of `old` elsewhere.
fn merge(old: u128, mask: u128, new: u128) -> u128 {
    old & !mask | new & mask
}

fn all(bit: bool) -> u128 {
    if bit { u128::MAX } else { 0 }
}

impl Pads {
    /// Makes every pin an input. What is outside the chip stays.
    pub fn reset(&mut self) {
        *self = Self {
            stale: true,
            published: self.published,
            levels: self.levels,
            high: self.high,
            floating: self.floating,
            ..Self::default()
        };
    }

    pub fn set_port(&mut self, letter: u8, direction: u8, port: u8) {
        let shift = Pin::new(letter, 0).index();
        self.direction = merge(
            self.direction,
            0xFF << shift,
            u128::from(direction) << shift,
        );
        self.port = merge(self.port, 0xFF << shift, u128::from(port) << shift);
        self.stale = true;
    }

    pub fn disable_pull_ups(&mut self, disabled: bool) {
        self.pull_ups_disabled = disabled;
        self.stale = true;
    }

    pub fn set_override(&mut self, function: Function, pin: Pin, with: Override) {
        let (value, direction) = match with {
            Override::None => (None, None),
            Override::Value(high) => (Some(high), None),
            Override::Output(high) => (Some(high), Some(true)),
            Override::Input => (None, Some(false)),
        };
        let old = self.overrides[function as usize];
        let with_bit = |bits, bit| merge(bits, pin.mask(), all(bit));
        let new = Overrides {
            sets_value: with_bit(old.sets_value, value.is_some()),
            value: with_bit(old.value, value == Some(true)),
            sets_direction: with_bit(old.sets_direction, direction.is_some()),
            direction: with_bit(old.direction, direction == Some(true)),
        };
        self.overrides[function as usize] = new;
        self.stale |= new != old;
    }

    /// Returns what the chip now drives, if that differs from the last time.
    #[inline]
    pub fn take_change(&mut self) -> Option<Drives> {
        if !std::mem::take(&mut self.stale) {
            return None;
        }
        let (mut output, mut value) = (self.direction, self.port);
        for (function, overrides) in self.overrides.iter().enumerate() {
            output = merge(output, overrides.sets_direction, overrides.direction);
            value = merge(value, overrides.sets_value, overrides.value);
            if function == Function::CompareC as usize {
                // "Output Compare Modulator": PORT chooses between OR and AND.
                let other = self.overrides[Function::Compare as usize];
                let modulated = merge(
                    other.value & overrides.value,
                    self.port,
                    other.value | overrides.value,
                );
                value = merge(value, other.sets_value & overrides.sets_value, modulated);
            }
        }
        let pulled_up = self.port & !all(self.pull_ups_disabled);
        let drives = Drives {
            output,
            up: merge(pulled_up, output, value),
        };
        (std::mem::replace(&mut self.published, drives) != drives).then_some(drives)
    }

    /// Returns what the pin reads, if that has changed.
    pub fn set_level(&mut self, pin: Pin, level: Level, now: Instant) -> Option<bool> {
        self.levels[pin.index()] = level;
        self.floating = merge(self.floating, pin.mask(), all(level == Level::Floating));
        let high = level
            .logic()
            .filter(|&high| high != (self.high & pin.mask() != 0))?;
        if self.last_change.0 != now {
            self.last_change = (now, self.high);
        }
        self.high ^= pin.mask();
        (self.disabled & pin.mask() == 0).then_some(high)
    }

    pub fn disable_inputs(&mut self, pins: PinSet) {
        self.disabled = pins.0;
    }

    /// Returns whether DDRx makes the pin an output, whatever overrides it.
    pub fn is_output(&self, pin: Pin) -> bool {
        self.direction & pin.mask() != 0
    }

    pub fn floating_of_port(&self, letter: u8) -> u8 {
        ((self.floating & !self.disabled) >> Pin::new(letter, 0).index()) as u8
    }

    pub fn level(&self, pin: Pin) -> Level {
        self.levels[pin.index()]
    }

    pub fn is_high(&self, pin: Pin) -> bool {
        self.high & !self.disabled & pin.mask() != 0
    }

    /// Returns what PINx reads. "Reading the Pin Value": a level takes a cycle to pass the
    /// synchroniser into PINx.
    pub fn synchronised_inputs(&self, letter: u8, now: Instant) -> u8 {
        let high = if self.last_change.0 == now {
            self.last_change.1
        } else {
            self.high
        };
        ((high & !self.disabled) >> Pin::new(letter, 0).index()) as u8
    }
}
