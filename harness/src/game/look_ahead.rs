//! Finds the replies that a player would choose who sees a number of plies ahead.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::rules::{Mark, Position};

/// The score of a game that is already won. Each ply before the win takes one off.
const WON: i8 = 10;

/// The score of each position for the side that has just moved, if both win as early and lose as
/// late as they can. A draw is 0.
static SCORES: LazyLock<HashMap<Position, i8>> = LazyLock::new(|| {
    let mut scores = HashMap::new();
    for side in [Mark::X, Mark::O] {
        for (_, opening) in replies(Position::default(), side) {
            score(opening, side, &mut scores);
        }
    }
    scores
});

fn replies(position: Position, side: Mark) -> impl Iterator<Item = (usize, Position)> {
    (0..9).filter_map(move |cell| Some((cell, position.after(cell, side)?)))
}

fn score(position: Position, mover: Mark, scores: &mut HashMap<Position, i8>) -> i8 {
    if let Some(&known) = scores.get(&position) {
        return known;
    }
    let answers = replies(position, mover.other());
    let best_answer = answers
        .map(|next| score(next.1, mover.other(), scores))
        .max();
    let value = match position.outcome() {
        Some(outcome) => WON * outcome.score_for(mover),
        None => best_answer.map_or(0, |best| best.signum() - best),
    };
    scores.insert(position, value);
    value
}

/// Lists the best cells for `side`, counted from 0. A win or a loss that takes more than `plies`,
/// the reply included, counts as a draw.
pub(super) fn best_replies(position: Position, side: Mark, plies: i8) -> Vec<usize> {
    let seen = |next: Position| match SCORES[&next] {
        score if WON - score.abs() < plies => score,
        _ => 0,
    };
    let best = replies(position, side).map(|next| seen(next.1)).max();
    replies(position, side)
        .filter(|next| Some(seen(next.1)) == best)
        .map(|next| next.0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the best replies to these moves, which X begins. Cells count from 1.
    fn best(cells: &[usize], plies: i8) -> Vec<usize> {
        let (mut position, mut side) = (Position::default(), Mark::X);
        for cell in cells {
            (position, side) = (position.after(cell - 1, side).unwrap(), side.other());
        }
        let replies = best_replies(position, side, plies).into_iter();
        replies.map(|cell| cell + 1).collect()
    }

    #[test]
    fn one_ply_sees_a_win_two_a_threat_and_four_a_fork() {
        assert_eq!(best(&[1, 4, 2, 5], 1), [3]);
        assert_eq!(best(&[1, 5, 2], 1), [3, 4, 6, 7, 8, 9]);
        assert_eq!(best(&[1, 5, 2], 2), [3]);
        assert_eq!(best(&[1, 5, 9], 3), [2, 3, 4, 6, 7, 8]);
        assert_eq!(best(&[1, 5, 9], 4), [2, 4, 6, 8]);
    }

    #[test]
    fn an_early_win_and_a_late_loss_are_better() {
        assert_eq!(best(&[1, 5, 2, 3, 8], 9), [7]);
        assert_eq!(best(&[1, 2, 5], 9), [9]);
    }
}
