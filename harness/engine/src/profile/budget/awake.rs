//! Checks a budget's `awake`: the share of the time since power-on in which the chip did not sleep.

use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units;
use avrig_config::units::decimal;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, Span};

use super::{BudgetUsage, Unit};

const MILLION: u64 = 1_000_000;

/// The limit on time awake, and how much of it was used.
#[derive(Clone)]
pub(super) struct AwakeLimit {
    source: Node,
    pub usage: BudgetUsage,
}

impl AwakeLimit {
    pub fn read(node: &Node) -> Result<Self> {
        let limit = (units::percentage(node)? * MILLION as f64).round() as u64;
        if limit >= MILLION {
            let error = node.error("every firmware keeps to this, so it checks nothing");
            return Err(error.help("give less than 100%"));
        }
        Ok(Self {
            source: node.clone(),
            usage: BudgetUsage::of("awake".to_owned(), limit, Unit::Millionths),
        })
    }

    /// Records the share of a finished run that the chip was awake, and reports it if it is over
    /// the limit.
    pub(crate) fn overrun(
        &mut self,
        slept: Span,
        now: Instant,
        label: &Arc<str>,
    ) -> Option<Diagnostic> {
        let awake = u128::from(now.0.saturating_sub(slept.0));
        let share = (awake * u128::from(MILLION)).div_ceil(now.0.max(1).into()) as u64;
        self.usage.record(share, label);
        (share > self.usage.limit).then(|| {
            self.source.error(format!(
                "the chip was awake for {} of the time, and its budget is {}",
                show_millionths(share),
                show_millionths(self.usage.limit)
            ))
        })
    }
}

/// Formats a share that is given in millionths as a percentage.
pub fn show_millionths(millionths: u64) -> String {
    format!(
        "{}%",
        decimal(millionths as f64 * 100.0 / MILLION as f64, 2)
    )
}
