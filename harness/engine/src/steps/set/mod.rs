//! The `set` step.

mod signal;
mod value;

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::{self, Entry, Fields, Node};

use crate::condition::Condition;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};
use crate::stimulus::{Stimulus, Target, Value};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "set",
        ValueType::MapOf(signal::KEYS),
        "Moves a part or the supply, drives a pin, or writes a variable",
    ),
    Role::Input,
    read,
);

/// The changes, each with the name of what is set and its new value in words.
struct Set(Vec<(Change, String, String)>);

enum Change {
    Steady(Target, Value),
    Signal(Arc<Stimulus>),
    /// The condition that is to be made true.
    Variable(Arc<Condition>),
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let entries = value.entries("parts or pins with their values, such as `{ D2: low }`")?;
    if entries.is_empty() {
        return Err(value
            .error("this sets nothing")
            .help("name a pin or a part, as in `{ D2: low }`"));
    }
    let read = |entry: &Entry| {
        Ok((
            read_change(entry, reader)?,
            entry.name.to_string(),
            entry.value.summary(),
        ))
    };
    Ok(Box::new(Set(entries
        .iter()
        .map(read)
        .collect::<Result<_>>()?)))
}

fn read_change(entry: &Entry, reader: &mut StepReader) -> Result<Change> {
    if entry.name.starts_with('$') {
        let node = Node {
            value: yaml::Value::Map([entry.clone()].into()),
            ..entry.key.clone()
        };
        let condition = Arc::new(Condition::read(&node, &reader.rig)?);
        reader.note_condition(&condition);
        return Ok(Change::Variable(condition));
    }
    match value::read(&entry.key, &entry.value, &reader.rig) {
        Ok((target, value)) => Ok(Change::Steady(target, value)),
        Err(_) if entry.value.is_map() => {
            Ok(Change::Signal(Arc::new(signal::read(entry, &reader.rig)?)))
        }
        Err(error) => Err(error),
    }
}

impl Action for Set {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        for (change, name, value) in &self.0 {
            session
                .bench
                .add_recent_event(format!("set {name} to {value}"));
            match change {
                Change::Steady(target, value) => session.bench.hold(*target, *value),
                Change::Signal(stimulus) => session.bench.play(stimulus),
                Change::Variable(value) => session.set_variables(value, step.place())?,
            }
        }
        session.record_instant_input(&step.source);
        Ok(())
    }

    fn moves(&self) -> Vec<String> {
        self.0.iter().map(|change| change.1.clone()).collect()
    }
}
