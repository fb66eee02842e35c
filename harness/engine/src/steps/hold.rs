//! The `down` and `up` steps, which are one action in two directions.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_parts::PartId;
use avrig_parts::builtin::Button;
use avrig_sim::Span;

use super::press::{BOUNCE, read_buttons};
use crate::session::{PressTiming, Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const DOWN: StepKind = StepKind::new(
    Key::required(
        "down",
        ValueType::Texts,
        "Closes a button, and leaves it so",
    ),
    Role::Input,
    read,
)
.with_options(&[BOUNCE]);
pub(super) const UP: StepKind = StepKind::new(
    Key::required("up", ValueType::Texts, "Opens a button, and leaves it so"),
    Role::Input,
    read,
)
.with_options(&[BOUNCE]);

struct Hold {
    bounce: Option<Span>,
    buttons: Vec<PartId<Button>>,
    names: Vec<String>,
    down: bool,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let buttons = read_buttons(value, &reader.rig)?;
    let name = |button: &PartId<Button>| reader.rig.parts.name(button.index()).to_owned();
    Ok(Box::new(Hold {
        bounce: PressTiming::read(fields, reader.rig.target.clock)?.bounce,
        names: buttons.iter().map(name).collect(),
        buttons,
        down: fields.get("down").is_some(),
    }))
}

impl Action for Hold {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        for &button in &self.buttons {
            hold(session, button, self.down, self.bounce)?;
        }
        session.record_instant_input(&step.source);
        Ok(())
    }

    fn moves(&self) -> Vec<String> {
        self.names.clone()
    }
}

/// Closes or opens a button, and leaves it so.
fn hold(session: &mut Session, id: PartId<Button>, down: bool, bounce: Option<Span>) -> StepResult {
    let name = session.check_position(id, !down)?;
    if down {
        session.state.last_contact = session.state.instant;
    }

    // Before the first instruction the button counts as having been so for a while, and does not
    // bounce.
    let bounce = if session.bench.is_just_reset() {
        Some(Span::ZERO)
    } else {
        bounce
    };
    session
        .bench
        .add_recent_event(format!("{name} {}", if down { "down" } else { "up" }));
    session.bench.with_part_mut(id, |button, context| {
        button.move_at(context.moment.now, down, bounce)
    });
    Ok(())
}
