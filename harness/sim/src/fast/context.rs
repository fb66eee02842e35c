//! Holds the interpreter's seldom-used state, which is kept out of the host's registers.

use std::ops::Range;
use std::sync::Arc;

use super::cursor::Cursor;
use super::flags::{Flags, UpperFlags};
use super::program::{Ops, Program};
use super::stats::FastCoreStats;
use super::trace::Trace;
use crate::fault::Crash;
use crate::observer::{Observers, OpenRange};
use crate::peripherals::Peripherals;
use crate::peripherals::forecast::Forecasts;
use crate::peripherals::{PortLog, SpiLog};
use crate::raw::{Core, IoMap, Machine};
use crate::time::{Instant, Span};

/// Stands for the address of the heap's end where there is no heap. It lies beyond RAM, which reads as zero.
pub(super) const NO_HEAP: u16 = 0xFFFE;

/// Tells why the interpreter returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// The deadline has come, or would come within the next superblock.
    Deadline,
    /// simavr must execute the next instruction.
    Slow,
    /// An access to a peripheral has brought an event forward, or raised an interrupt.
    Rescheduled,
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
    /// Holds the byte addresses of the straight code that has run, while runs are counted.
    pub ranges: Vec<Range<u32>>,
}

impl LoopProbe {
    /// Forgets what has run so far.
    pub fn clear(&mut self) {
        self.changes.clear();
        self.ranges.clear();
    }
}

/// Holds everything else that the interpreter needs during one call of `FastCore::run`.
pub(super) struct ExecContext<'a, 'o> {
    pub machine: &'a Machine<Peripherals>,
    pub core: &'a Core,
    pub ops: Ops<'a>,
    pub flash: &'a [u8],
    pub program: &'a Arc<Program>,
    #[cfg(native)]
    pub native: super::native::Links<'a>,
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
    /// Gives how far the core may run. An access to a peripheral can bring it forward.
    pub horizon: Instant,
    /// Gives when the outputs of logged writes should be taken. It need not be met exactly.
    pub outputs_due: Instant,
    /// At most one of these two logs is open at a time.
    pub port_log: &'a mut PortLog,
    pub spi_log: &'a mut SpiLog,
    /// Whether the watchdog is a model, which can be told of a WDR late.
    pub can_defer_wdr: bool,
    /// Gives when the last WDR ended.
    pub last_wdr: Instant,
    /// Whether the watchdog has yet to be told of that.
    pub owes_wdr: bool,
    /// Gives how far the present slice may run.
    pub deadline: Instant,
    /// Set by an access that has brought `horizon` forward.
    pub is_rescheduled: bool,
    /// Gives how long after each read in a loop's iteration the register is sure to read the same.
    pub stable_for: Span,
    /// Holds the head of the polling loop that was last entered, and when an iteration from there ends.
    pub last_poll: (Cursor<'a>, Instant),

    /// Whether an interrupt is waiting for the I flag.
    pub interrupt_pending: bool,
    /// Gives when the last instruction that set the I flag ended.
    pub interrupts_enabled_at: Instant,
    pub upper: UpperFlags,
    /// The lowest stack pointer at which no observer could give a fault, provided that it is clear of
    /// the heap. The range from here to `sp_max` lies within `storable`.
    pub sp_min: u16,
    /// The highest such stack pointer.
    pub sp_max: u16,
    /// Gives where the heap's end is kept, or [`NO_HEAP`].
    pub brkval_address: u16,
    /// Gives the highest stack pointer that needs no check, whichever calls are in progress.
    pub unwatched_sp_max: u16,
    /// Whether the handlers count their jumps.
    pub is_tracing: bool,
    /// Whether they also record them, for an observer.
    pub is_recording: bool,
    /// Holds the straight code that is being single-stepped.
    pub open: OpenRange,

    pub trace: &'a mut Trace,
    /// Holds the cursor, the cycles left and the flags from the end of a slice.
    pub spilled: (Cursor<'a>, i64, Flags),
    pub forecasts: Forecasts,
    pub crash: Option<Crash>,
    pub stats: &'a mut FastCoreStats,
    #[cfg(test)]
    pub coverage: &'a mut super::stats::Coverage,
}
