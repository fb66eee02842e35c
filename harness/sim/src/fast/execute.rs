//! Executes each instruction, following the AVR Instruction Set Manual.

use super::alu::signed;
use super::context::Exit;
use super::cpu::{Cpu, EarlyExit, Flow, SLOW};
use super::cursor::KnownOp;
use super::delay_loop::count_down;
use super::flags::{SREG_I, SREG_T};
use super::superinstructions::MNEMONICS;
use crate::isa::decode::{Mnemonic, Operands};
use crate::register::SREG;
use crate::time::Span;

impl<'a, const MODE: u8> Cpu<'_, 'a, '_, MODE> {
    /// Executes the operation at the cursor. `MNEMONIC` is a constant, so only one arm is compiled in.
    ///
    /// Outside single-step mode, `Ok` means that the cursor is now `MNEMONIC`'s length further on.
    /// Superinstructions rely on that for their safety.
    ///
    /// # Safety
    /// `MNEMONIC` must be the number of that operation's mnemonic, or of a pseudo-instruction.
    #[inline(always)]
    pub unsafe fn execute<const MNEMONIC: u8, const CALLS: bool>(&mut self) -> Flow {
        use Mnemonic::*;
        let Operands { d, r, k } = self.cursor.op().operands;
        let mnemonic = const { MNEMONICS[MNEMONIC as usize] };
        let (rd, rr, carry) = (self.get(d), self.get(r), self.flags.carry as u8);
        let absolute = usize::from(r) << 16 | usize::from(k);
        // SAFETY: the caller guarantees that this is the operation's mnemonic, or a pseudo-instruction.
        let op = unsafe { KnownOp::new(self.cursor, mnemonic) };
        let mut result = None;
        match const { MNEMONICS[MNEMONIC as usize] } {
            Slow => return Err(SLOW),
            Nop | Nop2 => {}
            Wdr if !self.context.can_defer_wdr => return Err(SLOW),
            Wdr => {
                (self.context.last_wdr, self.context.owes_wdr) = (self.now() + Span::CYCLE, true)
            }
            Poll => self.skip_polls()?,

            CountDown => {
                let (delay, iterations) = count_down(
                    self.memory,
                    &self.context.ops.as_slice()[self.pc()..],
                    self.cycles_left,
                );
                let skipped = i64::from(iterations) * i64::from(delay.1);
                self.cycles_left -= skipped;
                self.trace_delay(delay.0.into(), iterations, delay.1);
                self.context.stats.delay_skipped.0 += skipped.cast_unsigned();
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

            Ldd => result = Some(self.load::<CALLS>(self.pair(r).wrapping_add(k))?),
            Lds => result = Some(self.load::<CALLS>(k)?),
            In => result = Some(self.load_register::<CALLS>(k, 1)?),
            LdInc | LdDec => {
                let (address, after) = self.step_pointer(r, mnemonic == LdInc);
                result = Some(self.load::<CALLS>(address)?);
                self.set_pair(r, after);
            }
            // simavr reports a store through a null pointer.
            Std if CALLS && self.pair(r) == 0 => return Err(SLOW),
            Std => self.store::<CALLS>(self.pair(r).wrapping_add(k), rd)?,
            Sts => self.store::<CALLS>(k, rd)?,
            Out => self.store_register::<CALLS>(k, rd, 1)?,
            StInc | StDec => {
                let (address, after) = self.step_pointer(r, mnemonic == StInc);
                self.store::<CALLS>(address, rd)?;
                self.set_pair(r, after);
            }
            SetBit => self.store_bit::<CALLS>(d.into(), r, k != 0)?,
            Lpm | Elpm => self.load_program(mnemonic == Elpm, Operands { d, r, k })?,

            Pop => {
                let stack = self.stack().wrapping_add(1);
                Self::require_within(stack, self.context.loadable)?;
                self.set_stack(stack);
                result = Some(self.memory[usize::from(stack)].get());
            }
            Push | Reserve => return self.push(mnemonic, rd, op),
            OutStack => return self.write_stack_pointer(rd, Operands { d, r, k }, op),

            Breq => return self.branch(mnemonic, op, self.flags.nonzero == 0),
            Brne => return self.branch(mnemonic, op, self.flags.nonzero != 0),
            Brcs => return self.branch(mnemonic, op, carry != 0),
            Brcc => return self.branch(mnemonic, op, carry == 0),
            Brmi => return self.branch(mnemonic, op, self.context.upper.signed & 0x80 != 0),
            Brpl => return self.branch(mnemonic, op, self.context.upper.signed & 0x80 == 0),
            Brlt => return self.branch(mnemonic, op, self.context.upper.signed & 0x100 != 0),
            Brge => return self.branch(mnemonic, op, self.context.upper.signed & 0x100 == 0),
            BranchOther => {
                return self.branch(mnemonic, op, (self.status() & r != 0) == (d != 0));
            }
            Cpse => return self.skip(mnemonic, op, rd == rr, k),
            Sbrc => return self.skip(mnemonic, op, rd & r == 0, k),
            Sbrs => return self.skip(mnemonic, op, rd & r != 0, k),
            SkipOnIo => {
                let is_set = self.load_register::<CALLS>((d & 0x7F).into(), 0)? & r != 0;
                return self.skip(mnemonic, op, is_set == (d & 0x80 != 0), k);
            }

            Rjmp => return self.jump(mnemonic, op.relative_target(), 0),
            Jmp => return self.jump(mnemonic, self.target(absolute)?, 0),
            Ijmp => {
                return self.jump(
                    mnemonic,
                    self.computed_target(self.indirect_address(r, k != 0)?)?,
                    0,
                );
            }
            Rcall => return self.call(mnemonic, op.relative_target()),
            Call => return self.call(mnemonic, self.target(absolute)?),
            Icall => {
                return self.call(
                    mnemonic,
                    self.computed_target(self.indirect_address(r, k != 0)?)?,
                );
            }
            Ret | Reti => return self.return_from(mnemonic),
        }
        if let Some(result) = result {
            self.set(d, result);
        }
        self.fall_through(mnemonic, op.next())?;
        if CALLS && mnemonic.can_access_io() && self.context.is_rescheduled {
            return Err(EarlyExit::Exit(Exit::Rescheduled));
        }
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, mnemonic: Mnemonic, op: KnownOp<'a>, is_taken: bool) -> Flow {
        if is_taken {
            self.jump(mnemonic, op.relative_target(), 1)
        } else {
            self.fall_through(mnemonic, op.next())
        }
    }

    /// Executes a conditional skip. Each word that is skipped takes a cycle.
    #[inline(always)]
    fn skip(&mut self, mnemonic: Mnemonic, op: KnownOp<'a>, is_taken: bool, distance: u16) -> Flow {
        match is_taken {
            true => self.jump(
                mnemonic,
                op.relative_target(),
                (distance as u8).wrapping_sub(1),
            ),
            false => self.fall_through(mnemonic, op.next()),
        }
    }
}

fn with_bits(byte: u8, mask: u8, set: bool) -> u8 {
    if set { byte | mask } else { byte & !mask }
}
