//! Two tests of a newly built console, asked for by buttons held at power-on.

use tictactoe_game::{Cell, Colour, Light, Picture};

use crate::{Shield, tick, watchdog};

/// Runs the lamp test if start is held, or the watchdog test if the centre cell is held too.
#[inline(never)]
pub fn run_if_asked<S: Shield>(shield: &mut S) {
    let closed = S::closed();
    if closed.has_start() && closed.cells().contains(Cell::CENTRE) {
        hang(shield);
    } else if closed.has_start() {
        lamp_test(shield);
    }
}

fn lamp_test(shield: &mut impl Shield) {
    let began = tick::now();
    let (mut now, mut shown) = (began, Picture::default());
    while let Some(picture) = Picture::lamp_test(now.since(began)) {
        if picture != shown {
            shown = picture;
            shield.show(&shown);
        }
        watchdog::feed();
        now = tick::take_next(now).now;
    }
}

/// Stops the main loop and leaves interrupts running, as a real hang would. It shows whether a
/// board's bootloader survives a watchdog reset, which some do not.
fn hang(shield: &mut impl Shield) -> ! {
    shield.show(&Picture {
        status: Light::full(Colour::WHITE),
        ..Picture::default()
    });
    let mut now = tick::now();
    loop {
        now = tick::take_next(now).now;
    }
}
