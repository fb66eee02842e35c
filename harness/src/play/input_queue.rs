//! Queues what people do, and gives it to the bench in the same order.
//!
//! A click can be far shorter than any press of a real button, so each lasts at least the button's
//! `hold`, and the next waits for its `gap`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use avrig_parts::builtin::Button;
use avrig_parts::{PartId, Parts};
use avrig_sim::{Instant, Span};

/// The most inputs that wait, as they do while the bench is paused.
const MAX_PENDING: usize = 64;

/// Something that a person does to the bench.
#[derive(Clone)]
pub(super) enum Input {
    /// A button goes down, or up.
    Button(PartId<Button>, bool),
    /// A quantity of a part or a pin, by its name in `set`, takes a value.
    Set(String, String),
    /// Bytes go to the port with this place in the rig's list of them.
    Send(usize, Vec<u8>),
    Reset,
    CutPower,
}

/// The inputs that the bench has yet to get.
#[derive(Default)]
pub(super) struct InputQueue {
    pending: VecDeque<Input>,
    /// The clients that hold each button down, by the part's index.
    holders: BTreeMap<usize, BTreeSet<u64>>,
    /// The time before which each button is not released, by the part's index.
    held_until: BTreeMap<usize, Instant>,
    /// The time before which nothing happens but releases.
    gap_ends: Instant,
}

impl InputQueue {
    /// Notes that a client has pressed or released a button.
    pub fn press(&mut self, client: u64, button: PartId<Button>, down: bool) {
        let holders = self.holders.entry(button.index()).or_default();
        // Only a press is refused for want of room, so that no button stays down.
        let moves = match down {
            true => {
                self.pending.len() < MAX_PENDING && holders.insert(client) && holders.len() == 1
            }
            false => holders.remove(&client) && holders.is_empty(),
        };
        self.pending
            .extend(moves.then_some(Input::Button(button, down)));
    }

    /// Releases every button that a client holds.
    pub fn release_all(&mut self, client: u64, parts: &Parts) {
        for button in parts.all::<Button>() {
            self.press(client, button, false);
        }
    }

    /// Queues an input that is no move of a button. It is dropped if too many are waiting.
    pub fn push(&mut self, input: Input) {
        // Only the last setting of a knob that is turned quickly matters.
        self.pending.pop_back_if(|last| {
            matches!((&*last, &input), (Input::Set(earlier, _), Input::Set(name, _)) if earlier == name)
        });
        if self.pending.len() < MAX_PENDING {
            self.pending.push_back(input);
        }
    }

    /// Returns whether no input is waiting.
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Holds back all but releases until `at`.
    pub fn wait_until(&mut self, at: Instant) {
        self.gap_ends = at;
    }

    /// Takes the oldest input, if its time has come.
    pub fn pop(&mut self, parts: &Parts, now: Instant) -> Option<Input> {
        let input = self.pending.pop_front_if(|input| match input {
            Input::Button(button, false) => self
                .held_until
                .get(&button.index())
                .is_none_or(|&until| until <= now),
            _ => self.gap_ends <= now,
        })?;
        match input {
            Input::Button(button, true) => {
                self.held_until
                    .insert(button.index(), now + parts.get(button).hold);
            }
            Input::Button(button, false) => {
                self.gap_ends = now + parts.get(button).gap.max(Span::CYCLE);
            }
            _ => {}
        }
        Some(input)
    }

    /// Empties the queue, as the bench's time has jumped or stopped. Returns what was in it, and the
    /// moves that bring each button to where people now have it.
    pub fn clear(&mut self, parts: &Parts) -> (VecDeque<Input>, Vec<Input>) {
        (self.held_until, self.gap_ends) = (BTreeMap::new(), Instant::ZERO);
        let moves = parts.all::<Button>().filter_map(|button| {
            let holders = self.holders.get(&button.index());
            let is_held = holders.is_some_and(|holders| !holders.is_empty());
            (is_held != parts.get(button).is_down()).then_some(Input::Button(button, is_held))
        });
        (std::mem::take(&mut self.pending), moves.collect())
    }
}
