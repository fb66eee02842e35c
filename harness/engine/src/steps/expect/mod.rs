//! The `expect` step, which waits for a condition within bounds in time, and explains how it missed
//! them.

mod judge;

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Span;

use crate::condition::Condition;
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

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

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    fields.read("since", |id| reader.check_id(id))?;
    let expectation = Expectation::read(value, fields, &reader.rig)?;
    reader.note_condition(&expectation.condition);
    Ok(Box::new(expectation))
}

/// A condition, and bounds in time that leave room for it to be met.
struct Expectation {
    condition: Arc<Condition>,
    within: Option<Span>,
    after: Option<Span>,
    /// The value of `for`.
    duration: Option<Span>,
    since: Option<String>,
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

    /// Returns whether it is about the present state, and not about a change.
    fn checks_a_state(&self) -> bool {
        self.duration.is_some() || self.within == Some(Span::ZERO)
    }
}

impl Action for Expectation {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        judge::expect(session, self, step.place())
    }

    fn checks_something(&self) -> bool {
        true
    }
}
