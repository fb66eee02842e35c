//! Computes the results and flags of the arithmetic instructions.

use super::cpu::Cpu;
use crate::isa::decode::{FRACTIONAL, SIGNED_D, SIGNED_R};

pub(super) fn signed(byte: u8) -> i32 {
    byte.cast_signed().into()
}

impl<const MODE: u8> Cpu<'_, '_, '_, MODE> {
    /// Sets Z, N, V and S from a result in signed arithmetic, and returns its byte.
    #[inline(always)]
    pub fn set_result_flags(&mut self, result: i32) -> u8 {
        (self.context.upper.signed, self.flags.nonzero) = (result, (result as u8).into());
        result as u8
    }

    #[inline(always)]
    pub fn add(&mut self, a: u8, b: u8, carry: u8) -> u8 {
        let sum = u32::from(a) + u32::from(b) + u32::from(carry);
        (self.flags.carry, self.context.upper.carries) = (sum >> 8, a ^ b ^ sum as u8);
        self.set_result_flags(signed(a) + signed(b) + i32::from(carry))
    }

    #[inline(always)]
    fn subtract_with_borrow(&mut self, a: u8, b: u8, borrow: u32) -> u8 {
        let difference = u32::from(a).wrapping_sub(b.into()).wrapping_sub(borrow);
        (self.flags.carry, self.context.upper.carries) =
            (difference >> 31, a ^ b ^ difference as u8);
        self.set_result_flags(
            signed(a)
                .wrapping_sub(signed(b))
                .wrapping_sub_unsigned(borrow),
        )
    }

    #[inline(always)]
    pub fn subtract(&mut self, a: u8, b: u8) -> u8 {
        self.subtract_with_borrow(a, b, 0)
    }

    /// Subtracts a higher byte of a number. Z stays set only if the lower bytes were zero too.
    #[inline(always)]
    pub fn subtract_with_carry(&mut self, a: u8, b: u8) -> u8 {
        let lower = self.flags.nonzero;
        let difference = self.subtract_with_borrow(a, b, self.flags.carry);
        self.flags.nonzero |= lower;
        difference
    }

    #[inline(always)]
    pub fn add_to_pair(&mut self, low: u8, constant: i32) {
        let word = self.pair(low);
        let sum = i32::from(word) + constant;
        self.flags.carry = (sum >> 16 & 1).cast_unsigned();
        self.flags.nonzero = (sum as u16).into();
        self.context.upper.signed = (i32::from(word.cast_signed()) + constant) >> 8;
        self.set_pair(low, sum as u16);
    }

    /// Shifts right, and fills bit 7 with `top_bit`. V is N xor C, which makes S equal to C.
    #[inline(always)]
    pub fn shift_right(&mut self, value: u8, top_bit: u8) -> u8 {
        self.flags.carry = (value & 1).into();
        self.set_result_flags(i32::from(value >> 1 | top_bit) - (i32::from(value & 1) << 8))
    }

    #[inline(always)]
    pub fn multiply(&mut self, a: u8, b: u8, kind: u16) {
        let widen = |factor: u8, sign: u16| {
            if kind & sign == 0 {
                factor.into()
            } else {
                signed(factor)
            }
        };
        let product = (widen(a, SIGNED_D) * widen(b, SIGNED_R)) as u16;
        let result = product << u16::from(kind & FRACTIONAL != 0);
        (self.flags.carry, self.flags.nonzero) = ((product >> 15).into(), result.into());
        self.set_pair(0, result);
    }
}
