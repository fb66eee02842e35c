//! Holds what the profiler has counted. Tallies from several threads add up to the same in any
//! order.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::RunCounts;
use super::code_map::{Function, Inlining};

const MAX_NODES: usize = 200_000;
/// The number of earlier callees that stay in a node's cache when another is added.
const RECENT_CALLEES: usize = 15;

/// The call tree, and all else that one profiler has counted.
#[derive(Default)]
pub(super) struct Tally {
    /// The nodes of the call tree. A caller comes before its callees.
    pub nodes: Vec<CallNode>,
    indices: HashMap<CallNode, usize>,
    /// A cache of the latest nodes that nothing called, and then of each node's latest callees, since
    /// hashing at every call is slow.
    recent: Vec<Vec<(CallNode, usize)>>,
    /// The own cycles of each node, for each chain of inlined functions in it.
    pub cycles: Vec<Vec<(Inlining, u64)>>,
    pub runs: RunCounts,
    /// The cycles that ranges took beyond their instructions' usual ones, charged to each range's
    /// last word.
    pub extra_by_word: Vec<i64>,
    /// The calls of each node.
    pub calls: Vec<CallStats>,
    /// The cycles that the chip slept.
    pub asleep: u64,
    /// All cycles, taken from the chip's clock and not summed from events.
    pub elapsed: u64,
    /// The worst latency of each interrupt vector.
    pub latencies: BTreeMap<u8, u64>,
    /// The longest time with interrupts disabled, with the address at which it began.
    pub interrupts_off: Maximum<u32>,
    /// The greatest depth of the stack, with the calls that were in progress.
    pub stack: Maximum<Vec<Function>>,
}

/// A node of the call tree: a function, as called from one point in one call chain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallNode {
    /// The index of the caller's node, and the chain of inlined functions that made the call.
    pub caller: Option<(usize, Inlining)>,
    pub function: Function,
}

/// The number and the lengths of the calls of one node.
#[derive(Clone, Default)]
pub(super) struct CallStats {
    pub begun: u64,
    pub ended: u64,
    /// The total length of the calls that ended.
    pub cycles: u64,
    pub fastest: Option<u64>,
    /// The length of the longest call, with the search's label at the time.
    pub slowest: Maximum<Arc<str>>,
}

impl Tally {
    /// Returns the index of a node, and adds the node if it is new.
    #[inline]
    pub fn node(&mut self, node: CallNode) -> usize {
        let caller = node.caller.map_or(0, |caller| caller.0 + 1);
        self.recent.resize_with(self.recent.len().max(1), Vec::new);
        if let Some(known) = self.recent[caller].iter().find(|known| known.0 == node) {
            return known.1;
        }
        let index = self.look_up(node);
        self.recent[caller].truncate(RECENT_CALLEES);
        self.recent[caller].insert(0, (node, index));
        index
    }

    /// Finds or adds a node without the cache. Once there are too many nodes, a function's new
    /// calls are all put at the root.
    fn look_up(&mut self, node: CallNode) -> usize {
        match self.indices.get(&node) {
            Some(&index) => index,
            None if node.caller.is_some() && self.nodes.len() >= MAX_NODES => {
                self.look_up(CallNode {
                    caller: None,
                    ..node
                })
            }
            None => {
                self.indices.insert(node, self.nodes.len());
                self.nodes.push(node);
                self.recent.push(Vec::new());
                self.cycles.push(Vec::new());
                self.calls.push(CallStats::default());
                self.nodes.len() - 1
            }
        }
    }

    #[inline]
    pub(crate) fn charge(&mut self, node: usize, inlining: Inlining, cycles: u64) {
        match self.cycles[node]
            .iter_mut()
            .find(|known| known.0 == inlining)
        {
            Some(known) => known.1 += cycles,
            None => self.cycles[node].push((inlining, cycles)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        let mut indices: Vec<usize> = Vec::new();
        for (node, cycles) in other.nodes.into_iter().zip(other.cycles) {
            let caller = node
                .caller
                .map(|(caller, inlining)| (indices[caller], inlining));
            let index = self.node(CallNode { caller, ..node });
            cycles
                .into_iter()
                .for_each(|(inlining, cycles)| self.charge(index, inlining, cycles));
            indices.push(index);
        }
        self.runs.merge(&other.runs);
        self.extra_by_word
            .iter_mut()
            .zip(other.extra_by_word)
            .for_each(|(own, other)| *own += other);
        for (index, other) in indices.into_iter().zip(other.calls) {
            let own = &mut self.calls[index];
            (own.begun, own.ended, own.cycles) = (
                own.begun + other.begun,
                own.ended + other.ended,
                own.cycles + other.cycles,
            );
            own.fastest = own.fastest.into_iter().chain(other.fastest).min();
            own.slowest.merge(other.slowest);
        }
        for (vector, latency) in other.latencies {
            self.note_latency(vector, latency);
        }
        (self.asleep, self.elapsed) = (self.asleep + other.asleep, self.elapsed + other.elapsed);
        self.interrupts_off.merge(other.interrupts_off);
        self.stack.merge(other.stack);
    }

    pub(crate) fn note_latency(&mut self, vector: u8, latency: u64) {
        let worst = self.latencies.entry(vector).or_default();
        *worst = latency.max(*worst);
    }
}

/// The largest amount so far, with a detail that says where it occurred.
#[derive(Clone, Default)]
pub(super) struct Maximum<T>(pub Option<(u64, T)>);

impl<T: Ord> Maximum<T> {
    /// Keeps `amount` if it is the largest so far. In a tie the lesser detail wins, so the order of
    /// calls does not matter.
    #[inline]
    pub fn update(&mut self, amount: u64, detail: impl FnOnce() -> T) {
        if self.0.as_ref().is_none_or(|best| amount >= best.0) {
            let detail = detail();
            if self
                .0
                .as_ref()
                .is_none_or(|best| amount > best.0 || detail < best.1)
            {
                self.0 = Some((amount, detail));
            }
        }
    }

    /// Returns whether [`Self::update`] would change nothing. `wins_tie` judges the detail that is kept.
    #[inline]
    pub fn is_kept(&self, amount: u64, wins_tie: impl FnOnce(&T) -> bool) -> bool {
        self.0
            .as_ref()
            .is_some_and(|best| amount < best.0 || (amount == best.0 && wins_tie(&best.1)))
    }

    fn merge(&mut self, other: Self) {
        if let Some((amount, detail)) = other.0 {
            self.update(amount, || detail);
        }
    }
}
