//! Holds emulated time back to the wall clock.

use std::time::{Duration, Instant as WallClock};

use avrig_engine::bench::Bench;
use avrig_sim::Instant;

/// The most lost time that is made up for. After a longer stall the chip would race, and its
/// time-outs would run out before a program on the host could answer.
const MAX_LAG: Duration = Duration::from_millis(50);
/// The least lead that is worth a sleep.
const MIN_LEAD: Duration = Duration::from_micros(500);

/// The real time at which emulated time began, as if the host had never stalled.
pub(crate) struct Pace(WallClock);

impl Pace {
    /// Makes the present the start of emulated time.
    pub fn start() -> Self {
        Self(WallClock::now())
    }

    /// Sleeps until the wall clock has caught up with the bench.
    pub fn wait_for(&mut self, bench: &Bench) {
        let due = self.0 + bench.clock().duration(bench.now() - Instant::ZERO);
        let now = WallClock::now();
        self.0 += (now - due).saturating_sub(MAX_LAG);
        if due - now >= MIN_LEAD {
            std::thread::sleep(due - now);
        }
    }
}
