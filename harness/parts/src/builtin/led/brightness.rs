//! Estimates how bright an LED on pins looks, from the share of the time for which each channel is
//! lit.

use avrig_sim::{Instant, Span};

use crate::drawing::Colour;
use crate::history::Timeline;

/// Returns a channel's brightness at `at`, from 0 to 255.
///
/// It averages as many whole periods as lie within two visible gaps before `at`, so that steady PWM
/// gives a steady figure.
pub(super) fn of_channel(
    emitted: &Timeline<Colour>,
    channel: Colour,
    at: Instant,
    visible_gap: Span,
) -> u8 {
    let is_lit = emitted.value_at(at).includes(channel);
    let steady = if is_lit { u8::MAX } else { 0 };
    // Find the starts of the lit and dark intervals, latest first.
    let (mut starts, mut phase) = (vec![at], is_lit);
    for (changed, colour) in emitted
        .back_from(at)
        .take_while(|change| at - change.0 <= visible_gap * 2)
    {
        if colour.includes(channel) != phase {
            phase = !phase;
            starts.push(changed);
        }
        let last = starts.len() - 1;
        starts[last] = changed;
    }
    let lengths = std::iter::once(&at)
        .chain(&starts)
        .zip(&starts)
        .map(|(&end, &start)| end - start);
    let lengths: Vec<u64> = lengths
        .take_while(|&length| length < visible_gap)
        .map(|length| length.0)
        .collect();
    // The latest interval is not over, and the oldest may have begun before the record.
    let whole = lengths
        .get(1..lengths.len().min(starts.len() - 1))
        .unwrap_or_default();
    if whole.len() < 2 {
        return steady;
    }
    // Bit-angle modulation has several pulses in a period, which ends where the first two intervals
    // recur.
    let is_alike = |a: u64, b: u64| a.abs_diff(b) <= a / 16;
    let recurs =
        |&count: &usize| is_alike(whole[0], whole[count]) && is_alike(whole[1], whole[count + 1]);
    let count = (2..whole.len() - 1)
        .step_by(2)
        .rfind(recurs)
        .unwrap_or(whole.len() / 2 * 2);
    let lit: u64 = whole[..count]
        .iter()
        .skip(usize::from(is_lit))
        .step_by(2)
        .sum();
    let share = lit as f64 / whole[..count].iter().sum::<u64>() as f64;
    ((share * 255.0).round() as u8).max(1)
}
