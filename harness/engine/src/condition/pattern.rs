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

const LARGEST_AUTOMATON: usize = 16 << 20;
/// A byte that is in no word and one that is. A match that either could follow does not depend on
/// what comes next, as one that ends in `$` or `\b` does.
const POSSIBLE_NEXT_BYTES: [u8; 2] = [0, b'a'];

/// A pattern that needs at least one byte to match.
#[derive(Clone)]
pub(super) struct Pattern(Arc<dense::DFA<Vec<u32>>>);

/// Where a match ends.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// When the byte arrived that made it certain.
    pub at: Instant,
    /// The number of the first byte after it.
    pub end: u64,
}

/// A search in progress.
#[derive(Clone)]
pub(super) struct Search {
    pattern: Pattern,
    state: StateID,
    first: u64,
    next: u64,
    discards: u64,
    /// Matches up to and at this instant do not count.
    only_after: Option<Instant>,
    /// The last match that came too early to count.
    pub passed_over: Option<Instant>,
    pub found: Option<Found>,
}

impl Pattern {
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
            .dfa_size_limit(Some(LARGEST_AUTOMATON))
            .determinize_size_limit(Some(LARGEST_AUTOMATON));
        let nfa = regex_automata::nfa::thompson::Config::new()
            .utf8(false)
            .nfa_size_limit(Some(LARGEST_AUTOMATON));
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

    /// The automaton reports a match one byte late.
    fn matches_here(&self, state: StateID) -> bool {
        POSSIBLE_NEXT_BYTES
            .iter()
            .all(|&next| self.0.is_match_state(self.0.next_state(state, next)))
    }
}

impl Search {
    /// From the first unread byte.
    pub fn new(pattern: &Pattern, log: &SerialLog, only_after: Option<Instant>) -> Self {
        Self {
            state: pattern.start(log.last_read()),
            pattern: pattern.clone(),
            first: log.first_unread(),
            next: log.first_unread(),
            discards: log.discards(),
            only_after,
            passed_over: None,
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
                // This byte only confirmed it, and stays unread unless no other would be read.
                (self.next - 1).max(self.first + 1)
            } else if self.pattern.matches_here(self.state) {
                self.next
            } else {
                continue;
            };
            match self.only_after {
                Some(instant) if at <= instant => self.passed_over = Some(at),
                _ => self.found = Some(Found { at, end }),
            }
        }
    }
}
