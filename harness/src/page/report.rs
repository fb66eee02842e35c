//! The data in the HTML report. Times are in seconds.

use avrig_parts::stage::{FrameDiff, Stage};
use serde::Serialize;

/// All that a report holds.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ReportData<'a> {
    pub summary: String,
    pub scenarios: Vec<ScenarioData<'a>>,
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
    /// The flame graph, as SVG.
    pub flame: Option<String>,
    pub timeline: Option<TimelineData<'a>>,
}

/// What one search covered.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SearchData {
    pub lines: Vec<String>,
    pub replies: Option<Histogram>,
}

/// Counts of times in bins of equal width.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Histogram {
    pub from: f64,
    pub to: f64,
    pub counts: Vec<u64>,
}

/// A run from power-on to its end.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TimelineData<'a> {
    pub stage: &'a Stage,
    /// Each frame's time, and how it differs from the one before.
    pub frames: Vec<(f64, FrameDiff<'a>)>,
    /// Each step's start, its end if it came to one, and its text.
    pub steps: Vec<(f64, Option<f64>, &'a str)>,
    /// How many earlier steps were left out.
    pub steps_dropped: u64,
    /// Each line of serial text, with the time of its last byte.
    pub serial: Vec<(f64, String)>,
    /// Whether frames were left out to save room.
    pub thinned: bool,
    pub end: f64,
    pub failed_at: Option<f64>,
}
