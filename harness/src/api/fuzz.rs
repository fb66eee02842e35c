//! The `fuzz` step in the public API.

use std::path::Path;
use std::time::Duration;

use avrig_config::yaml::Node;
use avrig_engine::write::{self, Options};

/// The settings of a search by [`Bench::fuzz`](crate::Bench::fuzz). The default moves every input that
/// the firmware reads.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is searched until this is passed to `Bench::fuzz`"]
pub struct Fuzz(Options);

impl Fuzz {
    /// Moves only these serial ports, buttons, sensors and pins.
    pub fn inputs<'a>(self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_list("inputs", names)
    }

    /// Sets the number of runs.
    pub fn runs(self, runs: u64) -> Self {
        self.with("runs", Node::of_text(&runs.to_string()))
    }

    /// Keeps the useful inputs in this folder, and begins with those that are there.
    pub fn corpus(self, folder: impl AsRef<Path>) -> Self {
        self.with("corpus", Node::of_text(&folder.as_ref().to_string_lossy()))
    }

    /// Names texts that are worth sending.
    pub fn words<'a>(self, words: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_list("words", words)
    }

    /// Sets the longest that the firmware may ignore its inputs, even while it waits for a clock or a pin.
    pub fn responds_within(self, limit: Duration) -> Self {
        self.with("responds-within", write::duration(limit))
    }

    /// Names what is no finding: any of `hang`, `overrun` and `reset`.
    pub fn accept<'a>(self, kinds: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_list("accept", kinds)
    }

    fn with_list<'a>(self, key: &'static str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        self.with(key, Node::of_list(texts.into_iter().map(Node::of_text)))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.0.set(key, value);
        self
    }

    /// Converts the settings to the step that a scenario file would hold.
    pub(super) fn into_step(self) -> Node {
        Node::of_entries([("fuzz", self.0.into_mapping())])
    }
}
