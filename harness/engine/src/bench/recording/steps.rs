//! Records the steps of a run, and finds the one that a failure belongs to.

use avrig_config::diagnostic::Place;
use avrig_config::yaml::Node;
use avrig_sim::Instant;
use serde::Serialize;

use super::track::{TrackId, TrackKind, Tracks};

/// The most bytes of a step's text that are kept.
const MAX_TEXT_BYTES: usize = 200;

/// A step, as the report lists it. Its times are in cycles.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RecordedStep {
    /// Its place among the steps that ran, from 1. A `never` entry that held has none.
    pub number: Option<u64>,
    /// When it began.
    pub began: u64,
    /// When it ended or failed.
    pub ended: u64,
    /// The step on one line, cut short if it is long.
    pub text: String,
    /// Its file and line, if it has any.
    pub place: Option<String>,
}

impl RecordedStep {
    /// Makes the row for a `never` entry that held at `at`.
    pub(super) fn of_never(place: Option<&Place>, at: Instant) -> Self {
        let written = place.map_or("", |place| &place.source.text[place.range.clone()]);
        let lines: Vec<&str> = written.lines().map(str::trim).collect();
        Self::new(None, at, format!("never: {}", lines.join(" ")), place)
    }

    fn new(number: Option<u64>, at: Instant, mut text: String, place: Option<&Place>) -> Self {
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text.push('…');
        }
        Self {
            number,
            began: at.0,
            ended: at.0,
            text,
            place: place.map(Place::file_and_line),
        }
    }
}

/// Follows the steps of a session.
pub(super) struct Steps {
    track: TrackId,
    /// The step that began last.
    pub latest: Option<RecordedStep>,
    /// Whether that step has not ended.
    pub is_running: bool,
}

impl Steps {
    pub fn new(tracks: &mut Tracks) -> Self {
        Self {
            track: tracks.add(TrackKind::Steps, "steps", ""),
            latest: None,
            is_running: false,
        }
    }

    /// Begins a step, and returns its number.
    pub fn begin(&mut self, at: Instant, source: &Node, text: String) -> u64 {
        let before = self.latest.as_ref().and_then(|step| step.number);
        let (number, place) = (before.unwrap_or(0) + 1, source.place.as_ref());
        self.latest = Some(RecordedStep::new(Some(number), at, text, place));
        self.is_running = true;
        number
    }

    /// Ends the step that is running, if there is one.
    pub fn end(&mut self, at: Instant, tracks: &mut Tracks) {
        if let (true, Some(step)) = (std::mem::take(&mut self.is_running), &mut self.latest) {
            (step.began, step.ended) = (step.began.min(at.0), at.0);
            tracks.push_json(self.track, at, &[], step);
        }
    }
}
