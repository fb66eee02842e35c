//! The tunes, and the buzzer's progress through one.

use crate::Millis;

const C4: u16 = 262;
const E4: u16 = 330;
const G4: u16 = 392;
const A4: u16 = 440;
const C5: u16 = 523;
const E5: u16 = 659;
const G5: u16 = 784;
const A5: u16 = 880;
const C6: u16 = 1047;
const REST: u16 = 0;

/// A sequence of equally long notes, in hertz. Each is removed once it has been played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tune {
    notes: &'static [u16],
    note_ms: u8,
}

impl Tune {
    pub const SILENCE: Self = Self::new(&[], 0);
    pub const PRESS: Self = Self::new(&[A5], 25);
    pub const REFUSAL: Self = Self::new(&[C4], 200);
    pub const WIN: Self = Self::new(&[C5, E5, G5, C6, C6], 125);
    pub const LOSS: Self = Self::new(&[G4, E4, C4], 250);
    pub const DRAW: Self = Self::new(&[A4, REST, A4], 150);

    const fn new(notes: &'static [u16], note_ms: u8) -> Self {
        Self { notes, note_ms }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sound {
    tune: Tune,
    note_began: Millis,
}

impl Sound {
    pub const fn new(tune: Tune, now: Millis) -> Self {
        Self {
            tune,
            note_began: now,
        }
    }

    /// Goes on to the next note if that is due, and returns whether it did.
    pub fn advance(&mut self, now: Millis) -> bool {
        let length = self.tune.note_ms.into();
        match self.tune.notes {
            [_, rest @ ..] if now.since(self.note_began) >= length => {
                (self.tune.notes, self.note_began) = (rest, self.note_began.plus(length));
                true
            }
            _ => false,
        }
    }

    pub fn pitch(&self) -> Option<u16> {
        self.tune
            .notes
            .first()
            .copied()
            .filter(|&note| note != REST)
    }
}
