//! Predicts what a timer's register will read for a while, so that a loop that polls it need not
//! ask each time.

use crate::time::{Instant, Span};

/// Describes how a counter's register moves from now on. It holds only until the next event or
/// write to a peripheral.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ramp {
    /// Counts the cycles of the current tick that have passed.
    pub phase: u64,
    /// A tick is two to this power cycles.
    pub power: u32,
    /// Gives what each tick adds, wrapping.
    pub step: u8,
    /// Counts the coming ticks that do nothing but add `step`.
    pub ticks: u16,
}

/// Predicts the value of one register until an instant. The default predicts nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forecast {
    address: u16,
    value: u8,
    step: u8,
    power: u32,
    /// Gives when the tick that gave `value` began. It may have wrapped below zero.
    origin: u64,
    until: Instant,
}

impl Forecast {
    pub fn new(address: u16, value: u8, now: Instant, ramp: Ramp) -> Self {
        Self {
            address,
            value,
            step: ramp.step,
            power: ramp.power,
            origin: now.0.wrapping_sub(ramp.phase),
            until: now + Span(((u64::from(ramp.ticks) + 1) << ramp.power) - ramp.phase),
        }
    }

    #[inline(always)]
    pub fn read(&self, address: u16, now: Instant) -> Option<u8> {
        (address == self.address && now < self.until).then(|| {
            let ticks = now.0.wrapping_sub(self.origin) >> self.power;
            self.value
                .wrapping_add((ticks as u8).wrapping_mul(self.step))
        })
    }
}
