//! Runs the built-in steps that a search has generated.

use avrig_config::yaml::Node;

use crate::search::Finding;
use crate::session::{SavedSession, Session, StepResult};
use crate::step::{self, Step, StepReader};

/// Reads and runs these steps in order. The checks after them state what must hold whatever the
/// search has done, so they get no control run.
pub fn run_nodes(worker: &mut Session, nodes: &[Node]) -> StepResult {
    let mut reader = StepReader::new(&worker.bench.rig, super::KINDS, None);
    nodes
        .iter()
        .try_for_each(|node| reader.read(node)?.run(worker))?;
    worker.forget_input();
    Ok(())
}

/// Makes one whole run from `root`: the generated steps, those of `then`, and the end of a
/// scenario.
pub(super) fn run_through(
    worker: &mut Session,
    root: &SavedSession,
    nodes: &[Node],
    then: &[Step],
) -> Result<(), Finding> {
    worker.restore(root);
    let outcome = run_nodes(worker, nodes)
        .and_then(|()| step::run_all(worker, then))
        .and_then(|()| worker.end_run());
    outcome.map_err(|failure| Finding::after([], worker, failure))
}

/// Stands in for a search on a chip that does nothing. All runs end alike there, so one with no
/// input tells whether `then` passes.
pub(super) fn run_then_alone(idle: &mut Session, then: &[Step]) -> StepResult {
    idle.note_firmware_seen();
    idle.settle_for_search()?;
    let before = idle.save()?;
    step::run_all(idle, then)?;
    idle.restore(&before);
    Ok(())
}
