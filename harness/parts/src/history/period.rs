//! Frequency, duty, brightness and blinking.
//!
//! Each is judged on whole periods, from an edge to the next but one, and holds from a good
//! period's first edge to its last. A level that stands still long enough is 0% or 100%.

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::units::decimal;
use avrig_config::yaml::Fields;
use avrig_sim::{Frequency, Instant, Span};

use super::{Probe, Timeline};

const DEFAULT_TOLERANCE: f64 = 0.05;
const STEADY_MS: u64 = 20;
/// How long to wait for the end of a period when no frequency says how long it should be.
const LONGEST_PERIOD_MS: u64 = 5000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    High,
    Low,
    /// Floating, or lit in another colour.
    Neither,
}

/// A signal, seen as a square wave.
pub struct SquareWave<'a, T, F> {
    pub timeline: &'a Timeline<T>,
    pub unknown_from: Instant,
    pub phase: F,
}

/// A stretch of one phase.
#[derive(Clone, Copy)]
struct Half {
    phase: Phase,
    start: Instant,
    /// The phase before it. `None` if the record begins with it, and so not at an edge.
    before: Option<Phase>,
    /// `None` while it lasts.
    end: Option<(Instant, Phase)>,
}

/// One measured period.
#[derive(Clone, Copy)]
pub struct Period {
    hertz: f64,
    duty: f64,
    low: Span,
}

impl Period {
    fn of(first: Half, second: Half, end: Instant, clock: Frequency) -> Self {
        let length = (end - first.start).0 as f64;
        let low = if first.phase == Phase::Low {
            second.start - first.start
        } else {
            end - second.start
        };
        Self {
            hertz: f64::from(clock.hertz()) / length,
            duty: 1.0 - low.0 as f64 / length,
            low,
        }
    }

    pub fn show_frequency(self) -> String {
        format!("{} Hz", decimal(self.hertz, 2))
    }

    pub fn show_duty(self) -> String {
        format!("{}%", decimal(self.duty * 100.0, 2))
    }
}

impl<T: Copy + PartialEq, F: Fn(T) -> Phase> SquareWave<'_, T, F> {
    fn half_at(&self, at: Instant) -> Half {
        let phase = (self.phase)(self.timeline.value_at(at));
        let (mut start, mut before) = (at, None);
        for (changed, value) in self.timeline.back_from(at) {
            match (self.phase)(value) {
                same if same == phase => start = changed,
                other => {
                    before = Some(other);
                    break;
                }
            }
        }
        let mut later = self
            .timeline
            .after(at)
            .map(|(changed, value)| (changed, (self.phase)(value)));
        let end = later.find(|&(_, next)| next != phase);
        Half {
            phase,
            start,
            before,
            end,
        }
    }

    fn previous(&self, half: Half) -> Option<Half> {
        half.before.map(|_| self.half_at(half.start - Span::CYCLE))
    }

    fn next(&self, half: Half) -> Option<Half> {
        half.end.map(|(end, _)| self.half_at(end))
    }

    /// A whole period around `at` or just before it, to say what the signal was doing.
    pub fn period_near(&self, at: Instant, clock: Frequency) -> Option<Period> {
        let current = self.half_at(at);
        let second = if current.end.is_some() {
            current
        } else {
            self.previous(current)?
        };
        let (first, (end, _)) = (self.previous(second)?, second.end?);
        let is_stale = at - end > end - first.start;
        let is_whole = first.before.is_some()
            && first.phase != Phase::Neither
            && second.phase != Phase::Neither;
        (is_whole && !is_stale).then(|| Period::of(first, second, end, clock))
    }
}

/// A yes, a no, or the instant by which there will be one.
type Verdict = std::result::Result<bool, Instant>;

#[derive(Clone, Copy)]
pub struct PeriodMatcher {
    hertz: Option<f64>,
    duty: Option<f64>,
    tolerance: f64,
    clock: Frequency,
    steady: Span,
    longest_period: Span,
    longest_low: Span,
}

impl PeriodMatcher {
    /// Takes `tolerance` from `fields`.
    pub fn new(
        hertz: Option<f64>,
        duty: Option<f64>,
        fields: &Fields<'_>,
        clock: Frequency,
    ) -> Result<Self> {
        let tolerance = fields.read("tolerance", |node| match units::percentage(node)? {
            1.0 => Err(node
                .error("a tolerance of 100% accepts nearly anything")
                .help("give a smaller one")),
            tolerance => Ok(tolerance),
        })?;
        let tolerance = tolerance.unwrap_or(DEFAULT_TOLERANCE);
        let steady = units::millis(STEADY_MS, clock);
        let longest_period = match (hertz, duty) {
            (Some(_), Some(0.0)) => {
                return Err(fields
                    .error("a signal that is never high has no frequency")
                    .help("leave `frequency` out"));
            }
            (Some(hertz), _) => {
                Span((f64::from(clock.hertz()) / (hertz * (1.0 - tolerance))).ceil() as u64)
            }
            (None, Some(0.0 | 1.0)) => steady * 2,
            (None, _) => units::millis(LONGEST_PERIOD_MS, clock),
        };
        let longest_low = longest_period;
        Ok(Self {
            hertz,
            duty,
            tolerance,
            clock,
            steady,
            longest_period,
            longest_low,
        })
    }

    /// For brightness: a period with a gap that can be seen is a blink.
    pub(crate) fn with_gaps_under(self, visible: Span) -> Self {
        Self {
            longest_period: visible * 2,
            longest_low: visible,
            ..self
        }
    }

    fn is_near(&self, measured: f64, wanted: Option<f64>) -> bool {
        // The slack lets a tolerance of 0% accept an exact value despite rounding.
        wanted.is_none_or(|wanted| (measured - wanted).abs() <= wanted * (self.tolerance + 1e-12))
    }

    fn as_steady_level(&self, half: Half, unknown_from: Instant) -> Verdict {
        let duty = if half.phase == Phase::High { 1.0 } else { 0.0 };
        if self.hertz.is_some() || half.phase == Phase::Neither || !self.is_near(duty, self.duty) {
            return Ok(false);
        }
        let enough = half.start + self.steady;
        match half.end {
            Some((end, _)) => Ok(end >= enough),
            None if unknown_from > enough => Ok(true),
            None => Err(enough),
        }
    }

    fn as_period(&self, first: Half, second: Option<Half>, unknown_from: Instant) -> Verdict {
        // A period that starts low is whole only between two falls of the wave itself.
        let (other, starts_well) = match first.phase {
            Phase::High => (Phase::Low, first.before.is_some()),
            Phase::Low => (Phase::High, first.before == Some(Phase::High)),
            Phase::Neither => return Ok(false),
        };
        if !starts_well || second.is_some_and(|second| second.phase != other) {
            return Ok(false);
        }
        let Some((second, (end, following))) =
            second.and_then(|second| Some((second, second.end?)))
        else {
            let too_long = first.start + self.longest_period;
            return if unknown_from > too_long {
                Ok(false)
            } else {
                Err(too_long)
            };
        };
        let period = Period::of(first, second, end, self.clock);
        Ok((first.phase == Phase::High || following == Phase::Low)
            && end - first.start <= self.longest_period
            && period.low < self.longest_low
            && self.is_near(period.hertz, self.hertz)
            && self.is_near(period.duty, self.duty))
    }

    pub fn probe<T: Copy + PartialEq>(
        &self,
        wave: &SquareWave<'_, T, impl Fn(T) -> Phase>,
        at: Instant,
    ) -> Probe {
        let unknown_from = wave.unknown_from;
        if at >= unknown_from {
            return Probe::AWAITING_EVENT;
        }
        let half = wave.half_at(at);
        let verdicts = [
            self.as_steady_level(half, unknown_from),
            wave.previous(half).map_or(Ok(false), |previous| {
                self.as_period(previous, Some(half), unknown_from)
            }),
            self.as_period(half, wave.next(half), unknown_from),
        ];
        let holds = verdicts.contains(&Ok(true));
        match verdicts.into_iter().filter_map(Verdict::err).min() {
            Some(decided) if !holds => Probe::Pending(decided),
            _ => Probe::Known {
                holds,
                until: half.end.map_or(unknown_from, |(end, _)| end),
            },
        }
    }
}
