//! Saves, restores and forks a session, with its whole bench.

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_sim::Instant;

use super::{IdleRun, RunState, Session, Snapshots};
use crate::bench::SavedBench;

/// A saved state of a session. It can be restored into any session of the same rig and image, on
/// any thread.
///
/// What a session has to report, such as latencies, is not part of it.
#[derive(Clone)]
pub struct SavedSession {
    /// The state of the bench.
    pub bench: SavedBench,
    pub(super) state: RunState,
    /// The state of the control run on a chip that does nothing.
    pub(super) idle: IdleRun<Self>,
}

impl Session {
    /// Saves the session's state, or returns an error if the chip is one that cannot be saved.
    pub fn save(&self) -> Result<SavedSession> {
        let device = self.bench.rig.target.device;
        if !device.can_be_saved() {
            let diagnostic = Diagnostic::new(format!(
                "the state of the {} cannot be saved",
                device.name()
            ));
            return Err(diagnostic
                .note("it runs on simavr's own peripherals")
                .help("use an ATmega2560 or an ATmega328P"));
        }

        Ok(SavedSession {
            bench: self.bench.save(),
            state: self.state.clone(),
            idle: self.save_idle_run()?,
        })
    }

    /// Returns the session to a saved state, and empties its step log.
    pub fn restore(&mut self, saved: &SavedSession) {
        self.bench.restore(&saved.bench);
        self.state.clone_from(&saved.state);
        self.warnings_when_restored = self.bench.warning_count();
        self.take_step_log();
        self.restore_controls(saved);
    }

    /// Makes a worker for the search at `place`, which begins in the present state. A saved state of
    /// this session can be restored into it.
    pub fn fork(&self, place: Option<&Place>) -> Self {
        let mut worker = Self::new(self.bench.fork(), Snapshots::default());
        worker.allowed = self.allowed.clone();
        worker.meter = self.meter.clone();
        self.prepare_controls_of(&mut worker, place);
        worker.start_step_log();
        if let Some(profiler) = &mut worker.bench.instruments.profiler {
            // A search takes none of the scenario's time, so it is profiled wholly or not at all.
            let has_run = |id: &String| self.state.ids.contains_key(id);
            let is_counted = self.profiled.from.as_ref().is_none_or(has_run)
                && !self.profiled.to.as_ref().is_some_and(has_run);
            profiler.window = Instant::ZERO..if is_counted {
                Instant::NEVER
            } else {
                Instant::ZERO
            };
        }
        worker
    }

    /// Adds what a worker's instruments have measured to this session's.
    pub fn merge(&mut self, worker: Self) {
        self.bench.merge(worker.bench);
    }
}
