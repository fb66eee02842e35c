//! The `press` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_parts::PartId;
use avrig_parts::builtin::Button;

use crate::rig::Rig;
use crate::session::{PressTiming, Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "press",
        ValueType::Texts,
        "Closes a button for `hold`, then leaves a `gap`",
    ),
    Role::Input,
    read,
)
.with_options(&[HOLD, GAP, BOUNCE]);

/// The key that replaces a button's own `hold`.
pub const HOLD: Key = Key::optional("hold", ValueType::Span, "How long the button is closed");
/// The key that replaces a button's own `gap`.
pub const GAP: Key = Key::optional(
    "gap",
    ValueType::Span,
    "How long the next input waits after the release",
);
pub(super) const BOUNCE: Key =
    Key::optional("bounce", ValueType::Span, "How long the contact bounces");

/// The key that lists the buttons of a search.
pub const INPUTS: Key = Key::required("inputs", ValueType::Texts, "The buttons to press");

struct Press {
    timing: PressTiming,
    buttons: Vec<PartId<Button>>,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    Ok(Box::new(Press {
        timing: PressTiming::read(fields, reader.rig.target.clock)?,
        buttons: read_buttons(value, &reader.rig)?,
    }))
}

impl Action for Press {
    fn run(&self, session: &mut Session, _: &Step) -> StepResult {
        self.buttons
            .iter()
            .try_for_each(|&button| session.press(button, self.timing))
    }
}

/// Reads the name of one button, or a list of them.
pub(super) fn read_buttons(value: &Node, rig: &Rig) -> Result<Vec<PartId<Button>>> {
    value
        .one_or_more("button")?
        .iter()
        .map(|name| rig.parts.find(name, "a button"))
        .collect()
}

/// Reads the buttons that a search may press, no two alike.
pub(super) fn read_inputs(fields: &Fields<'_>, rig: &Rig) -> Result<Vec<PartId<Button>>> {
    let node = fields.require("inputs")?;
    let inputs = read_buttons(node, rig)?;
    let is_repeated = |&at: &usize| {
        inputs[..at]
            .iter()
            .any(|earlier| earlier.index() == inputs[at].index())
    };
    match (0..inputs.len()).find(is_repeated) {
        Some(at) => Err(node.one_or_more("button")?[at]
            .error("this input is named twice")
            .help("remove one")),
        None => Ok(inputs),
    }
}
