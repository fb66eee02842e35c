//! Describes a thread of execution, and the accesses to numbers that it has under way.

use std::ops::Range;

use super::access_log::OpenLog;
use super::data_map::{DataMap, Link};
use super::timer_temp::FirstHalf;
use super::torn_read::OpenRead;
use super::torn_write::OpenWrite;
use crate::raw::Core;
use crate::time::Instant;

/// The bytes of the widest number.
const MAX_BYTES: u16 = 8;
/// The most instructions from the access to one byte of a number to that of the next, in straight code.
const MAX_STRAIGHT_GAP: u64 = 3;
/// The same in a loop that copies byte by byte.
pub(super) const MAX_GAP: u64 = 6;

/// Identifies a context among all that there have been.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ContextId {
    Task(usize),
    /// The run of a handler that began at this instant.
    Handler(Instant),
}

/// Describes the main program, a task, or one run of an interrupt handler.
#[derive(Clone)]
pub(super) struct Context {
    pub id: ContextId,
    /// Gives a handler's vector.
    pub vector: Option<u8>,
    /// Counts the contexts that it has interrupted.
    pub depth: usize,
    /// Gives a handler's stack pointer at its entry.
    entry_stack: Option<u16>,
    /// Counts the instructions that it has run itself.
    pub instructions: u64,
    pub read: Option<OpenRead>,
    pub write: Option<OpenWrite>,
    pub first_half: Option<FirstHalf>,
    pub log: OpenLog,
}

impl Context {
    pub fn of_task(number: usize) -> Self {
        Self {
            id: ContextId::Task(number),
            vector: None,
            depth: 0,
            entry_stack: None,
            instructions: 0,
            read: None,
            write: None,
            first_half: None,
            log: OpenLog::default(),
        }
    }

    pub fn of_handler(vector: u8, began: Instant, stack: u16, depth: usize) -> Self {
        Self {
            id: ContextId::Handler(began),
            vector: Some(vector),
            depth,
            entry_stack: Some(stack),
            ..Self::of_task(0)
        }
    }

    /// Returns whether this is a handler that has returned, now that the stack pointer is `stack`.
    pub fn has_ended_at(&self, stack: u16) -> bool {
        self.entry_stack.is_some_and(|entry| entry < stack)
    }

    /// Returns whether an address on the stack holds a local variable of this handler.
    pub fn owns_frame_at(&self, address: u16) -> bool {
        self.entry_stack.is_some_and(|entry| address <= entry)
    }

    /// Returns whether an interrupt could have come just before the instruction at `site`.
    pub fn was_open_before(&self, site: u32) -> bool {
        self.log.boundary.is_some_and(|boundary| boundary.0 == site)
    }

    /// Remembers the memory around any number that is half read or half written, as an interrupt comes.
    pub fn note_interruption(&mut self, core: &Core) {
        let read = self
            .read
            .as_mut()
            .map(|read| (&read.bytes, &mut read.interrupted));
        let write = self
            .write
            .as_mut()
            .map(|write| (&write.bytes, &mut write.interrupted));
        for (bytes, interrupted) in read.into_iter().chain(write) {
            if self.instructions - bytes.last_instruction <= MAX_GAP {
                interrupted.get_or_insert_with(|| Snapshot::around(bytes.first.address, core));
            }
        }
    }
}

/// Describes a load or a store that has just been made.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub site: u32,
    pub at: Instant,
    pub address: u16,
    pub register: u8,
    /// Gives what the address held before, and what it holds now.
    pub old: u8,
    pub new: u8,
}

/// Describes the loads, or the stores, of adjacent bytes that follow each other as those of a number do.
#[derive(Clone, Copy)]
pub(super) struct ByteRun {
    pub first: Transfer,
    pub last: Transfer,
    pub last_instruction: u64,
}

impl ByteRun {
    pub fn new(transfer: &Transfer, context: &Context) -> Self {
        Self {
            first: *transfer,
            last: *transfer,
            last_instruction: context.instructions,
        }
    }

    pub fn addresses(&self) -> Range<u16> {
        let (first, last) = (self.first.address, self.last.address);
        first.min(last)..first.max(last) + 1
    }

    /// Returns the link that `next` would cross, with its lower address, if it goes on with this run.
    pub fn link_to(
        &self,
        next: &Transfer,
        instructions: u64,
        map: &DataMap,
    ) -> Option<(u16, Link)> {
        let addresses = self.addresses();
        let is_adjacent = next.address.abs_diff(self.last.address) == 1
            && !addresses.contains(&next.address)
            && addresses.end - addresses.start < MAX_BYTES;
        if !is_adjacent {
            return None;
        }
        let (low, gap) = (
            next.address.min(self.last.address),
            instructions - self.last_instruction,
        );
        let follows = next.site > self.last.site && gap <= MAX_STRAIGHT_GAP;
        let is_looped = next.site == self.last.site && gap <= MAX_GAP;
        match map.link(low) {
            Link::Joined if follows || is_looped => Some((low, Link::Joined)),
            Link::Unknown if follows => Some((low, Link::Unknown)),
            _ => None,
        }
    }

    pub fn extend(&mut self, next: &Transfer, instructions: u64) {
        (self.last, self.last_instruction) = (*next, instructions);
    }
}

/// Holds a copy of the memory that a number with a given byte can take.
#[derive(Clone, Copy)]
pub(super) struct Snapshot {
    start: u16,
    bytes: [u8; 2 * MAX_BYTES as usize],
}

impl Snapshot {
    pub fn around(address: u16, core: &Core) -> Self {
        let start = address.saturating_sub(MAX_BYTES);
        let bytes = std::array::from_fn(|offset| core.get(start.saturating_add(offset as u16)));
        Self { start, bytes }
    }

    pub fn set(&mut self, address: u16, value: u8) {
        self.bytes[usize::from(address - self.start)] = value;
    }

    /// Returns the number in these bytes, the lowest first.
    pub fn number(&self, addresses: &Range<u16>) -> u64 {
        let byte = |address| u64::from(self.bytes[usize::from(address - self.start)]);
        (addresses.clone().rev()).fold(0, |number, address| number << 8 | byte(address))
    }
}
