//! The parts that come with avrig, a file or a folder each.

mod button;
mod buzzer;
mod grid;
mod hd44780;
mod keypad;
mod led;
mod passive;
mod potentiometer;
mod servo;
mod seven_segment;
mod shift_register;
mod ssd1306;
mod switch;
mod ws2812;

pub use self::button::Button;
pub use self::grid::Grid;
pub use self::led::{Led, VISIBLE_GAP_MS};
use crate::part::Kind;

/// Every built-in type of part. A part may name only parts of the types above its own.
pub static KINDS: &[&Kind] = &[
    &led::PLAIN,
    &led::RGB,
    &button::KIND,
    &potentiometer::KIND,
    &switch::KIND,
    &keypad::KIND,
    &ws2812::STRIP,
    &ws2812::PIXEL,
    &grid::KIND,
    &buzzer::KIND,
    &ssd1306::KIND,
    &hd44780::ON_PINS,
    &hd44780::ON_I2C,
    &shift_register::KIND,
    &seven_segment::KIND,
    &servo::KIND,
    &passive::RESISTOR,
    &passive::WIRE,
    &passive::JUNCTION,
];
