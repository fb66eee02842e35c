//! What signals did lately, and how a condition is judged on that record.

mod probe;
mod rhythm;
mod shared;
mod timeline;

pub use self::probe::Probe;
pub use self::rhythm::{Phase, Rhythm, Wave};
pub use self::shared::History;
pub use self::timeline::{Change, Moment, Timeline};
