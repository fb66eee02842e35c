//! The buzzer on D5, which timer 3 toggles by itself.

use tictactoe_drivers::chip::without_interrupts;
use tictactoe_drivers::{ports, registers};

ports!(PORT_E = 0x2C);
const PIN: u8 = 1 << 3;

registers!(
    TCCR3A = 0x90,
    TCCR3B = 0x91,
    TCNT3L = 0x94,
    TCNT3H = 0x95,
    OCR3AL = 0x98,
    OCR3AH = 0x99
);
const TOGGLE_ON_MATCH: u8 = 1 << 6;
const CLEAR_ON_MATCH: u8 = 1 << 3;
const CLOCK_BY_8: u8 = 0b010;
/// The pitch if the timer matched on every count: 16 MHz / 8, with two matches a period.
const HERTZ_AT_ONE_COUNT: u32 = 1_000_000;

pub fn set_up() {
    PORT_E.direction.set(PIN);
}

/// Sounds a pitch, or silences the buzzer for `None`. In silence the pin is low.
pub fn sound(hertz: Option<u16>) {
    TCCR3B.write(0);
    let Some(counts) = hertz.and_then(|hertz| HERTZ_AT_ONE_COUNT.checked_div(hertz.into())) else {
        return TCCR3A.write(0);
    };
    let [low, high] = (counts as u16 - 1).to_le_bytes();
    // A 16-bit write goes through a temporary register, so the LEDs' interrupt must not come
    // between its two bytes.
    without_interrupts(|| {
        OCR3AH.write(high);
        OCR3AL.write(low);
        TCNT3H.write(0);
        TCNT3L.write(0);
    });
    TCCR3A.write(TOGGLE_ON_MATCH);
    TCCR3B.write(CLEAR_ON_MATCH | CLOCK_BY_8);
}
