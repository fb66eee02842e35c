//! Moves a bench through a scenario, with the `never` entries and the fault checks in force.
//!
//! There are two times here. The bench's is how far the chip has run. The *instant* is where the
//! last step ended, and can be earlier, since some conditions can be decided only after the chip
//! has run on. Checks go on from the instant, through recorded history; inputs happen at the
//! bench's time.

mod ending;
mod failure;
mod input_log;
mod inputs;
mod meter;
mod notes;
mod saved;
mod scan;
mod snapshots;
mod step_log;
mod threads;

use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::Diagnostic;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

pub(crate) use self::ending::Evidence;
pub(crate) use self::input_log::Input;
pub use self::inputs::PressTiming;
pub use self::meter::{Limits, Meter};
pub use self::notes::Notes;
pub use self::saved::SavedSession;
use self::scan::NeverMonitor;
pub use self::snapshots::Snapshots;
pub use self::threads::ThreadBudget;
use crate::bench::Bench;
use crate::condition::{Condition, ConditionMonitor};
use crate::verdict::{Failure, SearchReport};

/// The result of a step, or of a part of one.
pub type StepResult<T = ()> = Result<T, Box<Failure>>;

/// A bench that steps act on, with how far they have come and what they have to report.
pub struct Session {
    /// The chip and its parts.
    pub bench: Bench,
    pub(crate) state: RunState,
    /// How long the latest check waited.
    pub last_latency: Span,
    /// The scenario's snapshot files.
    pub snapshots: Snapshots,
    /// The latencies and warnings of the steps so far.
    pub notes: Notes,
    /// The warnings that the rig, the scenario and its steps accept.
    pub allowed: Allowed,
    /// The bench's count of warnings when it was last restored, or when the notes were last taken.
    warnings_when_restored: usize,
    /// The spare threads that searches may use.
    pub thread_budget: ThreadBudget,
    /// The account of the time that the run takes, which its workers share.
    pub meter: Meter,
    /// The part of the scenario that a profiler counts.
    pub profiled: StepRange,
    /// The reports of the searches that have passed.
    pub searches: Vec<SearchReport>,
    /// The steps that lead from the start of a search to the failure that it found.
    pub replay: Option<Vec<Node>>,
    /// The steps that have run, while they are being logged.
    step_log: Option<Vec<Node>>,
    /// The inputs that were made, while they are being logged.
    inputs: Option<Vec<Input>>,
}

/// How far the steps have come. This is the part of a session that is saved with its bench.
#[derive(Clone, Default)]
pub(crate) struct RunState {
    /// Where the last step ended.
    pub(crate) instant: Instant,
    /// When the next input may begin: the end of the last press and of its gap.
    pub(crate) next_input_at: Instant,
    /// When a button last made first contact.
    pub(crate) last_contact: Instant,
    /// The input of the last step, if nothing has been checked since and no time has passed.
    pub(crate) unchecked_input: Option<UncheckedInput>,
    /// Whether a step has explicitly checked the present state, with a `within` of zero.
    pub(crate) checked_present: bool,
    /// What the checks have seen since the last reset.
    pub(crate) evidence: Evidence,
    /// Whether the current step waits for a watchdog reset, which is then no failure.
    pub(crate) expects_watchdog: bool,
    /// The instant at which each step with an `id` last ended.
    pub(crate) ids: HashMap<String, Instant>,
    /// The `never` entries that are in force.
    nevers: Vec<NeverMonitor>,
}

/// An input whose effect no step has checked yet.
#[derive(Clone, Copy)]
pub(crate) enum UncheckedInput {
    /// A `press`.
    Press,
    /// A `down`, an `up` or a `set`.
    Change,
    /// A `send` that began at this instant.
    Text(Instant),
}

/// The part of a scenario between the ends of two steps. By default it is the whole.
#[derive(Clone, Default)]
pub struct StepRange {
    /// The `id` of the step at whose end the range begins.
    pub from: Option<String>,
    /// The `id` of the step at whose end the range ends.
    pub to: Option<String>,
}

impl Session {
    /// Starts a session on a bench that is at power-on. Its searches have no spare threads until it
    /// is given some.
    pub fn new(bench: Bench, snapshots: Snapshots) -> Self {
        Self {
            allowed: bench.rig.allowed.clone(),
            bench,
            state: RunState::default(),
            last_latency: Span::ZERO,
            snapshots,
            notes: Notes::default(),
            warnings_when_restored: 0,
            thread_budget: ThreadBudget::new(0),
            meter: Meter::default(),
            profiled: StepRange::default(),
            searches: Vec::new(),
            replay: None,
            step_log: None,
            inputs: None,
        }
    }

    /// Returns whether any `never` entry is in force.
    pub fn has_nevers(&self) -> bool {
        !self.state.nevers.is_empty()
    }

    /// Returns the instant at which the last step ended. The bench may have run further.
    pub fn instant(&self) -> Instant {
        self.state.instant
    }

    /// Ends the present step at `at`, where a [`Session::scan`] has found what it waited for.
    pub fn set_instant(&mut self, at: Instant) {
        self.state.instant = at;
    }

    /// Returns when a button last made first contact.
    pub fn last_contact(&self) -> Instant {
        self.state.last_contact
    }

    /// Notes that a check has seen the firmware act, so that the run did not pass on its starting
    /// state.
    pub fn note_firmware_seen(&mut self) {
        self.state.evidence = Evidence::Firmware;
    }

    /// Notes that the last input has been answered, so that the next check need not show its effect.
    pub fn note_input_answered(&mut self) {
        self.state.unchecked_input = None;
    }

    /// Returns when the step with this `id` last ended, or an error if it has not run.
    pub fn instant_of(&self, id: &str) -> Result<Instant, Diagnostic> {
        self.state.ids.get(id).copied().ok_or_else(|| {
            let mut known: Vec<&String> = self.state.ids.keys().collect();
            known.sort();
            Diagnostic::new(format!("no step with the id `{id}` has run"))
                .help(format!("add `id: {id}` to a step"))
                .suggest(id, known)
        })
    }

    /// Puts a `never` entry in force: from the session's instant on, it is a failure if `condition`
    /// holds.
    pub fn forbid(&mut self, condition: &Arc<Condition>) -> Result<(), Diagnostic> {
        condition.follow_variables(&mut self.bench)?;
        // A step within a `repeat` forbids the same condition in every round.
        if self
            .state
            .nevers
            .iter()
            .any(|never| Arc::ptr_eq(&never.monitor.condition, condition))
        {
            return Ok(());
        }
        self.state.nevers.push(NeverMonitor {
            monitor: ConditionMonitor::new(condition, &self.bench, self.state.instant, None),
            judged_to: self.state.instant,
        });
        Ok(())
    }
}
