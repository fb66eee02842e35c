//! Folds edges into counts, widths, delays and mean periods. Each state has a fixed size.

use avrig_sim::{Instant, Level, Pin, PinSet, Span};

/// The result of one measurement.
#[derive(Clone, Copy, PartialEq)]
pub struct Reading {
    /// The edge that completed it.
    pub at: Instant,
    /// The width, the delay or the mean period.
    pub cycles: f64,
    /// Whether no input has come since.
    pub is_current: bool,
}

impl Reading {
    fn new(at: Instant, cycles: f64) -> Option<Self> {
        Some(Self {
            at,
            cycles,
            is_current: true,
        })
    }

    fn outdated(self) -> Self {
        Self {
            is_current: false,
            ..self
        }
    }
}

/// What a gauge knows at one instant.
pub trait State: Copy + PartialEq + Default {
    /// Returns the state after an input, from which counts and readings begin anew.
    fn restarted(self) -> Self;
}

/// A measurement that depends on more than the name of one pin.
pub trait Gauge: Copy + PartialEq {
    type State: State;

    fn pins(self) -> PinSet;

    /// Returns whether each input begins it anew.
    fn restarts(self) -> bool {
        true
    }

    /// Follows the edges of one instant. `pulses` gives the state of a pin after them.
    fn after(self, state: Self::State, now: Instant, pulses: impl Fn(Pin) -> Pulses)
    -> Self::State;
}

/// The pulses on one pin.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pulses {
    /// The last logic level. It stands while the pin floats or is between the thresholds.
    is_high: Option<bool>,
    /// The edge that led to that level, unless the pin has floated since.
    edge: Option<Instant>,
    /// The low pulses, and the high ones.
    tallies: [Tally; 2],
}

/// The pulses of one level that began since the last input.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub begun: u64,
    pub ended: u64,
    pub shortest: Span,
    pub longest: Span,
    /// The width of the last pulse that ended, whenever that began.
    pub latest: Option<Reading>,
}

impl Tally {
    fn end(&mut self, now: Instant, width: Span) {
        self.latest = Reading::new(now, width.0 as f64);
        if self.ended < self.begun {
            self.shortest = if self.ended == 0 {
                width
            } else {
                self.shortest.min(width)
            };
            self.longest = self.longest.max(width);
            self.ended += 1;
        }
    }
}

impl State for Pulses {
    fn restarted(self) -> Self {
        let restart = |tally: Tally| Tally {
            latest: tally.latest.map(Reading::outdated),
            ..Tally::default()
        };
        Self {
            tallies: self.tallies.map(restart),
            ..self
        }
    }
}

impl Pulses {
    /// Follows a change of level. A pin's first level is an edge only if the scenario `is_driving` it.
    pub(super) fn after(mut self, now: Instant, level: Level, is_driving: bool) -> Self {
        match level.logic() {
            None if level == Level::Floating => self.edge = None,
            Some(high) if self.is_high != Some(high) => {
                if let Some(began) = self.edge {
                    self.tallies[usize::from(!high)].end(now, now - began);
                }
                self.edge = (self.is_high.is_some() || is_driving).then_some(now);
                self.tallies[usize::from(high)].begun += u64::from(self.edge.is_some());
                self.is_high = Some(high);
            }
            _ => {}
        }
        self
    }

    /// Returns the level that the pin went to at this very instant, if that was an edge.
    pub fn edge_at(&self, at: Instant) -> Option<bool> {
        self.is_high.filter(|_| self.edge == Some(at))
    }

    pub fn tally(&self, high: bool) -> Tally {
        self.tallies[usize::from(high)]
    }

    /// Returns when the pulse of this level began that is under way.
    pub fn open_since(&self, high: bool) -> Option<Instant> {
        self.edge.filter(|_| self.is_high == Some(high))
    }
}

/// Counts the pulses that begin from an instant on, whatever inputs come.
#[derive(Clone, Copy, PartialEq)]
pub struct CountGauge {
    pub pin: Pin,
    pub from: Instant,
}

impl Gauge for CountGauge {
    type State = Pulses;

    fn pins(self) -> PinSet {
        self.pin.into()
    }

    fn restarts(self) -> bool {
        false
    }

    fn after(self, before: Pulses, now: Instant, pulses: impl Fn(Pin) -> Pulses) -> Pulses {
        let (pulses, mut tallies) = (pulses(self.pin), before.tallies);
        if let Some(high) = pulses.edge_at(now).filter(|_| now >= self.from) {
            if let Some(began) = before.edge {
                tallies[usize::from(!high)].end(now, now - began);
            }
            tallies[usize::from(high)].begun += 1;
        }
        Pulses { tallies, ..pulses }
    }
}

/// The edges of a pin that lead to a level, or to either.
#[derive(Clone, Copy, PartialEq)]
pub struct Edges(pub Pin, pub Option<bool>);

/// Measures the time from an edge on one pin to the next on another.
#[derive(Clone, Copy, PartialEq)]
pub struct DelayGauge {
    pub from: Edges,
    pub to: Edges,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Delay {
    /// The first and the last of the edges that have had no answer yet.
    pub unanswered: Option<[Instant; 2]>,
    pub latest: Option<Reading>,
}

impl State for Delay {
    fn restarted(self) -> Self {
        Self {
            latest: self.latest.map(Reading::outdated),
            ..self
        }
    }
}

impl Gauge for DelayGauge {
    type State = Delay;

    fn pins(self) -> PinSet {
        [self.from.0, self.to.0].into_iter().collect()
    }

    fn after(self, mut delay: Delay, now: Instant, pulses: impl Fn(Pin) -> Pulses) -> Delay {
        let edge = |pin| pulses(pin).edge_at(now);
        let came = |Edges(pin, wanted)| edge(pin).is_some_and(|high| wanted != Some(!high));
        if came(self.from) {
            delay.unanswered = Some([delay.unanswered.map_or(now, |edges| edges[0]), now]);
        }
        if let Some([_, last]) = delay.unanswered.take_if(|_| came(self.to)) {
            delay.latest = Reading::new(now, (now - last).0 as f64);
        }
        delay
    }
}

/// Measures the mean period as a reciprocal counter does. A gate opens at a rising edge, and closes at the
/// first that is at least `over` later, where the next one opens.
#[derive(Clone, Copy, PartialEq)]
pub struct PeriodGauge {
    pub pin: Pin,
    pub over: Span,
    /// The instant from which it measures whatever inputs come. Without one, each input begins it anew.
    pub from: Option<Instant>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Gate {
    /// The first and the last edge in the gate.
    edges: Option<[Instant; 2]>,
    periods: u64,
    /// The longest period in this gate, and in the one before.
    longest: [Span; 2],
    pub latest: Option<Reading>,
}

impl Gate {
    /// Returns the instant from which the signal counts as stopped, unless another edge comes.
    pub fn stops_at(&self) -> Instant {
        let last = self.edges.map_or(Instant::ZERO, |edges| edges[1]);
        last + self.longest[1] * 2
    }
}

impl State for Gate {
    fn restarted(self) -> Self {
        Self {
            latest: self.latest.map(Reading::outdated),
            ..Self::default()
        }
    }
}

impl Gauge for PeriodGauge {
    type State = Gate;

    fn pins(self) -> PinSet {
        self.pin.into()
    }

    fn restarts(self) -> bool {
        self.from.is_none()
    }

    fn after(self, mut gate: Gate, now: Instant, pulses: impl Fn(Pin) -> Pulses) -> Gate {
        if pulses(self.pin).edge_at(now) != Some(true) || Some(now) < self.from {
            return gate;
        }
        let [first, last] = gate.edges.unwrap_or([now; 2]);
        gate.periods += u64::from(now > last);
        gate.longest[0] = gate.longest[0].max(now - last);
        gate.edges = Some([first, now]);
        if now - first < self.over {
            return gate;
        }
        Gate {
            edges: Some([now; 2]),
            periods: 0,
            longest: [Span::ZERO, gate.longest[0]],
            latest: Reading::new(now, (now - first).0 as f64 / gate.periods as f64),
        }
    }
}
