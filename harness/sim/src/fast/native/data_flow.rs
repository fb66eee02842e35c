//! Decides, for each join of a region, which slots arrive in the host's registers and which need not be stored.
//!
//! It works from the effects that a first translation has noted, so no instruction is described twice. An
//! instruction goes by a number that differs for each copy of an inlined function.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::state::{ALL, STACK, Slots, members};

/// Limits the slots that a join takes in the host's registers, which leaves some for the code itself.
const MAX_CARRIED: u32 = 7;
/// Limits the instructions after a join whose operands it takes so.
const LOOKAHEAD: usize = 32;

/// Describes what the code for one instruction does.
#[derive(Default)]
pub(super) struct Effects {
    pub reads: Slots,
    /// Holds the slots that it writes on any way through it.
    pub writes: Slots,
    /// Whether it can leave compiled code, after which every slot counts.
    pub may_exit: bool,
    /// Whether it always makes a call, which no value outlasts.
    pub calls: bool,
    pub is_join: bool,
    pub successors: Vec<usize>,
}

/// Holds the results for one region. The default is the safe choice for any: store all, and carry none.
#[derive(Default)]
pub(super) struct DataFlow {
    live: BTreeMap<usize, Slots>,
    carried: BTreeMap<usize, Slots>,
}

impl DataFlow {
    pub fn new(effects: &BTreeMap<usize, Effects>) -> Self {
        let mut live: BTreeMap<usize, Slots> = effects.keys().map(|&pc| (pc, 0)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (pc, effects) in effects.iter().rev() {
                let after = effects
                    .successors
                    .iter()
                    .fold(0, |all, next| all | live.get(next).unwrap_or(&ALL));
                let before = if effects.may_exit {
                    ALL
                } else {
                    effects.reads | after & !effects.writes
                };
                has_changed |= live.insert(*pc, before) != Some(before);
            }
        }
        // What the region never writes is as quickly loaded as kept.
        let written = effects
            .values()
            .fold(0, |all, effects| all | effects.writes)
            & !(1 << STACK);
        let fresh = |join: &usize| {
            effects
                .values()
                .any(|from| !from.calls && from.successors.contains(join))
        };
        let carried = effects
            .iter()
            .filter(|(pc, effects)| effects.is_join && fresh(pc))
            .map(|(&join, _)| (join, read_soon(effects, join, written)));
        Self {
            live,
            carried: carried.collect(),
        }
    }

    /// Returns the slots whose values at a join can still be seen.
    pub fn live(&self, join: usize) -> Slots {
        self.live.get(&join).copied().unwrap_or(ALL)
    }

    /// Returns the slots that a join takes as parameters.
    pub fn carried(&self, join: usize) -> Slots {
        self.carried.get(&join).copied().unwrap_or(0)
    }
}

/// Returns the first of the candidates that are read after a join.
fn read_soon(effects: &BTreeMap<usize, Effects>, join: usize, candidates: Slots) -> Slots {
    let (mut found, mut seen): (Slots, _) = (0, BTreeSet::new());
    let mut open = VecDeque::from([(join, candidates)]);
    while let Some((pc, candidates)) = open.pop_front() {
        let Some(effects) = effects
            .get(&pc)
            .filter(|_| seen.len() < LOOKAHEAD && seen.insert(pc))
        else {
            continue;
        };
        for slot in members(effects.reads & candidates) {
            found |= Slots::from(found.count_ones() < MAX_CARRIED) << slot;
        }
        if !effects.calls {
            open.extend(
                effects
                    .successors
                    .iter()
                    .map(|&next| (next, candidates & !effects.writes)),
            );
        }
    }
    found
}
