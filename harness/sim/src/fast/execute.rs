//! What each instruction does, after the AVR Instruction Set Manual.

use super::cpu::{Cpu, Flow, SLOW, TRACING};
use super::decode::{FRACTIONAL, Mnemonic, Operands, SIGNED_D, SIGNED_R, SREG};
use super::flags::{SREG_I, SREG_T};
use super::program::{Op, delay_loop};
use super::superinstructions::MNEMONICS;
use crate::raw::Memory;

fn signed(byte: u8) -> i32 {
    byte.cast_signed().into()
}

impl<const MODE: u8> Cpu<'_, '_, '_, MODE> {
    /// `MNEMONIC` is that of the present operation. It is a constant, so only one arm is compiled in.
    #[inline(always)]
    pub fn execute<const MNEMONIC: u8>(&mut self) -> Flow {
        use Mnemonic::*;
        let Operands { d, r, k } = self.cursor.op().operands;
        let mnemonic = const { MNEMONICS[MNEMONIC as usize] };
        let (rd, rr, carry) = (self.get(d), self.get(r), self.flags.carry as u8);
        let absolute = usize::from(r) << 16 | usize::from(k);
        let mut result = None;
        match const { MNEMONICS[MNEMONIC as usize] } {
            Slow => return Err(SLOW),
            Nop => {}
            CountDown if MODE == TRACING => {}
            CountDown => {
                self.cycles_left -= count_down(
                    self.memory,
                    &self.context.ops[self.pc()..],
                    self.cycles_left,
                )
            }
            Mov => result = Some(rr),
            Movw => self.set_pair(d, self.pair(r)),
            Ldi => result = Some(r),

            Add => result = Some(self.add(rd, rr, 0)),
            Adc => result = Some(self.add(rd, rr, carry)),
            Sub => result = Some(self.subtract(rd, rr)),
            Subi => result = Some(self.subtract(rd, r)),
            Sbc => result = Some(self.subtract_with_carry(rd, rr)),
            Sbci => result = Some(self.subtract_with_carry(rd, r)),
            Neg => result = Some(self.subtract(0, rd)),
            Cp => _ = self.subtract(rd, rr),
            Cpi => _ = self.subtract(rd, r),
            Cpc => _ = self.subtract_with_carry(rd, rr),
            Adiw => self.add_to_pair(d, r.into()),
            Sbiw => self.add_to_pair(d, -i32::from(r)),
            Inc => result = Some(self.set_result_flags(signed(rd) + 1)),
            Dec => result = Some(self.set_result_flags(signed(rd) - 1)),
            And => result = Some(self.set_result_flags(signed(rd & rr))),
            Andi => result = Some(self.set_result_flags(signed(rd & r))),
            Or => result = Some(self.set_result_flags(signed(rd | rr))),
            Ori => result = Some(self.set_result_flags(signed(rd | r))),
            Eor => result = Some(self.set_result_flags(signed(rd ^ rr))),
            Com => (result, self.flags.carry) = (Some(self.set_result_flags(signed(!rd))), 1),
            Lsr => result = Some(self.shift_right(rd, 0)),
            Ror => result = Some(self.shift_right(rd, carry << 7)),
            Asr => result = Some(self.shift_right(rd, rd & 0x80)),
            Swap => result = Some(rd.rotate_left(4)),
            Mul => self.multiply(rd, rr, 0),
            MulOther => self.multiply(rd, rr, k),

            Bst => {
                self.context.upper.t_and_i =
                    with_bits(self.context.upper.t_and_i, SREG_T, rd & r != 0)
            }
            Bld => result = Some(with_bits(rd, r, self.context.upper.t_and_i & SREG_T != 0)),
            Sei => self.set_t_and_i(self.context.upper.t_and_i | SREG_I, 1)?,
            Cli => self.set_t_and_i(self.context.upper.t_and_i & !SREG_I, 1)?,
            SetFlag => self.set_status(with_bits(self.status(), r, k != 0))?,
            InSreg => {
                result = Some(self.status());
                self.memory[usize::from(SREG)].set(self.status());
            }
            OutSreg => {
                self.set_status(rd)?;
                self.memory[usize::from(SREG)].set(rd);
            }

            Ldd => result = Some(self.load(self.pair(r).wrapping_add(k))?),
            Lds => result = Some(self.load(k)?),
            In => result = Some(self.load_register(k)?),
            LdInc | LdDec => {
                let (address, after) = self.step_pointer(r, mnemonic == LdInc);
                result = Some(self.load(address)?);
                self.set_pair(r, after);
            }
            Std => self.store(self.pair(r).wrapping_add(k), rd)?,
            Sts => self.store(k, rd)?,
            Out => self.store_register(k, rd)?,
            StInc | StDec => {
                let (address, after) = self.step_pointer(r, mnemonic == StInc);
                self.store(address, rd)?;
                self.set_pair(r, after);
            }
            SetBit if self.context.io_map.is_plain_read(d.into()) => {
                self.store_register(d.into(), with_bits(rd, r, k != 0))?
            }
            SetBit => return Err(SLOW),
            Lpm | Elpm => self.load_program(mnemonic == Elpm, Operands { d, r, k })?,

            Pop => {
                let stack = self.stack().wrapping_add(1);
                Self::require_within(stack, self.context.loadable)?;
                self.set_stack(stack);
                result = Some(self.memory[usize::from(stack)].get());
            }
            Push | Reserve | OutStack => return self.move_stack(mnemonic, rd, k),

            Breq => return self.branch(mnemonic, self.flags.nonzero == 0),
            Brne => return self.branch(mnemonic, self.flags.nonzero != 0),
            Brcs => return self.branch(mnemonic, carry != 0),
            Brcc => return self.branch(mnemonic, carry == 0),
            Brmi => return self.branch(mnemonic, self.context.upper.signed & 0x80 != 0),
            Brpl => return self.branch(mnemonic, self.context.upper.signed & 0x80 == 0),
            Brlt => return self.branch(mnemonic, self.context.upper.signed & 0x100 != 0),
            Brge => return self.branch(mnemonic, self.context.upper.signed & 0x100 == 0),
            BranchOther => {
                return self.branch(mnemonic, (self.status() & r != 0) == (d != 0));
            }
            Cpse => return self.skip(mnemonic, rd == rr, k),
            Sbrc => return self.skip(mnemonic, rd & r == 0, k),
            Sbrs => return self.skip(mnemonic, rd & r != 0, k),
            SkipOnIo => {
                let is_set = self.load_register((d & 0x7F).into())? & r != 0;
                return self.skip(mnemonic, is_set == (d & 0x80 != 0), k);
            }

            Rjmp => return self.jump(mnemonic, self.relative_target(), 0),
            Jmp => return self.jump(mnemonic, self.target(absolute)?, 0),
            Ijmp => return self.jump(mnemonic, self.computed_target(self.pair(r).into())?, 0),
            Rcall => return self.call(mnemonic, self.relative_target()),
            Call => return self.call(mnemonic, self.target(absolute)?),
            Icall => return self.call(mnemonic, self.computed_target(self.pair(r).into())?),
            Ret | Reti => return self.return_from(mnemonic),
        }
        if let Some(result) = result {
            self.set(d, result);
        }
        self.fall_through(mnemonic)
    }

    /// Sets Z, N, V and S from a result in signed arithmetic, and returns its byte.
    #[inline(always)]
    fn set_result_flags(&mut self, result: i32) -> u8 {
        (self.context.upper.signed, self.flags.nonzero) = (result, (result as u8).into());
        result as u8
    }

    #[inline(always)]
    fn add(&mut self, a: u8, b: u8, carry: u8) -> u8 {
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
    fn subtract(&mut self, a: u8, b: u8) -> u8 {
        self.subtract_with_borrow(a, b, 0)
    }

    /// The higher bytes of a difference, which is zero only if the lower ones were too.
    #[inline(always)]
    fn subtract_with_carry(&mut self, a: u8, b: u8) -> u8 {
        let lower = self.flags.nonzero;
        let difference = self.subtract_with_borrow(a, b, self.flags.carry);
        self.flags.nonzero |= lower;
        difference
    }

    #[inline(always)]
    fn add_to_pair(&mut self, low: u8, constant: i32) {
        let word = self.pair(low);
        let sum = i32::from(word) + constant;
        self.flags.carry = (sum >> 16 & 1).cast_unsigned();
        self.flags.nonzero = (sum as u16).into();
        self.context.upper.signed = (i32::from(word.cast_signed()) + constant) >> 8;
        self.set_pair(low, sum as u16);
    }

    /// V is N xor C, which makes S equal to C.
    #[inline(always)]
    fn shift_right(&mut self, value: u8, top_bit: u8) -> u8 {
        self.flags.carry = (value & 1).into();
        self.set_result_flags(i32::from(value >> 1 | top_bit) - (i32::from(value & 1) << 8))
    }

    #[inline(always)]
    fn multiply(&mut self, a: u8, b: u8, kind: u16) {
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

    /// The address to use, and what the pointer holds afterwards.
    #[inline(always)]
    fn step_pointer(&self, low: u8, upwards: bool) -> (u16, u16) {
        let pointer = self.pair(low);
        match upwards {
            true => (pointer, pointer.wrapping_add(1)),
            false => (pointer.wrapping_sub(1), pointer.wrapping_sub(1)),
        }
    }

    #[inline(always)]
    fn load_program(&mut self, is_far: bool, Operands { d, r, k }: Operands) -> Flow {
        let io_map = self.context.io_map;
        let bank = if is_far {
            Some(io_map.rampz.ok_or(SLOW)?)
        } else {
            None
        };
        // With a request in SPMCSR, it reads fuses or the signature.
        if io_map
            .spmcsr
            .is_some_and(|spmcsr| self.memory[usize::from(spmcsr)].get() & 1 != 0)
        {
            return Err(SLOW);
        }
        let high = bank.map_or(0, |rampz| self.memory[usize::from(rampz)].get());
        let address = usize::from(high) << 16 | usize::from(self.pair(r));
        self.set(d, *self.context.flash.get(address).ok_or(SLOW)?);
        if k != 0 {
            if let Some(rampz) = bank {
                self.write_byte(rampz, ((address + 1) >> 16) as u8);
            }
            self.set_pair(r, (address + 1) as u16);
        }
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, mnemonic: Mnemonic, is_taken: bool) -> Flow {
        if is_taken {
            self.jump(mnemonic, self.relative_target(), 1)
        } else {
            self.fall_through(mnemonic)
        }
    }

    /// Each word that is skipped takes a cycle.
    #[inline(always)]
    fn skip(&mut self, mnemonic: Mnemonic, is_taken: bool, distance: u16) -> Flow {
        match is_taken {
            true => self.jump(
                mnemonic,
                self.relative_target(),
                (distance as u8).wrapping_sub(1),
            ),
            false => self.fall_through(mnemonic),
        }
    }
}

fn with_bits(byte: u8, mask: u8, set: bool) -> u8 {
    if set { byte | mask } else { byte & !mask }
}

/// Takes as many turns off the delay loop at the start of `ops` as fit into `cycles_left` cycles, and
/// returns their cycles. The last turn is always left to run, which sets the flags.
#[inline(never)]
fn count_down(memory: &Memory, ops: &[Op], cycles_left: i64) -> i64 {
    let Some(delay) = delay_loop(ops) else {
        return 0;
    };
    let cell = |register: &u8| &memory[usize::from(*register)];
    let cells = delay.registers().iter().map(cell);
    let count = cells
        .clone()
        .rev()
        .fold(0, |count, cell| count << 8 | u64::from(cell.get()));
    let further_iterations = count.wrapping_sub(1) & ((1 << (8 * cells.len())) - 1);
    let skipped = further_iterations.min(cycles_left.cast_unsigned() / delay.cycles_per_iteration);
    for (cell, byte) in cells.zip(count.wrapping_sub(skipped).to_le_bytes()) {
        cell.set(byte);
    }
    (skipped * delay.cycles_per_iteration).cast_signed()
}
