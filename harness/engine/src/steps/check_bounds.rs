//! The `check-bounds` step, after which an access that runs out of a global variable is a fault.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};
use avrig_sim::TraceOptions;

use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::symbols::Symbols;

pub(super) const KIND: StepKind = StepKind::new(
    Key::optional(
        "check-bounds",
        ValueType::Nothing,
        "From here on, fails at an access that runs out of a global variable",
    ),
    Role::Passive,
    read,
);

struct CheckBounds;

fn read(value: &Node, _: &Fields<'_>, _: &mut StepReader) -> Result<Box<dyn Action>> {
    match value.is_empty() {
        true => Ok(Box::new(CheckBounds)),
        false => Err(value
            .error("`check-bounds` takes no value")
            .help("write `- check-bounds`; it checks every global variable")),
    }
}

impl Action for CheckBounds {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        if Symbols::of(&session.bench.image).variables().is_empty() {
            let error = Diagnostic::new("the image names no variable, so no bounds are known");
            return Err(error.help("use the ELF file, with its symbols").into());
        }
        session.bench.start_tracing(TraceOptions {
            checks_bounds: true,
            ..TraceOptions::default()
        });
        session.note_check(step.place());
        Ok(())
    }

    fn checks_something(&self) -> bool {
        true
    }

    fn check_as_last(&self, step: &Step) -> Result<()> {
        let error = "no time passes after this `check-bounds`, so it checks nothing";
        Err((step.source.error(error)).help("put it before the steps that it is to watch over"))
    }
}
