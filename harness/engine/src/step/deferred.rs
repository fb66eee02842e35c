//! Runs a step that uses captured values, and so can be read in full only as it runs.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::quoted;
use avrig_config::yaml::template;

use super::names::{captured_text, note_values};
use super::{Action, Step, StepKinds, StepReader};
use crate::session::{Session, StepResult};

/// A step whose source still has `${name}` for each captured value.
pub(super) struct Deferred {
    /// The step with an example for each value. It answers what is asked before the run.
    pub example: Box<dyn Action>,
    pub kinds: StepKinds,
}

impl Deferred {
    /// Reads the step with the values that the session has captured.
    fn complete(&self, session: &Session, step: &Step) -> Result<Step> {
        let mut used = Vec::new();
        let node = template::finish(&step.source, &mut |name, at, key| {
            let value = session.captured(name).ok_or_else(|| {
                at.error(format!("nothing has captured `{name}` in this run"))
                    .help("`expect` it first")
            })?;
            used.push(format!("`${{{name}}}` was {}", quoted(value.as_bytes())));
            Ok(captured_text(value, key))
        })?;
        let mut reader = StepReader::new(&session.bench.rig, self.kinds, None);
        reader.has_checked_ids = true;
        reader.names.are_filled = true;
        (reader.read(&node)).map_err(|error: Diagnostic| note_values(error, used))
    }
}

impl Action for Deferred {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        let step = self.complete(session, step)?;
        step.action.run(session, &step)
    }

    fn run_without_firmware(&self, idle: &mut Session, step: &Step) -> StepResult {
        let step = self.complete(idle, step)?;
        step.action.run_without_firmware(idle, &step)
    }

    fn moves(&self) -> Vec<String> {
        self.example.moves()
    }

    fn checks_something(&self) -> bool {
        self.example.checks_something()
    }

    fn check_as_last(&self, step: &Step) -> Result<()> {
        self.example.check_as_last(step)
    }
}
