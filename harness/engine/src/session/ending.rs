//! Ends a run: lets the last press finish, and judges what is still open.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Span;

use super::{Session, StepResult};
use crate::bench::backtrace;
use crate::verdict::FailureKind;

/// How often a timed call that outlasts the steps is checked against its budget.
const OPEN_CALL_POLL_MS: u64 = 1;

impl Session {
    /// Lets a last press finish, and judges what is still open.
    pub fn end_run(&mut self) -> StepResult {
        let steps_end = self.state.instant;
        self.begin_input()?;
        self.check_evidence()?;
        self.check_liveness(steps_end);
        self.check_that_nevers_were_heard();
        self.check_that_nevers_were_measured();
        self.check_that_flags_were_bools();
        self.forget_input();
        self.conclude_nevers()?;
        self.check_resets(self.state.instant + Span::CYCLE)?;
        let (now, instruments) = (self.bench.now(), &mut self.bench.instruments);
        let budget = instruments.budget.as_mut();
        if let Some(diagnostic) =
            budget.and_then(|budget| budget.share_overrun(now, &instruments.label))
        {
            return Err(self.failure_now(FailureKind::Budget, diagnostic));
        }
        self.await_open_calls()
    }

    /// Warns of each recording of which the firmware has seen only the first value.
    fn check_that_recordings_began(&mut self) {
        for (place, first) in self.bench.silent_recordings() {
            let first = units::show_instant(first, self.bench.clock());
            let diagnostic =
                Diagnostic::new("the scenario ended before this recording first changed")
                    .at(Some(&place))
                    .note(format!("that change was due at {first}"))
                    .help("wait for it, or check the unit of the file's times");
            self.warn(Warning::new(WarningKind::PassesWithoutInput, diagnostic));
        }
    }

    /// Ends a whole scenario as [`Self::end_run`] does, and the control run on a chip that does
    /// nothing with it.
    pub fn finish(&mut self) -> StepResult {
        self.end_run()?;
        if let Some(budget) = &self.bench.instruments.budget {
            budget.check_that_all_ran()?;
        }
        if let Some(reset) = self.bench.unexpected_brown_out() {
            let diagnostic = backtrace::explain_reset(&self.bench, reset)
                .note("no firmware runs until the supply is back")
                .help("if that is meant, write `expect: { reset: brown-out }`");
            self.warn(Warning::new(WarningKind::BrownOut, diagnostic));
        }
        self.check_that_keys_are_released();
        self.check_that_recordings_began();
        self.repeat_on_idle_chip(|idle| idle.finish().map(|()| true));
        self.idle_warning()
            .into_iter()
            .for_each(|warning| self.warn(warning));
        Ok(())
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
