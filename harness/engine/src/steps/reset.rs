//! The `reset` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use crate::bench::Bench;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::optional("reset", ValueType::Nothing, "Pulses the reset pin"),
    Role::Restart,
    read,
);

struct Reset;

fn read(value: &Node, _: &Fields<'_>, _: &mut StepReader) -> Result<Box<dyn Action>> {
    if !value.is_empty() {
        let error = value.error("the step `reset` takes no value");
        return Err(
            error.help("write `- reset`, or `- expect: { reset: watchdog }` to wait for one")
        );
    }
    Ok(Box::new(Reset))
}

impl Action for Reset {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        session.restart(Bench::reset)?;
        session.record_instant_input(&step.source);
        Ok(())
    }
}
