//! How a bench looked through a run, for the HTML report. It is thinned as it grows, the oldest most.

use std::collections::VecDeque;
use std::sync::Arc;

use avrig_parts::Parts;
use avrig_parts::stage::{self, RenderState, Stage};
use avrig_sim::{Instant, Span};

const MAX_STEPS: usize = 400;
const MAX_SERIAL: usize = 16 * 1024;
/// After so many samples with no event, nothing more changes.
const SAMPLES_TO_SETTLE: u64 = 4;

#[derive(Clone)]
pub struct Frame {
    pub at: Instant,
    pub render_states: Arc<[RenderState]>,
    /// Of its changes in the report.
    bytes: usize,
}

pub struct RecordedStep {
    pub began: Instant,
    pub ended: Option<Instant>,
    pub text: String,
}

pub struct Recording {
    pub stage: Stage,
    pub frames: Vec<Frame>,
    /// The latest, and how many came before them.
    pub steps: VecDeque<RecordedStep>,
    pub steps_dropped: u64,
    pub serial: VecDeque<(Instant, u8)>,
    pub was_thinned: bool,
    interval: Span,
    next_sample: Instant,
    bytes: usize,
    most_bytes: usize,
}

fn size(before: Option<&Frame>, render_states: &[RenderState]) -> usize {
    serde_json::to_string(&stage::changes(
        before.map_or(&[], |frame| &frame.render_states),
        render_states,
    ))
    .map_or(0, |text| text.len() + 12)
}

impl Recording {
    pub fn new(parts: &Parts, interval: Span, most_bytes: usize) -> Self {
        let mut recording = Self {
            stage: Stage::of(parts),
            frames: Vec::new(),
            steps: VecDeque::new(),
            steps_dropped: 0,
            serial: VecDeque::new(),
            was_thinned: false,
            interval,
            next_sample: Instant::ZERO,
            bytes: 0,
            most_bytes,
        };
        recording.catch_up(parts, Instant(1));
        recording
    }

    /// Nothing has happened to the parts since their last event, up to just before `now`.
    #[inline]
    pub(crate) fn catch_up(&mut self, parts: &Parts, now: Instant) {
        let mut samples = 0;
        while self.next_sample < now {
            if samples == SAMPLES_TO_SETTLE {
                self.next_sample +=
                    self.interval * (now - self.next_sample).0.div_ceil(self.interval.0);
                return;
            }
            self.sample(parts, self.next_sample);
            (self.next_sample, samples) = (self.next_sample + self.interval, samples + 1);
        }
    }

    pub fn sample(&mut self, parts: &Parts, at: Instant) {
        let render_states = self.stage.draw(parts, at);
        if self
            .frames
            .last()
            .is_none_or(|last| *last.render_states != *render_states)
        {
            let bytes = size(self.frames.last(), &render_states);
            self.frames.push(Frame {
                at,
                render_states: render_states.into(),
                bytes,
            });
            self.bytes += bytes;
        }
        if self.bytes > self.most_bytes && self.frames.len() > 8 {
            self.thin();
        }
    }

    /// Drops every other still of the older three quarters.
    fn thin(&mut self) {
        let (older, mut index) = (self.frames.len() * 3 / 4, 0..);
        self.frames.retain(|_| {
            index
                .next()
                .is_some_and(|index| index >= older || index % 2 == 0)
        });
        for index in 1..self.frames.len() {
            self.frames[index].bytes = size(
                Some(&self.frames[index - 1]),
                &self.frames[index].render_states,
            );
        }
        (self.bytes, self.was_thinned) = (self.frames.iter().map(|frame| frame.bytes).sum(), true);
    }

    /// Puts in the still of a failure, which may lie between two samples.
    pub fn insert(&mut self, at: Instant, render_states: Arc<[RenderState]>) {
        let place = self.frames.partition_point(|frame| frame.at <= at);
        self.frames.insert(
            place,
            Frame {
                at,
                render_states,
                bytes: 0,
            },
        );
    }

    pub(crate) fn begin_step(&mut self, began: Instant, mut text: String) {
        text.truncate(text.floor_char_boundary(120));
        if self.steps.len() >= MAX_STEPS.min(self.most_bytes / 400) {
            self.steps_dropped += u64::from(self.steps.pop_front().is_some());
        }
        self.steps.push_back(RecordedStep {
            began,
            ended: None,
            text,
        });
    }

    pub(crate) fn end_step(&mut self, ended: Instant) {
        self.steps
            .back_mut()
            .into_iter()
            .for_each(|step| step.ended = Some(ended));
    }

    pub(crate) fn record_serial(&mut self, at: Instant, byte: u8) {
        if self.serial.len() >= MAX_SERIAL.min(self.most_bytes / 16) {
            self.serial.pop_front();
        }
        self.serial.push_back((at, byte));
    }
}
