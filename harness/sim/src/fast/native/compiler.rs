//! Compiles regions with Cranelift, owns their code, and makes the interpreter enter it.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering::Release};
use std::sync::{Mutex, MutexGuard};

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

use super::graph::Graph;
use super::region::{Planner, instructions_around};
use super::runtime::{self, Trampoline};
use super::translate::{self, Target};
use super::{COMPILED, Tables, outcome};
use crate::fast::Program;
use crate::raw::IoMap;

/// Holds the code of one program, and what is needed to add to it.
pub(super) struct Compiler {
    module: ManuallyDrop<JITModule>,
    graph: Graph,
    io_map: IoMap,
}

impl Compiler {
    /// Locks a program's compiler, which is made at the first call. Returns `None` if the host has no back end or
    /// forbids executable memory.
    pub fn of<'p>(program: &'p Program, io_map: &IoMap) -> Option<MutexGuard<'p, Self>> {
        let compiler = program
            .native
            .compiler
            .get_or_init(|| Self::new(program, io_map).map(Mutex::new));
        compiler.as_ref()?.lock().ok()
    }

    fn new(program: &Program, io_map: &IoMap) -> Option<Self> {
        let mut flags = settings::builder();
        let verifies = if cfg!(test) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_alias_analysis", "false"),
            ("enable_verifier", verifies),
            ("unwind_info", "false"),
            // Tail calls need this.
            ("preserve_frame_pointers", "true"),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder()
            .ok()?
            .finish(settings::Flags::new(flags))
            .ok()?;
        let ops = program.ops().as_slice();
        let mut compiler = Self {
            module: ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(
                isa,
                default_libcall_names(),
            ))),
            graph: Graph::new(ops),
            io_map: io_map.clone(),
        };
        let trampoline = compiler.define(translate::trampoline(
            compiler.module.isa().default_call_conv(),
        ))?;
        program.native.tables.get_or_init(|| Tables {
            entries: ops.iter().map(|_| AtomicU64::new(0)).collect(),
            interpreted: ops.iter().map(|op| op.handler.get()).collect(),
            // SAFETY: the function has been built with this signature, in the host's convention.
            trampoline: unsafe { std::mem::transmute::<*const u8, Trampoline>(trampoline) },
        });
        Some(compiler)
    }

    /// Returns the address of a function's code, or `None` if the host gives no memory for it.
    fn define(&mut self, function: Function) -> Option<*const u8> {
        let id = self
            .module
            .declare_anonymous_function(&function.signature)
            .ok()?;
        let mut context = Context::for_function(function);
        if let Err(error) = self.module.define_function(id, &mut context) {
            debug_assert!(!matches!(error, ModuleError::Compilation(_)), "{error:?}");
            return None;
        }
        self.module.finalize_definitions().ok()?;
        Some(self.module.get_finalized_function(id))
    }

    /// Lists the instructions that would be compiled together with the one at `pc`.
    pub fn instructions_around(&self, program: &Program, pc: usize) -> Vec<usize> {
        let found = instructions_around(pc, program, &self.graph);
        if found.is_empty() {
            program.native.mark(pc, COMPILED);
        }
        found
    }

    /// Compiles instructions that [`Self::instructions_around`] has listed, unless their samples say that the
    /// interpreter is quicker, and has it enter them. Without samples, it compiles and inlines all that it can.
    pub fn compile(
        &mut self,
        program: &Program,
        instructions: &[usize],
        samples: &[(usize, usize)],
    ) {
        let planner = Planner {
            program,
            graph: &self.graph,
            io_map: &self.io_map,
            inlines_cold: samples.is_empty(),
        };
        for &pc in instructions {
            program.native.mark(pc, COMPILED);
        }
        if instructions.is_empty() || planner.is_busy_with_peripherals(samples) {
            return;
        }
        let region = planner.region(instructions);
        let entries = &program.native.tables.wait().entries;
        let target = Target {
            program,
            io_map: &self.io_map,
            entries,
            host_convention: self.module.isa().default_call_conv(),
        };
        let function = translate::region(&region, target);
        let code = self.define(function);
        for (number, &pc) in region.joins.iter().enumerate() {
            if let Some(entry) = code.and_then(|code| outcome::entry(code, number)) {
                entries[pc].store(entry, Release);
                // SAFETY: `enter` may be the handler of any operation that has an entry.
                unsafe { program.ops().as_slice()[pc].handler.set(runtime::enter) };
            }
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. A compiler is dropped with its program, which every chip that runs
        // its code holds.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}
