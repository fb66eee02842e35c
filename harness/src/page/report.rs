//! The data in the HTML report. Times are in cycles, unless a field says otherwise.

use avrig_engine::bench::recording::{RecordedStep, Subject};
use avrig_parts::stage::{RenderState, Stage};
use serde::Serialize;

/// All that a report holds.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ReportData<'a> {
    pub summary: String,
    pub scenarios: Vec<ScenarioData<'a>>,
    /// What the timelines of one rig have in common.
    pub rigs: Vec<RigData<'a>>,
    pub sources: Vec<SourceData<'a>>,
    pub grade: Option<GradeData>,
}

/// One scenario's verdict, with its messages already rendered as text.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ScenarioData<'a> {
    pub name: &'a str,
    pub file: String,
    #[cfg_attr(test, ts(type = r#""passed" | "failed" | "error""#))]
    pub status: &'static str,
    pub failure: Option<String>,
    /// The latencies and the budget's figures.
    pub measured: String,
    pub warnings: Vec<String>,
    pub searches: Vec<SearchData>,
    pub flame: Option<FlameData<'a>>,
    pub timeline: Option<TimelineData<'a>>,
}

/// What one search covered.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SearchData {
    pub lines: Vec<String>,
    pub replies: Option<Histogram>,
}

/// Counts of times in bins of equal width, which span from so many seconds to so many.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Histogram {
    pub from: f64,
    pub to: f64,
    pub counts: Vec<u64>,
}

/// What is recorded of a rig, and how it looks at power-on.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct RigData<'a> {
    pub hertz: u32,
    pub stage: &'a Stage,
    pub first_frame: &'a [RenderState],
    pub subjects: Vec<&'a Subject>,
}

/// A block of a track: the start and the end of the time that it covers, and its bytes in Base64.
pub(crate) type BlockData = (u64, u64, String);

/// A run from power-on to its end.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TimelineData<'a> {
    /// The index of its rig in the report.
    pub rig: usize,
    /// The blocks that were kept, for each subject to which anything happened, after the subject's index.
    pub tracks: Vec<(usize, Vec<BlockData>)>,
    pub end: u64,
    pub failed_at: Option<u64>,
    pub failed_step: Option<&'a RecordedStep>,
    /// The file of the replay that is shown in place of a search's own runs.
    pub replay: Option<String>,
}

/// A profile's call chains.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct FlameData<'a> {
    pub hertz: u32,
    /// The whole time, of which shares are given.
    pub cycles: u64,
    /// The part of that time that the bars cover.
    pub awake: u64,
    /// Each function's name, that name without generic arguments, and its cycles over all chains.
    pub functions: Vec<(&'a str, &'a str, u64)>,
    /// Each bar's function, depth, start and length.
    pub bars: Vec<(usize, usize, u64, u64)>,
}

/// One source file of the firmware.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SourceData<'a> {
    pub file: String,
    /// Its text, unless that could not be read or the report had no room for it.
    pub text: Option<String>,
    /// The number of each line that has code, and how often it ran.
    pub counts: Vec<(u32, u64)>,
    /// The mutants in it that were not caught.
    pub mutants: Vec<MutantData<'a>>,
}

/// A mutant that was not caught.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct MutantData<'a> {
    pub line: u32,
    pub address: u32,
    pub change: &'a str,
    #[cfg_attr(test, ts(type = r#""survived" | "undecided" | "uncovered""#))]
    pub status: &'static str,
}

/// What `avrig mutate` printed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GradeData {
    /// The counts and the score.
    pub score: String,
    /// The mutants that were not caught.
    pub mutants: String,
}
