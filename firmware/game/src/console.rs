//! The state machine: presses, time and the menu. A game's turns are in `turns.rs`.
//!
//! It holds only the state. `picture.rs` and `panel.rs` derive what is shown from that.

use crate::clock::{BLINK_PERIOD_MS, COMMON_PERIOD_MS, FRAME_MS};
use crate::events::Events;
use crate::menu::{CLEAR_CELL, Menu};
use crate::opponents::Mind;
use crate::picture::FADE_MS;
use crate::sound::{Sound, Tune};
use crate::{
    Button, ButtonSet, Cell, Cells, Ending, Event, Game, Millis, Random, Records, Score, Side,
};

const REFUSAL_MS: u16 = 200;
/// The time for which a button must stay held to clear the records. With the 50 ms of debouncing
/// before it, this is 3 s.
const HOLD_TO_CLEAR_MS: u16 = 2950;
pub(crate) const FINAL_POSITION_MS: u16 = 200;
const CELEBRATION_MS: u16 = 2000;
const RESET_DELAY_MS: u16 = 2000;
/// The age beyond which `since` is moved forward, so that a state's age never wraps. No timeout is
/// this long.
const OLDEST_MS: u16 = 30_000;

/// The phase that the console is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The menu.
    ModeSelect,
    /// Waiting for a person's move.
    PlayerTurn,
    /// The firmware is to move.
    AiThinking,
    /// The firmware chose this cell.
    AiMove(Cell),
    /// A mark was just placed.
    CheckWin,
    /// The final position, and then the celebration.
    GameOver(Ending),
    /// A dark pause before the menu.
    ResetDelay,
}

/// The whole console, from power-on.
#[derive(Clone, Debug)]
pub struct Console {
    pub(crate) state: State,
    /// The time when `state` was entered. In the menu, it is the start of the blink during which
    /// the last press came.
    pub(crate) since: Millis,
    /// The moment that the picture shows: a whole number of frames after `since`.
    pub(crate) frame: Millis,
    is_stale: bool,
    pub(crate) menu: Menu,
    pub(crate) game: Game,
    /// The time when each cell was marked. It is valid only for the cells in `fading`.
    pub(crate) marked_at: [Millis; 9],
    /// The marks that may not be fully lit yet.
    pub(crate) fading: Cells,
    /// The time when a press was refused, for as long as the status LED shows that.
    pub(crate) refused: Option<Millis>,
    /// The time when the cell that clears the records was pressed, while it is held.
    pub(crate) clearing: Option<Millis>,
    /// The puzzle to be solved next, counted from 0.
    pub(crate) puzzle: u8,
    pub(crate) duel: Score,
    pub(crate) records: Records,
    pub(crate) mind: Mind,
    pub(crate) sound: Sound,
    pub(crate) events: Events,
}

impl Console {
    /// Returns a console in its menu, at the easy level, with X to start and no move clock.
    pub fn new(now: Millis, random: Random, records: &Records) -> Self {
        Self {
            state: State::ModeSelect,
            since: now,
            frame: now,
            is_stale: true,
            menu: Menu::AT_POWER_ON,
            game: Game::new(Side::X),
            marked_at: [now; 9],
            fading: Cells::NONE,
            refused: None,
            clearing: None,
            puzzle: 0,
            duel: Score::default(),
            records: *records,
            mind: Mind::new(random),
            sound: Sound::new(Tune::SILENCE, now),
            events: Events::default(),
        }
    }

    /// Returns the current state.
    pub const fn state(&self) -> State {
        self.state
    }

    /// Returns the records, which must survive a power cut.
    pub const fn records(&self) -> &Records {
        &self.records
    }

    /// Returns the score of the duels between the two levels now chosen.
    pub const fn duel_score(&self) -> &Score {
        &self.duel
    }

    /// Returns the pitch that the buzzer should sound, in hertz, or `None` for silence.
    pub fn pitch(&self) -> Option<u16> {
        self.sound.pitch().filter(|_| !self.menu.is_muted)
    }

    /// Returns whether the picture, the panel or the pitch may have changed since the last call, or
    /// an event may have come. On most ticks it is false, and the driver has nothing to update.
    pub fn take_change(&mut self) -> bool {
        core::mem::take(&mut self.is_stale)
    }

    /// Removes and returns the oldest event. Take them all after each press and each run of steps.
    pub fn take_event(&mut self) -> Option<Event> {
        self.events.pop()
    }

    /// Handles a debounced press. It is dropped unless the console is waiting for a person, or it
    /// is start and abandons a duel or a replay.
    #[inline(never)]
    pub fn press(&mut self, button: Button, now: Millis) {
        self.mind.random.stir(now.0);
        let may_abandon = match self.state {
            State::AiThinking => self.menu.mode().is_watched(),
            state => state == State::PlayerTurn,
        };
        match (self.state, button) {
            (State::ModeSelect, Button::Start) => self.begin_game(now),
            (State::ModeSelect, Button::Cell(cell)) => self.use_menu(cell, now),
            (State::PlayerTurn, Button::Cell(cell)) => self.take_persons_move(cell, now),
            (_, Button::Start) if may_abandon => {
                self.events.push(Event::Abandoned);
                self.play(Tune::PRESS, now);
                self.show_menu(now);
            }
            _ => {}
        }
    }

    /// Advances time. Call it each millisecond, with the buttons that are still down.
    pub fn tick(&mut self, now: Millis, held: ButtonSet) {
        while now.since(self.frame) >= FRAME_MS {
            (self.frame, self.is_stale) = (self.frame.plus(FRAME_MS), true);
            if self.age() > OLDEST_MS {
                self.since = self.since.plus(COMMON_PERIOD_MS);
            }
            if self.age() >= FADE_MS {
                self.fading = Cells::NONE;
            }
        }
        let refusal_ended = self.refused.take_if(|at| now.since(*at) >= REFUSAL_MS);
        if self.sound.advance(now) || refusal_ended.is_some() {
            self.is_stale = true;
        }
        if let Some(pressed) = self.clearing {
            self.go_on_clearing(now.since(pressed), held, now);
        }
    }

    /// Makes one state transition that needs no press, if one is due, and returns whether it did.
    ///
    /// Call it after each tick until it returns `false`. Only a search takes long.
    pub fn step(&mut self, now: Millis) -> bool {
        let elapsed = now.since(self.since);
        match self.state {
            State::PlayerTurn if self.is_out_of_time(elapsed) => self.lose_on_time(now),
            State::AiThinking if elapsed >= self.pause() => self.think(now),
            State::AiMove(cell) => self.place(cell, now),
            State::CheckWin => self.check_win(now),
            State::GameOver(ending) if elapsed >= length_of(ending) => {
                self.enter(State::ResetDelay, now);
            }
            State::ResetDelay if elapsed >= RESET_DELAY_MS => self.show_menu(now),
            _ => return false,
        }
        true
    }

    /// Returns how long the state has lasted, at the current frame.
    pub(crate) const fn age(&self) -> u16 {
        self.frame.since(self.since)
    }

    pub(crate) fn enter(&mut self, state: State, now: Millis) {
        (self.state, self.since, self.frame) = (state, now, now);
        self.is_stale = true;
    }

    pub(crate) fn play(&mut self, tune: Tune, now: Millis) {
        (self.sound, self.is_stale) = (Sound::new(tune, now), true);
    }

    pub(crate) fn refuse(&mut self, now: Millis) {
        self.refused = Some(now);
        self.play(Tune::REFUSAL, now);
    }

    fn show_menu(&mut self, now: Millis) {
        self.refused = None;
        self.enter(State::ModeSelect, now);
    }

    fn use_menu(&mut self, cell: Cell, now: Millis) {
        let (choice, mode) = (self.menu.choice, self.menu.mode());
        self.menu.press(cell.number());
        if self.menu.mode() != mode {
            (self.puzzle, self.duel) = (0, Score::default());
        }
        self.clearing = (cell.number() == CLEAR_CELL).then_some(now);
        self.play(Tune::PRESS, now);
        if self.menu.choice == choice {
            // Restart the idle time, but keep the phase of the blink.
            self.since = self.since.plus(self.age() - self.age() % BLINK_PERIOD_MS);
        } else {
            self.show_menu(now);
        }
    }

    fn go_on_clearing(&mut self, elapsed: u16, held: ButtonSet, now: Millis) {
        let is_held = Cell::numbered(CLEAR_CELL).is_some_and(|cell| held.cells().contains(cell));
        if !is_held || self.state != State::ModeSelect {
            (self.clearing, self.is_stale) = (None, true);
        } else if elapsed >= HOLD_TO_CLEAR_MS {
            (self.clearing, self.records) = (None, Records::default());
            self.events.push(Event::Cleared);
            self.play(Tune::DRAW, now);
        }
    }
}

const fn length_of(ending: Ending) -> u16 {
    match ending {
        Ending::Played(_) | Ending::Missed => FINAL_POSITION_MS + CELEBRATION_MS,
        Ending::OnTime(_) => CELEBRATION_MS,
    }
}
