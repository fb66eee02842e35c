//! Decodes SPI from the levels of its lines.
//!
//! While the chip's SPI is on, its mode and its order of bits apply to its pins. Otherwise bits are
//! taken as the parts take them: at a rising clock, and the highest first.

use avrig_parts::nets::{Nets, Terminal};
use avrig_sim::{Chip, Instant, Pin, PinSet, SpiMode};

use super::track::{TrackId, TrackKind, Tracks};
use crate::rig::Rig;

/// The keys under which parts have their clock, their data lines, and the line that frames their bytes.
const CLOCK_KEYS: [&str; 3] = ["sck", "clk", "clock"];
const MOSI_KEYS: [&str; 3] = ["mosi", "din", "data"];
const SELECT_KEYS: [&str; 2] = ["cs", "latch"];

/// Follows the lines that share one clock.
pub(super) struct SpiDecoder {
    clock: Pin,
    /// Each data line with its track and the bits of its present byte. A bit that was not driven
    /// spoils the byte.
    lines: Vec<(Pin, TrackId, Option<u8>)>,
    selects: PinSet,
    is_chips_own: bool,
    /// The mode of the chip's SPI at the clock's latest edge, if it was on.
    chips_mode: Option<SpiMode>,
    has_parts: bool,
    level: Option<bool>,
    /// The number of bits of the present byte, and when its first clock pulse began.
    count: u8,
    began: Option<Instant>,
}

impl SpiDecoder {
    /// Makes a decoder for the chip's SPI, and for any other clock that a part takes bytes by.
    pub fn all(rig: &Rig, tracks: &mut Tracks) -> Vec<Self> {
        let (device, mut all) = (rig.target.device, Vec::new());
        if let Some([mosi, sck]) = device.spi_pins() {
            let own = all.push_mut(Self::new(sck, true));
            own.add_lines([Some(mosi), device.spi_miso()], rig, tracks);
        }
        for legs in (0..rig.parts.len()).map(|index| rig.parts.legs(index)) {
            let leg = |keys: &[&str]| Some(legs.iter().find(|leg| keys.contains(&leg.0))?.1);
            let (Some(clock), Some(mosi)) = (leg(&CLOCK_KEYS), leg(&MOSI_KEYS)) else {
                continue;
            };
            // A `data` leg with no latch is an output, as on a 74HC165.
            let select = leg(&SELECT_KEYS);
            if select.is_none() && leg(&["data"]).is_some() {
                continue;
            }
            let decoder = match all.iter().position(|known| known.clock == clock) {
                Some(index) => &mut all[index],
                None => all.push_mut(Self::new(clock, false)),
            };
            decoder.add_lines([Some(mosi), leg(&["miso"])], rig, tracks);
            decoder.selects = decoder.selects.union(select.into_iter().collect());
            decoder.has_parts = true;
        }
        all
    }

    fn new(clock: Pin, is_chips_own: bool) -> Self {
        Self {
            clock,
            lines: Vec::new(),
            selects: PinSet::NONE,
            is_chips_own,
            chips_mode: None,
            has_parts: false,
            level: None,
            count: 0,
            began: None,
        }
    }

    fn add_lines(&mut self, pins: [Option<Pin>; 2], rig: &Rig, tracks: &mut Tracks) {
        for (name, pin) in ["SPI MOSI", "SPI MISO"].into_iter().zip(pins) {
            if let Some(pin) = pin.filter(|&pin| self.lines.iter().all(|line| line.0 != pin)) {
                let pins = [pin, self.clock].map(|pin| rig.target.short_name_of(pin));
                let track = tracks.add(TrackKind::Spi, name, &pins.join(", "));
                self.lines.push((pin, track, None));
            }
        }
    }

    /// Reads the chip's mode if its SCK has just changed. The chip must not have run on since.
    pub fn note_mode(&mut self, changed: PinSet, chip: &Chip) {
        if self.is_chips_own && changed.contains(self.clock) {
            self.chips_mode = chip.spi_mode();
        }
    }

    /// Takes the levels at which the pins have settled at `at`.
    pub fn follow(&mut self, changed: PinSet, at: Instant, nets: &Nets, tracks: &mut Tracks) {
        if changed.contains(self.clock) {
            let level = nets.signal(Terminal::Pin(self.clock)).level.logic();
            let mode = self.chips_mode.or(self.has_parts.then(SpiMode::default));
            match (std::mem::replace(&mut self.level, level), level, mode) {
                (Some(before), Some(high), Some(mode)) if before != high => {
                    self.clock_edge(high != mode.idles_high, mode, at, nets, tracks);
                }
                (Some(_), Some(_), Some(_)) => {}
                _ => (self.count, self.began) = (0, None),
            }
        }
        if changed.intersects(self.selects) {
            (self.count, self.began) = (0, None);
        }
    }

    fn clock_edge(
        &mut self,
        is_leading: bool,
        mode: SpiMode,
        at: Instant,
        nets: &Nets,
        tracks: &mut Tracks,
    ) {
        // A change of mode moves the clock to its new idle level, which is no bit.
        self.began = self.began.or(is_leading.then_some(at));
        let Some(began) = (self.began).filter(|_| is_leading != mode.samples_on_trailing_edge)
        else {
            return;
        };
        let place = match mode.is_lowest_bit_first {
            true => self.count,
            false => 7 - self.count,
        };
        for (pin, track, byte) in &mut self.lines {
            let bit = nets.signal(Terminal::Pin(*pin)).level.logic();
            let earlier = if self.count == 0 { Some(0) } else { *byte };
            *byte = (earlier.zip(bit)).map(|(byte, bit)| byte | u8::from(bit) << place);
            if let (7, Some(byte)) = (self.count, *byte) {
                tracks.push(*track, at, &[(at - began).0, byte.into()]);
            }
        }
        self.count = (self.count + 1) % 8;
        self.began = self.began.filter(|_| self.count > 0);
    }
}
