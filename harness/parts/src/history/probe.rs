//! The answer to "does this hold at that instant?", which may be "too early to say".

use avrig_sim::Instant;

use super::Timeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The answer stays the same at least until just before `until`.
    Known { holds: bool, until: Instant },
    /// The bench must run on: to its next event, or to this instant if nothing happens.
    Pending(Instant),
}

impl Probe {
    /// Waits for an event that is sure to come, such as an LED making up its mind.
    pub(crate) const AWAITING_EVENT: Self = Self::Pending(Instant::NEVER);

    /// Tests the value of a signal that is known before `unknown_from`.
    pub fn of<T: Copy + PartialEq>(
        timeline: &Timeline<T>,
        at: Instant,
        unknown_from: Instant,
        test: impl FnOnce(T) -> bool,
    ) -> Self {
        if at >= unknown_from {
            return Self::AWAITING_EVENT;
        }
        let (value, changes) = timeline.value_and_next_change(at);
        Self::Known {
            holds: test(value),
            until: changes.min(unknown_from),
        }
    }

    /// ValueType from `start` on for good, if that is known to have come.
    pub fn from_then_on(start: Option<Instant>, at: Instant, unknown_from: Instant) -> Self {
        let holds = start.is_some_and(|start| start <= at);
        let until = if holds {
            unknown_from
        } else {
            start.unwrap_or(unknown_from)
        };
        Self::Known { holds, until }
    }

    /// One that is known to fail settles it, whatever the other turns out to be.
    pub fn and(self, other: Self) -> Self {
        use Probe::{Known, Pending};
        match (self, other) {
            (
                Known {
                    holds: false,
                    until: a,
                },
                Known {
                    holds: false,
                    until: b,
                },
            ) => Known {
                holds: false,
                until: a.max(b),
            },
            (fails @ Known { holds: false, .. }, _) | (_, fails @ Known { holds: false, .. }) => {
                fails
            }
            (Known { until: a, .. }, Known { until: b, .. }) => Known {
                holds: true,
                until: a.min(b),
            },
            (Pending(a), Pending(b)) => Pending(a.min(b)),
            (pending @ Pending(_), _) | (_, pending @ Pending(_)) => pending,
        }
    }

    pub fn all(probes: impl Iterator<Item = Self>) -> Self {
        probes.fold(
            Self::Known {
                holds: true,
                until: Instant::NEVER,
            },
            Self::and,
        )
    }

    pub fn holds(self) -> Option<bool> {
        match self {
            Self::Known { holds, .. } => Some(holds),
            Self::Pending(_) => None,
        }
    }
}
