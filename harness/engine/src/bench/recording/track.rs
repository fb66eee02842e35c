//! Stores the changes of one subject in compressed blocks, and chooses which blocks fit a given room.
//!
//! An entry is the cycles since the entry before it in its block, and then its fields. A number is
//! unsigned LEB128. A text is JSON, after its length in bytes. [`TrackKind`] lists each kind's fields.

use std::ops::Range;
use std::sync::Arc;

use avrig_sim::Instant;
use serde::Serialize;

/// The size of its entries from which a block is closed.
const BLOCK_BYTES: usize = 8 << 10;
/// The size in a report of a block's two instants and its punctuation.
const BLOCK_OVERHEAD: usize = 32;
const COMPRESSION_LEVEL: u8 = 4;
/// The most that the entries of one recording may take when a browser has inflated them.
const MAX_INFLATED_BYTES: usize = 16 << 20;
/// The ratio of compression beyond which a block gets no more credit when room is shared out.
const MAX_CREDITED_RATIO: usize = 8;
/// How many times as much room as a pin any other track may take.
const PIN_HANDICAP: usize = 16;
/// How many times as much time is kept before an instant of interest as after it.
const HINDSIGHT: u64 = 4;

/// What the entries of a track stand for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum TrackKind {
    /// A text: the `RecordedStep` that ended.
    Steps,
    /// A text: an input or a reset, in words.
    Events,
    /// A number and a text: the step that began in this cycle before the change, or 0, and the widgets of
    /// a part. The tracks of this kind are in the order of the stage.
    Part,
    /// A number: 0 for low, 1 for high, 2 for floating or 3 for neither. Between the rails, four times one
    /// more than the percentage of the supply is added.
    Pin,
    /// Two numbers: the length of a frame that the firmware has sent, and its byte.
    SerialOut,
    /// Two numbers: the length of a frame that was sent to the firmware, and its data.
    SerialIn,
    /// Two numbers: a length, and a byte with the flags 0x100 for an address and 0x200 for no
    /// acknowledgement. A start is 0x400 and a stop is 0x800.
    I2c,
    /// Two numbers: a length, and a byte on one data line.
    Spi,
}

/// What a track follows.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Subject {
    /// What its entries stand for.
    pub kind: TrackKind,
    /// Its name, as a scenario would write it.
    pub name: String,
    /// What a pin is wired to, or the pins of a bus. It may be empty.
    pub detail: String,
}

/// The entries of a track over a stretch of time.
#[derive(Clone)]
pub struct Block {
    /// The time of which it tells. Time that no block of a track covers was not kept.
    pub span: Range<Instant>,
    /// The entries, as a raw DEFLATE stream.
    pub deflated: Arc<[u8]>,
    inflated_bytes: usize,
}

impl Block {
    fn bytes(&self) -> usize {
        self.deflated.len() + BLOCK_OVERHEAD
    }

    fn distance_from(&self, focus: Instant) -> u64 {
        (focus - self.span.end).0 + (self.span.start - focus).0 * HINDSIGHT
    }
}

/// The changes of one subject.
pub struct Track {
    subject: Subject,
    /// The closed blocks that were kept, oldest first.
    blocks: Vec<Block>,
    open: Vec<u8>,
    opened_at: Instant,
    /// The instant of the latest entry, if there has been one.
    latest: Option<Instant>,
}

impl Track {
    /// Returns whether nothing ever happened to its subject.
    pub fn is_unused(&self) -> bool {
        self.latest.is_none()
    }

    /// Closes the open block, and returns its size.
    fn close_block(&mut self, end: Instant) -> usize {
        let entries = std::mem::take(&mut self.open);
        let block = Block {
            span: std::mem::replace(&mut self.opened_at, end)..end,
            deflated: miniz_oxide::deflate::compress_to_vec(&entries, COMPRESSION_LEVEL).into(),
            inflated_bytes: entries.len(),
        };
        self.blocks.push_mut(block).bytes()
    }

    fn write_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.open.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.open.push(number as u8);
    }
}

/// The place of a track among its [`Tracks`].
#[derive(Clone, Copy)]
pub(super) struct TrackId(usize);

/// All tracks of a recording, which share a limit on their size.
pub struct Tracks {
    tracks: Vec<Track>,
    /// The size of all closed blocks.
    bytes: usize,
    max_bytes: usize,
    /// The instants of interest. The blocks that lie furthest from any of them are dropped first.
    foci: Vec<Instant>,
}

impl Tracks {
    pub(super) fn new(max_bytes: usize) -> Self {
        Self {
            tracks: Vec::new(),
            bytes: 0,
            max_bytes,
            foci: vec![Instant::ZERO],
        }
    }

    pub(super) fn add(&mut self, kind: TrackKind, name: &str, detail: &str) -> TrackId {
        let (name, detail) = (name.to_owned(), detail.to_owned());
        self.tracks.push(Track {
            subject: Subject { kind, name, detail },
            blocks: Vec::new(),
            open: Vec::new(),
            opened_at: Instant::ZERO,
            latest: None,
        });
        TrackId(self.tracks.len() - 1)
    }

    /// Adds an entry of numbers.
    pub(super) fn push(&mut self, id: TrackId, at: Instant, numbers: &[u64]) {
        let at = at.max(self.tracks[id.0].latest.unwrap_or_default());
        if self.tracks[id.0].open.len() >= BLOCK_BYTES {
            self.bytes += self.tracks[id.0].close_block(at);
            if self.bytes > self.max_bytes * 2 {
                self.trim(&[&self.foci[..], &[at]].concat());
            }
        }
        let track = &mut self.tracks[id.0];
        let before = track.latest.replace(at).filter(|_| !track.open.is_empty());
        track.write_number((at - before.unwrap_or_default()).0);
        (numbers.iter()).for_each(|&number| track.write_number(number));
    }

    /// Adds an entry of numbers and then one text.
    pub(super) fn push_json(
        &mut self,
        id: TrackId,
        at: Instant,
        numbers: &[u64],
        value: &impl Serialize,
    ) {
        let text = serde_json::to_vec(value).expect("it holds only strings, numbers and lists");
        self.push(id, at, &[numbers, &[text.len() as u64]].concat());
        self.tracks[id.0].open.extend(text);
    }

    /// Keeps the time around a failure at `at` in place of the start, however long the run goes on.
    pub(super) fn focus_on(&mut self, at: Instant) {
        self.foci.retain(|&focus| focus != Instant::ZERO);
        self.foci.push(at);
    }

    /// Closes all tracks at `end`. From now on, only the time around `foci` is of interest.
    pub(super) fn close(&mut self, end: Instant, foci: Vec<Instant>) {
        for track in self.tracks.iter_mut().filter(|track| !track.is_unused()) {
            track.close_block(end);
        }
        self.trim(&foci);
        self.foci = foci;
    }

    fn trim(&mut self, foci: &[Instant]) {
        let kept = self.choose(self.max_bytes, foci);
        self.bytes = kept.iter().flatten().map(Block::bytes).sum();
        for (track, blocks) in self.tracks.iter_mut().zip(kept) {
            track.blocks = blocks;
        }
    }

    /// Returns the blocks of each track that fit into `room`.
    ///
    /// The tracks take turns, so that a quiet one stays whole beside a busy one.
    fn choose(&self, room: usize, foci: &[Instant]) -> Vec<Vec<Block>> {
        let mut turns = Vec::new();
        for (index, track) in self.tracks.iter().enumerate() {
            let mut blocks: Vec<(usize, &Block)> = track.blocks.iter().enumerate().collect();
            blocks.sort_by_key(|(_, block)| foci.iter().map(|&at| block.distance_from(at)).min());
            let handicap = match track.subject.kind {
                TrackKind::Pin => PIN_HANDICAP,
                _ => 1,
            };
            let mut taken = 0;
            for (rank, (place, block)) in blocks.into_iter().enumerate() {
                taken += handicap * (block.bytes()).max(block.inflated_bytes / MAX_CREDITED_RATIO);
                // Every track gets its nearest block before any gets a second.
                turns.push((rank > 0, taken, index, place));
            }
        }
        turns.sort_unstable();

        let (mut bytes, mut inflated_bytes) = (0, 0);
        let mut is_full = vec![false; self.tracks.len()];
        let mut chosen = Vec::new();
        for (_, _, index, place) in turns {
            let block = &self.tracks[index].blocks[place];
            is_full[index] |= bytes + block.bytes() > room
                || inflated_bytes + block.inflated_bytes > MAX_INFLATED_BYTES;
            if !is_full[index] {
                bytes += block.bytes();
                inflated_bytes += block.inflated_bytes;
                chosen.push((index, place));
            }
        }
        chosen.sort_unstable();
        let mut kept = vec![Vec::new(); self.tracks.len()];
        for (index, place) in chosen {
            kept[index].push(self.tracks[index].blocks[place].clone());
        }
        kept
    }

    /// Returns what each track follows.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.tracks.iter().map(|track| &track.subject)
    }

    /// Returns the size of all that was kept.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns each track with those of its blocks that are kept if all must fit into `room`.
    pub fn within(&self, room: usize) -> impl Iterator<Item = (&Track, Vec<Block>)> {
        self.tracks.iter().zip(self.choose(room, &self.foci))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_track_keeps_the_time_before_a_failure_and_leaves_a_quiet_one_whole() {
        let (room, failure, end) = (64 << 10, Instant(200_000), Instant(1_000_000));
        let mut tracks = Tracks::new(room);
        let [busy, quiet] = ["a", "b"].map(|name| tracks.add(TrackKind::SerialOut, name, ""));
        let mut random = fastrand::Rng::with_seed(1);
        for at in (0..end.0).map(Instant) {
            tracks.push(busy, at, &[random.u64(..128)]);
            if at.0 % 100 == 0 {
                tracks.push(quiet, at, &[0]);
            }
            if at == failure {
                tracks.focus_on(failure);
            }
            assert!(tracks.bytes() <= 2 * room);
        }
        tracks.close(end, vec![failure]);
        assert!(tracks.bytes() <= room);

        let kept: Vec<_> = tracks.within(room).map(|(_, blocks)| blocks).collect();
        let covers = |track: usize, at| (kept[track].iter()).any(|one| one.span.contains(&at));
        // An entry takes about a byte, so 64 KiB reach beyond 20,000 of them.
        assert!((180_000..=failure.0).all(|at| covers(0, Instant(at))));
        assert!(!covers(0, Instant::ZERO));
        assert!((0..end.0).all(|at| covers(1, Instant(at))));
    }
}
