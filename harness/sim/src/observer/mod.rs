//! The one way to observe the core. Fault checks and backtraces are built on it.
//!
//! Both cores tell an observer the same. Addresses in flash are in bytes.

mod breakpoints;
mod dispatch;
mod monitor;

use std::ops::{Range, RangeInclusive};

pub(crate) use self::breakpoints::Breakpoints;
pub(crate) use self::dispatch::Observers;
pub(crate) use self::monitor::FaultMonitor;
use crate::fault::FaultKind;
use crate::raw::Core;
use crate::time::{Instant, Span};

/// Something that the core has just done. `stack` is the stack pointer afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Event {
    /// These instructions ran in turn, in this time. How a run is cut into ranges means nothing.
    /// A jump to itself may have run many times.
    Executed {
        range: Range<u32>,
        time: Span,
    },
    Call {
        site: u32,
        target: u32,
        stack: u16,
    },
    /// From a function or from an interrupt.
    Return {
        site: u32,
        target: u32,
        stack: u16,
    },
    Interrupt {
        vector: u8,
        interrupted: u32,
        stack: u16,
        /// From the request to the first instruction of the vector.
        latency: Span,
    },
    /// It slept, or was waking, for this long.
    Slept {
        time: Span,
    },
    /// The chip was reset.
    Reset,
    /// A push, or a write to the stack pointer. Its two halves count as one write.
    StackPointer {
        site: u32,
        stack: u16,
    },
    /// Execution has arrived at a breakpoint, whose instruction has not run yet.
    Breakpoint {
        address: u32,
    },
}

/// How much an observer is told. The less, the faster the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// As `Flow`, but a loop that waits without changing anything may be shown only once, and
    /// events with a [dull stack](Observer::dull_stack) may be left out.
    Novelties,
    /// Every event but [`Event::Executed`].
    Flow,
    /// Every event.
    Instructions,
}

/// Watches a running core.
pub trait Observer {
    /// Asked as a run begins.
    fn detail(&self) -> Detail;

    /// The stack pointers at which no call, return or push can make it fail, as things stand. Of
    /// those it may be told a little late, when [`CoreView`] can be asked only for the time.
    fn dull_stack(&self) -> RangeInclusive<u16> {
        0..=u16::MAX
    }

    /// An error stops the chip, as its fault.
    fn observe(&mut self, event: &Event, core: CoreView<'_>) -> Result<(), FaultKind>;
}

/// What an observer may look at. Looking changes nothing.
#[derive(Clone, Copy)]
pub struct CoreView<'a>(pub(crate) &'a Core);

impl CoreView<'_> {
    /// The time just after the event.
    pub fn now(self) -> Instant {
        self.0.now()
    }

    /// Two bytes of data space, the low one first. The registers are at 0 to 31.
    pub fn data_word(self, address: u16) -> u16 {
        self.0.get_word(address)
    }

    /// The byte address of the next instruction.
    pub fn pc(self) -> u32 {
        self.0.pc()
    }

    /// The stack pointer.
    pub fn stack(self) -> u16 {
        self.0.stack_pointer()
    }

    /// The I flag. Only an observer of [`Detail::Instructions`] can rely on it.
    pub fn interrupts_enabled(self) -> bool {
        self.0.interrupts_enabled()
    }

    /// The word at an address of flash.
    pub fn flash_word(self, address: u32) -> u16 {
        self.0.flash_word(address)
    }
}
