//! What came of a scenario. Reports read nothing else.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_sim::{Frequency, Instant, Span};

use crate::bench::Film;
use crate::parts::{Glyph, Look};
use crate::profile::{Profile, Spending};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed,
    /// The firmware did not do what was expected.
    Failed,
    /// The input was bad, so nothing is known of the firmware.
    Error,
}

/// Nothing in it depends on the host's speed, or on how many scenarios ran at once.
pub(crate) struct Verdict {
    pub path: PathBuf,
    pub name: String,
    /// `None` if it could not start.
    pub run: Option<Run>,
    pub failure: Option<Box<Failure>>,
}

pub(crate) struct Run {
    pub seed: u64,
    pub clock: Frequency,
    pub length: Span,
    pub latencies: Vec<Latency>,
    pub searches: Vec<SearchReport>,
    pub spending: Vec<Spending>,
    pub profile: Option<Box<Profile>>,
    /// After a search's failure, that of its replay.
    pub film: Option<Box<Film>>,
    /// The scenario that was written to replay a search's failure.
    pub replay: Option<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    pub updated_snapshots: Vec<PathBuf>,
}

/// How long one step waited, over all the times that it ran.
#[derive(Clone)]
pub(crate) struct Latency {
    pub place: Place,
    pub what: String,
    pub limit: Option<Span>,
    pub count: u64,
    pub fastest: Span,
    pub slowest: Span,
}

/// What a search that found no failure has covered.
pub(crate) struct SearchReport {
    /// The step's name.
    pub kind: &'static str,
    pub place: Option<Place>,
    /// False if it stopped at its limit.
    pub is_complete: bool,
    pub runs: u64,
    /// What one of those is, such as a game.
    pub run_is: &'static str,
    pub presses: u64,
    pub games: Option<GameCounts>,
    pub replies: Option<Replies>,
    pub not_covered: Vec<&'static str>,
}

impl SearchReport {
    pub fn new(
        kind: &'static str,
        runs: u64,
        run_is: &'static str,
        not_covered: &[&'static str],
    ) -> Self {
        let not_covered = not_covered.to_vec();
        Self {
            kind,
            place: None,
            is_complete: true,
            runs,
            run_is,
            presses: 0,
            games: None,
            replies: None,
            not_covered,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct GameCounts {
    pub positions: u64,
    /// By [`Outcome`](crate::parts::Outcome).
    pub outcomes: [u64; 3],
}

#[derive(Default)]
pub(crate) struct Replies {
    /// How often each time was taken.
    pub times: BTreeMap<Span, u64>,
    pub slowest_moves: String,
}

impl Replies {
    pub fn add(&mut self, time: Span, moves: &str) {
        if self
            .times
            .last_key_value()
            .is_none_or(|slowest| time > *slowest.0)
        {
            self.slowest_moves = moves.to_owned();
        }
        *self.times.entry(time).or_default() += 1;
    }

    pub fn count(&self) -> u64 {
        self.times.values().sum()
    }

    /// The least time that this share of the replies kept to.
    pub fn quantile(&self, share: f64) -> Span {
        let mut left = (self.count() as f64 * share).ceil() as u64;
        let reaches = |&(_, &count): &(&Span, &u64)| {
            left = left.saturating_sub(count);
            left == 0
        };
        self.times
            .iter()
            .find(reaches)
            .map_or(Span::ZERO, |(&time, _)| time)
    }
}

pub(crate) struct Failure {
    pub status: Status,
    pub diagnostic: Diagnostic,
    pub scene: Option<Scene>,
}

/// The bench at the moment of a failure.
pub(crate) struct Scene {
    pub at: Instant,
    pub clock: Frequency,
    pub comparisons: Vec<Comparison>,
    /// If the run is being filmed.
    pub looks: Option<Arc<[Option<Look>]>>,
    /// The last inputs and LED changes, oldest first.
    pub recent: Vec<(Instant, String)>,
}

/// Lines of coloured characters.
pub(crate) type Drawing = Vec<Vec<Glyph>>;

pub(crate) struct Comparison {
    pub title: String,
    pub expected: Option<Drawing>,
    pub actual: Drawing,
}

impl Verdict {
    pub fn status(&self) -> Status {
        self.failure
            .as_ref()
            .map_or(Status::Passed, |failure| failure.status)
    }
}

impl Failure {
    /// Adds to what it says.
    pub fn amend(mut self: Box<Self>, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Box<Self> {
        self.diagnostic = change(self.diagnostic);
        self
    }
}

/// Bad input.
impl From<Diagnostic> for Box<Failure> {
    fn from(diagnostic: Diagnostic) -> Self {
        let (status, scene) = (Status::Error, None);
        Box::new(Failure {
            status,
            diagnostic,
            scene,
        })
    }
}
