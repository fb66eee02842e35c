//! Implements the fast core: an interpreter of decoded flash, over simavr's memory.
//!
//! It calls the peripherals itself. For an instruction that could be a fault, or that acts on the
//! whole chip, it stops, and simavr's core runs that one at its exact cycle, with all its checks.
//!
//! A *superinstruction* is a common sequence that runs in one dispatch. A *superblock* is the code
//! from an instruction to the next unconditional jump, call or return. A *slice* is one unbroken
//! series of dispatches.

mod alu;
mod calls;
mod context;
mod cpu;
#[allow(unsafe_code)]
mod cursor;
mod delay_loop;
#[allow(unsafe_code)]
mod execute;
mod flags;
mod idle_loop;
mod io;
mod memory;
#[cfg(native)]
mod native;
mod poll_loop;
mod program;
mod program_cache;
#[allow(unsafe_code)]
mod single_step;
mod stats;
mod superinstructions;
#[allow(unsafe_code)]
mod threaded;
mod trace;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use self::cpu::{NORMAL, SINGLE_STEP, TRACING};
pub(crate) use self::program_cache::ProgramCache;
pub use self::stats::FastCoreStats;

use self::context::{ExecContext, Exit, LoopProbe};
use self::cursor::Cursor;
use self::idle_loop::IdleLoopDetector;
use self::program::{Instrumentation, Program};
use self::trace::Trace;
use crate::device::Device;
use crate::fault::Crash;
use crate::observer::{Breakpoints, Observers, OpenRange, TraceLevel};
use crate::peripherals::Peripherals;
use crate::peripherals::{PortLog, SpiLog};
use crate::raw::{IoMap, Machine};
use crate::time::{Instant, Span};

/// Tells when the fast core compiles code to the host's, if it has a native tier.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Compilation {
    Never,
    /// Another thread compiles what has run for long enough.
    #[default]
    WhenHot,
    /// The core compiles all code that it comes to, and waits for that.
    AtOnce,
}

/// Holds one chip's decoded program and the interpreter's scratch space. Nothing in it is state of
/// the chip, so it is neither saved nor restored.
pub(crate) struct FastCore {
    device: &'static Device,
    /// Holds the image's flash, and the programs that all chips share while they have not changed it.
    shared: (Arc<[u8]>, Arc<ProgramCache>),
    program: Option<Arc<Program>>,
    #[cfg(native)]
    native: native::Runtime,
    io_map: IoMap,
    ram: (u16, u16),
    idle_loops: IdleLoopDetector,
    probe: LoopProbe,
    port_log: Box<PortLog>,
    spi_log: Box<SpiLog>,
    can_defer_wdr: bool,
    trace: Trace,
    pub stats: FastCoreStats,
    #[cfg(test)]
    pub coverage: stats::Coverage,
}

impl FastCore {
    pub fn new(
        machine: &Machine<Peripherals>,
        device: &'static Device,
        flash: &Arc<[u8]>,
        programs: &Arc<ProgramCache>,
    ) -> Self {
        Self {
            device,
            shared: (Arc::clone(flash), Arc::clone(programs)),
            program: None,
            #[cfg(native)]
            native: native::Runtime::default(),
            io_map: machine.io_map(device.as2()),
            ram: (device.ram_start, device.ram_end - device.ram_start + 1),
            idle_loops: IdleLoopDetector::default(),
            probe: LoopProbe::default(),
            port_log: Box::default(),
            spi_log: Box::new(SpiLog::new(device)),
            can_defer_wdr: device.peripherals.is_some(),
            trace: Trace::default(),
            stats: FastCoreStats::default(),
            #[cfg(test)]
            coverage: Default::default(),
        }
    }

    #[cfg(test)]
    pub fn io_map(&self) -> &IoMap {
        &self.io_map
    }

    #[cfg_attr(not(native), expect(unused_variables))]
    pub fn set_compilation(&mut self, compilation: Compilation) {
        #[cfg(native)]
        self.native.set_compilation(compilation);
    }

    /// Drops the decoded program. Call it when the breakpoints have changed.
    pub fn invalidate_program(&mut self) {
        self.program = None;
    }

    /// Decodes flash again if self-programming or a restore has replaced it, or tracing has begun or
    /// ended.
    #[inline]
    pub fn prepare(
        &mut self,
        flash: &Arc<[u8]>,
        breakpoints: &Breakpoints,
        address_bytes: u8,
        observers: &Observers<'_, '_>,
    ) {
        let instrumentation = Instrumentation {
            counts: !observers.run_counts.is_empty(),
            records: observers.trace_level > TraceLevel::Sparse,
        };
        if self.program.as_ref().is_none_or(|program| {
            !Arc::ptr_eq(&program.flash, flash) || program.instrumentation != instrumentation
        }) {
            let decode = || {
                Program::new(
                    self.device,
                    flash,
                    breakpoints,
                    address_bytes,
                    instrumentation,
                )
            };
            self.program = Some(match Arc::ptr_eq(&self.shared.0, flash) {
                true => self.shared.1.get(breakpoints, instrumentation, decode),
                false => Arc::new(decode()),
            });
        }
    }

    /// Runs to the first instruction boundary at or after `horizon`, or until an access to a
    /// peripheral moves that. Returns true if it stopped at an instruction that simavr must run.
    ///
    /// `watched` is in the order of its addresses.
    pub fn run(
        &mut self,
        machine: &Machine<Peripherals>,
        horizon: Instant,
        watched: &[(u16, u8)],
        observers: Observers<'_, '_>,
    ) -> Result<bool, Crash> {
        let core = machine.core();
        let (interrupt_pending, in_shadow) =
            (core.has_pending_vector(), core.is_in_interrupt_shadow());
        let Some(program) = self
            .program
            .as_ref()
            .filter(|_| !(interrupt_pending && in_shadow))
        else {
            return Ok(true);
        };
        let unwatched = watched.last().map_or(0, |last| last.0 + 1 - self.ram.0);
        let (ops, is_tracing) = (program.ops(), program.instrumentation.traces());
        let is_recording = program.instrumentation.records;
        if is_recording {
            self.trace.allocate();
        }
        let (flags, upper) = flags::unpack(0);
        let start = Cursor::new(ops, 0).expect("a program ends in a slow operation");
        let context = &mut ExecContext {
            machine,
            core,
            ops,
            flash: &program.flash,
            program,
            #[cfg(native)]
            native: self.native.links(),
            io_map: &self.io_map,
            observers,
            probe: &mut self.probe,
            watched,
            loadable: self.ram,
            storable: (self.ram.0 + unwatched, self.ram.1 - unwatched),
            address_bytes: core.address_bytes(),
            horizon,
            outputs_due: Instant::NEVER,
            port_log: &mut self.port_log,
            spi_log: &mut self.spi_log,
            can_defer_wdr: self.can_defer_wdr,
            last_wdr: Instant::ZERO,
            owes_wdr: false,
            deadline: horizon,
            is_rescheduled: false,
            stable_for: Span::ZERO,
            last_poll: (start, Instant::ZERO),
            interrupt_pending,
            interrupts_enabled_at: if in_shadow {
                core.now()
            } else {
                Instant::NEVER
            },
            upper,
            sp_min: 0,
            sp_max: 0,
            brkval_address: 0,
            unwatched_sp_max: 0,
            is_tracing,
            is_recording,
            open: OpenRange::default(),

            trace: &mut self.trace,
            spilled: (start, 0, flags),
            forecasts: Default::default(),
            crash: None,
            stats: &mut self.stats,
            #[cfg(test)]
            coverage: &mut self.coverage,
        };
        let exit = loop {
            let horizon = context.horizon;
            let stopped = self.idle_loops.run(context, horizon);
            let mut exit = stopped.unwrap_or_else(|| threaded::run(context, horizon));
            if exit == Exit::Deadline {
                exit = single_step::run(context, horizon);
            }
            if exit != Exit::Rescheduled || core.now() >= context.horizon.min(context.outputs_due) {
                break exit;
            }
            context.is_rescheduled = false;
        };
        context.flush();
        context.port_log.close();
        // The caller goes on to its own horizon, so it must first learn of an earlier one.
        let is_slow = exit == Exit::Slow && core.now() < horizon && context.horizon == horizon;
        context.crash.map_or(Ok(is_slow), Err)
    }
}

/// Lists every instruction by itself, and then every superinstruction.
#[cfg(test)]
pub(crate) fn superinstructions()
-> impl ExactSizeIterator<Item = &'static [crate::isa::decode::Mnemonic]> {
    threaded::HANDLERS.iter().map(|&(parts, _)| parts)
}
