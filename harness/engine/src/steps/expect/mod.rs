//! The `expect` step, which waits for a condition within bounds in time.

mod vacuous;
mod wait;

use std::collections::HashSet;
use std::sync::Arc;

use avrig_config::diagnostic::{Place, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};

use avrig_sim::{Instant, Span};

use self::vacuous::{check_not_already_held, check_not_in_passing, held_at};
use self::wait::{Window, await_interval, window};
use crate::bench::{PendingReset, ResetKind};
use crate::condition::{Condition, ConditionMonitor};
use crate::message::Capture;
use crate::rig::Rig;
use crate::session::{Check, Claim, Session, StepResult, held_before_start};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::write;

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "expect",
        ValueType::Condition,
        "Waits until all of these hold at once",
    ),
    Role::Check,
    read,
)
.with_options(&[
    Key::optional("within", ValueType::Span, "It must have come true by then"),
    Key::optional("after", ValueType::Span, "It must not come true sooner"),
    Key::optional("for", ValueType::Span, "It must stay true so long"),
    Key::optional(
        "since",
        ValueType::Text,
        "Counts `within` and `after` from the step with this `id`",
    ),
]);

/// A control run waits as long as the real one did, and one part in this many longer.
const CONTROL_SLACK: u64 = 16;
const MAX_CONTROL_SLACK_MS: u64 = 100;

/// A condition, and bounds in time that leave room for it to be met.
struct Expectation {
    condition: Arc<Condition>,
    within: Option<Span>,
    after: Option<Span>,
    /// The value of `for`.
    duration: Option<Span>,
    since: Option<String>,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    fields.read("since", |id| reader.check_id(id))?;
    let expectation = Expectation::read(value, fields, &reader.rig)?;
    reader.note_condition(&expectation.condition);
    let mut names = HashSet::new();
    for (Capture { name, node, .. }, example) in expectation.condition.captures() {
        if !names.insert(name) {
            return Err(node
                .error(format!("this step captures `{name}` twice"))
                .help("choose another name"));
        }
        reader.names.capture(name, node, example)?;
    }
    Ok(Box::new(expectation))
}

impl Expectation {
    fn read(value: &Node, fields: &Fields<'_>, rig: &Rig) -> Result<Self> {
        let clock = rig.target.clock;
        let condition = Arc::new(Condition::read(value, rig)?);
        let within = fields.read("within", |node| units::span(node, clock))?;
        let after = fields.read("after", |node| match units::span(node, clock)? {
            after if within.is_some_and(|within| within < after) => Err(node
                .error("`after` is later than `within`, so this can never pass")
                .help("both count from the same instant; make `within` the larger")),
            after => Ok(after),
        })?;
        let duration = fields.read("for", |node| units::positive_span(node, clock))?;
        if condition.wants_quiet() && duration.is_none() {
            let error = value
                .error("`quiet` needs `for`: a serial port is quiet at almost any one instant");
            return Err(error.help("add `for: 100ms`, or however long it must stay quiet"));
        }
        if let Some(duration) = fields.get("for").filter(|_| condition.wants_only_text()) {
            let error =
                duration.error("text that has arrived stays so, and `for` would let old text pass");
            return Err(error.help(
                "leave `for` out; to check that no more follows, expect `{ quiet: true }` next",
            ));
        }
        let since = fields.read("since", |node| node.text("an id").map(str::to_owned))?;
        if condition.wants_text() && within == Some(Span::ZERO) {
            let error =
                value.error("with `within` only new text counts, and none can arrive within 0 ms");
            return Err(error.help("leave `within` out, to match text that has already arrived"));
        }
        Ok(Self {
            condition,
            within,
            after,
            duration,
            since,
        })
    }

    fn claim(&self) -> Claim {
        let waits = self.after.is_some() || self.within.is_some_and(|within| within > Span::ZERO);
        match (waits, self.duration, self.within) {
            (false, Some(_), _) => Claim::NoChange,
            (false, None, Some(_)) => Claim::State,
            _ => Claim::Change,
        }
    }

    /// Returns whether one moment at which the condition holds is enough, whenever it comes.
    fn is_met_by_any_moment(&self) -> bool {
        self.duration.is_none() && self.within != Some(Span::ZERO)
    }

    /// Starts to evaluate the condition at the session's instant.
    fn monitor(&self, session: &mut Session, window: Window) -> StepResult<ConditionMonitor> {
        self.condition.follow_subjects(&mut session.bench)?;
        session.state.expected_reset = self.condition.wanted_reset();
        let is_timed = self.within.is_some() || self.after.is_some();
        Ok(ConditionMonitor::new(
            &self.condition,
            &session.bench,
            session.state.instant,
            is_timed.then_some(window.origin),
        ))
    }

    /// Ends the step after the condition came true, and uses up what it matched.
    fn conclude(
        &self,
        session: &mut Session,
        monitor: &ConditionMonitor,
        came_true: Instant,
    ) -> StepResult {
        monitor.consume(&mut session.bench);
        session.state.captured.extend(monitor.captured()?);
        session.check_that_silence_was_heard(&self.condition);
        session.state.expected_reset = None;
        session.state.instant = came_true + self.duration.unwrap_or_default();
        session.advance_to(session.state.instant)
    }

    /// Repeats the step on a control session from `began`, and returns the subjects that fail it there.
    fn repeat(
        &self,
        control: &mut Session,
        began: Instant,
        window: Window,
    ) -> StepResult<Vec<String>> {
        control.advance_to(began.max(control.state.instant))?;
        let window = Window {
            latest: window.latest.max(control.state.instant),
            ..window
        };
        let mut monitor = self.monitor(control, window)?;
        match await_interval(control, &mut monitor, window, self.duration) {
            Ok(came_true) => self
                .conclude(control, &monitor, came_true)
                .map(|()| Vec::new()),
            Err(failure) => {
                let at = failure
                    .context
                    .as_ref()
                    .map(|context| context.at.min(control.bench.now()));
                let failing = at.map(|at| monitor.failing_subjects(&control.bench, at));
                // If every clause held there, it was their timing that failed.
                failing.filter(|failing| !failing.is_empty()).ok_or(failure)
            }
        }
    }
}

impl Action for Expectation {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        expect(session, self, step.place())
    }

    fn checks_something(&self) -> bool {
        true
    }
}

/// Waits for the condition within its bounds, and moves the session's instant to where it was met.
fn expect(session: &mut Session, expectation: &Expectation, place: Option<&Place>) -> StepResult {
    let (began, window) = (session.state.instant, window(session, expectation)?);
    let condition = &expectation.condition;
    condition
        .warnings()
        .for_each(|warning| session.warn(warning));
    let what = &|| format!("`{}`", condition.summary());
    let mut monitor = expectation.monitor(session, window)?;

    session.warn_of_variables(condition, place);
    check_not_already_held(session, expectation, &mut monitor, window)?;
    let held_before = match session.before_uncontrolled_input() {
        Some(before) if !condition.counts_from_input() => held_at(session, &mut monitor, before)?,
        _ => false,
    };
    let came_true = await_interval(session, &mut monitor, window, expectation.duration)?;
    if expectation.is_met_by_any_moment()
        && condition.reads_variables()
        && came_true == session.bench.variables.main_reached_at
    {
        let note = "that is the variable's initial value, as `main` begins";
        return Err(held_before_start(&what()).note(note).into());
    }
    if expectation.duration.is_none() {
        check_not_in_passing(session, &monitor, came_true, place);
    } else {
        session.check_that_edges_came(&monitor, place);
    }
    if let Some(kind) = condition.wanted_reset() {
        record_reset(session, kind);
    }
    expectation.conclude(session, &monitor, came_true)?;
    if expectation.is_met_by_any_moment() {
        session.check_that_counts_stay(condition, place);
    }
    session.record_latency(
        place,
        || condition.summary(),
        expectation.within,
        came_true - window.origin,
    );
    let claim = expectation.claim();
    if claim == Claim::Change && (came_true > began || condition.wants_text()) {
        session.state.answered_at = session.state.instant;
    }
    if claim == Claim::State || condition.wanted_reset().is_some() {
        session.note_firmware_seen();
    } else if !session.check_that_firmware_began(what, place) {
        return Ok(());
    }
    if claim != Claim::NoChange {
        session.check_that_modules_were_addressed(condition, place);
    }
    // Over a span, the firmware could overwrite a variable.
    if claim == Claim::Change && (expectation.duration.is_none() || !condition.reads_variables()) {
        session.check_that_firmware_had_a_say(condition, came_true, place);
    }

    // An input can shift the firmware's timing a little without being answered.
    let slack = Span((came_true - began).0 / CONTROL_SLACK)
        .min(units::millis(MAX_CONTROL_SLACK_MS, session.bench.clock()));
    let latest = window.latest.min(came_true + slack);
    let repeat =
        &|control: &mut Session| expectation.repeat(control, began, Window { latest, ..window });
    session.run_control(&Check {
        what,
        place,
        subjects: condition.subjects(),
        claim,
        since: window.origin,
        would_end_at_once: (came_true > began)
            .then(|| began + expectation.duration.unwrap_or_default()),
        held_before,
        repeat,
    });
    if condition.wanted_reset().is_some() {
        session.forget_input();
    }
    Ok(())
}

/// Records an expected reset for `cut-power`. It is no input, but a run without the step that
/// expects it would fail.
fn record_reset(session: &mut Session, kind: ResetKind) {
    let Some(&PendingReset { at: reset, .. }) = session.bench.pending_reset(kind) else {
        return;
    };
    let (began, clock) = (session.state.instant.min(reset), session.bench.clock());
    session.record_input(began, move |end| {
        let within = Node::of_text(&write::span(reset - began, clock));
        let keys = [
            ("expect", write::step([("reset", kind.name())])),
            ("within", within),
        ];
        (reset <= end).then(|| (Node::of_entries(keys), reset))
    });
}
