//! Detects display glitches: what a board must not show during a game, though the referee can
//! follow the game in spite of it.

use avrig_parts::drawing::Colour;
use avrig_parts::history::Change;
use avrig_sim::Instant;

use super::rules::Mark;

/// A detector of marks that vanish, change colour or only flash. It keeps the first that it sees.
#[derive(Clone, Default)]
pub(crate) struct GlitchDetector {
    watched_from: Option<Instant>,
    first: Option<Glitch>,
}

impl GlitchDetector {
    /// Starts to watch at `at`, and forgets any earlier glitch.
    pub fn watch_from(&mut self, at: Instant) {
        (self.watched_from, self.first) = (Some(at), None);
    }

    /// Returns the first glitch.
    pub fn first(&self) -> Option<&Glitch> {
        self.first.as_ref()
    }

    /// Checks the change of colour of a cell that holds `mark`. `colours` are those of X and of O.
    pub(super) fn check(
        &mut self,
        cell: usize,
        mark: Option<Mark>,
        old: Change<Colour>,
        new: Change<Colour>,
        colours: [Colour; 2],
    ) {
        let Some(from) = self.watched_from.filter(|_| self.first.is_none()) else {
            return;
        };
        let number = cell + 1;
        let side_of = |colour| {
            [Mark::X, Mark::O]
                .into_iter()
                .find(|&side| colours[side as usize] == colour)
        };
        let (at, rule, description) = match (mark, side_of(old.1)) {
            _ if new.1 == colours[0].with(colours[1], true) && side_of(new.1).is_none() => (
                new.0,
                "both-sides",
                format!("cell {number} showed the colours of both sides"),
            ),
            (Some(mark), _) if side_of(new.1) == Some(mark) => return,
            (Some(mark), _) if new.1.is_lit() => (
                new.0,
                "recoloured",
                format!("the {mark} on cell {number} turned {}", new.1),
            ),
            (Some(mark), _) => (
                new.0,
                "vanished",
                format!("the {mark} on cell {number} vanished"),
            ),
            (None, Some(side)) => (
                old.0,
                "flashed",
                format!("{side} flashed on cell {number}, which is no legal move"),
            ),
            (None, None) => return,
        };
        self.first = (at >= from).then_some(Glitch {
            at,
            rule,
            description,
        });
    }
}

/// One thing that the board should not have shown.
#[derive(Clone)]
pub(crate) struct Glitch {
    pub at: Instant,
    /// The name that tells this sort of glitch from the others.
    pub rule: &'static str,
    pub description: String,
}
