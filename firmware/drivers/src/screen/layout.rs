//! The layout of the screen's eight rows. With every count at 65535, they still fit.

use tictactoe_game::puzzles::Goal;
use tictactoe_game::{Level, Mode, Panel, Prompt, menu};

use super::grid::{COLUMNS, Grid};
use crate::flash::flash;
use crate::text::Writer;

/// The column at which the blank before `key 8` stands.
const KEY_COLUMN: u8 = COLUMNS - 6;
/// A number that no cell has.
const NO_KEY: u8 = 0;

#[inline(never)]
pub fn write(panel: &Panel, grid: &mut Grid) {
    // In the menu, each setting's row ends with the cell that changes it.
    let key = |cell: u8| if panel.is_menu { cell } else { NO_KEY };
    let has_levels = !matches!(panel.mode, Mode::TwoPeople | Mode::Replay);
    end_row(choice(panel.mode, grid), key(menu::NEXT_CHOICE_CELL));
    let level_key = if has_levels {
        key(menu::NEXT_LEVEL_CELL)
    } else {
        NO_KEY
    };
    end_row(level(panel, grid), level_key);
    end_row(prompt(panel.prompt, grid), key(menu::STARTER_CELL));

    grid.text(flash!(b"clock "));
    match panel.clock {
        Some(seconds) => grid.number(seconds.into()),
        None => grid.text(flash!(b"off")),
    };
    if panel.is_muted && !panel.is_menu {
        grid.text(flash!(b"  muted"));
    }
    end_row(grid, key(menu::CLOCK_CELL));
    match (panel.is_menu, panel.is_muted) {
        (true, true) => grid.text(flash!(b"muted")),
        (true, false) => grid.text(flash!(b"sound on")),
        (false, _) => grid.text(flash!(b"searched ")).number(panel.searched),
    };
    end_row(grid, key(menu::MUTE_CELL));

    let score = &panel.score;
    grid.text(flash!(b"won x ")).number(score.x);
    grid.text(flash!(b"  o ")).number(score.o).end_row();
    grid.text(flash!(b"drawn ")).number(score.draws);
    grid.text(flash!(b" of ")).number(score.games).end_row();
    if let Some((side, wins)) = panel.streak {
        grid.text(flash!(b"streak ")).side(side).byte(b' ');
        grid.number(wins);
    }
    grid.end_row();
}

/// Ends a row, with the number of a cell at its right if there is one and it fits.
#[inline(never)]
fn end_row(grid: &mut Grid, cell: u8) {
    if cell != NO_KEY && grid.skip_to(KEY_COLUMN) {
        grid.text(flash!(b" key ")).byte(b'0' + cell);
    }
    grid.end_row();
}

fn choice(mode: Mode, grid: &mut Grid) -> &mut Grid {
    grid.text(match mode {
        Mode::Against(Level::Expert | Level::Cruel) => flash!(b"unbeatable"),
        Mode::Against(_) => flash!(b"beatable"),
        Mode::TwoPeople => flash!(b"two people"),
        Mode::Puzzle(_) => flash!(b"puzzle"),
        Mode::Duel(..) => flash!(b"duel"),
        Mode::Replay => flash!(b"replay"),
    })
}

fn level<'a>(panel: &Panel, grid: &'a mut Grid) -> &'a mut Grid {
    match panel.mode {
        Mode::Against(level) => grid.level(level),
        Mode::Duel(x, o) => grid.level(x).text(flash!(b" v ")).level(o),
        Mode::Puzzle(goal) => grid.number(panel.puzzle.into()).text(match goal {
            Goal::WinInOne => flash!(b": win in one"),
            Goal::WinInTwo => flash!(b": win in two"),
        }),
        Mode::TwoPeople | Mode::Replay => grid,
    }
}

fn prompt(prompt: Prompt, grid: &mut Grid) -> &mut Grid {
    match prompt {
        Prompt::Starts(side) => grid.side(side).text(flash!(b" starts")),
        Prompt::NothingToReplay => grid.text(flash!(b"no game yet")),
        Prompt::ToMove(side) => grid.side(side).text(flash!(b" to move")),
        Prompt::Ended(ending) => grid.ending(ending),
    }
}
