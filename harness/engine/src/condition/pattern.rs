//! Finds text or a regular expression in serial output, byte by byte as it arrives.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_sim::Instant;
use regex_automata::MatchKind;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::primitives::StateID;
use regex_automata::util::{start, syntax};

use crate::bench::SerialLog;

const MAX_AUTOMATON_BYTES: usize = 16 << 20;
/// A non-word byte and a word byte. A match that either could follow does not depend on what comes
/// next, as one that ends in `$` or `\b` does.
const POSSIBLE_NEXT_BYTES: [u8; 2] = [0, b'a'];

/// A pattern that needs at least one byte to match.
#[derive(Clone)]
pub(super) struct Pattern(Arc<dense::DFA<Vec<u32>>>);

impl Pattern {
    /// Compiles text that must match byte for byte.
    pub(crate) fn literal(node: &Node) -> Result<Self> {
        let escaped: String = node
            .text("text")?
            .bytes()
            .map(|byte| format!("\\x{byte:02x}"))
            .collect();
        Self::compile(&escaped, node)
    }

    pub fn regex(node: &Node) -> Result<Self> {
        Self::compile(node.text("a regular expression")?, node)
    }

    fn compile(regex: &str, node: &Node) -> Result<Self> {
        let syntax = syntax::Config::new()
            .unicode(false)
            .utf8(false)
            .multi_line(true)
            .crlf(true);
        let parsed = syntax::parse_with(regex, &syntax).map_err(|error| {
            let reason = error.to_string();
            let reason = reason.rsplit("error: ").next().unwrap_or_default();
            node.error(format!("this is not a regular expression: {reason}"))
                .help("put a backslash before punctuation that is meant literally, within single quotes")
        })?;
        if parsed
            .properties()
            .look_set()
            .contains(regex_syntax::hir::Look::End)
        {
            let error = node.error("serial text has no end, so this can never match");
            return Err(error.help("use `$`, which matches at the end of a line"));
        }
        let config = dense::Config::new()
            .match_kind(MatchKind::All)
            .start_kind(StartKind::Unanchored)
            .accelerate(false)
            .dfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .determinize_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = regex_automata::nfa::thompson::Config::new()
            .utf8(false)
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let built = dense::Builder::new()
            .syntax(syntax)
            .thompson(nfa)
            .configure(config)
            .build(regex);
        let pattern = Self(Arc::new(built.map_err(|_| {
            node.error("this pattern is too complex")
                .help("split it over several `expect` steps, and use ASCII classes")
        })?));
        if pattern.matches_here(pattern.start(None)) {
            let error = node.error("this matches when nothing has been sent, so it checks nothing");
            return Err(error.help("require at least one character"));
        }
        Ok(pattern)
    }

    fn start(&self, previous_byte: Option<u8>) -> StateID {
        let config = start::Config::new().look_behind(previous_byte);
        self.0
            .start_state(&config)
            .expect("the automaton is unanchored and gives up on no byte")
    }

    /// Returns whether a match ends in `state`, whatever byte follows. It must look ahead, since
    /// the automaton reports a match one byte late.
    fn matches_here(&self, state: StateID) -> bool {
        POSSIBLE_NEXT_BYTES
            .iter()
            .all(|&next| self.0.is_match_state(self.0.next_state(state, next)))
    }
}

/// A search for a pattern in one port's output, which goes on as bytes arrive.
#[derive(Clone)]
pub(super) struct PatternSearch {
    pattern: Pattern,
    state: StateID,
    /// The offset at which the search began.
    first: u64,
    /// The offset of the next byte to feed to the automaton.
    next: u64,
    /// The log's count of discards when the search began. If that changes, the search starts again.
    discards: u64,
    /// The instant up to and at which matches do not count.
    only_after: Option<Instant>,
    /// The time of the last match that came too early to count.
    pub early_match: Option<Instant>,
    /// The first match that counts.
    pub found: Option<Match>,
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
        Self {
            state: pattern.start(log.last_read()),
            pattern: pattern.clone(),
            first: log.first_unread(),
            next: log.first_unread(),
            discards: log.discards(),
            only_after,
            early_match: None,
            found: None,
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
            let was_reported = self.pattern.matches_here(self.state);
            self.state = self.pattern.0.next_state(self.state, byte);
            self.next += 1;
            let end = if !was_reported && self.pattern.0.is_match_state(self.state) {
                // This byte only confirmed the match, so it stays unread, unless the match would
                // then use up nothing.
                (self.next - 1).max(self.first + 1)
            } else if self.pattern.matches_here(self.state) {
                self.next
            } else {
                continue;
            };
            match self.only_after {
                Some(instant) if at <= instant => self.early_match = Some(at),
                _ => self.found = Some(Match { at, end }),
            }
        }
    }
}
