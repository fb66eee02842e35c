//! Detects bit-angle modulation, whose period has several pulses. Any one of them says little of
//! the brightness, so once the same pulses have come twice, the whole pattern counts as the period.

use avrig_sim::{Instant, Span};

use crate::drawing::Colour;
use crate::history::Timeline;

/// The most intervals in one period: twelve bits, lit and dark in turn.
const MAX_INTERVALS: usize = 12;

/// The repeating pattern of pulses around an instant.
pub(super) enum Pattern {
    /// There is no pattern, or it has only one pulse.
    Plain,
    /// Undecided until the present interval ends, or this instant comes.
    Pending(Instant),
    /// The pattern is lit for this share of the time, and goes on at least until `until`.
    Modulated { share: f64, until: Instant },
}

/// Returns the pattern that the lit or dark interval at `at` belongs to.
pub(super) fn pattern_at(
    emitted: &Timeline<Colour>,
    at: Instant,
    unknown_from: Instant,
    visible_gap: Span,
) -> Pattern {
    let is_lit = emitted.value_at(at).is_lit();
    // Find the starts of that interval and of those before it, latest first.
    let (mut starts, mut count) = ([at; 2 * MAX_INTERVALS + 2], 0_usize);
    let recent = emitted.back_from(at).scan(at, |later, change| {
        (at - std::mem::replace(later, change.0) <= visible_gap * 2).then_some(change)
    });
    for (changed, colour) in recent {
        count += usize::from(colour.is_lit() != (is_lit == count.is_multiple_of(2)));
        match starts.get_mut(count) {
            Some(start) => *start = changed,
            None => break,
        }
    }
    // The oldest interval may have begun earlier than the record shows.
    let whole = count.saturating_sub(1);
    let length = |index: usize| (starts[index] - starts[index + 1]).0;
    let period = |intervals: usize| (starts[0] - starts[intervals]).0;
    // Interrupts make the shortest pulses jitter by much of their length.
    let slack = |index: usize, intervals: usize| length(index) / 16 + period(intervals) / 128;
    let repeats = |&intervals: &usize| {
        (0..intervals).all(|index| {
            length(index).abs_diff(length(index + intervals)) <= slack(index, intervals)
        })
    };
    let Some(intervals @ 4..) = (2..=(whole / 2).min(MAX_INTERVALS))
        .step_by(2)
        .find(repeats)
    else {
        return Pattern::Plain;
    };

    let (due, slack) = (
        starts[0] + Span(length(intervals - 1)),
        Span(slack(intervals - 1, intervals)),
    );
    match emitted.after(at).find(|change| change.1.is_lit() != is_lit) {
        Some((until, _)) if (due - slack..=due + slack).contains(&until) => {
            let lit: u64 = (usize::from(is_lit)..intervals)
                .step_by(2)
                .map(length)
                .sum();
            Pattern::Modulated {
                share: lit as f64 / period(intervals) as f64,
                until,
            }
        }
        None if unknown_from <= due + slack => Pattern::Pending(due + slack),
        _ => Pattern::Plain,
    }
}
