//! Judges frequency, duty, brightness and blinking.
//!
//! Each is judged on whole periods, from an edge to the next but one, and holds from a matching
//! period's first edge to its last. A level that stays constant long enough counts as 0% or 100%.

use avrig_config::diagnostic::Result;
use avrig_config::units::{self, decimal};
use avrig_config::yaml::Fields;
use avrig_sim::{Frequency, Instant, Span};

use super::{Probe, Timeline};
use crate::timing::{DEFAULT_TOLERANCE, is_near};

/// How long a level must stay constant to count as a duty of 0% or 100%.
const STEADY_MS: u64 = 20;
/// How long to wait for the end of a period when no frequency says how long it should be.
const MAX_PERIOD_MS: u64 = 5000;

/// The level of a signal that is seen as a square wave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// High, or lit.
    High,
    /// Low, or dark.
    Low,
    /// Floating, or lit in another colour.
    Neither,
}

/// A signal, seen as a square wave.
pub struct SquareWave<'a, T, F> {
    /// The signal's history.
    pub timeline: &'a Timeline<T>,
    /// The first instant for which the signal is not yet known.
    pub unknown_from: Instant,
    /// The function that maps a value of the signal to its [`Phase`].
    pub phase: F,
}

/// An interval in which the signal stays in one phase.
#[derive(Clone, Copy)]
struct HalfPeriod {
    phase: Phase,
    start: Instant,
    /// The phase before it. `None` if the record begins with it, and so not at an edge.
    before: Option<Phase>,
    /// The instant at which it ends and the phase that follows, or `None` while it lasts.
    end: Option<(Instant, Phase)>,
}

/// One measured period.
#[derive(Clone, Copy)]
pub struct Period {
    /// The frequency.
    pub hertz: f64,
    /// The share of it that is high.
    pub duty: f64,
    low: Span,
}

impl Period {
    fn of(first: HalfPeriod, second: HalfPeriod, end: Instant, clock: Frequency) -> Self {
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

    /// Formats the frequency, as in `490.2 Hz`.
    pub fn show_frequency(self) -> String {
        format!("{} Hz", decimal(self.hertz, 2))
    }

    /// Formats the duty as a percentage.
    pub fn show_duty(self) -> String {
        format!("{}%", decimal(self.duty * 100.0, 2))
    }
}

impl<T: Copy + PartialEq, F: Fn(T) -> Phase> SquareWave<'_, T, F> {
    fn half_at(&self, at: Instant) -> HalfPeriod {
        let (phase, start, before, end) = self.timeline.stretch_at(at, &self.phase);
        HalfPeriod {
            phase,
            start,
            before,
            end,
        }
    }

    fn previous(&self, half: HalfPeriod) -> Option<HalfPeriod> {
        half.before.map(|_| self.half_at(half.start - Span::CYCLE))
    }

    fn next(&self, half: HalfPeriod) -> Option<HalfPeriod> {
        half.end.map(|(end, _)| self.half_at(end))
    }

    /// Measures a whole period around `at` or just before it, to report what the signal was doing.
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

/// Reads the relative `tolerance` of a measured value, or returns the usual one.
pub fn read_tolerance(fields: &Fields<'_>) -> Result<f64> {
    let tolerance = fields.read("tolerance", |node| match units::percentage(node)? {
        1.0 => Err(node
            .error("a tolerance of 100% accepts nearly anything")
            .help("give a smaller one")),
        tolerance => Ok(tolerance),
    })?;
    Ok(tolerance.unwrap_or(DEFAULT_TOLERANCE))
}

/// A yes or a no, or as `Err` the instant by which there will be one.
type Decision = std::result::Result<bool, Instant>;

/// A test of a square wave's frequency, its duty, or both.
#[derive(Clone, Copy)]
pub struct PeriodMatcher {
    hertz: Option<f64>,
    duty: Option<f64>,
    tolerance: f64,
    clock: Frequency,
    steady: Span,
    max_period: Span,
    max_low: Span,
}

impl PeriodMatcher {
    /// Makes a test for a frequency, a duty from 0 to 1, or both. Reads `tolerance` from `fields`.
    pub fn new(
        hertz: Option<f64>,
        duty: Option<f64>,
        fields: &Fields<'_>,
        clock: Frequency,
    ) -> Result<Self> {
        let tolerance = read_tolerance(fields)?;
        let steady = units::millis(STEADY_MS, clock);
        let max_period = match (hertz, duty) {
            (Some(_), Some(0.0)) => {
                return Err(fields
                    .error("a signal that is never high has no frequency")
                    .help("leave `frequency` out"));
            }
            (Some(hertz), _) if hertz * (1.0 - tolerance) > f64::from(clock.hertz()) / 2.0 => {
                return Err(fields
                    .error("no pin can switch faster than half the chip's clock, so this can never match")
                    .help("check the unit, and `clock` in the rig"));
            }
            (Some(hertz), _) => {
                Span((f64::from(clock.hertz()) / (hertz * (1.0 - tolerance))).ceil() as u64)
            }
            (None, Some(0.0 | 1.0)) => steady * 2,
            (None, _) => units::millis(MAX_PERIOD_MS, clock),
        };
        let max_low = max_period;
        Ok(Self {
            hertz,
            duty,
            tolerance,
            clock,
            steady,
            max_period,
            max_low,
        })
    }

    /// Accepts only periods that are low for less than `visible`.
    ///
    /// Brightness needs this, since a period with a visible gap is a blink.
    pub(crate) fn with_gaps_under(self, visible: Span) -> Self {
        Self {
            max_period: visible * 2,
            max_low: visible,
            ..self
        }
    }

    fn is_near(&self, measured: f64, wanted: Option<f64>) -> bool {
        wanted.is_none_or(|wanted| is_near(measured, wanted, self.tolerance))
    }

    /// Judges whether `half` is a constant level that meets the expected duty.
    fn judge_steady_level(&self, half: HalfPeriod, unknown_from: Instant) -> Decision {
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

    /// Judges whether two consecutive halves form a period of the expected frequency and duty.
    fn judge_period(
        &self,
        first: HalfPeriod,
        second: Option<HalfPeriod>,
        unknown_from: Instant,
    ) -> Decision {
        // A period that starts low is whole only between two falls of the wave itself.
        let (other, starts_at_edge) = match first.phase {
            Phase::High => (Phase::Low, first.before.is_some()),
            Phase::Low => (Phase::High, first.before == Some(Phase::High)),
            Phase::Neither => return Ok(false),
        };
        if !starts_at_edge || second.is_some_and(|second| second.phase != other) {
            return Ok(false);
        }
        let Some((second, (end, following))) =
            second.and_then(|second| Some((second, second.end?)))
        else {
            let too_long = first.start + self.max_period;
            return if unknown_from > too_long {
                Ok(false)
            } else {
                Err(too_long)
            };
        };
        let period = Period::of(first, second, end, self.clock);
        Ok((first.phase == Phase::High || following == Phase::Low)
            && end - first.start <= self.max_period
            && period.low < self.max_low
            && self.is_near(period.hertz, self.hertz)
            && self.is_near(period.duty, self.duty))
    }

    /// Tests whether `at` lies within a matching period or a matching constant level.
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
        let known = |holds| Probe::Known {
            holds,
            until: half.end.map_or(unknown_from, |(end, _)| end),
        };
        let ending = wave.previous(half).map_or(Ok(false), |previous| {
            self.judge_period(previous, Some(half), unknown_from)
        });
        if ending == Ok(true) {
            return known(true);
        }
        let decisions = [
            ending,
            self.judge_steady_level(half, unknown_from),
            self.judge_period(half, wave.next(half), unknown_from),
        ];
        let holds = decisions.contains(&Ok(true));
        match decisions.into_iter().filter_map(Decision::err).min() {
            Some(decided) if !holds => Probe::Pending(decided),
            _ => known(holds),
        }
    }
}
