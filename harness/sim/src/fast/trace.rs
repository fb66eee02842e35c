//! Traces execution, for the counts of runs and for an observer that wants every event.

use super::context::{ExecContext, Exit};
use super::cpu::{Cpu, Flow, SINGLE_STEP, TRACING};
use super::cursor::Cursor;
use super::flags::SREG_I;
use super::threaded::MAX_SLICE_CYCLES;
use crate::isa::decode::Mnemonic;
use crate::observer::{CoreView, OpenRange, Replay, TraceEntry};
use crate::time::Instant;

/// Gives the most entries that a slice can record. No instruction records more
/// entries than it takes cycles.
const CAPACITY: usize = 2 * MAX_SLICE_CYCLES as usize;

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
    fn record(&mut self, record: TraceEntry) {
        if let Some(slot) = self.entries.get_mut(self.count) {
            *slot = record;
        }
        self.count += 1;
    }
}

impl<'a, const MODE: u8> Cpu<'_, 'a, '_, MODE> {
    /// Records a step at the word address `site` that ends now, if an observer needs that.
    #[inline(always)]
    fn record(&mut self, mnemonic: Mnemonic, (site, next): (usize, usize), value: u16, cycles: u8) {
        if MODE == TRACING && self.context.is_recording {
            let (site, next, cycles_left) =
                (site as u32, next as u32, self.cycles_left_now() as i32);
            self.context.trace.record(TraceEntry {
                site,
                next,
                cycles_left,
                value,
                mnemonic,
                cycles,
            });
        }
    }

    /// Traces the jump, call or return at `from`, which has finished.
    #[inline(always)]
    pub fn trace_jump(&mut self, mnemonic: Mnemonic, from: Cursor<'a>) {
        if MODE == TRACING {
            let (site, next) = (from.index(self.context.ops), self.pc());
            self.context
                .observers
                .run_counts
                .leap(site + mnemonic.words(), next, 1);
            self.record(mnemonic, (site, next), self.stack(), 0);
        }
    }

    /// Traces the push or the write of the stack pointer at `from`, which has finished.
    #[inline(always)]
    pub fn trace_stack(&mut self, mnemonic: Mnemonic, from: Cursor<'a>) {
        self.record(
            mnemonic,
            (from.index(self.context.ops), self.pc()),
            self.stack(),
            0,
        );
    }

    /// Traces iterations that have just been skipped, of the delay loop of so many words that begins here.
    #[inline(always)]
    pub fn trace_delay(&mut self, words: usize, iterations: u16, period: u8) {
        if MODE == TRACING && iterations > 0 {
            let head = self.pc();
            self.context
                .observers
                .run_counts
                .leap(head + words, head, iterations.into());
            self.record(
                Mnemonic::CountDown,
                (head, head + words),
                iterations,
                period,
            );
        }
    }

    /// Traces iterations that have just been skipped, of the polling loop that begins here.
    #[inline(always)]
    pub fn trace_polls(&mut self, iterations: u16, period: u8) {
        if MODE == TRACING && iterations > 0 {
            let head = self.pc();
            self.context.count_polls(head, iterations);
            self.record(Mnemonic::Poll, (head, head), iterations, period);
        }
    }

    /// Traces that the current instruction, of so many cycles, is about to change the I flag. An
    /// observer sees each range with the flag as it is at its end, so this one is a range by itself.
    #[inline(always)]
    pub fn trace_interrupt_flag(&mut self, is_set: bool, cycles: u8) -> Flow {
        let mnemonic = if is_set { Mnemonic::Sei } else { Mnemonic::Cli };
        // RETI ends its range as any jump does.
        self.record(
            mnemonic,
            (self.pc(), self.pc()),
            0,
            if cycles == 1 { 1 } else { 0 },
        );
        if MODE == SINGLE_STEP && self.context.observers.traces_instructions {
            self.close_range(self.site(), self.site())?;
            self.context.core.set_interrupt_flag(is_set);
        }
        Ok(())
    }

    /// Ends the straight code that is being single-stepped at a byte address, if anything needs that.
    /// The next begins at the cursor.
    #[inline(always)]
    pub fn close_range(&mut self, end: u32, site: u32) -> Flow {
        if !self.context.is_tracing {
            return Ok(());
        }
        let (next, now, range) = (self.site(), self.now(), self.context.open.start..end);
        self.context.observers.run_counts.add(&range, 1);
        if self.context.probe.anchor != 0 {
            self.context.probe.ranges.push(range);
        }
        match self.context.open.close(end, next, now) {
            Some(event) if self.context.observers.traces_instructions => self.notify(&event, site),
            _ => Ok(()),
        }
    }
}

/// Tells where a slice began.
#[derive(Clone, Copy)]
pub(super) struct SliceStart {
    range: OpenRange,
    interrupts_enabled: bool,
}

impl ExecContext<'_, '_> {
    /// Sets the stack limits for a slice, and returns where it begins.
    #[inline(always)]
    pub fn begin_slice(&mut self) -> SliceStart {
        let monitor = &*self.observers.monitor;
        let (unchecked, brkval_address) = monitor.unchecked_sp_range(CoreView(self.core));
        let unwatched = self.observers.unwatched_sp_range();
        (self.brkval_address, self.unwatched_sp_max) =
            (brkval_address, unwatched.1.min(unchecked.1));
        self.sp_min = unwatched.0.max(unchecked.0).max(self.storable.0);
        self.sp_max = self.unwatched_sp_max.min(monitor.innermost());
        SliceStart {
            range: OpenRange {
                start: self.core.pc(),
                began: self.core.now(),
            },
            interrupts_enabled: self.upper.t_and_i & SREG_I != 0,
        }
    }

    /// Counts a slice and replays its trace. Returns `Some` if an observer then gave a fault.
    #[inline(always)]
    pub fn end_slice(&mut self, start: SliceStart) -> Option<Exit> {
        self.stats.threaded.0 += self.core.now().0 - start.range.began.0;
        if self.is_tracing {
            self.end_trace(start);
        }
        self.crash.is_some().then_some(Exit::Crashed)
    }

    #[inline(never)]
    fn end_trace(&mut self, start: SliceStart) {
        let (first, end) = (start.range.start as usize / 2, self.core.pc() as usize / 2);
        self.observers.run_counts.leap(end, first, 1);
        if self.is_recording {
            // The jumps of a polling loop's last iteration must be in the same trace as its skip.
            self.last_poll.1 = Instant::ZERO;
            let count = std::mem::take(&mut self.trace.count);
            let replay = Replay {
                entries: &self.trace.entries[..count],
                core: self.core,
                open: start.range,
                deadline: self.deadline,
                traces_instructions: self.observers.traces_instructions,
                began_with_interrupts: start.interrupts_enabled,
            };
            self.crash = self.observers.replay(replay).err();
        }
    }

    /// Counts more iterations of the polling loop at `head`.
    #[inline(never)]
    fn count_polls(&mut self, head: usize, iterations: u16) {
        for &(from, to) in self.poll_jumps.get(&head).into_iter().flatten() {
            self.observers.run_counts.leap(from, to, iterations.into());
        }
    }
}
