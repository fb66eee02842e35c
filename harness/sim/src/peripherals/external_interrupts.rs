//! Datasheet, "External Interrupts": INTn and the pin-change groups.
//!
//! simavr polls a low level every cycle, misses one that began before it was enabled, and stores
//! a write to EIFR as data.

use super::sleep::ClockDomain;
use super::{Io, Peripheral, Subscriptions};
use crate::device::PeripheralSpecs;
use crate::pin::Pin;

const PCIFR: u16 = 0x3B;
const EIFR: u16 = 0x3C;
/// EICRB follows, for INT4 to INT7.
const EICRA: u16 = 0x69;
const PCMSK0: u16 = 0x6B;

const LOW_LEVEL: u8 = 0;
const ANY_EDGE: u8 = 1;
const RISING_EDGE: u8 = 3;

#[derive(Clone)]
pub(super) struct ExternalInterrupts {
    specs: &'static PeripheralSpecs,
}

/// INTn is vector n + 1.
fn vector(line: usize) -> u8 {
    line as u8 + 1
}

fn sense(io: &Io<'_>, line: usize) -> u8 {
    io.core.get(EICRA + line as u16 / 4) >> (line % 4 * 2) & 3
}

impl ExternalInterrupts {
    pub fn new(specs: &'static PeripheralSpecs) -> Self {
        Self { specs }
    }

    fn update_levels(&self, io: &mut Io<'_>) {
        for (line, spec) in self.specs.external_interrupts.iter().enumerate() {
            let on_level = sense(io, line) == LOW_LEVEL;
            if on_level {
                io.set_flag(vector(line), false);
            }
            io.hold_request(vector(line), on_level && !io.shared.pads.is_high(spec.pin));
        }
    }
}

impl Peripheral for ExternalInterrupts {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        subscriptions.single_bits(EIFR);
        subscriptions.single_bits(PCIFR);
        for (line, spec) in self.specs.external_interrupts.iter().enumerate() {
            subscriptions.write(EICRA + line as u16 / 4);
            subscriptions.pin(spec.pin);
        }
        for &pin in self.specs.pin_change_groups.iter().flatten().flatten() {
            subscriptions.pin(pin);
        }
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        self.update_levels(io);
    }

    fn write(&mut self, io: &mut Io<'_>, address: u16, value: u8) {
        if matches!(address, EIFR | PCIFR) {
            io.clear_flags(address, value);
        } else {
            io.core.set(address, value);
            self.update_levels(io);
        }
    }

    fn pin_changed(&mut self, io: &mut Io<'_>, pin: Pin, high: bool) {
        let lines = self.specs.external_interrupts;
        if let Some(line) = lines.iter().position(|spec| spec.pin == pin) {
            let sees_edges = lines[line].asynchronous || io.shared.sleep.keeps(ClockDomain::Io);
            match sense(io, line) {
                LOW_LEVEL => io.hold_request(vector(line), !high),
                sense if sees_edges && (sense == ANY_EDGE || (sense == RISING_EDGE) == high) => {
                    io.set_flag(vector(line), true);
                }
                _ => {}
            }
        }
        for (group, pins) in self.specs.pin_change_groups.iter().enumerate() {
            let mask = io.core.get(PCMSK0 + group as u16);
            if mask != 0 && (0..8).any(|bit| mask >> bit & 1 != 0 && pins[bit] == Some(pin)) {
                // The groups' vectors follow those of the lines.
                io.set_flag(vector(lines.len() + group), true);
            }
        }
    }
}
