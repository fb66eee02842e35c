//! The code that the console's two boards share: the main loop, and every peripheral that sits at
//! the same addresses in the ATmega2560 and the ATmega328P.
//!
//! A board's crate implements [`Shield`], points three interrupt vectors at [`tick::on_interrupt`],
//! [`serial::on_interrupt`] and [`twi::on_interrupt`], and calls [`run`].
#![no_std]
#![feature(asm_experimental_arch)]

pub mod chip;
mod eeprom;
mod flash;
mod main_loop;
mod noise;
mod report;
mod screen;
mod self_test;
pub mod serial;
mod text;
pub mod tick;
pub mod twi;
mod watchdog;

pub use main_loop::run;
use tictactoe_game::{ButtonSet, Picture};

/// The buttons, LEDs and buzzer, which differ between the boards. A value of an implementing type
/// proves that its pins are set up.
pub trait Shield {
    /// The chip's TWI pins.
    const BUS: twi::Pins;

    /// Returns the buttons whose contacts are closed at this moment, without debouncing.
    fn closed() -> ButtonSet;

    /// Shows a picture on the LEDs. It is called only when the picture has changed.
    fn show(&mut self, picture: &Picture);

    /// Sounds a pitch of 245 Hz or more, or silences the buzzer for `None`. It is called only when
    /// the pitch has changed.
    fn sound(&mut self, hertz: Option<u16>);
}

/// Spins after a panic, until the watchdog resets the chip.
#[panic_handler]
fn wait_for_reset(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
