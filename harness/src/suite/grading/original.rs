//! One image with the scenarios that run it, which judge its mutants.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_engine::mutation::{self, Mutant, Outcome};
use avrig_engine::verdict::FailureKind;
use avrig_sim::{Frequency, Image, Mutation, Span};

use super::trial::{Baseline, run_mutant};
use crate::suite::{Case, Options};

const NOP: u16 = 0;

/// An image under test.
pub(super) struct Original<'a> {
    pub image: Arc<Image>,
    /// The first rig that has this image.
    pub rig: PathBuf,
    clock: Frequency,
    pub cases: Vec<&'a Case>,
    /// The baseline of each case. It is empty until they have run.
    pub baselines: Vec<Baseline>,
}

/// Builds the cases' firmware, and groups them by it. Several rigs may have the same image.
pub(super) fn group(cases: &[Case]) -> Result<Vec<Original<'_>>> {
    let mut originals: Vec<Original<'_>> = Vec::new();
    for case in cases {
        let (setup, _) = case.loaded.as_ref().map_err(Clone::clone)?;
        let (image, rig) = (setup.image()?, &setup.project.rig);
        let is_same = |known: &&mut Original<'_>| known.image.flash() == image.flash();
        match originals.iter_mut().find(is_same) {
            Some(known) if known.image.device().name() == image.device().name() => {
                known.cases.push(case);
            }
            _ => originals.push(Original {
                image,
                rig: rig.path.clone(),
                clock: rig.target.clock,
                cases: vec![case],
                baselines: Vec::new(),
            }),
        }
    }
    Ok(originals)
}

impl Original<'_> {
    /// Returns whether any scenario runs the instruction at `address`.
    pub fn reaches(&self, address: u32) -> bool {
        (self.baselines.iter()).any(|baseline| baseline.runs(address) > 0)
    }

    /// Lists all mutants of the image.
    pub fn mutants(&self) -> Vec<Mutant> {
        let addresses = (0..self.image.firmware().len() as u32).step_by(2);
        let executed: Vec<u32> = addresses.filter(|&address| self.reaches(address)).collect();
        mutation::mutants(&self.image, &executed, &self.rig)
    }

    /// Runs the scenarios that reach a mutant, until one catches it or the effort is spent.
    ///
    /// Cheap scenarios go first, but one that runs the instruction 10,000 times as often may cost 10
    /// times as much. So a search that is all about this code is not left until last.
    pub fn judge(&self, mutation: &Mutation, options: &Options, effort: Duration) -> Outcome {
        let runs = |index: usize| self.baselines[index].runs(mutation.address);
        let mut order: Vec<usize> = (0..self.cases.len()).collect();
        order.retain(|&index| runs(index) > 0);
        order.sort_by_key(|&index| self.baselines[index].cost.0 / runs(index).isqrt().isqrt());
        let mutant = (self.image).with_instruction(mutation.address, mutation.opcode);
        self.run_in_turn(mutant, &order, options, effort)
    }

    /// Fails if the scenarios catch a change to an instruction that never runs. Firmware that checks
    /// its own flash would otherwise get full marks.
    pub fn check_unmutated(&self, options: &Options, effort: Duration) -> Result<()> {
        let mut instructions = self.image.instructions_in(0..u32::MAX);
        // This is nearly always an unused interrupt vector.
        let Some(unused) = instructions.find(|&address| !self.reaches(address)) else {
            return Ok(());
        };
        let mut order: Vec<usize> = (0..self.cases.len()).collect();
        order.sort_by_key(|&index| self.baselines[index].cost);
        let harmless = self.image.with_instruction(unused, NOP);
        match self.run_in_turn(harmless, &order, options, effort) {
            Outcome::Caught { by, .. } => Err(Diagnostic::new(format!(
                "{} fails when the instruction at {unused:#06x} is changed, although that never runs",
                display_path(&by)
            ))
            .note("it would seem to catch every mutant")
            .help("if the firmware checks its own flash, grade a build that does not")),
            _ => Ok(()),
        }
    }

    /// Runs the cases with these indices on an image. Only a verdict against the firmware catches it:
    /// an error does not, and nor does a run that is cut short.
    fn run_in_turn(
        &self,
        image: Image,
        order: &[usize],
        options: &Options,
        effort: Duration,
    ) -> Outcome {
        let (image, effort) = (Arc::new(image), self.clock.span(effort).0);
        let (mut left, mut is_cut_short, mut error) = (effort, false, None);
        for (turn, &index) in order.iter().enumerate() {
            let (case, cost) = (self.cases[index], self.baselines[index].cost.0);
            // One that cannot finish may still fail early, and must leave some time to the others.
            let is_last = turn + 1 == order.len();
            let allowed = if cost <= left || is_last {
                left
            } else {
                left / 2
            };
            if cost > left && allowed < effort / 64 {
                is_cut_short = true;
                continue;
            }
            let (failure, spent) = run_mutant(case, options, &image, Span(allowed));
            left = left.saturating_sub(spent.0);
            let Some(failure) = failure else { continue };
            match failure.kind {
                FailureKind::TimeLimit => is_cut_short = true,
                FailureKind::BadInput => {
                    let (path, message) = (case.describe(), failure.diagnostic.message());
                    error.get_or_insert(format!("{path}: {message}"));
                }
                kind => {
                    return Outcome::Caught {
                        by: case.path.clone(),
                        case: case.row.clone(),
                        is_crash: matches!(kind, FailureKind::Fault(_)),
                    };
                }
            }
        }
        match is_cut_short || error.is_some() {
            true => Outcome::Undecided { error },
            false => Outcome::Survived,
        }
    }
}
