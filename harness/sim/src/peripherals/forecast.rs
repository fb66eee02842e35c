//! What a timer's register will read for a while, so that a loop that polls it need not ask each time.

use crate::time::{Instant, Span};

/// It holds only until the next event or write to a peripheral.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ramp {
    /// Of the present tick, the cycles that have passed.
    pub phase: u64,
    /// A tick is two to this power cycles.
    pub power: u32,
    /// What each tick adds, wrapping.
    pub step: u8,
    /// How many of the coming ticks do no more than that.
    pub ticks: u16,
}

/// The default one tells nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forecast {
    address: u16,
    value: u8,
    step: u8,
    power: u32,
    /// When the tick that gave `value` began. It may have wrapped below zero.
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
