//! Models persistence of vision, which turns what an LED emits into what a person sees.
//!
//! On each channel a short dark gap counts as lit, so PWM and scanning look steady, and a long one
//! is dark from its first edge. Channels that switch at nearly the same time switch as one, at the
//! last of their edges, so one colour hands over to the next with none in between. Both rules look
//! ahead, so what is seen is known a little later than it happens.

use avrig_config::units::millis;
use avrig_sim::{Frequency, Instant, Span};

use crate::drawing::Colour;
use crate::history::{Moment, Timeline};

/// The shortest dark gap that a person sees, in milliseconds.
pub const VISIBLE_GAP_MS: u64 = 20;
/// The time within which channels that switch are seen to switch as one.
const HANDOVER_MS: u64 = 1;

/// A set of channels that are lit. The default is the empty set.
pub(in crate::builtin) trait Channels: Copy + Default + PartialEq {
    fn includes(self, other: Self) -> bool;
    fn with(self, channels: Self, lit: bool) -> Self;
}

impl Channels for Colour {
    fn includes(self, other: Self) -> bool {
        self.includes(other)
    }

    fn with(self, channels: Self, lit: bool) -> Self {
        self.with(channels, lit)
    }
}

/// Each bit is a channel.
impl Channels for u8 {
    fn includes(self, other: Self) -> bool {
        self & other == other
    }

    fn with(self, channels: Self, lit: bool) -> Self {
        if lit {
            self | channels
        } else {
            self & !channels
        }
    }
}

/// An edge on one channel, not yet part of what is seen.
#[derive(Clone, Copy)]
struct Edge<C> {
    at: Instant,
    channel: C,
    lit: bool,
}

/// A filter that takes the edges of some channels, and records what a person sees of them.
#[derive(Clone)]
pub(in crate::builtin) struct PersistenceFilter<C = Colour> {
    pub visible_gap: Span,
    handover: Span,
    /// The undecided edges, in order of time. A falling edge is removed if its channel lights again
    /// soon.
    pending: Vec<Edge<C>>,
    pub seen: Timeline<C>,
}

impl<C: Channels> PersistenceFilter<C> {
    pub fn new(clock: Frequency, channels: usize) -> Self {
        Self {
            visible_gap: millis(VISIBLE_GAP_MS, clock),
            handover: if channels > 1 {
                millis(HANDOVER_MS, clock)
            } else {
                Span::ZERO
            },
            pending: Vec::new(),
            seen: Timeline::new(C::default()),
        }
    }

    /// Takes an edge on one channel.
    pub(crate) fn edge(&mut self, at: Instant, channel: C, lit: bool) {
        let short_gap = |edge: &Edge<C>| {
            lit && edge.channel == channel && !edge.lit && at - edge.at < self.visible_gap
        };
        match self.pending.iter().rposition(short_gap) {
            Some(gap) if gap + 1 == self.pending.len() => _ = self.pending.pop(),
            Some(gap) => _ = self.pending.remove(gap),
            None => self.pending.push(Edge { at, channel, lit }),
        }
    }

    /// Returns the first instant for which what is seen is undecided, if there is one in the past.
    pub fn undecided_from(&self) -> Option<Instant> {
        self.pending.first().map(|edge| edge.at)
    }

    /// Returns what is seen at `at`, taking any gap that is still open to be a short one.
    pub(crate) fn likely_at(&self, at: Instant) -> C {
        let rises = self.pending.iter().filter(|edge| edge.lit && edge.at <= at);
        rises.fold(self.seen.value_at(at), |seen, edge| {
            seen.with(edge.channel, true)
        })
    }

    /// Returns the pending edges that may belong to the same change as the oldest.
    fn oldest_change(&self) -> &[Edge<C>] {
        let end = self.undecided_from().unwrap_or_default() + self.handover;
        &self.pending[..self.pending.partition_point(|edge| edge.at <= end)]
    }

    /// Returns when the oldest change will be certain, unless another edge comes first.
    #[inline]
    pub(crate) fn next_decision(&self) -> Instant {
        let oldest = match self.pending[..] {
            [] => return Instant::NEVER,
            // This is the state of a steady PWM.
            [Edge { at, lit: false, .. }] => return at + self.visible_gap.max(self.handover),
            [Edge { at, .. }, ..] => at,
        };
        let falls = self.oldest_change().iter().filter(|edge| !edge.lit);
        falls
            .map(|edge| edge.at + self.visible_gap)
            .fold(oldest + self.handover, Instant::max)
    }

    /// Moves every change that is certain by now into `seen`.
    #[inline]
    pub(crate) fn decide(&mut self, moment: Moment) {
        while self.next_decision() <= moment.now {
            self.decide_oldest(moment);
        }
    }

    #[inline(never)]
    fn decide_oldest(&mut self, moment: Moment) {
        let (mut colour, mut switched) = (self.seen.latest(), C::default());
        let (mut count, mut at) = (0, moment.now);
        // A channel's second edge ends a flash, which is seen however short it is.
        for edge in self.oldest_change() {
            if switched.includes(edge.channel) {
                break;
            }
            switched = switched.with(edge.channel, true);
            colour = colour.with(edge.channel, edge.lit);
            (count, at) = (count + 1, edge.at);
        }
        self.pending.drain(..count);
        self.seen.record(at, colour, moment.keep_from);
    }
}
