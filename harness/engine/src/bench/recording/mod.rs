//! Records every change in a run, for the HTML report: steps, drawings, pins, and the bytes on ports
//! and buses.
//!
//! A recorder only reads. It keeps no history alive and ends no step, so checks judge as they would
//! without it.

mod drawings;
mod i2c;
mod pins;
mod ports;
mod spi;
mod steps;
mod track;

use avrig_config::diagnostic::Place;
use avrig_config::yaml::Node;
use avrig_parts::stage::{RenderState, Stage};
use avrig_sim::{Chip, Instant, PinSet, Span};

use self::drawings::Drawings;
use self::i2c::I2cDecoder;
use self::pins::Pins;
use self::ports::Ports;
use self::spi::SpiDecoder;
pub use self::steps::RecordedStep;
use self::steps::Steps;
use self::track::TrackId;
pub use self::track::{Block, Subject, Track, TrackKind, Tracks};
use super::Bench;

/// The changes in one run from power-on, within a limit on their size.
pub struct Recording {
    /// The parts that are drawn.
    pub stage: Stage,
    /// How each of them looks until its track says otherwise.
    pub first_frame: Vec<RenderState>,
    /// The changes.
    pub tracks: Tracks,
    /// How far the bench ran. After a missed deadline, that is well past the failure.
    pub end: Instant,
    /// When the run failed, if it did so at any one instant.
    pub failed_at: Option<Instant>,
    /// The step or the `never` entry that failed.
    pub failed_step: Option<RecordedStep>,
}

/// What a recording needs to know of the failure that a run ended with.
pub enum Blame<'a> {
    /// The `never` entry at this place held at this instant.
    Never(Instant, Option<&'a Place>),
    /// A step failed at this instant.
    Step(Instant),
    /// The run was given up, with no verdict on the firmware.
    Error,
}

/// A recording that is being made.
pub struct Recorder {
    stage: Stage,
    first_frame: Vec<RenderState>,
    tracks: Tracks,
    steps: Steps,
    events: TrackId,
    drawings: Drawings,
    ports: Ports,
    i2c: Vec<I2cDecoder>,
    spi: Vec<SpiDecoder>,
    pins: Pins,
    /// The pins that have changed at the bench's instant.
    changed: PinSet,
    /// The failures past which the run went on, each with its step.
    failures: Vec<(Instant, Option<RecordedStep>)>,
}

impl Recorder {
    pub(crate) fn end_step(&mut self, at: Instant) {
        self.steps.end(at, &mut self.tracks);
    }

    /// Notes pins that have just changed. They are recorded once the bench leaves this instant.
    #[inline(never)]
    pub(super) fn note_changes(&mut self, pins: PinSet, chip: &Chip) {
        self.changed = self.changed.union(pins);
        for bus in &mut self.spi {
            bus.note_mode(pins, chip);
        }
    }

    pub(super) fn record_event(&mut self, at: Instant, what: &str) {
        self.tracks.push_json(self.events, at, &[], &what);
    }
}

impl Bench {
    /// Starts a recording at power-on. It keeps at most `max_bytes`, and twice that while it is made.
    pub fn start_recording(&mut self, max_bytes: usize) {
        let (rig, mut tracks) = (&self.rig, Tracks::new(max_bytes));
        let stage = Stage::of(&self.parts);
        let first_frame = stage.draw(&self.parts, Instant::ZERO);
        self.recorders.recording = Some(Box::new(Recorder {
            steps: Steps::new(&mut tracks),
            events: tracks.add(TrackKind::Events, "inputs", "and resets"),
            drawings: Drawings::new(&stage, &first_frame, self.view(), &mut tracks),
            ports: Ports::new(rig, &mut tracks),
            i2c: I2cDecoder::all(rig, &mut tracks),
            spi: SpiDecoder::all(rig, &mut tracks),
            pins: Pins::new(rig, &mut tracks),
            changed: PinSet::ALL,
            failures: Vec::new(),
            stage,
            first_frame,
            tracks,
        }));
        self.parts.note_reactions();
    }

    /// Returns the pins at whose edges the chip must stop for the recording: the clock of its SPI.
    pub(super) fn pins_that_recording_awaits(&self) -> PinSet {
        let pins = self.image.device().spi_pins();
        let pins = pins.filter(|_| self.recorders.recording.is_some());
        pins.map_or(PinSet::NONE, |[_, clock]| clock.into())
    }

    /// Records what changed at the bench's instant. Nothing more may happen before `next`.
    #[inline(never)]
    pub(super) fn record_instant(&mut self, next: Instant) {
        let (at, clock, board) = (self.now, self.clock(), &mut self.board);
        let Some(recorder) = self.recorders.recording.as_deref_mut() else {
            return;
        };
        let (changed, tracks) = (std::mem::take(&mut recorder.changed), &mut recorder.tracks);
        recorder.pins.record(changed, at, &board.nets, tracks);
        for bus in &mut recorder.i2c {
            bus.follow(changed, at, &board.nets, tracks);
        }
        for bus in &mut recorder.spi {
            bus.follow(changed, at, &board.nets, tracks);
        }
        let known = (at, next - Span::CYCLE);
        (recorder.drawings).catch_up(&mut board.parts, known, clock, tracks);
    }

    /// Notes that the step which is written as `source`, and shown as `text`, begins at `at`.
    ///
    /// The parts are drawn first, since an input can come in the very cycle in which a check saw them.
    pub(crate) fn record_step(&mut self, at: Instant, source: &Node, text: String) {
        let (now, clock) = (self.now, self.clock());
        if let Some(recorder) = self.recorders.recording.as_deref_mut() {
            let (drawings, tracks) = (&mut recorder.drawings, &mut recorder.tracks);
            drawings.catch_up(&mut self.board.parts, (now, now), clock, tracks);
            drawings.latest_step = (now, recorder.steps.begin(at, source, text));
        }
    }

    /// Records a byte from the firmware, which has arrived now.
    pub(super) fn record_output(&mut self, port: usize, byte: u8) {
        if self.recorders.recording.is_none() {
            return;
        }
        let frame = (self.now, self.output_frame_time(port));
        if let Some(recorder) = self.recorders.recording.as_deref_mut() {
            (recorder.ports).output(port, frame, byte, &mut recorder.tracks);
        }
    }

    /// Records data for the firmware, whose frame began at `began` and ends now.
    pub(crate) fn record_input(&mut self, port: usize, began: Instant, data: u16) {
        let frame = (self.now, self.now - began);
        if let Some(recorder) = self.recorders.recording.as_deref_mut() {
            (recorder.ports).input(port, frame, data, &mut recorder.tracks);
        }
    }

    /// Notes that the present step has failed at `at`, though the run goes on.
    pub(crate) fn record_failure(&mut self, at: Instant) {
        if let Some(recorder) = &mut self.recorders.recording {
            recorder.tracks.focus_on(at);
            recorder.failures.push((at, recorder.steps.latest.clone()));
        }
    }

    /// Ends the recording, if one is being made. `blame` describes the run's failure, if it has one.
    pub fn finish_recording(&mut self, blame: Option<Blame<'_>>) -> Option<Recording> {
        self.record_instant(self.unknown_from());
        let mut recorder = self.recorders.recording.take()?;
        (recorder.drawings).review(self.view(), true, &mut recorder.tracks);

        let (end, latest) = (self.now, recorder.steps.latest.clone());
        let (failed_at, failed_step) = match blame {
            None => (None, None),
            Some(Blame::Error) => (None, latest.filter(|_| recorder.steps.is_running)),
            Some(Blame::Never(at, place)) => (Some(at), Some(RecordedStep::of_never(place, at))),
            Some(Blame::Step(at)) => {
                let earlier = recorder.failures.iter().rfind(|failure| failure.0 == at);
                (Some(at), earlier.map_or(latest, |found| found.1.clone()))
            }
        };
        let stopped = failed_at.unwrap_or(end);
        recorder.end_step(stopped);
        let foci = failed_at.map_or(vec![Instant::ZERO, end], |at| vec![at]);
        recorder.tracks.close(end, foci);
        Some(Recording {
            stage: recorder.stage,
            first_frame: recorder.first_frame,
            tracks: recorder.tracks,
            end,
            failed_at,
            failed_step: failed_step.map(|step| RecordedStep {
                began: step.began.min(stopped.0),
                ended: stopped.0,
                ..step
            }),
        })
    }
}
