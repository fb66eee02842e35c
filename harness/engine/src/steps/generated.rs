//! Runs the built-in steps that a search has generated.

use avrig_config::yaml::Node;

use crate::search::Finding;
use crate::session::{SavedSession, Session, StepResult};
use crate::step::{self, Step, StepReader};

/// Reads and runs these steps in order.
pub fn run_nodes(worker: &mut Session, nodes: &[Node]) -> StepResult {
    let mut reader = StepReader::new(&worker.bench.rig, super::KINDS, None);
    nodes
        .iter()
        .try_for_each(|node| reader.read(node)?.run(worker))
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
