//! Enters compiled code from the interpreter, and provides the functions that it calls.

use std::ptr;
use std::sync::atomic::Ordering::Acquire;

use super::outcome::Outcome;
use super::sampler::Sampler;
use crate::fast::context::{ExecContext, Exit};
use crate::fast::cpu::{Cpu, EarlyExit, NORMAL, TRACING};
use crate::fast::cursor::Cursor;
use crate::fast::flags::Flags;
use crate::fast::threaded::Handler;
use crate::isa::decode::Mnemonic;
use crate::observer::TraceEntry;
use crate::raw::Memory;

/// Runs compiled code from an entry, with so many cycles to the deadline.
pub(super) type Trampoline =
    unsafe extern "C" fn(&mut ExecContext<'_, '_>, &Memory, i64, u64) -> Outcome;

/// Runs the instruction at a word address, whose superblock has been charged.
type Interpreter = unsafe extern "C" fn(&mut ExecContext<'_, '_>, usize, i64) -> Outcome;

/// Holds what one chip needs to run compiled code. Nothing in it is state of the chip.
#[derive(Default)]
pub(in crate::fast) struct Runtime {
    pub(super) sampler: Sampler,
    /// Lists the calls that compiled code has ended within, innermost first: each one's byte address and stack
    /// pointer.
    abandoned: Vec<(u32, u16)>,
}

/// Holds the addresses of the tables that compiled code writes to. They are set whenever it is entered.
pub(in crate::fast) struct Links<'a> {
    pub(super) runtime: &'a mut Runtime,
    pub(super) run_counts: *mut i64,
    pub(super) trace_entries: *mut TraceEntry,
}

impl Runtime {
    /// Returns the native tier's part of an [`ExecContext`].
    #[inline(always)]
    pub fn links(&mut self) -> Links<'_> {
        Links {
            runtime: self,
            run_counts: ptr::null_mut(),
            trace_entries: ptr::null_mut(),
        }
    }
}

/// Serves as the [`Handler`] of an operation at which compiled code can be entered.
///
/// # Safety
/// The cursor must point into the context's program, at an operation that has an entry.
pub(super) unsafe fn enter<'a>(
    cursor: Cursor<'a>,
    memory: &'a Memory,
    cycles_left: i64,
    context: &mut ExecContext<'a, '_>,
    carry: u32,
    nonzero: u32,
) -> Exit {
    context.spilled = (cursor, cycles_left, Flags { carry, nonzero });
    match run_compiled(memory, context) {
        Ok(handler) if cfg!(threaded) || handler as usize != enter as Handler as usize => {
            let (cursor, cycles_left, flags) = context.spilled;
            // SAFETY: `run_compiled` returns a handler of the operation at which it has left the cursor.
            unsafe {
                handler(
                    cursor,
                    memory,
                    cycles_left,
                    context,
                    flags.carry,
                    flags.nonzero,
                )
            }
        }
        Ok(_) => Exit::Next,
        Err(exit) => exit,
    }
}

/// Runs compiled code from and to the state in [`ExecContext::spilled`]. Returns the handler to go on with.
#[inline(never)]
fn run_compiled(memory: &Memory, context: &mut ExecContext<'_, '_>) -> Result<Handler, Exit> {
    let (program, (cursor, cycles_left, _)) = (context.program, context.spilled);
    let pc = cursor.index(context.ops);
    // Waiting orders this thread after the one that has published the handler.
    let tables = &program.native.tables;
    let tables = tables.get().unwrap_or_else(|| tables.wait());
    let entry = tables.entries[pc].load(Acquire);
    let counts = context.observers.run_counts.as_mut_slice();
    let has_counts =
        !program.instrumentation.counts || counts.len() + 1 >= context.ops.as_slice().len();
    if entry == 0 || !has_counts || !context.native.runtime.sampler.runs_compiled_code() {
        return Ok(tables.interpreted[pc]);
    }
    context.native.run_counts = counts.as_mut_ptr();
    context.native.trace_entries = context.trace.entries.as_mut_ptr();
    let before = cycles_left + i64::from(cursor.op().cycles_to_end);
    // SAFETY: the entry is of code that was translated from the context's program, which owns that code and all
    // whose address is in it. The code touches data space only at addresses of 16 bits, and the context only by
    // its fields. It counts runs only if the program does, at the word addresses of operations but the last, for
    // which the table has just been found long enough. It records only if the program does, and `FastCore::run`
    // has then allocated the trace.
    let outcome = unsafe { (tables.trampoline)(context, memory, before, entry) };
    context.stats.native.0 += (before - outcome.cycles_left()).cast_unsigned();

    let (monitor, abandoned) = (
        &mut *context.observers.monitor,
        &mut context.native.runtime.abandoned,
    );
    while let Some((site, stack)) = abandoned.pop() {
        monitor.push_call(site, stack);
    }
    if outcome.has(Outcome::RETURNED) {
        monitor.unwind_to(context.core.stack_pointer());
    }
    context.sp_max = monitor.innermost().min(context.unwatched_sp_max);

    let pc = outcome.pc();
    let cursor = Cursor::new(context.ops, pc).expect("compiled code stays within the program");
    let cycles_left = outcome.cycles_left() - i64::from(cursor.op().cycles_to_end);
    (context.spilled.0, context.spilled.1) = (cursor, cycles_left);
    if context.is_rescheduled {
        return Err(Exit::Rescheduled);
    }
    if cycles_left < 0 {
        return Err(Exit::Deadline);
    }
    context.note_exit(pc, outcome.has(Outcome::MISSED));
    // Compiled code may have stopped because it cannot run this operation.
    Ok(if outcome.has(Outcome::RETURNED) {
        cursor.op().handler.get()
    } else {
        tables.interpreted[pc]
    })
}

/// Notes that compiled code ends within the call at `pc`, and returns the outcome for the caller's caller.
pub(super) extern "C" fn abandon_call(
    context: &mut ExecContext<'_, '_>,
    pc: usize,
    outer_sp_max: usize,
    outcome: Outcome,
) -> Outcome {
    let stack = std::mem::replace(&mut context.sp_max, outer_sp_max as u16);
    context
        .native
        .runtime
        .abandoned
        .push((2 * pc as u32, stack));
    Outcome(outcome.0 | Outcome::STOPPED)
}

/// Runs one instruction as the interpreter's handler would. If that exits, the handler will do so again.
///
/// # Safety
/// `MNEMONIC` must be the number of the mnemonic at `pc`, or of the pseudo-instruction there.
unsafe extern "C" fn interpret<const MODE: u8, const MNEMONIC: u8>(
    context: &mut ExecContext<'_, '_>,
    pc: usize,
    cycles_left: i64,
) -> Outcome {
    let mut cpu = Cpu::<MODE> {
        memory: context.core.memory(),
        cursor: Cursor::new(context.ops, pc).expect("compiled code stays within the program"),
        cycles_left,
        flags: context.spilled.2,
        context,
    };
    // SAFETY: the caller guarantees that this is the mnemonic of the operation at the cursor.
    let flow = unsafe { cpu.execute::<MNEMONIC, true>() };
    cpu.context.spilled.2 = cpu.flags;
    let flags = if matches!(flow, Err(EarlyExit::Exit(_))) {
        Outcome::STOPPED
    } else {
        0
    };
    Outcome::new(cpu.cycles_left_now(), cpu.pc(), flags)
}

/// Returns the function that runs an instruction for compiled code.
///
/// # Panics
/// Panics for an instruction that compiled code always runs itself.
pub(super) fn interpreter(mnemonic: Mnemonic, traces: bool) -> Interpreter {
    macro_rules! choose {
        ($($name:ident)+) => {
            match (mnemonic, traces) {
                $((Mnemonic::$name, false) => interpret::<NORMAL, { Mnemonic::$name as u8 }>,
                (Mnemonic::$name, true) => interpret::<TRACING, { Mnemonic::$name as u8 }>,)+
                _ => unreachable!("compiled code runs {mnemonic:?} itself"),
            }
        };
    }
    choose!(Ldd LdInc LdDec Lds In Std StInc StDec Sts Out SetBit SkipOnIo Elpm Wdr OutStack  Poll CountDown)
}
