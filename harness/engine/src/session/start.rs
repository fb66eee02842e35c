//! Reports checks that ended before the firmware had begun. These need no control run: with no time
//! between a reset and the check, any firmware gives the same.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Instant;

use super::{Session, StepResult};

/// How much the checks since the last reset have seen of the firmware, from least to most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// No check has ended.
    #[default]
    Nothing,
    /// Checks have seen only the state from before the firmware does anything.
    StartingState,
    /// A check has seen the firmware run, or has asked for the present state in so many words.
    Firmware,
}

/// Describes a check that ended before the firmware had begun.
pub(crate) fn held_before_start(what: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "{what} held before the firmware had begun, so it checks nothing"
    ))
    .help("first wait for a sign that the firmware is up, or add `for` to check that this stays so")
}

impl Session {
    /// Notes that a check has seen the firmware act, so that the run did not pass on its starting
    /// state.
    pub(crate) fn note_firmware_seen(&mut self) {
        self.state.evidence = Evidence::Firmware;
    }

    /// Returns whether the firmware had begun when a check ended, and warns if it had not.
    pub(crate) fn check_that_firmware_began(
        &mut self,
        what: &dyn Fn() -> String,
        place: Option<&Place>,
    ) -> bool {
        if self.state.instant != self.bench.last_reset() {
            self.note_firmware_seen();
            return true;
        }
        self.state.evidence = self.state.evidence.max(Evidence::StartingState);

        let diagnostic = held_before_start(&what()).at(place);
        self.warn_of_check(
            Warning::new(WarningKind::PassesWithoutFirmware, diagnostic).about(what()),
        );
        false
    }

    /// Refuses a run in which nothing has seen the firmware since the last reset.
    pub(super) fn check_evidence(&self) -> StepResult {
        let is_watched = self.is_watched() && self.state.instant > self.bench.last_reset();
        let message = match self.state.evidence {
            Evidence::Firmware => return Ok(()),
            _ if self.state.instant == Instant::ZERO => {
                "this scenario is over before the first instruction, so it checks nothing"
            }
            Evidence::StartingState if !is_watched => {
                "all that was expected since the last reset held before the firmware had begun, so it checks nothing"
            }
            _ => return Ok(()),
        };
        let help = "add `for` to an `expect`, to check that it stays so, or `wait` first";
        Err(Diagnostic::new(message).help(help).into())
    }

    fn is_watched(&self) -> bool {
        self.has_nevers() || self.bench.instruments.budget.is_some()
    }
}
