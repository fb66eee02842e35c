//! The `never` step, and the entries of a scenario's own `never`.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{Fields, Node};

use crate::condition::Condition;
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{Action, Names, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required("never", ValueType::Any, "What must not happen from here on"),
    Role::Passive,
    read,
);

struct Never(Vec<Arc<Condition>>);

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let conditions = read_nevers(value, &reader.rig, &reader.names)?;
    conditions
        .iter()
        .for_each(|condition| reader.note_condition(condition));
    Ok(Box::new(Never(conditions)))
}

impl Action for Never {
    fn run(&self, session: &mut Session, _: &Step) -> StepResult {
        Ok(self
            .0
            .iter()
            .try_for_each(|condition| session.forbid(condition))?)
    }

    fn checks_something(&self) -> bool {
        true
    }

    fn check_as_last(&self, step: &Step) -> Result<()> {
        Err(step
            .source
            .error("no time passes after this `never`, so it checks nothing")
            .help("put it before the steps that it is to watch over"))
    }
}

/// Reads one entry of `never`, or a list of them.
pub(crate) fn read_nevers(entries: &Node, rig: &Rig, names: &Names) -> Result<Vec<Arc<Condition>>> {
    entries
        .one_or_more("condition")?
        .iter()
        .map(|entry| {
            let mut condition = read_never(entry, rig)?;
            Arc::make_mut(&mut condition).warning = names.plain_warning(entry);
            Ok(condition)
        })
        .collect()
}

/// Reads one entry of `never`, which may be any condition but `quiet` or one that captures.
pub fn read_never(entry: &Node, rig: &Rig) -> Result<Arc<Condition>> {
    let condition = Condition::read(entry, rig)?;
    if condition.wants_quiet() {
        return Err(entry
            .error("`quiet` cannot stand under `never`")
            .help("use `expect` with `for`"));
    }
    if let Some((capture, _)) = condition.captures().first() {
        return Err(capture
            .node
            .error("nothing can be captured under `never`")
            .help("capture it with `expect`"));
    }
    Ok(Arc::new(condition))
}
