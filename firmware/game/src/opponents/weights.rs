//! The weights level, which takes the free cell on the heaviest line, the lowest on a tie. It does
//! not look ahead.

use super::Mind;
use crate::{Board, Cell, Cells, Side};

/// The weight of an own mark. It is more than the other side's, so that a win outweighs a block.
const OWN_MARK: u8 = 60;
const OTHER_MARK: u8 = 50;

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    let (mine, theirs) = (board.marks(side), board.marks(side.other()));
    let weight =
        |line: Cells| ((line & mine).len() * OWN_MARK).abs_diff((line & theirs).len() * OTHER_MARK);
    let (mut best, mut highest) = (None, None);
    for cell in board.free() {
        mind.count_position();
        let priority = Cells::lines()
            .filter(|line| line.contains(cell))
            .map(weight)
            .max();
        if priority > highest {
            (best, highest) = (Some(cell), priority);
        }
    }
    best
}
