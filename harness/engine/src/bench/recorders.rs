//! Holds what follows a scenario's own bench: the waveforms, the recording and the debugger.

use avrig_sim::{Chip, Instant, Observer};

use super::Waveforms;
use super::recording::Recorder;

/// The attachments that follow only the main bench of a scenario, and not the runs of a search.
#[derive(Default)]
pub struct Recorders {
    /// The writer of the VCD file.
    pub waveforms: Option<Box<Waveforms>>,
    /// The recording for the HTML report.
    pub recording: Option<Box<Recorder>>,
    /// The debugger, which then runs the chip.
    pub debugger: Option<Box<dyn Debugger>>,
}

impl Recorders {
    /// Returns whether any of them needs every edge of every pin.
    #[inline]
    pub(super) fn follow_pins(&self) -> bool {
        self.waveforms.is_some() || self.recording.is_some()
    }
}

/// A debugger, which runs the chip on the bench's behalf and single-steps it where it must.
pub trait Debugger: Send {
    /// Runs the chip as [`Chip::run_observed`] does. It may halt on the way, while emulated time
    /// stands still.
    fn run(&mut self, chip: &mut Chip, deadline: Instant, observer: Option<&mut dyn Observer>);

    /// Tells the debugger that the program has ended with this status.
    fn finish(self: Box<Self>, status: u8);
}
