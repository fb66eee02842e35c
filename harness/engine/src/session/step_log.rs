//! Logs the steps that a session runs, so that a search can write them as a replay.

use avrig_config::yaml::Node;
use avrig_sim::Span;

use super::{Session, StepResult};
use crate::write;

impl Session {
    /// Starts to log each step that runs, with repeats and includes expanded.
    pub fn start_step_log(&mut self) {
        self.step_log = Some(Vec::new());
    }

    /// Returns the steps that were logged, and empties the log. Logging goes on.
    pub fn take_step_log(&mut self) -> Vec<Node> {
        self.step_log
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// Adds a step to the step log, if one is kept.
    pub(crate) fn log_step(&mut self, step: impl FnOnce() -> Node) {
        if let Some(step_log) = &mut self.step_log {
            step_log.push(step());
        }
    }

    /// Lets the last press finish, and logs that time as a `wait` for a replay, which has no search
    /// to do so.
    pub(crate) fn settle_for_search(&mut self) -> StepResult {
        let before = self.state.instant;
        self.begin_input()?;
        self.forget_input();
        let waited = self.state.instant - before;
        if let Some(step_log) = self.step_log.as_mut().filter(|_| waited > Span::ZERO) {
            step_log.push(write::step([(
                "wait",
                &write::span(waited, self.bench.clock()),
            )]));
        }
        Ok(())
    }
}
