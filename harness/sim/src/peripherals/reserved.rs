//! Datasheet, "Register Summary": bits that do not exist ignore writes and read as zero.

use crate::device::PeripheralSpecs;

/// Each register that lacks some bits, with those that it has.
pub(super) fn existing_bits(specs: &PeripheralSpecs) -> Vec<(u16, u8)> {
    let lowest = |count: usize| ((1u16 << count) - 1) as u8;
    let lines = specs.external_interrupts.len();
    let mut registers = vec![
        // SMCR, EIMSK, EICRA, PCICR, GTCCR and TWCR.
        (0x53, 0x0F),
        (0x3D, lowest(lines)),
        (0x69, lowest(2 * lines.min(4))),
        (0x68, lowest(specs.pin_change_groups.len())),
        (0x43, 0x83),
        (0xBC, 0xFD),
    ];
    for timer in specs.timers {
        let channels = timer.compare_pins.len();
        let capture = if timer.sixteen_bit { 0x20 } else { 0 };
        // TCCRnA, TCCRnB and TIMSKn.
        registers.extend([
            (timer.base, !lowest(8 - 2 * channels) | 0x03),
            (timer.base + 1, if timer.sixteen_bit { 0xDF } else { 0xCF }),
            (
                0x6E + u16::from(timer.number),
                lowest(channels + 1) | capture,
            ),
        ]);
    }
    registers
}
