//! Describes signals that a scenario plays into the bench: square waves, ramps, sines, lists of levels
//! and recordings.
//!
//! A signal is a numbered series of changes. Each is computed from its number and rounded to a cycle by
//! itself, so no error builds up, and playing one needs no state but that number.

pub mod recording;
mod target;

use std::f64::consts::TAU;
use std::sync::Arc;

use avrig_config::diagnostic::Place;
use avrig_sim::Span;

use self::recording::Recording;
pub use self::target::{Target, Value};

/// A signal, with the pin, the supply or the quantity that it is for.
pub struct Stimulus {
    /// What it drives.
    pub target: Target,
    pub(crate) shape: Shape,
    pub(crate) scale: Scale,
    /// The cycles before the first round.
    pub(crate) delay: f64,
    /// The length of one round in cycles.
    pub(crate) period: f64,
    pub(crate) rounds: u64,
    /// The value during the delay, if that is not the first of a round.
    pub(crate) before: Option<Value>,
    /// The value after the last round, if that is not the last of it.
    pub(crate) after: Option<Value>,
    /// Where a scenario names its file, if it is a recording.
    pub(crate) file: Option<Place>,
}

/// One round of a signal.
pub(crate) enum Shape {
    Samples(Arc<Recording>),
    /// Straight lines through evenly spaced points, with so many steps from each to the next.
    Ramp(Vec<f64>, u64),
    /// A sine between -1 and 1, in so many steps.
    Sine(u64),
}

impl Shape {
    fn len(&self) -> u64 {
        match self {
            Self::Samples(recording) => recording.changes.len() as u64,
            Self::Ramp(points, steps) => (points.len() as u64 - 1) * steps,
            Self::Sine(steps) => *steps,
        }
    }

    /// Returns a change, with its time in cycles from the start of a round of this length.
    fn change(&self, index: u64, period: f64) -> (f64, Value) {
        let share = || index as f64 / self.len() as f64;
        let number = match self {
            Self::Samples(recording) => return recording.changes[index as usize],
            Self::Ramp(points, steps) => {
                let line = (index / steps) as usize;
                let (from, to) = (points[line], points[line + 1]);
                from + (to - from) * (index % steps) as f64 / *steps as f64
            }
            Self::Sine(_) => (TAU * share()).sin(),
        };
        (share() * period, Value::Number(number))
    }
}

/// Converts the values of a shape to those of its target.
pub(crate) enum Scale {
    Unchanged,
    /// Low and high become these.
    Levels([Value; 2]),
    /// Numbers are mapped linearly, and kept within `to`.
    Linear {
        from: [f64; 2],
        to: [f64; 2],
    },
}

impl Scale {
    fn apply(&self, value: Value) -> Value {
        match (self, value) {
            (Self::Levels([low, _]), Value::Low) => *low,
            (Self::Levels([_, high]), Value::High) => *high,
            (Self::Linear { from, to }, Value::Number(number)) => {
                let share = ((number - from[0]) / (from[1] - from[0])).clamp(0.0, 1.0);
                Value::Number(to[0] * (1.0 - share) + to[1] * share)
            }
            _ => value,
        }
    }
}

impl Stimulus {
    /// Makes a signal that is played once, at once and as it is.
    pub(crate) fn new(target: Target, shape: Shape, period: f64) -> Self {
        Self {
            target,
            shape,
            scale: Scale::Unchanged,
            delay: 0.0,
            period,
            rounds: 1,
            before: None,
            after: None,
            file: None,
        }
    }

    /// Returns the change with this number and its time from the start, or `None` past the end. Change 0
    /// is at the start, and several can fall on one cycle.
    pub fn change(&self, number: u64) -> Option<(Span, Value)> {
        let length = self.shape.len();
        let (cycles, value) = match number.checked_sub(1) {
            None => {
                let first = || self.shape.change(0, self.period).1;
                (0.0, self.before.unwrap_or_else(first))
            }
            Some(index) => {
                let (round, index) = (index / length, index % length);
                let (offset, value) = match round < self.rounds {
                    true => self.shape.change(index, self.period),
                    false if (round, index) == (self.rounds, 0) => (0.0, self.after?),
                    false => return None,
                };
                (self.delay + round as f64 * self.period + offset, value)
            }
        };
        Some((Span(cycles.round() as u64), self.scale.apply(value)))
    }
}
