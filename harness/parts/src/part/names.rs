//! Finds parts by name, and says what each is.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Pin};

use super::{Part, PartId, Parts};

#[derive(Clone)]
pub struct Label {
    pub name: Arc<str>,
    kind: &'static str,
    legs: Vec<(&'static str, Pin)>,
    is_member: bool,
}

impl Label {
    pub fn new(name: Arc<str>, kind: &'static str, legs: Vec<(&'static str, Pin)>) -> Self {
        Self {
            name,
            kind,
            legs,
            is_member: false,
        }
    }

    pub(crate) fn of_member(name: Arc<str>, kind: &'static str) -> Self {
        Self {
            is_member: true,
            ..Self::new(name, kind, Vec::new())
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Names {
    pub labels: Vec<Label>,
    /// A pixel with a name of its own is here twice.
    indices: HashMap<Arc<str>, usize>,
    /// The kind of every name in the rig file, also of parts that are not read yet.
    declared: HashMap<Arc<str>, &'static str>,
}

impl Names {
    pub fn add(&mut self, label: Label) {
        self.indices
            .insert(Arc::clone(&label.name), self.labels.len());
        self.labels.push(label);
    }
}

impl Parts {
    pub(super) fn declare(&mut self, name: &Arc<str>, kind: &'static str) {
        self.names_mut().declared.insert(Arc::clone(name), kind);
    }

    pub(super) fn declared_kind(&self, name: &str) -> Option<&'static str> {
        self.all_names().declared.get(name).copied()
    }

    /// The name that it had still finds it.
    pub(super) fn rename(&mut self, index: usize, name: &Arc<str>) {
        let names = self.names_mut();
        names.indices.insert(Arc::clone(name), index);
        let label = &mut names.labels[index];
        (label.name, label.is_member) = (Arc::clone(name), false);
    }

    /// One for each part, in the order of their indices.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all_names().labels.iter().map(|label| &*label.name)
    }

    pub fn name(&self, index: usize) -> &str {
        &self.all_names().labels[index].name
    }

    pub fn kind(&self, index: usize) -> &'static str {
        self.all_names().labels[index].kind
    }

    /// The chip's pins that it is wired to, each with its key in the rig. A list repeats its key.
    pub fn legs(&self, index: usize) -> &[(&'static str, Pin)] {
        &self.all_names().labels[index].legs
    }

    /// Whether it is a strip's pixel or a keypad's key, and has no name in the rig file.
    pub fn is_member(&self, index: usize) -> bool {
        self.all_names().labels[index].is_member
    }

    /// What a snapshot shows by default, in a rig with no grid.
    pub fn outputs(&self) -> Vec<usize> {
        let is_output = |&index: &usize| {
            !self.is_member(index)
                && self.part(index).is_output()
                && self.part(index).picture(self, Instant::ZERO).is_some()
        };
        (0..self.len()).filter(is_output).collect()
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.all_names().indices.get(name).copied()
    }

    fn id_at<P: Part>(&self, index: usize) -> Option<PartId<P>> {
        let part = (self.part(index) as &dyn Any).downcast_ref()?;
        Some(PartId::own(part, index))
    }

    pub fn all<P: Part>(&self) -> impl Iterator<Item = PartId<P>> {
        (0..self.len()).filter_map(|index| self.id_at(index))
    }

    /// The part that `node` names, which must be a `P`. `what` is such as "a button".
    pub fn find<P: Part>(&self, node: &Node, what: &str) -> Result<PartId<P>> {
        let name = node.text(&format!("the name of {what}"))?;
        let index = self.index_of(name);
        if let Some(id) = index.and_then(|index| self.id_at(index)) {
            return Ok(id);
        }
        let error = match self
            .declared_kind(name)
            .or(index.map(|index| self.kind(index)))
        {
            Some(kind) => node.error(format!("`{name}` is a part of type {kind}, not {what}")),
            None => node.error(format!("the rig has no part `{name}`")),
        };
        let error = error.help(format!("add {what} under `parts` in the rig"));
        Err(error.suggest(name, self.all::<P>().map(|id| self.name(id.index()))))
    }
}
