//! The cruel level, which never gives up a won position, and delays its win as long as it safely
//! can.
//!
//! This is negamax with a win scored by its depth, so later is better. The expert's short cuts do
//! not apply here, because an immediate win is the lowest-scoring win.

use super::{Mind, book};
use crate::{Board, Cell, Cells, Side};

const BEYOND_ANY_SCORE: i8 = 10;

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    book::first_move(board, side).or_else(|| cruellest_move(board, side, mind))
}

// Kept out of line so that it can be found in the image and timed.
#[inline(never)]
fn cruellest_move(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    let (mine, theirs) = (board.marks(side), board.marks(side.other()));
    let wins = mine.line_completions();
    let (mut best, mut alpha) = (None, -BEYOND_ANY_SCORE);
    for cell in board.free() {
        let score = match wins.contains(cell) {
            true => 1,
            false => -score(theirs, mine | cell, 2, -BEYOND_ANY_SCORE, -alpha, mind),
        };
        if score > alpha {
            (best, alpha) = (Some(cell), score);
        }
    }
    best
}

/// Returns the value of a position that has no line yet. It is exact only between `alpha` and
/// `beta`.
fn score(mine: Cells, theirs: Cells, ply: i8, mut alpha: i8, beta: i8, mind: &mut Mind) -> i8 {
    mind.count_position();
    let free = Cells::ALL - mine - theirs;
    if free.is_empty() {
        return 0;
    }
    let wins = mine.line_completions() & free;
    if !wins.is_empty() {
        alpha = alpha.max(ply);
    }
    for cell in free - wins {
        if alpha >= beta {
            break;
        }
        alpha = alpha.max(-score(theirs, mine | cell, ply + 1, -beta, -alpha, mind));
    }
    alpha
}
