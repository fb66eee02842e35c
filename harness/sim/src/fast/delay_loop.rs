//! Recognises counted delay loops, and skips their iterations.

use super::program::Op;
use crate::isa::decode::{Mnemonic, Operands};
use crate::raw::Memory;

/// Describes a loop that only counts down to zero.
pub(super) struct DelayLoop {
    /// Holds the counter's registers, lowest first.
    registers: [u8; 4],
    bytes: usize,
    pub cycles_per_iteration: u64,
    words: u8,
}

impl DelayLoop {
    pub fn registers(&self) -> &[u8] {
        &self.registers[..self.bytes]
    }
}

/// Returns the loop that begins at the first of `ops`, in the forms that avr-gcc, avr-libc and LLVM
/// emit.
pub(super) fn delay_loop(ops: &[Op]) -> Option<DelayLoop> {
    let Operands { d, r, .. } = ops[0].operands;
    let mut found = DelayLoop {
        registers: [d, d + 1, 0, 0],
        bytes: 1,
        cycles_per_iteration: 3,
        words: 0,
    };
    let mut words = 1;
    match (ops[0].mnemonic, r) {
        (Mnemonic::Dec, _) => {}
        (Mnemonic::Sbiw, 1) => (found.bytes, found.cycles_per_iteration) = (2, 4),
        (Mnemonic::Subi, 1) => {
            while let Some(Op {
                mnemonic: Mnemonic::Sbci,
                operands: Operands { d, r: 0, .. },
                ..
            }) = ops.get(words)
                && words < found.registers.len()
                && !found.registers().contains(d)
            {
                found.registers[words] = *d;
                words += 1;
                (found.bytes, found.cycles_per_iteration) = (words, words as u64 + 2);
            }
        }
        _ => return None,
    }
    let branch = ops.get(words)?;
    found.words = words as u8 + 1;
    (branch.mnemonic == Mnemonic::Brne && branch.operands.k.cast_signed() == -(words as i16))
        .then_some(found)
}

/// Skips as many iterations of the delay loop at the start of `ops` as fit into `cycles_left`, and
/// returns the loop's words and cycles, and how many it skipped. The last iteration is always left to run, which sets the flags.
#[inline(never)]
pub(super) fn count_down(memory: &Memory, ops: &[Op], cycles_left: i64) -> ((u8, u8), u16) {
    let Some(delay) = delay_loop(ops) else {
        return ((0, 0), 0);
    };
    let cell = |register: &u8| &memory[usize::from(*register)];
    let cells = delay.registers().iter().map(cell);
    let count = cells
        .clone()
        .rev()
        .fold(0, |count, cell| count << 8 | u64::from(cell.get()));
    let further_iterations = count.wrapping_sub(1) & ((1 << (8 * cells.len())) - 1);
    let skipped =
        further_iterations.min(cycles_left.cast_unsigned() / delay.cycles_per_iteration) as u16;
    for (cell, byte) in cells.zip(count.wrapping_sub(skipped.into()).to_le_bytes()) {
        cell.set(byte);
    }
    ((delay.words, delay.cycles_per_iteration as u8), skipped)
}
