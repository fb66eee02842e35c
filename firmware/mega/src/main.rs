//! The console on an Arduino Mega 2560: its pins, its timers and its interrupt vectors.
#![no_std]
#![no_main]
#![feature(abi_avr_interrupt)]

mod buzzer;
mod keys;
mod leds;
mod planes;

use tictactoe_drivers::{Shield, ports, serial, tick, twi};
use tictactoe_game::{ButtonSet, Picture};

ports!(PORT_D = 0x29);
/// The I2C pins: SCL on D21 and SDA on D20.
const BUS: twi::Pins = twi::Pins {
    port: PORT_D,
    clock: 1 << 0,
    data: 1 << 1,
};

struct Mega(leds::Leds);

impl Shield for Mega {
    const BUS: twi::Pins = BUS;

    fn closed() -> ButtonSet {
        keys::closed()
    }

    fn show(&mut self, picture: &Picture) {
        self.0.show(picture);
    }

    fn sound(&mut self, hertz: Option<u16>) {
        buzzer::sound(hertz);
    }
}

// SAFETY: an exported name must be unique, and have the signature that its caller expects.
// avr-libc's start-up code and vector table call `main` and the vectors below in these ways, and
// nothing else in the image has their names.
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    keys::set_up();
    buzzer::set_up();
    tictactoe_drivers::run(Mega(leds::Leds::new()))
}

#[unsafe(export_name = "__vector_17")]
extern "avr-interrupt" fn timer1_compa() {
    leds::on_interrupt();
}

#[unsafe(export_name = "__vector_21")]
extern "avr-interrupt" fn timer0_compa() {
    tick::on_interrupt(keys::closed());
}

#[unsafe(export_name = "__vector_26")]
extern "avr-interrupt" fn usart0_udre() {
    serial::on_interrupt();
}

#[unsafe(export_name = "__vector_39")]
extern "avr-interrupt" fn twi() {
    twi::on_interrupt();
}
