//! Delivers each event to the fault monitor and to the external observer.

use super::monitor::FaultMonitor;
use super::{CoreView, Event, Observer, Replay, RunCounts, TraceLevel};
use crate::fault::{Crash, FaultKind};
use crate::raw::Core;

/// Joins the fault monitor, which is always there, with the caller's observer, if there is one.
pub(crate) struct Observers<'a, 'o> {
    pub monitor: &'a mut FaultMonitor,
    external: Option<&'a mut (dyn Observer + 'o)>,
    pub trace_level: TraceLevel,
    pub traces_instructions: bool,
    /// Counts the runs of each instruction, unless it is empty.
    pub run_counts: &'a mut RunCounts,
}

impl<'a, 'o> Observers<'a, 'o> {
    pub fn new(
        monitor: &'a mut FaultMonitor,
        run_counts: &'a mut RunCounts,
        external: Option<&'a mut (dyn Observer + 'o)>,
    ) -> Self {
        let trace_level = external
            .as_ref()
            .map_or(TraceLevel::Sparse, |external| external.trace_level());
        Self {
            monitor,
            run_counts,
            external,
            trace_level,
            traces_instructions: trace_level == TraceLevel::Instructions,
        }
    }

    /// Returns whether the core must say where it goes, for the counts or for an observer.
    pub fn needs_trace(&self) -> bool {
        self.trace_level > TraceLevel::Sparse || !self.run_counts.is_empty()
    }

    pub fn replay(&mut self, replay: Replay<'_>) -> Result<(), Crash> {
        self.external
            .as_mut()
            .map_or(Ok(()), |external| external.observe_trace(replay))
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
        self.external.as_ref().map_or((0, u16::MAX), |external| {
            external.unwatched_sp_range().into_inner()
        })
    }
}
