//! Shares the report's room among the recordings, and converts each for the page.

use std::collections::HashMap;

use avrig_config::text::display_path;
use avrig_engine::bench::recording::{Block, Recording};
use avrig_engine::verdict::{Run, Status, Verdict};

use crate::page::report::{RigData, TimelineData};

/// The room for all recordings together. In Base64 it takes a third more.
const TOTAL_BYTES: usize = 6 << 20;
/// The part of that room which failures leave to the scenarios that passed.
const RESERVED_FOR_PASSES: usize = TOTAL_BYTES / 8;
/// The most for the recording of one failure, and of one scenario that passed.
const MAX_FAILURE_BYTES: usize = 3 << 19;
const MAX_PASS_BYTES: usize = 3 << 17;
/// The most that all recordings may hold in memory until it is known which scenarios fail.
const MAX_HELD_BYTES: usize = 256 << 20;

/// Returns the size limit of each recording while a suite of so many scenarios runs.
pub(crate) fn bytes_per_recording(scenarios: usize) -> usize {
    (MAX_HELD_BYTES / scenarios.max(1)).min(MAX_FAILURE_BYTES)
}

/// Converts the recordings of one report.
pub(super) struct Timelines<'a> {
    room_of_failure: usize,
    room_of_pass: usize,
    pub rigs: Vec<RigData<'a>>,
    /// The index of each rig, by its JSON.
    rig_indices: HashMap<String, usize>,
}

impl<'a> Timelines<'a> {
    /// Shares out the room. Failures take what they need first.
    pub fn new(verdicts: &[Verdict]) -> Self {
        let needs = |has_passed: bool, most: usize| -> Vec<usize> {
            let alike =
                (verdicts.iter()).filter(|one| (one.status() == Status::Passed) == has_passed);
            let recordings = alike.filter_map(|verdict| verdict.run.as_ref()?.recording.as_ref());
            recordings.map(|one| one.tracks.bytes().min(most)).collect()
        };
        let (failures, passes) = (needs(false, MAX_FAILURE_BYTES), needs(true, MAX_PASS_BYTES));
        let reserved = RESERVED_FOR_PASSES.min(passes.iter().sum());
        let room_of_failure = fair_share(&failures, TOTAL_BYTES - reserved);
        let taken: usize = failures.iter().map(|&need| need.min(room_of_failure)).sum();
        Self {
            room_of_failure,
            room_of_pass: fair_share(&passes, TOTAL_BYTES - taken),
            rigs: Vec::new(),
            rig_indices: HashMap::new(),
        }
    }

    /// Converts a verdict's recording, if it has one.
    pub fn convert(&mut self, verdict: &'a Verdict) -> Option<TimelineData<'a>> {
        let run = verdict.run.as_ref()?;
        let recording = run.recording.as_deref()?;
        let room = match verdict.status() {
            Status::Passed => self.room_of_pass,
            _ => self.room_of_failure,
        };
        let encode = |Block { span, deflated, .. }| {
            let bytes = data_encoding::BASE64.encode(&deflated);
            (span.start.0, span.end.0, bytes)
        };
        let tracks = (recording.tracks.within(room).enumerate())
            .filter(|(_, (track, _))| !track.is_unused())
            .map(|(index, (_, blocks))| (index, blocks.into_iter().map(encode).collect()));
        let replay = run.replay.as_deref().filter(|_| run.is_recording_of_replay);
        Some(TimelineData {
            rig: self.index_of_rig(recording, run),
            tracks: tracks.collect(),
            end: recording.end.0,
            failed_at: recording.failed_at.map(|at| at.0),
            failed_step: recording.failed_step.as_ref(),
            replay: replay.map(display_path),
        })
    }

    fn index_of_rig(&mut self, recording: &'a Recording, run: &Run) -> usize {
        let rig = RigData {
            hertz: run.clock.hertz(),
            stage: &recording.stage,
            first_frame: &recording.first_frame,
            subjects: recording.tracks.subjects().collect(),
        };
        *self
            .rig_indices
            .entry(super::json(&rig))
            .or_insert_with(|| {
                self.rigs.push(rig);
                self.rigs.len() - 1
            })
    }
}

/// Returns the most that any one may take if all must fit into `room`. What a modest one leaves goes
/// to the others.
fn fair_share(needs: &[usize], mut room: usize) -> usize {
    let mut needs = needs.to_vec();
    needs.sort_unstable();
    for (index, &need) in needs.iter().enumerate() {
        let share = room / (needs.len() - index);
        if need > share {
            return share;
        }
        room -= need;
    }
    needs.pop().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::fair_share;

    #[test]
    fn what_a_small_recording_leaves_goes_to_the_large_ones() {
        assert_eq!(fair_share(&[500, 10, 70], 100), 45);
        assert_eq!(fair_share(&[30, 10], 100), 30);
        assert_eq!(fair_share(&[], 100), 0);
    }
}
