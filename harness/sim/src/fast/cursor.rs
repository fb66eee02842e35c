//! Provides a position in a decoded program that moves without a bounds check.

use std::marker::PhantomData;

use super::program::{Op, Ops};
use crate::isa::decode::Mnemonic;

/// Points at an operation of a [`Program`](super::Program) that lives for `'a`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cursor<'a>(*const Op, PhantomData<&'a ()>);

/// Pairs a cursor with the mnemonic of its operation. Holding one proves that they match, so it
/// can follow the operation without a bounds check.
#[derive(Clone, Copy)]
pub(super) struct KnownOp<'a>(Cursor<'a>, Mnemonic);

impl<'a> Cursor<'a> {
    /// Points at the operation with this word address, if the program has one.
    #[inline(always)]
    pub fn new(ops: Ops<'a>, index: usize) -> Option<Self> {
        let ops = ops.as_slice();
        (index < ops.len()).then(|| Self(ops.as_ptr().wrapping_add(index), PhantomData))
    }

    #[inline(always)]
    pub fn op(self) -> &'a Op {
        // SAFETY: the pointer is within a program that is borrowed for `'a`. A cursor comes from
        // `new`, which checks the index, or from a `KnownOp`, which goes only to the places that
        // `Program::new` has checked.
        unsafe { &*self.0 }
    }

    /// Returns its word address within `ops`.
    #[inline(always)]
    pub fn index(self, ops: Ops<'_>) -> usize {
        (self.0.addr() - ops.as_slice().as_ptr().addr()) / size_of::<Op>()
    }
}

impl<'a> KnownOp<'a> {
    /// Vouches for the mnemonic at a cursor. It is passed and not read, so that a constant can
    /// select the arithmetic at compile time.
    ///
    /// # Safety
    /// `mnemonic` must be that of the operation at `cursor`, or a pseudo-instruction, which stays
    /// in place.
    #[inline(always)]
    pub unsafe fn new(cursor: Cursor<'a>, mnemonic: Mnemonic) -> Self {
        Self(cursor, mnemonic)
    }

    /// Returns the operation that this one falls through to. Panics if it never does.
    #[inline(always)]
    pub fn next(self) -> Cursor<'a> {
        let Self(Cursor(op, _), mnemonic) = self;
        assert!(mnemonic.falls_through());
        Cursor(op.wrapping_add(mnemonic.words()), PhantomData)
    }

    /// Returns the target of a relative branch, skip, jump or call. Panics for anything else.
    #[inline(always)]
    pub fn relative_target(self) -> Cursor<'a> {
        let Self(cursor, mnemonic) = self;
        assert!(mnemonic.is_relative());
        let words = cursor.op().operands.k.cast_signed();
        Cursor(cursor.0.wrapping_offset(words.into()), PhantomData)
    }
}
