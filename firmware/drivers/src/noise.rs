//! A random seed from A0, which is left open.

use crate::registers;

registers!(ADCL = 0x78, ADCH = 0x79, ADCSRA = 0x7A, ADMUX = 0x7C);
const A0_AGAINST_SUPPLY: u8 = 1 << 6;
const ENABLE: u8 = 1 << 7;
const CONVERTING: u8 = 1 << 6;
const CLOCK_BY_128: u8 = 0b111;

/// The number of ADC readings, one for each bit of the seed. On a real board only a reading's
/// lowest bits are noisy.
const READINGS: u8 = 16;

/// Returns a seed made of ADC noise. It takes about 2 ms, and leaves the ADC off.
pub fn gather() -> u16 {
    ADMUX.write(A0_AGAINST_SUPPLY);
    let mut seed: u16 = 0;
    for _ in 0..READINGS {
        ADCSRA.write(ENABLE | CONVERTING | CLOCK_BY_128);
        while ADCSRA.has(CONVERTING) {}
        seed = seed.rotate_left(1) ^ u16::from_le_bytes([ADCL.read(), ADCH.read()]);
    }
    ADCSRA.write(0);
    seed
}
