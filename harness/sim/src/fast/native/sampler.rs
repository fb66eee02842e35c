//! Finds the hot code by sampling, and has it compiled once interpreting it has cost as much as that will.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::compiler::Compiler;
use super::{COMPILED, SAMPLED};
use crate::fast::context::ExecContext;
use crate::fast::{Compilation, Program};
use crate::raw::IoMap;

/// Gives the cycles between samples. Interpreting them takes about as long as compiling two instructions.
const SAMPLE_CYCLES: i64 = 32_000;
/// Gives the cycles that count for a way out of compiled code into other code.
const EXIT_CYCLES: i64 = 500;
/// Gives the samples after which the compiler first looks at a program.
const FIRST_BATCH: usize = 100;

/// Decides when one chip takes a sample.
#[derive(Default)]
pub(super) struct Sampler {
    compilation: Compilation,
    /// Counts the cycles that have been interpreted since the last sample.
    heat: i64,
}

impl Sampler {
    #[inline(always)]
    pub fn runs_compiled_code(&self) -> bool {
        self.compilation != Compilation::Never
    }
}

/// Holds the samples of all chips that run one program.
#[derive(Default)]
pub(super) struct Samples {
    /// Counts the samples by word address.
    counts: HashMap<usize, usize>,
    /// Counts those that were taken since the compiler was last started, and the earlier ones that it has kept.
    new: usize,
    old: usize,
    is_compiling: bool,
}

impl super::Runtime {
    pub fn set_compilation(&mut self, compilation: Compilation) {
        self.sampler.compilation = compilation;
    }
}

impl ExecContext<'_, '_> {
    /// Notes that a slice has run so many cycles, none of them skipped, from a word address to the present one.
    /// Both are sampled, since only the starts find short interrupt handlers.
    #[inline(always)]
    pub(in crate::fast) fn note_slice(&mut self, start: usize, cycles: u64) {
        if self.add_heat(cycles.cast_signed()) {
            self.sample(start);
            self.sample(self.core.pc() as usize / 2);
        }
    }

    /// Notes that compiled code has returned to the interpreter at a word address, perhaps for lack of an entry.
    #[inline(always)]
    pub(super) fn note_exit(&mut self, pc: usize, lacks_entry: bool) {
        let native = &self.program.native;
        if (lacks_entry || !native.has_mark(pc, COMPILED)) && self.add_heat(EXIT_CYCLES) {
            if lacks_entry {
                native.want_entry(pc);
            }
            self.sample(pc);
        }
    }

    /// Returns whether a sample is due.
    #[inline(always)]
    fn add_heat(&mut self, cycles: i64) -> bool {
        let sampler = &mut self.native.runtime.sampler;
        sampler.heat += cycles;
        sampler.heat >= SAMPLE_CYCLES || sampler.compilation == Compilation::AtOnce
    }

    #[inline(never)]
    fn sample(&mut self, pc: usize) {
        let (program, sampler) = (self.program, &mut self.native.runtime.sampler);
        sampler.heat %= SAMPLE_CYCLES;
        program.native.mark(pc, SAMPLED);
        match sampler.compilation {
            _ if program.native.has_mark(pc, COMPILED) => {}
            Compilation::Never => {}
            Compilation::AtOnce => {
                if let Some(mut compiler) = Compiler::of(program, self.io_map) {
                    let instructions = compiler.instructions_around(program, pc);
                    compiler.compile(program, &instructions, &[]);
                }
            }
            Compilation::WhenHot => {
                if program
                    .native
                    .samples
                    .lock()
                    .is_ok_and(|mut samples| samples.add(pc))
                {
                    let (program, io_map) = (Arc::downgrade(program), self.io_map.clone());
                    // Without a thread the interpreter goes on, which is no error.
                    _ = std::thread::Builder::new()
                        .name("compiler".into())
                        .spawn(move || compile_hot_code(&program, &io_map));
                }
            }
        }
    }
}

impl Samples {
    /// Adds a sample, and returns whether the compiler must now be started.
    fn add(&mut self, pc: usize) -> bool {
        *self.counts.entry(pc).or_default() += 1;
        self.new += 1;
        let is_due = !self.is_compiling && self.new >= FIRST_BATCH.max(self.old / 4);
        if is_due {
            (self.new, self.is_compiling) = (0, true);
        }
        is_due
    }
}

/// Compiles each region that has as many samples as instructions, hottest first. If the program has been dropped or
/// cannot be compiled, it leaves `is_compiling` set, so that no thread is started again.
fn compile_hot_code(shared: &Weak<Program>, io_map: &IoMap) -> Option<()> {
    let mut counts = shared.upgrade()?.native.samples.lock().ok()?.counts.clone();
    let mut roots: Vec<usize> = counts.keys().copied().collect();
    roots.sort_by_key(|&pc| Reverse((counts[&pc], pc)));
    for root in roots {
        if !counts.contains_key(&root) {
            continue;
        }
        let program = shared.upgrade()?;
        let mut compiler = Compiler::of(&program, io_map)?;
        let instructions = compiler.instructions_around(&program, root);
        let samples: Vec<(usize, usize)> = instructions
            .iter()
            .filter_map(|pc| counts.remove_entry(pc))
            .collect();
        if samples.iter().map(|sample| sample.1).sum::<usize>() >= instructions.len() {
            compiler.compile(&program, &instructions, &samples);
        }
    }
    let program = shared.upgrade()?;
    let samples = &mut *program.native.samples.lock().ok()?;
    samples
        .counts
        .retain(|&pc, _| !program.native.has_mark(pc, COMPILED));
    (samples.old, samples.is_compiling) = (
        samples
            .counts
            .values()
            .sum::<usize>()
            .saturating_sub(samples.new),
        false,
    );
    Some(())
}
