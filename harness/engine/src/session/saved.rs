//! Saving and restoring a session, with its whole bench.

use avrig_config::diagnostic::{Diagnostic, Result};

use super::{Progress, Session};
use crate::bench::SavedBench;

/// It can be restored into any session of the same rig and image, on any thread. What a session has
/// to report, such as latencies, is not part of it.
#[derive(Clone)]
pub struct SavedSession {
    pub bench: SavedBench,
    progress: Progress,
}

impl Session {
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
            progress: self.progress.clone(),
        })
    }

    pub fn restore(&mut self, saved: &SavedSession) {
        self.bench.restore(&saved.bench);
        self.progress.clone_from(&saved.progress);
        self.warnings_when_restored = self.bench.warning_count();
        self.take_step_log();
    }
}
