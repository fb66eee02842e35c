//! Tells an image's instructions from its data, and makes copies of it with one instruction changed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::Image;
use crate::isa::decode::decode;
use crate::isa::mutation::{Change, Site, call_target, sets_frame_pointer};
use crate::isa::{Class, classify, jump_target, length};
use crate::symbols::Startup;

/// The first instruction of libgcc's `__tablejump2__`, to which a `switch` jumps.
const TABLE_JUMP: u16 = 0x0FEE;

/// A change to one instruction of an image.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    /// Gives the instruction's byte address.
    pub address: u32,
    /// Gives the start of its function, as far as the calls and the vectors tell.
    pub function: u32,
    /// Tells what is changed.
    pub change: Change,
    /// Gives the new instruction, for [`Image::with_instruction`].
    pub opcode: u16,
    /// Whether it is in the C library's start-up code.
    pub is_start_up: bool,
}

impl Image {
    /// Returns a copy with another instruction at a byte address, which must lie within the image.
    /// If the old one had a second word, that becomes a NOP.
    pub fn with_instruction(&self, address: u32, opcode: u16) -> Self {
        let mut flash = self.flash.to_vec();
        let old = flash[address as usize..].iter_mut();
        let old = old.take(length(self.word(address)) as usize);
        old.zip(u32::from(opcode).to_le_bytes())
            .for_each(|(old, new)| *old = new);
        Self {
            flash: flash.into(),
            programs: Arc::default(),
            ..self.clone()
        }
    }

    /// Lists the image's mutations in order of address.
    ///
    /// Code is what lies in `functions`, what has been `executed`, and all that can be reached from
    /// there or from a vector.
    pub fn mutations(&self, functions: &[Range<u32>], executed: &[u32]) -> Vec<Mutation> {
        let vectors: Vec<u32> = self
            .instructions_in(0..u32::MAX)
            .map_while(|address| self.jump_target(address))
            .collect();
        let in_functions = functions
            .iter()
            .flat_map(|function| self.instructions_in(function.clone()));
        let known = in_functions.chain(executed.iter().chain(&vectors).copied());
        let code = self.reachable_from(known.collect());

        let called = code.iter().filter_map(|&address| self.call_target(address));
        let entries: BTreeSet<u32> = called
            .chain(functions.iter().map(|function| function.start))
            .filter(|entry| !vectors.contains(entry))
            .collect();
        let start_up = Startup::of(&self.flash).range();
        let (mut function, mut has_frame) = (0, false);
        let mutate = |&address: &u32| {
            if entries.contains(&address) || vectors.contains(&address) {
                (function, has_frame) = (address, false);
            }
            // `-mcall-prologues` makes the frame in a routine that begins with the pushes.
            let target = self.jump_target(address);
            let is_to_prologue = target.is_some_and(|target| self.is_shared_prologue(target));
            has_frame |= is_to_prologue || sets_frame_pointer(self.word(address));
            let is_tail_call = target.is_some_and(|target| {
                target != function
                    && entries.contains(&target)
                    && self.word(target) != TABLE_JUMP
                    && !is_to_prologue
                    && !self.is_shared_epilogue(target)
            });
            let site = Site {
                address,
                word: &|address| self.word(address),
                has_frame,
                is_tail_call,
            };
            site.mutate().map(|(change, opcode)| Mutation {
                address,
                function,
                change,
                opcode,
                is_start_up: start_up.contains(&address),
            })
        };
        code.iter().filter_map(mutate).collect()
    }

    /// Returns the addresses of the instructions that follow each other through a range.
    pub fn instructions_in(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        let end = range.end.min(self.flash.len() as u32 & !1);
        let next = |&address: &u32| address.checked_add(length(self.word(address)));
        std::iter::successors(Some(range.start & !1), next)
            .take_while(move |&address| address < end)
    }

    /// Returns the instructions that jumps, branches and calls lead to from those in `open`.
    pub(super) fn reachable_from(&self, mut open: Vec<u32>) -> BTreeSet<u32> {
        let mut found = BTreeSet::new();
        while let Some(address) = open.pop() {
            let (opcode, index) = (self.word(address), address as usize / 2);
            let class = classify(opcode);
            if matches!(class, Class::Invalid | Class::Erased) || !found.insert(address) {
                continue;
            }
            let target = decode(index, |index| self.word(2 * index as u32)).target;
            open.extend(target.and_then(|target| u32::try_from(target).ok()?.checked_mul(2)));
            let is_indirect_jump = opcode & 0xFFEF == 0x9409;
            if class != Class::Return && !is_indirect_jump && self.jump_target(address).is_none() {
                open.push(address + length(opcode));
            }
        }
        found
    }

    /// Returns whether `address` is within libgcc's `__prologue_saves__`, which pushes registers,
    /// copies the stack pointer to Y, and subtracts X from it.
    fn is_shared_prologue(&self, address: u32) -> bool {
        let words = (0..24).map(|index| self.word(address + 2 * index));
        let mut rest = words.skip_while(|&opcode| classify(opcode) == Class::Push);
        rest.next().is_some_and(sets_frame_pointer) && rest.nth(1) == Some(0x1BCA)
    }

    /// Returns whether `address` is the start of libgcc's `__epilogue_restores__`, `ldd r2, Y+18`.
    fn is_shared_epilogue(&self, address: u32) -> bool {
        self.word(address) == 0x882A
    }

    pub(super) fn jump_target(&self, address: u32) -> Option<u32> {
        jump_target(address, self.word(address), self.word(address + 2))
    }

    fn call_target(&self, address: u32) -> Option<u32> {
        call_target(address, self.word(address), self.word(address + 2))
    }

    /// Returns the word at a byte address. Beyond the image, flash is erased.
    pub(super) fn word(&self, address: u32) -> u16 {
        let bytes = self.flash.get(address as usize..);
        bytes
            .and_then(<[u8]>::first_chunk)
            .map_or(0xFFFF, |&bytes| u16::from_le_bytes(bytes))
    }
}
