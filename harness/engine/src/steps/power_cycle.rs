//! The `power-cycle` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::InterruptedWrite;

use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::optional(
        "power-cycle",
        ValueType::Any,
        "Cuts the power and restores it",
    ),
    Role::Restart,
    read,
);

/// A power cycle, with what it leaves of an EEPROM byte that is being written.
struct PowerCycle(InterruptedWrite);

fn read(value: &Node, _: &Fields<'_>, _: &mut StepReader) -> Result<Box<dyn Action>> {
    Ok(Box::new(PowerCycle(read_interrupted_write(value)?)))
}

fn read_interrupted_write(value: &Node) -> Result<InterruptedWrite> {
    use InterruptedWrite::{Erased, Old, Torn};
    if value.is_empty() {
        return Ok(InterruptedWrite::default());
    }
    let fields = value.fields("`power-cycle`", &["byte"])?;
    fields.require("byte")?.choice(
        "a state of a byte",
        &[("old", Old), ("erased", Erased), ("torn", Torn)],
    )
}

impl Action for PowerCycle {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        let interrupted = self.0;
        session.restart(move |bench| bench.power_cycle(interrupted))?;
        session.record_instant_input(&step.source);
        Ok(())
    }
}
