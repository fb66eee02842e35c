//! The things that can be wired to a chip. A part is plain data that reacts to stamped edges.

mod button;
mod buzzer;
mod colour;
mod context;
mod custom;
mod grid;
mod hd44780;
mod history;
mod i2c;
mod keypad;
mod kind;
mod led;
mod list;
mod look;
mod names;
mod passive;
mod potentiometer;
mod servo;
mod seven_segment;
mod shift_register;
mod ssd1306;
mod switch;
mod tic_tac_toe;
mod timing;
mod wiring;
mod ws2812;

use std::any::Any;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, ResetCause};
pub(crate) use button::Button;
pub(crate) use colour::Colour;
pub(crate) use context::Context;
pub(crate) use custom::{Behaviour, Legs};
use dyn_clone::DynClone;
pub(crate) use grid::{Glyph, Grid, Picture};
pub(crate) use kind::{Holds, Key, Kind};
pub(crate) use led::Led;
pub(crate) use list::{PartId, Parts};
pub(crate) use look::Look;
pub(crate) use tic_tac_toe::{Mark, Outcome, Position, Referee};
use wiring::Wiring;

use crate::bench::Bench;
use crate::condition::Subject;
use crate::rig::Rig;

/// Every kind of part. One may name only parts of the kinds above it.
pub(crate) static KINDS: &[Kind] = &[
    led::PLAIN,
    led::RGB,
    button::KIND,
    potentiometer::KIND,
    switch::KIND,
    keypad::KIND,
    ws2812::STRIP,
    ws2812::PIXEL,
    grid::KIND,
    tic_tac_toe::KIND,
    buzzer::KIND,
    ssd1306::KIND,
    hd44780::ON_PINS,
    hd44780::ON_I2C,
    shift_register::KIND,
    seven_segment::KIND,
    servo::KIND,
    passive::RESISTOR,
    passive::WIRE,
    passive::JUNCTION,
];

pub(crate) trait Part: Any + DynClone + Send + Sync {
    /// The indices of the parts after which it reacts too.
    fn follows(&self) -> &[usize] {
        &[]
    }

    /// When it must react though nothing has changed.
    fn next_wake(&self) -> Instant {
        Instant::NEVER
    }

    /// A terminal that it watches has changed, a part that it follows has reacted, or it is due to wake.
    fn react(&mut self, _context: &mut Context<'_>) {}

    /// Gives it its own source of chance, before power-on.
    fn seed(&mut self, _random: fastrand::Rng) {}

    fn chip_was_reset(&mut self, _cause: ResetCause, _context: &mut Context<'_>) {}

    /// Reads what `expect` asks of it. `None` if it shows nothing. `index` is its own.
    fn subject(
        &self,
        _index: usize,
        _value: &Node,
        _rig: &Rig,
    ) -> Option<Result<Box<dyn Subject>>> {
        None
    }

    /// What it showed at `at`, for a snapshot. `None` if it shows nothing.
    fn picture(&self, _parts: &Parts, _at: Instant) -> Option<String> {
        None
    }

    /// Whether a snapshot that names no parts shows its picture.
    fn is_output(&self) -> bool {
        true
    }

    /// How to draw it at `at`, which is the bench's time or shortly before. `None` if it is not drawn.
    fn look(&self, _parts: &Parts, _at: Instant) -> Option<Look> {
        None
    }

    /// What it shows is known before this instant.
    fn unknown_from(&self, bench: &Bench) -> Instant {
        bench.unknown_from()
    }

    /// Reads where `set` is to move it. `None` if it does not move.
    fn read_position(&self, _value: &Node) -> Option<Result<f64>> {
        None
    }

    fn move_to(&mut self, _position: f64, _context: &mut Context<'_>) {}
}

dyn_clone::clone_trait_object!(Part);
