//! Notes what a loop reads, which tells whether anything could end it.

use std::collections::BTreeSet;

use super::{Next, decode_at};
use crate::isa::decode::{Instruction, Mnemonic};
use crate::register::{IO_START, SPH, SPL, SREG};

/// The most words of a delay loop before its branch.
const MAX_DELAY_WORDS: usize = 4;

/// Describes what some running code has used. The handlers that interrupted it are left out.
#[derive(Clone, Default)]
pub struct Waiting {
    /// Whether it read a peripheral or ran a delay loop.
    pub waits_for_hardware: bool,
    loaded: BTreeSet<u16>,
    stored: BTreeSet<u16>,
    /// How many handlers have been entered and not left.
    depth: u32,
}

impl Waiting {
    /// Lists the addresses in RAM that it read and did not write, which only a handler can change.
    pub fn polled(&self) -> impl Iterator<Item = u16> {
        self.loaded.difference(&self.stored).copied()
    }

    pub(super) fn enter_interrupt(&mut self) {
        self.depth += 1;
    }

    pub(super) fn trace(&mut self, next: &Next<'_>, ram_start: u16) {
        let mnemonic = next.instruction.mnemonic;
        if self.depth > 0 {
            self.depth -= u32::from(mnemonic == Mnemonic::Reti);
            return;
        }
        if mnemonic == Mnemonic::Reti {
            // The trace began within a handler.
            *self = Self::default();
        }
        self.waits_for_hardware |= match next.address {
            // Calls write the stack too, and that is not seen here.
            Some(_) if mnemonic == Mnemonic::Pop => false,
            Some(address) if address >= ram_start => {
                match next.is_store() {
                    true => self.stored.insert(address),
                    false => self.loaded.insert(address),
                };
                false
            }
            Some(address) => {
                !next.is_store() && address >= IO_START && ![SREG, SPL, SPH].contains(&address)
            }
            None => mnemonic == Mnemonic::SkipOnIo || ends_delay_loop(next),
        };
    }
}

/// Returns whether the instruction is the branch of a loop that does nothing but count down by one.
fn ends_delay_loop(next: &Next<'_>) -> bool {
    let index = next.site as usize / 2;
    let counts_down = |index| {
        let Instruction {
            mnemonic, operands, ..
        } = decode_at(next.core, index);
        match mnemonic {
            Mnemonic::Subi | Mnemonic::Sbiw => operands.r == 1,
            Mnemonic::Sbci => operands.r == 0,
            mnemonic => matches!(mnemonic, Mnemonic::Dec | Mnemonic::Nop),
        }
    };
    let head = next.instruction.target.unwrap_or(index);
    next.instruction.mnemonic == Mnemonic::Brne
        && (index.saturating_sub(MAX_DELAY_WORDS)..index).contains(&head)
        && (head..index).all(counts_down)
}
