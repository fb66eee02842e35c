//! Models what a person sees of one digit.
//!
//! A scan that moves on to the next digit a moment before it changes the segments lights them
//! faintly there. Such a ghost is a flash far shorter than the others, and is not seen.

use std::collections::VecDeque;

use avrig_config::units::millis;
use avrig_sim::{Frequency, Instant, Span};

use crate::builtin::led::{PersistenceFilter, VISIBLE_GAP_MS};
use crate::history::{Moment, Timeline};
use crate::timing::micros;

/// The ratio of the longest recent flash to the longest flash that is a ghost.
const GHOST_RATIO: u64 = 8;
/// The length from which a flash is never a ghost.
const MAX_GHOST_MICROS: u64 = 250;

/// The threshold that tells ghosts from real flashes. It follows the latest flashes on all digits
/// of a display.
#[derive(Clone)]
pub(super) struct GhostThreshold {
    max_ghost: Span,
    window: Span,
    /// The end and the length of the longest recent flash.
    longest: Option<(Instant, Span)>,
}

impl GhostThreshold {
    pub fn new(clock: Frequency) -> Self {
        Self {
            max_ghost: micros(MAX_GHOST_MICROS, clock),
            window: millis(VISIBLE_GAP_MS, clock),
            longest: None,
        }
    }

    fn longest_at(&self, now: Instant) -> Option<Span> {
        self.longest
            .filter(|&(ended, _)| now - ended < self.window)
            .map(|flash| flash.1)
    }

    /// Takes note of a flash that ends now.
    fn note_flash(&mut self, now: Instant, length: Span) {
        // A flash nearly as long as the longest replaces it, so that it never expires in favour of
        // a ghost.
        if self
            .longest_at(now)
            .is_none_or(|longest| length * 2 >= longest)
        {
            self.longest = Some((now, length));
        }
    }

    /// Returns how long a flash that starts now must last to be no ghost.
    fn min_visible(&self, now: Instant) -> Span {
        self.longest_at(now).map_or(self.max_ghost, |longest| {
            Span(longest.0 / GHOST_RATIO).min(self.max_ghost)
        })
    }
}

#[derive(Clone, Copy)]
struct Edge {
    at: Instant,
    segment: u8,
    lit: bool,
    /// The instant from which the edge is known to be no part of a ghost.
    confirmed_at: Instant,
}

#[derive(Clone)]
pub(super) struct Digit {
    emitted: u8,
    lit_since: [Instant; 8],
    /// The edges that have not reached `persistence`, in order of time. Each waits until it and
    /// all before it are confirmed.
    unconfirmed: VecDeque<Edge>,
    persistence: PersistenceFilter<u8>,
}

impl Digit {
    pub fn new(clock: Frequency) -> Self {
        Self {
            emitted: 0,
            lit_since: [Instant::ZERO; 8],
            unconfirmed: VecDeque::new(),
            persistence: PersistenceFilter::new(clock, 8),
        }
    }

    /// Returns the history of the segments that are seen. It is complete only before
    /// [`Digit::undecided_from`].
    pub fn seen(&self) -> &Timeline<u8> {
        &self.persistence.seen
    }

    pub(crate) fn likely_at(&self, at: Instant) -> u8 {
        self.persistence.likely_at(at)
    }

    pub fn undecided_from(&self) -> Instant {
        let unconfirmed = self.unconfirmed.front().map(|edge| edge.at);
        self.persistence
            .undecided_from()
            .or(unconfirmed)
            .unwrap_or(Instant::NEVER)
    }

    pub fn next_wake(&self) -> Instant {
        self.unconfirmed.front().map_or_else(
            || self.persistence.next_decision(),
            |edge| edge.confirmed_at,
        )
    }

    /// Sets the segments that are lit from now on.
    pub(crate) fn emit(
        &mut self,
        segments: u8,
        ghost_threshold: &mut GhostThreshold,
        moment: Moment,
    ) {
        let now = moment.now;
        let changed = std::mem::replace(&mut self.emitted, segments) ^ segments;
        for bit in (0..8).filter(|bit| changed >> bit & 1 != 0) {
            let (segment, lit) = (1 << bit, segments >> bit & 1 != 0);
            let mut edge = Edge {
                at: now,
                segment,
                lit,
                confirmed_at: now,
            };
            if lit {
                self.lit_since[bit] = now;
                edge.confirmed_at = now + ghost_threshold.min_visible(now);
            } else {
                ghost_threshold.note_flash(now, now - self.lit_since[bit]);
                let is_ghost = |rise: &Edge| rise.segment == segment && rise.confirmed_at > now;
                if let Some(ghost) = self.unconfirmed.iter().rposition(is_ghost) {
                    self.unconfirmed.remove(ghost);
                    continue;
                }
            }
            self.unconfirmed.push_back(edge);
        }
        while let Some(edge) = self
            .unconfirmed
            .pop_front_if(|edge| edge.confirmed_at <= now)
        {
            self.persistence.edge(edge.at, edge.segment, edge.lit);
        }
        let now = self
            .unconfirmed
            .front()
            .map_or(now, |edge| edge.at - Span::CYCLE);
        self.persistence.decide(Moment { now, ..moment });
    }
}
