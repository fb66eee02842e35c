//! Flash, decoded once: an operation for each word, so that any address can be entered.
//!
//! A *run* is the way from an instruction to the next jump, call or return, with no branch taken.
//! Each operation knows the cycles of its run, so the deadline is checked only where a run begins.

use std::iter;
use std::sync::{Arc, LazyLock};

use super::decode::{Instruction, Mnemonic, Operands, decode};
use super::threaded::{HANDLERS, Handler, Superinstruction};
use crate::observer::Breakpoints;

/// In cycles. It must fit into a chain.
const MAX_SUPERBLOCK_CYCLES: u16 = 2000;
const ERASED: u16 = 0xFFFF;

#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    /// That of the longest idiom that begins here.
    pub handler: Handler,
    pub mnemonic: Mnemonic,
    pub operands: Operands,
    /// The cycles from the start of this instruction to the end of its run.
    pub cycles_to_end: u16,
}

/// By their first instruction, longest first.
static BY_FIRST: LazyLock<Vec<Vec<Superinstruction>>> = LazyLock::new(|| {
    let mut by_first = vec![Vec::new(); Mnemonic::CountDown as usize + 1];
    for &superinstruction in HANDLERS {
        by_first[superinstruction.0[0] as usize].push(superinstruction);
    }
    for superinstructions in &mut by_first {
        superinstructions.sort_by_key(|superinstruction: &Superinstruction| {
            std::cmp::Reverse(superinstruction.0.len())
        });
    }
    by_first
});

/// No operation but a slow one leads to address 0, to erased flash or to a breakpoint, so faults
/// and breakpoints are found in one place for both cores. None leads out of the program either,
/// which [`Cursor`](super::cursor::Cursor) relies on.
#[derive(Debug)]
pub(crate) struct Program {
    pub flash: Arc<[u8]>,
    pub(super) ops: Box<[Op]>,
    pub(super) is_tracing: bool,
}

impl Program {
    pub fn new(
        flash: &Arc<[u8]>,
        breakpoints: &Breakpoints,
        address_bytes: u8,
        is_tracing: bool,
    ) -> Self {
        let words = flash.as_chunks().0;
        let length = words
            .iter()
            .rposition(|&word| word != [0xFF; 2])
            .map_or(0, |last| last + 1);
        // An odd last byte is half of a word, which nothing but simavr then runs or reads.
        let word = |index: usize| match words.get(index) {
            Some(&bytes) => u16::from_le_bytes(bytes),
            None if index == words.len() => {
                u16::from_le_bytes([*flash.get(2 * index).unwrap_or(&0xFF), 0xFF])
            }
            None => ERASED,
        };
        let is_checked = |index: usize| {
            index == 0
                || index >= length
                || word(index) == ERASED
                || breakpoints.contains(2 * index as u32)
        };

        let slow = Op {
            handler: HANDLERS[Mnemonic::Slow as usize].1[0],
            mnemonic: Mnemonic::Slow,
            operands: Operands::default(),
            cycles_to_end: 0,
        };
        let mut ops = vec![slow; length + 1];
        for index in (0..length).rev().filter(|&index| !is_checked(index)) {
            let Instruction {
                mnemonic,
                operands,
                target,
            } = decode(index, word);
            let next = mnemonic.falls_through().then(|| index + mnemonic.words());
            if next.into_iter().chain(target).any(is_checked) {
                continue;
            }
            let cycles_to_end = u16::from(mnemonic.cycles(address_bytes))
                + next.map_or(0, |next| ops[next].cycles_to_end);
            if cycles_to_end <= MAX_SUPERBLOCK_CYCLES {
                ops[index] = Op {
                    mnemonic,
                    operands,
                    cycles_to_end,
                    ..slow
                };
                ops[index].handler = handlers_at(&ops[index..])[usize::from(is_tracing)];
            }
        }
        Self {
            flash: Arc::clone(flash),
            ops: ops.into(),
            is_tracing,
        }
    }
}

fn handlers_at(ops: &[Op]) -> [Handler; 2] {
    let counts_down = delay_loop(ops).map(|_| Mnemonic::CountDown);
    let run = || {
        let next = |&index: &usize| {
            Some(index + ops[index].mnemonic.words()).filter(|&next| next < ops.len())
        };
        counts_down
            .into_iter()
            .chain(iter::successors(Some(0), next).map(|index| ops[index].mnemonic))
    };
    let matches =
        |(parts, _): &&Superinstruction| run().take(parts.len()).eq(parts.iter().copied());
    let superinstruction = BY_FIRST[counts_down.unwrap_or(ops[0].mnemonic) as usize]
        .iter()
        .find(matches);
    superinstruction
        .expect("every instruction is an idiom by itself")
        .1
}

/// A loop that only counts down to zero.
pub(super) struct DelayLoop {
    /// The counter's registers, lowest first.
    registers: [u8; 4],
    bytes: usize,
    pub cycles_per_iteration: u64,
}

impl DelayLoop {
    pub fn registers(&self) -> &[u8] {
        &self.registers[..self.bytes]
    }
}

/// The loop that begins at the first of `ops`, in the forms that avr-gcc, avr-libc and LLVM emit.
pub(super) fn delay_loop(ops: &[Op]) -> Option<DelayLoop> {
    let Operands { d, r, .. } = ops[0].operands;
    let mut found = DelayLoop {
        registers: [d, d + 1, 0, 0],
        bytes: 1,
        cycles_per_iteration: 3,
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
    (branch.mnemonic == Mnemonic::Brne && branch.operands.k.cast_signed() == -(words as i16))
        .then_some(found)
}
