//! The HTML report: one file with its data, its style and its script.

mod sources;
mod timeline;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use avrig_config::text::{display_path, strip_ansi};
use avrig_engine::mutation::Grade;
use avrig_engine::profile::{FileCoverage, Profile};
use avrig_engine::verdict::{Replies, Run, Verdict};
use avrig_sim::Span;
use serde::Serialize;

use self::timeline::Timelines;
pub(crate) use self::timeline::bytes_per_recording;
use super::{failure, flame, grade, search, terminal};
use crate::page;
use crate::page::report::{FlameData, GradeData, Histogram, ReportData, ScenarioData, SearchData};

const HISTOGRAM_BINS: u64 = 30;
/// The number of bars in all flame graphs together. Each graph leaves out its narrowest.
const TOTAL_BARS: usize = 40_000;
const MAX_BARS_IN_A_GRAPH: usize = 4_000;

/// The page's own modules, each after those that it imports.
const SCRIPT: &str = concat!(
    include_str!("../../../web/src/report/format.js"),
    include_str!("../../../web/src/report/track.js"),
    include_str!("../../../web/src/report/trace.js"),
    include_str!("../../../web/src/report/cursor.js"),
    include_str!("../../../web/src/report/lanes.js"),
    include_str!("../../../web/src/report/plot.js"),
    include_str!("../../../web/src/report/waves.js"),
    include_str!("../../../web/src/report/logs.js"),
    include_str!("../../../web/src/report/controls.js"),
    include_str!("../../../web/src/report/timeline.js"),
    include_str!("../../../web/src/report/flame.js"),
    include_str!("../../../web/src/report/scenario.js"),
    include_str!("../../../web/src/report/source.js"),
    include_str!("../../../web/src/report/list.js"),
    include_str!("../../../web/src/report/main.js"),
);

/// Renders the report of a suite. With coverage, it has the source too.
pub(crate) fn render(
    verdicts: &[Verdict],
    warnings: usize,
    covered: Option<&BTreeMap<String, FileCoverage>>,
) -> String {
    let mut timelines = Timelines::new(verdicts);
    let max_bars = (TOTAL_BARS / verdicts.len().max(1)).min(MAX_BARS_IN_A_GRAPH);
    let scenarios = (verdicts.iter()).map(|verdict| scenario(verdict, &mut timelines, max_bars));
    document(&ReportData {
        summary: plain(&terminal::summary(verdicts, warnings)),
        scenarios: scenarios.collect(),
        rigs: timelines.rigs,
        sources: covered.map_or_else(Vec::new, |covered| sources::convert(covered, None)),
        grade: None,
    })
}

/// Renders the report of a grading.
pub(crate) fn render_grade(graded: &Grade) -> String {
    let score = strip_ansi(&grade::summary(graded));
    // An image with no source lines still has a score.
    let covered = graded.coverage.by_file().unwrap_or_default();
    document(&ReportData {
        summary: score.lines().last().unwrap_or_default().to_owned(),
        sources: sources::convert(&covered, Some(graded)),
        grade: Some(GradeData {
            score,
            mutants: plain(&grade::uncaught(graded)),
        }),
        ..ReportData::default()
    })
}

fn document(data: &ReportData<'_>) -> String {
    // With `<` escaped, no text in the data can end the script element that holds it.
    let body = format!(
        "{}<script id=\"data\" type=\"application/json\">{}</script>\n",
        include_str!("../../../web/src/report.html"),
        json(data).replace('<', "\\u003c"),
    );
    page::assemble(&body, include_str!("../../../web/src/report.css"), SCRIPT)
}

fn json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("it holds only strings, numbers and lists")
}

fn plain(styled: &str) -> String {
    strip_ansi(styled).trim().to_owned()
}

fn scenario<'a>(
    verdict: &'a Verdict,
    timelines: &mut Timelines<'a>,
    max_bars: usize,
) -> ScenarioData<'a> {
    let run = verdict.run.as_ref();
    let measured =
        run.map(|run| strip_ansi(&(terminal::latencies(verdict, run) + &terminal::usage(run))));
    let warnings = verdict
        .warnings
        .iter()
        .map(|warning| strip_ansi(&warning.render()));
    let searches = run.iter().flat_map(|run| {
        let search = |report| SearchData {
            lines: search::lines(report, run.clock),
            replies: report
                .replies
                .as_ref()
                .map(|replies| histogram(replies, run)),
        };
        run.searches.iter().map(search)
    });
    ScenarioData {
        name: &verdict.name,
        file: display_path(&verdict.path),
        status: ["passed", "failed", "error"][verdict.status() as usize],
        failure: verdict
            .failure
            .as_deref()
            .map(|found| strip_ansi(&failure::render(found))),
        measured: measured.unwrap_or_default(),
        warnings: warnings.collect(),
        searches: searches.collect(),
        flame: run
            .and_then(|run| run.profile.as_ref())
            .map(|profile| flame_graph(profile, max_bars)),
        timeline: timelines.convert(verdict),
    }
}

fn histogram(replies: &Replies, run: &Run) -> Histogram {
    let seconds = |span: Span| run.clock.duration(span).as_secs_f64();
    let (fastest, slowest) = (replies.quantile(0.0), replies.quantile(1.0));
    let mut counts = vec![0; HISTOGRAM_BINS as usize];
    for (time, count) in &replies.times {
        counts[((time.0 - fastest.0) * HISTOGRAM_BINS / (slowest.0 - fastest.0 + 1)) as usize] +=
            count;
    }
    Histogram {
        from: seconds(fastest),
        to: seconds(slowest),
        counts,
    }
}

fn flame_graph(profile: &Profile, max_bars: usize) -> FlameData<'_> {
    let mut bars = flame::bars(profile, 1.0);
    // The sort is stable, so no bar is kept without its caller's.
    bars.sort_by_key(|bar| Reverse(bar.length));
    bars.truncate(max_bars);

    let rows = profile.functions.iter();
    let totals: HashMap<&str, u64> = rows.map(|row| (&*row.name, row.total_cycles)).collect();
    let (mut functions, mut indices) = (Vec::new(), HashMap::new());
    let bars = bars.iter().map(|bar| {
        let function = *indices.entry(bar.name).or_insert_with(|| {
            let total = totals.get(bar.name).copied().unwrap_or(bar.length);
            functions.push((bar.name, flame::without_generics(bar.name), total));
            functions.len() - 1
        });
        (function, bar.depth, bar.start, bar.length)
    });
    FlameData {
        hertz: profile.clock_hz,
        cycles: profile.cycles,
        awake: profile.stacks.values().sum(),
        bars: bars.collect(),
        functions,
    }
}
