//! Tic-tac-toe: a referee that follows a console through its LEDs, and the steps that play on it.
//!
//! It uses only what any part or step can use. The rest of the harness meets it through the
//! registry, and the public API through [`Play`] and [`Side`].

mod api;
mod board;
mod controls;
mod drawing;
mod explore;
mod explorer;
mod glitch;
mod judgement;
mod look_ahead;
mod opening;
mod play;
mod referee;
mod refusal;
mod route;
mod rules;
mod setup;
mod tracker;
mod turns;
mod watch;

pub use self::api::{Play, Side};
pub(crate) use self::explore::KIND as EXPLORE;
pub(crate) use self::play::KIND as PLAY;
pub(crate) use self::referee::KIND as REFEREE;
