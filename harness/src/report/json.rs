//! The JSON report. Within a version, fields are only ever added.

use std::collections::HashSet;

use avrig_config::diagnostic::Place;
use avrig_config::text::{display_path, strip_ansi};
use avrig_engine::verdict::{self, Status, Verdict};
use serde::{Serialize, Serializer};

use super::{count, failure};
use crate::project::registry;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    passed: usize,
    failed: usize,
    errors: usize,
    warnings: usize,
    scenarios: Vec<Scenario<'a>>,
}

#[derive(Serialize)]
struct Scenario<'a> {
    name: &'a str,
    file: String,
    status: &'static str,
    seed: Option<u64>,
    clock_hz: Option<u32>,
    cycles: Option<u64>,
    latencies: Vec<Latency<'a>>,
    searches: Vec<Search<'a>>,
    budget: Vec<BudgetUsage<'a>>,
    warnings: Vec<Warning<'a>>,
    failure: Option<Failure<'a>>,
}

#[derive(Serialize)]
struct Latency<'a> {
    file: String,
    line: usize,
    what: &'a str,
    count: u64,
    fastest_cycles: u64,
    slowest_cycles: u64,
    limit_cycles: Option<u64>,
}

#[derive(Serialize)]
struct Search<'a> {
    kind: &'a str,
    line: Option<usize>,
    complete: bool,
    runs: u64,
    presses: u64,
    /// Every counter of every type of step, with `null` for those that this search does not keep.
    #[serde(flatten)]
    counters: Counters<'a>,
    replies: Option<Replies<'a>>,
    notes: &'a [String],
    not_covered: &'a [&'a str],
}

struct Counters<'a>(&'a verdict::SearchReport);

impl Serialize for Counters<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut seen = HashSet::new();
        let keys = registry::STEPS
            .iter()
            .flat_map(|kind| kind.counters)
            .chain([&registry::SEED_RESULTS])
            .filter(|&key| seen.insert(key));
        serializer.collect_map(keys.map(|key| (key, self.0.count(key))))
    }
}

#[derive(Serialize)]
struct Replies<'a> {
    count: u64,
    fastest_cycles: u64,
    median_cycles: u64,
    slowest_cycles: u64,
    slowest_moves: &'a str,
}

#[derive(Serialize)]
struct BudgetUsage<'a> {
    what: &'a str,
    most: u64,
    limit: u64,
    calls: Option<u64>,
    after: &'a str,
}

#[derive(Serialize)]
struct Warning<'a> {
    name: &'static str,
    message: &'a str,
    file: Option<String>,
    line: Option<usize>,
    text: String,
}

#[derive(Serialize)]
struct Failure<'a> {
    message: &'a str,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    at_cycle: Option<u64>,
    replay: Option<String>,
    text: String,
}

/// Renders the report as a JSON document. `warnings` is their count in the whole run.
pub(crate) fn render(verdicts: &[Verdict], warnings: usize) -> String {
    let report = Report {
        version: VERSION,
        passed: count(verdicts, Status::Passed),
        failed: count(verdicts, Status::Failed),
        errors: count(verdicts, Status::Error),
        warnings,
        scenarios: verdicts.iter().map(scenario).collect(),
    };
    serde_json::to_string_pretty(&report).expect("it holds only strings, numbers and lists") + "\n"
}

fn scenario(verdict: &Verdict) -> Scenario<'_> {
    let run = verdict.run.as_ref();
    Scenario {
        name: &verdict.name,
        file: display_path(&verdict.path),
        status: ["passed", "failed", "error"][verdict.status() as usize],
        seed: run.map(|run| run.seed),
        clock_hz: run.map(|run| run.clock.hertz()),
        cycles: run.map(|run| run.length.0),
        latencies: run
            .iter()
            .flat_map(|run| &run.latencies)
            .map(latency)
            .collect(),
        budget: run
            .iter()
            .flat_map(|run| &run.usage)
            .map(|usage| BudgetUsage {
                what: &usage.what,
                most: usage.peak,
                limit: usage.limit,
                calls: usage.calls(),
                after: &usage.after,
            })
            .collect(),
        searches: run
            .iter()
            .flat_map(|run| &run.searches)
            .map(search)
            .collect(),
        warnings: verdict
            .warnings
            .iter()
            .map(|warning| Warning {
                name: warning.kind.name(),
                message: warning.diagnostic.message(),
                file: warning.diagnostic.place().map(Place::file),
                line: warning.diagnostic.place().map(Place::line),
                text: strip_ansi(&warning.render()),
            })
            .collect(),
        failure: verdict.failure.as_deref().map(|failure| {
            let place = failure.diagnostic.place();
            Failure {
                message: failure.diagnostic.message(),
                file: place.map(Place::file),
                line: place.map(Place::line),
                column: place.map(Place::column),
                replay: run.and_then(|run| run.replay.as_deref()).map(display_path),
                at_cycle: failure.context.as_ref().map(|context| context.at.0),
                text: strip_ansi(&failure::render(failure)),
            }
        }),
    }
}

fn latency(latency: &verdict::Latency) -> Latency<'_> {
    Latency {
        file: latency.place.file(),
        line: latency.place.line(),
        what: &latency.what,
        count: latency.count,
        fastest_cycles: latency.fastest.0,
        slowest_cycles: latency.slowest.0,
        limit_cycles: latency.limit.map(|limit| limit.0),
    }
}

fn search(report: &verdict::SearchReport) -> Search<'_> {
    Search {
        kind: report.kind,
        line: report.place.as_ref().map(Place::line),
        complete: report.is_complete,
        runs: report.runs,
        presses: report.presses,
        counters: Counters(report),
        replies: report.replies.as_ref().map(|replies| Replies {
            count: replies.count(),
            fastest_cycles: replies.quantile(0.0).0,
            median_cycles: replies.quantile(0.5).0,
            slowest_cycles: replies.quantile(1.0).0,
            slowest_moves: &replies.slowest_path,
        }),
        notes: &report.notes,
        not_covered: &report.not_covered,
    }
}
