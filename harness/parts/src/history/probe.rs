//! Answers whether a condition holds at an instant, or says that it is too early to tell.

use avrig_sim::{Instant, Span};

use super::Timeline;

/// The result of testing a condition at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The answer is known.
    Known {
        /// Whether the condition holds.
        holds: bool,
        /// The instant before which the answer is sure to stay the same.
        until: Instant,
    },
    /// The bench must run on: to its next event, or to this instant if nothing happens.
    Pending(Instant),
}

/// The answer while waiting for an event that is sure to come, such as the end of an LED's dark
/// gap.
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

    /// Tests a condition that holds for good from `start` on. `start` is `None` until it has come.
    pub fn from_then_on(start: Option<Instant>, at: Instant, unknown_from: Instant) -> Self {
        let holds = start.is_some_and(|start| start <= at);
        let until = if holds {
            unknown_from
        } else {
            start.unwrap_or(unknown_from)
        };
        Self::Known { holds, until }
    }

    /// Tests whether `probe` holds at `at`, and goes on holding up to and at `span` later.
    pub(crate) fn lasting(
        at: Instant,
        span: Span,
        unknown_from: Instant,
        probe: impl Fn(Instant) -> Self,
    ) -> Self {
        let first = probe(at);
        let Self::Known { holds: true, until } = first else {
            return first;
        };
        let mut next = until;
        while next <= at + span {
            if next >= unknown_from {
                return Self::Pending(at + span);
            }
            match probe(next) {
                Self::Known { holds: true, until } => next = until,
                Self::Known { .. } => {
                    return Self::Known {
                        holds: false,
                        until,
                    };
                }
                pending => return pending,
            }
        }
        first
    }

    /// Combines two answers that must both hold. A known failure decides, even while the other is
    /// pending.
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

    /// Combines two answers of which one must hold.
    pub fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }

    fn negated(self) -> Self {
        match self {
            Self::Known { holds, until } => Self::Known {
                holds: !holds,
                until,
            },
            pending => pending,
        }
    }

    /// Combines any number of answers with [`Probe::and`]. An empty set holds for ever.
    pub fn all(probes: impl Iterator<Item = Self>) -> Self {
        probes.fold(
            Self::Known {
                holds: true,
                until: Instant::NEVER,
            },
            Self::and,
        )
    }

    /// Returns whether the condition holds, or `None` while that is pending.
    pub fn holds(self) -> Option<bool> {
        match self {
            Self::Known { holds, .. } => Some(holds),
            Self::Pending(_) => None,
        }
    }
}
