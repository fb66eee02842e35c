//! Translates the instructions that read or write SREG.

use super::Translator;
use crate::fast::context::ExecContext;
use crate::fast::flags::{SREG_I, SREG_T, UpperFlags, pack, unpack};
use crate::fast::native::ir::{Field, Int, field};
use crate::fast::native::state::{CARRIES, CARRY, NONZERO, SIGNED, T_AND_I};
use crate::isa::decode::{Mnemonic, Operands};
use crate::register::SREG;

const I: i64 = SREG_I as i64;
const T: i64 = SREG_T as i64;
const STORED_SREG: Field = Field::at(SREG as usize, 1);

impl<'a> Translator<'a> {
    /// Returns the flag of SREG with this mask, as 0 or 1.
    pub(super) fn flag(&mut self, mask: u8) -> Int<'a> {
        match mask.trailing_zeros() {
            0 => self.state.get(CARRY),
            1 => self.state.get(NONZERO).equals(0),
            2 => self.state.get(SIGNED) >> 7 & 1,
            3 => (self.state.get(SIGNED) >> 7 ^ self.state.get(SIGNED) >> 9) & 1,
            4 => self.state.get(SIGNED) >> 8 & 1,
            5 => self.state.get(CARRIES) >> 4 & 1,
            bit => self.state.get(T_AND_I) >> i64::from(bit) & 1,
        }
    }

    fn status(&mut self) -> Int<'a> {
        // N, V and S are looked up in a word with a byte for each value of the three bits that hold them.
        let packed = |bits: usize| {
            let (flags, upper) = unpack(0);
            pack(
                flags,
                UpperFlags {
                    signed: (bits as i32) << 7,
                    ..upper
                },
            )
        };
        let table = self
            .ir
            .constant(i64::from_le_bytes(std::array::from_fn(packed)));
        let signs = table >> (self.state.get(SIGNED) >> 4 & 0x38) & 0x1C;
        let others = self.flag(1) | self.flag(2) << 1 | (self.state.get(CARRIES) & 0x10) << 1;
        self.state.get(T_AND_I) | signs | others
    }

    /// Sets the six arithmetic flags from a byte, as [`unpack`] does.
    fn set_arithmetic_flags(&mut self, status: Int<'a>) {
        self.state.set(CARRY, status & 1);
        self.state.set(NONZERO, status & 2 ^ 2);
        self.state.set(
            SIGNED,
            (status & 4) << 5 | (status & 16) << 4 | ((status << 1 ^ status) & 8) << 6,
        );
        self.state.set(CARRIES, status >> 1);
    }

    /// Sets the T and I flags, unless an interrupt would then be due.
    pub(super) fn set_t_and_i(&mut self, t_and_i: Int<'a>) {
        let context = self.state.context;
        let enables = t_and_i & (self.state.get(T_AND_I) ^ I) & I;
        self.guard((enables & context.load(field!(ExecContext, interrupt_pending)) << 7).equals(0));
        let (ends, enabled_at) = (
            self.now() + self.cycles(),
            field!(ExecContext, interrupts_enabled_at),
        );
        context.store(enabled_at, enables.select(ends, context.load(enabled_at)));
        self.trace_interrupt_flag(t_and_i);
        self.state.set(T_AND_I, t_and_i);
    }

    /// Returns when the current instruction begins.
    pub(super) fn now(&self) -> Int<'a> {
        self.state.context.load(field!(ExecContext, deadline)) - self.cycles_left_now()
    }

    pub(super) fn status_instruction(&mut self) {
        let Operands { d, r, k } = self.op().operands;
        let (mask, bits) = (i64::from(r), i64::from(r) * i64::from(k));
        match (self.op().mnemonic, mask) {
            (Mnemonic::InSreg, _) => {
                let status = self.status();
                self.state.memory.store(STORED_SREG, status);
                self.state.set(d, status);
            }
            (Mnemonic::OutSreg, _) => {
                let status = self.state.get(d);
                self.set_t_and_i(status & (T | I));
                self.set_arithmetic_flags(status);
                self.state.memory.store(STORED_SREG, status);
            }
            (Mnemonic::Sei, _) => {
                let t_and_i = self.state.get(T_AND_I);
                self.set_t_and_i(t_and_i | I);
            }
            (Mnemonic::Cli, _) => {
                let t_and_i = self.state.get(T_AND_I);
                self.trace_interrupt_flag(t_and_i & T);
                self.state.set(T_AND_I, t_and_i & T);
            }
            (_, T) => {
                let t_and_i = self.state.get(T_AND_I);
                self.state.set(T_AND_I, t_and_i & I | bits);
            }
            (_, 1) => self.state.set(CARRY, self.ir.constant(bits)),
            _ => {
                let status = self.status();
                self.set_arithmetic_flags(status & !mask | bits);
            }
        }
        self.go(self.next());
    }
}
