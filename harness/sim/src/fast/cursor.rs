//! Provides a position in a decoded program that moves without a bounds check.

use std::marker::PhantomData;

use super::program::{Op, Ops};
use crate::isa::decode::Mnemonic;

/// Points at an operation of a [`Program`](super::Program) that lives for `'a`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(*const Op, PhantomData<&'a [Op]>);

/// Holds the operations that can run after one, as far as its opcode tells.
#[derive(Clone, Copy)]
pub(super) struct Successors<'a> {
    /// This is the following operation, or the same one if it never falls through.
    pub next: Cursor<'a>,
    /// This is the target of a relative branch, skip, jump or call, and else the same operation.
    pub target: Cursor<'a>,
}

impl<'a> Cursor<'a> {
    /// Points at the operation with this word address, if the program has one.
    #[inline(always)]
    pub fn new(ops: Ops<'a>, index: usize) -> Option<Self> {
        let ops = ops.as_slice();
        (index < ops.len()).then(|| Self(ops.as_ptr().wrapping_add(index), PhantomData))
    }

    #[inline(always)]
    pub fn op(self) -> &'a Op {
        // SAFETY: the pointer is within a program that is borrowed for `'a`. Only `new`, which
        // checks the index, and `successors`, whose caller keeps it within, make a cursor.
        unsafe { &*self.0 }
    }

    /// Returns its word address within `ops`.
    #[inline(always)]
    pub fn index(self, ops: Ops<'_>) -> usize {
        (self.0.addr() - ops.as_slice().as_ptr().addr()) / size_of::<Op>()
    }

    /// Returns where the operation here leads. `Program::new` has checked that both places exist.
    ///
    /// # Safety
    /// `mnemonic` must be that of the operation here, or [`Mnemonic::CountDown`], which stays in
    /// place. It is a parameter so that a constant can select the arithmetic at compile time.
    #[inline(always)]
    pub unsafe fn successors(self, mnemonic: Mnemonic) -> Successors<'a> {
        let moved = |does_move: bool, words: isize| match does_move {
            true => Self(self.0.wrapping_offset(words), PhantomData),
            false => self,
        };
        Successors {
            next: moved(mnemonic.falls_through(), mnemonic.words().cast_signed()),
            target: moved(
                mnemonic.is_relative(),
                self.op().operands.k.cast_signed().into(),
            ),
        }
    }
}
