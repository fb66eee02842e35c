//! Reads a message from YAML.

use avrig_config::diagnostic::Result;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::template::read_name;
use avrig_config::yaml::{Entry, Fields, Node, Value};

use super::{Bounds, Capture, Checksum, Field, Form, Message, Piece, RANGE_KEYS};

/// The most pieces in a message. Plain bytes or text in a row count as one.
const MAX_PIECES: usize = 256;
/// The keys that say what a mapping holds, besides the names of binary numbers.
const CONTENTS: [&str; 6] = ["text", "line", "bytes", "hex", "number", "regex"];
const OPTIONS: [&str; 3] = ["checksum", "capture", "end"];

/// Whether a message is sent or expected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Sent,
    Expected,
}

/// Lists the keys of a mapping in a message.
pub fn keys() -> Vec<&'static str> {
    [&CONTENTS, Field::NAMES, &OPTIONS].concat()
}

struct Reader {
    message: Message,
    direction: Direction,
    /// The number of pieces that no more bytes may be added to, since something refers to their end.
    closed: usize,
}

impl Message {
    /// Reads text, a list of bytes, or a mapping with one of [`keys`]. `others` are further keys that
    /// could have been meant.
    pub fn read(node: &Node, direction: Direction, others: &[&str]) -> Result<Self> {
        let mut reader = Reader {
            message: Self::default(),
            direction,
            closed: 0,
        };
        match &node.value {
            Value::Map(_) => reader.mapping(node, Some(others))?,
            Value::List(_) => reader.bytes(node)?,
            _ => reader.text(node)?,
        }
        if reader.message.pieces.is_empty() && !reader.message.is_line {
            return Err(node.error("this is empty").help("give at least one byte"));
        }
        Ok(reader.message)
    }
}

impl Reader {
    fn push(&mut self, piece: Piece, node: &Node) -> Result<()> {
        if self.direction == Direction::Sent
            && !matches!(piece, Piece::Bytes(_) | Piece::Checksum(..))
        {
            let error = node.error("this leaves open what to send");
            return Err(error.help("give one value; only `expect` and `never` take patterns"));
        }
        let pieces = &mut self.message.pieces;
        match (pieces[self.closed..].last_mut(), piece) {
            (_, Piece::Bytes(more)) if more.is_empty() => {}
            (Some(Piece::Bytes(bytes)), Piece::Bytes(more)) => bytes.extend(more),
            (Some(Piece::Any(count)), Piece::Any(more)) => *count += more,
            (_, piece) => pieces.push(piece),
        }
        if pieces.len() > MAX_PIECES {
            let error = node.error(format!("this message has more than {MAX_PIECES} pieces"));
            return Err(error.help("split it over several steps"));
        }
        Ok(())
    }

    /// Ends the last piece, and returns the index of the next.
    fn close(&mut self) -> usize {
        self.closed = self.message.pieces.len();
        self.closed
    }

    /// Reads text, or a list of texts and mappings.
    fn text(&mut self, node: &Node) -> Result<()> {
        node.one_or_more("text")?.iter().try_for_each(|item| {
            if item.is_map() {
                return self.mapping(item, None);
            }
            let text = item.text("text")?;
            if self.message.is_line && text.contains(['\r', '\n']) {
                let error = item.error("a line has no line end within it");
                return Err(error.help("leave it out, and give each line a step of its own"));
            }
            self.message.warnings.extend(escape_warning(item));
            self.push(Piece::Bytes(text.into()), item)
        })
    }

    /// Reads a list of bytes, `any` and mappings.
    fn bytes(&mut self, node: &Node) -> Result<()> {
        self.message.is_binary = true;
        node.one_or_more("byte")?.iter().try_for_each(|item| {
            if item.is_map() {
                return self.mapping(item, None);
            }
            let text = item.text("a byte")?.trim();
            let byte = match text.strip_prefix("0x") {
                _ if text == "any" => return self.push(Piece::Any(1), item),
                Some(digits) => u8::from_str_radix(digits, 16),
                None => text.parse(),
            };
            let byte = byte.map_err(|_| {
                item.error(format!("`{text}` is not a byte")).help(
                    "write 0 to 255 or 0x00 to 0xFF, `{ u16be: 500 }` for more, or `{ text: ... }`",
                )
            })?;
            self.push(Piece::Bytes(vec![byte]), item)
        })
    }

    /// Reads pairs of hexadecimal digits, as monitors and datasheets print them.
    fn hex(&mut self, node: &Node) -> Result<()> {
        self.message.is_binary = true;
        let text = node.text("pairs of hexadecimal digits")?;
        for word in text.split(|it: char| it.is_whitespace() || matches!(it, ',' | ':' | '-')) {
            let digits = word.strip_prefix("0x").unwrap_or(word);
            for pair in digits.as_bytes().chunks(2) {
                let value = |digit: u8| char::from(digit).to_digit(16);
                let piece = match *pair {
                    [b'?', b'?'] => Some(Piece::Any(1)),
                    [high, low] => (value(high).zip(value(low)))
                        .map(|(high, low)| Piece::Bytes(vec![(high * 16 + low) as u8])),
                    _ => None,
                };
                let piece = piece.ok_or_else(|| {
                    node.error(format!("`{word}` is not pairs of hexadecimal digits"))
                        .help("write two digits for each byte, as in `01 A5`")
                })?;
                self.push(piece, node)?;
            }
        }
        Ok(())
    }

    /// Reads a mapping. `outermost` is given if that is the whole message.
    fn mapping(&mut self, node: &Node, outermost: Option<&[&str]>) -> Result<()> {
        if let Some(key) = RANGE_KEYS.iter().find(|key| node.get(key).is_some()) {
            let error = node.error(format!(
                "`{key}` needs to know what kind of number it bounds"
            ));
            return Err(error.help(format!(
                "write `number: {{ {key}: ... }}` for one in text, or a type such as `u16be` in place of `number`"
            )));
        }
        let fields = node.fields(
            "a message",
            &[outermost.unwrap_or_default(), &keys()].concat(),
        )?;
        let entries = node.entries("")?.iter();
        let mut contents = entries.filter(|entry| !OPTIONS.contains(&&*entry.name));
        let (Some(Entry { name, key, value }), None) = (contents.next(), contents.next()) else {
            let error = node.error("this needs exactly one key that says what it holds");
            return Err(error.help(format!(
                "use one of: {}, or a type such as u16be; to join several, list them under `text` or `bytes`",
                CONTENTS.join(", ")
            )));
        };
        if &**name == "line" && outermost.is_none() {
            let error = key.error("`line` stands for the whole message");
            return Err(error.help("write `text` here, and `line` at the outside"));
        }

        let from = self.close();
        let form = self.content(name, value)?;
        let to = self.close();
        fields.read("capture", |names| self.capture(names, from..to, form))?;
        let checksum = fields.read("checksum", Checksum::read)?;
        if let Some(checksum) = checksum {
            if from == to {
                let error = value.error("there is nothing here to take a checksum of");
                return Err(error.help("give at least one byte"));
            }
            self.message.is_binary |= !checksum.is_text();
            self.push(Piece::Checksum(checksum, from), node)?;
        }
        match fields.get("end") {
            _ if &**name == "line" && self.direction == Direction::Sent => {
                self.push(Piece::Bytes(read_line_end(&fields, checksum)?), node)
            }
            Some(end) => Err(end
                .error("`end` is for a line that is sent")
                .help("remove it; an expected line may end in CR, LF or both")),
            None => Ok(()),
        }
    }

    /// Reads what a mapping holds, and returns the form in which that is captured.
    fn content(&mut self, name: &str, value: &Node) -> Result<Form> {
        let is_sent = self.direction == Direction::Sent;
        self.message.is_line |= name == "line";
        match name {
            "text" | "line" => self.text(value).map(|()| Form::Text),
            "bytes" => self.bytes(value).map(|()| Form::Hex),
            "hex" => self.hex(value).map(|()| Form::Hex),
            "regex" => (self.push(Piece::Regex(value.clone()), value)).map(|()| Form::Group(1)),
            "number" => {
                let bounds = Bounds::read(value)?;
                let piece = match bounds.exact().filter(|_| is_sent) {
                    Some(number) => Piece::Bytes(number.to_string().into()),
                    None => Piece::Number(bounds),
                };
                self.push(piece, value).map(|()| Form::Number)
            }
            _ => {
                let field = Field::named(name)
                    .ok_or_else(|| value.error(format!("`{name}` cannot stand here")))?;
                let bounds = field.read_bounds(value)?;
                let piece = match bounds.exact().filter(|_| is_sent) {
                    Some(number) => Piece::Bytes(field.encode(number)),
                    None => Piece::Field(field, bounds),
                };
                self.message.is_binary = true;
                self.push(piece, value).map(|()| Form::Field(field))
            }
        }
    }

    /// Reads the name of a capture, or the names of a regular expression's groups.
    fn capture(&mut self, names: &Node, pieces: std::ops::Range<usize>, form: Form) -> Result<()> {
        if self.direction == Direction::Sent {
            let error = names.error("only what is expected can be captured");
            return Err(error.help("to send a captured value, write `${name}`"));
        }
        let names = match form {
            Form::Group(_) => names.one_or_more("capture")?,
            _ => std::slice::from_ref(names),
        };
        for (node, group) in names.iter().zip(1..) {
            let (name, captures) = (read_name(node)?, &mut self.message.captures);
            if captures.len() == MAX_PIECES {
                let error = node.error(format!("this message has more than {MAX_PIECES} captures"));
                return Err(error.help("split it over several steps"));
            }
            captures.push(Capture {
                name: name.to_owned(),
                node: node.clone(),
                pieces: pieces.clone(),
                form: match form {
                    Form::Group(_) => Form::Group(group),
                    other => other,
                },
            });
        }
        Ok(())
    }
}

/// Reads `end`, which is sent after each line. By default it is that of the checksum's protocol, or LF.
pub(crate) fn read_line_end(fields: &Fields<'_>, checksum: Option<Checksum>) -> Result<Vec<u8>> {
    let ends = [("lf", "\n"), ("cr", "\r"), ("crlf", "\r\n")];
    let end = fields.read("end", |node| node.choice("a line end", &ends))?;
    Ok(end
        .unwrap_or(checksum.map_or("\n", |it| it.line_end()))
        .into())
}

/// Warns of text that is written with an escape from `\x80` up. That looks like a byte, but YAML takes
/// it for a character, which has two in UTF-8.
pub(crate) fn escape_warning(node: &Node) -> Option<Warning> {
    let place = node.place.as_ref()?;
    let mut rest = place.source.text[place.range.clone()].strip_prefix('"')?;
    let byte = loop {
        let escape = rest.split_once('\\')?.1;
        let digits = escape.strip_prefix('x').and_then(|it| it.get(..2));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte @ 0x80..) => break byte,
            _ => rest = escape.strip_prefix('\\').unwrap_or(escape),
        }
    };
    let diagnostic = node
        .error(format!(
            "`\\x{byte:02X}` is a character here, which is the two bytes {} in UTF-8",
            super::hex(char::from(byte).to_string().as_bytes())
        ))
        .help(format!(
            "for the one byte, write `[0x{byte:02X}]` or `{{ hex: {byte:02X} }}`; for the character, `\\u00{byte:02X}`"
        ));
    Some(Warning::new(WarningKind::ByteEscape, diagnostic))
}
