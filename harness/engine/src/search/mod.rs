//! Provides what all searches share: many runs from one saved session.
//!
//! Whatever a search does to the bench, it does through ordinary steps. So the steps that led to a
//! failure are a scenario that fails the same way. Work is cut up and judged in a fixed order, so
//! the verdict does not depend on the number of threads.

mod pool;

mod shrink;
pub mod tree;

use avrig_config::diagnostic::Place;
use avrig_config::yaml::Node;

pub use self::pool::Pool;
pub(crate) use self::shrink::shrink;
use crate::session::{SavedSession, Session, StepResult};
use crate::verdict::{Failure, FailureKind, SearchReport};

/// A failure, with the steps that lead to it from where the search began.
pub struct Finding {
    failure: Box<Failure>,
    steps: Vec<Node>,
}

/// What a search has covered, or the failure that it found.
pub type SearchResult = Result<SearchReport, Finding>;

impl Finding {
    /// Wraps a failure of the search as a whole, which no one run shows and so has no replay.
    pub fn of_search(failure: Box<Failure>) -> Self {
        Self {
            failure,
            steps: Vec::new(),
        }
    }

    /// Wraps the failure of a worker's run. Its steps are `earlier`, and then those that the worker
    /// has run since it was restored.
    pub fn after(
        earlier: impl IntoIterator<Item = Node>,
        worker: &mut Session,
        failure: Box<Failure>,
    ) -> Self {
        let steps = earlier.into_iter().chain(worker.take_step_log()).collect();
        Self { failure, steps }
    }

    /// Returns whether the failure is to be shrunk and replayed. A run that was only stopped is not.
    pub(crate) fn is_worth_pursuing(&self, session: &Session) -> bool {
        self.failure.kind != FailureKind::TimeLimit && !session.meter.is_verdict_only()
    }

    /// Returns the cause of the failure.
    pub(crate) fn kind(&self) -> FailureKind {
        self.failure.kind
    }

    /// Adds a note to the failure's message.
    pub fn note(self, note: impl AsRef<str>) -> Self {
        Self {
            failure: self.failure.amend(|diagnostic| diagnostic.note(note)),
            ..self
        }
    }
}

/// Runs a search from the state that the bench has once the last press is over, and leaves the
/// bench in that state.
pub fn run(
    session: &mut Session,
    place: Option<&Place>,
    search: impl FnOnce(&mut Pool<'_>, SavedSession) -> SearchResult,
) -> StepResult {
    session.note_firmware_seen();
    session.settle_for_search()?;
    session.forget_input();
    session.state.answered_at = session.instant();
    let root = session.save()?;
    let mut pool = Pool::new(session, place);
    let searched = search(&mut pool, root);
    pool.close();
    match searched {
        Ok(report) => {
            session.check_response_to_search(place);
            session.add_search(SearchReport {
                place: place.cloned(),
                ..report
            });
            Ok(())
        }
        Err(finding) => {
            if finding.is_worth_pursuing(session) && !finding.steps.is_empty() {
                session.replay = Some(finding.steps);
            }
            Err(finding.failure)
        }
    }
}
