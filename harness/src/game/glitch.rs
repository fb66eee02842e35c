//! Detects display glitches: what a board must not show during a game, though the referee can
//! follow the game in spite of it.

use avrig_parts::history::Change;
use avrig_sim::{Instant, Span};

use super::board::{Board, Shown};
use super::rules::{Mark, Position};
use super::setup::Setup;

/// The rule that a move onto a taken cell breaks.
pub(super) const TAKEN_CELL: &str = "taken-cell";

/// One thing that the board should not have shown.
#[derive(Clone)]
pub(super) struct Glitch {
    pub at: Instant,
    /// The name that tells this sort of glitch from the others.
    pub rule: &'static str,
    pub description: String,
}

/// The change of one cell, with what the game has on it.
pub(super) struct CellChange {
    pub cell: usize,
    pub old: Change<Shown>,
    pub new: Change<Shown>,
    /// The mark that the cell holds.
    pub mark: Option<Mark>,
    /// The mark that a person has just chosen for it, if the firmware is yet to answer.
    pub chosen: Option<Mark>,
    /// Whether the firmware is between a person's move and its answer.
    pub is_thinking: bool,
}

/// A detector of marks that vanish, change colour or only flash. It keeps the first that it sees.
#[derive(Clone, Default)]
pub(super) struct GlitchDetector {
    watched_from: Option<Instant>,
    first: Option<Glitch>,
    /// The marks that went out while the firmware was thinking, and when. Each is a glitch unless
    /// the whole scan turns out to have stopped.
    gone: [Option<(Instant, Mark)>; 9],
    /// When marks last went out because the scan stopped.
    pub stalled_at: Option<Instant>,
}

impl GlitchDetector {
    /// Starts to watch at `at`, and forgets any earlier glitch.
    pub fn watch_from(&mut self, at: Instant) {
        *self = Self {
            watched_from: Some(at),
            ..Self::default()
        };
    }

    /// Returns the first glitch.
    pub fn first(&self) -> Option<Glitch> {
        let gone = (0..9).filter_map(|cell| Some(vanished(cell, self.gone[cell]?)));
        let all = self.first.clone().into_iter().chain(gone);
        all.min_by_key(|glitch| glitch.at)
    }

    /// Forgets the glitches from `at` on.
    pub fn excuse_from(&mut self, at: Instant) {
        self.first.take_if(|glitch| glitch.at >= at);
        self.gone = [None; 9];
    }

    /// Records a glitch, unless an earlier one is known.
    pub fn report(&mut self, at: Instant, rule: &'static str, description: String) {
        let is_first = self.first.as_ref().is_none_or(|first| at < first.at);
        if is_first && self.is_watching(at) {
            self.first = Some(Glitch {
                at,
                rule,
                description,
            });
        }
    }

    fn is_watching(&self, at: Instant) -> bool {
        self.watched_from.is_some_and(|from| at >= from)
    }

    /// Checks the change of one cell in an unfinished game.
    pub fn check(&mut self, change: &CellChange, setup: &Setup) {
        let &CellChange { cell, mark, .. } = change;
        let ((began, old), (at, new), number) = (change.old, change.new, cell + 1);
        if !self.is_watching(at) {
            return;
        }
        // A stall can put some rows' gaps just over what a person sees, and others' just under.
        let borderline = setup.max_scan_period + Span(setup.max_scan_period.0 / 4);
        if let Some(gone) = self.gone[cell].take()
            && at - gone.0 > borderline
        {
            let glitch = vanished(cell, gone);
            self.report(glitch.at, glitch.rule, glitch.description);
        }
        let may_stall = change.is_thinking && setup.may_stall;
        let is_both = setup.palette.is_both_sides(new);
        match (mark, old, new) {
            _ if let Some(owner) = mark.or(change.chosen)
                && (is_both || new == Shown::Mark(owner.other())) =>
            {
                let taker = owner.other();
                let shown = if is_both {
                    "both sides' colours"
                } else {
                    "its colour"
                };
                let description = format!(
                    "{taker} moved onto cell {number}, which {owner} had taken, and the cell showed {shown}"
                );
                self.report(at, TAKEN_CELL, description);
            }
            _ if is_both => {
                let description = format!("cell {number} showed the colours of both sides");
                self.report(at, "both-sides", description);
            }
            (Some(mark), _, Shown::Other(colour)) => {
                let description = format!("the {mark} on cell {number} turned {colour}");
                self.report(at, "recoloured", description);
            }
            (Some(mark), _, Shown::Free) if may_stall => self.gone[cell] = Some((at, mark)),
            (Some(mark), _, Shown::Free) => {
                let glitch = vanished(cell, (at, mark));
                self.report(at, glitch.rule, glitch.description);
            }
            (None, Shown::Mark(side), _) if !(may_stall && change.chosen == Some(side)) => {
                let description =
                    format!("{side} flashed on cell {number}, which is no legal move");
                self.report(began, "flashed", description);
            }
            _ => {}
        }
    }

    /// Excuses the marks that went out within the last scan, if the board shows that the scan has
    /// stopped.
    pub fn check_for_stall(&mut self, at: Instant, board: Board, setup: &Setup) {
        for gone in &mut self.gone {
            let is_excused = |gone: &mut (Instant, Mark)| {
                at - gone.0 < setup.max_scan_period && board.looks_stalled()
            };
            if gone.take_if(is_excused).is_some() {
                self.stalled_at = Some(at);
            }
        }
    }

    /// Checks that a finished game's board has not gained a mark.
    pub fn check_after_the_end(&mut self, at: Instant, board: Board, position: Position) {
        let marks = board.marks(position);
        let extra = position
            .boards_with_extra_move()
            .find(|&extra| Some(extra) == marks);
        if let Some(cells) = extra
            && let Some(cell) = (0..9).find(|&cell| cells[cell] != position.cells()[cell])
            && let Some(side) = cells[cell]
        {
            let description = format!(
                "{side} moved onto cell {}, though the game was over: {}",
                cell + 1,
                position.status().name()
            );
            self.report(at, "move-after-end", description);
        }
    }
}

fn vanished(cell: usize, (at, mark): (Instant, Mark)) -> Glitch {
    Glitch {
        at,
        rule: "vanished",
        description: format!("the {mark} on cell {} vanished", cell + 1),
    }
}
