//! Turns the counts of each instruction's runs into the counts of the program's edges.

use std::collections::BTreeSet;

use super::Image;
use crate::isa::decode::decode;
use crate::isa::length;
use crate::observer::RunCounts;

/// Divides a program into basic blocks. An *edge* is the entry to a block, or a branch that is taken.
///
/// Edges are numbered below [`EdgeMap::size`]. Their counts are the same on both cores, and whether or
/// not a loop was skipped.
pub struct EdgeMap {
    words: Vec<Word>,
}

#[derive(Clone, Copy, Default)]
struct Word {
    begins_block: bool,
    /// Whether the instruction before it is a branch or a skip.
    follows_branch: bool,
    is_in_handler: bool,
}

impl EdgeMap {
    /// Finds the blocks of an image.
    pub fn of(image: &Image) -> Self {
        let mut words = vec![Word::default(); image.flash.len().div_ceil(2)];
        // Constants among the code only add blocks that never run.
        for index in 0..words.len() {
            let instruction = decode(index, |index| image.word(2 * index as u32));
            let next = index + length(image.word(2 * index as u32)) as usize / 2;
            if let Some(target) = instruction.target.and_then(|target| words.get_mut(target)) {
                target.begins_block = true;
            }
            let falls_through = instruction.mnemonic.falls_through();
            if let Some(next) = words.get_mut(next) {
                next.follows_branch |= falls_through && instruction.target.is_some();
                next.begins_block |= next.follows_branch || !falls_through;
            }
        }
        for address in image.handler_code() {
            if let Some(word) = words.get_mut(address as usize / 2) {
                word.is_in_handler = true;
            }
        }
        Self { words }
    }

    /// Returns a number that is above that of every edge.
    pub fn size(&self) -> usize {
        2 * self.words.len()
    }

    /// Returns the byte address of the block that an edge enters, or `None` for a branch that is taken.
    pub fn block_of(edge: usize) -> Option<u32> {
        edge.is_multiple_of(2).then_some(edge as u32)
    }

    /// Returns the edge that enters the block at a byte address.
    pub fn edge_into(block: u32) -> usize {
        block as usize
    }

    /// Lists the byte address of each block within a range.
    pub fn blocks_in(&self, range: std::ops::Range<u32>) -> impl Iterator<Item = u32> {
        let begins = |address: &u32| {
            (self.words.get(*address as usize / 2)).is_some_and(|word| word.begins_block)
        };
        range.step_by(2).filter(begins)
    }

    /// Returns whether an interrupt's handler can reach an edge, other than through a pointer.
    pub fn is_in_handler(&self, edge: usize) -> bool {
        self.words[edge / 2].is_in_handler
    }

    /// Calls `visit` with each edge that has run and its count, in order, and clears the counts. `pc`
    /// is the byte address at which the chip has stopped.
    pub fn drain(&self, counts: &mut RunCounts, pc: u32, mut visit: impl FnMut(usize, u64)) {
        counts.drain(|index, before, count| {
            let word = self.words[index];
            if word.begins_block && count > 0 {
                visit(2 * index, count.cast_unsigned());
            }
            let taken = before - count - i64::from(index == pc as usize / 2);
            if word.follows_branch && taken > 0 {
                visit(2 * index + 1, taken.cast_unsigned());
            }
        });
    }
}

impl Image {
    /// Returns the instructions that the interrupt vectors lead to.
    fn handler_code(&self) -> BTreeSet<u32> {
        let is_jump = |&address: &u32| self.jump_target(address).is_some();
        let vectors: Vec<u32> = (self.instructions_in(0..u32::MAX).take_while(is_jump))
            .skip(1)
            .collect();
        // An unused vector leads to address 0, and so to the whole program.
        let is_used = |&vector: &u32| {
            let handler = self.jump_target(vector);
            handler.is_some_and(|handler| handler != 0 && self.jump_target(handler) != Some(0))
        };
        self.reachable_from(vectors.into_iter().filter(is_used).collect())
    }
}
