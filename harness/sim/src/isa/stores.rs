//! Tells from the code ahead whether a variable is only partly written. The core stores one byte at
//! a time, so a wider variable passes through values that the program never gave it.

use std::ops::Range;

use super::{Pointers, data_access, length};

/// How many instructions may lie between two stores of one write.
const MAX_GAP: usize = 12;

/// How many instructions are read at most.
const MAX_LOOKAHEAD: usize = 256;

/// Returns the address at which the write to `variable` is over or goes on, if the store that ends
/// at `pc` has left it incomplete.
pub(crate) fn rest_of_write(
    variable: &Range<u16>,
    pc: u32,
    pointers: Pointers,
    word: impl Fn(u32) -> u16,
) -> Option<u32> {
    // Whole writes may follow this one, so only the stores that are left over belong to it.
    let ahead = stores_ahead(variable, pc, pointers, &word);
    if let Some(last) = (ahead.len() % variable.len()).checked_sub(1) {
        return Some(ahead[last]);
    }
    // A loop such as `memcpy`'s comes back here while its pointer is within the variable.
    let next = match word(pc.checked_sub(2)?) & 0xFE0F {
        0x920D => pointers.x,
        0x9209 => pointers.y,
        0x9201 => pointers.z,
        _ => return None,
    };
    variable.contains(&next).then_some(pc)
}

/// Returns the address after each store to `variable`, up to the first branch, skip or jump.
fn stores_ahead(
    variable: &Range<u16>,
    mut pc: u32,
    mut pointers: Pointers,
    word: impl Fn(u32) -> u16,
) -> Vec<u32> {
    let (mut ends, mut gap) = (Vec::new(), 0);
    for _ in 0..MAX_LOOKAHEAD {
        let opcode = word(pc);
        if gap == MAX_GAP || changes_flow(opcode) {
            break;
        }
        let access = data_access(opcode, word(pc + 2), pointers);
        (pc, gap) = (pc + length(opcode), gap + 1);
        if access.is_some_and(|access| access.is_store && variable.contains(&access.address)) {
            ends.push(pc);
            gap = 0;
        }
        move_pointers(opcode, &mut pointers);
    }
    ends
}

fn changes_flow(opcode: u16) -> bool {
    // These are RJMP and RCALL; the branches; SBRC and SBRS; CPSE; SBIC and SBIS.
    matches!(opcode >> 8, 0xC0..=0xDF | 0xF0..=0xF7 | 0xFC.. | 0x10..=0x13 | 0x99 | 0x9B)
        // These are JMP and CALL; the indirect jumps and calls; RET, RETI and SLEEP.
        || opcode & 0xFE0C == 0x940C
        || opcode & 0xFEEF == 0x9409
        || matches!(opcode, 0x9508 | 0x9518 | 0x9588)
}

/// Applies ADIW, SBIW, or the increment or decrement of a load or a store.
fn move_pointers(opcode: u16, pointers: &mut Pointers) {
    let constant = (opcode >> 2 & 0x30 | opcode & 0xF).cast_signed();
    let (pair, change) = match (opcode >> 8, opcode & 0xF) {
        (0x96, _) => (opcode >> 4 & 3, constant),
        (0x97, _) => (opcode >> 4 & 3, -constant),
        (0x90..=0x93, 0xD) => (1, 1),
        (0x90..=0x93, 0xE) => (1, -1),
        (0x90..=0x93, 0x9) => (2, 1),
        (0x90..=0x93, 0xA) => (2, -1),
        (0x90..=0x93, 0x1) => (3, 1),
        (0x90..=0x93, 0x2) => (3, -1),
        _ => return,
    };
    let pointer = match pair {
        1 => &mut pointers.x,
        2 => &mut pointers.y,
        3 => &mut pointers.z,
        _ => return,
    };
    *pointer = pointer.wrapping_add_signed(change);
}
