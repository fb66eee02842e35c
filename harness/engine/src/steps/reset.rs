//! The `reset` and `power-cycle` steps.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::InterruptedWrite;

use crate::bench::Bench;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const RESET: StepKind = StepKind::new(
    Key::optional("reset", ValueType::Nothing, "Pulses the reset pin"),
    Role::Input,
    read_reset,
);
pub(super) const POWER_CYCLE: StepKind = StepKind::new(
    Key::optional(
        "power-cycle",
        ValueType::Any,
        "Cuts the power and restores it",
    ),
    Role::Input,
    |value, _, _| {
        Ok(Box::new(Restart::PowerCycle(read_interrupted_write(
            value,
        )?)))
    },
);

enum Restart {
    Reset,
    /// A power cycle, with what it leaves of an EEPROM byte that is being written.
    PowerCycle(InterruptedWrite),
}

fn read_reset(value: &Node, _: &Fields<'_>, _: &mut StepReader) -> Result<Box<dyn Action>> {
    if !value.is_empty() {
        let error = value.error("the step `reset` takes no value");
        return Err(
            error.help("write `- reset`, or `- expect: { reset: watchdog }` to wait for one")
        );
    }
    Ok(Box::new(Restart::Reset))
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

impl Action for Restart {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        match *self {
            Self::Reset => session.restart(Bench::reset)?,
            Self::PowerCycle(interrupted) => {
                session.restart(|bench| bench.power_cycle(interrupted))?
            }
        }
        session.note_input_step(&step.source);
        Ok(())
    }
}
