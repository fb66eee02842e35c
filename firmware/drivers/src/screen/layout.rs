//! The layout of the screen's eight rows. The longest, with every count at 65535, has 20
//! characters.

use tictactoe_game::puzzles::Goal;
use tictactoe_game::{Level, Mode, Panel, Prompt};

use super::grid::Grid;
use crate::flash::flash;
use crate::text::Writer;

#[inline(never)]
pub fn write(panel: &Panel, grid: &mut Grid) {
    choice(panel.mode, grid).end_row();
    level(panel, grid).end_row();
    prompt(panel.prompt, grid).end_row();

    grid.text(flash!(b"clock "));
    match panel.clock {
        Some(seconds) => grid.number(seconds.into()),
        None => grid.text(flash!(b"off")),
    };
    if panel.is_muted {
        grid.text(flash!(b"  muted"));
    }
    grid.end_row();
    grid.text(flash!(b"searched "))
        .number(panel.searched)
        .end_row();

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
