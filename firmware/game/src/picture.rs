//! The LEDs' picture, derived from the state and its age.
//!
//! From the start of a game to its end a cell is dark, or its owner's colour at some brightness.

use crate::clock::{BLINK_PERIOD_MS, COMMON_PERIOD_MS, FRAME_MS};
use crate::console::FINAL_POSITION_MS;
use crate::menu::{CLEAR_CELL, CLOCK_CELL, Choice, MUTE_CELL, STARTER_CELL};
use crate::{Colour, Console, Ending, Light, Outcome, Picture, Side, State};

/// A new mark's level in each of its first frames. The eye sees these as even steps.
const FADE: [u8; 4] = [2, 6, 12, 21];
pub(crate) const FADE_MS: u16 = FADE.len() as u16 * FRAME_MS;

/// The time step of slow animations, which need only every other frame.
const SLOW_STEP_MS: u16 = 2 * FRAME_MS;
/// The status LED's levels as it breathes, from brightest to dimmest. It is never dark, so whose
/// turn it is can always be read.
const BREATH: [u8; 21] = [
    32, 32, 32, 31, 29, 27, 25, 22, 19, 16, 14, 11, 9, 7, 6, 5, 4, 4, 4, 4, 4,
];

const IDLE_AFTER_MS: u16 = 5000;
/// Each cell's distance from the top left corner, where the wave comes in.
const DIAGONALS: [u8; 9] = [0, 1, 2, 1, 2, 3, 2, 3, 4];
const WAVE_STEPS_PER_DIAGONAL: u8 = 10;
const WAVE_HALF_WIDTH: u8 = 15;

/// The delay from one cell of a winning line to the next, as they go from a glow to full in each
/// blink.
const SWEEP_STEP_MS: u16 = 50;
const SWEEP_GLOW: u8 = Light::FULL / 4;

impl Console {
    /// Returns the picture that the LEDs should show.
    #[inline(never)]
    pub fn picture(&self) -> Picture {
        let mut picture = Picture::default();
        match self.state {
            State::ModeSelect => self.draw_menu(&mut picture),
            State::GameOver(ending) => self.draw_ending(ending, &mut picture),
            State::ResetDelay => {}
            State::PlayerTurn | State::AiThinking | State::AiMove(_) | State::CheckWin => {
                self.draw_marks(&mut picture);
                // The firmware answers within milliseconds, so showing O's colour would only be a
                // flicker.
                let is_answering = self.state == State::AiThinking && self.pause() == 0;
                let side = if is_answering {
                    Side::X
                } else {
                    self.game.to_move()
                };
                picture.status = Light::dimmed(side, breath(self.age()));
            }
        }
        if self.refused.is_some() {
            picture.status = Light::full(Colour::RED);
        }
        picture
    }

    fn draw_menu(&self, picture: &mut Picture) {
        let menu = &self.menu;
        if blink_is_lit(self.age()) {
            picture.status = Light::full(colour_of(menu.choice));
        }
        if menu.choice == Choice::Duel {
            picture.add(menu.x_level + 1, Side::X.into());
            picture.add(menu.level + 1, Side::O.into());
        } else if menu.choice.levels() > 1 {
            picture.add(menu.level + 1, Colour::CYAN);
        }
        let mut switch = |cell, is_on| {
            if is_on {
                picture.add(cell, Colour::RED);
            }
        };
        switch(STARTER_CELL, menu.starter == Side::O);
        switch(CLOCK_CELL, menu.has_clock);
        switch(MUTE_CELL, menu.is_muted);
        switch(CLEAR_CELL, self.clearing.is_some());

        if let Some(idle) = self.age().checked_sub(IDLE_AFTER_MS) {
            let step = slow_step(idle);
            for (light, &diagonal) in picture.cells.iter_mut().zip(&DIAGONALS) {
                if light.level == 0 {
                    *light = Light::dimmed(Colour::MAGENTA, wave(step, diagonal));
                }
            }
        }
    }

    fn draw_marks(&self, picture: &mut Picture) {
        let board = self.game.board();
        for ((cell, light), &marked_at) in picture.each_cell().zip(&self.marked_at) {
            if board.free().contains(cell) {
                continue;
            }
            let is_x = board.marks(Side::X).contains(cell);
            *light = Light::full(if is_x { Side::X } else { Side::O });
            let age = self.frame.since(marked_at);
            if self.fading.contains(cell) && age < FADE_MS {
                light.level = FADE[usize::from(age / FRAME_MS)];
            }
        }
    }

    fn draw_ending(&self, ending: Ending, picture: &mut Picture) {
        let winner = ending.winner().map(Light::full).unwrap_or_default();
        picture.status = winner;
        match (ending, self.age().checked_sub(FINAL_POSITION_MS)) {
            (Ending::OnTime(_), _) | (Ending::Missed, Some(_)) => picture.cells = [winner; 9],
            (_, None) => self.draw_marks(picture),
            (Ending::Played(Outcome::Draw), Some(age)) => {
                let side = if blink_is_lit(age) { Side::X } else { Side::O };
                picture.cells = [Light::full(side); 9];
            }
            (Ending::Played(Outcome::Win(side)), Some(age)) => {
                self.draw_marks(picture);
                let line = self.game.board().marks(side).whole_lines();
                let age = age % BLINK_PERIOD_MS;
                // A double line has five cells. It starts a step early, so that the last is full
                // before the blink goes dark.
                let mut full_from = if line.len() > 3 { 0 } else { SWEEP_STEP_MS };
                for (_, light) in picture.each_cell().filter(|(cell, _)| line.contains(*cell)) {
                    if !blink_is_lit(age) {
                        *light = Light::default();
                    } else if age < full_from {
                        light.level = SWEEP_GLOW;
                    }
                    full_from += SWEEP_STEP_MS;
                }
            }
        }
    }
}

const fn colour_of(choice: Choice) -> Colour {
    match choice {
        Choice::Beatable => Colour::GREEN,
        Choice::Unbeatable => Colour::RED,
        Choice::TwoPeople => Colour::BLUE,
        Choice::Puzzles => Colour::YELLOW,
        Choice::Duel => Colour::CYAN,
        Choice::Replay => Colour::MAGENTA,
    }
}

/// Returns whether a blink is lit at this age. The lit half comes first.
const fn blink_is_lit(age: u16) -> bool {
    age % BLINK_PERIOD_MS < BLINK_PERIOD_MS / 2
}

const fn slow_step(age: u16) -> u8 {
    (age % COMMON_PERIOD_MS / SLOW_STEP_MS) as u8
}

fn breath(age: u16) -> u8 {
    const BOTTOM: u8 = BREATH.len() as u8 - 1;
    let height = (slow_step(age) % (2 * BOTTOM)).abs_diff(BOTTOM);
    BREATH[usize::from(BOTTOM - height)]
}

/// Returns the idle wave's level on a diagonal at this step. Its crest is a little under half of
/// full.
fn wave(step: u8, diagonal: u8) -> u8 {
    let crest = WAVE_HALF_WIDTH + diagonal * WAVE_STEPS_PER_DIAGONAL;
    let height = WAVE_HALF_WIDTH.saturating_sub(step.abs_diff(crest));
    height * height / 16
}
