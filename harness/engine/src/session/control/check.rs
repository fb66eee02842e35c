//! Repeats a check without the input before it. If it passes there too, it cannot tell firmware that
//! answers the input from firmware that ignores it.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Instant;

use super::input::{InputStart, LatestInput};
use crate::session::{Session, StepResult};

/// What a check says of the input before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The input brings this about.
    Change,
    /// This is so at one instant. Of several such checks, one must show the input's effect.
    State,
    /// Nothing happens, which is fair to say of an input.
    NoChange,
}

/// A check that has just passed.
pub(crate) struct Check<'a> {
    /// Names the check in a message, as in "`lamp: on`".
    pub what: &'a dyn Fn() -> String,
    pub place: Option<&'a Place>,
    /// The names of what it looks at.
    pub subjects: Vec<String>,
    pub claim: Claim,
    /// The instant from which it counts. If that is before the input, it is about that earlier time.
    pub since: Instant,
    /// If it had to wait, when it would have ended without.
    pub would_end_at_once: Option<Instant>,
    /// Whether it held just before the input. This stands in for the control run on a chip that
    /// cannot be saved.
    pub held_before: bool,
    /// Makes the check again on another session, and returns the subjects that failed it there.
    pub repeat: &'a dyn Fn(&mut Session) -> StepResult<Vec<String>>,
}

impl Check<'_> {
    /// Returns whether it is enough that any check of the input shows its effect. That is so for
    /// states, and for all that comes after a reset, of which much is only the firmware's start.
    fn is_one_of_several(&self, input: &LatestInput) -> bool {
        self.claim == Claim::State || !input.restarts.is_empty()
    }

    fn looks_at_any(&self, subjects: &[String]) -> bool {
        self.subjects
            .iter()
            .any(|subject| subjects.contains(subject))
    }

    /// Returns the subjects that fail the check on `session`. A fault there fails them all.
    fn failing_on(&self, session: &mut Session) -> Vec<String> {
        (self.repeat)(session).unwrap_or_else(|_| self.subjects.clone())
    }
}

impl Session {
    /// Repeats a check that has passed without the latest input, and warns if it passes there too.
    pub(crate) fn run_control(&mut self, check: &Check<'_>) {
        let Some(mut input) = self.state.input.take() else {
            return;
        };
        (input.unchecked_from, input.moved) = (None, Vec::new());
        if check.claim == Claim::NoChange {
            let new = check
                .subjects
                .iter()
                .filter(|subject| !input.steady.contains(subject));
            input.steady.extend(new.cloned().collect::<Vec<_>>());
        } else if self.needs_control(check, &input) {
            let failing = match &input.start.saved {
                Some(saved) => self.without_input(saved, &input.restarts, |control, _| {
                    let failing = check.failing_on(control);
                    // What the input took away and the check has waited for is there all along without it.
                    let has_returned = !input.affected.is_empty()
                        && check
                            .would_end_at_once
                            .is_some_and(|end| control.state.instant <= end);
                    if failing.is_empty() && has_returned {
                        check.subjects.clone()
                    } else {
                        failing
                    }
                }),
                None if check.held_before => Vec::new(),
                None => check.subjects.clone(),
            };
            if failing.is_empty() {
                self.report_check(check, &mut input);
            }
            input.affected.extend(failing);
        }
        self.state.input = Some(input);
    }

    fn needs_control(&self, check: &Check<'_>, input: &LatestInput) -> bool {
        // A later check on a subject that the input has changed only follows that change on.
        let is_known = match check.is_one_of_several(input) {
            true => !input.affected.is_empty() || check.looks_at_any(&input.steady),
            false => check.looks_at_any(&input.affected),
        };
        let is_allowed = |place| self.allowed.covers(WarningKind::PassesWithoutInput, place);
        !is_known
            && check.since >= input.start.at
            && !is_allowed(check.place)
            && !is_allowed(input.start.step.place.as_ref())
    }

    /// Reports a check that has passed in the control run, unless it only says that nothing else
    /// has happened, as `alarm: off` does once the input's effect has been shown.
    fn report_check(&mut self, check: &Check<'_>, input: &mut LatestInput) {
        if !input.affected.is_empty() && check.failing_on(self.resting_chip()).is_empty() {
            return;
        }
        let warning = passes_without_input(check, &input.start);
        if check.is_one_of_several(input) {
            self.controls.suspect_checks += 1;
            input.suspect_state.get_or_insert(warning);
        } else {
            self.warn_of_check(warning);
        }
    }
}

fn passes_without_input(check: &Check<'_>, input: &InputStart) -> Warning {
    let what = (check.what)();
    let diagnostic = Diagnostic::new(format!("{what} also passes without the input before it"))
        .at(check.place)
        .note(format!("a control run left out {}, so firmware that ignores that input would pass", input.describe()))
        .help(match check.claim {
            Claim::Change => "expect what only the input brings about, or use `for` alone to check that nothing happens",
            _ => "`wait` until the input has had its effect, or `expect` with `for` alone to check that nothing happens",
        });
    // A step of the Rust API has no place to tell it from others.
    let subject = if check.place.is_some() {
        String::new()
    } else {
        what
    };
    Warning::new(WarningKind::PassesWithoutInput, diagnostic).about(subject)
}
