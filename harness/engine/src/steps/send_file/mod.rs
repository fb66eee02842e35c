//! The `send` step with a `file`, which goes out whole or line by line, under flow control.

mod transfer;

use std::path::PathBuf;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::{decode, display_path};
use avrig_config::yaml::{Fields, Node};
use avrig_config::{files, units};
use avrig_sim::Span;

use self::transfer::Transfer;
use super::send::{PORT, Port};
use crate::condition::Condition;
use crate::message::{Checksum, read_line_end};
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

const FILE_KEYS: &[Key] = &[
    Key::required("file", ValueType::Text, "The file to send"),
    Key::optional(
        "end",
        ValueType::Choice(&["lf", "cr", "crlf"]),
        "What ends each line",
    ),
    Key::optional(
        "comment",
        ValueType::Text,
        "What starts a comment, which is not sent",
    ),
    Key::optional(
        "checksum",
        ValueType::Any,
        "The checksum to add to each line",
    ),
];

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "send",
        ValueType::Keys(&[FILE_KEYS]),
        "Sends a file to a serial port",
    ),
    Role::Input,
    read,
)
.with_options(&[
    PORT,
    Key::optional(
        "reply",
        ValueType::Message,
        "The answer that each line must get",
    ),
    Key::optional("error", ValueType::Message, "An answer that fails the step"),
    Key::optional(
        "buffer",
        ValueType::Number,
        "How many bytes may wait for their replies",
    ),
    Key::optional(
        "flow",
        ValueType::Choice(&["xon-xoff"]),
        "Pauses from XOFF until XON",
    ),
    Key::optional(
        "within",
        ValueType::Span,
        "The longest wait for a reply or for XON",
    ),
    Key::optional("gap", ValueType::Span, "The pause after each line"),
])
.only_if(|value| value.get("file").is_some());

const MAX_FILE_BYTES: u64 = 4 * files::MEBIBYTE;
const DEFAULT_WITHIN_MS: u64 = 10_000;

/// A file and how to send it. It is read only as the step runs, so that many steps can name a large one.
struct SendFile {
    path: PathBuf,
    port: Port,
    /// How its lines are sent. With `None`, its bytes go out as they are.
    lines: Option<LineFormat>,
    reply: Option<Answer>,
    error: Option<Answer>,
    /// The most bytes of lines that may wait for their replies, if more than one line may.
    buffer: Option<usize>,
    obeys_xoff: bool,
    within: Span,
    gap: Span,
}

struct LineFormat {
    comment: Option<String>,
    checksum: Option<Checksum>,
    end: Vec<u8>,
}

/// Text with which the firmware answers a line.
struct Answer {
    condition: Arc<Condition>,
    /// The text as it is written, for messages.
    summary: String,
}

/// A line as it is sent, or else the whole file.
struct Line {
    /// Its number in the file, from 1.
    number: usize,
    bytes: Vec<u8>,
}

fn read(value: &Node, fields: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let (rig, clock) = (&reader.rig, reader.rig.target.clock);
    let of_file = value.fields("a file to send", &avrig_config::keys::names(&[FILE_KEYS]))?;
    let file = of_file.require("file")?;
    let path = file.path("a path")?;
    files::check(&path, "the file", MAX_FILE_BYTES)
        .map_err(|error| error.at(file.place.as_ref()))?;

    let port = Port::read(value, fields, rig)?;
    let flow = fields.read("flow", |node| {
        node.choice("a kind of flow control", &[("xon-xoff", ())])?;
        // The part must be able to hear XOFF.
        Answer::read(node, &port, rig, false)
    })?;
    let obeys_xoff = flow.is_some();
    let answer = |key| fields.read(key, |node| Answer::read(node, &port, rig, obeys_xoff));
    let (reply, error) = (answer("reply")?, answer("error")?);
    for (key, is_in_use) in [("error", false), ("buffer", false), ("within", obeys_xoff)] {
        if let Some(node) = fields.get(key).filter(|_| reply.is_none() && !is_in_use) {
            let error = node.error(format!("`{key}` does nothing without `reply`"));
            return Err(error.help("add the answer that each line gets, as in `reply: ok`"));
        }
    }

    let checksum = of_file.read("checksum", Checksum::read)?;
    let comment = of_file.read("comment", |node| match node.text("text")? {
        "" => Err(node
            .error("this is empty")
            .help("give what starts a comment, such as `\";\"`")),
        text => Ok(text.to_owned()),
    })?;
    let has_lines = value.entries("")?.len() > 1 || reply.is_some() || fields.get("gap").is_some();
    let end = read_line_end(&of_file, checksum)?;
    let buffer = fields.read("buffer", |node| {
        node.whole_number("a number of bytes", 1..=65_536)
    })?;
    let within = fields.read("within", |node| units::positive_span(node, clock))?;
    Ok(Box::new(SendFile {
        path,
        lines: has_lines.then_some(LineFormat {
            comment,
            checksum,
            end,
        }),
        reply,
        error,
        buffer: buffer.map(|bytes| bytes as usize),
        obeys_xoff,
        within: within.unwrap_or(units::millis(DEFAULT_WITHIN_MS, clock)),
        gap: fields
            .read("gap", |node| units::span(node, clock))?
            .unwrap_or_default(),
        port,
    }))
}

impl Answer {
    /// Reads what `serial` takes. Plain text must begin a line, so that `broken` is no `ok`.
    fn read(node: &Node, port: &Port, rig: &Rig, skips_flow_control: bool) -> Result<Self> {
        let value = match node.text("") {
            Ok(text) => Node::of_entries([(
                "regex",
                Node::of_text(&format!("^{}", regex_syntax::escape(text))),
            )]),
            Err(_) => node.clone(),
        };
        let mut condition = Condition::read(&Node::of_entries([(port.subject(), value)]), rig)
            .map_err(|error| error.at(node.place.as_ref()))?;
        if !condition.wants_text() || !condition.captures().is_empty() {
            let error = node.error("an answer is text or bytes, and captures nothing");
            return Err(error.help("write it as in `ok`, `{ line: ok }` or `[0x06]`"));
        }
        if skips_flow_control {
            condition.skip_flow_control();
        }
        Ok(Self {
            condition: Arc::new(condition),
            summary: node.summary(),
        })
    }
}

impl SendFile {
    /// Reads the file, and makes its lines ready to send. There is at least one.
    fn read_lines(&self) -> Result<Vec<Line>> {
        let bytes = files::read(&self.path, "the file", MAX_FILE_BYTES)?;
        let mut lines = match &self.lines {
            Some(format) => format.split(&bytes, self.reply.is_some()),
            None => vec![Line { number: 1, bytes }],
        };
        lines.retain(|line| !line.bytes.is_empty());
        let path = display_path(&self.path);
        if lines.is_empty() {
            let error = Diagnostic::new(format!("{path} has nothing to send"));
            return Err(error.help("check that this is the right file"));
        }
        let is_too_long = |line: &&Line| self.buffer.is_some_and(|size| line.bytes.len() > size);
        match lines.iter().find(is_too_long) {
            Some(Line { number, bytes }) => Err(Diagnostic::new(format!(
                "line {number} of {path} has {} bytes, which is more than `buffer`",
                bytes.len()
            ))
            .help("shorten it, or leave `buffer` out")),
            None => Ok(lines),
        }
    }
}

impl LineFormat {
    /// Splits a file at any kind of line end. Blank lines are left out if each line is to be answered.
    fn split(&self, file: &[u8], is_answered: bool) -> Vec<Line> {
        // A file in an older encoding is sent as it is.
        let (text, is_malformed) = decode(file);
        let text = if is_malformed { file } else { text.as_bytes() };
        let text = text.strip_suffix(b"\x1a").unwrap_or(text);
        let lines = text
            .split_inclusive(|&byte| byte == b'\n')
            .flat_map(|line| {
                let line = line.strip_suffix(b"\n").unwrap_or(line);
                (line.strip_suffix(b"\r").unwrap_or(line)).split(|&byte| byte == b'\r')
            });
        let prepare = |(whole, number): (&[u8], usize)| {
            let comment = self.comment.as_ref().and_then(|start| {
                (whole.windows(start.len())).position(|window| window == start.as_bytes())
            });
            let line = comment.map_or(whole, |at| whole[..at].trim_ascii_end());
            let is_blank = line.trim_ascii().is_empty();
            let checksum = self.checksum.filter(|_| !is_blank);
            let checksum = checksum.map_or(Vec::new(), |checksum| checksum.of(line));
            let bytes = [line, &checksum, &self.end].concat();
            (!is_blank || !is_answered && comment.is_none()).then_some(Line { number, bytes })
        };
        lines.zip(1..).filter_map(prepare).collect()
    }
}

impl Action for SendFile {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        Transfer::new(self, session, step.place()).run(session, &self.read_lines()?)?;
        self.port.check_settings(session, step.place());
        Ok(())
    }

    fn moves(&self) -> Vec<String> {
        self.port.moves()
    }

    fn checks_something(&self) -> bool {
        self.reply.is_some()
    }
}
