//! Implements the native tier, which compiles hot code to the host's with Cranelift.
//!
//! The interpreter [samples](sampler) where it spends its time. Another thread grows a [region] of code around
//! each hot sample, [translates](translate) it to one host function, and replaces the interpreter's handlers at
//! the region's entries by [one that calls it](runtime). Every chip that shares the program then runs it.
//!
//! Compiled code counts cycles and checks the deadline as the interpreter does. For an instruction that acts
//! on a peripheral it calls the interpreter, and before one that could be a fault it returns to it.

#[allow(unsafe_code)]
mod compiler;
mod data_flow;
mod graph;
mod ir;
mod outcome;
mod region;
#[allow(unsafe_code)]
mod runtime;
mod sampler;
mod state;
mod translate;

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

pub(super) use self::runtime::{Links, Runtime};

use self::compiler::Compiler;
use self::sampler::Samples;
use super::threaded::Handler;

/// Marks an operation that has accessed something outside plain RAM.
const OUTSIDE_RAM: u8 = 1;
/// Marks an operation that the compiler has dealt with.
const COMPILED: u8 = 2;
/// Marks an operation at which a sample has been taken.
const SAMPLED: u8 = 4;
/// Marks an operation at which compiled code has often looked for an entry.
const WANTED: u8 = 8;

/// Holds what the native tier knows and has made of one program.
pub(super) struct NativeCode {
    /// Holds the marks of each operation.
    marks: Box<[AtomicU8]>,
    samples: Mutex<Samples>,
    /// Holds the compiler once there has been work for it, or `None` if it cannot work on this host.
    compiler: OnceLock<Option<Mutex<Compiler>>>,
    tables: OnceLock<Tables>,
}

/// Holds what is needed to enter compiled code. It exists before any handler leads there.
struct Tables {
    /// Holds an [entry](outcome::entry) for each operation, or zero where compiled code cannot be entered.
    entries: Box<[AtomicU64]>,
    /// Holds the handlers that the operations had before any was compiled.
    interpreted: Box<[Handler]>,
    trampoline: runtime::Trampoline,
}

impl NativeCode {
    /// Makes the empty state for a program of so many operations.
    pub fn new(ops: usize) -> Self {
        Self {
            marks: (0..ops).map(|_| AtomicU8::new(0)).collect(),
            samples: Mutex::default(),
            compiler: OnceLock::new(),
            tables: OnceLock::new(),
        }
    }

    /// Notes that the operation at this word address has accessed something outside plain RAM.
    #[inline(always)]
    pub fn note_access(&self, pc: usize) {
        self.mark(pc, OUTSIDE_RAM);
    }

    #[inline(always)]
    fn mark(&self, pc: usize, mark: u8) {
        // Reading first keeps the jobs that share the marks from taking the cache line from each other.
        if !self.has_mark(pc, mark) {
            self.marks[pc].fetch_or(mark, Relaxed);
        }
    }

    /// Asks for an entry at an operation. Code that has been compiled without one is compiled once more from there.
    fn want_entry(&self, pc: usize) {
        if !self.has_mark(pc, WANTED) {
            self.mark(pc, WANTED);
            self.marks[pc].fetch_and(!COMPILED, Relaxed);
        }
    }

    fn has_entry(&self, pc: usize) -> bool {
        self.tables
            .get()
            .is_some_and(|tables| tables.entries[pc].load(Relaxed) != 0)
    }

    /// Returns whether an operation has a mark. Whatever lies beyond the program has all.
    #[inline(always)]
    fn has_mark(&self, pc: usize, mark: u8) -> bool {
        self.marks
            .get(pc)
            .is_none_or(|marks| marks.load(Relaxed) & mark != 0)
    }
}
