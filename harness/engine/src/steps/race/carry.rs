//! Takes a counter to its first carry, and searches again there.
//!
//! A number can be torn only when two of its bytes change at once. A handler that counts does that once
//! in 256 times, which few scenarios get to. So the inputs of `during` are repeated until it does.

use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_sim::{AccessLog, FaultKind, Span};

use super::attempt::Stage;
use super::plan::Plan;
use super::script::{Script, join_waits, wait_step};
use super::{Search, survey};
use crate::search::{Finding, Pool};
use crate::session::{SavedSession, Session};
use crate::step::{self, Role, Step, StepReader};
use crate::verdict::FailureKind;
use crate::write;

/// The most counters that are followed.
const MAX_COUNTERS: usize = 4;
/// The most rounds in a row in which a counter may stand still.
const MAX_IDLE_ROUNDS: u32 = 64;
/// The most time for which the inputs are repeated.
const MAX_MS: u64 = 300_000;

/// Searches at the next carry of each counter that is read unguarded, and has had none in `log`.
pub(super) fn search(
    pool: &mut Pool<'_>,
    search: &mut Search<'_>,
    stage: &Stage<'_>,
    log: &AccessLog,
) -> Result<(), Finding> {
    let counters = log.split_reads.iter().copied();
    let counters =
        counters.filter(|&low| !stage.map.is_ignored(low) && has_counted_without_carry(log, low));
    let (rig, nodes) = (pool.session.bench.rig.clone(), round_of(stage));
    let mut reader = StepReader::new(&rig, crate::steps::KINDS, None);
    let round: Result<Vec<Step>, _> = nodes.iter().map(|node| reader.read(node)).collect();
    let (Ok(round), Some(root)) = (round, &stage.checkpoints[0].state) else {
        return Ok(());
    };
    for low in counters.take(MAX_COUNTERS) {
        let found = survey::without_notes(pool.worker(), |worker| {
            rounds_to_carry(worker, root, &round, low)
        });
        let Some((rounds, start)) = found else {
            continue;
        };
        let steps = Node::of_list(nodes.iter().cloned());
        let lead = match rounds {
            0 => wait_step(Span::ZERO, stage.clock),
            _ => Node::of_entries([
                ("repeat", Node::of_text(&rounds.to_string())),
                ("steps", steps),
            ]),
        };
        let mut script = Script::new(&round, &[], &rig);
        script.pieces.extend(Script::new(&round, &[], &rig).pieces);
        script.during = script.pieces.len();
        let searched =
            survey::run(pool, &start, script, search, Some(lead)).and_then(|(stage, log)| {
                let plan = Plan::new(&log, &stage, &pool.session.bench, Some(low));
                search.carry_out(pool, &stage, plan)
            });
        // The user's checks were written for one round, so only a race counts.
        if let Err(finding) = searched
            && matches!(
                finding.kind(),
                FailureKind::Fault(FaultKind::Race) | FailureKind::TimeLimit
            )
        {
            return Err(finding
                .note("the inputs of `during` were repeated, to take the variable to a carry"));
        }
    }
    Ok(())
}

/// Returns whether handlers have changed the byte at `low`, the lowest of a number, but never the next.
fn has_counted_without_carry(log: &AccessLog, low: u16) -> bool {
    let is_changed = |address| {
        log.footprints
            .iter()
            .flatten()
            .any(|touch| touch.address == address && touch.is_changed)
    };
    is_changed(low) && !is_changed(low + 1) && !log.split_reads.contains(&(low - 1))
}

/// Returns the inputs of `during`, with waits in place of its checks.
fn round_of(stage: &Stage<'_>) -> Vec<Node> {
    let pieces = stage.script.pieces[..stage.script.during].iter();
    let steps = pieces
        .zip(stage.checkpoints.windows(2))
        .map(
            |(piece, around)| match piece.step().filter(|step| step.role() == Role::Input) {
                Some(step) => write::without_id(&step.source),
                None => wait_step(around[1].now - around[0].now, stage.clock),
            },
        );
    join_waits(steps, stage.clock)
}

/// Repeats a round until the byte after `low` changes, or the counter is back at an earlier value. Returns
/// the state two rounds before that, since an input may act only in the next, and the rounds up to there.
fn rounds_to_carry(
    worker: &mut Session,
    root: &SavedSession,
    round: &[Step],
    low: u16,
) -> Option<(u64, SavedSession)> {
    worker.restore(root);
    let deadline = worker.instant() + millis(MAX_MS, worker.bench.clock());
    let counter =
        |worker: &Session| Some((worker.bench.ram_byte(low)?, worker.bench.ram_byte(low + 1)?));
    let (mut seen, mut idle_rounds, mut earlier) = (Vec::new(), 0, None);
    for rounds in 0.. {
        let (start, before) = (worker.save().ok()?, counter(worker)?);
        step::run_all(worker, round).ok()?;
        worker.take_step_log();
        let after = counter(worker)?;
        // The first round may include the start-up code, which gives the counter its first value.
        if let Some(earlier) = earlier
            .replace((rounds, start))
            .filter(|_| after.1 != before.1)
        {
            return Some(earlier);
        }
        idle_rounds = if after == before { idle_rounds + 1 } else { 0 };
        let is_back = idle_rounds == 0 && seen.contains(&after);
        if is_back || idle_rounds > MAX_IDLE_ROUNDS || worker.instant() >= deadline {
            break;
        }
        seen.push(after);
    }
    None
}
