//! The `wait` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Span;

use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required("wait", ValueType::Span, "Lets time pass"),
    Role::Passive,
    read,
);

struct Wait(Span);

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    Ok(Box::new(Wait(units::span(value, reader.rig.target.clock)?)))
}

impl Action for Wait {
    fn run(&self, session: &mut Session, _: &Step) -> StepResult {
        session.advance_to(session.instant() + self.0)
    }
}
