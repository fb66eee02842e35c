//! The board on the pages: nine keys that light up with an X or an O.

use avrig_parts::builtin::Button;
use avrig_parts::drawing::{PadCell, PadSymbol, Widget};
use avrig_parts::{PartId, Parts};

use super::setup::{Inputs, Setup};

/// The SVG path of an X.
const X_PATH: &str = "M28 28l44 44m0-44l-44 44";
/// The SVG path of an O.
const O_PATH: &str = "M25 50a25 25 0 1 0 50 0a25 25 0 1 0-50 0";
/// The key of the keyboard that presses the start button.
const START_SHORTCUT: &str = "s";

/// Draws the grid and its buttons as one pad, if each cell has a button. The keys 1 to 9 press them.
pub(super) fn board(setup: &Setup, parts: &Parts) -> Option<Widget> {
    let Inputs::Buttons(buttons) = setup.inputs else {
        return None;
    };
    let name = |button: PartId<Button>| parts.name(button.index()).to_owned();
    let cells = buttons
        .iter()
        .zip(1..)
        .map(|(&button, number): (_, u8)| PadCell {
            button: name(button),
            shortcut: number.to_string(),
        });
    let symbols = parts
        .get(setup.grid)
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
    let start = setup
        .start
        .map(|start| (name(start), START_SHORTCUT.to_owned()));
    Some(Widget::Pad {
        grid: parts.name(setup.grid.index()).to_owned(),
        cells: cells.collect(),
        symbols: symbols.collect(),
        shortcuts: start.into_iter().collect(),
    })
}
