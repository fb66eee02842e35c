//! The HTML report: one file with its data, its style and its script. Times in the data are seconds.

use avrig_config::text::{display_path, printable, strip_ansi};
use avrig_engine::bench::Recording;
use avrig_engine::verdict::{Replies, Run, Verdict};
use avrig_parts::stage;
use avrig_sim::{Instant, Span};

use super::{failure, flame, search, terminal};
use crate::page;
use crate::page::report::{Histogram, ReportData, ScenarioData, SearchData, TimelineData};

const HISTOGRAM_BINS: u64 = 30;
/// The size limit of all recordings in a report together.
const TOTAL_RECORDING_BYTES: usize = 8 << 20;
/// The least and the most that one recording is allowed.
const RECORDING_BYTES: std::ops::RangeInclusive<usize> = (8 << 10)..=(400 << 10);

/// Returns the size limit of each recording in a report of so many scenarios.
pub(crate) fn bytes_per_recording(scenarios: usize) -> usize {
    (TOTAL_RECORDING_BYTES / scenarios.max(1))
        .clamp(*RECORDING_BYTES.start(), *RECORDING_BYTES.end())
}

/// Renders the report as an HTML document.
pub(crate) fn render(verdicts: &[Verdict], warnings: usize) -> String {
    let data = ReportData {
        summary: strip_ansi(&terminal::summary(verdicts, warnings))
            .trim()
            .to_owned(),
        scenarios: verdicts.iter().map(scenario).collect(),
    };
    let data = serde_json::to_string(&data).expect("it holds only strings, numbers and lists");
    // With `<` escaped, no text in the data can end the script element that holds it.
    let data = data.replace('<', "\\u003c");
    let body = format!(
        "{}<script id=\"data\" type=\"application/json\">{data}</script>\n",
        include_str!("../../web/src/report.html")
    );
    page::assemble(
        &body,
        include_str!("../../web/src/report.css"),
        include_str!("../../web/src/report.js"),
    )
}

fn scenario(verdict: &Verdict) -> ScenarioData<'_> {
    let run = verdict.run.as_ref();
    let failed_at = verdict
        .failure
        .as_ref()
        .and_then(|failure| Some(failure.context.as_ref()?.at));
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
            .map(|profile| flame::render(profile, &verdict.name)),
        timeline: run.and_then(|run| Some(timeline(run.recording.as_deref()?, run, failed_at))),
    }
}

fn seconds(span: Span, run: &Run) -> f64 {
    run.clock.duration(span).as_secs_f64()
}

fn histogram(replies: &Replies, run: &Run) -> Histogram {
    let (fastest, slowest) = (replies.quantile(0.0), replies.quantile(1.0));
    let mut counts = vec![0; HISTOGRAM_BINS as usize];
    for (time, count) in &replies.times {
        counts[((time.0 - fastest.0) * HISTOGRAM_BINS / (slowest.0 - fastest.0 + 1)) as usize] +=
            count;
    }
    Histogram {
        from: seconds(fastest, run),
        to: seconds(slowest, run),
        counts,
    }
}

/// Converts a recording for the page. Each frame holds only what differs from the one before.
fn timeline<'a>(
    recording: &'a Recording,
    run: &Run,
    failed_at: Option<Instant>,
) -> TimelineData<'a> {
    let time = |at: Instant| seconds(at - Instant::ZERO, run);
    let previous_states = [&[][..]]
        .into_iter()
        .chain(recording.frames.iter().map(|frame| &*frame.render_states));
    let frames = previous_states
        .zip(&recording.frames)
        .map(|(before, frame)| (time(frame.at), stage::changes(before, &frame.render_states)));
    let serial: Vec<_> = recording.serial.iter().collect();
    let lines = serial.split_inclusive(|byte| byte.1 == b'\n').map(|line| {
        let bytes: Vec<u8> = line.iter().map(|byte| byte.1).collect();
        (
            time(line[line.len() - 1].0),
            printable(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n'])),
        )
    });
    let ends = [
        recording.frames.last().map(|frame| frame.at),
        recording.serial.back().map(|byte| byte.0),
        Some(Instant::ZERO + run.length),
    ];
    TimelineData {
        stage: &recording.stage,
        frames: frames.collect(),
        steps: recording
            .steps
            .iter()
            .map(|step| (time(step.began), step.ended.map(time), &*step.text))
            .collect(),
        steps_dropped: recording.steps_dropped,
        serial: lines.collect(),
        thinned: recording.was_thinned,
        end: time(ends.into_iter().flatten().max().unwrap_or_default()),
        failed_at: failed_at.map(time),
    }
}
