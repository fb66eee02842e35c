//! Records each change of a part's drawing, at the instant at which the checks see it.
//!
//! A part can look different only from an instant at which it reacted. What it showed then may be
//! decided later, as with an LED's dark gap, so each such instant waits until the part can tell.

use std::collections::VecDeque;

use avrig_config::units::millis;
use avrig_parts::drawing::Widget;
use avrig_parts::stage::{RenderState, Stage};
use avrig_parts::{Parts, Redraw, View};
use avrig_sim::{Frequency, Instant, Span};

use super::track::{TrackId, TrackKind, Tracks};

/// How often the parts that wait are asked again, even if they have not reacted.
const REVIEW_MS: u64 = 1;

/// Follows the parts on a stage.
pub(super) struct Drawings {
    /// The follower of each part of the rig that is drawn.
    followers: Vec<Option<Follower>>,
    review_interval: Span,
    next_review: Instant,
    /// The bench's instant when the latest step began, and the number of that step.
    pub latest_step: (Instant, u64),
}

struct Follower {
    track: TrackId,
    shown: RenderState,
    shown_since: Instant,
    /// The instants at which the part reacted, and for which it is not drawn yet. Each has the number of
    /// the step that began in that cycle, or 0.
    waiting: VecDeque<(Instant, u64)>,
}

impl Drawings {
    /// Adds a track for each part of a stage, which begins as in `first`.
    pub fn new(stage: &Stage, first: &[RenderState], view: View<'_>, tracks: &mut Tracks) -> Self {
        let mut followers: Vec<_> = (0..view.parts.len()).map(|_| None).collect();
        for (index, shown) in stage.indices().zip(first) {
            followers[index] = Some(Follower {
                track: tracks.add(TrackKind::Part, view.parts.name(index), ""),
                shown: shown.clone(),
                shown_since: Instant::NEVER,
                waiting: VecDeque::new(),
            });
        }
        Self {
            followers,
            review_interval: millis(REVIEW_MS, view.clock),
            next_review: Instant::ZERO,
            latest_step: (Instant::ZERO, 0),
        }
    }

    /// Takes the parts that reacted at `at`, and draws what is decided if nothing more happens up to `now`.
    pub fn catch_up(
        &mut self,
        parts: &mut Parts,
        (at, now): (Instant, Instant),
        clock: Frequency,
        tracks: &mut Tracks,
    ) {
        let (began, number) = self.latest_step;
        let step = if began == at { number } else { 0 };
        while let Some(index) = parts.pop_reacted() {
            if let Some(follower) = &mut self.followers[index] {
                follower.waiting.push_back((at, step));
                follower.draw_decided(index, View { parts, now, clock }, false, tracks);
            }
        }
        if now >= self.next_review {
            self.next_review = now + self.review_interval;
            self.review(View { parts, now, clock }, false, tracks);
        }
    }

    /// Asks every part that waits. At the end of a run, what is undecided is drawn as it is likely to be.
    pub fn review(&mut self, view: View<'_>, is_last: bool, tracks: &mut Tracks) {
        for (index, follower) in self.followers.iter_mut().enumerate() {
            if let Some(follower) = follower {
                follower.draw_decided(index, view, is_last, tracks);
            }
        }
    }
}

impl Follower {
    fn draw_decided(&mut self, index: usize, view: View<'_>, is_last: bool, tracks: &mut Tracks) {
        let part = view.parts.part(index);
        while let Some(&(at, step)) = self.waiting.front() {
            let drawn = match part.redraw(view, at) {
                Redraw::Pending if !is_last => return,
                Redraw::Pending => Some(part.draw(view.parts, at)),
                Redraw::As(instant) => Some(part.draw(view.parts, instant)),
                // A change that is undone within its cycle leaves nothing in the part's history.
                Redraw::Needless => (self.shown_since == at).then(|| part.draw(view.parts, at)),
            };
            self.waiting.pop_front();
            if let Some(drawn) = drawn.filter(|drawn| !looks_alike(drawn, &self.shown)) {
                tracks.push_json(self.track, at, &[step], &drawn);
                (self.shown, self.shown_since) = (drawn, at);
            }
        }
    }
}

/// Returns whether two drawings differ by no more than the jitter that interrupts give a dimmed lamp.
fn looks_alike(one: &[Widget], other: &[Widget]) -> bool {
    let is_near = |(&a, &b): (&u8, &u8)| (a == 0) == (b == 0) && a.abs_diff(b) <= 1 + a / 64;
    match (one, other) {
        ([Widget::Lamp { light: a, .. }], [Widget::Lamp { light: b, .. }]) => {
            a.iter().zip(b).all(is_near)
        }
        _ => one == other,
    }
}
