//! Executes the instructions that observers are notified of: pushes, calls and returns.
//!
//! The threaded modes run one only if no observer could make a fault of it, and leave the rest to
//! single-step mode.

use super::cpu::{Cpu, Flow, NEEDS_SINGLE_STEP, SINGLE_STEP, SLOW};
use super::cursor::{Cursor, KnownOp};
use super::flags::SREG_I;
use crate::isa::decode::{FIRST_HALF, Mnemonic, Operands, RELATIVE};
use crate::observer::Event;
use crate::register::SPL;

impl<'a, const MODE: u8> Cpu<'_, 'a, '_, MODE> {
    #[inline(always)]
    pub fn target(&self, index: usize) -> Flow<Cursor<'a>> {
        Cursor::new(self.context.ops, index).ok_or(SLOW)
    }

    /// Finds the target of an indirect jump, call or return. Faults and breakpoints lie at slow
    /// operations, so a jump to one of those is left to simavr.
    #[inline(always)]
    pub fn computed_target(&self, index: usize) -> Flow<Cursor<'a>> {
        self.target(index).and_then(|at| {
            if at.op().mnemonic == Mnemonic::Slow {
                Err(SLOW)
            } else {
                Ok(at)
            }
        })
    }

    /// Returns the stack pointer after `bytes` more have been pushed, or exits if that needs a
    /// closer check.
    #[inline(always)]
    fn sp_after_push(&self, bytes: u8) -> Flow<u16> {
        let stack = self.stack().wrapping_sub(bytes.into());
        if MODE == SINGLE_STEP {
            Self::require_within(self.stack(), self.context.storable)?;
            Self::require_within(stack.wrapping_add(1), self.context.storable)?;
        } else if self.stack() > self.context.sp_max
            || stack > self.stack()
            || !self.is_clear_of_data(stack)
        {
            return Err(NEEDS_SINGLE_STEP);
        }
        Ok(stack)
    }

    /// Returns whether a stack pointer lies above both `sp_min` and the heap.
    #[inline(always)]
    fn is_clear_of_data(&self, stack: u16) -> bool {
        let variable = self.context.brkval_address;
        let heap_end =
            [variable, variable.wrapping_add(1)].map(|at| self.memory[usize::from(at)].get());
        stack >= self.context.sp_min && stack >= u16::from_le_bytes(heap_end)
    }

    #[inline(always)]
    fn write_return_address(&mut self, address: usize) {
        let stack = self.stack();
        self.write_byte(stack, address as u8);
        self.write_byte(stack.wrapping_sub(1), (address >> 8) as u8);
        if self.context.address_bytes == 3 {
            self.write_byte(stack.wrapping_sub(2), (address >> 16) as u8);
        }
    }

    /// Executes PUSH, or a call that only reserves stack.
    #[inline(always)]
    pub fn push(&mut self, mnemonic: Mnemonic, value: u8, op: KnownOp<'a>) -> Flow {
        let stack = if mnemonic == Mnemonic::Push {
            let stack = self.sp_after_push(1)?;
            self.write_byte(self.stack(), value);
            stack
        } else {
            let stack = self.sp_after_push(self.context.address_bytes)?;
            self.write_return_address(self.pc() + 1);
            stack
        };
        self.move_stack(mnemonic, stack, op)
    }

    /// Executes OUT to a half of the stack pointer.
    #[inline(always)]
    pub fn write_stack_pointer(
        &mut self,
        value: u8,
        Operands {
            r: kind,
            k: address,
            ..
        }: Operands,
        op: KnownOp<'a>,
    ) -> Flow {
        let old = self.stack();
        let stack = match address {
            SPL => old & 0xFF00 | u16::from(value),
            _ => old & 0xFF | u16::from(value) << 8,
        };
        let before = self.context.observers.monitor.begin_stack_write(old);
        if kind == FIRST_HALF {
            self.set_stack(stack);
            return self.fall_through(Mnemonic::OutStack, op.next());
        }
        if MODE != SINGLE_STEP {
            let may_switch_tasks = kind != RELATIVE && stack < before;
            if may_switch_tasks
                || stack.max(before) > self.context.sp_max
                || !self.is_clear_of_data(stack)
            {
                return Err(NEEDS_SINGLE_STEP);
            }
            self.context.observers.monitor.end_stack_write();
        }
        self.move_stack(Mnemonic::OutStack, stack, op)
    }

    /// Ends an instruction that moves the stack pointer to `stack`.
    #[inline(always)]
    fn move_stack(&mut self, mnemonic: Mnemonic, stack: u16, op: KnownOp<'a>) -> Flow {
        let site = self.site();
        self.set_stack(stack);
        self.fall_through(mnemonic, op.next())?;
        if MODE == SINGLE_STEP {
            return self.notify(&Event::StackPointer { site, stack }, site);
        }
        self.trace_stack(stack);
        Ok(())
    }

    #[inline(always)]
    pub fn call(&mut self, mnemonic: Mnemonic, target: Cursor<'a>) -> Flow {
        let (site, stack) = (self.site(), self.sp_after_push(self.context.address_bytes)?);
        if MODE != SINGLE_STEP {
            if !self.context.observers.monitor.try_push_call(site, stack) {
                return Err(NEEDS_SINGLE_STEP);
            }
            self.context.sp_max = stack;
        }
        self.write_return_address(site as usize / 2 + mnemonic.words());
        self.set_stack(stack);
        self.jump(mnemonic, target, 0)?;
        // Only in single-step mode does `jump` return `Ok`.
        self.notify(
            &Event::Call {
                site,
                target: self.site(),
                stack,
            },
            site,
        )
    }

    #[inline(always)]
    pub fn return_from(&mut self, mnemonic: Mnemonic) -> Flow {
        let (site, bytes) = (self.site(), self.context.address_bytes);
        let stack = self.stack().wrapping_add(bytes.into());
        Self::require_within(stack, self.context.loadable)?;
        Self::require_within(stack.wrapping_sub(2), self.context.loadable)?;
        if MODE != SINGLE_STEP
            && !(self.context.sp_min..=self.context.unwatched_sp_max).contains(&stack)
        {
            return Err(NEEDS_SINGLE_STEP);
        }
        let byte =
            |below: u16| usize::from(self.memory[usize::from(stack.wrapping_sub(below))].get());
        let target = self
            .computed_target(byte(0) | byte(1) << 8 | if bytes == 3 { byte(2) << 16 } else { 0 })?;
        if mnemonic == Mnemonic::Reti {
            self.set_t_and_i(self.context.upper.t_and_i | SREG_I, self.cycles(mnemonic))?;
        }
        self.set_stack(stack);
        if MODE != SINGLE_STEP {
            self.context.sp_max = self
                .context
                .observers
                .monitor
                .unwind_to(stack)
                .min(self.context.unwatched_sp_max);
        }
        self.jump(mnemonic, target, 0)?;
        self.notify(
            &Event::Return {
                site,
                target: self.site(),
                stack,
            },
            site,
        )
    }
}
