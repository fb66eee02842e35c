//! Describes what goes over a serial port: text, bytes, numbers and checksums, one after another.
//!
//! `send` and `expect` read the same forms. Only a message that is expected can leave anything open.

mod checksum;
mod number;
mod read;

use std::ops::Range;

use avrig_config::text::quoted;
use avrig_config::warning::Warning;
use avrig_config::yaml::{Entry, Node, Value};

pub(crate) use self::checksum::Checksum;
pub use self::checksum::names as checksum_names;
pub use self::number::RANGE_KEYS;
pub(crate) use self::number::{Bounds, Field, Scan, scan_number};
pub use self::read::keys;
pub(crate) use self::read::{Direction, escape_warning, read_line_end};

/// A sequence of pieces, of which there is at least one unless it is a line.
#[derive(Default)]
pub(crate) struct Message {
    pub pieces: Vec<Piece>,
    /// Whether it must fill a whole line. In a message to be sent, the line's end is a piece.
    pub is_line: bool,
    /// Whether any of it is written as bytes, so that failures show bytes too.
    pub is_binary: bool,
    pub captures: Vec<Capture>,
    /// The warnings about how it is written.
    pub warnings: Vec<Warning>,
}

/// One stretch of a message.
pub(crate) enum Piece {
    /// These very bytes.
    Bytes(Vec<u8>),
    /// So many bytes of any value.
    Any(usize),
    /// A binary number.
    Field(Field, Bounds),
    /// A decimal number in text.
    Number(Bounds),
    /// Text that matches the regular expression in this scalar.
    Regex(Node),
    /// The checksum of the pieces from the one with this index on.
    Checksum(Checksum, usize),
}

/// A name for what some pieces of a message match.
pub(crate) struct Capture {
    pub name: String,
    /// The name as it is written, for errors.
    pub node: Node,
    pub pieces: Range<usize>,
    pub form: Form,
}

/// How the bytes of a capture become its value.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// They are its text.
    Text,
    /// They are a number in text, perhaps after spaces.
    Number,
    /// They are written as `hex` takes them.
    Hex,
    /// They are a binary number, which is written in decimal.
    Field(Field),
    /// Its text is this group of a regular expression.
    Group(usize),
}

impl Message {
    /// Returns the bytes of a message that was read to be sent.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut bytes, mut starts) = (Vec::new(), Vec::new());
        for piece in &self.pieces {
            starts.push(bytes.len());
            match piece {
                Piece::Bytes(more) => bytes.extend(more),
                Piece::Checksum(checksum, from) => {
                    bytes.extend(checksum.of(&bytes[starts[*from]..]));
                }
                _ => unreachable!("a message to be sent leaves nothing open"),
            }
        }
        bytes
    }
}

/// Formats a message on one line. Text is in quotes wherever its ends would be unclear.
pub(crate) fn summary(node: &Node) -> String {
    let join = |items: Vec<String>| items.join(", ");
    match &node.value {
        Value::Text(text)
            if text.trim() != &**text
                || text.is_empty()
                || text.contains([',', '[', ']', '{', '}']) =>
        {
            quoted(text.as_bytes())
        }
        Value::List(items) => format!("[{}]", join(items.iter().map(summary).collect())),
        Value::Map(entries) => {
            let pair = |entry: &Entry| format!("{}: {}", entry.name, summary(&entry.value));
            format!("{{ {} }}", join(entries.iter().map(pair).collect()))
        }
        _ => node.summary(),
    }
}

/// Formats bytes as `hex` takes them, as in `01 A5`.
pub(crate) fn hex(bytes: &[u8]) -> String {
    let pairs: Vec<String> = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    pairs.join(" ")
}
