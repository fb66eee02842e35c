//! Translates pushes, pops, calls and returns, with the interpreter's [checks of the stack](crate::fast::calls).
//!
//! The fault monitor is not told of a call that returns as usual. If compiled code ends within a call, each
//! caller [notes its own](runtime::abandon_call) on the way out.

use cranelift_codegen::isa::CallConv;

use super::{Frame, Translator, outcome, split_entry};
use crate::fast::context::ExecContext;
use crate::fast::flags::SREG_I;
use crate::fast::native::ir::{Field, Int, field};
use crate::fast::native::outcome::Outcome;
use crate::fast::native::runtime;
use crate::fast::native::state::{STACK, State, T_AND_I};
use crate::fast::program::Op;
use crate::isa::decode::Mnemonic;
use crate::observer::Step;

/// Holds what is needed to go on after a call.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The index of the caller's frame.
    frame: usize,
    returns_to: usize,
    outer_sp_max: Int<'a>,
}

impl<'a> Translator<'a> {
    fn address_bytes(&self) -> i64 {
        self.target.program.address_bytes.into()
    }

    /// Guards that the stack can grow by so many bytes with no closer check, and returns the stack pointer.
    fn guard_push(&mut self, bytes: i64) -> Int<'a> {
        let (stack, context) = (self.state.get(STACK), self.state.context);
        self.guard(context.load(field!(ExecContext, sp_max)).is_at_least(stack));
        self.guard((stack - bytes).is_at_least(context.load(field!(ExecContext, sp_min))));
        let heap_end = self
            .cell(context.load(field!(ExecContext, brkval_address)))
            .load(Field::at(0, 2));
        self.guard((stack - bytes).is_at_least(heap_end));
        stack
    }

    /// Counts the current instruction and those like it that follow at once, or returns `None` if an earlier one
    /// of them has checked the stack for all.
    fn unchecked_series(&mut self) -> Option<i64> {
        let is_alike = |pc: &usize| {
            self.ops[*pc].mnemonic == self.op().mnemonic
                && self.region().instructions.contains(pc)
                && !self.joins.contains_key(&self.number(*pc))
        };
        let following = (self.pc + 1..).take_while(is_alike).count();
        let is_checked = std::mem::replace(&mut self.state.checked, following) > 0;
        (!is_checked).then_some(1 + following as i64)
    }

    fn write_return_address(&self, stack: Int<'a>) {
        for byte in 0..self.address_bytes() {
            self.cell(stack - byte)
                .store(Field::BYTE, self.next() as i64 >> (8 * byte) & 0xFF);
        }
    }

    /// Translates PUSH, or a call that only reserves stack.
    pub(super) fn push(&mut self) {
        let is_push = self.op().mnemonic == Mnemonic::Push;
        let bytes = if is_push { 1 } else { self.address_bytes() };
        if let Some(series) = self.unchecked_series() {
            let stack = self.guard_push(series * bytes);
            self.guard_unrecorded(stack - series * bytes);
        }
        let stack = self.state.get(STACK);
        match is_push {
            true => self
                .cell(stack)
                .store(Field::BYTE, self.state.get(self.op().operands.d)),
            false => self.write_return_address(stack),
        }
        self.state.set(STACK, stack - bytes);
        self.go(self.next());
    }

    pub(super) fn pop(&mut self) {
        let stack = self.state.get(STACK) + 1;
        if let Some(series) = self.unchecked_series() {
            self.guard_loadable(stack, series);
        }
        self.state.set(STACK, stack);
        self.state
            .set(self.op().operands.d, self.cell(stack).load(Field::BYTE));
        self.go(self.next());
    }

    /// Guards that a computed word address is that of an operation which simavr need not run.
    pub(super) fn guard_target(&mut self, target: Int<'a>) {
        self.guard(target.is_below(self.ops.len() as i64));
        let op = self.ir.address(self.ops.as_ptr()) + target * size_of::<Op>() as i64;
        self.guard(
            op.load(field!(Op, mnemonic))
                .differs_from(Mnemonic::Slow as i64),
        );
    }

    pub(super) fn call(&mut self) {
        let ir = self.ir;
        let target = match self.op().target(self.pc) {
            Some(target) => Some(ir.constant(target as i64)),
            None => self
                .indirect_address()
                .inspect(|&target| self.guard_target(target)),
        };
        let Some(target) = target else {
            return self.stop();
        };
        let (stack, sp_max) = (
            self.guard_push(self.address_bytes()),
            field!(ExecContext, sp_max),
        );
        let State {
            context,
            memory,
            cycles_left,
            ..
        } = self.state;
        self.write_return_address(stack);
        self.state.set(STACK, stack - self.address_bytes());
        let call = Call {
            frame: self.frame,
            returns_to: self.next(),
            outer_sp_max: context.load(sp_max),
        };
        context.store(sp_max, self.state.get(STACK));
        self.trace_jump(Step::Call, target, cycles_left);

        let abandon = ir.fill(ir.cold_block(1), || {
            let function = ir.address(runtime::abandon_call as *const ());
            let arguments = [
                context,
                ir.constant(self.pc as i64),
                call.outer_sp_max,
                ir.parameter(0),
            ];
            ir.jump(
                self.exit(),
                &[ir.call(self.target.host_convention, function, &arguments)],
            );
        });
        if let Some((region, start)) = self
            .region()
            .inlined
            .get(&self.pc)
            .zip(self.op().target(self.pc))
        {
            self.begin_frame(Frame {
                region,
                exit: abandon,
                call: Some(call),
            });
            return self.enter_superblock(start, cycles_left);
        }

        self.flush_all();
        self.effects().calls = true;
        let entry = self.entry_at(target);
        ir.require(
            entry,
            abandon,
            &[outcome(cycles_left, target | Outcome::MISSED)],
        );
        let (code, number) = split_entry(entry);
        let result = ir.call(
            CallConv::Tail,
            code,
            &[context, memory, cycles_left, number],
        );
        self.state.reload(cycles_left);
        let returned = Outcome::RETURNED | call.returns_to as i64;
        ir.require(
            (result & Outcome::PLACE).equals(returned),
            abandon,
            &[result],
        );
        let is_balanced = self
            .state
            .get(STACK)
            .equals(context.load(sp_max) + self.address_bytes());
        ir.require(is_balanced, abandon, &[result]);
        self.end_call(call, result.shift_signed(Outcome::PLACE_BITS));
    }

    /// Goes on in the caller, after a return that matches its call.
    fn end_call(&mut self, call: Call<'a>, cycles_left: Int<'a>) {
        self.state
            .context
            .store(field!(ExecContext, sp_max), call.outer_sp_max);
        self.frame = call.frame;
        self.enter_superblock(call.returns_to, cycles_left);
    }

    /// Reads the word address that ends at this stack pointer.
    fn return_address(&self, stack: Int<'a>) -> Int<'a> {
        let byte = |below: i64| self.cell(stack - below).load(Field::BYTE) << (8 * below);
        (1..self.address_bytes()).fold(byte(0), |target, below| target | byte(below))
    }

    /// Translates the RET of an inlined function. The call has checked the stack where its return address lies.
    fn return_inline(&mut self, call: Call<'a>) {
        let stack = self.state.get(STACK);
        self.guard(stack.equals(self.state.context.load(field!(ExecContext, sp_max))));
        let (stack, target) = (
            stack + self.address_bytes(),
            self.ir.constant(call.returns_to as i64),
        );
        self.guard(self.return_address(stack).equals(target));
        self.state.set(STACK, stack);
        self.trace_jump(Step::Return, target, self.state.cycles_left);
        self.end_call(call, self.state.cycles_left);
    }

    pub(super) fn return_from(&mut self) {
        if let Some(call) = self.frames[self.frame].call {
            return self.return_inline(call);
        }
        let (stack, context) = (
            self.state.get(STACK) + self.address_bytes(),
            self.state.context,
        );
        self.guard((stack - 2).is_at_least(context.load(field!(ExecContext, sp_min))));
        self.guard(
            context
                .load(field!(ExecContext, unwatched_sp_max))
                .is_at_least(stack),
        );
        let target = self.return_address(stack);
        self.guard_target(target);
        if self.op().mnemonic == Mnemonic::Reti {
            let t_and_i = self.state.get(T_AND_I);
            self.set_t_and_i(t_and_i | i64::from(SREG_I));
        }
        self.state.set(STACK, stack);
        self.trace_jump(Step::Return, target, self.state.cycles_left);
        self.flush_all();
        self.ir
            .give_back(outcome(self.state.cycles_left, target | Outcome::RETURNED));
    }
}
