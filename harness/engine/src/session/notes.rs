//! Collects what a session reports besides its verdict, also from the workers of a search.

use std::collections::{HashMap, HashSet};

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKey, WarningKind};
use avrig_sim::Span;

use super::control::Response;
use super::{Session, StepResult};
use crate::verdict::{FailureKind, Latency, SearchReport};

/// The latencies and warnings that steps have produced.
#[derive(Default)]
pub struct Notes {
    /// How long each check waited, with one entry for each place.
    pub latencies: Vec<Latency>,
    /// The index in `latencies` of each place.
    latency_at: HashMap<Place, usize>,
    /// The warnings about the steps, and those from searches. The bench has its own, about the
    /// firmware.
    warnings: Vec<Warning>,
    warning_keys: HashSet<WarningKey>,
    /// Whether the firmware has taken notice of the inputs of the search in progress.
    pub(super) response: Response,
}

impl Notes {
    fn add_latency(&mut self, new: Latency) {
        let index = self
            .latency_at
            .entry(new.place.clone())
            .or_insert(self.latencies.len());
        match self.latencies.get_mut(*index) {
            Some(known) => known.add(&new),
            None => self.latencies.push(new),
        }
    }

    fn add_warning(&mut self, warning: Warning) {
        if self.warning_keys.insert(warning.key()) {
            self.warnings.push(warning);
        }
    }
}

impl Session {
    /// Returns the warnings of the bench, the budget and the steps that are not allowed, each once.
    pub fn warnings(&self) -> Vec<Warning> {
        let warnings = self.bench.warnings();
        let mut all = Notes {
            warning_keys: warnings.iter().map(Warning::key).collect(),
            warnings,
            ..Notes::default()
        };
        let of_budget = self
            .bench
            .instruments
            .budget
            .iter()
            .flat_map(|budget| &budget.warnings);
        of_budget
            .chain(&self.notes.warnings)
            .for_each(|warning| all.add_warning(warning.clone()));
        self.allowed.filter(all.warnings)
    }

    /// Fails with the first warning, if there is one.
    pub fn deny_warnings(&self) -> StepResult {
        self.warnings().first().map_or(Ok(()), |warning| {
            Err(self.failure_now(FailureKind::DeniedWarning, warning.denied()))
        })
    }

    /// Returns the warnings as [`Self::warnings`] does, with those that are due if the run ends here.
    pub fn warnings_so_far(&self) -> Vec<Warning> {
        [
            self.warnings(),
            self.allowed.filter(self.pending_warnings()),
        ]
        .concat()
    }

    /// Adds a warning, unless it repeats an earlier one.
    pub fn warn(&mut self, warning: Warning) {
        self.notes.add_warning(warning);
    }

    /// Records that a check waited for `span`. Only a step that has a place is listed in reports.
    pub fn record_latency(
        &mut self,
        place: Option<&Place>,
        what: impl FnOnce() -> String,
        limit: Option<Span>,
        span: Span,
    ) {
        self.last_latency = span;
        if let Some(place) = place {
            self.notes.add_latency(Latency {
                place: place.clone(),
                what: what(),
                limit,
                count: 1,
                fastest: span,
                slowest: span,
            });
        }
    }

    /// Records the report of a search that passed, and warns if its `limit` cut it short.
    pub(crate) fn add_search(&mut self, report: SearchReport) {
        if !report.is_complete {
            let diagnostic = Diagnostic::new(
                "this search was cut short by its `limit`, so it proves nothing of the rest",
            );
            self.warn(Warning::new(
                WarningKind::SearchLimit,
                diagnostic
                    .at(report.place.as_ref())
                    .help("raise the limit, or leave it out"),
            ));
        }
        self.searches.push(report);
    }

    /// Takes a worker's notes. They include the bench's warnings, if it has gained any since it was
    /// last restored.
    pub(crate) fn take_notes(&mut self) -> Notes {
        let count = self.bench.warning_count();
        if std::mem::replace(&mut self.warnings_when_restored, count) != count {
            self.notes.warnings = self.warnings();
        }
        std::mem::take(&mut self.notes)
    }

    /// Adds the notes that were taken from a worker.
    pub(crate) fn add_notes(&mut self, notes: Notes) {
        self.notes.response.merge(notes.response);
        notes
            .latencies
            .into_iter()
            .for_each(|latency| self.notes.add_latency(latency));
        notes
            .warnings
            .into_iter()
            .for_each(|warning| self.notes.add_warning(warning));
    }
}
