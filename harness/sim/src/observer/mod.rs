//! Defines the one way to observe the core. Fault checks and backtraces are built on it.
//!
//! Both cores give an observer the same events. Addresses in flash are in bytes.

mod breakpoints;
mod dispatch;
mod monitor;
mod run_counts;
mod trace;

use std::ops::{Range, RangeInclusive};

pub(crate) use self::breakpoints::Breakpoints;
pub(crate) use self::dispatch::Observers;
pub(crate) use self::monitor::FaultMonitor;
pub use self::run_counts::RunCounts;
pub use self::trace::Replay;
pub(crate) use self::trace::{OpenRange, TraceEntry};
use crate::fault::FaultKind;
use crate::raw::Core;
use crate::time::{Instant, Span};

/// Describes something that the core has just done. `stack` is the stack pointer afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Event {
    /// The instructions that ran in turn, in this time. How execution is cut into ranges means
    /// nothing. A jump to itself may have run many times.
    Executed {
        range: Range<u32>,
        time: Span,
    },
    Call {
        site: u32,
        target: u32,
        stack: u16,
    },
    /// A function or an interrupt handler returned.
    Return {
        site: u32,
        target: u32,
        stack: u16,
    },
    Interrupt {
        vector: u8,
        interrupted: u32,
        stack: u16,
        /// Gives the time from the request to the first instruction of the vector.
        latency: Span,
    },
    /// An iteration of a loop begins that will be the same so many times. Its events come once, and
    /// then [`Event::Repeated`].
    Repeating {
        times: u64,
    },
    /// The iteration has ended, and the rest of its repetitions have taken this time.
    Repeated {
        time: Span,
    },
    /// The core slept, or was waking, for this long.
    Slept {
        time: Span,
    },
    /// The chip was reset.
    Reset,
    /// The core pushed, or wrote the stack pointer. Its two halves count as one write.
    StackPointer {
        site: u32,
        stack: u16,
    },
    /// Execution has arrived at a breakpoint, whose instruction has not run yet.
    Breakpoint {
        address: u32,
    },
}

/// Selects which events an observer gets. The fewer, the faster the core runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TraceLevel {
    /// The observer gets the events of `Flow`, but a loop that waits without changing anything may
    /// be shown only once, and events in the [unwatched range](Observer::unwatched_sp_range) of the stack
    /// may be left out.
    Sparse,
    /// The observer gets every event but [`Event::Executed`].
    Flow,
    /// The observer gets every event.
    Instructions,
}

/// Watches a running core.
pub trait Observer {
    /// Returns which events it needs. It is asked as a run begins.
    fn trace_level(&self) -> TraceLevel;

    /// Returns the stack pointers at which no call, return or push can currently make it fail.
    /// Events within this range may arrive a little late, and [`CoreView`] can then be asked only
    /// for the time.
    fn unwatched_sp_range(&self) -> RangeInclusive<u16> {
        0..=u16::MAX
    }

    /// Handles the events of a stretch of code that has just run, as [`Observer::observe`] does one by
    /// one. It exists so that each observer has a copy of the loop, with no call for each event.
    fn observe_trace(&mut self, replay: Replay<'_>) -> Result<(), (FaultKind, u32)> {
        replay.run(self)
    }

    /// Handles one event. An error stops the chip, and becomes its fault.
    fn observe(&mut self, event: &Event, core: CoreView<'_>) -> Result<(), FaultKind>;
}

/// Lets an observer read the core, without side effects.
#[derive(Clone, Copy)]
pub struct CoreView<'a>(pub(crate) &'a Core);

impl CoreView<'_> {
    /// Returns the time just after the event.
    #[inline]
    pub fn now(self) -> Instant {
        self.0.now()
    }

    /// Returns two bytes of data space, the low one first. The registers are at 0 to 31.
    pub fn data_word(self, address: u16) -> u16 {
        self.0.get_word(address)
    }

    /// Returns the byte address of the next instruction.
    #[inline]
    pub fn pc(self) -> u32 {
        self.0.pc()
    }

    /// Returns the stack pointer.
    pub fn stack(self) -> u16 {
        self.0.stack_pointer()
    }

    /// Returns the I flag. Only an observer of [`TraceLevel::Instructions`] can rely on it.
    #[inline]
    pub fn interrupts_enabled(self) -> bool {
        self.0.interrupts_enabled()
    }

    /// Returns the word at an address of flash.
    pub fn flash_word(self, address: u32) -> u16 {
        self.0.flash_word(address)
    }
}
