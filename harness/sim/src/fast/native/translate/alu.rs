//! Translates the instructions that only compute in registers.
//!
//! Every flag is described, as the interpreter [computes it](crate::fast::alu). Cranelift drops those that are
//! overwritten, and moves those that only an exit needs into that exit.

use super::Translator;
use crate::fast::flags::SREG_T;
use crate::fast::native::ir::Int;
use crate::fast::native::state::{CARRIES, CARRY, NONZERO, SIGNED, T_AND_I};
use crate::fast::program::Op;
use crate::isa::decode::{FRACTIONAL, Mnemonic, Operands, SIGNED_D, SIGNED_R};

impl<'a> Translator<'a> {
    pub(super) fn compute(&mut self, op: &Op) {
        use Mnemonic::*;
        let Operands { d, r, k } = op.operands;
        let (constant, zero) = (self.ir.constant(r.into()), self.ir.constant(0));
        let result = match op.mnemonic {
            Nop | Nop2 => return,
            Movw => return self.state.copy_pair(d, r),
            Adiw => return self.add_to_pair(d, r.into()),
            Sbiw => return self.add_to_pair(d, -i64::from(r)),
            Mul => return self.multiply(d, r, 0),
            MulOther => return self.multiply(d, r, k),
            Mov => self.state.get(r),
            Ldi => constant,
            // Clearing a register does not read it.
            Eor if d == r => self.logic(zero),
            Add | Adc | Sub | Sbc | Cp | Cpc | And | Or | Eor => {
                let operands = (self.state.get(d), self.state.get(r));
                self.binary(op.mnemonic, operands)
            }
            Subi | Sbci | Cpi | Andi | Ori => {
                let operands = (self.state.get(d), constant);
                self.binary(op.mnemonic, operands)
            }
            _ => {
                let value = self.state.get(d);
                self.unary(op.mnemonic, value, r.into())
            }
        };
        if !matches!(op.mnemonic, Cp | Cpc | Cpi | Bst) {
            self.state.set(d, result);
        }
    }

    fn binary(&mut self, mnemonic: Mnemonic, (a, b): (Int<'a>, Int<'a>)) -> Int<'a> {
        use Mnemonic::*;
        let carry = match mnemonic {
            Adc | Sbc | Sbci | Cpc => self.state.get(CARRY),
            _ => self.ir.constant(0),
        };
        match mnemonic {
            And | Andi => self.logic(a & b),
            Or | Ori => self.logic(a | b),
            Eor => self.logic(a ^ b),
            Add | Adc => {
                let sum = a + b + carry;
                self.state.set(CARRY, sum >> 8);
                self.state.set(CARRIES, a ^ b ^ sum);
                self.set_result_flags(sum.byte(), a.signed() + b.signed() + carry)
            }
            Sub | Subi | Cp | Cpi => self.subtract(a, b, carry),
            _ => {
                // Z stays set only if the lower bytes were zero too.
                let lower = self.state.get(NONZERO);
                let difference = self.subtract(a, b, carry);
                self.state.set(NONZERO, difference | lower);
                difference
            }
        }
    }

    /// Translates an instruction on one register. `mask` is the bit of a BST or a BLD.
    fn unary(&mut self, mnemonic: Mnemonic, value: Int<'a>, mask: i64) -> Int<'a> {
        use Mnemonic::*;
        let (zero, t) = (self.ir.constant(0), i64::from(SREG_T));
        match mnemonic {
            Neg => self.subtract(zero, value, zero),
            Inc => self.set_result_flags((value + 1).byte(), value.signed() + 1),
            Dec => self.set_result_flags((value - 1).byte(), value.signed() - 1),
            Com => {
                self.state.set(CARRY, self.ir.constant(1));
                self.logic(value ^ 0xFF)
            }
            Lsr => self.shift_right(value, zero),
            Asr => self.shift_right(value, value & 0x80),
            Ror => {
                let carry = self.state.get(CARRY);
                self.shift_right(value, carry << 7)
            }
            Swap => (value << 4 | value >> 4).byte(),
            Bst => {
                let t_and_i = self.state.get(T_AND_I);
                self.state
                    .set(T_AND_I, t_and_i & !t | (value & mask).select(t, 0));
                value
            }
            Bld => value & !mask | (self.state.get(T_AND_I) & t).select(mask, 0),
            _ => unreachable!("{mnemonic:?} does more than compute"),
        }
    }

    /// Sets Z, N, V and S from a result and from the same in signed arithmetic, and returns the result.
    fn set_result_flags(&mut self, result: Int<'a>, signed: Int<'a>) -> Int<'a> {
        self.state.set(NONZERO, result);
        self.state.set(SIGNED, signed);
        result
    }

    fn logic(&mut self, result: Int<'a>) -> Int<'a> {
        self.set_result_flags(result, result.signed())
    }

    fn subtract(&mut self, a: Int<'a>, b: Int<'a>, borrow: Int<'a>) -> Int<'a> {
        let difference = a - b - borrow;
        self.state.set(CARRY, difference >> 63);
        self.state.set(CARRIES, a ^ b ^ difference);
        self.set_result_flags(difference.byte(), a.signed() - b.signed() - borrow)
    }

    fn shift_right(&mut self, value: Int<'a>, top_bit: Int<'a>) -> Int<'a> {
        let (result, carry) = (value >> 1 | top_bit, value & 1);
        self.state.set(CARRY, carry);
        self.set_result_flags(result, result - (carry << 8))
    }

    fn add_to_pair(&mut self, low: u8, constant: i64) {
        let word = self.state.pair(low);
        let sum = word + constant;
        self.state.set(CARRY, sum >> 16 & 1);
        self.set_result_flags(
            sum & 0xFFFF,
            ((word << 48).shift_signed(48) + constant).shift_signed(8),
        );
        self.state.set_pair(low, sum & 0xFFFF);
    }

    fn multiply(&mut self, d: u8, r: u8, kind: u16) {
        let [a, b] = [(d, SIGNED_D), (r, SIGNED_R)].map(|(register, sign)| match kind & sign {
            0 => self.state.get(register),
            _ => self.state.get(register).signed(),
        });
        let product = a * b;
        let result = product << i64::from(kind & FRACTIONAL != 0) & 0xFFFF;
        self.state.set(CARRY, product >> 15 & 1);
        self.state.set(NONZERO, result);
        self.state.set_pair(0, result);
    }
}
