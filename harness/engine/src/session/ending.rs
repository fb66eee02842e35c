//! Ends a run: judges what is still open, and refuses a run that checked nothing.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::{Instant, Span};

use super::{Session, StepResult, UncheckedInput};
use crate::bench::backtrace;
use crate::verdict::FailureKind;

/// How often a timed call that outlasts the steps is checked against its budget.
const OPEN_CALL_POLL_MS: u64 = 1;

/// How much the checks have seen of the firmware, in order from least to most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// No check has ended.
    #[default]
    Nothing,
    /// Checks have seen only the state from before the firmware does anything.
    StartingState,
    /// A check has seen the firmware run.
    Firmware,
}

impl Session {
    /// Notes what the check that has just ended has seen.
    pub(crate) fn note_evidence(&mut self) {
        let evidence = match self.state.instant != self.bench.last_reset() {
            true => Evidence::Firmware,
            false => Evidence::StartingState,
        };
        self.state.evidence = self.state.evidence.max(evidence);
    }

    /// Lets a last press finish, and judges what is still open.
    pub fn end_run(&mut self) -> StepResult {
        self.begin_input()?;
        self.check_evidence()?;
        self.conclude_nevers()?;
        self.check_watchdog(self.state.instant + Span::CYCLE)?;
        let (now, instruments) = (self.bench.now(), &mut self.bench.instruments);
        let budget = instruments.budget.as_mut();
        if let Some(diagnostic) =
            budget.and_then(|budget| budget.awake_overrun(now, &instruments.label))
        {
            return Err(self.failure_now(FailureKind::Budget, diagnostic));
        }
        self.await_open_calls()
    }

    /// Ends a whole scenario as [`Self::end_run`] does, and refuses it if it checked nothing.
    pub fn finish(&mut self) -> StepResult {
        let ends_at_input = matches!(
            self.state.unchecked_input,
            Some(UncheckedInput::Change | UncheckedInput::Text(_))
        );
        if ends_at_input && self.has_nevers() && self.state.instant > Instant::ZERO {
            let diagnostic = Diagnostic::new(
                "no time passes after the last input, so `never` does not see what it does",
            );
            self.warn(Warning::new(
                WarningKind::Unresponsive,
                diagnostic.help("end with a `wait`"),
            ));
        }
        self.end_run()?;
        if let Some(budget) = &self.bench.instruments.budget {
            budget.check_that_all_ran()?;
        }
        if self.state.instant == Instant::ZERO
            && !self.state.checked_present
            && self.searches.is_empty()
        {
            return Err(Diagnostic::new(
                "this scenario is over before the first instruction, so it checks nothing",
            )
            .note("all that it expects is already so at power-on")
            .help("add `for` to an `expect`, to check that it stays so, or `wait` first")
            .into());
        }
        Ok(())
    }

    /// Refuses a run whose checks since the last reset all passed before the firmware had begun.
    fn check_evidence(&self) -> StepResult {
        let is_watched = self.has_nevers() || self.bench.instruments.budget.is_some();
        let was_watched = is_watched && self.state.instant > self.bench.last_reset();
        if self.state.evidence != Evidence::StartingState
            || was_watched
            || self.state.instant == Instant::ZERO
        {
            return Ok(());
        }
        Err(Diagnostic::new(
            "all that was expected since the last reset held before the firmware had begun, so it checks nothing",
        )
        .help("add `for` to an `expect`, to check that it stays so, or `wait` first")
        .into())
    }

    /// Runs on until the timed calls in progress have returned. A call that hangs must not keep its
    /// budget only because the steps were over first.
    fn await_open_calls(&mut self) -> StepResult {
        let end = self.state.instant;
        while let Some(budget) = &self.bench.instruments.budget
            && budget.has_call_open_since(end)
        {
            if let Some(diagnostic) = budget.unfinished_overrun(self.state.instant) {
                return Err(self.failure_now(
                    FailureKind::Budget,
                    diagnostic.note(backtrace::current(&self.bench)),
                ));
            }
            let step = units::millis(OPEN_CALL_POLL_MS, self.bench.clock());
            self.advance_to(self.state.instant + step)?;
        }
        self.state.instant = end;
        Ok(())
    }
}
