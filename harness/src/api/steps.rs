//! Builders for the steps that take options.

use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml;
use avrig_config::yaml::Node;

pub(super) fn span(duration: Duration) -> Node {
    Node::of_text(&format!("{}ns", duration.as_nanos()))
}

/// A step's keys. Setting one again replaces it.
#[derive(Clone, Debug, Default)]
struct Keys(Vec<(&'static str, Node)>);

impl Keys {
    fn set(&mut self, key: &'static str, value: Node) {
        self.0.retain(|(known, _)| *known != key);
        self.0.push((key, value));
    }

    fn into_step(mut self, name: &'static str, value: Node) -> Node {
        self.set(name, value);
        Node::of_entries(self.0)
    }
}

/// What [`Bench::expect`](crate::Bench::expect) waits for.
///
/// Subjects and values are written as in a scenario: `"on"`, `"X../.O./..."`, `"{ blinking: 2Hz }"`.
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until this is passed to `Bench::expect`"]
pub struct Expect {
    subjects: Vec<(String, Result<Node>)>,
    keys: Keys,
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
            keys: Keys::default(),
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
        self.with("within", span(limit))
    }

    /// It must not come true sooner.
    pub fn after(self, limit: Duration) -> Self {
        self.with("after", span(limit))
    }

    /// It must stay true so long: a scenario's `for`. By itself this means from now on.
    pub fn lasting(self, length: Duration) -> Self {
        self.with("for", span(length))
    }

    /// Counts `within` and `after` from [`Bench::mark`](crate::Bench::mark), not from the last step.
    pub fn since(self, mark: &str) -> Self {
        self.with("since", Node::of_text(mark))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.keys.set(key, value);
        self
    }

    pub(super) fn into_step(self) -> Result<Node> {
        let subjects = self
            .subjects
            .into_iter()
            .map(|(subject, value)| Ok((subject, value?)));
        Ok(self.keys.into_step(
            "expect",
            Node::of_entries(subjects.collect::<Result<Vec<_>>>()?),
        ))
    }
}

/// A side in tic-tac-toe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The side that starts, unless [`Play::first`] says otherwise.
    X,
    /// The other side.
    O,
}

/// The moves that [`Bench::play`](crate::Bench::play) makes.
#[derive(Clone, Debug)]
#[must_use = "nothing is played until this is passed to `Bench::play`"]
pub struct Play {
    cells: Vec<u8>,
    keys: Keys,
}

impl Play {
    /// These cells in turn, numbered 1 to 9 row by row. By default two people play.
    pub fn cells(cells: impl IntoIterator<Item = u8>) -> Self {
        let (cells, keys) = (cells.into_iter().collect(), Keys::default());
        Self { cells, keys }
    }

    /// The firmware answers each move as this side.
    pub fn firmware_plays(self, side: Side) -> Self {
        self.with("firmware-plays", Node::of_text(&format!("{side:?}")))
    }

    /// This side starts.
    pub fn first(self, side: Side) -> Self {
        self.with("first", Node::of_text(&format!("{side:?}")))
    }

    /// The longest time from a press's first contact to the answering LED. The default is 10 s.
    pub fn reply_within(self, limit: Duration) -> Self {
        self.with("reply-within", span(limit))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.keys.set(key, value);
        self
    }

    pub(super) fn into_step(self) -> Node {
        let cells = self
            .cells
            .iter()
            .map(|cell| Node::of_text(&cell.to_string()));
        self.keys.into_step("play", Node::of_list(cells))
    }
}
