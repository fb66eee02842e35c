//! Runs a scenario once for each of its `seeds`.
//!
//! The first seed runs as any scenario does, with its control runs, instruments and snapshots. Then
//! all run on the spare threads for their verdicts alone, and the lowest that fails runs in full.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::text::{display_path, grouped};
use avrig_config::warning::{Warning, WarningKind};
use avrig_engine::progress::Progress;
use avrig_engine::scenario::Scenario;
use avrig_engine::session::{Meter, StepResult};
use avrig_engine::verdict::{Counter, Failure, FailureKind, SearchReport, Status, Totals, Verdict};

use super::{Case, Options};
use crate::project::registry::SEED_RESULTS;

/// The number of seeds that run before their figures are added up, which bounds the memory.
const BATCH: u64 = 256;

/// What is kept of the run of a seed that passed.
struct Passed {
    totals: Totals,
    warnings: Vec<Warning>,
    /// A hash of its outputs at the end, and of its searches' counts.
    result: u64,
    /// A hash of its times and of the firmware's variables.
    details: u64,
}

/// Runs `count` seeds, from the scenario's own on.
pub(super) fn run(case: &Case, scenario: &Scenario, count: u64, options: &Options) -> Verdict {
    let meter = match &options.trial {
        Some(trial) => trial.meter.clone(),
        None => options.meter(&case.path).for_verdict_only(),
    };
    let mut verdict = case.run_once(options);
    if verdict.failure.is_some() {
        return explain(case, scenario, 0, verdict, options);
    }
    let progress = Progress::bar(options.trial.is_none().then(|| case.describe()));
    let (mut totals, mut results, mut runs) = (Totals::default(), HashSet::new(), HashSet::new());
    let mut warned: HashSet<_> = verdict.warnings.iter().map(Warning::key).collect();
    for start in (0..count).step_by(BATCH as usize) {
        let indices = start..count.min(start + BATCH);
        let batch = options.thread_budget.run_in_order(indices, |index| {
            let passed = run_for_verdict(case, scenario.seed.wrapping_add(index), &meter, options);
            progress.advance(1.0 / count as f64);
            progress.tick();
            passed
        });
        for (index, outcome) in batch {
            let passed = match outcome {
                Ok(passed) => passed,
                Err(failure) => {
                    verdict.failure = Some(failure);
                    return explain(case, scenario, index, verdict, options);
                }
            };
            let note = format!("with seed {}", scenario.seed.wrapping_add(index));
            let new = passed
                .warnings
                .into_iter()
                .filter(|warning| warned.insert(warning.key()));
            (verdict.warnings).extend(new.map(|warning| warning.amend(|text| text.note(&note))));
            results.insert(passed.result);
            runs.insert((passed.result, passed.details));
            totals.add(passed.totals);
        }
    }

    let place = place_of(scenario);
    if runs.len() == 1 {
        warn_of_unused_seed(case, count, place, &mut verdict, options);
    }
    let label = match (results.len(), runs.len()) {
        (_, 1) => "result, the same in every detail",
        (1, _) => "result, with other times or variables",
        _ => "different results",
    };
    totals.searches.push(SearchReport {
        place: place.cloned(),
        counters: vec![Counter {
            key: SEED_RESULTS,
            label,
            value: results.len() as u64,
        }],
        ..SearchReport::new(
            "seeds",
            count,
            "start",
            &["other seeds", "other times of the inputs"],
        )
    });
    if let Some(run) = &mut verdict.run {
        (run.latencies, run.searches, run.usage) =
            (totals.latencies, totals.searches, totals.usage);
    }
    verdict
}

fn place_of(scenario: &Scenario) -> Option<&Place> {
    scenario.source.get("seeds")?.place.as_ref()
}

/// Runs one seed with no control run and no instrument, and touches no file.
fn run_for_verdict(case: &Case, seed: u64, meter: &Meter, options: &Options) -> StepResult<Passed> {
    let options = &Options {
        seed: Some(seed),
        update_snapshots: false,
        ..options.clone()
    };
    let (mut session, scenario) = case.session(options)?;
    (session.meter, session.makes_control_runs) = (meter.clone(), false);
    scenario.run(&mut session)?;
    session.snapshots.mismatch.take().map_or(Ok(()), Err)?;
    if options.denies_warnings {
        session.deny_warnings()?;
    }

    let (bench, end) = (&session.bench, session.instant());
    let counts = session.searches.iter().map(|search| {
        let counters = search.outcomes.iter().chain(&search.counters);
        (
            search.runs,
            counters.map(|counter| counter.value).collect::<Vec<_>>(),
        )
    });
    let waits = session
        .notes
        .latencies
        .iter()
        .map(|wait| (wait.fastest.0, wait.slowest.0));
    let replies = session
        .searches
        .iter()
        .filter_map(|search| Some(&search.replies.as_ref()?.times));
    let replies = replies.flatten().map(|(time, &count)| (time.0, count));
    let times: Vec<_> = waits.chain(replies).collect();
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    Ok(Passed {
        result: hasher.hash_one((bench.digest_of_outputs(end), counts.collect::<Vec<_>>())),
        details: hasher.hash_one((bench.digest_of_state(), end.0, times)),
        warnings: session.warnings(),
        totals: Totals {
            usage: bench
                .instruments
                .budget
                .as_ref()
                .map(|budget| budget.usage())
                .unwrap_or_default(),
            latencies: session.notes.latencies,
            searches: session.searches,
        },
    })
}

/// Completes the verdict of the seed with this index, which has failed: names the seed, and runs it
/// again for its full report and its replay.
fn explain(
    case: &Case,
    scenario: &Scenario,
    index: u64,
    mut verdict: Verdict,
    options: &Options,
) -> Verdict {
    let kind = verdict.failure.as_ref().map(|failure| failure.kind);
    let has_not_started = verdict.run.is_none();
    if has_not_started || options.trial.is_some() || kind == Some(FailureKind::TimeLimit) {
        return verdict;
    }
    let seed = scenario.seed.wrapping_add(index);
    if index > 0 {
        let options = Options {
            seed: Some(seed),
            update_snapshots: false,
            ..options.clone()
        };
        let again = case.run_once(&options);
        if again.status() != Status::Passed {
            verdict = again;
        }
    }
    let passed = match index {
        0 => "which is the first".to_owned(),
        _ => format!("after {} passed", grouped(index)),
    };
    let path = display_path(&case.path);
    let note = format!("seed {seed} failed, {passed}; `--seed {seed}` runs {path} with it alone");
    verdict.failure = verdict
        .failure
        .map(|failure| failure.amend(|text| text.note(note)));
    verdict
}

/// Warns that all seeds gave one and the same run, unless that is allowed.
fn warn_of_unused_seed(
    case: &Case,
    count: u64,
    place: Option<&Place>,
    verdict: &mut Verdict,
    options: &Options,
) {
    let diagnostic = Diagnostic::new(format!(
        "the seed changed nothing, so these {} runs prove no more than one",
        grouped(count)
    ));
    let diagnostic = diagnostic
        .at(place)
        .note("they ended with the same outputs, times and variables")
        .help("a seed decides bounce, the noise of a floating analog pin and what RAM holds at power-on; firmware that takes its chance from the clock needs inputs at other times");
    let warning = Warning::new(WarningKind::UnusedSeed, diagnostic);
    for warning in options.allowed.filter(case.not_allowed(vec![warning])) {
        if options.denies_warnings {
            verdict.failure = Some(Box::new(Failure {
                kind: FailureKind::DeniedWarning,
                diagnostic: warning.denied(),
                context: None,
            }));
        }
        verdict.warnings.push(warning);
    }
}
