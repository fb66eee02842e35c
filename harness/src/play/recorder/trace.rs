//! Runs a bench with no input, and notes what every probe reads and what text comes.

use std::collections::BTreeMap;

use avrig_config::units::millis;
use avrig_engine::bench::{Bench, ResetKind};
use avrig_sim::{Instant, Span};

use super::probe::{Probe, Reading};
use crate::play::ports::{Arrival, take_arrivals};
use crate::play::{HISTORY_MS, OBSERVATION_DELAY_MS, SLICE_MS};

/// The silence after which text counts as complete, though no line has ended.
const PAUSE_MS: u64 = 50;
/// The most bytes of one line that are kept.
const MAX_TEXT_BYTES: usize = 200;

/// What a bench did over some time.
pub(super) struct Trace {
    /// The readings of each probe, in order of time.
    pub stretches: Vec<Vec<Stretch>>,
    /// The text of each log, by its index.
    pub texts: BTreeMap<usize, Vec<Text>>,
    /// How far the bench ran.
    pub end: Instant,
    /// The reset that ended the trace, if one did.
    pub reset: Option<ResetKind>,
}

/// The time from the first sample with some reading to the last.
pub(super) struct Stretch {
    pub from: Instant,
    pub to: Instant,
    pub reading: Option<Reading>,
}

/// A line, or other text up to a pause. It has no line end.
pub(super) struct Text {
    pub bytes: Vec<u8>,
    pub is_line: bool,
    /// When its last byte came.
    pub at: Instant,
}

impl Trace {
    /// Makes the trace of a bench that stays as it is for ever, and sends nothing.
    pub fn at_rest(bench: &Bench, probes: &[Probe]) -> Self {
        let stretch = |probe: &Probe| Stretch {
            from: Instant::ZERO,
            to: Instant::NEVER,
            reading: probe.read(bench, bench.now(), Span::ZERO),
        };
        Self {
            stretches: probes.iter().map(|probe| vec![stretch(probe)]).collect(),
            texts: BTreeMap::new(),
            end: Instant::NEVER,
            reset: None,
        }
    }

    /// Runs a bench to `until`, a reset or a crash. Samples are taken where slices begin. Text counts
    /// if it ends after `since`.
    pub fn of(bench: &mut Bench, probes: &[Probe], since: Instant, until: Instant) -> Self {
        let [slice, delay, history] =
            [SLICE_MS, OBSERVATION_DELAY_MS, HISTORY_MS].map(|ms| millis(ms, bench.clock()));
        let mut stretches: Vec<Vec<Stretch>> = probes.iter().map(|_| Vec::new()).collect();
        let (began, mut arrivals) = (bench.now(), take_arrivals(bench));
        while bench.now() < until && bench.pending_resets.is_empty() {
            let next = Instant((bench.now().0 / slice.0 + 1) * slice.0);
            if bench.step(next.min(until), bench.now() - history).is_err() {
                break;
            }
            arrivals.extend(take_arrivals(bench));
            if bench.now() == next && began + delay < next {
                for (probe, stretches) in probes.iter().zip(&mut stretches) {
                    add_sample(
                        stretches,
                        next - delay,
                        probe.read(bench, next - delay, slice),
                    );
                }
            }
        }
        let reset = bench.pending_resets.front();
        let end = reset.map_or(bench.now(), |reset| reset.at);
        let mut texts = split(&arrivals, end, millis(PAUSE_MS, bench.clock()));
        for texts in texts.values_mut() {
            texts.retain(|text| text.at > since && !text.bytes.is_empty());
        }
        Self {
            stretches,
            texts,
            end,
            reset: reset.map(|reset| reset.kind),
        }
    }
}

impl Stretch {
    /// Returns whether it has this reading.
    pub fn reads(&self, reading: Option<&Reading>) -> bool {
        match (&self.reading, reading) {
            (Some(own), Some(other)) => own.is_like(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

fn add_sample(stretches: &mut Vec<Stretch>, at: Instant, reading: Option<Reading>) {
    match stretches.last_mut() {
        Some(last) if last.reads(reading.as_ref()) => last.to = at,
        _ => stretches.push(Stretch {
            from: at,
            to: at,
            reading,
        }),
    }
}

/// Splits each log's bytes at line ends and at pauses. What may still go on at `end` is left out.
fn split(arrivals: &[Arrival], end: Instant, pause: Span) -> BTreeMap<usize, Vec<Text>> {
    let mut logs: BTreeMap<usize, Vec<(Instant, u8)>> = BTreeMap::new();
    for &(log, at, byte) in arrivals {
        logs.entry(log).or_default().push((at, byte));
    }
    let split = |bytes: Vec<(Instant, u8)>| {
        let mut begins_line = true;
        let pieces = bytes.chunk_by(|a, b| a.1 != b'\n' && b.0 - a.0 < pause);
        let texts = pieces.filter_map(|piece| {
            let &(at, last) = piece.last()?;
            let ends_line = last == b'\n';
            let is_line = std::mem::replace(&mut begins_line, ends_line) && ends_line;
            let mut bytes: Vec<u8> = piece.iter().map(|byte| byte.1).collect();
            while bytes.pop_if(|last| b"\r\n".contains(last)).is_some() {}
            let is_line = is_line && bytes.len() <= MAX_TEXT_BYTES;
            bytes.truncate(MAX_TEXT_BYTES);
            (ends_line || at + pause <= end).then_some(Text { bytes, is_line, at })
        });
        texts.collect()
    };
    logs.into_iter()
        .map(|(log, bytes)| (log, split(bytes)))
        .collect()
}
