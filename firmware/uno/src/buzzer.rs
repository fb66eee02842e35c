//! The buzzer on D11, which timer 2 toggles by itself.

use tictactoe_drivers::registers;

use crate::PORT_B;

const PIN: u8 = 1 << 3;

registers!(TCCR2A = 0xB0, TCCR2B = 0xB1, TCNT2 = 0xB2, OCR2A = 0xB3);
const TOGGLE_ON_MATCH: u8 = 1 << 6;
const CLEAR_ON_MATCH: u8 = 1 << 1;
const CLOCK_BY_128: u8 = 0b101;
/// The pitch if the timer matched on every count: 16 MHz / 128, with two matches a period.
const HERTZ_AT_ONE_COUNT: u16 = 62_500;

pub fn set_up() {
    PORT_B.direction.set(PIN);
}

/// Sounds a pitch, or silences the buzzer for `None`. In silence the pin is low.
pub fn sound(hertz: Option<u16>) {
    TCCR2B.write(0);
    let nearest = |hertz: u16| (HERTZ_AT_ONE_COUNT + hertz / 2).checked_div(hertz);
    let Some(counts) = hertz.and_then(nearest) else {
        return TCCR2A.write(0);
    };
    OCR2A.write((counts - 1) as u8);
    TCNT2.write(0);
    TCCR2A.write(TOGGLE_ON_MATCH | CLEAR_ON_MATCH);
    TCCR2B.write(CLOCK_BY_128);
}
