//! The normal way to run: each operation holds the function for its idiom, which ends by calling
//! the next. The compiler makes those calls jumps, so the state stays in argument registers.
//!
//! Rust does not promise that, so a chain of calls is cut short long before it could fill a stack.
//! In an unoptimised build, each function returns to the loop here instead.

use super::context::{ExecContext, Exit};
use super::cpu::{self, Cpu, EarlyExit, Flow, NORMAL, TRACING};
use super::cursor::Cursor;
use super::decode::Mnemonic;
use super::flags::Flags;
use super::superinstructions::with_superinstructions;
use crate::raw::Memory;
use crate::{Instant, Span};

/// In cycles, and so at most in calls. It is longer than any run.
pub(super) const MAX_SLICE_CYCLES: u64 = 4096;

pub(super) type Handler =
    for<'a> fn(Cursor<'a>, &'a Memory, i64, &mut ExecContext<'a, '_>, u32, u32) -> Exit;

/// Its instructions, and their handlers without and with tracing.
pub(super) type Superinstruction = (&'static [Mnemonic], [Handler; 2]);

#[inline(always)]
fn dispatch<const MODE: u8>(cpu: Cpu<'_, '_, '_, MODE>, flow: Flow) -> Exit {
    match flow {
        Err(EarlyExit::Exit(exit)) => cpu.spill(exit),
        _ if cfg!(threaded) => (cpu.cursor.op().handler)(
            cpu.cursor,
            cpu.memory,
            cpu.cycles_left,
            cpu.context,
            cpu.flags.carry,
            cpu.flags.nonzero,
        ),
        _ => cpu.spill(Exit::Next),
    }
}

macro_rules! handler {
    ($mode:ident $($part:ident)+) => {
        |cursor, memory, cycles_left, context, carry, nonzero| {
            let mut cpu = Cpu::<$mode> { cursor, memory, cycles_left, context, flags: Flags { carry, nonzero } };
            let flow = 'superinstruction: {
                $(if let early @ Err(_) = cpu.execute::<{ Mnemonic::$part as u8 }>() {
                    break 'superinstruction early;
                })+
                Ok(())
            };
            dispatch(cpu, flow)
        }
    };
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

/// Runs for as long as whole runs fit before the deadline.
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
            Exit::Deadline if limit < deadline => {}
            Exit::SingleStep => match cpu::single_step(context, core.now() + Span::CYCLE) {
                Exit::Deadline => {}
                exit => return exit,
            },
            exit => return exit,
        }
    }
}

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
    loop {
        let exit = (cursor.op().handler)(
            cursor,
            memory,
            cycles_left,
            context,
            flags.carry,
            flags.nonzero,
        );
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
            return context.end_slice(began).unwrap_or(exit);
        }
    }
}
