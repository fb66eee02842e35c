//! Events that the console reports once, and their queue.

use crate::{Cell, Ending, Side};

/// An event to report on the serial port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A mark was placed.
    Moved(Side, Cell),
    /// A game finished, and the records are up to date.
    Ended(Ending),
    /// Start was pressed during a game.
    Abandoned,
    /// The records were cleared.
    Cleared,
}

/// Events not yet taken, oldest first. One press or one turn makes at most two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Events([Option<Event>; 4]);

impl Events {
    pub fn push(&mut self, event: Event) {
        if let Some(free) = self.0.iter_mut().find(|place| place.is_none()) {
            *free = Some(event);
        }
    }

    pub fn pop(&mut self) -> Option<Event> {
        let [oldest, second, third, fourth] = self.0;
        self.0 = [second, third, fourth, None];
        oldest
    }
}
