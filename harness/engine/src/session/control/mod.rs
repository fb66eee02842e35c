//! Makes control runs, which try whether a check can fail. One that also passes without the input
//! before it, or without the firmware, would pass on broken firmware too.

mod check;
mod idle;
mod input;
mod liveness;
mod measures;
mod picture;
mod twin;
mod unaddressed;
mod unheard;

use avrig_config::diagnostic::Place;
use avrig_config::warning::Warning;

pub(crate) use self::check::{Check, Claim};
pub(super) use self::idle::IdleRun;
pub(super) use self::input::LatestInput;
use self::liveness::SearchStart;
pub(super) use self::liveness::{MainProgram, Response};
use self::twin::Twin;
use super::{SavedSession, Session};

/// The sessions on which one session's control runs are made, each from when it is first needed.
#[derive(Default)]
pub(super) struct Controls {
    /// The session that goes on from before the latest input, without it.
    without_input: Twin,
    /// The session that runs ahead of the real one, to see what becomes of a picture.
    ahead: Twin,
    /// A chip that does nothing, and that gets no steps but the checks that are tried on it.
    resting: Option<Box<Session>>,
    /// The run of all steps on a chip that does nothing.
    idle: IdleRun<Session>,
    /// Where the first check is written, once there has been one.
    first_check: Option<Option<Place>>,
    /// In a worker, the start of its search.
    search: Option<SearchStart>,
    /// How many checks have proved nothing of the firmware, or of the input before them.
    suspect_checks: u64,
}

impl Session {
    /// Returns how many checks have proved nothing of the firmware, or of the input before them.
    pub fn suspect_checks(&self) -> u64 {
        self.controls.suspect_checks
    }

    /// Warns of a check that has proved nothing.
    pub(crate) fn warn_of_check(&mut self, warning: Warning) {
        self.controls.suspect_checks += 1;
        self.warn(warning);
    }

    /// Returns the warnings that are due if the run ends here.
    pub(super) fn pending_warnings(&self) -> Vec<Warning> {
        let of_input = self
            .state
            .input
            .as_ref()
            .and_then(LatestInput::pending_warning);
        of_input
            .cloned()
            .into_iter()
            .chain(self.idle_warning())
            .collect()
    }

    /// Makes the control runs go on from `saved`, to which this session has just been restored.
    pub(super) fn restore_controls(&mut self, saved: &SavedSession) {
        self.controls.without_input.rewind();
        self.controls.resting = None;
        self.restore_idle_run(&saved.idle);
    }
}
