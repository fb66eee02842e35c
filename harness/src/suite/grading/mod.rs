//! Grades scenarios by the mutants of their firmware that they catch.

mod original;
mod trial;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::counted;
use avrig_config::warning::WarningSink;
use avrig_engine::mutation::{Grade, GradedImage, Mutant, Outcome};
use avrig_engine::profile::Coverage;
use avrig_engine::progress::Progress;
use avrig_engine::session::ThreadBudget;

use self::original::Original;
use self::trial::Baseline;
pub(crate) use self::trial::Trial;
use super::{Case, Options};

/// Which mutants to run, and for how long.
pub(crate) struct Plan {
    /// The functions, files and folders to mutate. If it is empty, all are.
    pub only: Vec<String>,
    pub includes_libraries: bool,
    /// The size of the sample, and its seed.
    pub sample: Option<(NonZeroUsize, u64)>,
    /// The emulated time for each mutant, over all scenarios.
    pub effort: Duration,
    pub jobs: NonZeroUsize,
}

/// Grades the cases. It is an error if one fails unmutated, or if there is no mutant to run.
pub(crate) fn grade(
    cases: &[Case],
    options: &Options,
    plan: &Plan,
    warn: WarningSink<'_>,
) -> Result<Grade> {
    let mut originals = original::group(cases)?;
    // A misspelt name is reported before anything runs. Without symbols, only a run finds all code.
    if originals
        .iter()
        .all(|original| original.image.elf().is_some())
    {
        plan.check(
            &originals
                .iter()
                .flat_map(Original::mutants)
                .collect::<Vec<_>>(),
        )?;
    }
    for original in &mut originals {
        original.baselines = baselines(original, options, plan.jobs)?;
    }

    let mut reported = HashSet::new();
    let warnings = originals
        .iter()
        .flat_map(|original| &original.baselines)
        .flat_map(|baseline| &baseline.warnings);
    warnings
        .filter(|warning| reported.insert(&warning.diagnostic))
        .for_each(warn);

    let listed: Vec<Vec<Mutant>> = originals.iter().map(Original::mutants).collect();
    plan.check(&listed.concat())?;
    let (mut images, mut reached, mut in_libraries) = (Vec::new(), Vec::new(), 0);
    for (index, (original, mutants)) in originals.iter().zip(listed).enumerate() {
        let mut uncovered = Vec::new();
        for mutant in mutants.into_iter().filter(|mutant| plan.names(mutant)) {
            if !plan.admits(&mutant) {
                in_libraries += 1;
            } else if original.reaches(mutant.mutation.address) {
                reached.push((index, mutant));
            } else {
                uncovered.push((mutant, Outcome::Uncovered));
            }
        }
        images.push(GradedImage {
            rig: original.rig.clone(),
            mutants: uncovered,
        });
    }
    if reached.is_empty() {
        let error = Diagnostic::new("no scenario reaches any of the mutants, so there is no score");
        return Err(error.help("add a scenario that runs this code"));
    }

    let population = reached.len();
    if let Some((size, seed)) = plan.sample {
        fastrand::Rng::with_seed(seed).shuffle(&mut reached);
        reached.truncate(size.get());
    }
    for original in &originals {
        original.check_unmutated(options, plan.effort)?;
    }
    let progress = Progress::bar(Some(counted(reached.len(), "mutant")));
    let judge = |(index, mutant): &(usize, Mutant)| {
        originals[*index].judge(&mutant.mutation, options, plan.effort)
    };
    let outcomes = in_parallel(&reached, plan.jobs, &progress, judge, || {});
    for ((index, mutant), outcome) in reached.into_iter().zip(outcomes) {
        images[index].mutants.push((mutant, outcome));
    }
    for image in &mut images {
        (image.mutants).sort_by_key(|(mutant, _)| mutant.mutation.address);
    }
    let coverage = Coverage::default();
    for original in originals {
        for baseline in original.baselines {
            coverage.add(&original.image, baseline.counts);
        }
    }
    Ok(Grade {
        images,
        coverage,
        scenarios: cases.len(),
        reached: population,
        in_libraries,
        effort: plan.effort,
    })
}

impl Plan {
    fn names(&self, mutant: &Mutant) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| mutant.is_within(name))
    }

    fn admits(&self, mutant: &Mutant) -> bool {
        self.includes_libraries || !mutant.is_library
    }

    /// Fails unless each name, and the plan as a whole, chooses some of these mutants.
    fn check(&self, mutants: &[Mutant]) -> Result<()> {
        let in_libraries = |what: &str| {
            Diagnostic::new(format!(
                "{what} has mutants only in libraries and start-up code"
            ))
            .help("take those in with --include-libraries")
        };
        for name in &self.only {
            let within = || mutants.iter().filter(|mutant| mutant.is_within(name));
            if within().next().is_none() {
                let known = mutants.iter().filter(|mutant| self.admits(mutant));
                let known = known.filter_map(|mutant| mutant.function.rsplit("::").next());
                return Err(Diagnostic::new(format!("there is no mutant in `{name}`"))
                    .note("a HEX file has no names; inlined functions and files need an ELF file built with -gdwarf-2 or `debug = true`")
                    .help("name a function, a source file, or a folder with a `/` at its end")
                    .suggest(name, known));
            }
            if !within().any(|mutant| self.admits(mutant)) {
                return Err(in_libraries(&format!("`{name}`")));
            }
        }
        match mutants.iter().any(|mutant| self.admits(mutant)) {
            true => Ok(()),
            false => Err(in_libraries("the firmware")),
        }
    }
}

/// Runs an image's scenarios unmutated, or returns the failure of the first that does not pass.
fn baselines(
    original: &Original<'_>,
    options: &Options,
    jobs: NonZeroUsize,
) -> Result<Vec<Baseline>> {
    let options = &Options {
        thread_budget: ThreadBudget::new(jobs.get().saturating_sub(original.cases.len())),
        ..options.clone()
    };
    let title = format!("{}, unmutated", counted(original.cases.len(), "scenario"));
    let measure = |case: &&Case| Baseline::measure(case, options);
    // A thread with nothing left to do goes to the searches that are still running.
    let retire = || options.thread_budget.release(1);
    let progress = Progress::bar(Some(title));
    let measured = in_parallel(&original.cases, jobs, &progress, measure, retire);
    measured.into_iter().collect()
}

/// Maps items on up to `jobs` threads, and keeps their order. Each thread ends with `retire`.
fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: NonZeroUsize,
    progress: &Progress,
    work: impl Fn(&T) -> R + Sync,
    retire: impl Fn() + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let (sender, results) = crossbeam_channel::unbounded();
    let serve = || {
        while let index = next.fetch_add(1, Relaxed)
            && let Some(item) = items.get(index)
        {
            _ = sender.send((index, work(item)));
            progress.advance(1.0 / items.len() as f64);
            progress.tick();
        }
        retire();
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs.get().min(items.len()) {
            scope.spawn(serve);
        }
    });
    let mut results: Vec<(usize, R)> = results.try_iter().collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
