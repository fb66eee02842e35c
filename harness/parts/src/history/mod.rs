//! What signals did lately, and how a condition is judged on that record.

mod period;
mod probe;
mod shared;
mod timeline;

pub use self::period::{PeriodMatcher, Phase, SquareWave};
pub use self::probe::Probe;
pub(crate) use self::shared::History;
pub use self::timeline::{Change, Moment, Timeline};
