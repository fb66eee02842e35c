//! The console on an Arduino Uno: its pins, its timers and its interrupt vectors.
#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]

mod buzzer;
mod keys;
mod strip;

use tictactoe_drivers::{Shield, ports, serial, tick, twi};
use tictactoe_game::{ButtonSet, Picture};

ports!(PORT_B = 0x23, PORT_C = 0x26, PORT_D = 0x29);

struct Uno(strip::Strip);

impl Shield for Uno {
    /// The I2C pins: SCL on A5 and SDA on A4.
    const BUS: twi::Pins = twi::Pins {
        port: PORT_C,
        clock: 1 << 5,
        data: 1 << 4,
    };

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
    tictactoe_drivers::run(Uno(strip::Strip::new()))
}

#[unsafe(export_name = "__vector_14")]
extern "avr-interrupt" fn timer0_compa() {
    tick::on_interrupt(keys::closed());
}

#[unsafe(export_name = "__vector_19")]
extern "avr-interrupt" fn usart_udre() {
    serial::on_interrupt();
}

#[unsafe(export_name = "__vector_24")]
extern "avr-interrupt" fn twi() {
    twi::on_interrupt();
}
