//! Tracks, while code is translated, which parts of the core's state are in values and which in memory.
//!
//! A *slot* is a register, a part of SREG as the interpreter [keeps it](crate::fast::flags), or the stack
//! pointer. Each has a home in memory. It is loaded when it is first read, and stored only when something
//! could look at it there.

use super::ir::{Field, Int, field};
use crate::fast::context::ExecContext;
use crate::register::SPL;

/// Numbers a slot. The 32 registers come first.
pub(super) type Slot = u8;
/// Holds a bit for each slot.
pub(super) type Slots = u64;

pub(super) const CARRY: Slot = 32;
pub(super) const NONZERO: Slot = 33;
pub(super) const SIGNED: Slot = 34;
pub(super) const CARRIES: Slot = 35;
pub(super) const T_AND_I: Slot = 36;
pub(super) const STACK: Slot = 37;
const SLOTS: usize = 38;

pub(super) const ALL: Slots = (1 << SLOTS) - 1;
pub(super) const FLAGS: Slots = 0xF << CARRY;

pub(super) fn members(slots: Slots) -> impl Iterator<Item = Slot> {
    (0..SLOTS as Slot).filter(move |slot| slots >> slot & 1 != 0)
}

/// Holds the core's state at one point of the code.
#[derive(Clone)]
pub(super) struct State<'i> {
    /// Points at the [`ExecContext`].
    pub context: Int<'i>,
    /// Points at data space.
    pub memory: Int<'i>,
    /// Counts the cycles to the deadline, less those of the rest of the superblock.
    pub cycles_left: Int<'i>,
    values: [Option<Int<'i>>; SLOTS],
    /// Holds the register pairs that are known as one value.
    pairs: [Option<Int<'i>>; 16],
    /// Holds the slots whose homes are out of date.
    pub dirty: Slots,
    /// Holds the slots that the current instruction has read before writing them, and that it has written.
    pub read: Slots,
    pub written: Slots,
    /// Counts the coming pushes or pops for which the stack pointer has been checked.
    pub checked: usize,
}

impl<'i> State<'i> {
    /// Makes the state in which every slot is at home.
    pub fn new(context: Int<'i>, memory: Int<'i>, cycles_left: Int<'i>) -> Self {
        Self {
            context,
            memory,
            cycles_left,
            values: [None; SLOTS],
            pairs: [None; 16],
            dirty: 0,
            read: 0,
            written: 0,
            checked: 0,
        }
    }

    fn home(&self, slot: Slot) -> (Int<'i>, Field) {
        match slot {
            CARRY => (self.context, field!(ExecContext, spilled.2.carry)),
            NONZERO => (self.context, field!(ExecContext, spilled.2.nonzero)),
            SIGNED => (self.context, field!(ExecContext, upper.signed)),
            CARRIES => (self.context, field!(ExecContext, upper.carries)),
            T_AND_I => (self.context, field!(ExecContext, upper.t_and_i)),
            STACK => (self.memory, Field::at(SPL.into(), 2)),
            register => (self.memory, Field::at(register.into(), 1)),
        }
    }

    pub fn get(&mut self, slot: Slot) -> Int<'i> {
        self.read |= 1 << slot & !self.written;
        let (base, field) = self.home(slot);
        *self.values[usize::from(slot)].get_or_insert_with(|| base.load(field))
    }

    /// Sets a slot. The value for a register must fit a byte.
    pub fn set(&mut self, slot: Slot, value: Int<'i>) {
        self.adopt(slot, value);
        self.dirty |= 1 << slot;
        self.written |= 1 << slot;
    }

    /// Notes a value that a slot has, and that its home has too.
    pub fn adopt(&mut self, slot: Slot, value: Int<'i>) {
        self.values[usize::from(slot)] = Some(value);
        if let Some(pair) = self.pairs.get_mut(usize::from(slot / 2)) {
            *pair = None;
        }
    }

    /// Reads a register pair. It is loaded by bytes, since one wide load would stall on two recent stores.
    pub fn pair(&mut self, low: Slot) -> Int<'i> {
        let bytes = [self.get(low), self.get(low + 1)];
        *self.pairs[usize::from(low / 2)].get_or_insert_with(|| bytes[0] | bytes[1] << 8)
    }

    /// Sets a register pair to a value that fits 16 bits.
    pub fn set_pair(&mut self, low: Slot, value: Int<'i>) {
        self.set(low, value.byte());
        self.set(low + 1, value >> 8);
        self.pairs[usize::from(low / 2)] = Some(value);
    }

    pub fn copy_pair(&mut self, to: Slot, from: Slot) {
        let bytes = [self.get(from), self.get(from + 1)];
        let pair = self.pairs[usize::from(from / 2)];
        self.set(to, bytes[0]);
        self.set(to + 1, bytes[1]);
        self.pairs[usize::from(to / 2)] = pair;
    }

    /// Brings the homes of these slots up to date.
    pub fn flush(&mut self, slots: Slots) {
        for slot in members(slots & self.dirty) {
            let is_whole_pair =
                slot < CARRY && slot % 2 == 0 && (slots & self.dirty) >> slot & 3 == 3;
            if is_whole_pair && let Some(pair) = self.pairs[usize::from(slot / 2)] {
                self.memory.store(Field::at(slot.into(), 2), pair);
                self.dirty &= !(3 << slot);
            } else if let Some(value) =
                self.values[usize::from(slot)].filter(|_| self.dirty >> slot & 1 != 0)
            {
                let (base, field) = self.home(slot);
                base.store(field, value);
            }
        }
        self.dirty &= !slots;
    }

    /// Forgets all values, after code that works on their homes.
    pub fn reload(&mut self, cycles_left: Int<'i>) {
        *self = Self {
            read: self.read,
            written: self.written,
            ..Self::new(self.context, self.memory, cycles_left)
        };
    }

    /// Lists the values that an exit from here would have to store.
    pub fn unsaved(&self) -> impl Iterator<Item = (Slot, Int<'i>)> {
        members(self.dirty).filter_map(|slot| Some((slot, self.values[usize::from(slot)]?)))
    }
}
