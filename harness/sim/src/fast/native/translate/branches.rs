//! Translates jumps, branches and skips.

use super::Translator;
use crate::fast::native::ir::Int;
use crate::fast::native::region::Diamond;
use crate::fast::native::state::members;
use crate::isa::decode::{Mnemonic, Operands};
use crate::observer::Step;

impl<'a> Translator<'a> {
    /// Returns where the jump or branch at `pc` goes when it is taken, and what that adds to the cycles left.
    fn taken(&self, pc: usize) -> (usize, i64) {
        let op = &self.ops[pc];
        let target = op.target(pc).expect("a jump or a branch has a target");
        let cycles = op.mnemonic.cycles(self.target.program.address_bytes) + op.extra_cycles();
        (
            target,
            self.cycles_to_end(pc) - i64::from(cycles) - self.cycles_to_end(target),
        )
    }

    /// Takes the current jump or branch.
    pub(super) fn take(&mut self) {
        let (target, gained) = self.taken(self.pc);
        self.state.cycles_left = self.state.cycles_left + gained;
        let cycles_left = self.state.cycles_left + self.cycles_to_end(target);
        self.trace_jump(Step::Jump, self.ir.constant(target as i64), cycles_left);
        if gained < 0 {
            self.exit_unless(self.state.cycles_left.is_at_least(0), target);
        }
        self.go(target);
    }

    pub(super) fn jump_indirectly(&mut self) {
        let Some(target) = self.indirect_address() else {
            return self.stop();
        };
        self.guard_target(target);
        self.trace_jump(Step::Jump, target, self.state.cycles_left);
        self.leave_region(target, self.state.cycles_left);
    }

    /// Returns 1 if the current branch or skip is taken and else 0, or `None` if only the interpreter can tell.
    fn condition(&mut self) -> Option<Int<'a>> {
        let Operands { d, r, .. } = self.op().operands;
        let (bits, if_set) = match self.op().mnemonic {
            Mnemonic::Cpse => return Some(self.state.get(d).equals(self.state.get(r))),
            Mnemonic::Sbrc => (self.state.get(d) & i64::from(r), false),
            Mnemonic::Sbrs => (self.state.get(d) & i64::from(r), true),
            Mnemonic::SkipOnIo => (
                self.read(self.op().read_address()?)? & i64::from(r),
                d & 0x80 != 0,
            ),
            _ => (self.flag(r), d != 0),
        };
        Some(if if_set {
            bits.differs_from(0)
        } else {
            bits.equals(0)
        })
    }

    pub(super) fn branch(&mut self) {
        if let Some(diamond) = self.region().diamonds.get(&self.pc) {
            return self.select(diamond);
        }
        let Some(is_taken) = self.condition() else {
            return self.interpret();
        };
        let (taken, not_taken, state) = (self.ir.block(0), self.ir.block(0), self.state.clone());
        self.ir.branch(is_taken, taken, not_taken);
        self.ir.switch_to(taken);
        self.take();
        self.ir.switch_to(not_taken);
        self.state = state;
        self.go(self.next());
    }

    /// Translates both arms of a diamond as straight code, and keeps the results of the one that is taken.
    fn select(&mut self, diamond: &Diamond) {
        let is_jump = |pc: &usize| self.ops[*pc].mnemonic == Mnemonic::Rjmp;
        let mut jumps = diamond
            .arms
            .each_ref()
            .map(|arm| arm.iter().copied().filter(is_jump).collect::<Vec<_>>());
        jumps[1].insert(0, self.pc);
        let gained = jumps
            .each_ref()
            .map(|jumps| jumps.iter().map(|&pc| self.taken(pc).1).sum::<i64>());
        if let shortfall @ 1.. = -gained[0].min(gained[1]) {
            self.exit_unless(self.state.cycles_left.is_at_least(shortfall), self.pc);
        }
        let is_taken = self
            .condition()
            .expect("a diamond begins with a branch on the core's own state");
        for (jumps, times) in jumps.iter().zip([is_taken ^ 1, is_taken]) {
            let mut cycles_left = self.state.cycles_left;
            for &pc in jumps {
                let (target, gained) = self.taken(pc);
                cycles_left = cycles_left + gained;
                let (next, after) = (
                    self.ir.constant(target as i64),
                    cycles_left + self.cycles_to_end(target),
                );
                self.trace_jump_at(pc, Step::Jump, next, after, times);
            }
        }
        let before = self.state.clone();
        let [mut not_taken, mut taken] = diamond.arms.each_ref().map(|arm| {
            for op in arm
                .iter()
                .map(|&pc| &self.ops[pc])
                .filter(|op| op.mnemonic != Mnemonic::Rjmp)
            {
                self.compute(op);
            }
            std::mem::replace(&mut self.state, before.clone())
        });
        for slot in members(taken.written | not_taken.written) {
            self.state
                .set(slot, is_taken.select(taken.get(slot), not_taken.get(slot)));
        }
        self.state.read |= taken.read | not_taken.read;
        self.state.cycles_left = before.cycles_left + is_taken.select(gained[1], gained[0]);
        self.go(diamond.merge);
    }
}
