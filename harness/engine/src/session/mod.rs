//! Moves a bench through a scenario, with the `never` entries and the fault checks in force.
//!
//! There are two times here. The bench's is how far the chip has run. The *instant* is where the
//! last step ended, and can be earlier, since some conditions can be decided only after the chip
//! has run on. Checks go on from the instant, through recorded history; inputs happen at the
//! bench's time.

mod control;
mod ending;
mod failure;
mod held_keys;

mod input_log;
mod inputs;

mod meter;
mod notes;
mod saved;
mod scan;
mod snapshots;
mod start;
mod step_log;
mod threads;
mod variables;

use crate::bench::ResetKind;
use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::allow::Allowed;
use avrig_config::diagnostic::Diagnostic;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

pub(crate) use self::control::{Check, Claim};
use self::control::{Controls, IdleRun, LatestInput, MainProgram};
pub(crate) use self::input_log::{Input, Write};
pub use self::inputs::PressTiming;
pub use self::meter::{Limits, Meter};
pub use self::notes::Notes;
pub use self::saved::SavedSession;
use self::scan::NeverMonitor;
pub(crate) use self::scan::Watch;
pub use self::snapshots::Snapshots;
use self::start::Evidence;
pub(crate) use self::start::held_before_start;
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
    /// Whether control runs are made. They give only warnings.
    pub makes_control_runs: bool,
    controls: Controls,
    /// The instant from which history is kept, though no step of this session needs it.
    keeps_from: Instant,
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
    /// The input that the next checks are taken to answer.
    input: Option<LatestInput>,
    /// When the firmware last answered a check that waited for it, or was restarted.
    pub(crate) answered_at: Instant,
    evidence: Evidence,
    main_program: MainProgram,
    /// The reset that the current step waits for, which is then no failure.
    pub(crate) expected_reset: Option<ResetKind>,
    /// The instant at which each step with an `id` last ended.
    pub(crate) ids: HashMap<String, Instant>,
    /// The latest value of each name that a step has captured.
    pub(crate) captured: HashMap<String, String>,
    /// The `never` entries that are in force.
    nevers: Vec<NeverMonitor>,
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
            makes_control_runs: true,
            controls: Controls::default(),
            keeps_from: Instant::NEVER,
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

    /// Returns the value that a step has last captured under this name.
    pub fn captured(&self, name: &str) -> Option<&str> {
        self.state.captured.get(name).map(String::as_str)
    }

    /// Puts a `never` entry in force: from the session's instant on, it is a failure if `condition`
    /// holds.
    pub fn forbid(&mut self, condition: &Arc<Condition>) -> Result<(), Diagnostic> {
        condition.follow_subjects(&mut self.bench)?;
        self.warn_of_variables(condition, condition.place.as_ref());
        self.note_check(condition.place.as_ref());
        condition.warnings().for_each(|warning| self.warn(warning));
        self.repeat_on_idle_chip(|idle| Ok(idle.forbid(condition).is_ok()));
        // A step within a `repeat` forbids the same condition in every round.
        if self
            .state
            .nevers
            .iter()
            .any(|never| Arc::ptr_eq(&never.monitor.condition, condition))
        {
            return Ok(());
        }
        let from = self.state.instant;
        self.state.nevers.push(NeverMonitor {
            monitor: ConditionMonitor::for_never(condition, &mut self.bench, from),
            judged_to: from,
            decided_by: Instant::NEVER,
        });
        Ok(())
    }
}
