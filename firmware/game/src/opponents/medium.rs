//! The medium level, which tosses a coin for each move, between the expert's and a random one.

use super::{Mind, beginner, expert};
use crate::{Board, Cell, Side};

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    if mind.random.toss() {
        expert::choose(board, side, mind)
    } else {
        beginner::choose(board, mind)
    }
}
