//! The `expect` step in the public API.

use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::{self, Node};
use avrig_engine::write::{self, Options};

/// A condition for [`Bench::expect`](crate::Bench::expect) to wait for, with its time limits.
///
/// Subjects and values are written as in a scenario: `"on"`, `"X../.O./..."`,
/// `"{ blinking: 2Hz }"`.
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until this is passed to `Bench::expect`"]
pub struct Expect {
    subjects: Vec<(String, Result<Node>)>,
    options: Options,
}

impl Expect {
    /// Expects `subject` to have `value`.
    ///
    /// The subject is a part, a pin, a `$variable`, `serial` or `reset`. A value that starts with
    /// `{` is read as YAML.
    pub fn that(subject: &str, value: &str) -> Self {
        Self::of(subject, yaml::inline(value))
    }

    /// Expects the serial port to send this text, which is taken literally.
    ///
    /// The search begins where the last match ended, so nothing that was sent is missed.
    pub fn serial(text: &str) -> Self {
        Self::of("serial", Ok(Node::of_text(text)))
    }

    /// Expects the serial port to send text that matches this regular expression, in the syntax of
    /// the `regex` crate.
    pub fn serial_regex(regex: &str) -> Self {
        Self::of(
            "serial",
            Ok(Node::of_entries([("regex", Node::of_text(regex))])),
        )
    }

    /// Expects the serial port to send these bytes.
    pub fn serial_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::of("serial", Ok(super::list_of(bytes.as_ref())))
    }

    /// Expects the serial port to send a line that is this text and no more.
    ///
    /// [`Expect::that`] takes the other forms, such as `"{ line: ['T=', { number: { min: 20 } }] }"`.
    pub fn serial_line(text: &str) -> Self {
        Self::of(
            "serial",
            Ok(Node::of_entries([("line", Node::of_text(text))])),
        )
    }

    fn of(subject: &str, value: Result<Node>) -> Self {
        Self {
            subjects: vec![(subject.to_owned(), value)],
            options: Options::default(),
        }
    }

    /// Adds another subject and value, which must hold at the same time.
    pub fn and(mut self, subject: &str, value: &str) -> Self {
        self.subjects
            .push((subject.to_owned(), yaml::inline(value)));
        self
    }

    /// Sets the time by which the condition must have come true. The default is
    /// [`after`](Expect::after) plus one second.
    pub fn within(self, limit: Duration) -> Self {
        self.with("within", write::duration(limit))
    }

    /// Sets the time before which the condition must not come true.
    pub fn after(self, limit: Duration) -> Self {
        self.with("after", write::duration(limit))
    }

    /// Sets how long the condition must stay true, as `for` does in a scenario.
    ///
    /// With no other limit, the condition must hold from now on.
    pub fn lasting(self, length: Duration) -> Self {
        self.with("for", write::duration(length))
    }

    /// Counts [`within`](Expect::within) and [`after`](Expect::after) from the instant that
    /// [`Bench::mark`](crate::Bench::mark) named, instead of from the last step.
    pub fn since(self, mark: &str) -> Self {
        self.with("since", Node::of_text(mark))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.options.set(key, value);
        self
    }

    /// Converts the expectation to the step that a scenario file would hold.
    pub(super) fn into_step(self) -> Result<Node> {
        let subjects = self
            .subjects
            .into_iter()
            .map(|(subject, value)| Ok((subject, value?)));
        Ok(self.options.into_step(
            "expect",
            Node::of_entries(subjects.collect::<Result<Vec<_>>>()?),
        ))
    }
}
