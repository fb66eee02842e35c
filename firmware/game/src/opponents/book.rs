//! The opening book. It gives a perfect first move, which would otherwise be by far the longest
//! search.

use crate::{Board, Cell, Cells, Side};

/// Returns the first move for `side`, or `None` if it has already moved.
///
/// An opening on an edge must be answered with the centre. A fixed corner loses: X6 O1 X3 O9 X5 O2
/// X4.
pub(super) fn first_move(board: Board, side: Side) -> Option<Cell> {
    if !board.marks(side).is_empty() {
        return None;
    }
    let free = board.free();
    if free != Cells::ALL && free.contains(Cell::CENTRE) {
        Some(Cell::CENTRE)
    } else {
        Some(Cell::TOP_LEFT)
    }
}
