//! Runs steps on a bench, and judges them.
//!
//! There are two times here. The bench's is how far the chip has run. The *instant* is where the
//! last step ended, and can be earlier, since some conditions are known only in hindsight. Checks
//! go on from the instant, through recorded history; inputs happen at the bench's time.

mod ending;
mod expect;
mod inputs;
mod notes;
mod play;
mod saved;
mod scan;
mod scene;
mod snapshot;
mod trail;

use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

use self::ending::Sight;
pub(crate) use self::notes::Notes;
pub(crate) use self::play::Turn;
pub(crate) use self::saved::SavedSession;
use self::scan::Never;
pub(crate) use self::snapshot::Snapshots;
pub(crate) use self::trail::Input;
use crate::bench::Bench;
use crate::condition::{Condition, Watch};
use crate::scenario::{Action, Step, included_from};
use crate::search::{self, Cores};
use crate::suite::Stretch;
use crate::verdict::{Failure, SearchReport};

pub(crate) type Judged<T = ()> = Result<T, Box<Failure>>;

pub(crate) struct Session {
    pub bench: Bench,
    progress: Progress,
    pub last_latency: Span,
    pub snapshots: Snapshots,
    pub notes: Notes,
    warnings_when_restored: usize,
    pub cores: Cores,
    /// The steps between which a profiler counts.
    pub profiled: Stretch,
    pub searches: Vec<SearchReport>,
    /// The way to the failure that a search has found.
    pub replay: Option<Vec<Node>>,
    trail: Option<Vec<Node>>,
    inputs: Option<Vec<Input>>,
}

/// How far the steps have come.
#[derive(Clone, Default)]
struct Progress {
    instant: Instant,
    /// When the last press, with its gap, is over.
    hands_free: Instant,
    last_contact: Instant,
    /// The input of the last step, if nothing has been checked since and no time has passed.
    fresh_input: Option<FreshInput>,
    /// Whether a step has said in so many words that it looks at the present.
    looked_at_present: bool,
    /// What the checks have seen since the last reset.
    sight: Sight,
    expects_watchdog: bool,
    ids: HashMap<String, Instant>,
    nevers: Vec<Never>,
}

#[derive(Clone, Copy)]
enum FreshInput {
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
            cores: Cores::spare(0),
            profiled: Stretch::default(),
            searches: Vec::new(),
            replay: None,
            trail: None,
            inputs: None,
        }
    }

    pub fn forbids_something(&self) -> bool {
        !self.progress.nevers.is_empty()
    }

    pub fn instant(&self) -> Instant {
        self.progress.instant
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
            watch: Watch::new(condition, &self.bench, self.progress.instant, None),
            judged_to: self.progress.instant,
        });
        Ok(())
    }

    pub fn run_all(&mut self, steps: &[Step]) -> Judged {
        steps.iter().try_for_each(|step| self.run(step))
    }

    pub fn run(&mut self, step: &Step) -> Judged {
        let place = step.place.as_ref();
        self.note_step(step);
        self.act(&step.action, place)
            .map_err(|failure| failure.amend(|said| said.at(place)))?;
        self.note_end_of(step);
        if let Some(id) = &step.id {
            self.progress.ids.insert(id.clone(), self.progress.instant);
        }
        Ok(())
    }

    fn act(&mut self, action: &Action, place: Option<&Place>) -> Judged {
        match action {
            Action::Press(buttons, press) => buttons
                .iter()
                .try_for_each(|&button| self.press(button, *press)),
            Action::Hold {
                buttons,
                down,
                bounce,
            } => buttons
                .iter()
                .try_for_each(|&button| self.hold(button, *down, *bounce)),
            Action::Set(settings) => self.set(settings),
            Action::Send { port, bytes } => self.send(*port, bytes),
            Action::Search(search) => {
                self.progress.sight = Sight::Firmware;
                search::run(self, search, place)
            }
            Action::Wait(span) => self.wait(*span),
            Action::Expect(expectation) => self.expect(expectation, place),
            Action::Never(conditions) => Ok(conditions
                .iter()
                .try_for_each(|condition| self.forbid(condition))?),
            Action::Snapshot { name, parts } => self.snapshot(name, parts, place),
            Action::Play(play) => self.play(play, place),
            Action::Reset => self.restart(Bench::reset),
            Action::PowerCycle(interrupted) => {
                self.restart(|bench| bench.power_cycle(*interrupted))
            }
            Action::Include(steps) => self
                .run_all(steps)
                .map_err(|failure| failure.amend(|said| included_from(said, place))),
            Action::Repeat(times, steps) => (1..=*times).try_for_each(|round| {
                let in_round = |said: Diagnostic| said.note(format!("in round {round} of {times}"));
                self.run_all(steps)
                    .map_err(|failure| failure.amend(in_round))
            }),
        }
    }

    fn wait(&mut self, span: Span) -> Judged {
        self.progress.fresh_input.take_if(|_| span > Span::ZERO);
        self.pass_to(self.progress.instant + span)
    }
}
