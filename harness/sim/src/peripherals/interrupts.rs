//! Models the datasheet's "Reset and Interrupt Handling": a vector is pending exactly while it is
//! enabled and its flag is set or its condition holds.
//!
//! simavr decides once, when the flag is raised. So enabling an interrupt whose flag is already set
//! does nothing there, and clearing a flag leaves its entry in the queue.

use super::Io;
use crate::raw::Core;
use crate::time::Instant;

/// Holds the state of interrupt requests that no register shows.
#[derive(Clone)]
pub(super) struct Interrupts {
    /// Holds vectors that are requested by a condition with no flag, such as a low level.
    held: u64,
    /// Holds vectors whose flag has gone from clear to set. The ADC can be triggered by some.
    risen: u64,
    /// Gives the instant at which each pending vector became pending.
    since: [Instant; 64],
}

impl Default for Interrupts {
    fn default() -> Self {
        Self {
            held: 0,
            risen: 0,
            since: [Instant::NEVER; 64],
        }
    }
}

impl Interrupts {
    /// Brings simavr's queue into line with the registers.
    #[inline]
    pub fn refresh(&mut self, core: &Core, vector: u8, now: Instant) {
        let bits = core.vector_bits(vector);
        let requested = core.is_set(bits.flag) || self.held >> vector & 1 != 0;
        let is_pending = requested && core.is_set(bits.enable);
        if core.set_pending(vector, is_pending) && is_pending {
            self.since[usize::from(vector)] = now;
        }
    }

    pub fn pending_since(&self, vector: u8) -> Instant {
        self.since[usize::from(vector)]
    }

    pub fn take_risen(&mut self) -> u64 {
        std::mem::take(&mut self.risen)
    }
}

impl Io<'_> {
    /// Sets or clears a vector's flag.
    #[inline]
    pub fn set_flag(&mut self, vector: u8, set: bool) {
        let flag = self.core.vector_bits(vector).flag;
        if self.core.is_set(flag) != set {
            self.core.set_bit(flag, set);
            self.shared.interrupts.risen |= u64::from(set) << vector;
            self.shared
                .interrupts
                .refresh(self.core, vector, self.chip_time);
        }
    }

    /// Sets whether a vector with no flag is requested by its condition.
    pub fn hold_request(&mut self, vector: u8, holds: bool) {
        let interrupts = &mut self.shared.interrupts;
        interrupts.held = interrupts.held & !(1 << vector) | u64::from(holds) << vector;
        interrupts.refresh(self.core, vector, self.chip_time);
    }

    /// Handles a write to a register of flags, each of which a one clears.
    pub fn clear_flags(&mut self, address: u16, ones: u8) {
        self.core.set(address, self.core.get(address) & !ones);
    }
}
