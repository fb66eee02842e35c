//! Decodes I2C from the levels of its two lines, whether the TWI or software drives them.

use avrig_parts::nets::{Nets, Terminal};
use avrig_sim::{Instant, Pin, PinSet};

use super::track::{TrackId, TrackKind, Tracks};
use crate::rig::Rig;

// These are the flags of `TrackKind::I2c`.
const ADDRESS: u64 = 0x100;
const NACK: u64 = 0x200;
const START: u64 = 0x400;
const STOP: u64 = 0x800;

/// Follows one I2C bus.
pub(super) struct I2cDecoder {
    /// SDA and SCL.
    pins: [Pin; 2],
    track: TrackId,
    levels: [Option<bool>; 2],
    phase: Phase,
    /// The bits of the present byte, their number, and when the first was sampled.
    bits: u64,
    count: u8,
    began: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    /// A start condition came at this instant. It is recorded only once an address has followed.
    Address(Instant),
    Data,
}

impl I2cDecoder {
    /// Makes a decoder for each bus that a part is on, and for the chip's own unless its pins have
    /// another use.
    pub fn all(rig: &Rig, tracks: &mut Tracks) -> Vec<Self> {
        let (mut buses, mut used) = (Vec::new(), PinSet::NONE);
        for index in (0..rig.parts.len()).filter(|&index| rig.parts.kind(index) != "resistor") {
            let legs = rig.parts.legs(index);
            let leg = |key| Some(legs.iter().find(|leg| leg.0 == key)?.1);
            let bus = leg("sda").zip(leg("scl")).map(<[Pin; 2]>::from);
            buses.extend(bus.filter(|bus| !buses.contains(bus)));
            used = used.union(legs.iter().map(|leg| leg.1).collect());
        }
        let own = rig.target.device.i2c_pins();
        buses.extend(own.filter(|pins| pins.iter().all(|&pin| !used.contains(pin))));
        let decoder = |pins: [Pin; 2]| {
            let names = pins.map(|pin| rig.target.short_name_of(pin));
            Self {
                pins,
                track: tracks.add(TrackKind::I2c, "I2C", &names.join(", ")),
                levels: [None; 2],
                phase: Phase::Idle,
                bits: 0,
                count: 0,
                began: Instant::ZERO,
            }
        };
        buses.into_iter().map(decoder).collect()
    }

    /// Takes the levels at which the pins have settled at `at`.
    pub fn follow(&mut self, changed: PinSet, at: Instant, nets: &Nets, tracks: &mut Tracks) {
        if !self.pins.iter().any(|&pin| changed.contains(pin)) {
            return;
        }
        let levels = (self.pins).map(|pin| nets.signal(Terminal::Pin(pin)).level.logic());
        match (std::mem::replace(&mut self.levels, levels), levels) {
            ([Some(true), Some(true)], [Some(false), Some(true)]) => {
                (self.phase, self.count) = (Phase::Address(at), 0);
            }
            ([Some(false), Some(true)], [Some(true), Some(true)]) => {
                if self.phase == Phase::Data {
                    tracks.push(self.track, at, &[0, STOP]);
                }
                self.phase = Phase::Idle;
            }
            ([_, Some(false)], [Some(bit), Some(true)]) if self.phase != Phase::Idle => {
                self.sample(bit, at, tracks);
            }
            (_, [None, _] | [_, None]) => self.phase = Phase::Idle,
            _ => {}
        }
    }

    fn sample(&mut self, bit: bool, at: Instant, tracks: &mut Tracks) {
        if self.count == 0 {
            (self.bits, self.began) = (0, at);
        }
        if self.count < 8 {
            (self.bits, self.count) = (self.bits << 1 | u64::from(bit), self.count + 1);
            return;
        }
        let mut word = self.bits | if bit { NACK } else { 0 };
        if let Phase::Address(started) = self.phase {
            tracks.push(self.track, started, &[0, START]);
            word |= ADDRESS;
        }
        tracks.push(self.track, at, &[(at - self.began).0, word]);
        (self.phase, self.count) = (Phase::Data, 0);
    }
}
