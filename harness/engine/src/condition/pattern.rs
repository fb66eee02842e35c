//! Finds text, a regular expression or a message in serial output, byte by byte as it arrives.

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::yaml::Node;
use avrig_sim::Instant;
use regex_automata::util::syntax;
use regex_syntax::hir::{Hir, Look};

use super::automaton::{Automaton, Position};
use super::sequence::{Found, Sequence, SequenceSearch};
use crate::bench::SerialLog;
use crate::message::Message;

/// The byte with which a receiver lets the sender go on.
pub(crate) const XON: u8 = 0x11;
/// The byte with which a receiver asks for a pause.
pub(crate) const XOFF: u8 = 0x13;

/// A pattern that needs at least one byte to match.
#[derive(Clone)]
pub(super) struct Pattern {
    kind: Kind,
    /// The bits of each byte that it looks at.
    mask: u8,
    /// Whether it passes over XON and XOFF, which can come in the middle of anything.
    pub skips_flow_control: bool,
}

#[derive(Clone)]
enum Kind {
    Regular(Automaton),
    Sequence(Arc<Sequence>),
}

impl Pattern {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            mask: u8::MAX,
            skips_flow_control: false,
        }
    }

    /// Compiles text that must match byte for byte.
    pub(crate) fn literal(node: &Node) -> Result<Self> {
        Self::of_bytes(node.text("text")?.as_bytes(), node)
    }

    /// Compiles the bytes that `node` stands for.
    pub(super) fn of_bytes(bytes: &[u8], node: &Node) -> Result<Self> {
        let automaton = Automaton::new(&Hir::literal(bytes));
        Self::of_automaton(automaton.ok_or_else(|| too_large(node))?, node)
    }

    /// Compiles a regular expression, which stops at its first match.
    pub fn regex(node: &Node) -> Result<Self> {
        Self::of_automaton(compile_regex(node)?.1, node)
    }

    /// Compiles the message that was read from `node`.
    pub fn of_message(message: Message, node: &Node) -> Result<Self> {
        Ok(Self::new(Kind::Sequence(Arc::new(Sequence::new(
            message, node,
        )?))))
    }

    fn of_automaton(automaton: Automaton, node: &Node) -> Result<Self> {
        if automaton.is_match(&automaton.start(None)) {
            let error = node.error("this matches when nothing has been sent, so it checks nothing");
            return Err(error.help("require at least one character"));
        }
        Ok(Self::new(Kind::Regular(automaton)))
    }

    /// Makes it take these bits of each byte for zeros.
    pub(super) fn ignoring(self, bits: u8) -> Self {
        Self {
            mask: !bits,
            ..self
        }
    }

    /// Returns its message, unless it is plain text or a plain regular expression.
    pub fn sequence(&self) -> Option<&Sequence> {
        match &self.kind {
            Kind::Regular(_) => None,
            Kind::Sequence(sequence) => Some(sequence),
        }
    }
}

/// Compiles a regular expression that some text matches: on bytes, or on UTF-8 if it has a class of
/// other than ASCII.
pub(super) fn compile_regex(node: &Node) -> Result<(Hir, Automaton)> {
    let regex = node.text("a regular expression")?;
    let parse = |is_unicode| {
        let syntax = syntax::Config::new()
            .unicode(is_unicode)
            .utf8(false)
            .multi_line(true)
            .crlf(true);
        syntax::parse_with(regex, &syntax).map_err(|error| error.to_string())
    };
    let parsed = parse(false).or_else(|_| parse(true)).map_err(|reason| {
        let reason = reason.rsplit("error: ").next().unwrap_or_default();
        node.error(format!("this is not a regular expression: {reason}"))
            .help(
                "put a backslash before punctuation that is meant literally, within single quotes",
            )
    })?;
    let assertions = parsed.properties().look_set();
    if assertions.contains_word_unicode() {
        let error = node.error("a word boundary of Unicode cannot be found byte by byte");
        return Err(error.help(r"write `(?-u:\b)`, which knows only ASCII letters"));
    }
    let automaton = Automaton::new(&parsed).ok_or_else(|| too_large(node))?;
    if automaton.can_match() {
        Ok((parsed, automaton))
    } else if assertions.contains(Look::End) {
        let error = node.error("serial text has no end, so this can never match");
        Err(error.help("use `$`, which matches at the end of a line"))
    } else {
        let error = node.error("no text fits this pattern, so it can never match");
        Err(error
            .help(r"`^` and `$` are the ends of a line; write `\^` and `\$` for the characters"))
    }
}

pub(super) fn too_large(node: &Node) -> Diagnostic {
    node.error("this pattern is too large")
        .help("lower its counts of repetition, or split it over several `expect` steps")
}

/// A search for a pattern in one port's output, which goes on as bytes arrive.
#[derive(Clone)]
pub(super) struct PatternSearch {
    pub pattern: Pattern,
    state: State,
    /// The offset at which the search began.
    first: u64,
    /// The offset of the next byte to feed to the automaton.
    next: u64,
    /// The log's count of discards when the search began. If that changes, the search starts again.
    discards: u64,
    /// The instant up to and at which matches do not count.
    pub only_after: Option<Instant>,
    /// The time of the last match that came too early to count.
    pub early_match: Option<Instant>,
    /// The first match that counts.
    pub found: Option<Match>,
    /// What that match holds, if the pattern is a message.
    pub contents: Found,
}

/// How far a search has come, with what it searches for.
#[derive(Clone)]
enum State {
    Regular(Automaton, Position),
    Sequence(Arc<Sequence>, SequenceSearch),
}

/// The end of a match.
#[derive(Clone, Copy)]
pub(super) struct Match {
    /// When the byte arrived that made it certain.
    pub at: Instant,
    /// The offset of the first byte after the match.
    pub end: u64,
}

impl PatternSearch {
    /// Starts a search at the first unread byte.
    pub fn new(pattern: &Pattern, log: &SerialLog, only_after: Option<Instant>) -> Self {
        let previous = log.last_read().map(|byte| byte & pattern.mask);
        Self {
            state: match &pattern.kind {
                Kind::Regular(automaton) => {
                    State::Regular(automaton.clone(), automaton.start(previous))
                }
                Kind::Sequence(sequence) => {
                    State::Sequence(Arc::clone(sequence), SequenceSearch::new(previous))
                }
            },
            pattern: pattern.clone(),
            first: log.first_unread(),
            next: log.first_unread(),
            discards: log.discards(),
            only_after,
            early_match: None,
            found: None,
            contents: Found::default(),
        }
    }

    /// Reads what has arrived since the last call.
    pub(crate) fn catch_up(&mut self, log: &SerialLog) {
        if self.found.is_none()
            && (self.discards != log.discards() || self.next < log.first_unread())
        {
            *self = Self::new(&self.pattern, log, self.only_after);
        }
        while let (None, Some((at, byte))) = (self.found, log.get(self.next)) {
            self.next += 1;
            if self.pattern.skips_flow_control && matches!(byte, XON | XOFF) {
                continue;
            }
            let Some(lookahead) = self.push(byte & self.pattern.mask) else {
                continue;
            };
            // Bytes that only confirmed the match stay unread, unless it would then use up nothing.
            let end = (self.next - lookahead as u64).max(self.first + 1);
            match self.only_after {
                Some(instant) if at <= instant => self.early_match = Some(at),
                _ => self.found = Some(Match { at, end }),
            }
        }
    }

    /// Takes the next byte. If that completes a match, it returns how many bytes have come after its end.
    fn push(&mut self, byte: u8) -> Option<usize> {
        match &mut self.state {
            State::Regular(automaton, position) => {
                let was_reported = automaton.is_match(position);
                match automaton.advance(position, byte) && !was_reported {
                    true => Some(1),
                    false => automaton.is_match(position).then_some(0),
                }
            }
            State::Sequence(sequence, search) => {
                self.contents = search.push(sequence, byte)?;
                Some(self.contents.lookahead)
            }
        }
    }

    /// Explains a match that failed only by a number or a checksum, if there was one.
    pub fn near_miss(&self) -> Option<&str> {
        match &self.state {
            State::Regular(..) => None,
            State::Sequence(_, search) => search.near_miss(),
        }
    }
}
