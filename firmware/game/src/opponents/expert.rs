//! The expert, which never loses, wins as early as it can, and from a lost position loses as late
//! as it can.

use super::{Mind, book, minimax};
use crate::{Board, Cell, Side};

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    book::first_move(board, side)
        .filter(|_| !cfg!(feature = "no-book"))
        .or_else(|| minimax::best_move(board, side, mind))
}
