//! The menu's choices and settings, and the buttons that change them.

use crate::puzzles::Goal;
use crate::{Level, Side};

/// The cell that changes the side that starts.
pub const STARTER_CELL: u8 = 1;
const PREVIOUS_CHOICE_CELL: u8 = 2;
/// The cell that switches the move clock.
pub const CLOCK_CELL: u8 = 3;
const PREVIOUS_LEVEL_CELL: u8 = 4;
const DUEL_X_CELL: u8 = 5;
/// The cell that steps to the next level.
pub const NEXT_LEVEL_CELL: u8 = 6;
/// The cell that switches the sound.
pub const MUTE_CELL: u8 = 7;
/// The cell that steps to the next choice.
pub const NEXT_CHOICE_CELL: u8 = 8;
pub(crate) const CLEAR_CELL: u8 = 9;

/// The kind of game that start begins: a choice of the menu, with its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A person against the firmware.
    Against(Level),
    /// Two people.
    TwoPeople,
    /// A person must win a set position.
    Puzzle(Goal),
    /// The firmware against itself, with the level that plays X and the one that plays O.
    Duel(Level, Level),
    /// A replay of the last counted game.
    Replay,
}

impl Mode {
    /// Returns whether no person plays, as in a duel or a replay.
    pub const fn is_watched(self) -> bool {
        matches!(self, Self::Duel(..) | Self::Replay)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Beatable,
    Unbeatable,
    TwoPeople,
    Puzzles,
    Duel,
    Replay,
}

impl Choice {
    const ALL: [Self; 6] = [
        Self::Beatable,
        Self::Unbeatable,
        Self::TwoPeople,
        Self::Puzzles,
        Self::Duel,
        Self::Replay,
    ];

    pub const fn levels(self) -> u8 {
        match self {
            Self::Beatable => Level::Expert as u8,
            Self::Unbeatable | Self::Puzzles => 2,
            Self::Duel => Level::ALL.len() as u8,
            Self::TwoPeople | Self::Replay => 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Menu {
    pub choice: Choice,
    /// The level, counted from 0 within the choice. In a duel it is O's.
    pub level: u8,
    /// X's level in a duel.
    pub x_level: u8,
    pub starter: Side,
    pub has_clock: bool,
    pub is_muted: bool,
}

impl Menu {
    pub const AT_POWER_ON: Self = Self {
        choice: Choice::Beatable,
        level: 0,
        x_level: 0,
        starter: Side::X,
        has_clock: false,
        is_muted: false,
    };

    pub fn mode(&self) -> Mode {
        let level = |index| wrapped(&Level::ALL, index);
        match self.choice {
            Choice::Beatable => Mode::Against(level(self.level)),
            Choice::Unbeatable => Mode::Against(level(Level::Expert as u8 + self.level)),
            Choice::TwoPeople => Mode::TwoPeople,
            Choice::Puzzles if self.level == 0 => Mode::Puzzle(Goal::WinInOne),
            Choice::Puzzles => Mode::Puzzle(Goal::WinInTwo),
            Choice::Duel => Mode::Duel(level(self.x_level), level(self.level)),
            Choice::Replay => Mode::Replay,
        }
    }

    pub fn press(&mut self, cell_number: u8) {
        let levels = self.choice.levels();
        match cell_number {
            STARTER_CELL => self.starter = self.starter.other(),
            CLOCK_CELL => self.has_clock = !self.has_clock,
            MUTE_CELL => self.is_muted = !self.is_muted,
            NEXT_CHOICE_CELL => self.step_choice(1),
            PREVIOUS_CHOICE_CELL => self.step_choice(Choice::ALL.len() as u8 - 1),
            NEXT_LEVEL_CELL => self.level = (self.level + 1) % levels,
            PREVIOUS_LEVEL_CELL => self.level = (self.level + levels - 1) % levels,
            DUEL_X_CELL => self.x_level = (self.x_level + 1) % levels,
            _ => {}
        }
    }

    fn step_choice(&mut self, steps: u8) {
        self.choice = wrapped(&Choice::ALL, self.choice as u8 + steps);
        (self.level, self.x_level) = (0, 0);
    }
}

fn wrapped<T: Copy, const N: usize>(all: &[T; N], index: u8) -> T {
    all[usize::from(index % N as u8)]
}
