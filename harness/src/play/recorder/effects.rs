//! Compares the run after an input with its control run, and proposes checks on what differs.

use std::collections::HashSet;

use avrig_config::units::millis;
use avrig_config::yaml::Node;
use avrig_engine::write;
use avrig_sim::{Frequency, Instant, Span};

use super::probe::{Probe, Reading};
use super::trace::{Stretch, Text, Trace};
use crate::play::SLICE_MS;
use crate::play::ports::{Port, PortKind};

/// How long a state must last to be expected. A shorter one is a transition, unless nothing else came.
const LASTING_MS: u64 = 100;
const BRIEF_MS: u64 = 20;
const NOTE_MS: u64 = 50;
/// How many of a subject's first states are expected after one input. Its last one is too.
const FIRST_STATES: usize = 2;
/// How many changes of an LED's brightness make a fade, and how many of them are expected.
const MIN_FADE_LEVELS: usize = 10;
const FADE_CHECKS: usize = 4;
/// How many of a port's first lines are expected after one input. Its last one is too.
const FIRST_LINES: usize = 4;

/// A check that the scenario could make.
pub(super) struct Effect {
    /// The instant at which to make it.
    pub at: Instant,
    pub subject: String,
    /// The ways to write its value, from the strictest.
    pub values: Vec<Node>,
    pub is_text: bool,
}

/// A run, and the run that it is compared with.
pub(super) struct Comparison<'a> {
    pub real: &'a Trace,
    pub control: &'a Trace,
    pub probes: &'a [Probe],
    pub ports: &'a [Port],
    pub clock: Frequency,
}

impl Comparison<'_> {
    /// Lists the checks that tell the runs apart, in order of time.
    pub fn effects(&self) -> Vec<Effect> {
        let mut effects = self.states(millis(LASTING_MS, self.clock));
        effects.extend(self.ports.iter().flat_map(|port| self.texts(port)));
        if effects.is_empty() {
            effects = self.states(millis(BRIEF_MS, self.clock));
        }
        effects.sort_by_key(|effect| effect.at);
        effects
    }

    /// Proposes checks on each probe's first and last states that last for `shortest`. An LED that has
    /// none because it fades is checked at a few instants of that.
    fn states(&self, shortest: Span) -> Vec<Effect> {
        let of_probe = |index| {
            let lasting = first_and_last(self.states_of(index, shortest), FIRST_STATES);
            let is_dimmed =
                |stretch: &&Stretch| matches!(stretch.reading, Some(Reading::Brightness(..1.0)));
            let levels = self.real.stretches[index].iter().filter(is_dimmed).count();
            match lasting.is_empty() && levels >= MIN_FADE_LEVELS {
                true => spread(self.states_of(index, Span::ZERO), FADE_CHECKS),
                false => lasting,
            }
        };
        (0..self.probes.len()).flat_map(of_probe).collect()
    }

    /// Proposes checks on a probe's states that last for `shortest`: from the first that the control
    /// run lacks, since what follows that is its effect too.
    fn states_of(&self, index: usize, shortest: Span) -> Vec<Effect> {
        let probe = &self.probes[index];
        let (mut own, stretches) = (Vec::new(), &self.real.stretches[index]);
        for (place, stretch) in stretches.iter().enumerate() {
            let is_last = place + 1 == stretches.len();
            // A note is short, and so may the last state be. A brightness that is may be part of a fade.
            let shortest = match stretch.reading {
                Some(Reading::Pitch(_)) => shortest.min(millis(NOTE_MS, self.clock)),
                Some(Reading::Value(_) | Reading::Pixels(_)) if is_last => {
                    millis(BRIEF_MS, self.clock)
                }
                _ => shortest,
            };
            let Some((reading, to)) = self.checkable(probe, stretch, shortest) else {
                continue;
            };
            let differing = self.longest_difference(index, stretch, to);
            let follows_on = (!own.is_empty()).then_some((stretch.from, to, None));
            let Some((from, until, other)) = differing.or(follows_on) else {
                continue;
            };
            // The end of the last state leaves most room for firmware to become slower.
            let at = match is_last && until == to {
                true => until,
                false => self.round(from + Span((until - from).0 / 2)),
            };
            let is_wanted = is_last || !matches!(reading, Reading::Pixels(_));
            own.extend(
                reading
                    .as_expected(other)
                    .filter(|_| is_wanted)
                    .map(|value| Effect {
                        at,
                        subject: probe.subject.clone(),
                        values: vec![value],
                        is_text: false,
                    }),
            );
        }
        own
    }

    /// Returns a stretch's reading, and the latest instant at which it can be checked.
    ///
    /// A rhythm must last for a period more than it took to measure, and then stands for the states that
    /// it is made of.
    fn checkable<'s>(
        &self,
        probe: &Probe,
        stretch: &'s Stretch,
        shortest: Span,
    ) -> Option<(&'s Reading, Instant)> {
        let reading = stretch
            .reading
            .as_ref()
            .filter(|_| stretch.to - stretch.from >= shortest)?;
        if reading.rhythm().is_some() {
            return Some((
                reading,
                self.round(stretch.to - self.period_of(stretch)? + millis(SLICE_MS, self.clock))
                    .min(stretch.to),
            ));
        }
        let middle = stretch.from + Span((stretch.to - stretch.from).0 / 2);
        let of_subject = self
            .probes
            .iter()
            .zip(&self.real.stretches)
            .filter(|other| other.0.subject == probe.subject);
        let is_in_rhythm = of_subject.flat_map(|other| other.1).any(|other| {
            self.period_of(other)
                .is_some_and(|period| (other.from - period..=other.to).contains(&middle))
        });
        (!is_in_rhythm).then_some((reading, stretch.to))
    }

    /// Returns the period of a stretch that is a rhythm, and that lasts for one.
    fn period_of(&self, stretch: &Stretch) -> Option<Span> {
        let period =
            Span((f64::from(self.clock.hertz()) / stretch.reading.as_ref()?.rhythm()?) as u64);
        (stretch.to - stretch.from >= period).then_some(period)
    }

    /// Finds the longest time in a stretch, up to `to`, in which the control run has one other reading.
    /// Of two that are as long, the later is taken.
    fn longest_difference(
        &self,
        probe: usize,
        stretch: &Stretch,
        to: Instant,
    ) -> Option<(Instant, Instant, Option<&Reading>)> {
        let others = &self.control.stretches[probe];
        let overlapping = others[others.partition_point(|other| other.to < stretch.from)..].iter();
        let differing = overlapping
            .take_while(|other| other.from <= to)
            .filter(|other| !other.reads(stretch.reading.as_ref()))
            .map(|other| {
                (
                    other.from.max(stretch.from),
                    other.to.min(to),
                    other.reading.as_ref(),
                )
            });
        // An input can shift a change by a sample without being answered.
        let is_shift = |from: Instant, until: Instant| {
            until - from < millis(BRIEF_MS, self.clock) && (from, until) != (stretch.from, to)
        };
        differing
            .filter(|part| !is_shift(part.0, part.1))
            .max_by_key(|part| part.1 - part.0)
    }

    /// Proposes checks on the text of a port that the control run does not send.
    fn texts(&self, port: &Port) -> Vec<Effect> {
        let [real, control] = [self.real, self.control]
            .map(|trace| trace.texts.get(&port.index).into_iter().flatten());
        let mut known: HashSet<&[u8]> = control.map(|text| &*text.bytes).collect();
        let new = real.filter(|text| known.insert(&text.bytes)).collect();
        // A reset discards unread text, so the checks come just before it.
        let at = match self.real.reset {
            Some(_) => self.round(self.real.end - Span::CYCLE),
            None => self.real.end,
        };
        let effect = |text: &Text| Effect {
            at,
            subject: port.subject.clone(),
            values: as_expected(text, port),
            is_text: true,
        };
        first_and_last(new, FIRST_LINES)
            .into_iter()
            .filter(|text| text.at <= at)
            .map(effect)
            .collect()
    }

    /// Rounds an instant down to the start of its slice.
    fn round(&self, at: Instant) -> Instant {
        let slice = millis(SLICE_MS, self.clock).0;
        Instant(at.0 / slice * slice)
    }
}

/// Returns the values that match some text: as a whole line and as text, or else as bytes. What looks
/// like a line is none if a prompt came before it.
fn as_expected(text: &Text, port: &Port) -> Vec<Node> {
    let is_control = |letter: char| letter.is_control() && letter != '\t';
    match str::from_utf8(&text.bytes) {
        Ok(words) if !words.contains(is_control) => {
            let is_line = text.is_line && port.kind != PortKind::UsbInput;
            let line = is_line.then(|| write::step([("line", words)]));
            line.into_iter().chain([Node::of_text(words)]).collect()
        }
        _ => vec![Node::of_entries([("bytes", super::list_of(&text.bytes))])],
    }
}

/// Keeps so many of the first items, and the last.
fn first_and_last<T>(mut items: Vec<T>, count: usize) -> Vec<T> {
    if items.len() > count + 1 {
        items.drain(count..items.len() - 1);
    }
    items
}

/// Keeps up to so many items, which are evenly spread and end with the last.
fn spread<T>(items: Vec<T>, count: usize) -> Vec<T> {
    let stride = items.len().div_ceil(count).max(1);
    items.into_iter().rev().step_by(stride).rev().collect()
}
