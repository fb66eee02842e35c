//! Reports how much of each limit was used.

use std::sync::Arc;

/// How much of one limit was used.
#[derive(Clone)]
pub struct BudgetUsage {
    /// What is limited: a function's name, `stack`, `flash`, or a share of the time such as `awake`.
    pub what: String,
    /// The largest amount that was used.
    pub peak: u64,
    /// The amount that the budget allows.
    pub limit: u64,
    /// The unit of both amounts.
    pub unit: Unit,
    /// What a search had done when the largest amount was used. It is empty outside a search.
    pub after: Arc<str>,
}

/// The unit of a limit and of its usage.
#[derive(Clone, Copy)]
pub enum Unit {
    /// The cycles of a function's slowest call.
    Cycles {
        /// The number of calls that were timed.
        calls: u64,
    },
    /// Bytes of stack or flash.
    Bytes,
    /// Millionths of the length of the run.
    Millionths,
}

impl BudgetUsage {
    pub(super) fn of(what: String, limit: u64, unit: Unit) -> Self {
        Self {
            what,
            peak: 0,
            limit,
            unit,
            after: Arc::default(),
        }
    }

    /// Returns the number of calls that were timed, or `None` if this is not a function's limit.
    pub fn calls(&self) -> Option<u64> {
        match self.unit {
            Unit::Cycles { calls } => Some(calls),
            _ => None,
        }
    }

    /// Counts the usage of the same limit in another run too.
    pub(crate) fn add(&mut self, other: Self) {
        self.add_calls(other.calls().unwrap_or(0));
        self.record(other.peak, &other.after);
    }

    pub(super) fn add_calls(&mut self, more: u64) {
        if let Unit::Cycles { calls } = &mut self.unit {
            *calls += more;
        }
    }

    /// Keeps `amount` if it is the largest so far. In a tie the shorter label wins, and then the
    /// lesser, so the order of threads does not matter.
    pub(super) fn record(&mut self, amount: u64, after: &Arc<str>) {
        if amount > self.peak
            || (amount == self.peak && (after.len(), after) < (self.after.len(), &self.after))
        {
            (self.peak, self.after) = (amount, Arc::clone(after));
        }
    }
}
