//! Provides the second sessions on which control runs are made.

use std::sync::Arc;

use avrig_sim::Instant;

use super::input::Restart;
use crate::bench::Bench;
use crate::session::{IdleRun, RunState, SavedSession, Session, Snapshots};

/// A session that goes on from a saved state of the real one, with no input.
#[derive(Default)]
pub(super) struct Twin {
    session: Option<Box<Session>>,
    /// The state that it was last restored to, and from which it has only run on.
    from: Option<Arc<SavedSession>>,
    /// How many restarts it has made since.
    restarts_made: usize,
}

impl Twin {
    /// Returns the session, which has run on from `saved` and through these restarts.
    fn session_from(
        &mut self,
        saved: &Arc<SavedSession>,
        restarts: &[Restart],
        real: &Session,
    ) -> &mut Session {
        let session = self
            .session
            .get_or_insert_with(|| real.for_control(real.bench.twin()));
        if !self
            .from
            .as_ref()
            .is_some_and(|from| Arc::ptr_eq(from, saved))
        {
            session.restore(saved);
            (self.from, self.restarts_made) = (Some(Arc::clone(saved)), 0);
        }
        session.keeps_from = Instant::NEVER;
        for (at, how) in restarts.iter().skip(self.restarts_made) {
            // The restart ends any fault that comes before it.
            _ = session.advance_to(*at);
            how(&mut session.bench);
            session.state.instant = session.bench.now();
        }
        self.restarts_made = restarts.len();
        // It may run past the start of the real session's next check, which it must then repeat.
        session.keeps_from = real.state.instant;
        session
    }

    /// Makes the next run start anew from its saved state.
    pub fn rewind(&mut self) {
        self.from = None;
    }
}

impl Session {
    /// Makes a session for this one's control runs. It has the same deadline on the host.
    pub(super) fn for_control(&self, bench: Bench) -> Box<Self> {
        Box::new(Self {
            makes_control_runs: false,
            meter: self.meter.for_verdict_only(),
            ..Self::new(bench, Snapshots::default())
        })
    }

    /// Saves the bench and the instant, if control runs can be made.
    pub(super) fn save_for_control(&self) -> Option<Arc<SavedSession>> {
        let can_be_made = self.makes_control_runs && self.bench.rig.target.device.can_be_saved();
        let state = RunState {
            instant: self.state.instant,
            ..RunState::default()
        };
        can_be_made.then(|| {
            Arc::new(SavedSession {
                bench: self.bench.save(),
                state,
                idle: IdleRun::Over,
            })
        })
    }

    /// Applies `run` to the session that has gone on from `saved` with no input, and to this one.
    pub(super) fn without_input<T>(
        &mut self,
        saved: &Arc<SavedSession>,
        restarts: &[Restart],
        run: impl FnOnce(&mut Self, &Self) -> T,
    ) -> T {
        let mut twin = std::mem::take(&mut self.controls.without_input);
        let result = run(twin.session_from(saved, restarts, self), self);
        self.controls.without_input = twin;
        result
    }

    /// Applies `run` to a copy of this session, which may run on while this one stays where it is.
    /// Returns `None` if no copy can be made.
    pub(crate) fn look_ahead<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let saved = self.save_for_control()?;
        let mut twin = std::mem::take(&mut self.controls.ahead);
        let result = run(twin.session_from(&saved, &[], self));
        self.controls.ahead = twin;
        Some(result)
    }
}
