//! The `repeat` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use crate::session::{Session, StepResult};
use crate::step::{self, Action, MAX_STEPS, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required("repeat", ValueType::Number, "Runs `steps` this many times"),
    Role::Group,
    read,
)
.with_options(&[Key::required("steps", ValueType::Steps, "A list of steps")]);

struct Repeat {
    times: u64,
    steps: Vec<Step>,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let times = value.whole_number("a number of repeats", 1..=MAX_STEPS)?;
    let steps = reader.read_repeated(fields.require("steps")?, times)?;
    Ok(Box::new(Repeat { times, steps }))
}

impl Action for Repeat {
    fn run(&self, session: &mut Session, _: &Step) -> StepResult {
        (1..=self.times).try_for_each(|round| {
            step::run_all(session, &self.steps).map_err(|failure| {
                failure.amend(|diagnostic| {
                    diagnostic.note(format!("in round {round} of {}", self.times))
                })
            })
        })
    }

    fn inner_steps(&self) -> Option<Vec<&Step>> {
        Some((0..self.times).flat_map(|_| &self.steps).collect())
    }

    fn checks_something(&self) -> bool {
        self.steps.iter().any(Step::checks_something)
    }

    /// Checks the last inner step only if there is one round. With several, time passes after the
    /// last step of the first.
    fn check_as_last(&self, _: &Step) -> Result<()> {
        match self.times {
            1 => step::check_last(&self.steps),
            _ => Ok(()),
        }
    }
}
