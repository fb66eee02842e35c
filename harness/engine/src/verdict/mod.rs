//! Holds the result of a scenario. Reports read nothing else.

mod failure;
mod search;
mod totals;

use std::path::PathBuf;

use avrig_config::diagnostic::Place;
use avrig_config::warning::Warning;
use avrig_sim::{FastCoreStats, Frequency, Span};

pub use self::failure::{Comparison, Drawing, Failure, FailureContext, FailureKind, Status};
pub use self::search::{Counter, Replies, Sample, SearchReport};
pub use self::totals::Totals;
use crate::bench::recording::Recording;
use crate::profile::{BudgetUsage, Profile};

/// The result of one scenario. Nothing in it depends on the host's speed, or on how many scenarios
/// ran at once.
pub struct Verdict {
    /// The scenario's file.
    pub path: PathBuf,
    /// The name under which reports list the scenario.
    pub name: String,
    /// What the run measured, or `None` if it could not start.
    pub run: Option<Run>,
    /// The warnings about its files, the firmware and the steps, each once.
    pub warnings: Vec<Warning>,
    /// Why the scenario did not pass, or `None` if it did.
    pub failure: Option<Box<Failure>>,
}

impl Verdict {
    /// Returns whether the scenario passed, failed or could not be judged.
    pub fn status(&self) -> Status {
        self.failure
            .as_ref()
            .map_or(Status::Passed, |failure| failure.status())
    }
}

/// What one run of a scenario measured and wrote, whether it passed or not.
pub struct Run {
    /// The seed that was used, which the command line may have set.
    pub seed: u64,
    /// The chip's clock, which converts spans to time.
    pub clock: Frequency,
    /// The emulated time from power-on to the end, or to the failure.
    pub length: Span,
    /// How much of the run the fast core covered. Reports leave it out, so that both cores give the same.
    pub fast_core: FastCoreStats,
    /// How long each check waited.
    pub latencies: Vec<Latency>,
    /// The report of each search that found no failure.
    pub searches: Vec<SearchReport>,
    /// How much of each limit of the budget was used.
    pub usage: Vec<BudgetUsage>,
    /// The profile, if one was asked for.
    pub profile: Option<Box<Profile>>,
    /// The recording for the HTML report. If a search failed, it shows the replay of that failure.
    pub recording: Option<Box<Recording>>,
    /// Whether the recording is of that replay.
    pub is_recording_of_replay: bool,
    /// The scenario that was written to replay a search's failure.
    pub replay: Option<PathBuf>,

    /// The snapshot files that were written because updates were allowed.
    pub updated_snapshots: Vec<PathBuf>,
}

/// How long one step waited, over all the times that it ran.
#[derive(Clone)]
pub struct Latency {
    /// Where the step is written.
    pub place: Place,
    /// What the step waited for.
    pub what: String,
    /// The step's deadline, if it states one.
    pub limit: Option<Span>,
    /// How many times the step ran.
    pub count: u64,
    /// The shortest wait.
    pub fastest: Span,
    /// The longest wait.
    pub slowest: Span,
}

impl Latency {
    /// Counts the waits of `other` too.
    pub(crate) fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.fastest = self.fastest.min(other.fastest);
        self.slowest = self.slowest.max(other.slowest);
    }
}
