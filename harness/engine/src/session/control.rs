//! Makes control runs, which repeat a check without the input before it. A check that passes there
//! too cannot tell firmware that answers the input from firmware that ignores it.
//!
//! The session is saved before each input. Once a check has passed, a second session goes on from
//! that state with no input, for as long as the real one took.

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

use super::{Meter, RunState, SavedSession, Session, Snapshots, StepResult};
use crate::bench::Bench;
use crate::write;

/// What a check says of the input before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The input brings this about.
    Change,
    /// This is so at one instant. Of several such checks, one must show the input's effect.
    State,
    /// Nothing happens, which is fair to say of an input.
    NoChange,
}

/// A check that has just passed.
pub(crate) struct Check<'a> {
    /// The check in a message, such as "`lamp: on`".
    pub what: &'a dyn Fn() -> String,
    pub place: Option<&'a Place>,
    /// The names of what it looks at.
    pub subjects: Vec<String>,
    pub claim: Claim,
    /// Makes the check again on another session, and returns whether it passed there.
    pub repeat: &'a dyn Fn(&mut Session) -> StepResult<bool>,
}

/// The state of a session just before an input.
pub(super) struct Origin {
    /// The input's step.
    pub step: Node,
    pub at: Instant,
    /// The state, unless the chip cannot be saved or no control runs are made.
    pub saved: Option<Arc<SavedSession>>,
}

/// The latest input, and what the checks since then have shown of its effect.
#[derive(Clone)]
pub(super) struct Cause {
    /// Where the input began. That of `up` is at its `down`, unless a check came between them.
    pub origin: Arc<Origin>,
    /// The buttons, pins and ports that were moved since the last check, each with its first input.
    moved: Vec<(String, Arc<Origin>)>,
    /// When the input's step ended, until a check has been made.
    pub unchecked_from: Option<Instant>,
    /// Whether the input is a press.
    pub is_press: bool,
    /// The subjects that a check has found to differ in the control run.
    affected: Vec<String>,
    /// Whether a check has shown the input's effect, or has said that it has none.
    is_accounted_for: bool,
    /// The warning that is due if no later check accounts for the input.
    doubt: Option<Warning>,
}

/// The session on which control runs are made.
pub(super) struct Control {
    session: Session,
    /// The state that it was last restored to, and from which it has only run on.
    from: Option<Arc<SavedSession>>,
}

impl Origin {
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

impl Cause {
    /// Returns the warning that is due if the checks of this input end here.
    pub fn doubt(&self) -> Option<&Warning> {
        self.doubt.as_ref().filter(|_| !self.is_accounted_for)
    }
}

impl Session {
    /// Makes a session for a control run on this bench. `meter` is that of the real run.
    pub(super) fn for_control(bench: Bench, meter: &Meter) -> Self {
        Self {
            makes_control_runs: false,
            meter: meter.of_control_run(),
            ..Self::new(bench, Snapshots::default())
        }
    }

    /// Gives the input of `step` through `give`, and takes it as the cause of what the next checks
    /// see. `moves` names what the input leaves changed.
    pub(crate) fn give_input(
        &mut self,
        step: &Node,
        moves: Vec<String>,
        give: impl FnOnce(&mut Self) -> StepResult,
    ) -> StepResult {
        self.begin_input()?;
        let mut moved = self
            .end_cause()
            .map(|cause| cause.moved)
            .unwrap_or_default();
        let earlier = moved.iter().find(|earlier| moves.contains(&earlier.0));
        let origin = match earlier {
            Some((_, origin)) => Arc::clone(origin),
            None => Arc::new(Origin {
                step: step.clone(),
                at: self.state.instant,
                saved: self.save_for_control(),
            }),
        };
        for name in moves {
            if moved.iter().all(|known| known.0 != name) {
                moved.push((name, Arc::clone(&origin)));
            }
        }
        self.state.cause = Some(Cause {
            origin,
            moved,
            unchecked_from: None,
            is_press: false,
            affected: Vec::new(),
            is_accounted_for: false,
            doubt: None,
        });
        give(self)?;
        if let Some(cause) = &mut self.state.cause {
            cause.unchecked_from = Some(self.state.instant);
        }
        Ok(())
    }

    /// Stops taking the latest input as the cause of what checks see, and returns it.
    pub(super) fn end_cause(&mut self) -> Option<Cause> {
        let cause = self.state.cause.take()?;
        if let Some(doubt) = cause.doubt() {
            self.warn(doubt.clone());
        }
        Some(cause)
    }

    /// Notes that the next checks do not answer any input so far, so they get no control run.
    pub(crate) fn forget_input(&mut self) {
        self.end_cause();
    }

    /// Returns whether the latest input began after `instant`.
    pub(crate) fn has_input_after(&self, instant: Instant) -> bool {
        self.state
            .cause
            .as_ref()
            .is_some_and(|cause| cause.origin.at > instant)
    }

    /// Returns whether a press has just made contact, with no check and no time since.
    pub(crate) fn follows_press(&self) -> bool {
        let cause = self.state.cause.as_ref();
        cause
            .is_some_and(|cause| cause.is_press && cause.unchecked_from == Some(self.state.instant))
    }

    /// Returns the instant before the latest input, if no control run can be made for that and it
    /// has only just been given. What held then is all that there is to compare with.
    pub(crate) fn before_uncontrolled_input(&self) -> Option<Instant> {
        let cause = self.state.cause.as_ref()?;
        let is_now = cause.unchecked_from == Some(self.state.instant);
        (is_now && !self.bench.rig.target.device.can_be_saved() && !self.bench.is_just_reset())
            .then(|| self.state.instant - Span::CYCLE)
    }

    /// Repeats a check that has passed without the latest input, and warns if it passes there too.
    /// `held_before` stands in for that run on a chip that cannot be saved.
    pub(crate) fn run_control(&mut self, check: &Check<'_>, held_before: bool) {
        let Some(mut cause) = self.state.cause.take() else {
            return;
        };
        (cause.unchecked_from, cause.moved) = (None, Vec::new());
        let is_exempt = match check.claim {
            Claim::NoChange => true,
            Claim::State if cause.is_accounted_for => true,
            // A later check on a subject that the input has changed follows that change on.
            _ => check
                .subjects
                .iter()
                .any(|subject| cause.affected.contains(subject)),
        };
        if is_exempt
            || self
                .allowed
                .covers(WarningKind::PassesWithoutInput, check.place)
        {
            cause.is_accounted_for = true;
        } else {
            let passes = match &cause.origin.saved {
                Some(saved) => self.with_control(saved, check.repeat).unwrap_or(false),
                None => held_before,
            };
            if !passes {
                cause.affected.extend_from_slice(&check.subjects);
                cause.is_accounted_for = true;
            } else if !(cause.is_accounted_for && self.holds_at_rest(check)) {
                self.is_last_check_suspect = true;
                let warning = passes_without_input(check, &cause.origin);
                match check.claim {
                    Claim::State => _ = cause.doubt.get_or_insert(warning),
                    _ => self.warn(warning),
                }
            }
        }
        self.state.cause = Some(cause);
    }

    /// Returns whether a check passes on a chip that does nothing. Such a check, as of `alarm: off`,
    /// says that nothing else has happened.
    fn holds_at_rest(&self, check: &Check<'_>) -> bool {
        let mut idle = Self::for_control(self.bench.idle_twin(), &self.meter);
        idle.bench.instruments.budget = None;
        (check.repeat)(&mut idle).unwrap_or(false)
    }

    /// Saves the bench and the instant, if control runs can be made.
    pub(crate) fn save_for_control(&self) -> Option<Arc<SavedSession>> {
        let can_be_made = self.makes_control_runs && self.bench.rig.target.device.can_be_saved();
        let state = RunState {
            instant: self.state.instant,
            ..RunState::default()
        };
        can_be_made.then(|| {
            Arc::new(SavedSession {
                bench: self.bench.save(),
                state,
                idle: None,
            })
        })
    }

    /// Applies `run` to the control session, which has run on from `saved` with no input.
    pub(crate) fn with_control<T>(
        &mut self,
        saved: &Arc<SavedSession>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        run(self.control_from(saved).0)
    }

    /// Returns the control session, which has run on from `saved` with no input, and the real bench.
    pub(super) fn control_from(&mut self, saved: &Arc<SavedSession>) -> (&mut Self, &Bench) {
        let control = self.control.get_or_insert_with(|| {
            Box::new(Control {
                session: Self::for_control(self.bench.twin(), &self.meter),
                from: None,
            })
        });
        if !control
            .from
            .as_ref()
            .is_some_and(|from| Arc::ptr_eq(from, saved))
        {
            control.session.restore(saved);
            control.from = Some(Arc::clone(saved));
        }
        (&mut control.session, &self.bench)
    }

    /// Makes the next control run start anew, since this session has gone back in time.
    pub(super) fn rewind_control(&mut self) {
        if let Some(control) = &mut self.control {
            control.from = None;
        }
    }
}

fn passes_without_input(check: &Check<'_>, input: &Origin) -> Warning {
    let what = (check.what)();
    let diagnostic = Diagnostic::new(format!("{what} also passes without the input before it"))
        .at(check.place)
        .note(format!("a control run left out {}, so firmware that ignores that input would pass", input.describe()))
        .help(match check.claim {
            Claim::Change => "expect what only the input brings about, or use `for` alone to check that nothing happens",
            _ => "`wait` until the input has had its effect, or `expect` with `for` alone to check that nothing happens",
        });
    // A step of the Rust API has no place to tell it from others.
    let subject = if check.place.is_some() {
        String::new()
    } else {
        what
    };
    Warning::new(WarningKind::PassesWithoutInput, diagnostic).about(subject)
}
