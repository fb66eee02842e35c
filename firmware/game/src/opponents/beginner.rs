//! The beginner, which takes a random free cell.

use super::Mind;
use crate::{Board, Cell};

pub(super) fn choose(board: Board, mind: &mut Mind) -> Option<Cell> {
    mind.random.pick(board.free())
}
