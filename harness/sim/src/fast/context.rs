//! What the interpreter seldom needs, kept out of the host's registers.

use super::cursor::Cursor;
use super::flags::{Flags, UpperFlags};
use super::program::Ops;
use super::trace::Trace;
use crate::fault::Crash;
use crate::observer::Observers;
use crate::peripherals::Peripherals;
use crate::peripherals::forecast::Forecast;
use crate::raw::{Core, IoMap, Machine, Memory, ReadKind};
use crate::time::Instant;

/// Why the interpreter returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// The deadline has come, or would within the next run.
    Deadline,
    /// The next instruction is for simavr.
    Slow,
    /// The next instruction is for the careful mode.
    SingleStep,
    /// Nothing: an unoptimised handler has done its part.
    Next,
    /// It is back at [`LoopProbe::anchor`].
    Anchor,
    /// See [`ExecContext::crash`].
    Crashed,
}

/// A stretch that is run to see whether it is a loop that changes nothing.
#[derive(Default)]
pub(super) struct LoopProbe {
    /// A word address. Zero, which nothing fast leads to, while there is no trial.
    pub anchor: usize,
    /// Each address that a store has changed, with what it held before, oldest first.
    pub changes: Vec<(u16, u8)>,
}

pub(super) struct ExecContext<'a, 'o> {
    pub machine: &'a Machine<Peripherals>,
    pub core: &'a Core,
    pub ops: Ops<'a>,
    pub flash: &'a [u8],
    pub io_map: &'a IoMap,
    pub observers: Observers<'a, 'o>,
    pub probe: &'a mut LoopProbe,
    /// Addresses of RAM whose changes must be reported.
    pub watched: &'a [(u16, u8)],
    /// The first address and the number of bytes that need no check, to load and to store.
    pub loadable: (u16, u16),
    pub storable: (u16, u16),
    pub address_bytes: u8,
    pub deadline: Instant,
    /// Whether an interrupt waits for the I flag. Nothing that the fast core does can change that.
    pub interrupt_pending: bool,
    /// When the last instruction that set the I flag ended.
    pub interrupts_enabled_at: Instant,
    pub upper: UpperFlags,
    /// The stack pointers to which neither the guard nor an outside observer could object, if they
    /// are clear of the heap. They are within `storable`.
    pub sp_min: u16,
    pub sp_max: u16,
    pub brkval_address: Option<u16>,
    /// The ceiling of the outside observer alone.
    pub unwatched_sp_max: u16,
    pub is_tracing: bool,
    pub trace: &'a mut Trace,
    /// The cursor, the cycles left and the flags, as a chain ended.
    pub spilled: (Cursor<'a>, i64, Flags),
    /// For an even and an odd address: a count and its flags.
    pub forecasts: [Forecast; 2],
    pub crash: Option<Crash>,
}

impl ExecContext<'_, '_> {
    /// Reads below RAM, or beyond it, as the instruction at `index` begins. `None` leaves it to simavr.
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

    /// Whether storing this is no more than that.
    #[inline(never)]
    pub fn is_plain_store(&self, memory: &Memory, address: u16, value: u8) -> bool {
        let is_unchanged = memory[usize::from(address)].get() == value;
        match address.wrapping_sub(self.loadable.0) < self.loadable.1 {
            true => is_unchanged || self.watched.iter().all(|watched| watched.0 != address),
            false => self.io_map.is_plain_store(address, is_unchanged),
        }
    }
}
