//! A bench on its way through a scenario, with the `never` entries and the fault checks in force.
//!
//! There are two times here. The bench's is how far the chip has run. The *instant* is where the
//! last step ended, and can be earlier, since some conditions are known only in hindsight. Checks
//! go on from the instant, through recorded history; inputs happen at the bench's time.

mod ending;
mod failure;
mod inputs;
mod notes;
mod saved;
mod scan;
mod snapshots;
mod step_log;
mod threads;

use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

pub(crate) use self::ending::Sight;
pub use self::inputs::PressTiming;
pub use self::notes::Notes;
pub use self::saved::SavedSession;
use self::scan::Never;
pub use self::snapshots::Snapshots;
pub use self::step_log::{Input, InputKind};
pub use self::threads::ThreadBudget;
use crate::bench::Bench;
use crate::condition::{Condition, ConditionMonitor};
use crate::verdict::{Failure, SearchReport};

pub type StepResult<T = ()> = Result<T, Box<Failure>>;

pub struct Session {
    pub bench: Bench,
    pub(crate) progress: Progress,
    pub last_latency: Span,
    pub snapshots: Snapshots,
    pub notes: Notes,
    warnings_when_restored: usize,
    pub thread_budget: ThreadBudget,
    /// The steps between which a profiler counts.
    pub profiled: StepRange,
    pub searches: Vec<SearchReport>,
    /// The way to the failure that a search has found.
    pub replay: Option<Vec<Node>>,
    step_log: Option<Vec<Node>>,
    inputs: Option<Vec<Input>>,
}

/// How far the steps have come.
#[derive(Clone, Default)]
pub struct Progress {
    pub(crate) instant: Instant,
    /// When the last press, with its gap, is over.
    pub(crate) hands_free: Instant,
    pub(crate) last_contact: Instant,
    /// The input of the last step, if nothing has been checked since and no time has passed.
    pub(crate) fresh_input: Option<FreshInput>,
    /// Whether a step has said in so many words that it looks at the present.
    pub(crate) looked_at_present: bool,
    /// What the checks have seen since the last reset.
    pub(crate) sight: Sight,
    pub(crate) expects_watchdog: bool,
    pub(crate) ids: HashMap<String, Instant>,
    nevers: Vec<Never>,
}

#[derive(Clone, Copy)]
pub enum FreshInput {
    Press,
    /// `down`, `up` or `set`.
    Change,
    /// A `send` that began then.
    Text(Instant),
}

impl Session {
    pub fn new(bench: Bench, snapshots: Snapshots) -> Self {
        Self {
            bench,
            progress: Progress::default(),
            last_latency: Span::ZERO,
            snapshots,
            notes: Notes::default(),
            warnings_when_restored: 0,
            thread_budget: ThreadBudget::spare(0),
            profiled: StepRange::default(),
            searches: Vec::new(),
            replay: None,
            step_log: None,
            inputs: None,
        }
    }

    pub fn has_nevers(&self) -> bool {
        !self.progress.nevers.is_empty()
    }

    pub fn instant(&self) -> Instant {
        self.progress.instant
    }

    /// Ends the present step at `at`, where a [`Session::scan`] has found what it waited for.
    pub fn set_instant(&mut self, at: Instant) {
        self.progress.instant = at;
    }

    /// Returns when a button last made first contact.
    pub fn last_contact(&self) -> Instant {
        self.progress.last_contact
    }

    /// Notes that a check has seen the firmware act, so that the run did not pass on its starting state.
    pub fn note_firmware_seen(&mut self) {
        self.progress.sight = Sight::Firmware;
    }

    /// Notes that the last input has been answered, so that the next check need not show its effect.
    pub fn note_input_answered(&mut self) {
        self.progress.fresh_input = None;
    }

    pub fn instant_of(&self, id: &str) -> Result<Instant, Diagnostic> {
        self.progress.ids.get(id).copied().ok_or_else(|| {
            let mut known: Vec<&String> = self.progress.ids.keys().collect();
            known.sort();
            Diagnostic::new(format!("no step with the id `{id}` has run"))
                .help(format!("add `id: {id}` to a step"))
                .suggest(id, known)
        })
    }

    /// From the instant on, it is a failure if `condition` holds.
    pub fn forbid(&mut self, condition: &Arc<Condition>) -> Result<(), Diagnostic> {
        condition.follow_variables(&mut self.bench)?;
        // As within a repeat.
        if self
            .progress
            .nevers
            .iter()
            .any(|never| Arc::ptr_eq(&never.watch.condition, condition))
        {
            return Ok(());
        }
        self.progress.nevers.push(Never {
            watch: ConditionMonitor::new(condition, &self.bench, self.progress.instant, None),
            judged_to: self.progress.instant,
        });
        Ok(())
    }
}

/// From the step with one id to that with another. By default all.
#[derive(Clone, Default)]
pub struct StepRange {
    pub from: Option<String>,
    pub to: Option<String>,
}
