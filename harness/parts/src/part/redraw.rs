//! Tells a recording when a part must be drawn anew.

use avrig_sim::Instant;

/// What a recording does about an instant at which a part reacted.
#[derive(Clone, Copy)]
pub enum Redraw {
    /// Nothing: the part looks as it did before.
    Needless,
    /// It asks again later, since what the part showed then is not decided yet.
    Pending,
    /// It takes the part's drawing for this instant, which is usually the one in question.
    As(Instant),
}

impl Redraw {
    /// Asks for a drawing at `at` as soon as that lies before `unknown_from`.
    pub fn once_known(at: Instant, unknown_from: Instant) -> Self {
        match at < unknown_from {
            true => Self::As(at),
            false => Self::Pending,
        }
    }

    /// Asks for a drawing at `at` only if the part `has_changed` then.
    pub fn only_if(has_changed: bool, at: Instant) -> Self {
        match has_changed {
            true => Self::As(at),
            false => Self::Needless,
        }
    }
}
