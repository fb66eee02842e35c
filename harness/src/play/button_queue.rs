//! Turns the browsers' clicks into presses of buttons.
//!
//! A click can be far shorter than any press of a real button, so each lasts at least the button's
//! `hold`, and a second waits for its `gap`.

use std::collections::{BTreeMap, BTreeSet};

use avrig_parts::builtin::Button;
use avrig_parts::{PartId, Parts};
use avrig_sim::Instant;

/// The most clicks that wait for one button, as they do while the bench is paused.
const MAX_PENDING_CLICKS: u8 = 4;

/// The state of each button that has been clicked, by the part's index.
#[derive(Default)]
pub(super) struct ButtonQueue(BTreeMap<usize, ButtonState>);

struct ButtonState {
    button: PartId<Button>,
    /// The clients that hold the button down.
    held_by: BTreeSet<u64>,
    pending_clicks: u8,
    /// The time before which the button does not move again.
    stable_until: Instant,
}

impl ButtonQueue {
    /// Notes that a client has pressed or released a button.
    pub fn press(&mut self, client: u64, button: PartId<Button>, down: bool) {
        let state = self.0.entry(button.index()).or_insert(ButtonState {
            button,
            held_by: BTreeSet::new(),
            pending_clicks: 0,
            stable_until: Instant::ZERO,
        });
        if !down {
            state.held_by.remove(&client);
        } else if state.held_by.insert(client) && state.held_by.len() == 1 {
            state.pending_clicks = MAX_PENDING_CLICKS.min(state.pending_clicks + 1);
        }
    }

    /// Releases every button that a client holds.
    pub fn release_all(&mut self, client: u64) {
        self.0
            .values_mut()
            .for_each(|state| _ = state.held_by.remove(&client));
    }

    /// Forgets waiting clicks and hold times, after the bench has been rewound.
    pub fn reset_timing(&mut self) {
        self.0
            .values_mut()
            .for_each(|state| (state.pending_clicks, state.stable_until) = (0, Instant::ZERO));
    }

    /// Returns the buttons that are to move now, each with whether it goes down.
    pub fn moves(&mut self, parts: &Parts, now: Instant) -> Vec<(PartId<Button>, bool)> {
        let ready = self
            .0
            .values_mut()
            .filter(|state| state.stable_until <= now);
        let moves = ready.filter_map(|state| {
            let button = parts.get(state.button);
            let down = match button.is_down() {
                true if state.held_by.is_empty() || state.pending_clicks > 0 => false,
                false if state.pending_clicks > 0 => true,
                _ => return None,
            };
            state.pending_clicks -= u8::from(down);
            state.stable_until = now + if down { button.hold } else { button.gap };
            Some((state.button, down))
        });
        moves.collect()
    }
}
