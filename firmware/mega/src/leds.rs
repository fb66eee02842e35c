//! The 27 board pins and the status LED, dimmed by bit-angle modulation on timer 1. High is lit.
//!
//! A frame takes 8.192 ms, which is 122 Hz, and six interrupts. While every LED is dark or full,
//! the timer is stopped.

use tictactoe_drivers::chip::Shared;
use tictactoe_drivers::{ports, registers};
use tictactoe_game::{Light, Picture};

use crate::planes::{self, ALL_PINS, Plane, Planes};
use crate::{BUS, PORT_D};

ports!(
    PORT_A = 0x20,
    PORT_C = 0x26,
    PORT_G = 0x32,
    PORT_H = 0x100,
    PORT_L = 0x109
);

registers!(TIFR1 = 0x36, TIMSK1 = 0x6F, TCCR1A = 0x80, TCCR1B = 0x81);
registers!(TCNT1L = 0x84, TCNT1H = 0x85, OCR1AL = 0x88, OCR1AH = 0x89);
const MATCH: u8 = 1 << 1;
const CLEAR_ON_MATCH: u8 = 1 << 3;
const CLOCK_BY_256: u8 = 0b100;
/// The timer's compare value for each plane. A unit of time is 16 counts, or 256 µs; nothing may
/// keep interrupts off for that long.
const LAST_COUNTS: [u8; 6] = [15, 15, 31, 63, 127, 255];

struct Modulation {
    shown: Planes,
    /// The planes for the next frame. Changing levels within a frame would flicker.
    next: Planes,
    has_next: bool,
    plane: u8,
}

static MODULATION: Shared<Modulation> = Shared::new(Modulation {
    shown: [[0; 6]; 6],
    next: [[0; 6]; 6],
    has_next: false,
    plane: 0,
});

/// The LEDs' pins, set to outputs.
pub struct Leds {
    /// The channels that are lit at any level while the timer runs, or `None` while it is stopped.
    modulated: Option<Plane>,
}

impl Leds {
    pub fn new() -> Self {
        let [a, c, d, g, h, l] = ALL_PINS;
        PORT_A.direction.write(a);
        PORT_C.direction.write(c);
        PORT_D.direction.write(d);
        PORT_G.direction.write(g);
        PORT_H.direction.write(h);
        PORT_L.direction.write(l);
        TCCR1A.write(0);
        TIMSK1.write(MATCH);
        Self { modulated: None }
    }

    /// Shows a picture. A change of brightness waits for the next frame, but an LED that lights or
    /// goes out does so at once.
    pub fn show(&mut self, picture: &Picture) {
        let planes = planes::of(picture);
        let is_dimmed = picture
            .lights()
            .any(|light| (1..Light::FULL).contains(&light.level));
        let modulated = is_dimmed.then_some(planes[0]);
        let can_wait = is_dimmed && modulated == self.modulated;
        self.modulated = modulated;
        MODULATION.with(|modulation| {
            modulation.has_next = can_wait;
            if can_wait {
                modulation.next = planes;
                return;
            }
            TCCR1B.write(0);
            TCNT1H.write(0);
            TCNT1L.write(0);
            TIFR1.write(MATCH);
            modulation.shown = planes;
            modulation.begin(0);
            if is_dimmed {
                TCCR1B.write(CLEAR_ON_MATCH | CLOCK_BY_256);
            }
        });
    }
}

impl Modulation {
    #[inline(always)]
    fn begin(&mut self, plane: u8) {
        self.plane = plane;
        let [a, c, d, g, h, l] = &self.shown[usize::from(plane)];
        PORT_A.output.write(*a);
        PORT_C.output.write(*c);
        PORT_D.output.write(*d | BUS.clock | BUS.data);
        PORT_G.output.write(*g);
        PORT_H.output.write(*h);
        PORT_L.output.write(*l);
        OCR1AH.write(0);
        OCR1AL.write(LAST_COUNTS[usize::from(plane)]);
    }
}

/// Shows the next plane. Call it from the vector TIMER1_COMPA.
#[inline(always)]
pub fn on_interrupt() {
    MODULATION.with(|modulation| {
        let is_last = usize::from(modulation.plane) >= LAST_COUNTS.len() - 1;
        if is_last && modulation.has_next {
            (modulation.shown, modulation.has_next) = (modulation.next, false);
        }
        modulation.begin(if is_last { 0 } else { modulation.plane + 1 });
    });
}
