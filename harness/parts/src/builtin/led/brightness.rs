//! Estimates how bright an LED on pins looks, from the share of the time for which each channel is
//! lit.

use avrig_sim::{Instant, Span};

use crate::drawing::Colour;
use crate::history::Timeline;

/// The most pulses in one period, as bit-angle modulation of twelve bits has.
const MAX_PULSES: usize = 6;
/// The most by which the periods of plain PWM differ while its duty changes, as a factor.
const MAX_STRETCH: u64 = 3;
/// The most changes that are looked at on either side of an instant.
const MAX_CHANGES: usize = 120;

/// Returns the brightness of a channel that is seen to be lit at `at`, from 1 to 255.
///
/// Like a check, it measures the period that `at` lies in. While that is not over, it takes the one before.
pub(super) fn of_channel(
    emitted: &Timeline<Colour>,
    channel: Colour,
    at: Instant,
    visible_gap: Span,
) -> u8 {
    let Some(pulses) = Pulses::around(emitted, channel, at, visible_gap) else {
        return u8::MAX;
    };
    let edges = &pulses.edges;
    let (count, rise) = ((edges.len() - 1) / 2, |pulse: usize| edges[2 * pulse]);
    let present = (pulses.latest / 2).min(count - 1);
    // Bit-angle modulation has several pulses in a period, so find the fewest that take as long as
    // their neighbours.
    let repeats = |first: usize, length: usize| {
        first + 2 * length <= count && {
            let [start, middle, end] = [0, 1, 2].map(|period| rise(first + period * length));
            (middle - start).0.abs_diff((end - middle).0) <= (middle - start).0 / 100
        }
    };
    let period = (1..=MAX_PULSES).find_map(|length| match (present + 1).checked_sub(2 * length) {
        _ if repeats(present, length) => Some(present..present + length),
        Some(first) if repeats(first, length) => Some(first + length..present + 1),
        _ => None,
    });
    // A change of duty can move the rises, but far less than the bits of such a modulation do.
    let lengths = || (0..count).map(|pulse| (rise(pulse + 1) - rise(pulse)).0);
    let is_plain = lengths().max() <= lengths().min().map(|least| least * MAX_STRETCH);
    let halves = match period {
        Some(period) => 2 * period.start..2 * period.end,
        None if is_plain => {
            let first = pulses.latest.min(edges.len() - 3);
            first..first + 2
        }
        None => 0..2 * count,
    };
    let whole = edges[halves.end] - edges[halves.start];
    let lit: u64 = (halves.filter(|half| half.is_multiple_of(2)))
        .map(|half| (edges[half + 1] - edges[half]).0)
        .sum();
    ((255.0 * lit as f64 / whole.0 as f64).round() as u8).max(1)
}

/// A train of at least one whole pulse, in which no lit or dark interval is long enough to be seen.
struct Pulses {
    /// The edges in order of time, from a rise on.
    edges: Vec<Instant>,
    /// The index of the latest edge up to the instant in question.
    latest: usize,
}

impl Pulses {
    /// Returns the train that `at` lies in, or `None` if the channel is steady then.
    fn around(emitted: &Timeline<Colour>, channel: Colour, at: Instant, gap: Span) -> Option<Self> {
        let is_lit = emitted.value_at(at).includes(channel);
        let (mut edges, mut phase, mut later) = (Vec::new(), is_lit, at);
        for (changed, colour) in emitted.back_from(at).take(MAX_CHANGES) {
            let last = edges.last().copied().unwrap_or(at);
            if last - later >= gap || edges.len() > 4 * MAX_PULSES + 1 {
                break;
            }
            if colour.includes(channel) != phase {
                edges.push(later);
                phase = !phase;
            }
            later = changed;
        }
        let mut last = *edges.first()?;
        // `phase` is now the level before the oldest edge.
        edges.truncate(edges.len() - usize::from(phase));
        edges.reverse();
        let past = edges.len();

        phase = is_lit;
        for (changed, colour) in emitted.after(at).take(MAX_CHANGES) {
            if changed - last >= gap || edges.len() > past + 4 * MAX_PULSES {
                break;
            }
            if colour.includes(channel) != phase {
                (phase, last) = (!phase, changed);
                edges.extend((phase || !edges.is_empty()).then_some(changed));
            }
        }
        let stays_lit = is_lit && edges.len() == past && emitted.after(last + gap).next().is_some();
        (edges.len() > 2 && !stays_lit).then(|| Self {
            latest: past.saturating_sub(1),
            edges,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the brightness at each instant, of a light with these lit and dark intervals from cycle 5000 on.
    fn brightness<const N: usize>(intervals: &[u64], instants: [u64; N]) -> [u8; N] {
        let (mut emitted, mut at) = (Timeline::new(Colour::DARK), Instant(5000));
        for (index, &length) in intervals.iter().chain(&[0]).enumerate() {
            emitted.record(at, [Colour::WHITE, Colour::DARK][index % 2], Instant::ZERO);
            at += Span(length);
        }
        instants.map(|at| of_channel(&emitted, Colour::CHANNELS[0], Instant(at), Span(2000)))
    }

    #[test]
    fn a_duty_shows_from_its_first_period_to_its_last() {
        let intervals = [[20, 80].repeat(5), [80, 20].repeat(5), vec![3000]].concat();
        assert_eq!(
            brightness(&intervals, [5000, 5050, 5499, 5500, 5999, 6000]),
            [51, 51, 51, 204, 204, 255]
        );
    }

    #[test]
    fn phase_correct_pwm_shows_each_period_though_its_rises_move() {
        let intervals = [20, 80, 20, 52, 76, 24, 76];
        assert_eq!(brightness(&intervals, [5000, 5172, 5248]), [51, 194, 194]);
    }

    #[test]
    fn a_light_whose_first_period_is_not_over_is_lit() {
        assert_eq!(brightness(&[20], [5010, 5050]), [255, 255]);
    }

    #[test]
    fn bit_angle_modulation_is_steady() {
        // The bits of 0b0100_0101 last 1, 2, 4 and so on.
        let intervals = [1, 2, 4, 56, 64, 128].repeat(6);
        assert_eq!(brightness(&intervals, [5000, 5300, 5700, 6500]), [69; 4]);
    }
}
