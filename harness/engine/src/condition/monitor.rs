//! Evaluates a condition over time, and describes how it failed to hold.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::text::quoted;
use avrig_config::units::show_instant;
use avrig_parts::drawing::ImageMismatch;
use avrig_parts::history::Probe;
use avrig_parts::{Flicker, Illustration};
use avrig_sim::{Instant, Span};

use super::hints::undriven_led;
use super::measure::{Measure, probe_forbidden};
use super::pattern::PatternSearch;
use super::{Clause, Condition, Test, usb};
use crate::bench::Bench;
use crate::message;

/// The number of bytes at the end of the unread serial text that a failure shows.
const SERIAL_BYTES_SHOWN: usize = 200;
/// The same for bytes that are shown in hexadecimal.
const HEX_BYTES_SHOWN: usize = 64;

/// A condition that is being evaluated, with its progress through the serial output.
#[derive(Clone)]
pub struct ConditionMonitor {
    /// The condition that is evaluated.
    pub condition: Arc<Condition>,
    /// The instant from which it is evaluated.
    pub(crate) began: Instant,
    /// If what a display shows only in passing is left out, whether that goes for flicker too.
    settled: Option<Flicker>,
    /// The search of each clause on serial text, with the number of its port.
    searches: Vec<(usize, PatternSearch)>,
    /// Under `never`, the condition's measures as they count from `began`. Otherwise it is empty.
    forbidden: Vec<Measure>,
}

impl ConditionMonitor {
    /// Starts to evaluate a condition at `began`. A serial match counts only if it ends after
    /// `serial_after`.
    pub fn new(
        condition: &Arc<Condition>,
        bench: &Bench,
        began: Instant,
        serial_after: Option<Instant>,
    ) -> Self {
        let searches = condition
            .clauses
            .iter()
            .filter_map(|clause| match &clause.test {
                Test::SerialText(port, pattern) => Some((
                    *port,
                    PatternSearch::new(pattern, &bench.serial[*port], serial_after),
                )),
                _ => None,
            });
        Self {
            searches: searches.collect(),
            condition: Arc::clone(condition),
            began,
            settled: None,
            forbidden: Vec::new(),
        }
    }

    /// Starts to evaluate an entry of `never` at `began`. Its subjects must be followed.
    pub(crate) fn for_never(condition: &Arc<Condition>, bench: &mut Bench, began: Instant) -> Self {
        let mut monitor = Self::new(condition, bench, began, Some(began)).settled(Flicker::Counts);
        for (_, measure) in condition.measures() {
            let mut measure = measure.clone();
            measure.start_at(bench, began);
            monitor.forbidden.push(measure);
        }
        monitor
    }

    /// Lists the measures that it judges, each with its subject.
    pub(crate) fn measures(&self) -> impl Iterator<Item = (&str, &Measure)> {
        let stated = self.condition.measures().enumerate();
        stated.map(|(index, (subject, own))| (subject, self.forbidden.get(index).unwrap_or(own)))
    }

    /// Leaves out what a display shows only in passing, while it is being written.
    pub(crate) fn settled(self, flicker: Flicker) -> Self {
        Self {
            settled: Some(flicker),
            ..self
        }
    }

    fn search(&self, port: usize) -> Option<&PatternSearch> {
        self.searches
            .iter()
            .find(|search| search.0 == port)
            .map(|search| &search.1)
    }

    /// Tests whether every clause holds at `at`, and finds how long that answer stands.
    pub fn probe(&mut self, bench: &Bench, at: Instant) -> Probe {
        for (port, search) in &mut self.searches {
            search.catch_up(&bench.serial[*port]);
        }
        let measured = probe_forbidden(&self.forbidden, bench, at);
        let others = (self.condition.clauses.iter())
            .filter(|clause| measured.is_none() || clause.test.measures().is_empty())
            .map(|clause| self.probe_clause(clause, bench, at));
        Probe::all(others.chain(measured))
    }

    fn probe_clause(&self, clause: &Clause, bench: &Bench, at: Instant) -> Probe {
        let unknown_from = bench.unknown_from();
        match &clause.test {
            Test::State(matcher) => match self.settled {
                Some(flicker) => matcher.probe_settled(bench, at, flicker),
                None => matcher.probe(bench, at),
            },
            Test::SerialText(port, _) => {
                let found = self.search(*port).and_then(|search| search.found);
                Probe::from_then_on(found.map(|found| found.at), at, unknown_from)
            }
            Test::Reset(kind) => Probe::from_then_on(
                bench.pending_reset(*kind).map(|reset| reset.at),
                at,
                unknown_from,
            ),
            // The byte that ended the step before does not break the silence.
            Test::SerialQuiet(port) => {
                let log = &bench.serial[*port];
                match log.next_arrival(at.max(log.silence_begins(self.began) + Span::CYCLE)) {
                    Some(arrival) if arrival == at => Probe::Known {
                        holds: false,
                        until: at + Span::CYCLE,
                    },
                    arrival => Probe::Known {
                        holds: true,
                        until: arrival.unwrap_or(unknown_from),
                    },
                }
            }
        }
    }

    /// Uses up the serial text and the reset that the condition matched, once it has been
    /// met.
    pub(crate) fn consume(&self, bench: &mut Bench) {
        for (port, search) in &self.searches {
            search
                .found
                .inspect(|found| bench.serial[*port].read_to(found.end));
        }
        if let Some(kind) = self.condition.wanted_reset() {
            bench.consume_reset(kind);
        }
    }

    /// Returns when the last of its serial clauses matched, as far as it has been probed.
    pub(crate) fn matched_at(&self) -> Option<Instant> {
        let mut matches = self.searches.iter().map(|(_, search)| search.found);
        matches.try_fold(Instant::ZERO, |last, found| Some(last.max(found?.at)))
    }

    /// Returns the names and values that the condition has captured, once it has been met.
    pub(crate) fn captured(&self) -> Result<Vec<(String, String)>> {
        let captures = self.searches.iter().flat_map(|(_, search)| {
            let sequence = search.pattern.sequence().into_iter();
            sequence
                .flat_map(|sequence| &sequence.message.captures)
                .zip(&search.contents.values)
        });
        let as_text = |(capture, value): (&message::Capture, &Vec<u8>)| match str::from_utf8(value)
        {
            Ok(text) => Ok((capture.name.clone(), text.to_owned())),
            Err(_) => Err(capture
                .node
                .error(format!("{} is not UTF-8 text", quoted(value)))
                .help("capture such bytes with `hex` or `bytes`")),
        };
        captures.map(as_text).collect()
    }

    /// Describes the unread output of its serial ports, up to the bench's time.
    pub(crate) fn describe_output(&self, bench: &Bench) -> String {
        let ports = self.condition.ports();
        let notes =
            ports.map(|(subject, port)| self.describe_serial(subject, port, bench, bench.now()));
        notes.collect::<Vec<_>>().join("\n")
    }

    /// Returns the subjects of the clauses that did not hold at `at`.
    pub(crate) fn failing_subjects(&self, bench: &Bench, at: Instant) -> Vec<String> {
        self.failing(bench, at)
            .map(|clause| clause.subject.clone())
            .collect()
    }

    fn failing(&self, bench: &Bench, at: Instant) -> impl Iterator<Item = &Clause> {
        let clauses = self.condition.clauses.iter();
        clauses.filter(move |clause| self.probe_clause(clause, bench, at).holds() != Some(true))
    }

    /// Describes what was there instead, for each clause that did not hold at `at`.
    pub(crate) fn mismatches(&self, bench: &Bench, at: Instant) -> Vec<String> {
        self.failing(bench, at)
            .map(|clause| self.describe(clause, bench, at))
            .collect()
    }

    /// Draws what was there instead, for each image that did not show at `at`.
    pub(crate) fn image_mismatches(&self, bench: &Bench, at: Instant) -> Vec<ImageMismatch> {
        let mismatch = |clause: &Clause| match &clause.test {
            Test::State(matcher) => matcher.image_mismatch(bench, at),
            _ => None,
        };
        self.failing(bench, at).filter_map(mismatch).collect()
    }

    /// Describes the values of the condition's variables at `at`, which no picture shows.
    pub fn variables(&self, bench: &Bench, at: Instant) -> Vec<String> {
        let clauses = self.condition.clauses.iter();
        clauses
            .filter(|clause| clause.subject.starts_with('$'))
            .map(|clause| self.describe(clause, bench, at))
            .collect()
    }

    /// Describes the output that its messages have matched, since they can leave much of that open.
    pub(crate) fn matched_messages(&self) -> impl Iterator<Item = String> {
        let searches = self.searches.iter().map(|(_, search)| search);
        searches
            .filter(|search| !search.contents.bytes.is_empty())
            .map(|search| {
                let ((shown, show), bytes) = (notation(Some(search)), &search.contents.bytes);
                format!("it matched {}", show(&bytes[..bytes.len().min(shown)]))
            })
    }

    fn describe(&self, clause: &Clause, bench: &Bench, at: Instant) -> String {
        match &clause.test {
            Test::State(matcher) => {
                let mut text = format!("{} was {}", clause.subject, matcher.observed(bench, at));
                if !clause.wants_off {
                    text.extend(
                        undriven_led(&clause.subject, bench, at).map(|note| format!("\n{note}")),
                    );
                }
                text
            }
            Test::Reset(kind) => kind.absence().to_owned(),
            Test::SerialText(port, _) | Test::SerialQuiet(port) => {
                self.describe_serial(&clause.subject, *port, bench, at)
            }
        }
    }

    fn describe_serial(&self, subject: &str, port: usize, bench: &Bench, at: Instant) -> String {
        let what = match subject.starts_with("serial") {
            true => "serial text".to_owned(),
            false => format!("text of `{subject}`"),
        };
        let mut unread = bench.serial[port].unread_at(at);
        let ambiguity = usb::unmark(&mut unread, port, bench);
        let (shown, show) = notation(self.search(port));
        let mut text = match unread.len().checked_sub(shown) {
            _ if unread.is_empty() => format!("there was no unread {what}"),
            Some(cut @ 1..) => format!("the unread {what} ended in {}", show(&unread[cut..])),
            _ => format!("the unread {what} was {}", show(&unread)),
        };
        if let Some(miss) = self.search(port).and_then(PatternSearch::near_miss) {
            text += &format!("\nin the nearest match, {miss}");
        }
        if let Some(note) = ambiguity {
            text += &format!("\n{note}");
        }
        if let Some(early) = self.search(port).and_then(|search| search.early_match) {
            let early = show_instant(early, bench.clock());
            text += &format!(
                "\nit matched at {early}, but with `within` or `after` only a new match counts;\n\
                 to count from an earlier step, give that an `id`, and this one `since`"
            );
        }
        if let Some(reason) = self
            .search(port)
            .and_then(|search| usb::explain_silence(port, bench, at, search.only_after))
            .or_else(|| bench.output_diagnosis(port))
        {
            text += &format!("\n{reason}");
        }
        if bench.serial[port].overflowed() {
            text += "\nmore than 1 MiB went unread, and the oldest of it was dropped";
        }
        text
    }

    /// Lists the parts to draw in a failure, each with the picture expected of it.
    pub(crate) fn illustrations(&self, bench: &Bench) -> Vec<Illustration> {
        let illustration = |clause: &Clause| match &clause.test {
            Test::State(matcher) => matcher.illustration(&bench.parts),
            _ => None,
        };
        self.condition
            .clauses
            .iter()
            .filter_map(illustration)
            .collect()
    }
}

/// Returns how many bytes a failure shows for this search, and how it writes them.
fn notation(search: Option<&PatternSearch>) -> (usize, fn(&[u8]) -> String) {
    match search.and_then(|search| search.pattern.sequence()) {
        Some(sequence) if sequence.message.is_binary => (HEX_BYTES_SHOWN, |bytes| {
            format!("hex {}", message::hex(bytes))
        }),
        _ => (SERIAL_BYTES_SHOWN, quoted),
    }
}
