//! The end of a run: what is still open is judged, and a run that checked nothing is refused.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::{Instant, Span};

use super::{FreshInput, Session, StepResult};
use crate::bench::backtrace;
use crate::verdict::FailureKind;

const OPEN_CALL_CHECK_MS: u64 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    #[default]
    Nothing,
    /// Only what is so before the firmware does anything.
    StartingState,
    Firmware,
}

impl Session {
    /// A check has just ended.
    pub(crate) fn note_sight(&mut self) {
        let sight = match self.progress.instant != self.bench.last_reset() {
            true => Sight::Firmware,
            false => Sight::StartingState,
        };
        self.progress.sight = self.progress.sight.max(sight);
    }

    /// Lets a last press finish, and judges what is still open.
    pub fn end_run(&mut self) -> StepResult {
        self.begin_input()?;
        self.check_sight()?;
        self.conclude_nevers()?;
        self.check_watchdog(self.progress.instant + Span::CYCLE)?;
        let (now, instruments) = (self.bench.now(), &mut self.bench.instruments);
        let budget = instruments.budget.as_mut();
        if let Some(diagnostic) =
            budget.and_then(|budget| budget.awake_overrun(now, &instruments.label))
        {
            return Err(self.failure_now(FailureKind::Budget, diagnostic));
        }
        self.await_open_calls()
    }

    /// The same, for a whole scenario, which must have checked something.
    pub fn finish(&mut self) -> StepResult {
        let ends_at_input = matches!(
            self.progress.fresh_input,
            Some(FreshInput::Change | FreshInput::Text(_))
        );
        if ends_at_input && self.has_nevers() && self.progress.instant > Instant::ZERO {
            let diagnostic = Diagnostic::new(
                "no time passes after the last input, so `never` does not see what it does",
            );
            self.warn(Warning::new(
                WarningKind::UnwatchedInput,
                diagnostic.help("end with a `wait`"),
            ));
        }
        self.end_run()?;
        if let Some(budget) = &self.bench.instruments.budget {
            budget.check_that_all_ran()?;
        }
        if self.progress.instant == Instant::ZERO
            && !self.progress.looked_at_present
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

    fn check_sight(&self) -> StepResult {
        let is_watched = self.has_nevers() || self.bench.instruments.budget.is_some();
        let was_watched = is_watched && self.progress.instant > self.bench.last_reset();
        if self.progress.sight != Sight::StartingState
            || was_watched
            || self.progress.instant == Instant::ZERO
        {
            return Ok(());
        }
        Err(Diagnostic::new(
            "all that was expected since the last reset held before the firmware had begun, so it checks nothing",
        )
        .help("add `for` to an `expect`, to check that it stays so, or `wait` first")
        .into())
    }

    /// A call that hangs must not keep its budget only because the steps were over first.
    fn await_open_calls(&mut self) -> StepResult {
        let end = self.progress.instant;
        while let Some(budget) = &self.bench.instruments.budget
            && budget.has_call_open_since(end)
        {
            if let Some(diagnostic) = budget.unfinished_overrun(self.progress.instant) {
                return Err(self.failure_now(
                    FailureKind::Budget,
                    diagnostic.note(backtrace::here(&self.bench)),
                ));
            }
            let step = units::millis(OPEN_CALL_CHECK_MS, self.bench.clock());
            self.advance_to(self.progress.instant + step)?;
        }
        self.progress.instant = end;
        Ok(())
    }
}
