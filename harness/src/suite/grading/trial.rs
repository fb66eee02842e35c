//! Runs one scenario for a grading: unmutated to measure it, or on a mutant for its verdict.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::warning::Warning;
use avrig_engine::profile::Coverage;
use avrig_engine::session::{Limits, Meter, ThreadBudget};
use avrig_engine::verdict::{Failure, Verdict};
use avrig_sim::{Image, Span};

use crate::suite::{Case, Options};

/// What sets a run for a grading apart from an ordinary one.
#[derive(Clone)]
pub(crate) struct Trial {
    /// The image that stands in for the rig's.
    pub mutant: Option<Arc<Image>>,
    pub meter: Meter,
}

/// What a scenario does on the unmutated firmware, on which it has passed.
pub(super) struct Baseline {
    /// Its cycles, with those of its searches.
    pub cost: Span,
    /// How often the instruction at each word ran.
    pub counts: Vec<u64>,
    /// Its warnings, such as that of a stale image.
    pub warnings: Vec<Warning>,
}

impl Baseline {
    /// Runs a scenario with coverage. It is an error if it does not pass.
    pub fn measure(case: &Case, options: &Options) -> Result<Self> {
        let coverage = Arc::new(Coverage::default());
        let options = Options {
            coverage: Some(Arc::clone(&coverage)),
            ..options.clone()
        };
        let path = case.describe();
        let meter = Meter::start(limits(None), Some(path.clone()));
        let (verdict, cost) = run(case, options, None, meter);
        if let Some(failure) = verdict.failure {
            let note = format!(
                "{path} does not pass on the unmutated firmware, so it would seem to catch every mutant"
            );
            let help = "mend it, or leave it out with --exclude; `avrig test` shows the failure";
            return Err(failure.diagnostic.note(note).help(help));
        }
        Ok(Self {
            cost,
            counts: coverage.take_counts(),
            warnings: verdict.warnings,
        })
    }

    /// Returns how often the instruction at a byte address ran.
    pub fn runs(&self, address: u32) -> u64 {
        self.counts.get(address as usize / 2).copied().unwrap_or(0)
    }
}

/// Runs a scenario on a mutant for at most `cycles`. Returns its failure, and the cycles it took.
pub(super) fn run_mutant(
    case: &Case,
    options: &Options,
    mutant: &Arc<Image>,
    cycles: Span,
) -> (Option<Box<Failure>>, Span) {
    // With one thread, a search meets a failure or the limit at the same point every time.
    let options = Options {
        thread_budget: ThreadBudget::new(0),
        ..options.clone()
    };
    let meter = Meter::start(limits(Some(cycles)), None);
    let (verdict, spent) = run(case, options, Some(Arc::clone(mutant)), meter);
    (verdict.failure, spent)
}

fn limits(cycles: Option<Span>) -> Limits {
    Limits {
        host_time: None,
        cycles,
        verdict_only: true,
    }
}

fn run(
    case: &Case,
    mut options: Options,
    mutant: Option<Arc<Image>>,
    meter: Meter,
) -> (Verdict, Span) {
    options.trial = Some(Trial {
        mutant,
        meter: meter.clone(),
    });
    (case.run(&options), meter.total())
}
