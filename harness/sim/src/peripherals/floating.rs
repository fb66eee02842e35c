//! Notices when firmware tests an input that nothing drives.
//!
//! PINx is read whole, and most ports have some open pin, so the next few instructions must tell
//! which bits matter. Where they do not, only a port that floats entirely is reported.

use super::SharedState;
use crate::device::spec::PortSpec;
use crate::isa::length;
use crate::pin::Pin;
use crate::raw::Core;
use crate::warning::WarningKind;

const MAX_LOOKAHEAD: usize = 6;

pub(super) fn check_read(core: &Core, port: &PortSpec, shared: &mut SharedState) {
    let floating = shared.pads.floating_of_port(port.letter) & port.bits;
    if floating == 0 {
        return;
    }
    let mut tested = match bits_tested(core) {
        Some(bits) => bits & floating,
        None if floating == port.bits => 1,
        None => 0,
    };
    while tested != 0 {
        let pin = Pin::new(port.letter, tested.trailing_zeros() as u8);
        shared.warn(core, WarningKind::FloatingInput(pin));
        tested &= tested - 1;
    }
}

fn destination(opcode: u16) -> u16 {
    opcode >> 4 & 0x1F
}

/// Returns which bits of the byte being read are tested next, if the code shows that.
fn bits_tested(core: &Core) -> Option<u8> {
    let mut address = core.pc();
    let mut opcode = core.flash_word(address);
    // SBIC and SBIS.
    if opcode & 0xFD00 == 0x9900 {
        return Some(1 << (opcode & 7));
    }
    let loaded = destination(opcode);
    // This marks registers that have changed since the read, so that what they hold now is no
    // guide.
    let mut stale = 0u32;
    for _ in 0..MAX_LOOKAHEAD {
        address += length(opcode);
        opcode = core.flash_word(address);
        let (first, second) = (destination(opcode), opcode >> 5 & 0x10 | opcode & 0xF);
        let mask_in = |register| (stale >> register & 1 == 0).then(|| core.get(register));
        match opcode {
            // ANDI.
            0x7000..=0x7FFF if first | 16 == loaded => {
                return Some((opcode >> 4 & 0xF0 | opcode & 0xF) as u8);
            }
            // BST, SBRC and SBRS.
            0xFA00.. if first == loaded => return Some(1 << (opcode & 7)),
            // AND, whose mask Arduino's `digitalRead` has in a register.
            0x2000..=0x23FF if first == loaded && second != loaded => return mask_in(second),
            0x2000..=0x23FF if second == loaded && first != loaded => return mask_in(first),
            // COM keeps each bit in its place.
            _ if opcode & 0xFE0F == 0x9400 && first == loaded => {}
            // LDI.
            0xE000..=0xEFFF if first | 16 != loaded => stale |= 1 << (first | 16),
            _ => return None,
        }
    }
    None
}
