//! Runs the steps of a `race` as they are written: once to save states to begin from, and once under the
//! race detector.

use std::sync::Arc;

use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_sim::{AccessLog, Instant};

use super::Search;
use super::attempt::{Checkpoint, Stage};
use super::plan::has_seen_enough;
use super::script::{Piece, SLICE, Script};
use crate::search::{Finding, Pool};
use crate::session::{SavedSession, Session, StepResult};

/// The least and the most time that the firmware gets after `during`, to use what handlers have left.
pub(super) const MIN_TAIL_MS: u64 = 20;
const MAX_TAIL_MS: u64 = 1200;
/// The most states that are saved.
const MAX_CHECKPOINTS: usize = 1024;

/// Runs a script from `root`, and returns the stage for attempts on it, with the log of its accesses.
///
/// `lead` holds the steps that led to `root`, if those are not the user's own. Only a race counts as a
/// failure then.
pub(super) fn run<'a>(
    pool: &mut Pool<'_>,
    root: &SavedSession,
    script: Script<'a>,
    search: &mut Search<'_>,
    lead: Option<Node>,
) -> Result<(Stage<'a>, AccessLog), Finding> {
    let mut stage = Stage {
        script,
        checkpoints: Vec::new(),
        judges_only_races: lead.is_some(),
        steps: Vec::from_iter(lead),
        clock: pool.session.bench.clock(),
        map: Arc::clone(&search.map),
        ignored: search.race.ignored.source.clone(),
    };
    search.coverage.runs += 1;
    let log = without_notes(pool.worker(), |worker| {
        worker.restore(root);
        watch(worker, &mut stage)
            .map_err(|failure| stage.finding(worker, stage.steps.len(), failure))
    })?;
    let rehearsed = pool.run(&[()], |worker, ()| {
        worker.restore(root);
        let mut steps = stage.steps.clone();
        let has_input = stage.script.pieces.iter().any(Piece::is_input);
        let controls = worker.makes_control_runs;
        worker.makes_control_runs &= has_input && !stage.judges_only_races;
        let checkpoints = rehearse(worker, &stage.script, &mut steps);
        worker.makes_control_runs = controls;
        match checkpoints {
            Ok(checkpoints) => Ok((checkpoints, steps)),
            Err(failure) => Err(Finding::after(steps, worker, failure)),
        }
    });
    (stage.checkpoints, stage.steps) = rehearsed
        .into_iter()
        .next()
        .expect("one task has one result")?;
    Ok((stage, log))
}

/// Applies `run` to a worker with no control runs, and drops its latencies and warnings.
pub(super) fn without_notes<T>(worker: &mut Session, run: impl FnOnce(&mut Session) -> T) -> T {
    let controls = std::mem::take(&mut worker.makes_control_runs);
    let result = run(worker);
    worker.makes_control_runs = controls;
    worker.take_notes();
    result
}

/// Runs `during` under the detector, and then as much more as it takes to see shared data in use. It
/// adds waits to the script for that.
fn watch(worker: &mut Session, stage: &mut Stage<'_>) -> StepResult<AccessLog> {
    stage.watch(worker, worker.instant()..Instant::NEVER);
    let (Script { pieces, during }, clock) = (&mut stage.script, worker.bench.clock());
    pieces[..*during]
        .iter()
        .try_for_each(|piece| piece.run(worker))?;
    let ended = worker.instant().max(worker.state.next_input_at);
    for index in *during.. {
        let (bench, now) = (&worker.bench, worker.instant());
        let is_enough = |log| has_seen_enough(log, bench.image.device());
        if now >= ended + millis(MAX_TAIL_MS, clock)
            || (now >= ended + millis(MIN_TAIL_MS, clock)
                && bench.access_log().is_some_and(is_enough))
        {
            break;
        }
        if index == pieces.len() {
            pieces.push(Piece::Wait(SLICE.min(millis(2 * MIN_TAIL_MS, clock))));
        }
        pieces[index].run(worker)?;
    }
    Ok(worker.bench.access_log().cloned().unwrap_or_default())
}

/// Runs a script to the end of a scenario, and adds its steps to `steps`. Returns a checkpoint before
/// each piece.
fn rehearse(
    worker: &mut Session,
    script: &Script<'_>,
    steps: &mut Vec<Node>,
) -> StepResult<Vec<Checkpoint>> {
    let spacing = script.pieces.len().div_ceil(MAX_CHECKPOINTS);
    let mut checkpoints = Vec::new();
    for (index, piece) in script.pieces.iter().enumerate() {
        let (instant, now) = (worker.instant(), worker.bench.now());
        let mut checkpoint = Checkpoint {
            state: index
                .is_multiple_of(spacing)
                .then(|| worker.save())
                .transpose()?,
            steps: steps.len(),
            now: now.max(instant),
            next_input_at: worker.state.next_input_at.max(now).max(instant),
            input: None,
        };
        worker.begin_input_log();
        let ran = piece.run(worker);
        let (mut inputs, _) = worker.end_input_log();
        ran?;
        checkpoint.input = inputs.pop().filter(|_| inputs.is_empty());
        checkpoints.push(checkpoint);
        steps.extend(worker.take_step_log());
        if index + 1 == script.during {
            // `then` states what must hold whatever `during` has done, so it gets no control run.
            worker.forget_input();
        }
    }
    worker.end_run()?;
    Ok(checkpoints)
}
