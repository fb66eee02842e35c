//! The `race` step, which makes interrupts come at the instruction boundaries that matter.
//!
//! The steps first run once under the race detector, which logs what handlers and other code share.
//! Each later run moves one input, or pauses one timer, so that a handler comes just before or just
//! after an access to what it shares.

mod attempt;
mod carry;
mod plan;
mod script;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

use avrig_config::diagnostic::{self, Diagnostic, Place};
use avrig_config::keys::{self, Key, ValueType};
use avrig_config::units::millis;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::{AccessLog, DataMap};

use self::attempt::Stage;
use self::plan::{Pair, Plan};
use self::script::{Piece, Script};
use super::watch_races::{IGNORE, Ignored};
use crate::search::{self, Finding, Pool, SearchResult};
use crate::session::{SavedSession, Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::verdict::{Counter, FailureKind, SearchReport};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "race",
        ValueType::Keys(&[KEYS]),
        "Makes interrupts come between the instructions that share data with them",
    ),
    Role::Search,
    read,
)
.with_counters(&["boundaries", "interrupted"]);

const KEYS: &[Key] = &[
    Key::required(
        "during",
        ValueType::Steps,
        "The steps whose inputs and timers are moved",
    ),
    Key::optional("then", ValueType::Steps, "The steps to run afterwards"),
    IGNORE,
    Key::optional("limit", ValueType::Number, "Stops after this many attempts"),
];

/// The attempts that are made before their results are looked at.
const BATCH: usize = 64;
/// The time that firmware gets to enable its interrupts.
const START_UP_MS: u64 = 100;

struct Race {
    during: Vec<Step>,
    then: Vec<Step>,
    ignored: Ignored,
    limit: Option<u64>,
}

fn read(
    value: &Node,
    _: &Fields<'_>,
    reader: &mut StepReader,
) -> diagnostic::Result<Box<dyn Action>> {
    let fields = &value.fields("`race`", &keys::names(&[KEYS]))?;
    Ok(Box::new(Race {
        during: reader.read_within_search(fields.require("during")?)?,
        then: reader.read_then(fields)?,
        ignored: Ignored::read(fields)?,
        limit: fields.read("limit", |node| {
            node.whole_number("a number of attempts", 1..=u64::MAX)
        })?,
    }))
}

impl Action for Race {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        let map = self.ignored.data_map(&session.bench)?;
        search::run(session, step.place(), |pool, root| {
            let mut search = Search {
                race: self,
                map,
                attempts_left: self.limit.unwrap_or(u64::MAX),
                coverage: Coverage::default(),
            };
            search.run(pool, &root, step.place())
        })
    }

    /// Fails, since a chip that does nothing has no interrupt to move.
    fn run_without_firmware(&self, idle: &mut Session, _: &Step) -> StepResult {
        Err(idle.failure_now(FailureKind::Search, Diagnostic::new("no interrupt came")))
    }

    fn checks_something(&self) -> bool {
        true
    }
}

/// A search that is under way.
struct Search<'a> {
    race: &'a Race,
    map: Arc<DataMap>,
    attempts_left: u64,
    coverage: Coverage,
}

/// What a search has covered so far.
#[derive(Default)]
struct Coverage {
    runs: u64,
    /// The boundaries at which a handler could matter, and those at which it has come.
    pairs: BTreeSet<Pair>,
    reached: BTreeSet<Pair>,
    is_cut_short: bool,
    /// Whether a run has failed for the size of its move, and not for a race.
    has_excused_failure: bool,
}

impl<'a> Search<'a> {
    fn run(
        &mut self,
        pool: &mut Pool<'_>,
        root: &SavedSession,
        place: Option<&Place>,
    ) -> SearchResult {
        let (stage, log) = self.survey(pool, root)?;
        let plan = Plan::new(&log, &stage, &pool.session.bench, None);

        self.carry_out(pool, &stage, plan)?;
        carry::search(pool, self, &stage, &log)?;

        if self.coverage.reached.is_empty() {
            let is_shared = !self.coverage.pairs.is_empty();
            let diagnostic = explain_nothing_tried(&log, is_shared, pool.session).at(place);
            pool.session
                .warn(Warning::new(WarningKind::NothingRaced, diagnostic));
        }
        Ok(self.coverage.report())
    }

    /// Runs the steps as they are written. If their inputs came at power-on and raised no interrupt, it
    /// first gives the firmware time to set that up.
    fn survey(
        &mut self,
        pool: &mut Pool<'_>,
        root: &SavedSession,
    ) -> Result<(Stage<'a>, AccessLog), Finding> {
        let (race, bench) = (self.race, &pool.session.bench);
        let (rig, device, is_at_start) = (
            Arc::clone(&bench.rig),
            bench.image.device(),
            bench.is_just_reset(),
        );
        let script = || Script::new(&race.during, &race.then, &rig);
        let is_heard = |log: &AccessLog| {
            log.runs
                .iter()
                .any(|run| device.is_external_interrupt(run.vector))
        };
        let mut later = script();
        let written = survey::run(pool, root, script(), self, None)?;
        if !is_at_start
            || is_heard(&written.1)
            || !later.pieces.first().is_some_and(Piece::is_input)
        {
            return Ok(written);
        }
        later
            .pieces
            .insert(0, Piece::Wait(millis(START_UP_MS, rig.target.clock)));
        later.during += 1;
        match survey::run(pool, root, later, self, None) {
            Ok(later) if is_heard(&later.1) => Ok(later),
            Err(finding)
                if matches!(
                    finding.kind(),
                    FailureKind::Fault(_) | FailureKind::TimeLimit
                ) =>
            {
                Err(finding)
            }
            _ => Ok(written),
        }
    }

    /// Makes the attempts of a plan, in its order.
    fn carry_out(
        &mut self,
        pool: &mut Pool<'_>,
        stage: &Stage<'_>,
        mut plan: Plan,
    ) -> Result<(), Finding> {
        let coverage = &mut self.coverage;
        coverage.pairs.extend(plan.pairs);
        coverage.reached.extend(plan.reached);
        let allowed = (plan.attempts.len() as u64).min(self.attempts_left);
        coverage.is_cut_short |= allowed < plan.attempts.len() as u64;
        plan.attempts.truncate(allowed as usize);
        self.attempts_left -= allowed;
        for batch in plan.attempts.chunks(BATCH) {
            let outcomes = pool.run(batch, |worker, attempt| stage.attempt(worker, attempt));
            for (attempt, outcome) in batch.iter().zip(outcomes) {
                let outcome = outcome?;
                coverage.runs += outcome.runs;
                coverage
                    .reached
                    .extend(outcome.is_hit.then_some(attempt.pair));
                coverage.has_excused_failure |= outcome.is_excused;
            }
            pool.progress.advance(batch.len() as f64 / allowed as f64);
        }
        Ok(())
    }
}

impl Coverage {
    fn report(&self) -> SearchReport {
        let gaps = [
            (true, "code that did not run"),
            (true, "other values and seeds"),
            (true, "two moves in one run"),
            (
                self.reached.len() < self.pairs.len(),
                "boundaries that no move reached",
            ),
            (
                self.has_excused_failure,
                "moves so large that the checks fail with no race",
            ),
        ];
        let gaps: Vec<_> = gaps.iter().filter(|gap| gap.0).map(|gap| gap.1).collect();
        let counter = |key, label, pairs: &BTreeSet<Pair>| Counter {
            key,
            label,
            value: pairs.len() as u64,
        };
        SearchReport {
            is_complete: !self.is_cut_short,
            counters: vec![
                counter("boundaries", "boundaries next to shared data", &self.pairs),
                counter("interrupted", "of them interrupted", &self.reached),
            ],
            ..SearchReport::new("race", self.runs, "run", &gaps)
        }
    }
}

/// Says why a search could try nothing.
fn explain_nothing_tried(log: &AccessLog, is_shared: bool, session: &Session) -> Diagnostic {
    let vectors: BTreeSet<u8> = log.runs.iter().map(|run| run.vector).collect();
    let name = |&vector: &u8| session.bench.image.device().vector_name(vector);
    let names = vectors.iter().map(name).collect::<Vec<_>>().join(", ");
    let reason = match is_shared {
        _ if vectors.is_empty() => "no interrupt came".to_owned(),
        false => {
            format!("the interrupts that came ({names}) shared no data with other code that ran")
        }
        true => format!(
            "none of the interrupts that came ({names}) could be moved next to what it shares"
        ),
    };
    Diagnostic::new(format!("this `race` tried nothing: {reason}"))
        .help("in `during`, give the inputs that raise interrupts, and wait until the main program has used their data")
}
