//! Tells the pictures that a display is meant to show from those that it passes through while it
//! is being written.

use std::collections::VecDeque;
use std::ops::Range;

use avrig_sim::{Instant, Span};

use super::{Moment, Probe};

/// The recent redraws of a display. A redraw is a run of writes that move on through its memory
/// without a pause.
#[derive(Clone)]
pub(crate) struct Redraws {
    /// The time without a write that ends a redraw.
    pub pause: Span,
    /// The first and the last write of each.
    spans: VecDeque<Range<Instant>>,
    /// Where the last write began, in reading order.
    position: usize,
}

impl Redraws {
    pub fn new(pause: Span) -> Self {
        Self {
            pause,
            spans: VecDeque::new(),
            position: 0,
        }
    }

    /// Notes a write that shows from now on, and that began at `position`.
    pub fn note_write(&mut self, position: usize, Moment { now, keep_from }: Moment) {
        let moves_on = position > std::mem::replace(&mut self.position, position);
        match self.spans.back_mut() {
            Some(last) if moves_on && now - last.end < self.pause => last.end = now,
            _ => self.spans.push_back(now..now),
        }
        while self.spans.len() > 1
            && self
                .spans
                .pop_front_if(|span| span.end < keep_from)
                .is_some()
        {}
    }

    /// Ends the present redraw, as clearing the display does.
    pub fn end(&mut self) {
        self.position = usize::MAX;
    }

    /// Tests as `probe` does, but a match within a redraw counts only if it lasts to its end.
    pub fn probe_settled(
        &self,
        unknown_from: Instant,
        at: Instant,
        probe: impl Fn(Instant) -> Probe,
    ) -> Probe {
        let index = self.spans.partition_point(|span| span.end < at);
        let Some(span) = self.spans.get(index).filter(|span| span.start <= at) else {
            return probe(at);
        };
        let is_over = index + 1 < self.spans.len() || unknown_from > span.end + self.pause;
        match Probe::lasting(at, span.end - at, unknown_from, probe) {
            Probe::Known { holds: true, .. } if !is_over => Probe::Pending(span.end + self.pause),
            decided => decided,
        }
    }
}
