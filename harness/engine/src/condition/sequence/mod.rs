//! Prepares a [`Message`] to be searched for, and takes the values that it captures.

mod search;

use std::ops::Range;

use avrig_config::diagnostic::Result;
use avrig_config::text::counted;
use avrig_config::yaml::Node;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::{Anchored, Input};
use regex_syntax::hir::{Class, Hir, HirKind};

pub(super) use self::search::{Found, SequenceSearch};
use super::automaton::{self, Automaton};
use super::pattern::{compile_regex, too_large};
use crate::message::{self, Capture, Form, Message, Piece};

/// The most bytes that one match can span.
const MAX_LENGTH: usize = 4096;

/// A message with its regular expressions compiled. It needs at least one byte to match.
pub(super) struct Sequence {
    pub message: Message,
    /// The compiled form of each piece that is a regular expression.
    regexes: Vec<Option<Regex>>,
}

struct Regex {
    expression: Hir,
    automaton: Automaton,
    /// The engine that finds its groups in a finished match, if they are captured.
    groups: Option<PikeVM>,
}

impl Sequence {
    /// Compiles the message that was read from `node`.
    pub fn new(message: Message, node: &Node) -> Result<Self> {
        let compile = |(index, piece): (usize, &Piece)| match piece {
            Piece::Regex(node) => {
                let is_group =
                    |it: &&Capture| it.pieces.start == index && matches!(it.form, Form::Group(_));
                let has_fixed_end = message.is_line || index + 1 < message.pieces.len();
                Regex::new(node, message.captures.iter().rfind(is_group), has_fixed_end).map(Some)
            }
            _ => Ok(None),
        };
        let regexes = message.pieces.iter().enumerate().map(compile);
        let regexes: Vec<_> = regexes.collect::<Result<_>>()?;
        let least = |(piece, regex): (&Piece, &Option<Regex>)| match (piece, regex) {
            (_, Some(regex)) => regex.expression.properties().minimum_len().unwrap_or(0),
            (Piece::Bytes(bytes), _) => bytes.len(),
            (Piece::Any(count), _) => *count,
            (Piece::Field(field, _), _) => field.size(),
            _ => 1,
        };
        match message.pieces.iter().zip(&regexes).map(least).sum() {
            0 if !message.is_line => Err(node
                .error("this matches when nothing has been sent, so it checks nothing")
                .help("require at least one character")),
            MAX_LENGTH.. => Err(node
                .error(format!(
                    "this message is not shorter than {MAX_LENGTH} bytes"
                ))
                .help("split it over several `expect` steps")),
            _ => Ok(Self { message, regexes }),
        }
    }

    /// Returns a value that a capture could have. The steps that use it are checked with that.
    pub fn example(&self, capture: &Capture) -> String {
        let of_piece = |index: usize| match (&self.message.pieces[index], &self.regexes[index]) {
            (_, Some(regex)) => example_of(&regex.expression, None),
            (Piece::Bytes(bytes), _) => bytes.clone(),
            (Piece::Any(count), _) => vec![b'1'; *count],
            (Piece::Field(field, bounds), _) => field.encode(bounds.example()),
            (Piece::Number(bounds), _) => bounds.example().to_string().into(),
            (Piece::Checksum(checksum, _), _) => checksum.of(&[]),
            (Piece::Regex(_), None) => Vec::new(),
        };
        let bytes: Vec<u8> = capture.pieces.clone().flat_map(of_piece).collect();
        let value = match (capture.form, self.regexes.get(capture.pieces.start)) {
            (Form::Group(group), Some(Some(regex))) if regex.groups.is_some() => {
                example_of(&regex.expression, Some(group as u32))
            }
            _ => self.value(capture, &bytes, 0..bytes.len()),
        };
        String::from_utf8_lossy(&value).into_owned()
    }

    /// Returns the value of a capture whose pieces have matched `span` of `bytes`.
    fn value(&self, capture: &Capture, bytes: &[u8], span: Range<usize>) -> Vec<u8> {
        let matched = &bytes[span.clone()];
        match capture.form {
            Form::Text => matched.into(),
            Form::Number => matched.trim_ascii_start().into(),
            Form::Hex => message::hex(matched).into(),
            Form::Field(field) => field.show(matched).into(),
            Form::Group(group) => {
                let regex = self.regexes[capture.pieces.start].as_ref();
                let Some(engine) = regex.and_then(|regex| regex.groups.as_ref()) else {
                    return matched.into();
                };
                let mut groups = engine.create_captures();
                let input = Input::new(bytes).span(span).anchored(Anchored::Yes);
                engine.search(&mut engine.create_cache(), &input, &mut groups);
                (groups.get_group(group)).map_or(Vec::new(), |span| bytes[span].into())
            }
        }
    }
}

impl Regex {
    /// Compiles the expression in `node`. `last` is the last capture of its groups, if there are any.
    /// It has a fixed end if what follows it decides where its match ends.
    fn new(node: &Node, last: Option<&Capture>, has_fixed_end: bool) -> Result<Self> {
        let (expression, automaton) = compile_regex(node)?;
        let count = expression.properties().explicit_captures_len();
        let groups = match last.map(|capture| (capture, capture.form)) {
            Some((capture, Form::Group(names))) if names != count.max(1) => {
                let [groups, names] =
                    [(count, "group"), (names, "name")].map(|it| counted(it.0, it.1));
                let error = capture
                    .node
                    .error(format!("the regex has {groups}, and `capture` has {names}"));
                return Err(error.help("give each `( )` a name, and write the others as `(?: )`"));
            }
            Some(_) if count > 0 => {
                let finder = automaton::group_finder(&expression, has_fixed_end);
                Some(finder.ok_or_else(|| too_large(node))?)
            }
            _ => None,
        };
        Ok(Self {
            expression,
            automaton,
            groups,
        })
    }
}

/// Returns short text that an expression matches, or that one of its groups does.
fn example_of(expression: &Hir, group: Option<u32>) -> Vec<u8> {
    let within = |sub| example_of(sub, group);
    match (expression.kind(), group) {
        (HirKind::Capture(it), _) if Some(it.index) == group => example_of(&it.sub, None),
        (HirKind::Concat(_), _) | (_, Some(_)) => {
            expression.kind().subs().iter().flat_map(within).collect()
        }
        (HirKind::Empty | HirKind::Look(_), _) => Vec::new(),
        (HirKind::Literal(literal), _) => literal.0.to_vec(),
        (HirKind::Capture(it), _) => within(&it.sub),
        (HirKind::Alternation(choices), _) => within(&choices[0]),
        (HirKind::Repetition(it), _) => {
            within(&it.sub).repeat((it.min as usize).clamp(1, MAX_LENGTH))
        }
        // A digit suits the most places.
        (HirKind::Class(Class::Bytes(class)), _) => {
            let has_digit = class
                .iter()
                .any(|it| (it.start()..=it.end()).contains(&b'1'));
            let first = class.iter().next().map(|it| it.start());
            Vec::from_iter(has_digit.then_some(b'1').or(first))
        }
        (HirKind::Class(Class::Unicode(class)), _) => {
            let has_digit = class
                .iter()
                .any(|it| (it.start()..=it.end()).contains(&'1'));
            let first = class.iter().next().map(|it| it.start());
            String::from_iter(has_digit.then_some('1').or(first)).into()
        }
    }
}
