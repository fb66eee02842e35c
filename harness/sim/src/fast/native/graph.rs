//! Tells how control flows between a program's operations, as far as their opcodes say.

use std::collections::{BTreeSet, HashMap};

use crate::fast::program::Op;
use crate::isa::decode::Mnemonic;

pub(super) fn is_call(mnemonic: Mnemonic) -> bool {
    matches!(mnemonic, Mnemonic::Rcall | Mnemonic::Call | Mnemonic::Icall)
}

/// Lists where the operation at `pc` can lead within its function. A call leads to what follows it.
pub(super) fn successors(ops: &[Op], pc: usize) -> impl Iterator<Item = usize> + use<> {
    let op = &ops[pc];
    let is_call = is_call(op.mnemonic);
    let next = (is_call || op.mnemonic.falls_through()).then(|| pc + op.mnemonic.words());
    next.into_iter().chain(op.target(pc).filter(|_| !is_call))
}

/// Holds the edges of a program, backwards. Data in flash is read as code too, which only adds some.
pub(super) struct Graph {
    predecessors: HashMap<usize, Vec<usize>>,
    called: BTreeSet<usize>,
}

impl Graph {
    pub fn new(ops: &[Op]) -> Self {
        let (mut predecessors, mut called) = (HashMap::<_, Vec<_>>::new(), BTreeSet::new());
        let mut pc = 0;
        while let Some(op) = ops.get(pc) {
            for successor in successors(ops, pc) {
                predecessors.entry(successor).or_default().push(pc);
            }
            called.extend(op.target(pc).filter(|_| is_call(op.mnemonic)));
            pc += op.mnemonic.words();
        }
        Self {
            predecessors,
            called,
        }
    }

    pub fn predecessors(&self, pc: usize) -> &[usize] {
        self.predecessors.get(&pc).map_or(&[], Vec::as_slice)
    }

    /// Returns whether a call names this word address.
    pub fn is_called(&self, pc: usize) -> bool {
        self.called.contains(&pc)
    }
}
