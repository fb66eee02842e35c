//! What people are doing to the buttons.
//!
//! A click can be far shorter than any press of a real button, so each lasts at least the button's
//! `hold`, and a second waits for its `gap`.

use std::collections::{BTreeMap, BTreeSet};

use avrig_parts::builtin::Button;
use avrig_parts::{PartId, Parts};
use avrig_sim::Instant;

/// Clicks that come while the board is paused pile up no further.
const MAX_WAITING: u8 = 4;

struct Finger {
    button: PartId<Button>,
    holders: BTreeSet<u64>,
    waiting: u8,
    /// It stays as it is until then.
    settled: Instant,
}

#[derive(Default)]
pub(super) struct Hands(BTreeMap<usize, Finger>);

impl Hands {
    pub fn press(&mut self, client: u64, button: PartId<Button>, down: bool) {
        let finger = self.0.entry(button.index()).or_insert(Finger {
            button,
            holders: BTreeSet::new(),
            waiting: 0,
            settled: Instant::ZERO,
        });
        if !down {
            finger.holders.remove(&client);
        } else if finger.holders.insert(client) && finger.holders.len() == 1 {
            finger.waiting = MAX_WAITING.min(finger.waiting + 1);
        }
    }

    pub fn leave(&mut self, client: u64) {
        self.0
            .values_mut()
            .for_each(|finger| _ = finger.holders.remove(&client));
    }

    /// Time has gone back.
    pub fn forget_times(&mut self) {
        self.0
            .values_mut()
            .for_each(|finger| (finger.waiting, finger.settled) = (0, Instant::ZERO));
    }

    /// The buttons that are to move now, and whether down.
    pub fn moves(&mut self, parts: &Parts, now: Instant) -> Vec<(PartId<Button>, bool)> {
        let ready = self.0.values_mut().filter(|finger| finger.settled <= now);
        let moves = ready.filter_map(|finger| {
            let button = parts.get(finger.button);
            let down = match button.is_down() {
                true if finger.holders.is_empty() || finger.waiting > 0 => false,
                false if finger.waiting > 0 => true,
                _ => return None,
            };
            finger.waiting -= u8::from(down);
            finger.settled = now + if down { button.hold } else { button.gap };
            Some((finger.button, down))
        });
        moves.collect()
    }
}
