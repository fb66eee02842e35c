//! Builds the tree from the parser's events. This is the only file that knows the YAML parser.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use granit_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput};

use super::{Entry, Node, Value};
use crate::diagnostic::{Diagnostic, Place, Result, Source};

pub(super) const MAX_DEPTH: usize = 64;
/// The limit on values with aliases expanded, because a few lines of aliases can stand for
/// billions.
pub(super) const MAX_VALUES: usize = 1_000_000;
/// The bytes of text that count as one more value towards [`MAX_VALUES`].
pub(super) const BYTES_PER_VALUE: usize = 64;
/// Characters that look like a space. Web pages and word processors put them where YAML needs one.
const LOOKALIKE_SPACES: [char; 4] = ['\u{A0}', '\u{202F}', '\u{200B}', '\u{3000}'];
const LOOKALIKE_SPACE_HELP: &str = "retype the spaces on this line: one is a no-break space or the like, which YAML takes for a letter";

/// Parses a file that holds at most one YAML document.
pub(super) fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut builder = Builder {
        source,
        parser: Parser::new_from_str(&source.text),
        anchors: HashMap::new(),
        values: 0,
        deepest: 0,
    };
    let mut root: Option<Node> = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (event, span) if event.is_node() => {
                let node = builder.node(event, span, 0)?;
                if root.is_some() && !node.is_empty() {
                    let error = node.error("this file holds more than one YAML document");
                    return Err(
                        error.help("remove the `---`, or give each document a file of its own")
                    );
                }
                root.get_or_insert(node);
            }
            _ => {}
        }
    }
    Ok(root.unwrap_or_else(|| builder.node_at(Value::Empty, 0, 0)))
}

/// A value with an anchor, and the size and depth that each alias to it adds to the tree.
struct Anchored {
    node: Node,
    values: usize,
    height: usize,
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    values: usize,
    /// The greatest depth reached within the value being built.
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn offset(&self, marker: &Marker) -> usize {
        self.source
            .text
            .floor_char_boundary(marker.byte_offset().unwrap_or(marker.index()))
    }

    fn node_at(&self, value: Value, start: usize, end: usize) -> Node {
        let text = &self.source.text[start..end.max(start)];
        let range = start..start + text.trim_end().len();
        let source = Arc::clone(self.source);
        Node {
            value,
            place: Some(Place { source, range }),
        }
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        self.node_at(Value::Empty, offset, offset).error(message)
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        match self.parser.next() {
            Some(Ok(event)) => Ok(event),
            Some(Err(error)) => {
                let offset = self.offset(error.marker());
                let message = format!("this is not valid YAML: {}", error.info());
                Err(self
                    .error_at(offset, message)
                    .help(self.syntax_help(offset)))
            }
            None => Err(self.error_at(self.source.text.len(), "this file ends too soon")),
        }
    }

    fn syntax_help(&self, offset: usize) -> &'static str {
        let (before, after) = self.source.text.split_at(offset);
        let line = &self.source.text[before.rfind('\n').map_or(0, |end| end + 1)..];
        if line
            .chars()
            .take_while(|c| matches!(c, ' ' | '\t'))
            .any(|c| c == '\t')
        {
            "indent with spaces, not tabs"
        } else if line
            .lines()
            .next()
            .is_some_and(|line| line.contains(LOOKALIKE_SPACES))
        {
            LOOKALIKE_SPACE_HELP
        } else if before.ends_with('$') && after.starts_with('{') {
            "within braces or brackets, put a value with `${...}` in quotes"
        } else if after.starts_with("```") {
            "remove the lines of backticks, which belong to Markdown"
        } else if after.starts_with(['*', '?', '%', '@', '`']) {
            "put the value in quotes: YAML gives its first character a meaning"
        } else {
            "check the indentation, and that brackets and quotes are closed"
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node> {
        let (start, mut end) = (self.offset(&span.start), self.offset(&span.end));
        if event.tag().is_some_and(|tag| tag.is_custom()) {
            let error = self.error_at(start, "YAML tags have no meaning here");
            return Err(error.help("put a value that starts with `!` in quotes"));
        }
        let (anchor, values_before) = (event.anchor_id(), self.values);
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        self.count_values(1, depth, start)?;

        let value = match event {
            Event::Alias { anchor_id, .. } => {
                let Some(anchored) = self.anchors.get(&anchor_id) else {
                    return Err(
                        self.error_at(start, "this alias refers to a value that contains it")
                    );
                };
                let value = anchored.node.value.clone();
                self.count_values(anchored.values, depth + anchored.height, start)?;
                value
            }
            Event::Scalar { value, style, .. } => match (&*value, style) {
                ("" | "~", ScalarStyle::Plain { .. }) => Value::Empty,
                (text, style) => {
                    if matches!(style, ScalarStyle::Plain { .. }) {
                        self.check_unquoted(text, start)?;
                    }
                    self.count_values(text.len() / BYTES_PER_VALUE, depth, start)?;
                    Value::Text(text.into())
                }
            },
            Event::SequenceStart { .. } => Value::List(self.children(depth, &mut end)?.into()),
            _ => Value::Map(into_entries(self.children(depth, &mut end)?)?.into()),
        };
        let node = self.node_at(value, start, end);
        if let Some(anchor) = anchor {
            let (values, height) = (self.values - values_before, self.deepest - depth);
            self.anchors.insert(
                anchor,
                Anchored {
                    node: node.clone(),
                    values,
                    height,
                },
            );
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    /// Refuses an unquoted scalar with a character that only looks like a quote or a space. It
    /// would become part of the text, which would then never match.
    fn check_unquoted(&self, text: &str, offset: usize) -> Result<()> {
        let starts_with_lookalike = |rest: &str| rest.starts_with(LOOKALIKE_SPACES);
        if text.starts_with(['“', '”', '„', '‘', '’']) {
            let error = self.error_at(offset, "YAML does not take curly quotes for quotes");
            Err(error.help(
                "write `\"` or `'`; if the curly ones are meant, put straight ones around them",
            ))
        } else if starts_with_lookalike(text)
            || text.ends_with(LOOKALIKE_SPACES)
            || text.split([':', '-']).any(starts_with_lookalike)
        {
            Err(self
                .error_at(offset, "this has a character that only looks like a space")
                .help(LOOKALIKE_SPACE_HELP))
        } else {
            Ok(())
        }
    }

    /// Adds values at a depth to the running totals, and fails if either passes its limit.
    fn count_values(&mut self, values: usize, depth: usize, offset: usize) -> Result<()> {
        self.values += values;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            let error = self.error_at(offset, format!("this is nested more than {MAX_DEPTH} deep"));
            return Err(error.help("flatten it"));
        }
        if self.values > MAX_VALUES {
            let error = self.error_at(
                offset,
                format!("aliases expand this file beyond {MAX_VALUES} values"),
            );
            return Err(error.help("use `repeat` to run steps many times"));
        }
        Ok(())
    }

    /// Reads to the end of a list or mapping, and moves `end` to its last character.
    fn children(&mut self, depth: usize, end: &mut usize) -> Result<Vec<Node>> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, span) => {
                    // Only a closing bracket has a length. A block's end marker lies at the next
                    // token.
                    if self.offset(&span.end) > self.offset(&span.start) {
                        *end = self.offset(&span.end);
                    }
                    return Ok(children);
                }
                (event, span) if event.is_node() => {
                    let child = self.node(event, span, depth + 1)?;
                    *end = child
                        .place
                        .as_ref()
                        .map_or(*end, |place| place.range.end.max(*end));
                    children.push(child);
                }
                _ => {}
            }
        }
    }
}

/// Pairs a mapping's alternating keys and values, refuses duplicate keys, and applies `<<`.
fn into_entries(children: Vec<Node>) -> Result<Vec<Entry>> {
    let mut names = HashSet::new();
    let mut entries = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let name: Arc<str> = key.text("a key")?.into();
        if !names.insert(Arc::clone(&name)) {
            let error = key.error(format!("the key `{name}` is given twice"));
            return Err(error.help("remove one; a second step needs a `- ` of its own"));
        }
        if value.is_empty() {
            value.place.clone_from(&key.place);
        }
        entries.push(Entry { name, key, value });
    }
    // `<<: *defaults` adds the keys that are not given here.
    if let Some(index) = entries.iter().position(|entry| &*entry.name == "<<") {
        let merged = entries.remove(index).value;
        for mapping in merged.one_or_more("mapping")? {
            let more = mapping
                .entries("a mapping to merge, such as `*defaults`")?
                .iter();
            entries.extend(
                more.filter(|entry| names.insert(Arc::clone(&entry.name)))
                    .cloned(),
            );
        }
    }
    Ok(entries)
}
