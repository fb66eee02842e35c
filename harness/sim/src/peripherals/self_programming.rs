//! Datasheet, "Boot Loader Support": the register SPMCSR. simavr's own module still does what SPM
//! and LPM are asked, but it clears the request from a timer that cannot be saved.

use super::{Io, Peripheral, Subscriptions};
use crate::device::Device;
use crate::raw::Core;
use crate::time::{Instant, Span};

const SPMCSR: u16 = 0x57;
const INTERRUPT_ENABLE: u8 = 1 << 7;
const BUSY: u8 = 1 << 6;
const ENABLE: u8 = 1 << 0;
/// The number of the bit SIGRD.
pub(super) const READ_SIGNATURE: u8 = 5;
/// Four cycles, from the end of the one in which the request is made.
const WINDOW: Span = Span(5);

#[derive(Clone)]
pub(super) struct SelfProgramming {
    vector: u8,
    expires: Instant,
}

impl SelfProgramming {
    pub fn new(device: &Device) -> Self {
        Self {
            vector: device.vector("SPM_READY").unwrap_or_default(),
            expires: Instant::NEVER,
        }
    }
}

impl Peripheral for SelfProgramming {
    fn subscribe(&self, subscriptions: &mut Subscriptions) {
        subscriptions.write(SPMCSR);
    }

    fn reset(&mut self, io: &mut Io<'_>) {
        self.write(io, SPMCSR, 0);
    }

    fn write(&mut self, io: &mut Io<'_>, _: u16, value: u8) {
        let is_request = value & ENABLE != 0;
        self.expires = if is_request {
            io.now + WINDOW
        } else {
            Instant::NEVER
        };
        io.core.set(SPMCSR, value & !BUSY);
        io.hold_request(self.vector, !is_request);
    }

    fn next_event(&self, _: &Core) -> Instant {
        self.expires
    }

    fn run_event(&mut self, io: &mut Io<'_>) {
        self.write(io, SPMCSR, io.core.get(SPMCSR) & INTERRUPT_ENABLE);
    }
}
