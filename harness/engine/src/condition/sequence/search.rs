//! Finds a message in serial output, byte by byte as it arrives.
//!
//! An attempt begins at each byte, and goes through the pieces as far as the bytes so far allow.

use std::collections::HashSet;

use avrig_config::text::quoted;

use super::{MAX_LENGTH, Regex, Sequence};
use crate::condition::automaton::Position;
use crate::message::{self, Bounds, Checksum, Piece, Scan, scan_number};

/// The number of bytes before an attempt that decide whether a number can begin there.
const LOOK_BEHIND: usize = 2;

/// The state of a search for one message. Offsets count the bytes that it has been given.
#[derive(Clone)]
pub(in crate::condition) struct SequenceSearch {
    /// The bytes that attempts can still need.
    window: Vec<u8>,
    /// The offset of the first of them.
    base: usize,
    /// The attempts that wait for more, with the earliest and then the greediest first.
    attempts: Vec<Attempt>,
    /// Why the attempt that came furthest failed on a value, with the index of that piece.
    near_miss: Option<(usize, String)>,
}

#[derive(Clone)]
struct Attempt {
    /// The offset at which each piece so far begins. The last is that of the piece in hand.
    starts: Vec<usize>,
    /// If that is a regular expression, its position and the offset of the next byte for it.
    regex: Option<(Position, usize)>,
    /// The end of its longest match so far, if it is to match as much as it can.
    longest: Option<usize>,
}

/// A complete match.
#[derive(Clone, Default)]
pub(in crate::condition) struct Found {
    /// The bytes that matched.
    pub bytes: Vec<u8>,
    /// The number of bytes after it that it took to be sure of its end.
    pub lookahead: usize,
    /// The value of each capture.
    pub values: Vec<Vec<u8>>,
}

/// What the bytes so far say of one piece.
enum Progress {
    Open,
    Failed,
    /// It fails only by its value, as the text explains.
    Missed(String),
    /// It matches so many bytes.
    Matched(usize),
}

impl SequenceSearch {
    /// Starts a search after the byte `previous`, if there was one.
    pub fn new(previous: Option<u8>) -> Self {
        Self {
            window: previous.into_iter().collect(),
            base: 0,
            attempts: Vec::new(),
            near_miss: None,
        }
    }

    /// Explains a match that failed only by a number or a checksum, if there was one.
    pub fn near_miss(&self) -> Option<&str> {
        self.near_miss.as_ref().map(|miss| &*miss.1)
    }

    /// Takes the next byte, and returns the match that it completes.
    pub fn push(&mut self, sequence: &Sequence, byte: u8) -> Option<Found> {
        let offset = self.base + self.window.len();
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.retain(|attempt| offset - attempt.starts[0] < MAX_LENGTH);
        let begins_line = match self.window.last() {
            Some(b'\r') => byte != b'\n',
            previous => previous.is_none_or(|&it| it == b'\n'),
        };
        if begins_line || !sequence.message.is_line {
            attempts.push(Attempt::at(vec![offset]));
        }
        let needed = attempts.first().map_or(offset, |first| first.starts[0]);
        let unneeded = (needed - self.base).saturating_sub(LOOK_BEHIND);
        self.window.drain(..unneeded);
        self.base += unneeded;
        self.window.push(byte);

        let mut complete = None;
        for attempt in attempts {
            self.advance(sequence, attempt, &mut complete);
        }
        if self.attempts.len() > 1 && sequence.regexes.iter().any(Option::is_some) {
            let mut seen = HashSet::new();
            self.attempts.retain(|it| seen.insert(it.future(sequence)));
        }
        let starts: Vec<usize> = complete?.iter().map(|start| start - self.base).collect();
        let values = sequence.message.captures.iter().map(|capture| {
            let span = starts[capture.pieces.start]..starts[capture.pieces.end];
            sequence.value(capture, &self.window, span)
        });
        let end = starts[starts.len() - 1];
        Some(Found {
            bytes: self.window[starts[0]..end].to_vec(),
            lookahead: self.window.len() - end,
            values: values.collect(),
        })
    }

    fn bytes_from(&self, offset: usize) -> &[u8] {
        &self.window[offset - self.base..]
    }

    fn bytes_before(&self, offset: usize) -> &[u8] {
        &self.window[..offset - self.base]
    }

    /// Takes an attempt as far as it goes, and keeps it if it is still open. The first that completes
    /// leaves its starts in `complete`.
    fn advance(
        &mut self,
        sequence: &Sequence,
        mut attempt: Attempt,
        complete: &mut Option<Vec<usize>>,
    ) {
        loop {
            let index = attempt.starts.len() - 1;
            let start = attempt.starts[index];
            if let Some(Some(regex)) = sequence.regexes.get(index) {
                return self.advance_in_regex(sequence, regex, attempt, complete);
            }
            match self.progress(sequence, &attempt.starts) {
                Progress::Open => return self.attempts.push(attempt),
                Progress::Failed => return,
                Progress::Missed(why) => {
                    if self.near_miss.as_ref().is_none_or(|miss| miss.0 <= index) {
                        self.near_miss = Some((index, why));
                    }
                    return;
                }
                Progress::Matched(_) if index == sequence.message.pieces.len() => {
                    complete.get_or_insert(attempt.starts);
                    return;
                }
                Progress::Matched(length) => attempt.starts.push(start + length),
            }
        }
    }

    /// Tests the last of the pieces that begin at `starts`. After all pieces comes the message's end.
    fn progress(&self, sequence: &Sequence, starts: &[usize]) -> Progress {
        let (message, index) = (&sequence.message, starts.len() - 1);
        let (before, rest) = (
            self.bytes_before(starts[index]),
            self.bytes_from(starts[index]),
        );
        let Some(piece) = message.pieces.get(index) else {
            return match rest.first() {
                _ if !message.is_line => Progress::Matched(0),
                None => Progress::Open,
                Some(b'\r' | b'\n') => Progress::Matched(0),
                Some(_) => Progress::Failed,
            };
        };
        match piece {
            Piece::Bytes(bytes) if rest.starts_with(bytes) => Progress::Matched(bytes.len()),
            Piece::Bytes(bytes) if bytes.starts_with(rest) => Progress::Open,
            Piece::Bytes(_) | Piece::Regex(_) => Progress::Failed,
            Piece::Any(count) if rest.len() < *count => Progress::Open,
            Piece::Any(count) => Progress::Matched(*count),
            Piece::Field(field, bounds) => match rest.get(..field.size()) {
                None => Progress::Open,
                Some(bytes) if bounds.contains(field.decode(bytes)) => {
                    Progress::Matched(bytes.len())
                }
                Some(bytes) => {
                    Progress::Missed(format!("the `{}` was {}", field.name, field.show(bytes)))
                }
            },
            Piece::Number(bounds) => {
                let is_first = index == 0 && !message.is_line;
                let follows_regex = index > 0 && sequence.regexes[index - 1].is_some();
                let is_in_word = |it: &u8| it.is_ascii_alphabetic() || *it == b'_';
                if (is_first || follows_regex) && continues_number(before, rest)
                    || is_first && (before.last().is_some_and(is_in_word) || rest.starts_with(b" "))
                {
                    return Progress::Failed;
                }
                number_progress(*bounds, rest)
            }
            Piece::Checksum(checksum, from) => {
                checksum_progress(checksum, &before[starts[*from] - self.base..], rest)
            }
        }
    }

    /// Feeds the new bytes to a regular expression, and goes on to the next piece wherever it matches.
    fn advance_in_regex(
        &mut self,
        sequence: &Sequence,
        Regex { automaton, .. }: &Regex,
        mut attempt: Attempt,
        complete: &mut Option<Vec<usize>>,
    ) {
        let (message, start) = (&sequence.message, attempt.starts[attempt.starts.len() - 1]);
        let mut ends = Vec::new();
        let (mut position, mut next) = attempt.regex.take().unwrap_or_else(|| {
            let position = automaton.start(self.bytes_before(start).last().copied());
            ends.extend(automaton.is_match(&position).then_some(start));
            (position, start)
        });
        let mut is_open = true;
        while let (true, Some(&byte)) = (is_open, self.bytes_from(next).first()) {
            let was_reported = automaton.is_match(&position);
            if automaton.advance_anchored(&mut position, byte) && !was_reported {
                ends.push(next);
            }
            next += 1;
            is_open = !(message.is_line && matches!(byte, b'\r' | b'\n'));
            ends.extend((is_open && automaton.is_match(&position)).then_some(next));
            is_open &= automaton.can_go_on(&position);
        }

        // Nothing follows the last piece to say where it ends, and a capture must not be cut short.
        let is_captured = (message.captures.iter()).any(|it| it.pieces.end == message.pieces.len());
        if attempt.starts.len() == message.pieces.len() && is_captured && !message.is_line {
            attempt.longest = ends.last().copied().or(attempt.longest);
            ends = Vec::from_iter(attempt.longest.filter(|_| !is_open));
        }
        let after = |&end: &usize| Attempt::at([&attempt.starts[..], &[end]].concat());
        let forks: Vec<Attempt> = ends.iter().rev().map(after).collect();
        if is_open {
            attempt.regex = Some((position, next));
            self.attempts.push(attempt);
        }
        for fork in forks {
            self.advance(sequence, fork, complete);
        }
    }
}

impl Attempt {
    fn at(starts: Vec<usize>) -> Self {
        Self {
            starts,
            regex: None,
            longest: None,
        }
    }

    /// Returns all that decides what becomes of it. Of two attempts that agree in that, one is enough.
    fn future(&self, sequence: &Sequence) -> (usize, Option<Position>, Vec<usize>) {
        let index = self.starts.len() - 1;
        let summed = sequence.message.pieces[index..]
            .iter()
            .filter_map(|piece| match piece {
                Piece::Checksum(_, from) => self.starts.get(*from).copied(),
                _ => None,
            });
        let own = self.regex.is_none().then_some(self.starts[index]);
        let position = self.regex.as_ref().map(|regex| regex.0.clone());
        (index, position, summed.chain(own).collect())
    }
}

/// Returns whether `rest` begins within a number, as `4` does in `-4`, `14` and `0.4`. A dash between
/// two digits is no sign.
fn continues_number(before: &[u8], rest: &[u8]) -> bool {
    match before {
        _ if rest.starts_with(b" ") => false,
        [.., b'0'..=b'9', b'-'] => false,
        [.., b'0'..=b'9' | b'.' | b'-'] => true,
        _ => false,
    }
}

/// Tests a number in text, which spaces may pad.
fn number_progress(bounds: Bounds, rest: &[u8]) -> Progress {
    let padding = rest.iter().take_while(|&&byte| byte == b' ').count();
    match scan_number(&rest[padding..]) {
        Scan::None => Progress::Failed,
        Scan::Open => Progress::Open,
        Scan::Number(number, length) if bounds.contains(number) => {
            Progress::Matched(padding + length)
        }
        Scan::Number(number, _) => Progress::Missed(format!("the number was {number}")),
    }
}

fn checksum_progress(checksum: &Checksum, summed: &[u8], rest: &[u8]) -> Progress {
    match rest.first() {
        None => return Progress::Open,
        Some(&first) if checksum.has_star() && first != b'*' => return Progress::Failed,
        Some(_) => {}
    }
    let right = checksum.of(summed);
    let Some(actual) = rest.get(..right.len()) else {
        return Progress::Open;
    };
    if actual == right || checksum.is_text() && actual.eq_ignore_ascii_case(&right) {
        return Progress::Matched(right.len());
    }
    let show = if checksum.is_text() {
        quoted
    } else {
        message::hex
    };
    Progress::Missed(format!(
        "the checksum was {}, where `{}` gives {}",
        show(actual),
        checksum.name,
        show(&right)
    ))
}
