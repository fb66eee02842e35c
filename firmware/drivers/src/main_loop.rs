//! Start-up, and the main loop, which sleeps between ticks. Only an opponent's search delays it.
//!
//! An AVR reaches only 64 bytes of a stack frame cheaply. So the large state lives in the frame of
//! `run`, and all work on it is kept out of line, where it goes through a pointer.

use tictactoe_game::{Console, Journal, Millis, Picture, Random, State};

use crate::screen::Screen;
use crate::serial::Serial;
use crate::{Shield, eeprom, noise, report, self_test, tick, watchdog};

/// The outputs that are updated as soon as the console changes. The screen is not among them.
struct Outputs<S> {
    shield: S,
    /// The picture last shown. It is `None` at first, because pixels keep their colours through a
    /// reset and so must be written.
    picture: Option<Picture>,
    pitch: Option<u16>,
    serial: Serial,
    journal: Journal,
}

/// Runs the console.
pub fn run(mut shield: impl Shield) -> ! {
    let was_hung = watchdog::start();
    // This takes long enough for the buttons' pull-ups to settle.
    let random = Random::new(noise::gather());
    let journal = eeprom::open_journal();
    let mut serial = Serial::new();
    tick::start();
    if was_hung {
        report::watchdog_reset(&mut serial);
    }
    report::stats(&mut serial, journal.records());
    self_test::run_if_asked(&mut shield);

    let now = tick::take_current().now;
    let mut console = Console::new(now, random, journal.records());
    let mut outputs = Outputs {
        shield,
        picture: None,
        pitch: None,
        serial,
        journal,
    };
    play(&mut console, &mut outputs, &mut Screen::new(now))
}

#[inline(never)]
fn play<S: Shield>(console: &mut Console, outputs: &mut Outputs<S>, screen: &mut Screen) -> ! {
    let mut tick = tick::take_current();
    loop {
        watchdog::feed();
        console.tick(tick.now, tick.held);
        let mut has_changed = false;
        for button in tick.presses {
            console.press(button, tick.now);
            // A person's mark lights before the search begins.
            has_changed |= outputs.follow(console);
        }
        let now = settle(console, tick.now);
        if outputs.follow(console) || has_changed {
            screen.show(console);
        }
        screen.tick(now, &S::BUS);
        eeprom::go_on_saving(&mut outputs.journal);
        tick = tick::take_next(now);
    }
}

/// Takes every step of the console that is due, and returns the time after them.
fn settle(console: &mut Console, mut now: Millis) -> Millis {
    while console.step(now) {
        if matches!(console.state(), State::AiMove(_)) {
            // Presses that counted during the search are dropped, except in a duel or a replay:
            // there it is always the firmware's turn, and start must still work.
            now = match console.mode().is_watched() {
                true => tick::now(),
                false => tick::take_current().now,
            };
        }
    }
    now
}

impl<S: Shield> Outputs<S> {
    /// Updates the outputs from the console, and returns whether anything may have changed.
    #[inline(always)]
    fn follow(&mut self, console: &mut Console) -> bool {
        let has_changed = console.take_change();
        if has_changed {
            self.update(console);
        }
        has_changed
    }

    #[inline(never)]
    fn update(&mut self, console: &mut Console) {
        let picture = console.picture();
        if self.picture.as_ref() != Some(&picture) {
            self.shield.show(self.picture.insert(picture));
        }
        if self.pitch != console.pitch() {
            self.pitch = console.pitch();
            self.shield.sound(self.pitch);
        }
        while let Some(event) = console.take_event() {
            report::event(&mut self.serial, event, console);
            self.journal.save(console.records());
        }
    }
}
