//! Keeps track of the latest input, which the checks after it are taken to answer.

use std::sync::Arc;

use avrig_config::warning::Warning;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

use crate::bench::Bench;
use crate::session::{SavedSession, Session, StepResult};
use crate::write;

/// The most restarts that an input is followed through.
const MAX_RESTARTS: usize = 16;

/// The beginning of an input.
pub(super) struct InputStart {
    pub step: Node,
    pub at: Instant,
    /// The state just before it, unless the chip cannot be saved or no control runs are made.
    pub saved: Option<Arc<SavedSession>>,
}

impl InputStart {
    /// Names the input for a message, with its line.
    pub fn describe(&self) -> String {
        let line = self
            .step
            .place
            .as_ref()
            .map(|place| format!(" at {}", place.file_and_line()));
        format!(
            "`{}`{}",
            write::one_line(&self.step),
            line.unwrap_or_default()
        )
    }
}

/// A reset or a power cycle, with its instant.
pub(super) type Restart = (Instant, Arc<dyn Fn(&mut Bench) + Send + Sync>);

/// The latest input, and what the checks since then have shown of its effect.
#[derive(Clone)]
pub(in crate::session) struct LatestInput {
    /// Where it began. An `up` begins at its `down`, unless a check came between them.
    pub(super) start: Arc<InputStart>,
    /// Whether it is a press.
    pub is_press: bool,
    /// When its step ended, until a check has been made.
    pub(super) unchecked_from: Option<Instant>,
    /// The buttons, pins and ports that were moved since the last check, each with its first input.
    pub(super) moved: Vec<(String, Arc<InputStart>)>,
    /// The restarts between it and the first check, which the control run makes too.
    pub(super) restarts: Vec<Restart>,
    /// The subjects that a check has found to differ in the control run.
    pub(super) affected: Vec<String>,
    /// The subjects of which a check has said that nothing happens.
    pub(super) steady: Vec<String>,
    /// The warning about the first check of a state that passed in the control run.
    pub(super) suspect_state: Option<Warning>,
}

impl LatestInput {
    /// Returns the warning that is due if no further check shows the input's effect.
    pub(super) fn pending_warning(&self) -> Option<&Warning> {
        self.suspect_state
            .as_ref()
            .filter(|_| self.affected.is_empty())
    }
}

impl Session {
    /// Gives the input of `step` through `give`, and makes it the latest. `moves` names what the
    /// input leaves changed.
    pub(crate) fn give_input(
        &mut self,
        step: &Node,
        moves: Vec<String>,
        give: impl FnOnce(&mut Self) -> StepResult,
    ) -> StepResult {
        self.begin_input()?;
        self.note_where_main_is();
        // This comes before the state is saved, so that a control run counts from the same instant.
        self.bench.restart_gauges();
        let take = |input: &mut LatestInput| {
            (
                std::mem::take(&mut input.moved),
                std::mem::take(&mut input.restarts),
            )
        };
        let (mut moved, mut restarts) = self.state.input.as_mut().map(take).unwrap_or_default();
        self.forget_input();
        let earlier = moved.iter().find(|earlier| moves.contains(&earlier.0));
        restarts.retain(|restart| earlier.is_some_and(|(_, start)| start.at <= restart.0));
        let start = match earlier {
            Some((_, start)) => Arc::clone(start),
            None => Arc::new(InputStart {
                step: step.clone(),
                at: self.state.instant,
                saved: self.save_for_control(),
            }),
        };
        for name in moves {
            if moved.iter().all(|known| known.0 != name) {
                moved.push((name, Arc::clone(&start)));
            }
        }
        self.state.input = Some(LatestInput {
            start,
            is_press: false,
            unchecked_from: None,
            moved,
            restarts,
            affected: Vec::new(),
            steady: Vec::new(),
            suspect_state: None,
        });
        give(self)?;
        // An input can check its own effect, as a file does by its replies.
        if let Some(input) = self
            .state
            .input
            .as_mut()
            .filter(|input| input.affected.is_empty())
        {
            input.unchecked_from = Some(self.state.instant);
        }
        Ok(())
    }

    /// Notes a restart of the chip. An input that no check has followed yet stays the latest, since
    /// what comes next may be about what the firmware has kept of it.
    pub(in crate::session) fn note_restart(
        &mut self,
        how: impl Fn(&mut Bench) + Send + Sync + 'static,
    ) {
        match self
            .state
            .input
            .as_mut()
            .filter(|input| input.unchecked_from.is_some() && input.restarts.len() < MAX_RESTARTS)
        {
            Some(input) => input.restarts.push((self.state.instant, Arc::new(how))),
            None => self.forget_input(),
        }
    }

    /// Ends the checks of the latest input. The next ones get no control run for it.
    pub fn forget_input(&mut self) {
        if let Some(warning) = self
            .state
            .input
            .take()
            .and_then(|input| input.pending_warning().cloned())
        {
            self.warn(warning);
        }
    }

    /// Ends the checks of the latest input, if one of them has shown its effect.
    pub(crate) fn forget_input_if_answered(&mut self) {
        if self
            .state
            .input
            .as_ref()
            .is_some_and(|input| !input.affected.is_empty())
        {
            self.forget_input();
        }
    }

    /// Returns the latest input, if there has been no check and no time since its step.
    pub(super) fn fresh_input(&self) -> Option<&LatestInput> {
        self.state
            .input
            .as_ref()
            .filter(|input| input.unchecked_from == Some(self.state.instant))
    }

    /// Returns whether a press has just made contact, with no check and no time since.
    pub(crate) fn follows_press(&self) -> bool {
        self.fresh_input().is_some_and(|input| input.is_press)
    }

    /// Returns the instant before an input that has just been given to a chip that cannot be saved.
    /// What held then is all that there is to compare with.
    pub(crate) fn before_uncontrolled_input(&self) -> Option<Instant> {
        let is_uncontrolled =
            !self.bench.rig.target.device.can_be_saved() && !self.bench.is_just_reset();
        self.fresh_input()
            .filter(|_| is_uncontrolled)
            .map(|_| self.state.instant - Span::CYCLE)
    }
}
