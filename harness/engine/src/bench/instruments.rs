//! Whatever watches the core of a bench. With none of it there, the core runs unobserved.

use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_sim::{Chip, CoreView, Detail, Event, FaultKind, Instant, Observer};

use super::{Recording, Waveforms};
use crate::profile::{BudgetMonitor, BudgetState, CallStack, Profiler, RunCounts};

#[derive(Default)]
pub struct Instruments {
    pub budget: Option<BudgetMonitor>,
    pub profiler: Option<Box<Profiler>>,
    pub coverage: Option<RunCounts>,
    /// What a search has done to get here.
    pub label: Arc<str>,
    /// An address to look out for, and when it was reached.
    pub(super) awaited: Option<u32>,
    pub(super) arrived: Option<Instant>,
}

/// Those that follow the one bench of a scenario, and not the runs of a search.
#[derive(Default)]
pub struct Recorders {
    pub waveforms: Option<Box<Waveforms>>,
    pub recording: Option<Box<Recording>>,
    pub debugger: Option<Box<dyn Debugger>>,
}

/// A debugger. It runs the chip in the bench's place, an instruction at a time where it must.
pub trait Debugger: Send {
    /// Does what [`Chip::run_observed`] does, but may halt on the way while emulated time stands still.
    fn run(&mut self, chip: &mut Chip, deadline: Instant, observer: Option<&mut dyn Observer>);

    /// Tells the debugger that the program has ended with this status.
    fn finish(self: Box<Self>, status: u8);
}

#[derive(Clone)]
pub(super) struct SavedInstruments(Option<BudgetState>, Option<CallStack>, Option<Instant>);

impl Instruments {
    pub(super) fn as_observer(&mut self) -> Option<&mut dyn Observer> {
        let is_needed = self.budget.is_some()
            || self.awaited.is_some()
            || self.detail() == Detail::Instructions;
        is_needed.then_some(self)
    }

    pub(crate) fn wants_labels(&self) -> bool {
        self.budget.is_some() || self.profiler.is_some()
    }

    pub(super) fn save(&self) -> SavedInstruments {
        let run = self.budget.as_ref().map(|budget| budget.run.clone());
        SavedInstruments(
            run,
            self.profiler.as_ref().map(|profiler| profiler.save()),
            self.arrived,
        )
    }

    pub(super) fn restore(&mut self, SavedInstruments(run, calls, arrived): &SavedInstruments) {
        if let (Some(budget), Some(run)) = (&mut self.budget, run) {
            budget.run.clone_from(run);
        }
        if let (Some(profiler), Some(calls)) = (&mut self.profiler, calls) {
            profiler.restore(calls);
        }
        self.arrived = *arrived;
    }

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
            .map_or(0..=u16::MAX, BudgetMonitor::dull_stack)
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
            Event::Breakpoint { address } if self.awaited == Some(address) => {
                _ = self.arrived.get_or_insert(core.now())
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
