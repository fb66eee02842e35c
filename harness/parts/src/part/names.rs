//! Finds parts by name, and says what each is.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::warning::Warning;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Pin};

use super::BusAddress;
use super::{Fault, Part, PartId, Parts};

/// A part's name and type, and the pins that it is wired to.
#[derive(Clone)]
pub struct Label {
    pub name: Arc<str>,
    kind: &'static str,
    legs: Vec<(&'static str, Pin)>,
    is_member: bool,
    /// The value of its `label` in the rig.
    pub(super) caption: Option<Arc<str>>,
    /// The faults that it can have, `none` included. It is empty unless the part is a module.
    pub(super) faults: Vec<Fault>,
}

impl Label {
    pub fn new(name: Arc<str>, kind: &'static str, legs: Vec<(&'static str, Pin)>) -> Self {
        Self {
            name,
            kind,
            legs,
            is_member: false,
            caption: None,
            faults: Vec::new(),
        }
    }

    /// Makes the label of a member of another part, such as a strip's pixel.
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
    /// The name that the board has for each pin, by its index.
    pub of_pins: Vec<String>,
    /// The I2C modules that start plugged in, each with its index.
    pub addresses: Vec<(usize, BusAddress)>,
    pub conflicts: Vec<Warning>,
    /// The index of the part with each name. A pixel with a name of its own is here twice.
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
    /// Records the kind of a name in the rig file, before its part is read.
    pub(super) fn declare(&mut self, name: &Arc<str>, kind: &'static str) {
        self.names_mut().declared.insert(Arc::clone(name), kind);
    }

    pub(super) fn declared_kind(&self, name: &str) -> Option<&'static str> {
        self.all_names().declared.get(name).copied()
    }

    /// Gives a member a name of its own. Its former name still finds it.
    pub(super) fn rename(&mut self, index: usize, name: &Arc<str>, caption: Option<Arc<str>>) {
        let names = self.names_mut();
        names.indices.insert(Arc::clone(name), index);
        let label = &mut names.labels[index];
        (label.name, label.is_member, label.caption) = (Arc::clone(name), false, caption);
    }

    /// Returns the name of each part, in the order of their indices.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all_names().labels.iter().map(|label| &*label.name)
    }

    /// Returns the name of the part at an index.
    pub fn name(&self, index: usize) -> &str {
        &self.all_names().labels[index].name
    }

    /// Returns the `label` of the part at an index, if the rig gives it one.
    pub fn caption(&self, index: usize) -> Option<&str> {
        self.all_names().labels[index].caption.as_deref()
    }

    /// Returns the `type` of the part at an index.
    pub fn kind(&self, index: usize) -> &'static str {
        self.all_names().labels[index].kind
    }

    /// Returns the chip's pins that a part is wired to, each with its key in the rig. A list
    /// repeats its key.
    pub fn legs(&self, index: usize) -> &[(&'static str, Pin)] {
        &self.all_names().labels[index].legs
    }

    /// Returns the faults that a part can be given, `none` first. Only a module has any.
    pub fn possible_faults(&self, index: usize) -> &[Fault] {
        &self.all_names().labels[index].faults
    }

    /// Returns whether a part belongs to another and has no name in the rig file, as a strip's
    /// pixel or a keypad's key.
    pub fn is_member(&self, index: usize) -> bool {
        self.all_names().labels[index].is_member
    }

    /// Returns the indices of the parts that a snapshot shows by default, in a rig with no grid.
    pub fn outputs(&self) -> Vec<usize> {
        let is_output = |&index: &usize| {
            !self.is_member(index)
                && self.part(index).is_output()
                && self.part(index).picture(self, Instant::ZERO).is_some()
        };
        (0..self.len()).filter(is_output).collect()
    }

    /// Returns the index of the part with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.all_names().indices.get(name).copied()
    }

    fn id_at<P: Part>(&self, index: usize) -> Option<PartId<P>> {
        let part = (self.part(index) as &dyn Any).downcast_ref()?;
        Some(PartId::own(part, index))
    }

    /// Returns the id of every part that is a `P`.
    pub fn all<P: Part>(&self) -> impl Iterator<Item = PartId<P>> {
        (0..self.len()).filter_map(|index| self.id_at(index))
    }

    /// Finds the part that `node` names, which must be a `P`.
    ///
    /// `what` names that type in an error, as in "a button".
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
