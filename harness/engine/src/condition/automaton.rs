//! Runs a regular expression's NFA on a stream of bytes.
//!
//! The regex crate's engines search a finished haystack, and its DFAs can be exponentially large or
//! need a cache. Here the state is a plain set, which a saved session can hold, and both it and the
//! time for a byte are bounded by the size of the NFA.

use std::borrow::Cow;
use std::collections::HashSet;

use regex_automata::MatchKind;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::Hir;

/// The size limit of an NFA, which is also the regex crate's.
const MAX_BYTES: usize = 10 << 20;
/// One byte of each class that `^`, `$` and `\b` can tell apart.
const CLASSES: [u8; 4] = [b'\r', b'\n', b'a', b' '];

/// A compiled expression that may match from any byte on. Clones share it.
#[derive(Clone)]
pub(super) struct Automaton(NFA);

/// A position in the stream, with all the partial matches that end there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// The NFA's active states. Assertions among them wait for the next byte.
    states: Vec<StateID>,
    previous: Option<u8>,
}

impl Automaton {
    /// Compiles an expression. Returns `None` if it is too large.
    pub fn new(expression: &Hir) -> Option<Self> {
        compile(expression, WhichCaptures::None).map(Self)
    }

    /// Returns the position at which a search begins, after the byte `previous` if there was one.
    pub fn start(&self, previous: Option<u8>) -> Position {
        let states = self.closure(vec![self.0.start_anchored()], |_| None);
        Position { states, previous }
    }

    /// Moves past a byte. Returns whether a match ended just before it.
    pub fn advance(&self, position: &mut Position, byte: u8) -> bool {
        self.step(position, byte, Some(self.0.start_anchored()))
    }

    /// Does what [`Self::advance`] does, but lets no further match begin.
    pub fn advance_anchored(&self, position: &mut Position, byte: u8) -> bool {
        self.step(position, byte, None)
    }

    /// Returns whether further bytes could complete a match that has begun.
    pub fn can_go_on(&self, position: &Position) -> bool {
        position.states.iter().any(|&id| !self.has_match(&[id]))
    }

    fn step(&self, position: &mut Position, byte: u8, new_start: Option<StateID>) -> bool {
        let before = self.states_before(position, byte);
        let has_matched = self.has_match(&before);
        let moved = before.iter().filter_map(|&id| self.transition(id, byte));
        let seeds = moved.chain(new_start).collect();
        *position = Position {
            states: self.closure(seeds, |_| None),
            previous: Some(byte),
        };
        has_matched
    }

    /// Returns whether a match ends at `position` whatever byte follows, unlike one that ends in
    /// `$` or `\b`.
    pub fn is_match(&self, position: &Position) -> bool {
        (CLASSES.iter().rev()).all(|&next| self.has_match(&self.states_before(position, next)))
    }

    /// Returns whether any stream at all holds a match.
    pub fn can_match(&self) -> bool {
        let any_previous = CLASSES.map(Some).into_iter().chain([None]);
        let start = self.0.start_anchored();
        let mut todo: Vec<_> = any_previous
            .flat_map(|previous| CLASSES.map(|next| (start, previous, next)))
            .collect();
        let mut visited = HashSet::new();
        while let Some(node @ (id, previous, next)) = todo.pop() {
            if !visited.insert(node) {
                continue;
            }
            if self.has_match(&[id]) {
                return true;
            }
            let holds = |look| Some(self.holds(look, previous, next));
            if !self.follow(id, holds, |id| todo.push((id, previous, next))) {
                let bytes = (0..=u8::MAX).filter(|&byte| class_of(byte) == next);
                let mut targets: Vec<_> =
                    bytes.filter_map(|byte| self.transition(id, byte)).collect();
                targets.dedup();
                for target in targets {
                    todo.extend(CLASSES.map(|after| (target, Some(next), after)));
                }
            }
        }
        false
    }

    /// Returns the active states once the assertions are decided by the byte that follows.
    fn states_before<'a>(&self, position: &'a Position, next: u8) -> Cow<'a, [StateID]> {
        let is_assertion = |&id: &StateID| matches!(self.0.state(id), State::Look { .. });
        if !position.states.iter().any(is_assertion) {
            return Cow::Borrowed(&position.states);
        }
        let holds = |look| Some(self.holds(look, position.previous, next));
        Cow::Owned(self.closure(position.states.clone(), holds))
    }

    /// Returns the states at which the empty transitions from `todo` end.
    fn closure(
        &self,
        mut todo: Vec<StateID>,
        holds: impl Fn(Look) -> Option<bool>,
    ) -> Vec<StateID> {
        let mut visited = vec![0u64; self.0.states().len().div_ceil(64)];
        let mut states = Vec::new();
        while let Some(id) = todo.pop() {
            let (word, bit) = (&mut visited[id.as_usize() / 64], 1 << (id.as_usize() % 64));
            if *word & bit == 0 && !self.follow(id, &holds, |next| todo.push(next)) {
                states.push(id);
            }
            *word |= bit;
        }
        states
    }

    /// Visits the targets of a state's empty transitions. Returns `false` if the state is a match,
    /// needs a byte, or is an assertion that `holds` leaves open.
    fn follow(
        &self,
        id: StateID,
        holds: impl Fn(Look) -> Option<bool>,
        mut visit: impl FnMut(StateID),
    ) -> bool {
        match self.0.state(id) {
            State::Union { alternates } => alternates.iter().copied().for_each(visit),
            State::BinaryUnion { alt1, alt2 } => [*alt1, *alt2].into_iter().for_each(visit),
            State::Look { look, next } => match holds(*look) {
                Some(true) => visit(*next),
                Some(false) => {}
                None => return false,
            },
            _ => return false,
        }
        true
    }

    fn transition(&self, id: StateID, byte: u8) -> Option<StateID> {
        match self.0.state(id) {
            State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
            State::Sparse(transitions) => transitions.matches_byte(byte),
            State::Dense(transitions) => transitions.matches_byte(byte),
            _ => None,
        }
    }

    fn has_match(&self, states: &[StateID]) -> bool {
        states
            .iter()
            .any(|&id| matches!(self.0.state(id), State::Match { .. }))
    }

    /// Returns whether an assertion holds between two bytes.
    fn holds(&self, look: Look, previous: Option<u8>, next: u8) -> bool {
        match previous {
            Some(previous) => self.0.look_matcher().matches(look, &[previous, next], 1),
            None => self.0.look_matcher().matches(look, &[next], 0),
        }
    }
}

fn compile(expression: &Hir, captures: WhichCaptures) -> Option<NFA> {
    let config = thompson::Config::new()
        .utf8(false)
        .which_captures(captures)
        .nfa_size_limit(Some(MAX_BYTES));
    NFA::compiler()
        .configure(config)
        .build_from_hir(expression)
        .ok()
}

/// Compiles an engine that finds an expression's groups in a finished match. Returns `None` if it is
/// too large.
///
/// With `fills_span`, the groups are those of the longest match, and not of the one that the expression
/// prefers: `on|online` then takes all of `online`.
pub(super) fn group_finder(expression: &Hir, fills_span: bool) -> Option<PikeVM> {
    let nfa = compile(expression, WhichCaptures::All)?;
    // A search keeps the bounds of every group for every state.
    let is_small =
        nfa.states().len() * nfa.group_info().slot_len() <= MAX_BYTES / size_of::<usize>();
    let config = PikeVM::config().match_kind(match fills_span {
        true => MatchKind::All,
        false => MatchKind::LeftmostFirst,
    });
    let engine = PikeVM::builder().configure(config).build_from_nfa(nfa);
    engine.ok().filter(|_| is_small)
}

/// Returns the member of [`CLASSES`] that assertions take this byte for.
fn class_of(byte: u8) -> u8 {
    match byte {
        b'\r' | b'\n' => byte,
        _ if regex_syntax::is_word_byte(byte) => b'a',
        _ => b' ',
    }
}

#[cfg(test)]
mod tests {
    use regex_automata::Input;
    use regex_automata::util::syntax;

    use super::*;

    /// Compares where the first match ends with what the regex crate's own engine finds.
    #[test]
    fn random_expressions_match_as_in_the_regex_crate() {
        let atoms = [
            "a", "b", ".", " ", r"\r", r"\n", "^", "$", r"\b", r"\B", "|", "a*", ".{0,3}",
            "(ab|b)+", "[^a]", "(^|a)*", r"\A",
        ];
        let syntax = syntax::Config::new()
            .unicode(false)
            .utf8(false)
            .multi_line(true)
            .crlf(true);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let regex: String = (0..4).map(|_| atoms[random.usize(..atoms.len())]).collect();
            let ours = Automaton::new(&syntax::parse_with(&regex, &syntax).unwrap()).unwrap();
            let theirs = PikeVM::builder()
                .syntax(syntax)
                .thompson(thompson::Config::new().utf8(false))
                .build(&regex)
                .unwrap();
            let (mut cache, can_match) = (theirs.create_cache(), ours.can_match());
            for _ in 0..10 {
                let text: Vec<u8> = (0..12).map(|_| b"aab \r\n"[random.usize(..6)]).collect();
                let expected = (0..text.len())
                    .find(|&end| theirs.is_match(&mut cache, Input::new(&text).range(..end)));
                let mut position = ours.start(None);
                let found = text
                    .iter()
                    .position(|&byte| ours.advance(&mut position, byte));
                assert_eq!(found, expected, "{regex} in {text:?}");
                assert!(can_match || found.is_none(), "{regex}");
            }
        }
    }
}
