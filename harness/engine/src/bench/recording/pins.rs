//! Records the level of every pin.

use avrig_parts::nets::{Nets, Terminal};
use avrig_sim::{Instant, Level, Pin, PinSet};

use super::track::{TrackId, TrackKind, Tracks};
use crate::bench::waveforms::signal_names;
use crate::rig::Rig;

/// Follows the pins that the waveforms of `--vcd` have.
pub(super) struct Pins {
    /// The track of each pin, and the code of its latest level.
    pins: [Option<(TrackId, u64)>; Pin::COUNT],
}

impl Pins {
    pub fn new(rig: &Rig, tracks: &mut Tracks) -> Self {
        let mut pins = [None; Pin::COUNT];
        for (pin, signal) in signal_names(rig) {
            let name = rig.target.short_name_of(pin);
            let detail = if signal == name { "" } else { &signal };
            let track = tracks.add(TrackKind::Pin, &name, detail);
            pins[pin.index()] = Some((track, code(Level::Floating)));
        }
        Self { pins }
    }

    /// Records the levels at which these pins have settled at `at`.
    pub fn record(&mut self, changed: PinSet, at: Instant, nets: &Nets, tracks: &mut Tracks) {
        for pin in changed {
            let code = code(nets.signal(Terminal::Pin(pin)).level);
            if let Some((track, latest)) = &mut self.pins[pin.index()]
                && std::mem::replace(latest, code) != code
            {
                tracks.push(*track, at, &[code]);
            }
        }
    }
}

/// Encodes a level as [`TrackKind::Pin`] says.
fn code(level: Level) -> u64 {
    let logic = level.logic().map_or(3, u64::from);
    match level {
        Level::Floating => 2,
        Level::LOW | Level::HIGH => logic,
        Level::Share(share) => {
            let percent = (f64::from(share) * 100.0 / f64::from(Level::FULL_SHARE)).round();
            logic + 4 * (percent as u64 + 1)
        }
    }
}
