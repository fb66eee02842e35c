//! Ten WS2812 pixels on A1: cells 1 to 9, and then the status. They do their own dimming.

use core::arch::asm;

use tictactoe_drivers::chip::without_interrupts;
use tictactoe_drivers::registers;
use tictactoe_game::{Colour, Light, Picture};

use crate::PORT_C;

const PIN: u8 = 1 << 1;
/// The I/O address of PORTC, for `out`.
const OUTPUT: u8 = 0x08;
const PIXELS: usize = 10;
/// The size of one brightness level on a pixel's scale of 0 to 255.
const STEP: u8 = (256 / Light::FULL as u16) as u8;

/// The green, red and blue bytes of each pixel, and a spare pixel, because `send` reads one byte
/// more than it sends.
type Frame = [[u8; 3]; PIXELS + 1];

// Timer 1 times the pause after a frame, in which the pixels latch it.
registers!(TIFR1 = 0x36, TCCR1A = 0x80, TCCR1B = 0x81);
registers!(TCNT1L = 0x84, TCNT1H = 0x85, OCR1AL = 0x88, OCR1AH = 0x89);
const MATCH: u8 = 1 << 1;
const CLOCK_BY_64: u8 = 0b011;
/// The pause after a frame, in timer counts: 300 µs. Old pixels need 50 µs, and new ones 280 µs.
const PAUSE_COUNTS: u8 = 75;

/// The strip's pin, set to an output.
pub struct Strip {
    /// The frame that the pixels hold. It is `None` at first, since they keep their colours through
    /// a reset.
    shown: Option<Frame>,
}

impl Strip {
    pub fn new() -> Self {
        PORT_C.direction.set(PIN);
        TCCR1A.write(0);
        OCR1AH.write(0);
        OCR1AL.write(PAUSE_COUNTS);
        TCCR1B.write(CLOCK_BY_64);
        Self { shown: None }
    }

    /// Shows a picture, by sending the pixels up to the last one that changed. That keeps
    /// interrupts off for up to 300 µs, which can delay a tick but loses none.
    pub fn show(&mut self, picture: &Picture) {
        let mut frame = Frame::default();
        for (pixel, light) in frame.iter_mut().zip(picture.lights()) {
            let value = light.level.saturating_mul(STEP);
            let channel = |colour| if light.colour.has(colour) { value } else { 0 };
            *pixel = [
                channel(Colour::GREEN),
                channel(Colour::RED),
                channel(Colour::BLUE),
            ];
        }
        let is_changed = |&pixel: &usize| {
            self.shown
                .as_ref()
                .is_none_or(|shown| shown[pixel] != frame[pixel])
        };
        let Some(last) = (0..PIXELS).rfind(is_changed) else {
            return;
        };
        while !TIFR1.has(MATCH) {}
        without_interrupts(|| send(&frame, last as u8));
        TCNT1H.write(0);
        TCNT1L.write(0);
        TIFR1.write(MATCH);
        self.shown = Some(frame);
    }
}

/// Sends the pixels up to and including `last_pixel`. Each bit takes 20 cycles, or 1.25 µs, and is
/// high for 6 cycles (375 ns) for a 0 or 13 (813 ns) for a 1.
fn send(frame: &Frame, last_pixel: u8) {
    let bytes = 3 * (last_pixel.min(PIXELS as u8 - 1) + 1);
    let low = PORT_C.output.read() & !PIN;
    // SAFETY: the loop reads `bytes + 1` bytes, which must lie in `frame`. The clamp above and the
    // spare pixel of `Frame` ensure that. It writes no memory, and changes only the strip's pin.
    unsafe {
        asm!(
            "ld {byte}, Z+",
            "ldi {bits}, 8",
            "2: out {port}, {high}", // cycle 0
            "nop", "nop", "nop", "nop",
            "sbrs {byte}, 7",
            "out {port}, {low}", // 6, for a zero
            "lsl {byte}",
            "dec {bits}",
            "breq 3f",
            "nop", "nop", "nop",
            "out {port}, {low}", // 13
            "nop", "nop", "nop", "nop",
            "rjmp 2b",
            "3: ld {byte}, Z+",
            "out {port}, {low}", // 13, in a byte's last bit
            "ldi {bits}, 8",
            "nop", "nop",
            "dec {left}",
            "brne 2b",
            port = const OUTPUT,
            high = in(reg) low | PIN,
            low = in(reg) low,
            left = inout(reg) bytes => _,
            byte = out(reg) _,
            bits = out(reg_upper) _,
            inout("Z") frame.as_ptr() => _,
        );
    }
}
