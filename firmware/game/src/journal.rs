//! The records in the EEPROM: a ring of slots, of which the newest valid one counts.
//!
//! A save takes the oldest slot. It erases that slot's version first and writes it last, so a slot
//! that a power cut left half written is never read, whatever its checksum. The layout is in
//! `docs/console.md`. Consoles in use hold this layout, so a change needs a new version number, and
//! version 1 must stay readable.

use crate::{Cell, Game, Records, Score, Side};

const VERSION: u8 = 1;
const ERASED: u8 = 0xFF;
/// The number of slots. They fit an Uno's 1 KB, and are fewer than half of the 256 sequence
/// numbers, so the newest can be found after those wrap.
const SLOTS: u8 = 50;
const SLOT_BYTES: u8 = 20;

const SEQUENCE: usize = 1;
const COUNTS: usize = 2;
const SIDES: usize = 12;
const MOVES: usize = 13;
const CHECKSUM: usize = 18;

const X_WON_LAST: u8 = 1;
const O_WON_LAST: u8 = 2;
const O_STARTED: u8 = 4;

type Slot = [u8; SLOT_BYTES as usize];

/// The journal, which finds the records in an EEPROM and lists the writes that save them.
#[derive(Clone, Debug)]
pub struct Journal {
    /// The records that the EEPROM holds once the save in progress is done.
    records: Records,
    /// The slot and the sequence number of the save in progress, or else of the next.
    slot: u8,
    sequence: u8,
    bytes: Slot,
    writes_left: u8,
}

impl Journal {
    /// Reads an EEPROM through `read`, which returns the byte at an address. With no valid slot the
    /// records are empty.
    pub fn open(mut read: impl FnMut(u16) -> u8) -> Self {
        let mut journal = Self {
            records: Records::default(),
            slot: 0,
            sequence: 0,
            bytes: Slot::default(),
            writes_left: 0,
        };
        let mut is_empty = true;
        for slot in 0..SLOTS {
            if read(address(slot, 0)) != VERSION {
                continue;
            }
            for (offset, byte) in (0..).zip(&mut journal.bytes) {
                *byte = read(address(slot, offset));
            }
            let sequence = journal.bytes[SEQUENCE];
            let is_newer = is_empty || sequence.wrapping_sub(journal.sequence).cast_signed() >= 0;
            if is_newer && let Some(records) = decode(&journal.bytes) {
                (journal.records, journal.slot, journal.sequence) = (records, slot, sequence);
                journal.advance();
                is_empty = false;
            }
        }
        journal
    }

    /// Returns the records last found or saved.
    pub const fn records(&self) -> &Records {
        &self.records
    }

    /// Begins to save `records`, if they differ from the last. This replaces a save in progress.
    #[inline(never)]
    pub fn save(&mut self, records: &Records) {
        if *records != self.records {
            self.records = *records;
            self.bytes = encode(records, self.sequence);
            self.writes_left = SLOT_BYTES + 1;
        }
    }

    /// Returns whether [`next_write`](Self::next_write) has more writes to give.
    pub const fn is_saving(&self) -> bool {
        self.writes_left > 0
    }

    /// Returns the next address and byte to write. The write before it must have finished.
    pub fn next_write(&mut self) -> Option<(u16, u8)> {
        let offset = self.writes_left.checked_sub(1)?;
        self.writes_left = offset;
        let write = match self.bytes.get(usize::from(offset)) {
            None => (address(self.slot, 0), ERASED),
            Some(&byte) => (address(self.slot, offset), byte),
        };
        if offset == 0 {
            self.advance();
        }
        Some(write)
    }

    fn advance(&mut self) {
        self.slot = (self.slot + 1) % SLOTS;
        self.sequence = self.sequence.wrapping_add(1);
    }
}

fn address(slot: u8, offset: u8) -> u16 {
    u16::from(slot) * u16::from(SLOT_BYTES) + u16::from(offset)
}

fn encode(records: &Records, sequence: u8) -> Slot {
    let mut bytes = Slot::default();
    (bytes[0], bytes[SEQUENCE]) = (VERSION, sequence);
    let Score { games, x, o, draws } = records.score;
    let (words, _) = bytes[COUNTS..SIDES].as_chunks_mut();
    for (word, count) in words.iter_mut().zip([games, x, o, draws, records.streak]) {
        *word = count.to_le_bytes();
    }
    bytes[SIDES] = match records.last_winner {
        None => 0,
        Some(Side::X) => X_WON_LAST,
        Some(Side::O) => O_WON_LAST,
    };
    if records.last_game.starter() == Side::O {
        bytes[SIDES] |= O_STARTED;
    }
    let pairs = records.last_game.moves().chunks(2);
    for (byte, pair) in bytes[MOVES..CHECKSUM].iter_mut().zip(pairs) {
        *byte = pair[0] << 4 | pair.get(1).unwrap_or(&0);
    }
    [bytes[CHECKSUM], bytes[CHECKSUM + 1]] = checksum(&bytes).to_le_bytes();
    bytes
}

#[inline(never)]
fn decode(bytes: &Slot) -> Option<Records> {
    let word = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    if word(CHECKSUM) != checksum(bytes) {
        return None;
    }
    let last_winner = match bytes[SIDES] & !O_STARTED {
        0 => None,
        X_WON_LAST => Some(Side::X),
        O_WON_LAST => Some(Side::O),
        _ => return None,
    };
    let mut last_game = Game::new(match bytes[SIDES] & O_STARTED {
        0 => Side::X,
        _ => Side::O,
    });
    for pair in &bytes[MOVES..CHECKSUM] {
        for number in [pair >> 4, pair & 0xF] {
            if number != 0 {
                last_game.play(Cell::numbered(number)?)?;
            }
        }
    }
    Some(Records {
        score: Score {
            games: word(COUNTS),
            x: word(COUNTS + 2),
            o: word(COUNTS + 4),
            draws: word(COUNTS + 6),
        },
        streak: word(COUNTS + 8),
        last_winner,
        last_game,
    })
}

/// Computes the CRC-16/IBM-3740 of the bytes before the checksum. It goes bit by bit, because a
/// table would take 512 bytes of RAM.
fn checksum(bytes: &Slot) -> u16 {
    let mut crc = 0xFFFF_u16;
    for &byte in &bytes[..CHECKSUM] {
        crc ^= u16::from(byte) << 8;
        for _ in 0..8_u8 {
            crc = if crc & 0x8000 == 0 {
                crc << 1
            } else {
                crc << 1 ^ 0x1021
            };
        }
    }
    crc
}
