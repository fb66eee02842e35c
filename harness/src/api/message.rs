//! The `send` step in the public API, for all that is more than plain bytes.

use std::path::Path;
use std::time::Duration;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::{self, Node};
use avrig_engine::write::{self, Options};

/// What [`Bench::send_message`](crate::Bench::send_message) sends, and how.
///
/// Each method is the key of that name in a scenario's `send` step.
#[derive(Clone, Debug)]
#[must_use = "nothing is sent until this is passed to `Bench::send_message`"]
pub struct Message {
    /// The keys under `send`.
    content: Vec<(String, Result<Node>)>,
    /// The keys beside it.
    options: Vec<(&'static str, Result<Node>)>,
}

impl Message {
    /// Makes a message as it is written in a scenario: a mapping such as
    /// `"{ bytes: [1, { u16be: 500 }] }"`, or else text.
    pub fn new(message: &str) -> Self {
        let node = yaml::inline(message);
        let entries = node.as_ref().ok().and_then(|node| node.entries("").ok());
        let Some(entries) = entries else {
            return Self::of("text", node);
        };
        let content = entries.iter();
        Self {
            content: content
                .map(|entry| (entry.name.to_string(), Ok(entry.value.clone())))
                .collect(),
            options: Vec::new(),
        }
    }

    /// Makes a message of these bytes.
    pub fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::of("bytes", Ok(super::list_of(bytes.as_ref())))
    }

    /// Makes a message of this text and a line end.
    pub fn line(text: &str) -> Self {
        Self::of("line", Ok(Node::of_text(text)))
    }

    /// Makes a message of a file's contents.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::of("file", Ok(Node::of_text(&path.as_ref().to_string_lossy())))
    }

    fn of(key: &str, value: Result<Node>) -> Self {
        Self {
            content: vec![(key.to_owned(), value)],
            options: Vec::new(),
        }
    }

    /// Adds a checksum, such as `"crc16-modbus"`. A file gets one on each line.
    pub fn checksum(self, checksum: &str) -> Self {
        self.with_content("checksum", yaml::inline(checksum))
    }

    /// Ends the line, or each line of a file, with `"lf"`, `"cr"` or `"crlf"`.
    pub fn end(self, end: &str) -> Self {
        self.with_content("end", Ok(Node::of_text(end)))
    }

    /// Leaves out of a file's lines what begins with `start`.
    pub fn comment(self, start: &str) -> Self {
        self.with_content("comment", Ok(Node::of_text(start)))
    }

    /// Sends to the chip's port with this number, or from the `serial` part with this name.
    pub fn port(self, port: &str) -> Self {
        self.with("port", Ok(Node::of_text(port)))
    }

    /// Waits for this answer to each line of a file: text that begins a line, or a mapping.
    pub fn reply(self, reply: &str) -> Self {
        self.with("reply", yaml::inline(reply))
    }

    /// Fails if a line of a file gets this answer, which is written as a [reply](Message::reply) is.
    pub fn error(self, error: &str) -> Self {
        self.with("error", yaml::inline(error))
    }

    /// Sends a file's lines ahead of their replies, as long as those without one fit into so many bytes.
    pub fn buffer(self, bytes: usize) -> Self {
        self.with("buffer", Ok(Node::of_text(&bytes.to_string())))
    }

    /// Pauses a file from each XOFF until the next XON.
    pub fn xon_xoff(self) -> Self {
        self.with("flow", Ok(Node::of_text("xon-xoff")))
    }

    /// Sets the longest wait for a reply or for XON. The default is ten seconds.
    pub fn within(self, limit: Duration) -> Self {
        self.with("within", Ok(write::duration(limit)))
    }

    /// Pauses between the lines of a file.
    pub fn gap(self, length: Duration) -> Self {
        self.with("gap", Ok(write::duration(length)))
    }

    fn with_content(mut self, key: &str, value: Result<Node>) -> Self {
        self.content.retain(|(known, _)| known != key);
        self.content.push((key.to_owned(), value));
        self
    }

    fn with(mut self, key: &'static str, value: Result<Node>) -> Self {
        self.options.push((key, value));
        self
    }

    /// Converts the message to the step that a scenario file would hold.
    pub(super) fn into_step(self) -> Result<Node> {
        let mut options = Options::default();
        for (key, value) in self.options {
            options.set(key, value?);
        }
        let content = self
            .content
            .into_iter()
            .map(|(key, value)| Ok((key, value?)));
        Ok(options.into_step(
            "send",
            Node::of_entries(content.collect::<Result<Vec<_>>>()?),
        ))
    }
}
