//! What came of a scenario. Reports read nothing else.

mod failure;
mod search;

use std::path::PathBuf;

use avrig_config::diagnostic::Place;
use avrig_config::warning::Warning;
use avrig_sim::{Frequency, Span};

pub use self::failure::{Comparison, Drawing, Failure, FailureContext, FailureKind, Status};
pub use self::search::{Counter, Replies, SearchReport};
use crate::bench::Recording;
use crate::profile::{BudgetUsage, Profile};

/// Nothing in it depends on the host's speed, or on how many scenarios ran at once.
pub struct Verdict {
    pub path: PathBuf,
    pub name: String,
    /// `None` if it could not start.
    pub run: Option<Run>,
    pub failure: Option<Box<Failure>>,
}

pub struct Run {
    pub seed: u64,
    pub clock: Frequency,
    pub length: Span,
    pub latencies: Vec<Latency>,
    pub searches: Vec<SearchReport>,
    pub usage: Vec<BudgetUsage>,
    pub profile: Option<Box<Profile>>,
    /// After a search's failure, that of its replay.
    pub recording: Option<Box<Recording>>,
    /// The scenario that was written to replay a search's failure.
    pub replay: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    pub updated_snapshots: Vec<PathBuf>,
}

/// How long one step waited, over all the times that it ran.
#[derive(Clone)]
pub struct Latency {
    pub place: Place,
    pub what: String,
    pub limit: Option<Span>,
    pub count: u64,
    pub fastest: Span,
    pub slowest: Span,
}

impl Verdict {
    pub fn status(&self) -> Status {
        self.failure
            .as_ref()
            .map_or(Status::Passed, |failure| failure.status())
    }
}
