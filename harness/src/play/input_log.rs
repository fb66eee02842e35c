//! A log of the inputs since power-on, from which a scenario can be recorded.

use avrig_sim::Instant;

use super::input_queue::Input;

/// The most inputs that are logged, which bounds memory. It is enough for hours of play.
const MAX_INPUTS: usize = 100_000;

/// The inputs of a live bench, each with its time.
#[derive(Clone, Default)]
pub(super) struct InputLog {
    pub inputs: Vec<(Instant, Input)>,
    /// When and why it ended, if it has.
    pub ending: Option<(Instant, Ending)>,
}

/// The reason for which a log ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Full,
    /// The chip crashed, and no scenario gets past that.
    Crash,
}

impl InputLog {
    /// Logs an input, unless the log has ended.
    pub fn push(&mut self, at: Instant, input: Input) {
        if self.inputs.len() == MAX_INPUTS {
            self.end(at, Ending::Full);
        }
        if self.ending.is_none() {
            self.inputs.push((at, input));
        }
    }

    /// Keeps only so many bytes of the text that was sent at `at`.
    pub fn cut_send(&mut self, at: Instant, count: usize) {
        if let Some((_, Input::Send(_, bytes))) = self.inputs.last_mut().filter(|last| last.0 == at)
        {
            bytes.truncate(count);
            if count == 0 {
                self.inputs.pop();
            }
        }
    }

    /// Ends the log, unless it has ended before.
    pub fn end(&mut self, at: Instant, why: Ending) {
        self.ending.get_or_insert((at, why));
    }

    /// Drops what was logged from `at` on.
    pub fn rewind(&mut self, at: Instant) {
        self.inputs
            .truncate(self.inputs.partition_point(|input| input.0 < at));
        self.ending.take_if(|ending| ending.0 > at);
    }
}
