//! The tic-tac-toe console without its hardware.
//!
//! A driver feeds button samples to [`Buttons`] once a millisecond and hands the presses that count
//! to a [`Console`]. From the console's state come a [`Picture`] for the LEDs, a [`Panel`] for the
//! screen and a pitch for the buzzer, and a [`Journal`] keeps its [`Records`]. There is no text,
//! allocation or `core::fmt` here, because Rust on AVR keeps constants in RAM and an Uno has 2 KB.
#![no_std]

mod board;
mod buttons;
mod clock;
mod console;
mod events;
mod game;
mod journal;
mod light;
pub mod menu;
pub mod opponents;
mod panel;
mod picture;
pub mod puzzles;
mod random;
mod records;
mod sound;
mod turns;

pub use board::{Board, Cell, Cells, Outcome, Side};
pub use buttons::{Button, ButtonSet, Buttons};
pub use clock::Millis;
pub use console::{Console, State};
pub use events::Event;
pub use game::{Ending, Game};
pub use journal::Journal;
pub use light::{Colour, Light, Picture};
pub use menu::Mode;
pub use opponents::Level;
pub use panel::{Panel, Prompt};
pub use random::Random;
pub use records::{Records, Score};
