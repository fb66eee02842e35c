//! Joins some of a campaign's inputs into one short run, in which `race` can look for races.

use avrig_config::units::millis;
use avrig_config::yaml::Node;

use super::campaign::Campaign;
use super::events::{self, Event};
use super::inputs::{InputKind, MAX_LEVEL};
use crate::session::Session;
use crate::steps::run_nodes;
use crate::write;

/// The time after which no input is added. `race` repeats its steps 256 times to reach a carry.
const MAX_MS: u64 = 1000;
/// The most inputs of the corpus that are tried.
const MAX_KEPT: usize = 24;
/// The shortest and the longest wait after an input.
const PAUSE_MS: [u64; 2] = [2, 200];
/// How long a pin stays at a level.
const LEVEL_MS: u16 = 2;

/// Returns steps that pass from the campaign's root. They move each button and level, and then give the
/// inputs that reached new code.
pub(super) fn choose(campaign: &Campaign<'_>, worker: &mut Session) -> Vec<Node> {
    let (runner, clock) = (&campaign.runner, worker.bench.clock());
    let moves = (runner.inputs.iter().enumerate()).filter_map(|(index, input)| match input.kind {
        InputKind::Serial(..) => None,
        InputKind::Button(_) => Some(vec![Event::Press(index)]),
        InputKind::Level(_) => Some(vec![
            Event::Level(index, 0),
            Event::Wait(LEVEL_MS),
            Event::Level(index, MAX_LEVEL),
        ]),
    });
    let mut kept: Vec<_> = (campaign.corpus.iter().filter(|kept| kept.is_progress)).collect();
    kept.sort_by_key(|kept| kept.cost);
    let spread = kept.iter().step_by(kept.len().div_ceil(MAX_KEPT).max(1));
    let [shortest, longest] = PAUSE_MS.map(|count| millis(count, clock));
    let pause = write::wait_step(runner.slice.clamp(shortest, longest), clock);

    worker.restore(&runner.root);
    let (deadline, mut sample) = (worker.instant() + millis(MAX_MS, clock), Vec::new());
    for events in moves.chain(spread.map(|kept| kept.events.clone())) {
        let Ok(before) = worker.save() else { break };
        let mut steps = events::to_steps(&events, &runner.inputs, &worker.bench.parts);
        steps.push(pause.clone());
        let has_passed = run_nodes(worker, &steps).is_ok();
        match has_passed && (sample.is_empty() || worker.instant() <= deadline) {
            true => sample.extend(steps),
            false => worker.restore(&before),
        }
    }
    sample
}
