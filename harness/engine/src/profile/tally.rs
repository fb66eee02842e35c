//! What the profiler has counted. Tallies from several threads add up to the same in any order.

use std::collections::HashMap;
use std::sync::Arc;

use super::RunCounts;
use super::code_map::{Function, Inlining};

const MAX_NODES: usize = 200_000;
const RECENT_CALLEES: usize = 15;

/// A function, as called from a place in a chain of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub caller: Option<(usize, Inlining)>,
    pub function: Function,
}

#[derive(Clone, Default)]
pub(super) struct Calls {
    pub begun: u64,
    pub ended: u64,
    pub cycles: u64,
    pub fastest: Option<u64>,
    pub slowest: Record<Arc<str>>,
}

/// The largest amount so far, and what goes with it.
#[derive(Clone, Default)]
pub(super) struct Record<T>(pub Option<(u64, T)>);

impl<T: Ord> Record<T> {
    #[inline]
    pub fn offer(&mut self, amount: u64, detail: impl FnOnce() -> T) {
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

    fn merge(&mut self, other: Self) {
        if let Some((amount, detail)) = other.0 {
            self.offer(amount, || detail);
        }
    }
}

#[derive(Default)]
pub(super) struct Tally {
    /// Callers come first.
    pub nodes: Vec<Node>,
    numbers: HashMap<Node, usize>,
    /// The callees that each node was last asked for, since hashing at every call is slow.
    recent: Vec<Vec<(Node, usize)>>,
    /// Own cycles, for each node by where in it.
    pub cycles: Vec<Vec<(Inlining, u64)>>,
    pub runs: RunCounts,
    /// What the word at the end of each range took beyond its instruction's usual cycles.
    pub extra_by_word: Vec<i64>,
    /// By node.
    pub calls: Vec<Calls>,
    pub asleep: u64,
    /// By the chip's clock, and not from any event.
    pub passed: u64,
    pub latencies: HashMap<u8, u64>,
    /// With the address at which it began.
    pub interrupts_off: Record<u32>,
    pub stack: Record<Vec<Function>>,
}

impl Tally {
    #[inline]
    pub fn node(&mut self, node: Node) -> usize {
        let Some((caller, _)) = node.caller else {
            return self.look_up(node);
        };
        if let Some(known) = self.recent[caller].iter().find(|known| known.0 == node) {
            return known.1;
        }
        let number = self.look_up(node);
        self.recent[caller].truncate(RECENT_CALLEES);
        self.recent[caller].insert(0, (node, number));
        number
    }

    /// Once there are too many, a function's calls are all put at the root.
    fn look_up(&mut self, node: Node) -> usize {
        match self.numbers.get(&node) {
            Some(&number) => number,
            None if node.caller.is_some() && self.nodes.len() >= MAX_NODES => self.look_up(Node {
                caller: None,
                ..node
            }),
            None => {
                self.numbers.insert(node, self.nodes.len());
                self.nodes.push(node);
                self.recent.push(Vec::new());
                self.cycles.push(Vec::new());
                self.calls.push(Calls::default());
                self.nodes.len() - 1
            }
        }
    }

    pub(crate) fn spend(&mut self, node: usize, inlining: Inlining, cycles: u64) {
        match self.cycles[node]
            .iter_mut()
            .find(|known| known.0 == inlining)
        {
            Some(known) => known.1 += cycles,
            None => self.cycles[node].push((inlining, cycles)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        let mut numbers: Vec<usize> = Vec::new();
        for (node, cycles) in other.nodes.into_iter().zip(other.cycles) {
            let caller = node
                .caller
                .map(|(caller, inlining)| (numbers[caller], inlining));
            let number = self.node(Node { caller, ..node });
            cycles
                .into_iter()
                .for_each(|(inlining, cycles)| self.spend(number, inlining, cycles));
            numbers.push(number);
        }
        self.runs.merge(&other.runs);
        self.extra_by_word
            .iter_mut()
            .zip(other.extra_by_word)
            .for_each(|(own, other)| *own += other);
        for (number, other) in numbers.into_iter().zip(other.calls) {
            let own = &mut self.calls[number];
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
        (self.asleep, self.passed) = (self.asleep + other.asleep, self.passed + other.passed);
        self.interrupts_off.merge(other.interrupts_off);
        self.stack.merge(other.stack);
    }

    pub(crate) fn note_latency(&mut self, vector: u8, latency: u64) {
        let worst = self.latencies.entry(vector).or_default();
        *worst = latency.max(*worst);
    }
}
