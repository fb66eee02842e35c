//! Register bits that switch on something which is not modelled.

use super::SharedState;
use crate::raw::Core;
use crate::warning::WarningKind;

struct Feature {
    name: &'static str,
    registers: &'static [u16],
    is_used: fn(u8) -> bool,
}

const UCSRA: &[u16] = &[0xC0, 0xC8, 0xD0, 0x130];
const UCSRC: &[u16] = &[0xC2, 0xCA, 0xD2, 0x132];

#[rustfmt::skip]
const FEATURES: [Feature; 8] = [
    Feature { name: "the system clock prescaler (CLKPR)", registers: &[0x61], is_used: |value| value & 0x0F != 0 },
    Feature { name: "moving the interrupt vectors (IVSEL)", registers: &[0x55], is_used: |value| value & 0x02 != 0 },
    Feature { name: "external memory (SRE)", registers: &[0x74], is_used: |value| value & 0x80 != 0 },
    Feature { name: "an external clock for timer 2 (EXCLK)", registers: &[0xB6], is_used: |value| value & 0x40 != 0 },
    Feature { name: "the TWI's slave mode (TWAR)", registers: &[0xBA], is_used: |value| value != 0 },
    Feature { name: "the USART's multi-processor mode (MPCM)", registers: UCSRA, is_used: |value| value & 0x01 != 0 },
    Feature { name: "the USART's synchronous and SPI modes (UMSEL)", registers: UCSRC, is_used: |value| value & 0xC0 != 0 },
    Feature { name: "the time that erasing or writing flash takes", registers: &[0x57], is_used: |value| value & 0x06 != 0 },
];

pub(super) fn registers() -> impl Iterator<Item = u16> {
    FEATURES
        .iter()
        .flat_map(|feature| feature.registers)
        .copied()
}

pub(super) fn check_write(core: &Core, shared: &mut SharedState, address: u16, value: u8) {
    for feature in &FEATURES {
        if feature.registers.contains(&address) && (feature.is_used)(value) {
            shared.warn(core, WarningKind::NotModelled(feature.name));
        }
    }
}
