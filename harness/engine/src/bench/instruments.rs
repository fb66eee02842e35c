//! Attaches observers to the core of a bench. Without any, the core runs unobserved.

use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_sim::{Chip, CoreView, Detail, Event, FaultKind, Instant, Observer};

use super::{Recording, Waveforms};
use crate::profile::{BudgetMonitor, BudgetState, CallStack, Profiler, RunCounts};

/// The observers of a bench's core. Each worker of a search has its own, which are merged
/// afterwards.
#[derive(Default)]
pub struct Instruments {
    /// The monitor of the scenario's `budget`. Install it with [`Bench::set_budget`].
    pub budget: Option<BudgetMonitor>,
    /// The profiler, if a profile was asked for.
    pub profiler: Option<Box<Profiler>>,
    /// The count of each instruction's runs, if coverage was asked for.
    pub coverage: Option<RunCounts>,
    /// A description of what a search has done to get here.
    pub label: Arc<str>,
    /// An address whose breakpoint is being waited for: that of `main`, until it is reached.
    pub(super) awaited_address: Option<u32>,
    /// When the awaited address was reached, until the bench has caught up with that.
    pub(super) reached_at: Option<Instant>,
}

/// The attachments that follow only the main bench of a scenario, and not the runs of a search.
#[derive(Default)]
pub struct Recorders {
    /// The writer of the VCD file.
    pub waveforms: Option<Box<Waveforms>>,
    /// The recording for the HTML report.
    pub recording: Option<Box<Recording>>,
    /// The debugger, which then runs the chip.
    pub debugger: Option<Box<dyn Debugger>>,
}

/// A debugger, which runs the chip on the bench's behalf and single-steps it where it must.
pub trait Debugger: Send {
    /// Runs the chip as [`Chip::run_observed`] does. It may halt on the way, while emulated time
    /// stands still.
    fn run(&mut self, chip: &mut Chip, deadline: Instant, observer: Option<&mut dyn Observer>);

    /// Tells the debugger that the program has ended with this status.
    fn finish(self: Box<Self>, status: u8);
}

/// The state of the instruments that is saved with a bench. Their measurements are not part of it.
#[derive(Clone)]
pub(super) struct SavedInstruments {
    budget: Option<BudgetState>,
    calls: Option<CallStack>,
    reached_at: Option<Instant>,
}

impl Instruments {
    /// Returns the observer to run the chip with, or `None` if no instrument needs one.
    pub(super) fn as_observer(&mut self) -> Option<&mut dyn Observer> {
        let is_needed = self.budget.is_some()
            || self.awaited_address.is_some()
            || self.detail() == Detail::Instructions;
        is_needed.then_some(self)
    }

    /// Returns whether any instrument stores the label with its measurements.
    pub(crate) fn wants_labels(&self) -> bool {
        self.budget.is_some() || self.profiler.is_some()
    }

    pub(super) fn save(&self) -> SavedInstruments {
        SavedInstruments {
            budget: self.budget.as_ref().map(|budget| budget.state.clone()),
            calls: self.profiler.as_ref().map(|profiler| profiler.save()),
            reached_at: self.reached_at,
        }
    }

    pub(super) fn restore(&mut self, saved: &SavedInstruments) {
        if let (Some(budget), Some(state)) = (&mut self.budget, &saved.budget) {
            budget.state.clone_from(state);
        }
        if let (Some(profiler), Some(calls)) = (&mut self.profiler, &saved.calls) {
            profiler.restore(calls);
        }
        self.reached_at = saved.reached_at;
    }

    /// Makes the same instruments for a worker.
    pub(super) fn fork(&self) -> Self {
        Self {
            budget: self.budget.as_ref().map(BudgetMonitor::fork),
            profiler: self
                .profiler
                .as_ref()
                .map(|profiler| Box::new(profiler.fork())),
            coverage: self.coverage.as_ref().map(RunCounts::fork),
            ..Self::default()
        }
    }

    /// Adds what a worker's instruments have measured.
    pub(super) fn merge(&mut self, fork: Self) {
        if let (Some(own), Some(other)) = (&mut self.budget, fork.budget) {
            own.merge(&other);
        }
        if let (Some(own), Some(other)) = (&mut self.profiler, fork.profiler) {
            own.merge(*other);
        }
        if let (Some(own), Some(other)) = (&mut self.coverage, fork.coverage) {
            own.merge(&other);
        }
    }
}

impl Observer for Instruments {
    fn detail(&self) -> Detail {
        match self.profiler.is_some() || self.coverage.is_some() {
            true => Detail::Instructions,
            false => Detail::Novelties,
        }
    }

    fn dull_stack(&self) -> RangeInclusive<u16> {
        self.budget
            .as_ref()
            .map_or(0..=u16::MAX, BudgetMonitor::unwatched_sp_range)
    }

    fn observe(&mut self, event: &Event, core: CoreView<'_>) -> Result<(), FaultKind> {
        if let Some(profiler) = &mut self.profiler {
            profiler.observe(event, core, &self.label);
        }
        match *event {
            Event::Executed { ref range, .. } => {
                if let Some(counts) = &mut self.coverage {
                    counts.add(range);
                }
                return Ok(());
            }
            Event::Breakpoint { address } if self.awaited_address == Some(address) => {
                _ = self.reached_at.get_or_insert(core.now())
            }
            _ => {}
        }
        match self
            .budget
            .as_mut()
            .is_none_or(|budget| budget.observe(event, core, &self.label))
        {
            true => Ok(()),
            false => Err(FaultKind::Stopped),
        }
    }
}
