//! Follows the datasheet's "Register Summary": bits that do not exist ignore writes and read as
//! zero.

use crate::device::spec::PeripheralSpecs;

/// Lists each register that has reserved bits, with the bits that exist.
pub(super) fn existing_bits(specs: &PeripheralSpecs) -> Vec<(u16, u8)> {
    let lowest = |count: usize| ((1u16 << count) - 1) as u8;
    let mut registers = specs.existing_bits.to_vec();
    for timer in specs.timers {
        let (own, channels) = (&timer.registers, timer.compare_pins.len());
        let icie = if own.icr.is_some() { 0x20 } else { 0 };
        registers.extend([
            (own.tccra, !lowest(8 - 2 * channels) | 0x03),
            (own.tccrb, if own.sixteen_bit { 0xDF } else { 0xCF }),
            (timer.timsk, lowest(channels + 1) | icie),
        ]);
    }
    registers
}
