//! Judges the measures of a `never` entry, which inputs do not restart.

use avrig_parts::history::Probe;
use avrig_sim::{Instant, Pin, Span};

use super::{Measure, Question};
use crate::bench::Bench;

impl Measure {
    /// Makes a measure that is being followed count from `at` on, whatever inputs come.
    pub(in crate::condition) fn start_at(&mut self, bench: &mut Bench, at: Instant) {
        // An edge that is already there belongs to the step before, which may have waited for it.
        let start = |pin: Pin| match bench.gauges.pulses(pin).value_at(at).edge_at(at) {
            Some(_) => at + Span::CYCLE,
            None => at,
        };
        match self {
            Self::Count { pin, from, .. } => *from = Some(start(*pin)),
            Self::Period(gauge, _) => gauge.from = Some(start(gauge.pin)),
            Self::Width { .. } | Self::Delay(..) => {}
        }
        self.follow(bench);
    }
}

/// Tests whether one of the measures is read right at `at`, while the latest readings of the others are right
/// too. Several are seldom read at one instant.
pub(in crate::condition) fn probe_forbidden(
    measures: &[Measure],
    bench: &Bench,
    at: Instant,
) -> Option<Probe> {
    let each = measures.iter().map(|measure| {
        let new = measure.probe(bench, at, Question::New);
        (new, new.or(measure.probe(bench, at, Question::Latest)))
    });
    let (any_new, all_right) = each.reduce(|a, b| (a.0.or(b.0), a.1.and(b.1)))?;
    Some(any_new.and(all_right))
}
