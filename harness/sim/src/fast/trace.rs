//! Traces execution for an observer that wants every event.
//!
//! A slice only records where it jumped and pushed. The events are made from those entries when it
//! ends.

use super::context::{ExecContext, Exit};
use super::threaded::MAX_SLICE_CYCLES;
use crate::fault::Crash;
use crate::isa::decode::Mnemonic;
use crate::observer::{Event, TraceLevel};
use crate::time::Instant;

/// Gives the most entries that a slice can record. Each is for an instruction of at least two
/// cycles, except for writes to the stack pointer.
const CAPACITY: usize = 2 * MAX_SLICE_CYCLES as usize;

/// Records one jump, call, return or push.
#[derive(Clone, Copy, Default)]
pub(super) struct TraceEntry {
    /// The word addresses of the instruction and of the one that ran next.
    pub site: u32,
    pub next: u32,
    /// Counts the cycles from the instruction's end to the deadline.
    pub cycles_left: i32,
    pub stack: u16,
    pub mnemonic: Mnemonic,
}

/// Holds the entries of the current slice.
#[derive(Default)]
pub(super) struct Trace {
    entries: Vec<TraceEntry>,
    count: usize,
}

impl Trace {
    pub fn allocate(&mut self) {
        self.entries.resize(CAPACITY, TraceEntry::default());
    }

    #[inline(always)]
    pub fn record(&mut self, record: TraceEntry) {
        if let Some(slot) = self.entries.get_mut(self.count) {
            *slot = record;
        }
        self.count += 1;
    }
}

impl ExecContext<'_, '_> {
    /// Sets the stack limits for a slice, and returns the address and time at which it begins.
    pub fn begin_slice(&mut self) -> (u32, Instant) {
        let (unwatched, (unchecked, brkval_address)) = (
            self.observers.unwatched_sp_range(),
            self.observers.monitor.unchecked_sp_range(),
        );
        (self.sp_min, self.sp_max) = (
            unwatched.0.max(unchecked.0).max(self.storable.0),
            unwatched.1.min(unchecked.1),
        );
        (self.brkval_address, self.unwatched_sp_max) = (brkval_address, unwatched.1);
        (self.core.pc(), self.core.now())
    }

    /// Counts a slice and replays its trace. Returns `Some` if an observer then gave a fault.
    #[inline]
    pub fn end_slice(&mut self, began: (u32, Instant)) -> Option<Exit> {
        self.stats.threaded.0 += self.core.now().0 - (began.1).0;
        if self.is_tracing {
            self.crash = self.replay_trace(began).err();
        }
        self.crash.map(|_| Exit::Crashed)
    }

    /// Gives the external observer the events of the slice that has just ended.
    fn replay_trace(&mut self, (mut start, mut began): (u32, Instant)) -> Result<(), Crash> {
        use Mnemonic::{Call, Icall, OutStack, Push, Rcall, Reserve, Ret, Reti};
        let (core, traces_instructions) = (
            self.core,
            self.observers.trace_level == TraceLevel::Instructions,
        );
        let (end, ended) = (core.pc(), core.now());
        let count = std::mem::take(&mut self.trace.count);
        for &TraceEntry {
            site,
            next,
            cycles_left,
            stack,
            mnemonic,
        } in &self.trace.entries[..count]
        {
            let (site, target, now) = (
                2 * site,
                2 * next,
                Instant(self.deadline.0.wrapping_add_signed((-cycles_left).into())),
            );
            core.set_pc_and_time(target, now);
            let mut notify = |event| {
                self.observers
                    .notify_external(&event, core)
                    .map_err(|kind| (kind, site))
            };
            if traces_instructions {
                notify(Event::Executed {
                    range: start..site + 2 * mnemonic.words() as u32,
                    time: now - began,
                })?;
            }
            match mnemonic {
                Call | Rcall | Icall => notify(Event::Call {
                    site,
                    target,
                    stack,
                })?,
                Ret | Reti => notify(Event::Return {
                    site,
                    target,
                    stack,
                })?,
                Push | Reserve | OutStack => notify(Event::StackPointer { site, stack })?,
                _ => {}
            }
            (start, began) = (target, now);
        }
        core.set_pc_and_time(end, ended);
        match traces_instructions && ended > began {
            true => self
                .observers
                .notify_external(
                    &Event::Executed {
                        range: start..end,
                        time: ended - began,
                    },
                    core,
                )
                .map_err(|kind| (kind, start)),
            false => Ok(()),
        }
    }
}
