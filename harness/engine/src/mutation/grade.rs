//! Holds the result of grading a suite. Reports read nothing else of it.

use std::path::PathBuf;
use std::time::Duration;

use super::Mutant;
use crate::profile::Coverage;

/// What became of one mutant.
#[derive(Clone)]
pub enum Outcome {
    /// A scenario failed on it.
    Caught {
        /// The first scenario that did.
        by: PathBuf,
        /// The label of the row of its `cases` that did, if it has any.
        case: Option<String>,
        /// Whether the chip stopped at a fault, which takes no check to notice.
        is_crash: bool,
    },
    /// Every scenario that reaches it passed.
    Survived,
    /// No scenario failed on it, but not all that reach it came to a verdict.
    Undecided {
        /// The error that a scenario ended in. Without one, the effort ran out.
        error: Option<String>,
    },
    /// No scenario reaches it, so it was not run.
    Uncovered,
}

/// The mutants of one image.
pub struct GradedImage {
    /// The first rig that has this image.
    pub rig: PathBuf,
    /// The mutants that were run and those that are uncovered, in order of address.
    pub mutants: Vec<(Mutant, Outcome)>,
}

/// The result of grading a suite, in which at least one mutant was run. Nothing in it depends on the
/// host's speed or on the number of threads.
pub struct Grade {
    /// The images that the scenarios run.
    pub images: Vec<GradedImage>,
    /// The number of scenarios.
    pub scenarios: usize,
    /// The number of mutants that scenarios reach. A sample runs only some of them.
    pub reached: usize,
    /// The number of mutants that were left out as library or start-up code.
    pub in_libraries: usize,
    /// The emulated time that each mutant was given.
    pub effort: Duration,
    /// What the scenarios run of the unmutated images.
    pub coverage: Coverage,
}

impl Grade {
    /// Counts the mutants whose outcome passes a test.
    pub fn count(&self, test: impl Fn(&Outcome) -> bool) -> usize {
        let mutants = self.images.iter().flat_map(|image| &image.mutants);
        mutants.filter(|mutant| test(&mutant.1)).count()
    }

    /// Counts the mutants that were run.
    pub fn run(&self) -> usize {
        self.count(|outcome| !matches!(outcome, Outcome::Uncovered))
    }

    /// Counts the mutants that were caught.
    pub fn caught(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Caught { .. }))
    }

    /// Counts the mutants that were caught by a fault of the chip.
    pub fn crashed(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Caught { is_crash: true, .. }))
    }

    /// Counts the mutants that passed every scenario that reaches them.
    pub fn survived(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Survived))
    }

    /// Counts the mutants that are neither caught nor known to survive.
    pub fn undecided(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Undecided { .. }))
    }

    /// Counts the mutants that no scenario reaches.
    pub fn uncovered(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Uncovered))
    }

    /// Returns the share of the mutants run that were caught, from 0 to 1.
    pub fn score(&self) -> f64 {
        self.caught() as f64 / self.run() as f64
    }
}
