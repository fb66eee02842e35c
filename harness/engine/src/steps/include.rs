//! The `include` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use crate::session::{Session, StepResult};
use crate::step::{self, Action, Role, Step, StepKind, StepReader, included_from};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required("include", ValueType::Text, "Runs the steps in a file"),
    Role::Group,
    read,
)
.with_options(&[Key::optional(
    "with",
    ValueType::Map,
    "The values for which `${name}` stands in that file",
)]);

struct Include(Vec<Step>);

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    Ok(Box::new(Include(
        reader.include(value, fields.get("with"))?,
    )))
}

impl Action for Include {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        step::run_all(session, &self.0)
            .map_err(|failure| failure.amend(|diagnostic| included_from(diagnostic, step.place())))
    }

    fn inner_steps(&self) -> Option<Vec<&Step>> {
        Some(self.0.iter().collect())
    }

    fn checks_something(&self) -> bool {
        self.0.iter().any(Step::checks_something)
    }

    fn check_as_last(&self, _: &Step) -> Result<()> {
        step::check_last(&self.0)
    }
}
