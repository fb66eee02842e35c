//! Accesses I/O registers from the fast core, which calls the peripherals itself.

use super::context::ExecContext;
use crate::peripherals::StreamAccess;
use crate::peripherals::forecast::Forecast;
use crate::raw::{Memory, ReadKind};
use crate::time::{Instant, Span};

/// Places the instruction that makes an access.
///
/// It fits two of the host's registers. An argument on a handler's stack would keep the handler from
/// ending in a jump.
#[derive(Clone, Copy)]
pub(super) struct Site {
    begins: Instant,
    /// Holds its word address, above a byte with its cycles.
    place: u32,
}

impl Site {
    #[inline(always)]
    pub fn new(index: usize, begins: Instant, cycles: u8) -> Self {
        Self {
            begins,
            place: (index as u32) << 8 | u32::from(cycles),
        }
    }

    /// Returns its byte address.
    fn address(self) -> u32 {
        2 * (self.place >> 8)
    }

    fn ends(self) -> Instant {
        Instant(self.begins.0.wrapping_add((self.place & 0xFF).into()))
    }
}

impl ExecContext<'_, '_> {
    /// Reads an address outside RAM, if that needs no call.
    #[inline(always)]
    pub fn peek_register(&mut self, memory: &Memory, address: u16, now: Instant) -> Option<u8> {
        if self.io_map.is_plain_read(address) {
            return Some(memory[usize::from(address)].get());
        }
        let (value, stays) = self.forecasts.read(address, now)?;
        #[cfg(test)]
        {
            self.coverage.forecast_reads += 1;
        }
        self.stable_for = self.stable_for.min(stays);
        memory[usize::from(address)].set(value);
        Some(value)
    }

    /// Reads an address that [`Self::peek_register`] could not. Returns `None` if simavr must.
    #[inline(never)]
    pub fn read_register(&mut self, memory: &Memory, address: u16, site: Site) -> Option<u8> {
        let value = match self.io_map.reading(address) {
            ReadKind::Pins => self.read_pins(address, site),
            ReadKind::Counter => self.read_counter(address, site),
            // SBIC and SBIS cannot tell how long they take before they have read.
            ReadKind::Status | ReadKind::Handled if site.ends() > site.begins => self
                .try_stream(memory, address, None, site)
                .or_else(|| self.read_model(address, site)),
            _ => None,
        }?;
        memory[usize::from(address)].set(value);
        Some(value)
    }

    #[inline(never)]
    fn read_pins(&mut self, address: u16, site: Site) -> Option<u8> {
        self.core.set_pc_and_time(site.address(), site.begins);
        let (value, until) = self
            .machine
            .with(|peripherals, core| peripherals.poll_pins(core, address))?;
        self.stable_for = self.stable_for.min(until - site.begins);
        Some(value)
    }

    #[inline(never)]
    fn read_counter(&mut self, address: u16, site: Site) -> Option<u8> {
        let now = site.begins;
        self.core.set_pc_and_time(site.address(), now);
        let (value, ramp) = self
            .machine
            .with(|peripherals, core| peripherals.poll_counter(core, address));
        if let Some(ramp) = ramp {
            self.forecasts.set(Forecast::new(address, value, now, ramp));
        }
        let stays = self
            .forecasts
            .read(address, now)
            .map_or(Span::ZERO, |read| read.1);
        self.stable_for = self.stable_for.min(stays);
        Some(value)
    }

    #[inline(never)]
    fn read_model(&mut self, address: u16, site: Site) -> Option<u8> {
        self.core.set_pc_and_time(site.address(), site.begins);
        if self.io_map.reading(address) == ReadKind::Status {
            let (value, until) = self
                .machine
                .with(|peripherals, core| peripherals.poll_status(core, address));
            self.forecasts
                .set(Forecast::constant(address, value, until));
            self.stable_for = self.stable_for.min(until - site.begins);
            return Some(value);
        }
        if self.probe.anchor != 0 {
            return None;
        }
        let (value, horizon) = self
            .machine
            .with(|peripherals, core| peripherals.read_through(core, address, site.ends()));
        self.after_access(horizon);
        Some(value)
    }

    /// Offers an access to a peripheral that streams. No loop is skipped on the strength of it.
    #[inline(always)]
    fn try_stream(
        &mut self,
        memory: &Memory,
        address: u16,
        written: Option<u8>,
        site: Site,
    ) -> Option<u8> {
        let access = &mut StreamAccess {
            address,
            written,
            begins: site.begins,
            ends: site.ends(),
            forecasts: &mut self.forecasts,
        };
        let (value, horizon) = self.machine.handler().try_stream(memory, access)?;
        (self.stable_for, self.is_rescheduled) = (Span::ZERO, horizon < self.horizon);
        Some(value)
    }

    /// Returns whether a store to RAM changes no byte that is watched.
    #[inline(always)]
    pub fn is_unwatched_store(&self, memory: &Memory, address: u16, value: u8) -> bool {
        memory[usize::from(address)].get() == value
            || self.watched.iter().all(|watched| watched.0 != address)
    }

    /// Writes to a port, if that only inverts plain outputs in an instruction that ends then.
    #[inline(never)]
    pub fn try_write_port(
        &mut self,
        memory: &Memory,
        address: u16,
        value: u8,
        ends: Instant,
    ) -> bool {
        let Some(horizon) = self
            .machine
            .handler()
            .try_write_port(memory, address, value, ends)
        else {
            return false;
        };
        self.is_rescheduled = horizon < self.horizon;
        true
    }

    /// Writes to a peripheral. Returns false if simavr must.
    #[inline(never)]
    pub fn write_register(&mut self, memory: &Memory, address: u16, value: u8, site: Site) -> bool {
        if self.probe.anchor != 0 {
            return self.ignores_write(address, value);
        }
        if self
            .try_stream(memory, address, Some(value), site)
            .is_none()
        {
            self.write_model(address, value, site);
        }
        true
    }

    #[inline(never)]
    fn ignores_write(&self, address: u16, value: u8) -> bool {
        self.machine
            .with(|peripherals, core| peripherals.ignores_write(core, address, value))
    }

    #[inline(never)]
    fn write_model(&mut self, address: u16, value: u8, site: Site) {
        self.core.set_pc_and_time(site.address(), site.begins);
        let horizon = self
            .machine
            .with(|peripherals, core| peripherals.write_through(core, address, value, site.ends()));
        self.after_access(horizon);
    }

    /// Takes note of what an access may have changed. The core may now run to `horizon`.
    #[inline(always)]
    fn after_access(&mut self, horizon: Instant) {
        self.forecasts.clear();
        self.stable_for = Span::ZERO;
        self.interrupt_pending = self.core.has_pending_vector();
        let is_interrupted =
            self.interrupt_pending && self.upper.t_and_i & super::flags::SREG_I != 0;
        self.is_rescheduled = horizon < self.horizon || is_interrupted;
    }
}
