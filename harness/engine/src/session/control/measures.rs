//! Reports measures that passed although they had nothing to judge, or had not seen all of it.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::units;
use avrig_config::warning::{Warning, WarningKind};
use avrig_sim::Span;

use crate::condition::{Condition, ConditionMonitor};
use crate::session::Session;

/// How long a pin is watched for one pulse too many, unless its pulses are slower.
const LOOK_AHEAD_MS: u64 = 100;

impl Session {
    /// Warns of each `never` on a measure that has had no reading.
    pub(in crate::session) fn check_that_nevers_were_measured(&mut self) {
        let nevers = self.state.nevers.iter();
        for monitor in nevers
            .map(|never| never.monitor.clone())
            .collect::<Vec<_>>()
        {
            self.check_that_edges_came(&monitor, monitor.condition.place.as_ref());
        }
    }

    /// Warns if a condition has been watched up to now, and one of its measures has had no reading meanwhile.
    pub(crate) fn check_that_edges_came(
        &mut self,
        monitor: &ConditionMonitor,
        place: Option<&Place>,
    ) {
        for (subject, measure) in monitor.measures() {
            if measure.is_unmeasured_since(&self.bench, monitor.began) {
                let diagnostic = Diagnostic::new(format!(
                    "nothing was measured on `{subject}` while this was checked"
                ))
                .at(place)
                .note("firmware that leaves the pin alone would pass")
                .help("check it while the edges come, or leave this check out");
                self.warn_of_check(
                    Warning::new(WarningKind::NothingMeasured, diagnostic).about(subject),
                );
            }
        }
    }

    /// Warns if a count that has just been met goes on past its limit. A copy of the session finds that out,
    /// so that the next step begins no later for it.
    pub(crate) fn check_that_counts_stay(&mut self, condition: &Condition, place: Option<&Place>) {
        let at = self.state.instant;
        for (subject, measure) in condition.measures() {
            let Some((is_exceeded, max)) = measure.excess() else {
                continue;
            };
            let two_periods = Span(2 * (at - self.bench.gauges.began).0 / max.max(1));
            let last = at + two_periods.max(units::millis(LOOK_AHEAD_MS, self.bench.clock()));
            let next = self.look_ahead(|ahead| ahead.scan(at, last, true, &is_exceeded).ok()?);
            if let Some(next) = next.flatten() {
                let diagnostic =
                    Diagnostic::new(format!("`{subject}` had that many pulses only in passing"))
                        .at(place)
                        .note(format!(
                            "one too many came {} later",
                            self.show_span(next - at)
                        ))
                        .help("add `for`, so that the count must stay, or give only a `min`");
                self.warn_of_check(
                    Warning::new(WarningKind::SeenInPassing, diagnostic).about(subject),
                );
            }
        }
    }
}
