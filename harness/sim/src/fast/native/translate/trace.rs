//! Counts and records jumps in compiled code, as the interpreter [does](crate::fast::trace).

use super::Translator;
use crate::fast::context::ExecContext;
use crate::fast::native::ir::{Field, Int, field};
use crate::fast::native::state::{STACK, T_AND_I};
use crate::fast::trace::{CAPACITY, Trace};
use crate::observer::{Step, TraceEntry};

impl<'a> Translator<'a> {
    /// Traces the jump, call or return at `pc`, after which so many cycles are left. `times` is 0 or 1.
    pub(super) fn trace_jump_at(
        &mut self,
        pc: usize,
        step: Step,
        next: Int<'a>,
        cycles_left: Int<'a>,
        times: Int<'a>,
    ) {
        let (op, instrumentation) = (&self.ops[pc], self.target.program.instrumentation);
        let end = pc + op.mnemonic.words();
        if instrumentation.counts {
            let counts = self
                .state
                .context
                .load(field!(ExecContext, native.run_counts));
            let count = Field::at(0, size_of::<i64>());
            let (ended, begun) = (
                counts + (end * count.bytes) as i64,
                counts + next * count.bytes as i64,
            );
            ended.store(count, ended.load(count) - times);
            begun.store(count, begun.load(count) + times);
        }
        if instrumentation.records {
            let (value, cycles) = match step {
                Step::Call => (self.state.get(STACK), op.mnemonic.words() as u8),
                Step::Return => (self.state.get(STACK), 0),
                _ => (self.ir.constant(0), op.extra_cycles()),
            };
            let known = TraceEntry {
                end: end as u32,
                step,
                cycles,
                ..TraceEntry::default()
            };
            self.record(known, [next, cycles_left, value], times);
        }
    }

    /// Traces the current jump, call or return, after which so many cycles are left.
    pub(super) fn trace_jump(&mut self, step: Step, next: Int<'a>, cycles_left: Int<'a>) {
        self.trace_jump_at(self.pc, step, next, cycles_left, self.ir.constant(1));
    }

    /// Traces that the current instruction gives the T and I flags this value, if that changes I.
    pub(super) fn trace_interrupt_flag(&mut self, t_and_i: Int<'a>) {
        if self.target.program.instrumentation.records {
            let is_wanted = self
                .state
                .context
                .load(field!(ExecContext, observers.traces_instructions));
            let times = (t_and_i ^ self.state.get(T_AND_I)) >> 7 & is_wanted;
            let known = TraceEntry {
                step: Step::InterruptFlag,
                ..TraceEntry::default()
            };
            let values = [
                self.ir.constant(self.pc as i64),
                self.cycles_left_now() - self.cycles(),
                t_and_i >> 7,
            ];
            self.record(known, values, times);
        }
    }

    /// Writes an entry after the trace's last, and adds `times` to their count. Its `next`, `cycles_left` and
    /// `value` are computed.
    fn record(&self, known: TraceEntry, [next, cycles_left, value]: [Int<'a>; 3], times: Int<'a>) {
        let context = self.state.context;
        let trace = context.load(field!(ExecContext, trace));
        let count = trace.load(field!(Trace, count));
        trace.store(field!(Trace, count), count + times);
        // A slice cannot fill the trace, but the mask makes that no matter of safety.
        const { assert!(CAPACITY.is_power_of_two()) };
        let entries = context.load(field!(ExecContext, native.trace_entries));
        let entry = entries + (count & (CAPACITY as i64 - 1)) * size_of::<TraceEntry>() as i64;
        entry.store_all(&[
            (field!(TraceEntry, end), self.ir.constant(known.end.into())),
            (field!(TraceEntry, next), next),
        ]);
        entry.store(field!(TraceEntry, cycles_left), cycles_left);
        entry.store_all(&[
            (field!(TraceEntry, value), value),
            (
                field!(TraceEntry, step),
                self.ir.constant(known.step as i64),
            ),
            (
                field!(TraceEntry, cycles),
                self.ir.constant(known.cycles.into()),
            ),
        ]);
    }

    /// Guards that pushes down to this stack pointer need not be recorded.
    pub(super) fn guard_unrecorded(&mut self, stack: Int<'a>) {
        if self.target.program.instrumentation.records {
            let trace = self.state.context.load(field!(ExecContext, trace));
            self.guard(trace.load(field!(Trace, interesting_sp)).is_below(stack));
        }
    }
}
