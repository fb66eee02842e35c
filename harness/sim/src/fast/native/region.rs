//! Chooses the code that becomes one host function, and finds its shape.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, is_call, successors};
use super::{COMPILED, OUTSIDE_RAM, SAMPLED, WANTED};
use crate::fast::Program;
use crate::fast::program::{Op, pseudo_instruction};
use crate::isa::decode::Mnemonic;
use crate::raw::{IoMap, ReadKind, WriteKind};

/// Limits the instructions of a region, since the time to compile grows faster than they do.
const MAX_INSTRUCTIONS: usize = 400;
/// Limits those that are found by going backwards.
const MAX_ANCESTORS: usize = MAX_INSTRUCTIONS / 3;
/// Limits the instructions of a function that is inlined, and of all that one region inlines.
const MAX_CALLEE: usize = 64;
const MAX_INLINED: usize = 300;
/// Gives how many instructions must be compiled to make up for one call of the interpreter.
const INSTRUCTIONS_PER_CALL: usize = 6;
/// Limits the instructions in both arms of a [`Diamond`]. Running more costs as much as a mispredicted branch.
const MAX_DIAMOND_INSTRUCTIONS: usize = 18;

/// Describes a branch whose two ways only compute in registers, and soon meet. Compiled code runs both and
/// selects the results, since the host cannot predict a branch on a bit of data.
pub(super) struct Diamond {
    /// Holds the word addresses on the way that falls through, and on the one that is taken.
    pub arms: [Vec<usize>; 2],
    pub merge: usize,
}

/// Holds a connected part of a function, by word addresses.
pub(super) struct Region {
    pub instructions: BTreeSet<usize>,
    /// Lists the instructions that can be reached in more than one way, or from outside. Unless the region is
    /// inlined, each is an entry, and the first is the likeliest.
    pub joins: Vec<usize>,
    /// Holds the diamonds by their branches.
    pub diamonds: BTreeMap<usize, Diamond>,
    /// Holds the accesses that are expected to need the interpreter at times, and call it then.
    pub two_way: BTreeSet<usize>,
    /// Holds the functions that are translated in place, by their calls.
    pub inlined: BTreeMap<usize, Region>,
}

/// Lists `roots` and what `neighbours` leads to from them, nearest first, up to a limit.
fn search<I: Iterator<Item = usize>>(
    mut found: Vec<usize>,
    limit: usize,
    neighbours: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut seen: BTreeSet<usize> = found.iter().copied().collect();
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        found.extend(neighbours(found[next]).filter(|&pc| seen.insert(pc)));
        next += 1;
    }
    found
}

/// Returns whether an operation can be in a region. Leaving out the program's last instruction keeps every count of
/// runs within its table.
fn can_compile(ops: &[Op], pc: usize) -> bool {
    pc + 3 < ops.len() && ops[pc].mnemonic != Mnemonic::Slow
}

/// Lists the instructions around `root`, as far as the entries of compiled code. It is empty if `root` cannot be compiled.
pub(super) fn instructions_around(root: usize, program: &Program, graph: &Graph) -> Vec<usize> {
    let ops = program.ops().as_slice();
    let is_open = |&pc: &usize| can_compile(ops, pc) && !program.native.has_entry(pc);
    let is_new = |pc: &usize| is_open(pc) && !program.native.has_mark(*pc, COMPILED);
    if !is_new(&root) {
        return Vec::new();
    }
    let ancestors = search(vec![root], MAX_ANCESTORS, |pc| {
        let within_function = if graph.is_called(pc) {
            &[]
        } else {
            graph.predecessors(pc)
        };
        within_function.iter().copied().filter(is_new)
    });
    search(ancestors, MAX_INSTRUCTIONS, |pc| {
        successors(ops, pc).filter(is_open)
    })
}

/// Finds the shape of regions.
pub(super) struct Planner<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub io_map: &'a IoMap,
    /// Whether a function is inlined even if it has had no sample.
    pub inlines_cold: bool,
}

impl Planner<'_> {
    /// Finds the shape of the instructions that [`instructions_around`] has listed.
    pub fn region(&self, found: &[usize]) -> Region {
        self.shape(found, false, &mut { MAX_INLINED })
    }

    /// Returns whether compiling the code after these samples would gain less than its calls of the interpreter
    /// cost. Each sample is a word address with its count.
    pub fn is_busy_with_peripherals(&self, samples: &[(usize, usize)]) -> bool {
        let ops = self.program.ops().as_slice();
        let (mut instructions, mut calls) = (0, 0);
        for &(pc, count) in samples {
            let within = |pc| successors(ops, pc).filter(|&pc| can_compile(ops, pc));
            let ahead = search(vec![pc], 4 * INSTRUCTIONS_PER_CALL, within);
            instructions += count * ahead.len();
            calls += count
                * ahead
                    .iter()
                    .filter(|&&pc| self.calls_interpreter(pc))
                    .count();
        }
        calls * INSTRUCTIONS_PER_CALL > instructions
    }

    /// Returns whether the code for an operation is likely to call the interpreter.
    fn calls_interpreter(&self, pc: usize) -> bool {
        let (ops, ram) = (
            &self.program.ops().as_slice()[pc..],
            self.program.device.ram(),
        );
        let written = ops[0].operands.k;
        pseudo_instruction(ops).is_some()
            || match (ops[0].read_address(), ops[0].mnemonic) {
                (Some(read), _) => {
                    !ram.contains(&read)
                        && !matches!(
                            self.io_map.reading(read),
                            ReadKind::Stored | ReadKind::Counter
                        )
                }
                (_, Mnemonic::Sts | Mnemonic::Out) => {
                    !ram.contains(&written) && self.io_map.writing(written) != WriteKind::Stored
                }
                (_, Mnemonic::SetBit) => true,
                _ => self.program.native.has_mark(pc, OUTSIDE_RAM),
            }
    }

    /// Lists the whole function that the operation at `site` calls, if it is worth inlining and has at most so
    /// many instructions.
    fn callee(&self, site: usize, room: usize) -> Option<Vec<usize>> {
        let (ops, limit) = (self.program.ops().as_slice(), room.min(MAX_CALLEE));
        let start = ops[site]
            .target(site)
            .filter(|_| is_call(ops[site].mnemonic))?;
        // simavr must make a return to a slow operation, which may be a breakpoint.
        if !can_compile(ops, site + ops[site].mnemonic.words()) {
            return None;
        }
        let onwards = |pc| {
            can_compile(ops, pc)
                .then(|| successors(ops, pc))
                .into_iter()
                .flatten()
        };
        let body = search(vec![start], limit + 1, onwards);
        let stays_within = |&pc: &usize| {
            can_compile(ops, pc) && !matches!(ops[pc].mnemonic, Mnemonic::Ijmp | Mnemonic::Reti)
        };
        let is_warm = |&pc: &usize| self.inlines_cold || self.program.native.has_mark(pc, SAMPLED);
        (body.len() <= limit && body.iter().all(stays_within) && body.iter().any(is_warm))
            .then_some(body)
    }

    /// Shapes a region, or an inlined function that begins at `found[0]`. `room` counts the instructions that may
    /// yet be inlined.
    fn shape(&self, found: &[usize], is_inlined: bool, room: &mut usize) -> Region {
        let (program, graph, ops) = (self.program, self.graph, self.program.ops().as_slice());
        let instructions: BTreeSet<usize> = found.iter().copied().collect();
        let is_two_way = |&pc: &usize| match ops[pc].read_address() {
            Some(address) => self.io_map.reading(address) == ReadKind::Counter,
            None => program.native.has_mark(pc, OUTSIDE_RAM),
        };
        let two_way: BTreeSet<usize> = found.iter().copied().filter(is_two_way).collect();
        let mut inlined = BTreeMap::new();
        for &site in found {
            if let Some(body) = self
                .callee(site, *room)
                .filter(|body| !body.contains(&site))
            {
                *room -= body.len();
                inlined.insert(site, self.shape(&body, true, room));
            }
        }

        // The interpreter may jump to whatever is called, returned to, or reached from outside.
        let is_start = |pc: usize| {
            graph.is_called(pc)
                || graph.predecessors(pc).is_empty()
                || program.native.has_mark(pc, WANTED)
        };
        let enters = |from: &usize| {
            !instructions.contains(from)
                || is_call(ops[*from].mnemonic) && !inlined.contains_key(from)
        };
        let ways_from_outside = |pc: usize| match is_inlined {
            true => usize::from(pc == found[0]),
            false => 2 * usize::from(is_start(pc) || graph.predecessors(pc).iter().any(enters)),
        };
        let mut ways: BTreeMap<usize, usize> = found
            .iter()
            .map(|&pc| (pc, ways_from_outside(pc)))
            .collect();
        for &pc in found {
            let copies = inlined.get(&pc).map_or(
                1 + usize::from(two_way.contains(&pc)),
                |callee: &Region| {
                    callee
                        .instructions
                        .iter()
                        .filter(|&&pc| ops[pc].mnemonic == Mnemonic::Ret)
                        .count()
                },
            );
            for successor in successors(ops, pc) {
                ways.entry(successor).and_modify(|ways| *ways += copies);
            }
        }
        let mut merged = merge_diamonds(program, ways.clone());
        // Only a computed jump can lead into a loop that is reached in no other way.
        let within = |pc| successors(ops, pc).filter(|pc| instructions.contains(pc));
        if !is_inlined && !search(merged.1.clone(), usize::MAX, within).contains(&found[0]) {
            ways.entry(found[0]).and_modify(|ways| *ways += 2);
            merged = merge_diamonds(program, ways);
        }
        let (diamonds, mut joins) = merged;
        joins.sort_by_cached_key(|&pc| !is_start(pc));
        Region {
            instructions,
            joins,
            diamonds,
            two_way,
            inlined,
        }
    }
}

/// Returns a region's diamonds and then its joins. `ways` counts how each instruction is reached.
fn merge_diamonds(
    program: &Program,
    mut ways: BTreeMap<usize, usize>,
) -> (BTreeMap<usize, Diamond>, Vec<usize>) {
    let at = |&pc: &usize| Some((pc, diamond(pc, program, &ways)?));
    let diamonds: BTreeMap<usize, Diamond> = ways.keys().filter_map(at).collect();
    for diamond in diamonds.values() {
        ways.entry(diamond.merge).and_modify(|ways| *ways -= 1);
    }
    ways.retain(|_, ways| *ways > 1);
    (diamonds, ways.into_keys().collect())
}

/// Returns the diamond that begins at `pc`, if there is one.
fn diamond(pc: usize, program: &Program, ways: &BTreeMap<usize, usize>) -> Option<Diamond> {
    let ops = program.ops().as_slice();
    let op = &ops[pc];
    if !op.mnemonic.falls_through() || op.mnemonic == Mnemonic::SkipOnIo {
        return None;
    }
    let follow = |mut at: usize| {
        let mut arm = Vec::new();
        while ways.get(&at) == Some(&1) && arm.len() <= MAX_DIAMOND_INSTRUCTIONS {
            if !only_computes(&ops[at]) || pseudo_instruction(&ops[at..]).is_some() {
                break;
            }
            arm.push(at);
            at = ops[at].target(at).unwrap_or(at + 1);
        }
        (arm, at)
    };
    let [(first, merge), (second, other)] = [pc + 1, op.target(pc)?].map(follow);
    (merge == other && first.len() + second.len() <= MAX_DIAMOND_INSTRUCTIONS).then_some(Diamond {
        arms: [first, second],
        merge,
    })
}

/// Returns whether an operation does nothing but change registers and arithmetic flags, or jump nearby.
#[rustfmt::skip]
fn only_computes(op: &Op) -> bool {
    use Mnemonic::*;
    matches!(
        op.mnemonic,
        Nop | Nop2 | Mov | Movw | Ldi | Add | Adc | Sub | Sbc | Subi | Sbci | Cp | Cpc | Cpi | Adiw | Sbiw | Inc | Dec
            | Neg | And | Or | Eor | Andi | Ori | Com | Lsr | Ror | Asr | Swap | Bst | Bld | Rjmp
    )
}
