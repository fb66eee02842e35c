//! Translates a region to one function of Cranelift's IR. This file lays out its entries, edges and exits.
//!
//! The function takes the context, data space, the cycles to the deadline and an entry's number, and returns an
//! [`Outcome`]. A call of the firmware is inlined or a call on the host, and a jump to another region a tail call.
//!
//! A *guard* checks what the interpreter checks, before an instruction has changed anything. If it fails, the
//! interpreter runs the instruction instead.

mod alu;
mod branches;
mod calls;
mod memory;
mod status;
mod trace;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicU64;

use cranelift_codegen::ir::{Block, Function, Value};
use cranelift_codegen::isa::CallConv;

use super::data_flow::{DataFlow, Effects};
use super::graph::successors;
use super::ir::{Int, Ir};
use super::outcome::{ENTRY_BITS, Outcome};
use super::region::Region;
use super::runtime;
use super::state::{ALL, FLAGS, Slot, State, members};
use crate::fast::Program;
use crate::fast::program::{Op, pseudo_instruction};
use crate::isa::decode::Mnemonic;
use crate::raw::IoMap;

/// Limits the registers that a guard's exit stores.
const MAX_UNSAVED: u32 = 10;

/// Holds what translation needs to know besides a region.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub program: &'a Program,
    pub io_map: &'a IoMap,
    pub entries: &'a [AtomicU64],
    /// The convention of the host's C functions.
    pub host_convention: CallConv,
}

/// Makes a C function that enters compiled code. It takes an entry where that takes the entry's number.
pub(super) fn trampoline(host_convention: CallConv) -> Function {
    let ir = Ir::new(host_convention, 4);
    let [context, memory, cycles_left, entry] = [0, 1, 2, 3].map(|index| ir.parameter(index));
    let (code, number) = split_entry(entry);
    ir.give_back(ir.call(
        CallConv::Tail,
        code,
        &[context, memory, cycles_left, number],
    ));
    ir.finish()
}

fn split_entry(entry: Int<'_>) -> (Int<'_>, Int<'_>) {
    (entry >> ENTRY_BITS, entry & ((1 << ENTRY_BITS) - 1))
}

/// Translates a region. Its joins are the function's entries, in order.
pub(super) fn region(region: &Region, target: Target<'_>) -> Function {
    let pass = |data_flow: &DataFlow| {
        let ir = Ir::new(CallConv::Tail, 4);
        let effects = Translator::run(&ir, region, target, data_flow);
        (ir, effects)
    };
    let (_, effects) = pass(&DataFlow::default());
    pass(&DataFlow::new(&effects)).0.finish()
}

/// Holds what differs between the region's own code and each copy of an inlined function.
#[derive(Clone, Copy)]
struct Frame<'a> {
    region: &'a Region,
    /// Leaves the host's function with the [`Outcome`] that is its parameter.
    exit: Block,
    call: Option<calls::Call<'a>>,
}

/// Tells a frame's exit, the cycles that are left, and the values to store on the way there.
type ExitKey = (Block, Value, Vec<(Slot, Value)>);

/// Holds the progress of one pass over a region.
struct Translator<'a> {
    ir: &'a Ir,
    target: Target<'a>,
    ops: &'a [Op],
    data_flow: &'a DataFlow,
    frames: Vec<Frame<'a>>,
    /// Holds the blocks of the joins, by their [numbers](Self::number).
    joins: BTreeMap<usize, Block>,
    /// Lists the instructions that are yet to be translated, each with its frame, and the block and the state that it
    /// begins in.
    open: Vec<(usize, usize, Block, State<'a>)>,
    /// Holds the blocks that save the state and go on to an exit, so that guards can share them.
    exits: HashMap<ExitKey, Block>,
    /// The index of the current frame.
    frame: usize,
    /// The word address of the current instruction, and its number.
    pc: usize,
    current: usize,
    state: State<'a>,
    effects: BTreeMap<usize, Effects>,
}

impl<'a> Translator<'a> {
    /// Translates every instruction of a region, and returns their effects.
    fn run(
        ir: &'a Ir,
        region: &'a Region,
        target: Target<'a>,
        data_flow: &'a DataFlow,
    ) -> BTreeMap<usize, Effects> {
        let mut translator = Self {
            ir,
            target,
            ops: target.program.ops().as_slice(),
            data_flow,
            frames: Vec::new(),
            joins: BTreeMap::new(),
            open: Vec::new(),
            exits: HashMap::new(),
            frame: 0,
            pc: usize::MAX,
            current: usize::MAX,
            state: State::new(ir.parameter(0), ir.parameter(1), ir.parameter(2)),
            effects: BTreeMap::new(),
        };
        // With one block for all exits, the function's epilogue is not repeated.
        let exit = ir.fill(ir.cold_block(1), || ir.give_back(ir.parameter(0)));
        translator.begin_frame(Frame {
            region,
            exit,
            call: None,
        });
        translator.entries();
        translator.effects.remove(&usize::MAX);
        while let Some((frame, pc, block, state)) = translator.open.pop() {
            ir.switch_to(block);
            (translator.frame, translator.pc, translator.state) = (frame, pc, state);
            translator.instruction();
        }
        translator.effects
    }

    /// Makes a frame the current one, and opens its joins.
    fn begin_frame(&mut self, frame: Frame<'a>) {
        let ir = self.ir;
        self.frame = self.frames.len();
        self.frames.push(frame);
        for &pc in &frame.region.joins {
            let carried = self.data_flow.carried(self.number(pc));
            let block = ir.block(1 + carried.count_ones() as usize);
            ir.fill(block, || {
                let mut state = State::new(self.state.context, self.state.memory, ir.parameter(0));
                for (index, slot) in members(carried).enumerate() {
                    state.set(slot, ir.parameter(1 + index));
                }
                self.open.push((self.frame, pc, block, state));
            });
            self.joins.insert(self.number(pc), block);
            self.effects.entry(self.number(pc)).or_default().is_join = true;
        }
    }

    /// Numbers the current frame's copy of an instruction. Both passes give it the same number.
    fn number(&self, pc: usize) -> usize {
        self.frame * self.ops.len() + pc
    }

    fn region(&self) -> &'a Region {
        self.frames[self.frame].region
    }

    fn exit(&self) -> Block {
        self.frames[self.frame].exit
    }

    /// Leads from the function's first block to the join that the caller has chosen.
    fn entries(&mut self) {
        let (ir, at_entry) = (self.ir, self.state.clone());
        let (number, others) = (ir.parameter(3), ir.cold_block(0));
        let is_first = |index| {
            if index == 0 {
                ir.block(0)
            } else {
                ir.cold_block(0)
            }
        };
        let stubs: Vec<Block> = (0..self.region().joins.len()).map(is_first).collect();
        ir.branch(number, others, stubs[0]);
        ir.fill(others, || ir.jump_by_index(number, &stubs));
        for (&pc, stub) in self.region().joins.iter().zip(stubs) {
            ir.switch_to(stub);
            self.state = at_entry.clone();
            self.enter_superblock(pc, at_entry.cycles_left);
        }
    }

    fn op(&self) -> &'a Op {
        &self.ops[self.pc]
    }

    fn next(&self) -> usize {
        self.pc + self.op().mnemonic.words()
    }

    fn cycles_to_end(&self, pc: usize) -> i64 {
        self.ops[pc].cycles_to_end.into()
    }

    /// Returns the cycles of the current instruction, with a branch not taken.
    fn cycles(&self) -> i64 {
        self.op()
            .mnemonic
            .cycles(self.target.program.address_bytes)
            .into()
    }

    /// Returns the cycles from the start of the current instruction to the deadline.
    fn cycles_left_now(&self) -> Int<'a> {
        self.state.cycles_left + self.cycles_to_end(self.pc)
    }

    fn effects(&mut self) -> &mut Effects {
        self.effects.entry(self.current).or_default()
    }

    fn instruction(&mut self) {
        use Mnemonic::*;
        (self.current, self.state.read, self.state.written) = (self.number(self.pc), 0, 0);
        if let Some(pseudo) = pseudo_instruction(&self.ops[self.pc..]) {
            self.call_interpreter(pseudo, self.pc);
        }
        match self.op().mnemonic {
            Ldd | LdInc | LdDec | Lds | In => self.load(),
            Std | StInc | StDec | Sts | Out => self.store(),
            Lpm => self.load_program(),
            Push | Reserve => self.push(),
            Pop => self.pop(),
            Elpm | SetBit | Wdr | OutStack => self.interpret(),
            Sei | Cli | SetFlag | InSreg | OutSreg => self.status_instruction(),
            Rcall | Call | Icall => self.call(),
            Ret | Reti => self.return_from(),
            Rjmp | Jmp => self.take(),
            Ijmp => self.jump_indirectly(),
            mnemonic if mnemonic.is_relative() => self.branch(),
            _ => {
                self.compute(self.op());
                self.go(self.next());
            }
        }
    }

    /// Ends the current block with an edge to the instruction at `pc`, whose superblock has been charged.
    fn go(&mut self, pc: usize) {
        let (read, written, number) = (self.state.read, self.state.written, self.number(pc));
        let effects = self.effects();
        effects.reads |= read;
        effects.writes |= written;
        effects.successors.push(number);
        if !self.region().instructions.contains(&pc) {
            let cycles_left = self.state.cycles_left + self.cycles_to_end(pc);
            return self.leave_region(self.ir.constant(pc as i64), cycles_left);
        }
        let Some(&join) = self.joins.get(&number) else {
            return self
                .open
                .push((self.frame, pc, self.ir.current(), self.state.clone()));
        };
        let carried = self.data_flow.carried(number);
        self.state.flush(self.data_flow.live(number) & !carried);
        let mut values = vec![self.state.cycles_left];
        values.extend(members(carried).map(|slot| self.state.get(slot)));
        self.ir.jump(join, &values);
    }

    /// Goes to the instruction at `pc` with so many cycles left, or stops there if its superblock would not fit.
    fn enter_superblock(&mut self, pc: usize, cycles_left: Int<'a>) {
        self.state.cycles_left = cycles_left - self.cycles_to_end(pc);
        self.exit_unless(self.state.cycles_left.is_at_least(0), pc);
        self.go(pc);
    }

    /// Goes on in the region that has an entry at `pc`, or else in the interpreter.
    fn leave_region(&mut self, pc: Int<'a>, cycles_left: Int<'a>) {
        self.flush_all();
        let entry = self.entry_at(pc);
        self.ir.require(
            entry,
            self.exit(),
            &[outcome(
                cycles_left,
                pc | (Outcome::STOPPED | Outcome::MISSED),
            )],
        );
        let (code, number) = split_entry(entry);
        self.ir.tail_call(
            code,
            &[self.state.context, self.state.memory, cycles_left, number],
        );
    }

    /// Reads the entry at a word address within the program.
    fn entry_at(&self, pc: Int<'a>) -> Int<'a> {
        (self.ir.address(self.target.entries.as_ptr()) + (pc << 3)).load_atomically()
    }

    /// Stores every slot, for code that is not this function's.
    fn flush_all(&mut self) {
        self.effects().may_exit = true;
        self.state.flush(ALL);
    }

    /// Returns to the interpreter at `pc`, whose superblock has been charged, if `condition` is zero.
    fn exit_unless(&mut self, condition: Int<'a>, pc: usize) {
        self.effects().may_exit = true;
        let (ir, state, leave) = (self.ir, &self.state, self.exit());
        let unsaved = state.unsaved().map(|(slot, int)| (slot, int.value));
        let exit = *self
            .exits
            .entry((leave, state.cycles_left.value, unsaved.collect()))
            .or_insert_with(|| {
                ir.fill(ir.cold_block(1), || {
                    state.clone().flush(ALL);
                    ir.jump(
                        leave,
                        &[(state.cycles_left << Outcome::PLACE_BITS) + ir.parameter(0)],
                    );
                })
            });
        let place = Outcome::new(self.cycles_to_end(pc), pc, Outcome::STOPPED);
        ir.require(condition, exit, &[ir.constant(place.0)]);
    }

    /// Leaves the current instruction, which has changed nothing yet, to the interpreter if `condition` is zero.
    fn guard(&mut self, condition: Int<'a>) {
        if !self.region().two_way.contains(&self.pc) || !self.op().mnemonic.can_access_io() {
            // Each exit has its own copy of the stores, so many registers are better stored once, here.
            if (self.state.dirty & !FLAGS).count_ones() > MAX_UNSAVED {
                self.state.flush(!FLAGS);
            }
            return self.exit_unless(condition, self.pc);
        }
        let (quick, slow, state) = (self.ir.block(0), self.ir.block(0), self.state.clone());
        self.ir.branch(condition, quick, slow);
        self.ir.switch_to(slow);
        self.interpret();
        self.effects().calls = false;
        self.ir.switch_to(quick);
        self.state = state;
    }

    /// Always leaves the current instruction to the interpreter.
    fn stop(&mut self) {
        self.flush_all();
        let place = self.ir.constant(self.pc as i64 | Outcome::STOPPED);
        self.ir
            .jump(self.exit(), &[outcome(self.cycles_left_now(), place)]);
    }

    /// Has the interpreter run one instruction or pseudo-instruction at the current address.
    fn ask_interpreter(&mut self, mnemonic: Mnemonic) -> Int<'a> {
        self.flush_all();
        self.effects().calls = true;
        let function = runtime::interpreter(mnemonic, self.target.program.instrumentation.traces());
        let arguments = [
            self.state.context,
            self.ir.constant(self.pc as i64),
            self.state.cycles_left,
        ];
        self.ir.call(
            self.target.host_convention,
            self.ir.address(function as *const ()),
            &arguments,
        )
    }

    /// Goes on from what the interpreter has done if that has led to `pc`, and else returns to it.
    fn resume(&mut self, result: Int<'a>, pc: usize) {
        self.ir.require(
            (result & Outcome::PLACE).equals(pc as i64),
            self.exit(),
            &[result | Outcome::STOPPED],
        );
        self.state
            .reload(result.shift_signed(Outcome::PLACE_BITS) - self.cycles_to_end(pc));
    }

    fn call_interpreter(&mut self, mnemonic: Mnemonic, next: usize) {
        let result = self.ask_interpreter(mnemonic);
        self.resume(result, next);
    }

    /// Translates the current instruction to a call of the interpreter.
    fn interpret(&mut self) {
        let result = self.ask_interpreter(self.op().mnemonic);
        for skipped_to in successors(self.ops, self.pc).skip(1) {
            let (taken, not_taken) = (self.ir.block(0), self.ir.block(0));
            self.ir.branch(
                (result & Outcome::PLACE).equals(skipped_to as i64),
                taken,
                not_taken,
            );
            self.ir.switch_to(taken);
            self.state
                .reload(result.shift_signed(Outcome::PLACE_BITS) - self.cycles_to_end(skipped_to));
            self.go(skipped_to);
            self.ir.switch_to(not_taken);
        }
        self.resume(result, self.next());
        self.go(self.next());
    }
}

/// Computes an [`Outcome`] from its cycles, and its word address with its flags.
fn outcome<'a>(cycles_left: Int<'a>, place: Int<'a>) -> Int<'a> {
    cycles_left << Outcome::PLACE_BITS | place
}
