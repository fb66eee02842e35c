//! Records the recent history of signals, and judges conditions on that record.

mod period;
mod probe;
mod redraws;
mod shared;
mod timeline;

pub use self::period::{PeriodMatcher, Phase, SquareWave, read_tolerance};
pub use self::probe::Probe;
pub(crate) use self::redraws::Redraws;
pub use self::shared::SharedTimeline;
pub use self::timeline::{Change, Moment, Timeline};
