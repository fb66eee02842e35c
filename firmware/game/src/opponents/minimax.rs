//! Minimax with alpha-beta pruning, in its negamax form: a score is always for the side to move.
//!
//! A win scores 10 less the plies played before the winning one, so sooner is better and, for the
//! loser, later is.

use super::Mind;
use crate::{Board, Cell, Cells, Side};

const WIN: i8 = 10;
const PRUNES: bool = !cfg!(feature = "no-pruning");
const CHECKS_FOR_WINS: bool = !cfg!(feature = "no-win-check");

/// Returns the best move for `side`, the lowest cell among equals.
// Kept out of line so that it can be found in the image and timed.
#[inline(never)]
pub(super) fn best_move(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    mind.count_position();
    let (mine, theirs) = (board.marks(side), board.marks(side.other()));
    let free = board.free();
    let mut wins = mine.line_completions() & free;
    if CHECKS_FOR_WINS && !wins.is_empty() {
        return wins.next();
    }
    let (mut best, mut alpha) = (None, -WIN);
    for cell in worth_trying(theirs, free) {
        let score = match wins.contains(cell) {
            true => WIN,
            false => -score(theirs, mine | cell, 1, -WIN, -alpha, mind),
        };
        if score > alpha {
            (best, alpha) = (Some(cell), score);
        }
    }
    best
}

/// Returns the cells to search: the blocks if the opponent threatens a line, else all free cells.
/// Under threat, every move but a block loses at once, so none can be better than a block.
#[inline(always)]
fn worth_trying(theirs: Cells, free: Cells) -> Cells {
    let threats = theirs.line_completions() & free;
    if CHECKS_FOR_WINS && !threats.is_empty() {
        threats
    } else {
        free
    }
}

/// Returns the value of a position that has no line yet. It is exact only between `alpha` and
/// `beta`.
fn score(
    mine: Cells,
    theirs: Cells,
    depth: i8,
    mut alpha: i8,
    mut beta: i8,
    mind: &mut Mind,
) -> i8 {
    mind.count_position();
    let free = Cells::ALL - mine - theirs;
    if free.is_empty() {
        return 0;
    }
    let wins = mine.line_completions() & free;
    if CHECKS_FOR_WINS {
        if !wins.is_empty() {
            return WIN - depth;
        }
        // With no win now, the next chance is two plies on.
        beta = beta.min(WIN - depth - 2);
    }
    for cell in worth_trying(theirs, free) {
        if PRUNES && alpha >= beta {
            break;
        }
        alpha = alpha.max(match wins.contains(cell) {
            true => WIN - depth,
            false => -score(theirs, mine | cell, depth + 1, -beta, -alpha, mind),
        });
    }
    alpha
}
