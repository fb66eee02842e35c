//! Reads standard input for the firmware's serial port.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};

/// The real time that the program on standard input gets to write more. Emulated time stands still
/// meanwhile, so piped input arrives at the same cycles in every run.
const INPUT_TIMEOUT: Duration = Duration::from_millis(200);

/// How long to wait for a byte.
#[derive(Clone, Copy)]
pub(super) enum Wait {
    /// The run is in real time.
    Never,
    Briefly,
    /// Nothing else could happen anyway.
    Forever,
}

/// Standard input, which is left alone until the firmware switches its receiver on.
#[derive(Default)]
pub(super) struct Input {
    chunks: Option<Receiver<Vec<u8>>>,
    bytes: VecDeque<u8>,
    ended: bool,
    /// Whether the last wait for input brought nothing.
    timed_out: bool,
}

impl Input {
    /// Returns the next byte, if one comes in time.
    pub fn next(&mut self, wait: Wait) -> Option<u8> {
        if self.bytes.is_empty() && !self.ended {
            let chunks = self.chunks.get_or_insert_with(read_standard_input);
            let received = match (wait, self.timed_out) {
                (Wait::Forever, _) => chunks.recv().map_err(RecvTimeoutError::from),
                (Wait::Never, _) | (Wait::Briefly, true) => chunks.recv_timeout(Duration::ZERO),
                (Wait::Briefly, false) => chunks.recv_timeout(INPUT_TIMEOUT),
            };
            self.ended = received == Err(RecvTimeoutError::Disconnected);
            self.timed_out = received.is_err();
            self.bytes.extend(received.unwrap_or_default());
        }
        self.bytes.pop_front()
    }
}

/// Starts a thread that reads standard input, and returns the channel of what it reads.
fn read_standard_input() -> Receiver<Vec<u8>> {
    let (sender, chunks) = crossbeam_channel::bounded(1);
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            if sender.send(buffer[..count].to_vec()).is_err() {
                break;
            }
        }
    });
    chunks
}
