//! Runs the program as threaded code: each operation holds the handler of its superinstruction,
//! which ends by calling the next. The compiler makes those calls jumps, so the state stays in
//! argument registers.
//!
//! Rust does not promise that, so execution is cut into slices, far too short to fill a stack. In
//! an unoptimised build, each handler returns to the loop here instead.

use std::sync::atomic::{AtomicPtr, Ordering};

use super::context::{ExecContext, Exit};
use super::cpu::{Cpu, EarlyExit, Flow, NORMAL, TRACING};
use super::cursor::Cursor;
use super::flags::Flags;
use super::single_step;
use super::superinstructions::with_superinstructions;
use crate::isa::decode::Mnemonic;
use crate::raw::Memory;
use crate::time::{Instant, Span};

/// Limits the cycles of a slice, and so the depth of its calls. It is longer than any superblock.
pub(super) const MAX_SLICE_CYCLES: u64 = 4096;

/// Executes one superinstruction and then dispatches the next. Its arguments are the fields of a
/// [`Cpu`].
///
/// # Safety
/// The operations from the cursor on must have the mnemonics of that superinstruction.
pub(super) type Handler =
    for<'a> unsafe fn(Cursor<'a>, &'a Memory, i64, &mut ExecContext<'a, '_>, u32, u32) -> Exit;

/// Holds a [`Handler`] that one thread may replace while others call it.
pub(super) struct AtomicHandler(AtomicPtr<()>);

impl AtomicHandler {
    pub fn new(handler: Handler) -> Self {
        Self(AtomicPtr::new(handler as *mut ()))
    }

    #[inline(always)]
    pub fn get(&self) -> Handler {
        // SAFETY: nothing but a `Handler` is ever stored.
        unsafe { std::mem::transmute::<*mut (), Handler>(self.0.load(Ordering::Relaxed)) }
    }

    /// Replaces the handler.
    ///
    /// # Safety
    /// The new one must be safe to call wherever the old one was.
    #[cfg(native)]
    pub unsafe fn set(&self, handler: Handler) {
        self.0.store(handler as *mut (), Ordering::Release);
    }
}

/// Pairs a sequence of instructions with its handlers, without and with tracing.
pub(super) type Superinstruction = (&'static [Mnemonic], [Handler; 2]);

/// Calls the handler of the operation at the cursor.
#[inline(always)]
fn call_handler<'a>(
    cursor: Cursor<'a>,
    memory: &'a Memory,
    cycles_left: i64,
    context: &mut ExecContext<'a, '_>,
    flags: Flags,
) -> Exit {
    // SAFETY: a cursor points into a `Program`, whose constructor gives each operation the handler
    // of a superinstruction that matches the operations from there on. The native tier replaces
    // one only by a handler that is as safe.
    unsafe {
        cursor.op().handler.get()(
            cursor,
            memory,
            cycles_left,
            context,
            flags.carry,
            flags.nonzero,
        )
    }
}

/// Ends a handler: goes on to the next one, or returns to [`run_slice`].
#[inline(always)]
fn dispatch<const MODE: u8>(cpu: Cpu<'_, '_, '_, MODE>, flow: Flow) -> Exit {
    match flow {
        Err(EarlyExit::Exit(exit)) => cpu.spill(exit),
        _ => go_on(cpu),
    }
}

#[inline(always)]
fn go_on<const MODE: u8>(cpu: Cpu<'_, '_, '_, MODE>) -> Exit {
    match cfg!(threaded) {
        true => call_handler(
            cpu.cursor,
            cpu.memory,
            cpu.cycles_left,
            cpu.context,
            cpu.flags,
        ),
        false => cpu.spill(Exit::Next),
    }
}

/// Executes the one load or store at the cursor, which reaches outside plain RAM, and goes on.
///
/// # Safety
/// `MNEMONIC` must be the number of that operation's mnemonic.
#[inline(never)]
unsafe fn access<'a, const MODE: u8, const MNEMONIC: u8>(
    cursor: Cursor<'a>,
    memory: &'a Memory,
    cycles_left: i64,
    context: &mut ExecContext<'a, '_>,
    carry: u32,
    nonzero: u32,
) -> Exit {
    let flags = Flags { carry, nonzero };
    let mut cpu = Cpu::<MODE> {
        cursor,
        memory,
        cycles_left,
        context,
        flags,
    };
    #[cfg(native)]
    if const { super::superinstructions::MNEMONICS[MNEMONIC as usize].can_access_ram() } {
        cpu.context.program.native.note_access(cpu.pc());
    }
    // SAFETY: the caller guarantees that this is the mnemonic of the operation at the cursor.
    let flow = unsafe { cpu.execute::<MNEMONIC, true>() };
    dispatch(cpu, flow)
}

macro_rules! handler {
    ($mode:ident $($part:ident)+) => {{
        unsafe fn handler<'a>(
            cursor: Cursor<'a>,
            memory: &'a Memory,
            cycles_left: i64,
            context: &mut ExecContext<'a, '_>,
            carry: u32,
            nonzero: u32,
        ) -> Exit {
            let flags = Flags { carry, nonzero };
            let mut cpu = Cpu::<$mode> { cursor, memory, cycles_left, context, flags };
            #[cfg(test)]
            let (parts, mut started): (&[_], _) = (&[$(Mnemonic::$part),+], 0);
            let flow = 'parts: {
                $(
                    #[cfg(test)]
                    cpu.context.coverage.start_part(parts, &mut started, $mode);
                    // SAFETY: the caller guarantees that the operations from the cursor on are
                    // these parts, and each part that returned `Ok` moved the cursor to the next.
                    let flow = unsafe { cpu.execute::<{ Mnemonic::$part as u8 }, false>() };
                    if const { Mnemonic::$part.can_access_io() } && matches!(flow, Err(EarlyExit::Access)) {
                        let Cpu { cursor, memory, cycles_left, context, flags } = cpu;
                        // SAFETY: the part has not begun, so the cursor is still at its operation.
                        return unsafe {
                            access::<$mode, { Mnemonic::$part as u8 }>(cursor, memory, cycles_left, context, flags.carry, flags.nonzero)
                        };
                    }
                    if flow.is_err() {
                        break 'parts flow;
                    }
                )+
                Ok(())
            };
            dispatch(cpu, flow)
        }
        handler
    }};
}

macro_rules! handlers {
    ($($single:ident)+; $([$($part:ident)+])+) => {
        pub(super) static HANDLERS: &[Superinstruction] = &[
            $((&[Mnemonic::$single], [handler!(NORMAL $single), handler!(TRACING $single)]),)+
            $((&[$(Mnemonic::$part),+], [handler!(NORMAL $($part)+), handler!(TRACING $($part)+)]),)+
        ];
    };
}

with_superinstructions!(handlers);

/// Runs for as long as whole superblocks fit before the deadline.
#[inline(never)]
pub(super) fn run(context: &mut ExecContext<'_, '_>, deadline: Instant) -> Exit {
    let core = context.core;
    loop {
        let limit = deadline.min(core.now() + Span(MAX_SLICE_CYCLES));
        let exit = match Cpu::<NORMAL>::enter(context, limit) {
            Ok(cpu) => run_slice(cpu),
            Err(exit) => return exit,
        };
        match exit {
            Exit::Deadline if core.now() >= context.outputs_due => return Exit::Rescheduled,
            Exit::Deadline if limit < deadline => {}
            Exit::SingleStep => match single_step::run(context, core.now() + Span::CYCLE) {
                Exit::Deadline => {}
                exit => return exit,
            },
            exit => return exit,
        }
    }
}

/// Runs handlers until one exits, and then writes the state back to simavr.
#[inline(always)]
fn run_slice(cpu: Cpu<'_, '_, '_, NORMAL>) -> Exit {
    let Cpu {
        mut cursor,
        memory,
        mut cycles_left,
        mut flags,
        context,
    } = cpu;
    let began = context.begin_slice();
    #[cfg(native)]
    let skipped = context.stats.skipped();
    loop {
        let exit = call_handler(cursor, memory, cycles_left, context, flags);
        (cursor, cycles_left, flags) = context.spilled;
        if exit != Exit::Next {
            Cpu::<NORMAL> {
                cursor,
                memory,
                cycles_left,
                flags,
                context,
            }
            .write_back();
            #[cfg(native)]
            context.note_slice(
                began.start as usize / 2,
                (context.core.now() - began.began)
                    .0
                    .wrapping_sub(context.stats.skipped().0.wrapping_sub(skipped.0)),
            );
            return context.end_slice(began).unwrap_or(exit);
        }
    }
}
