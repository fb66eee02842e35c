//! Holds the interpreter's seldom-used state, which is kept out of the host's registers.

use super::cursor::Cursor;
use super::flags::{Flags, UpperFlags};
use super::program::Ops;
use super::stats::FastCoreStats;
use super::trace::Trace;
use crate::fault::Crash;
use crate::observer::Observers;
use crate::peripherals::Peripherals;
use crate::peripherals::forecast::Forecast;
use crate::raw::{Core, IoMap, Machine, Memory, ReadKind};
use crate::time::Instant;

/// Tells why the interpreter returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// The deadline has come, or would come within the next superblock.
    Deadline,
    /// simavr must execute the next instruction.
    Slow,
    /// The next instruction needs single-step mode.
    SingleStep,
    /// A handler in an unoptimised build has finished, and the next must be called.
    Next,
    /// Execution is back at [`LoopProbe::anchor`].
    Anchor,
    /// An observer gave a fault, which is in [`ExecContext::crash`].
    Crashed,
}

/// Records a single-stepped stretch of execution, to find out whether it is a loop that changes
/// nothing.
#[derive(Default)]
pub(super) struct LoopProbe {
    /// Gives the word address at which the probe began. It is zero, which the fast core never
    /// reaches, while there is no probe.
    pub anchor: usize,
    /// Holds each address that a store has changed, with what it held before, oldest first.
    pub changes: Vec<(u16, u8)>,
}

/// Holds everything else that the interpreter needs during one call of `FastCore::run`.
pub(super) struct ExecContext<'a, 'o> {
    pub machine: &'a Machine<Peripherals>,
    pub core: &'a Core,
    pub ops: Ops<'a>,
    pub flash: &'a [u8],
    pub io_map: &'a IoMap,
    pub observers: Observers<'a, 'o>,
    pub probe: &'a mut LoopProbe,
    /// Lists addresses of RAM whose changes must be reported.
    pub watched: &'a [(u16, u8)],
    /// The first address and the length of the RAM that can be loaded without a check.
    pub loadable: (u16, u16),
    /// The first address and the length of the RAM that can be stored to without a check.
    pub storable: (u16, u16),
    pub address_bytes: u8,
    pub deadline: Instant,
    /// Whether an interrupt is waiting for the I flag. Nothing that the fast core does can
    /// change that.
    pub interrupt_pending: bool,
    /// Gives when the last instruction that set the I flag ended.
    pub interrupts_enabled_at: Instant,
    pub upper: UpperFlags,
    /// The lowest stack pointer at which no observer could give a fault, provided that it is clear of
    /// the heap. The range from here to `sp_max` lies within `storable`.
    pub sp_min: u16,
    /// The highest such stack pointer.
    pub sp_max: u16,
    pub brkval_address: Option<u16>,
    /// Gives the highest stack pointer that the external observer alone does not watch.
    pub unwatched_sp_max: u16,
    pub is_tracing: bool,
    pub trace: &'a mut Trace,
    /// Holds the cursor, the cycles left and the flags from the end of a slice.
    pub spilled: (Cursor<'a>, i64, Flags),
    /// Holds one forecast for even and one for odd addresses, so that a count and its flags both
    /// fit.
    pub forecasts: [Forecast; 2],
    pub crash: Option<Crash>,
    pub stats: &'a mut FastCoreStats,
    #[cfg(test)]
    pub coverage: &'a mut super::stats::Coverage,
}

impl ExecContext<'_, '_> {
    /// Reads an address outside RAM, as the instruction at word address `index` begins. Returns
    /// `None` if simavr must do it.
    #[inline(always)]
    pub fn read_register(
        &mut self,
        memory: &Memory,
        address: u16,
        index: usize,
        now: Instant,
    ) -> Option<u8> {
        match self.forecasts[usize::from(address % 2)].read(address, now) {
            Some(value) if self.probe.anchor == 0 => {
                #[cfg(test)]
                {
                    self.coverage.forecast_reads += 1;
                }
                memory[usize::from(address)].set(value);
                Some(value)
            }
            _ => self.read_register_slowly(memory, address, index, now),
        }
    }

    #[inline(never)]
    fn read_register_slowly(
        &mut self,
        memory: &Memory,
        address: u16,
        index: usize,
        now: Instant,
    ) -> Option<u8> {
        let reading = self.io_map.reading(address);
        if reading == ReadKind::Stored {
            return Some(memory[usize::from(address)].get());
        }
        // A counter changes with no event, so a loop that reads one proves nothing.
        if reading != ReadKind::Pins && (reading != ReadKind::Counter || self.probe.anchor != 0) {
            return None;
        }
        self.core.set_pc_and_time(2 * index as u32, now);
        let value = self.machine.read_without_event(address, reading);
        if reading == ReadKind::Counter
            && let Some(ramp) = self
                .machine
                .with(|peripherals, _| peripherals.ramp(address))
        {
            self.forecasts[usize::from(address % 2)] = Forecast::new(address, value, now, ramp);
        }
        memory[usize::from(address)].set(value);
        Some(value)
    }

    /// Returns whether storing this value has no effect but to change the byte.
    #[inline(never)]
    pub fn is_plain_store(&self, memory: &Memory, address: u16, value: u8) -> bool {
        let is_unchanged = memory[usize::from(address)].get() == value;
        match address.wrapping_sub(self.loadable.0) < self.loadable.1 {
            true => is_unchanged || self.watched.iter().all(|watched| watched.0 != address),
            false => self.io_map.is_plain_store(address, is_unchanged),
        }
    }
}
