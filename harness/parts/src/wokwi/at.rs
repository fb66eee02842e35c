//! Makes YAML values whose errors point into the file that they were translated from.

use avrig_config::yaml::{Entry, Node, Value};

/// A maker of YAML values that all have the place of this node.
#[derive(Clone, Copy)]
pub struct At<'a>(pub &'a Node);

impl At<'_> {
    fn node(self, value: Value) -> Node {
        let place = self.0.place.clone();
        Node { value, place }
    }

    /// Makes a scalar at this place.
    pub fn text(self, text: impl AsRef<str>) -> Node {
        self.node(Value::Text(text.as_ref().into()))
    }

    /// Makes a list at this place.
    pub fn list(self, items: impl IntoIterator<Item = Node>) -> Node {
        self.node(Value::List(items.into_iter().collect()))
    }

    /// Makes a mapping at this place. Its keys are at this place too.
    pub fn map<S: AsRef<str>>(self, entries: impl IntoIterator<Item = (S, Node)>) -> Node {
        let entry = |(name, value): (S, Node)| Entry {
            name: name.as_ref().into(),
            key: self.text(name),
            value,
        };
        self.node(Value::Map(entries.into_iter().map(entry).collect()))
    }
}
