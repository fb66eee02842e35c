//! A log of the inputs and outputs since power-on, from which a scenario can be recorded.

use avrig_config::yaml::Node;
use avrig_parts::Parts;
use avrig_parts::builtin::Grid;
use avrig_sim::Instant;

/// The most events that are logged, which bounds memory. It is enough for hours of play.
const MAX_ENTRIES: usize = 200_000;

/// The inputs and outputs of a live bench, each with its time.
#[derive(Clone, Default)]
pub(super) struct EventLog {
    pub inputs: Vec<(Instant, InputEvent)>,
    pub outputs: Vec<(Instant, OutputEvent)>,
    /// The time from which nothing was logged, because the log was full or the chip had crashed.
    pub full_from: Option<Instant>,
}

/// Something that a person did to the bench.
#[derive(Clone)]
pub(super) enum InputEvent {
    Button {
        name: String,
        down: bool,
    },
    /// A step that takes no time.
    Step(Node),
    Send(Vec<u8>),
}

/// Something that the firmware was seen to do.
#[derive(Clone)]
pub(super) enum OutputEvent {
    /// The part with this index shows this value from now on.
    Picture(usize, String),
    /// Serial text up to a line end, or to a pause.
    Line(String),
    WatchdogReset,
}

impl EventLog {
    fn has_room(&mut self, at: Instant) -> bool {
        if self.inputs.len() + self.outputs.len() >= MAX_ENTRIES {
            self.full_from.get_or_insert(at);
        }
        self.full_from.is_none()
    }

    pub fn log_input(&mut self, at: Instant, input: InputEvent) {
        if self.has_room(at) {
            self.inputs.push((at, input));
        }
    }

    pub fn log_output(&mut self, at: Instant, output: OutputEvent) {
        if self.has_room(at) {
            self.outputs.push((at, output));
        }
    }

    /// Returns the numbers of inputs and outputs so far, for [`EventLog::rewind`].
    pub fn lengths(&self) -> (usize, usize) {
        (self.inputs.len(), self.outputs.len())
    }

    /// Drops the events that were logged since [`EventLog::lengths`] gave these numbers, at `now`.
    pub fn rewind(&mut self, (inputs, outputs): (usize, usize), now: Instant) {
        self.inputs.truncate(inputs);
        self.outputs.truncate(outputs);
        self.full_from.take_if(|from| *from >= now);
    }
}

/// Returns the indices of the parts whose pictures fit on a line of a scenario. A grid stands for
/// its LEDs.
pub(super) fn recordable_parts(parts: &Parts) -> Vec<usize> {
    let cells: Vec<usize> = parts
        .all::<Grid>()
        .flat_map(|grid| parts.get(grid).cells().iter().map(|cell| cell.index()))
        .collect();
    let is_short = |picture: String| picture.len() <= 200;
    let is_recordable = |&index: &usize| {
        let part = parts.part(index);
        !cells.contains(&index)
            && !parts.is_member(index)
            && part.as_expected(parts, Instant::ZERO).is_some()
            && part.picture(parts, Instant::ZERO).is_some_and(is_short)
    };
    (0..parts.len()).filter(is_recordable).collect()
}
