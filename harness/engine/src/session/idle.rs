//! Runs a scenario's steps a second time, on a chip that does nothing. That control run ends at the
//! first check that needs the firmware, which is usually the first of all.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};

use super::{Session, StepResult};

/// The state of the control run on a chip that does nothing.
pub(super) enum IdleRun {
    /// No step has run yet.
    NotBegun,
    /// Every step so far has passed on this session too.
    Passing(Box<Session>),
    /// A step has failed, or no such run is made.
    Over,
}

impl Session {
    /// Repeats on the chip that does nothing what has just passed on this session.
    pub(crate) fn repeat_on_idle_chip(
        &mut self,
        repeat: impl FnOnce(&mut Self) -> StepResult<bool>,
    ) {
        if let IdleRun::NotBegun = self.idle {
            self.idle = match !self.makes_control_runs
                || self
                    .allowed
                    .covers(WarningKind::PassesWithoutFirmware, None)
            {
                true => IdleRun::Over,
                false => IdleRun::Passing(Box::new(Self::for_control(
                    self.bench.idle_twin(),
                    &self.meter,
                ))),
            };
        }
        if let IdleRun::Passing(idle) = &mut self.idle
            && !repeat(idle).unwrap_or(false)
        {
            self.idle = IdleRun::Over;
        }
    }

    /// Notes that the scenario has a check, which is written at `place`.
    pub(crate) fn note_check(&mut self, place: Option<&Place>) {
        self.first_check.get_or_insert_with(|| place.cloned());
    }

    /// Returns the warning that is due if the scenario ends here, having passed without firmware.
    pub(super) fn idle_warning(&self) -> Option<Warning> {
        let place = self
            .first_check
            .as_ref()
            .filter(|_| matches!(self.idle, IdleRun::Passing(_)))?;
        let diagnostic = Diagnostic::new("this scenario also passes on a chip that does nothing")
            .at(place.as_ref())
            .note("a control run had no firmware, so firmware that hangs at once would pass")
            .help("`expect` something that only running firmware does, such as a lit LED or serial text");
        Some(Warning::new(WarningKind::PassesWithoutFirmware, diagnostic).about("scenario"))
    }
}
