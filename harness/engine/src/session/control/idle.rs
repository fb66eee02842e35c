//! Runs a scenario's steps a second time, on a chip that does nothing. That control run ends at the
//! first check that needs the firmware, which is usually the first of all.

use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Instant;

use crate::condition::Condition;
use crate::session::{SavedSession, Session, StepResult};

/// The state of the control run on a chip that does nothing, with its session or a saved one.
#[derive(Clone, Default)]
pub(in crate::session) enum IdleRun<S> {
    /// No step has run yet.
    #[default]
    NotBegun,
    /// Every step so far has passed there too.
    Passing(Box<S>),
    /// A step has failed, or no such run is made.
    Over,
}

impl Session {
    /// Repeats on the chip that does nothing what has just passed on this session.
    pub(crate) fn repeat_on_idle_chip(
        &mut self,
        repeat: impl FnOnce(&mut Self) -> StepResult<bool>,
    ) {
        self.begin_idle_run();
        if let IdleRun::Passing(idle) = &mut self.controls.idle {
            idle.bench.variables = self.bench.variables.frozen_at_start();
            if !repeat(idle).unwrap_or(false) {
                self.controls.idle = IdleRun::Over;
            }
        }
    }

    fn begin_idle_run(&mut self) {
        if let IdleRun::NotBegun = self.controls.idle {
            let is_wanted = self.makes_control_runs
                && !self
                    .allowed
                    .covers(WarningKind::PassesWithoutFirmware, None);
            self.controls.idle = match is_wanted {
                true => IdleRun::Passing(self.for_control(self.bench.idle_twin())),
                false => IdleRun::Over,
            };
        }
    }

    /// Returns a session on a chip that does nothing, for single checks to be tried on.
    pub(super) fn resting_chip(&mut self) -> &mut Self {
        let mut resting = self
            .controls
            .resting
            .take()
            .unwrap_or_else(|| self.for_control(self.bench.idle_twin()));
        resting.bench.instruments.budget = None;
        resting.bench.variables = self.bench.variables.frozen_at_start();
        self.controls.resting.insert(resting)
    }

    pub(in crate::session) fn save_idle_run(&self) -> Result<IdleRun<SavedSession>> {
        Ok(match &self.controls.idle {
            IdleRun::NotBegun => IdleRun::NotBegun,
            IdleRun::Passing(idle) => IdleRun::Passing(Box::new(idle.save()?)),
            IdleRun::Over => IdleRun::Over,
        })
    }

    /// Returns the run to a saved state, unless a step has needed the firmware since.
    pub(super) fn restore_idle_run(&mut self, saved: &IdleRun<SavedSession>) {
        self.begin_idle_run();
        match (&mut self.controls.idle, saved) {
            (IdleRun::Passing(idle), IdleRun::Passing(saved)) => idle.restore(saved),
            (IdleRun::Passing(_), IdleRun::NotBegun) => self.controls.idle = IdleRun::NotBegun,
            _ => self.controls.idle = IdleRun::Over,
        }
    }

    /// Notes that the scenario has a check, which is written at `place`.
    pub(crate) fn note_check(&mut self, place: Option<&Place>) {
        self.controls
            .first_check
            .get_or_insert_with(|| place.cloned());
    }

    /// Warns if a condition that was met at `at` is only about what the scenario itself has set. While the chip
    /// that does nothing still passes, [`Self::idle_warning`] is left to say so.
    pub(crate) fn check_that_firmware_had_a_say(
        &mut self,
        condition: &Condition,
        at: Instant,
        place: Option<&Place>,
    ) {
        if matches!(self.controls.idle, IdleRun::Over)
            && condition.is_about_stimuli(&self.bench, at)
        {
            let summary = condition.summary();
            let diagnostic = Diagnostic::new(format!(
                "`{summary}` checks only what the scenario itself has set"
            ))
            .at(place)
            .help("check what the firmware does about it; to let time pass, use `wait`");
            self.warn_of_check(
                Warning::new(WarningKind::PassesWithoutFirmware, diagnostic).about(summary),
            );
        }
    }

    /// Returns the warning that is due if the scenario ends here, having passed without firmware.
    pub(in crate::session) fn idle_warning(&self) -> Option<Warning> {
        let place = self
            .controls
            .first_check
            .as_ref()
            .filter(|_| matches!(self.controls.idle, IdleRun::Passing(_)))?;
        let diagnostic = Diagnostic::new("this scenario also passes on a chip that does nothing")
            .at(place.as_ref())
            .note("a control run had no firmware, so firmware that hangs at once would pass")
            .help("`expect` something that only running firmware does, such as a lit LED or serial text");
        Some(Warning::new(WarningKind::PassesWithoutFirmware, diagnostic).about("scenario"))
    }
}
