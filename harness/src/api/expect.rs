//! The `expect` step in the public API.

use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::{self, Node};
use avrig_engine::write::{self, Options};

/// What [`Bench::expect`](crate::Bench::expect) waits for.
///
/// Subjects and values are written as in a scenario: `"on"`, `"X../.O./..."`, `"{ blinking: 2Hz }"`.
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until this is passed to `Bench::expect`"]
pub struct Expect {
    subjects: Vec<(String, Result<Node>)>,
    options: Options,
}

impl Expect {
    /// A part, a pin, `serial` or `reset` has this value. A value that starts with `{` is read as YAML.
    pub fn that(subject: &str, value: &str) -> Self {
        Self::of(subject, yaml::inline(value))
    }

    /// The serial port has sent this text, taken literally.
    pub fn serial(text: &str) -> Self {
        Self::of("serial", Ok(Node::of_text(text)))
    }

    /// The serial port has sent a match of this regular expression.
    pub fn serial_regex(regex: &str) -> Self {
        Self::of(
            "serial",
            Ok(Node::of_entries([("regex", Node::of_text(regex))])),
        )
    }

    fn of(subject: &str, value: Result<Node>) -> Self {
        Self {
            subjects: vec![(subject.to_owned(), value)],
            options: Options::default(),
        }
    }

    /// This too, at the same time.
    pub fn and(mut self, subject: &str, value: &str) -> Self {
        self.subjects
            .push((subject.to_owned(), yaml::inline(value)));
        self
    }

    /// It must have come true by then. The default is `after` plus one second.
    pub fn within(self, limit: Duration) -> Self {
        self.with("within", write::duration(limit))
    }

    /// It must not come true sooner.
    pub fn after(self, limit: Duration) -> Self {
        self.with("after", write::duration(limit))
    }

    /// It must stay true so long: a scenario's `for`. By itself this means from now on.
    pub fn lasting(self, length: Duration) -> Self {
        self.with("for", write::duration(length))
    }

    /// Counts `within` and `after` from [`Bench::mark`](crate::Bench::mark), not from the last step.
    pub fn since(self, mark: &str) -> Self {
        self.with("since", Node::of_text(mark))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.options.set(key, value);
        self
    }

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
