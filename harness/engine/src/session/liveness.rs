//! Reports firmware that had hung or ended while `never` or a search watched it. Such firmware
//! breaks no rule, because it does nothing at all.

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Span;

use super::{SavedSession, Session};
use crate::bench::backtrace;

const SIGN_OF_LIFE: &str = "end with an `expect` that the firmware must still answer";

/// Whether the firmware has taken notice of the inputs in a worker's runs.
#[derive(Clone, Default)]
pub(crate) enum Response {
    /// The session is no worker, or none of its runs has ended.
    #[default]
    Unknown,
    /// Each run ended as it would have without any input, at the place of this backtrace.
    Unnoticed(String),
    Noticed,
}

impl Response {
    /// Adds what other runs have shown. The first backtrace is kept.
    pub fn merge(&mut self, other: Self) {
        if matches!((&*self, &other), (Self::Unknown, _) | (_, Self::Noticed)) {
            *self = other;
        }
    }
}

impl Session {
    /// Warns if the firmware was dead for the end of the run, after the last check that it answered.
    pub(super) fn check_liveness(&mut self) {
        if !self.makes_control_runs {
            return;
        }
        if let Some(start) = self
            .search_start
            .clone()
            .filter(|_| !self.has_noticed_search)
        {
            self.has_noticed_search = self.has_noticed_inputs_since(&start);
            self.notes.response.merge(match self.has_noticed_search {
                true => Response::Noticed,
                false => Response::Unnoticed(backtrace::current(&self.bench)),
            });
        }
        if let Some(diagnostic) = self.unresponsiveness() {
            let never = self
                .state
                .nevers
                .first()
                .and_then(|never| never.monitor.condition.place.as_ref());
            let place = self.search_place.as_ref().or(never);
            self.warn(Warning::new(
                WarningKind::Unresponsive,
                diagnostic.at(place),
            ));
        }
    }

    /// Describes how the firmware had stopped, or had taken no notice of the last input.
    fn unresponsiveness(&mut self) -> Option<Diagnostic> {
        let (from, end) = (self.state.answered_at, self.state.instant);
        let is_worker = self.search_start.is_some();
        let is_watched = (self.has_nevers() || is_worker) && end > from;
        let input = self.state.cause.clone();
        if let Some((at, _)) = self.bench.exit {
            let later = input
                .filter(|input| input.origin.at >= at)
                .map(|input| input.origin);
            let (what, place) = match &later {
                Some(input) => ("it cannot answer a later input", input.step.place.as_ref()),
                None if is_watched && at < end => ("nothing was watched after that", None),
                None => return None,
            };
            let message = format!(
                "the firmware had ended at {}, so {what}",
                self.show_instant(at)
            );
            return Some(
                Diagnostic::new(message)
                    .at(place)
                    .help("it returned from `main` or called `exit`"),
            );
        }
        let input =
            input.filter(|input| input.unchecked_from.is_some() && self.has_nevers() && !is_worker);
        if let Some(input) = input
            .as_ref()
            .filter(|input| input.unchecked_from == Some(end))
        {
            let message =
                "no time passes after the last input, so `never` does not see what it does";
            return Some(
                Diagnostic::new(message)
                    .at(input.origin.step.place.as_ref())
                    .help("end with a `wait`"),
            );
        }
        // Interrupts may do all the work of a program, so a jump to itself is a hang only in silence.
        let half_way = from + Span((end - from).0 / 2);
        let silent_from = input.as_ref().map_or(half_way, |input| input.origin.at);
        let last_output = self.bench.last_output();
        let has_hung = !is_worker && last_output <= silent_from && self.bench.is_spinning();
        let diagnostic = if is_watched && (has_hung || self.bench.is_halted()) {
            let message = format!(
                "the firmware had come to a stop, and did nothing after {}",
                self.show_instant(last_output)
            );
            Diagnostic::new(message)
        } else {
            let input = input?.origin;
            if self.has_noticed_inputs_since(input.saved.as_ref()?) {
                return None;
            }
            Diagnostic::new("the firmware took no notice of the last input, so it may have hung")
                .at(input.step.place.as_ref())
                .note(format!(
                    "a control run left out {}, and ended in the same state",
                    input.describe()
                ))
        };
        Some(
            diagnostic
                .note(backtrace::current(&self.bench))
                .help(SIGN_OF_LIFE),
        )
    }

    /// Returns whether the firmware has gone another way than in a control run from `saved`.
    fn has_noticed_inputs_since(&mut self, saved: &Arc<SavedSession>) -> bool {
        let (control, real) = self.control_from(saved);
        control.advance_to(real.now()).is_err() || !control.bench.is_in_step_with(real)
    }

    /// Warns if the firmware took no notice of any input of the search that has just ended.
    pub(crate) fn check_response_to_search(&mut self, place: Option<&Place>) {
        if let Response::Unnoticed(backtrace) = std::mem::take(&mut self.notes.response) {
            let diagnostic = Diagnostic::new("the firmware took no notice of any input of this search, so it may have hung")
                .at(place)
                .note("each run ended in the same state as a control run with no input")
                .note(backtrace)
                .help("check the buttons' pins, and that the firmware is ready for them when the search begins");
            self.warn(Warning::new(WarningKind::Unresponsive, diagnostic));
        }
    }
}
