//! The board on the pages: nine keys that light up with an X or an O.

use avrig_parts::builtin::Button;
use avrig_parts::drawing::{PadCell, PadSymbol, Widget};
use avrig_parts::{PartId, Parts};

use super::referee::Referee;

/// The SVG path of an X.
const X_PATH: &str = "M28 28l44 44m0-44l-44 44";
/// The SVG path of an O.
const O_PATH: &str = "M25 50a25 25 0 1 0 50 0a25 25 0 1 0-50 0";
/// The key of the keyboard that presses the start button.
const START_SHORTCUT: &str = "s";

/// Draws the referee's grid and buttons as one pad. The keys 1 to 9 press its cells.
pub(super) fn board(referee: &Referee, parts: &Parts) -> Widget {
    let name = |button: PartId<Button>| parts.name(button.index()).to_owned();
    let cells = referee
        .buttons
        .iter()
        .zip(1..)
        .map(|(&button, number): (_, u8)| PadCell {
            button: name(button),
            shortcut: number.to_string(),
        });
    let symbols = parts
        .get(referee.grid)
        .legend()
        .iter()
        .map(|&(letter, colour)| PadSymbol {
            colour: colour.name(),
            letter,
            path: match letter {
                'X' => X_PATH,
                'O' => O_PATH,
                _ => "",
            },
        });
    let start = referee
        .start
        .map(|start| (name(start), START_SHORTCUT.to_owned()));
    Widget::Pad {
        grid: parts.name(referee.grid.index()).to_owned(),
        cells: cells.collect(),
        symbols: symbols.collect(),
        shortcuts: start.into_iter().collect(),
    }
}
