//! The shallow level, which looks at its own move and the reply. It wins and blocks, but does not
//! see a fork coming.

use super::Mind;
use crate::{Board, Cell, Cells, Side};

pub(super) fn choose(board: Board, side: Side, mind: &mut Mind) -> Option<Cell> {
    let free = board.free();
    let wins = board.marks(side).line_completions() & free;
    let threats = board.marks(side.other()).line_completions() & free;
    let mut safe = Cells::NONE;
    for cell in free {
        mind.count_position();
        if (threats - cell).is_empty() {
            safe = safe | cell;
        }
    }
    // Against two threats nothing is safe, and it still blocks one.
    let best = [wins, safe, threats]
        .into_iter()
        .find(|cells| !cells.is_empty());
    mind.random.pick(best?)
}
