//! What is reported of each limit.

use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Unit {
    /// Of the slowest among so many calls.
    Cycles {
        calls: u64,
    },
    Bytes,
    Millionths,
}

/// How much of one limit was used.
#[derive(Clone)]
pub struct BudgetUsage {
    /// A function's name, `stack`, `flash` or `awake`.
    pub what: String,
    pub most: u64,
    pub limit: u64,
    pub unit: Unit,
    /// What a search had done when the most was used.
    pub after: Arc<str>,
}

impl BudgetUsage {
    pub(super) fn of(what: String, limit: u64, unit: Unit) -> Self {
        Self {
            what,
            most: 0,
            limit,
            unit,
            after: Arc::default(),
        }
    }

    /// `None` unless it is a function.
    pub fn calls(&self) -> Option<u64> {
        match self.unit {
            Unit::Cycles { calls } => Some(calls),
            _ => None,
        }
    }

    pub(super) fn add_calls(&mut self, more: u64) {
        if let Unit::Cycles { calls } = &mut self.unit {
            *calls += more;
        }
    }

    /// Of two ways to the same amount one must win, whichever thread came first.
    pub(super) fn note(&mut self, amount: u64, after: &Arc<str>) {
        if amount > self.most
            || (amount == self.most && (after.len(), after) < (self.after.len(), &self.after))
        {
            (self.most, self.after) = (amount, Arc::clone(after));
        }
    }
}
