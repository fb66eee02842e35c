//! Matches what is measured on a pin: a count of pulses, their width, the mean frequency, and the delay
//! from another pin.
//!
//! `expect` asks that the latest reading is right and that no wrong one is on its way. `never` asks whether
//! a reading is made at this instant, or is sure to come. Neither holds while there is none.

mod forbidden;
mod read;

use std::ops::{Range, RangeInclusive};

use avrig_config::text::counted;
use avrig_config::units::{decimal, show_instant, show_span};
use avrig_parts::history::{Probe, Timeline};
use avrig_sim::{Instant, Pin, Span};

pub(super) use self::forbidden::probe_forbidden;
pub(super) use self::read::read;
use super::{Condition, StateMatcher, Test};
use crate::bench::{Bench, CountGauge, DelayGauge, Edges, PeriodGauge, Pulses, Reading};

const ALWAYS: Range<Instant> = Instant::ZERO..Instant::NEVER;
const AT_NO_TIME: Range<Instant> = Instant::ZERO..Instant::ZERO;

/// A test of all the measures that one clause names.
#[derive(Clone)]
pub(super) struct MeasureMatcher(Vec<Measure>);

/// One measure, with the values that it may have.
#[derive(Clone)]
pub(crate) enum Measure {
    /// So many pulses since `from`, or else since the last input, and each of this width.
    Count {
        pin: Pin,
        high: bool,
        count: RangeInclusive<u64>,
        width: Option<Bounds>,
        from: Option<Instant>,
    },
    Width {
        pin: Pin,
        high: bool,
        width: Bounds,
    },
    Period(PeriodGauge, Bounds),
    Delay(DelayGauge, Bounds),
}

/// What is asked of a measure's readings.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// Whether the latest is right, and came after the last input.
    Current,
    /// Whether the latest is right, whenever it came.
    Latest,
    /// Whether a right one is made at this instant, or is sure to come.
    New,
}

/// A range of cycles.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    min: f64,
    max: f64,
}

impl Bounds {
    /// Lets a bound accept its own value despite rounding.
    const SLACK: f64 = 1.0 + 1e-12;

    fn contains(self, cycles: f64) -> bool {
        cycles * Self::SLACK >= self.min && cycles <= self.max * Self::SLACK
    }

    /// Returns the first instant at which what began at `since` has lasted too long.
    fn exceeded(self, since: Option<Instant>) -> Instant {
        let longest = Span((self.max * Self::SLACK) as u64);
        since.map_or(Instant::NEVER, |since| since + longest + Span::CYCLE)
    }

    /// Returns when a measure holds, given its latest reading and the start of the next.
    fn holds_in(
        self,
        latest: Option<Reading>,
        open_since: Option<Instant>,
        question: Question,
        at: Instant,
    ) -> Range<Instant> {
        let latest = latest.filter(|reading| self.contains(reading.cycles));
        let is_new = question == Question::New;
        match (latest, open_since) {
            (Some(reading), _) if is_new && reading.at == at => at..at + Span::CYCLE,
            (_, Some(since)) if is_new && self.max.is_infinite() => {
                since + Span((self.min / Self::SLACK).ceil() as u64)..Instant::NEVER
            }
            (Some(reading), _)
                if !is_new && (reading.is_current || question == Question::Latest) =>
            {
                Instant::ZERO..self.exceeded(open_since)
            }
            _ => AT_NO_TIME,
        }
    }
}

/// Tests a measure whose state says in which interval it holds, for as long as that state lasts.
fn probe<S: Copy + PartialEq>(
    history: &Timeline<S>,
    bench: &Bench,
    at: Instant,
    holds_in: impl FnOnce(S) -> Range<Instant>,
) -> Probe {
    let (state, changes) = history.value_and_next_change(at);
    let interval = holds_in(state);
    let turns = [interval.start, interval.end]
        .into_iter()
        .filter(|&turn| turn > at);
    Probe::Known {
        holds: interval.contains(&at),
        until: turns.fold(changes.min(bench.unknown_from()), Instant::min),
    }
}

/// Returns when there have been so many pulses, each of this width.
fn count_holds_in(
    pulses: Pulses,
    high: bool,
    count: &RangeInclusive<u64>,
    width: Option<Bounds>,
) -> Range<Instant> {
    let tally = pulses.tally(high);
    let fits = |width: Bounds| {
        let extremes = [tally.shortest, tally.longest];
        tally.ended >= (*count.start()).max(1)
            && extremes.iter().all(|span| width.contains(span.0 as f64))
    };
    match width {
        _ if !count.contains(&tally.begun) => AT_NO_TIME,
        None => ALWAYS,
        Some(width) if fits(width) => Instant::ZERO..width.exceeded(pulses.open_since(high)),
        Some(_) => AT_NO_TIME,
    }
}

impl Measure {
    /// Has the bench make this measurement.
    pub(super) fn follow(&self, bench: &mut Bench) {
        match *self {
            Self::Count {
                pin,
                from: Some(from),
                ..
            } => bench.measure_count(CountGauge { pin, from }),
            Self::Count { pin, .. } | Self::Width { pin, .. } => bench.measure_pins(pin.into()),
            Self::Period(gauge, _) => bench.measure_period(gauge),
            Self::Delay(gauge, _) => bench.measure_delay(gauge),
        }
    }

    /// Returns the pin that it needs besides the subject.
    pub(super) fn other_pin(&self) -> Option<Pin> {
        match self {
            Self::Delay(gauge, _) => Some(gauge.from.0),
            _ => None,
        }
    }

    fn probe(&self, bench: &Bench, at: Instant, question: Question) -> Probe {
        let gauges = &bench.gauges;
        match *self {
            Self::Count {
                pin,
                high,
                ref count,
                width,
                from,
            } => {
                let history = match from {
                    Some(from) => gauges.counts.history(CountGauge { pin, from }),
                    None => gauges.pulses(pin),
                };
                probe(history, bench, at, |pulses| {
                    count_holds_in(pulses, high, count, width)
                })
            }
            Self::Width { pin, high, width } => probe(gauges.pulses(pin), bench, at, |pulses| {
                width.holds_in(
                    pulses.tally(high).latest,
                    pulses.open_since(high),
                    question,
                    at,
                )
            }),
            Self::Period(gauge, bounds) => {
                probe(gauges.periods.history(gauge), bench, at, |gate| {
                    let interval = bounds.holds_in(gate.latest, None, question, at);
                    interval.start..interval.end.min(gate.stops_at())
                })
            }
            Self::Delay(gauge, bounds) => probe(gauges.delays.history(gauge), bench, at, |delay| {
                bounds.holds_in(
                    delay.latest,
                    delay.unanswered.map(|edges| edges[0]),
                    question,
                    at,
                )
            }),
        }
    }

    /// Returns the latest reading up to `at`. A count has none.
    fn reading(&self, bench: &Bench, at: Instant) -> Option<Reading> {
        let gauges = &bench.gauges;
        match *self {
            Self::Count { .. } => None,
            Self::Width { pin, high, .. } => gauges.pulses(pin).value_at(at).tally(high).latest,
            Self::Period(gauge, _) => gauges.periods.history(gauge).value_at(at).latest,
            Self::Delay(gauge, _) => gauges.delays.history(gauge).value_at(at).latest,
        }
    }

    /// Returns whether it needs edges to be judged, and has had none that completed a reading since `from`.
    pub(crate) fn is_unmeasured_since(&self, bench: &Bench, from: Instant) -> bool {
        let is_old = self
            .reading(bench, bench.now())
            .is_none_or(|reading| reading.at < from);
        match *self {
            Self::Count { .. } => false,
            // A mean stands for as long as the edges go on.
            Self::Period(gauge, _) => {
                is_old && bench.gauges.periods.history(gauge).latest().stops_at() <= bench.now()
            }
            Self::Width { .. } | Self::Delay(..) => is_old,
        }
    }

    /// Returns a test of whether there have been more pulses than this allows, and their greatest number.
    pub(crate) fn excess(&self) -> Option<(impl Fn(&Bench, Instant) -> Probe + use<>, u64)> {
        let Self::Count {
            pin, high, count, ..
        } = self
        else {
            return None;
        };
        let (pin, high, max) = (*pin, *high, *count.end());
        let test = move |bench: &Bench, at| {
            Probe::of(
                bench.gauges.pulses(pin),
                at,
                bench.unknown_from(),
                |pulses| pulses.tally(high).begun > max,
            )
        };
        (max < u64::MAX).then_some((test, max))
    }

    /// Describes the state at `at`, in words that follow "it was".
    fn observed(&self, bench: &Bench, at: Instant) -> String {
        let (gauges, clock) = (&bench.gauges, bench.clock());
        let span = |cycles: f64| show_span(Span(cycles as u64), clock);
        let reading = self.reading(bench, at).filter(|reading| reading.is_current);
        let reading = reading.map(|reading| reading.cycles);
        let level = |high| if high { "high" } else { "low" };
        let under_way = |pin, high| match gauges.pulses(pin).value_at(at).open_since(high) {
            Some(since) if since < at => format!(
                ", and had now been {} for {}",
                level(high),
                show_span(at - since, clock)
            ),
            _ => String::new(),
        };
        match *self {
            Self::Count {
                pin, high, width, ..
            } => {
                let tally = gauges.pulses(pin).value_at(at).tally(high);
                let count = format!(
                    "at {} since the last input",
                    counted(tally.begun as usize, "pulse")
                );
                let [shortest, longest] =
                    [tally.shortest, tally.longest].map(|span| show_span(span, clock));
                match width {
                    None => count,
                    Some(_) if tally.ended == 0 => count + &under_way(pin, high),
                    Some(_) => format!(
                        "{count}, from {shortest} to {longest} wide{}",
                        under_way(pin, high)
                    ),
                }
            }
            Self::Width { pin, high, .. } => match reading {
                Some(width) => format!(
                    "{} for {} in its last pulse{}",
                    level(high),
                    span(width),
                    under_way(pin, high)
                ),
                None => format!(
                    "without a whole {} pulse since the last input{}",
                    level(high),
                    under_way(pin, high)
                ),
            },
            Self::Period(gauge, _) => match reading {
                Some(period) => {
                    let has_stopped = gauges.periods.history(gauge).value_at(at).stops_at() <= at;
                    let rest = if has_stopped {
                        ", but then stopped"
                    } else {
                        ""
                    };
                    format!(
                        "at a mean of {} Hz{rest}",
                        decimal(f64::from(clock.hertz()) / period, 3)
                    )
                }
                None => format!(
                    "without periods that add up to {} since the last input",
                    show_span(gauge.over, clock)
                ),
            },
            Self::Delay(gauge, _) => {
                let Edges(from, to) = gauge.from;
                let edge = to.map_or("edge", |high| if high { "rise" } else { "fall" });
                let edge = format!("{edge} of {}", bench.rig.target.name_of(from));
                let waiting = gauges.delays.history(gauge).value_at(at).unanswered;
                let waiting = waiting.map(|[first, _]| {
                    format!("yet to answer the {edge} at {}", show_instant(first, clock))
                });
                match (
                    reading.map(|delay| format!("{} after the {edge}", span(delay))),
                    waiting,
                ) {
                    (Some(last), Some(waiting)) => format!("last {last}, and {waiting}"),
                    (Some(only), None) | (None, Some(only)) => only,
                    (None, None) => format!("without a {edge} to answer since the last input"),
                }
            }
        }
    }
}

impl StateMatcher for MeasureMatcher {
    fn probe(&self, bench: &Bench, at: Instant) -> Probe {
        Probe::all(
            self.0
                .iter()
                .map(|own| own.probe(bench, at, Question::Current)),
        )
    }

    fn observed(&self, bench: &Bench, at: Instant) -> String {
        let each = self.0.iter().map(|own| own.observed(bench, at));
        each.collect::<Vec<_>>().join("; ")
    }

    fn measures(&self) -> &[Measure] {
        &self.0
    }
}

impl Test {
    pub(super) fn measures(&self) -> &[Measure] {
        match self {
            Self::State(matcher) => matcher.measures(),
            _ => &[],
        }
    }
}

impl Condition {
    /// Lists its measures, each with its subject.
    pub(crate) fn measures(&self) -> impl Iterator<Item = (&str, &Measure)> {
        self.clauses.iter().flat_map(|clause| {
            clause
                .test
                .measures()
                .iter()
                .map(|measure| (&*clause.subject, measure))
        })
    }

    /// Returns whether an input begins it anew, so that what held before that input does not matter.
    pub(crate) fn counts_from_input(&self) -> bool {
        self.measures().next().is_some()
    }
}
