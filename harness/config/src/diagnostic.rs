//! Error messages for a person, which say what is wrong, where, and how to mend it.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::text::{display_path, printable};

/// A result whose error is a [`Diagnostic`].
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The text of a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// The path that messages show, and that relative paths in the text are resolved against.
    pub path: PathBuf,
    /// The whole text, decoded.
    pub text: String,
    /// The offset of each line feed in the text.
    line_ends: Vec<usize>,
}

impl Source {
    /// Makes the source for a file's text.
    pub(crate) fn new(path: PathBuf, text: String) -> Self {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Self {
            path,
            text,
            line_ends,
        }
    }
}

/// Hashes only the path, since the text can be long.
impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

/// A location in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file.
    pub source: Arc<Source>,
    /// The byte offsets within the file's text.
    pub range: Range<usize>,
}

impl Place {
    fn text_before(&self) -> &str {
        &self.source.text[..self.range.start]
    }

    /// Returns the line on which the place starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source
            .line_ends
            .partition_point(|&end| end < self.range.start)
            + 1
    }

    /// Returns the offsets of the place's lines and one more on each side, with the number of the
    /// first of them.
    fn surrounding_lines(&self) -> (usize, Range<usize>) {
        let Source {
            text, line_ends, ..
        } = &*self.source;
        let skipped = self.line().saturating_sub(2);
        let start = line_ends[..skipped].last().map_or(0, |end| end + 1);
        let last = line_ends.partition_point(|&end| end < self.range.end) + 1;
        (
            skipped + 1,
            start..line_ends.get(last).map_or(text.len(), |end| end + 1),
        )
    }

    /// Returns the column at which the place starts, in characters from 1.
    pub fn column(&self) -> usize {
        self.text_before()
            .chars()
            .rev()
            .take_while(|&c| c != '\n')
            .count()
            + 1
    }

    /// Returns the file's path as messages show it.
    pub fn file(&self) -> String {
        display_path(&self.source.path)
    }

    /// Formats the place as `file:line`.
    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file(), self.line())
    }

    /// Returns whether both are the same range of the same loaded file.
    ///
    /// It is cheaper than `==`, which compares the files' texts.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.range == other.range
    }
}

/// A message, with an optional place, notes and help. Control characters in these are escaped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Contents {
    message: String,
    place: Option<Place>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnostic {
    /// Makes a diagnostic that has only a message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Contents {
            message: printable(&message.into()),
            place: None,
            notes: Vec::new(),
            help: None,
        }))
    }

    /// Sets the place, unless the diagnostic already has one.
    pub fn at(mut self, place: Option<&Place>) -> Self {
        self.0.place = self.0.place.or_else(|| place.cloned());
        self
    }

    /// Puts where it happened before the message, as in "line 3: the time goes backwards".
    pub fn within(mut self, context: &str) -> Self {
        self.0.message = format!("{}: {}", printable(context), self.0.message);
        self
    }

    /// Adds a note, which may have several lines.
    pub fn note(mut self, note: impl AsRef<str>) -> Self {
        let lines: Vec<String> = note.as_ref().lines().map(printable).collect();
        self.0.notes.push(lines.join("\n"));
        self
    }

    /// Sets the advice on how to mend the problem, replacing any earlier advice.
    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        self.0.help = Some(printable(help.as_ref()));
        self
    }

    /// Sets the help to the name in `known` that is nearest to `given`, or else to a list of them
    /// all.
    pub fn suggest<S: AsRef<str>>(self, given: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known
            .into_iter()
            .map(|name| name.as_ref().to_owned())
            .collect();
        match nearest(given, &known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of: {}", known.join(", "))),
        }
    }

    /// Returns the message alone, without place, notes or help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Returns the place that the message points at, if it has one.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// Renders the diagnostic in colour, under a title such as `error`.
    pub fn render(&self, title: &str) -> String {
        let Contents {
            message,
            place,
            notes,
            help,
        } = &*self.0;
        let level = if title == "warning" {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let mut group = Group::with_title(level.with_name(title).primary_title(message));
        if let Some(place) = place {
            // The renderer's time grows with the text that it is given.
            let (first_line, lines) = place.surrounding_lines();
            let span = place.range.start - lines.start..place.range.end - lines.start;
            let snippet = Snippet::source(&place.source.text[lines])
                .line_start(first_line)
                .path(place.file())
                .annotation(AnnotationKind::Primary.span(span));
            group = group.element(snippet);
        }
        let group = group
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        Renderer::styled().render(&[group])
    }
}

/// Returns the known name that `given` is most likely a misspelling of, if any is close enough.
pub fn nearest<'a>(given: &str, known: &'a [String]) -> Option<&'a str> {
    let given: String = given.to_lowercase().chars().take(64).collect();
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let edits = strsim::damerau_levenshtein(&given, &name);
        if given.len() > 2 && name.starts_with(&given) {
            edits.min(1)
        } else {
            edits
        }
    };
    let best = known.iter().min_by_key(|name| distance(name))?;
    (distance(best) <= given.len().div_ceil(3).min(given.len().saturating_sub(1))).then_some(best)
}
