//! The `race` step in the public API.

use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_engine::write;

use super::Expect;

/// The inputs whose timing [`Bench::race`](crate::Bench::race) moves, and the checks after them.
///
/// The inputs are given as the methods of a [`Bench`](crate::Bench) with the same names give them.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is searched until this is passed to `Bench::race`"]
pub struct Race {
    during: Vec<Node>,
    then: Vec<Expect>,
    ignored: Vec<Node>,
}

impl Race {
    /// Begins a search with no steps yet. It needs at least one, if only a [`wait`](Race::wait).
    pub fn new() -> Self {
        Self::default()
    }

    fn step(mut self, name: &str, value: Node) -> Self {
        self.during.push(Node::of_entries([(name, value)]));
        self
    }

    /// Adds a press of a button.
    pub fn press(self, button: &str) -> Self {
        self.step("press", Node::of_text(button))
    }

    /// Adds a change of a part or of a pin.
    pub fn set(self, part_or_pin: &str, value: &str) -> Self {
        self.step(
            "set",
            Node::of_entries([(part_or_pin, Node::of_text(value))]),
        )
    }

    /// Adds bytes that are sent to `serial`.
    pub fn send(self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes
            .as_ref()
            .iter()
            .map(|byte| Node::of_text(&byte.to_string()));
        self.step("send", Node::of_list(bytes))
    }

    /// Adds time in which the firmware and its timers run.
    pub fn wait(self, length: Duration) -> Self {
        self.step("wait", write::duration(length))
    }

    /// Adds a check that must pass after the inputs, in every run.
    pub fn then(mut self, expect: Expect) -> Self {
        self.then.push(expect);
        self
    }

    /// Accepts races on the variable or the register with this name.
    pub fn ignore(mut self, name: &str) -> Self {
        self.ignored.push(Node::of_text(name));
        self
    }

    pub(super) fn into_step(self) -> Result<Node> {
        let then = self.then.into_iter().map(Expect::into_step);
        let keys = [
            ("during", self.during),
            ("then", then.collect::<Result<_>>()?),
            ("ignore", self.ignored),
        ];
        let keys = keys
            .into_iter()
            .filter(|(key, list)| *key == "during" || !list.is_empty());
        let keys = keys.map(|(key, list)| (key, Node::of_list(list)));
        Ok(Node::of_entries([("race", Node::of_entries(keys))]))
    }
}
