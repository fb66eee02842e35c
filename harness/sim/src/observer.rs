//! The one way to observe the core. Fault checks and backtraces are built on it.
//!
//! Both cores tell an observer the same. Addresses in flash are in bytes.

use std::ops::{Range, RangeInclusive};

use crate::monitor::FaultMonitor;
use crate::raw::Core;
use crate::{FaultKind, Instant, Span};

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

/// The guard, which is always there, and whoever else watches.
pub(crate) struct Observers<'a, 'o> {
    pub monitor: &'a mut FaultMonitor,
    external: Option<&'a mut (dyn Observer + 'o)>,
    pub detail: Detail,
    pub traces_instructions: bool,
}

impl<'a, 'o> Observers<'a, 'o> {
    pub fn new(
        monitor: &'a mut FaultMonitor,
        external: Option<&'a mut (dyn Observer + 'o)>,
    ) -> Self {
        let detail = external
            .as_ref()
            .map_or(Detail::Novelties, |external| external.detail());
        Self {
            monitor,
            external,
            detail,
            traces_instructions: detail == Detail::Instructions,
        }
    }

    pub fn has_external(&self) -> bool {
        self.external.is_some()
    }

    #[inline(always)]
    pub fn notify(&mut self, event: &Event, core: &Core) -> Result<(), FaultKind> {
        self.monitor.observe(event, CoreView(core))?;
        self.notify_external(event, core)
    }

    #[inline(always)]
    pub fn notify_external(&mut self, event: &Event, core: &Core) -> Result<(), FaultKind> {
        self.external
            .as_mut()
            .map_or(Ok(()), |external| external.observe(event, CoreView(core)))
    }

    pub fn unwatched_sp_range(&self) -> (u16, u16) {
        self.external
            .as_ref()
            .map_or((0, u16::MAX), |external| external.dull_stack().into_inner())
    }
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

/// A set of addresses in flash, which is asked once for each instruction.
#[derive(Clone, Default)]
pub(crate) struct Breakpoints(Vec<u64>);

impl FromIterator<u32> for Breakpoints {
    fn from_iter<I: IntoIterator<Item = u32>>(addresses: I) -> Self {
        let mut breakpoints = Self::default();
        addresses
            .into_iter()
            .for_each(|address| breakpoints.insert(address));
        breakpoints
    }
}

impl Breakpoints {
    pub fn insert(&mut self, address: u32) {
        let word = address as usize / 2;
        self.0.resize(self.0.len().max(word / 64 + 1), 0);
        self.0[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub fn contains(&self, address: u32) -> bool {
        let word = address as usize / 2;
        self.0
            .get(word / 64)
            .is_some_and(|bits| bits >> (word % 64) & 1 != 0)
    }
}
