//! Saves, restores and forks a session, with its whole bench.

use avrig_config::diagnostic::{Diagnostic, Result};

use super::{RunState, Session};
use crate::bench::SavedBench;

/// A saved state of a session. It can be restored into any session of the same rig and image, on
/// any thread.
///
/// What a session has to report, such as latencies, is not part of it.
#[derive(Clone)]
pub struct SavedSession {
    /// The state of the bench.
    pub bench: SavedBench,
    state: RunState,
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
        })
    }

    /// Returns the session to a saved state, and empties its step log.
    pub fn restore(&mut self, saved: &SavedSession) {
        self.bench.restore(&saved.bench);
        self.state.clone_from(&saved.state);
        self.warnings_when_restored = self.bench.warning_count();
        self.take_step_log();
    }
}
