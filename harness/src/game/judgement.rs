//! Judges the firmware's answers, and the outcomes of games.

use avrig_config::diagnostic::Diagnostic;
use avrig_engine::session::{Session, StepResult};

use super::look_ahead::best_replies;
use super::play::Play;
use super::rules::{Outcome, Turn};
use super::watch::game_failure;

/// Judges a turn by the keys `optimal`, `look-ahead` and `never`.
pub(super) fn judge_turn(session: &Session, play: &Play, turn: Turn) -> StepResult {
    let fail = |rule, diagnostic| {
        Err(game_failure(
            session,
            play,
            rule,
            diagnostic,
            session.instant(),
            None,
        ))
    };
    let reply = turn.position.marks_since(turn.before_reply).next();
    let reply = reply.filter(|_| turn.before_reply.mark_count() / 2 >= play.random_moves);
    if let Some((cell, side)) = reply.filter(|_| play.optimal) {
        let (before, after) = (turn.before_reply.value(), turn.position.value());
        if after.score_for(side) < before.score_for(side) {
            let word =
                |value: Outcome| ["lost", "drawn", "won"][(value.score_for(side) + 1) as usize];
            let keeps = |&cell: &usize| {
                turn.before_reply
                    .after(cell, side)
                    .is_some_and(|next| next.value() == before)
            };
            let better: Vec<String> = (0..9)
                .filter(keeps)
                .map(|cell| (cell + 1).to_string())
                .collect();
            let diagnostic = format!(
                "{side} on cell {} turned a {} position into a {} one",
                cell + 1,
                word(before),
                word(after)
            );
            return fail(
                "optimal",
                Diagnostic::new(diagnostic)
                    .note(format!("an optimal reply is cell {}", better.join(" or "))),
            );
        }
    }
    if let (Some((cell, side)), Some(plies)) = (reply, play.look_ahead) {
        let best = best_replies(turn.before_reply, side, plies);
        if !best.contains(&cell) {
            let best: Vec<String> = best.iter().map(|cell| (cell + 1).to_string()).collect();
            let diagnostic = Diagnostic::new(format!(
                "{side} on cell {} is not the best reply within `look-ahead: {plies}`",
                cell + 1
            ));
            let note = format!("cell {} wins sooner or loses later", best.join(" or "));
            return fail("look-ahead", diagnostic.note(note));
        }
    }
    match turn
        .position
        .outcome()
        .filter(|outcome| play.never.contains(outcome))
    {
        Some(_) => fail(
            "outcome",
            Diagnostic::new(format!(
                "a game must never end in `{}`, but this one did",
                turn.position.status().name()
            )),
        ),
        None => Ok(()),
    }
}
