//! Wokwi's projects, translated into a rig and steps that the ordinary readers then check.
//!
//! Each translated value keeps the place that it came from, so errors point into the user's files.
//! What avrig cannot do is refused by name; what changes no verdict gets a warning.

mod board;
mod builder;
mod circuit;
mod config;
mod devices;
mod diagram;
mod models;
mod pixels;
mod screenshot;
mod steps;

use std::path::Path;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::yaml::{Entry, Node, Value};

pub(crate) use self::circuit::Circuit;
pub(crate) use self::steps::{is_scenario, translate};
use crate::rig::Rig;

pub(crate) const DIAGRAM: &str = "diagram.json";

pub(crate) fn is_diagram(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub(crate) fn load_rig(path: &Path) -> Result<Rig> {
    let circuit = Circuit::read(&diagram::load(path)?)?;
    let rig = Rig::read(&builder::rig(&circuit)?, path)?;
    Ok(rig.with_diagram(circuit, config::firmware(folder_of(path))?))
}

fn check_version(version: &Node) -> Result<()> {
    version.choice("a version that avrig knows", &[("1", ()), ("1.0", ())])
}

fn warn(warning: &Diagnostic) {
    crate::report::terminal::print_warning(warning);
}

/// Makes values that seem to stand where this one does.
#[derive(Clone, Copy)]
struct At<'a>(&'a Node);

impl At<'_> {
    fn place(self, value: Value) -> Node {
        let place = self.0.place.clone();
        Node { value, place }
    }

    fn text(self, text: impl AsRef<str>) -> Node {
        self.place(Value::Text(text.as_ref().into()))
    }

    fn list(self, items: impl IntoIterator<Item = Node>) -> Node {
        self.place(Value::List(items.into_iter().collect()))
    }

    fn map<S: AsRef<str>>(self, entries: impl IntoIterator<Item = (S, Node)>) -> Node {
        let entry = |(name, value): (S, Node)| Entry {
            name: name.as_ref().into(),
            key: self.text(name),
            value,
        };
        self.place(Value::Map(entries.into_iter().map(entry).collect()))
    }
}
