//! The easy level, whose first two moves are random and the rest perfect.

use super::{Mind, beginner, expert};
use crate::{Board, Cell, Side};

const RANDOM_MOVES: u8 = 2;

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    if board.marks(side).len() < RANDOM_MOVES {
        beginner::choose(board, mind)
    } else {
        expert::choose(board, side, mind)
    }
}
