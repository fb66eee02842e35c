//! Finds a cursor's way to a cell by trial, since consoles differ in whether it wraps around, stops
//! at an edge or skips taken cells.

use std::collections::VecDeque;

/// A way in which an input is meant to move the cursor. It only decides what is tried first.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Left,
    Right,
    Up,
    Down,
    Next,
    Previous,
}

impl Direction {
    /// The directions by their names in rigs.
    pub const NAMED: [(&'static str, Self); 6] = [
        ("left", Self::Left),
        ("right", Self::Right),
        ("up", Self::Up),
        ("down", Self::Down),
        ("next", Self::Next),
        ("previous", Self::Previous),
    ];

    fn leads_towards(self, from: usize, to: usize) -> bool {
        match self {
            Self::Left => to % 3 < from % 3,
            Self::Right => to % 3 > from % 3,
            Self::Up => to / 3 < from / 3,
            Self::Down => to / 3 > from / 3,
            Self::Next => to > from,
            Self::Previous => to < from,
        }
    }
}

/// What is known of a cursor's moves, on its way to one cell.
pub(super) struct Router {
    directions: Vec<Direction>,
    target: usize,
    /// For each cell and each of `directions`, where the cursor went.
    known: [Vec<Option<usize>>; 9],
    visited: [bool; 9],
    /// The cell and the index of the direction of the latest move.
    latest: Option<(usize, usize)>,
}

impl Router {
    pub fn new(directions: Vec<Direction>, target: usize) -> Self {
        Self {
            known: std::array::from_fn(|_| vec![None; directions.len()]),
            visited: [false; 9],
            latest: None,
            directions,
            target,
        }
    }

    /// Lists the cells on which the cursor has been seen.
    pub fn visited(&self) -> impl Iterator<Item = usize> {
        (0..9).filter(|&cell| self.visited[cell])
    }

    /// Takes the cell on which the cursor now is, and returns the index of the direction to move it
    /// in. Returns `None` once no move that is still untried can be reached.
    pub fn next_from(&mut self, cell: usize) -> Option<usize> {
        self.visited[cell] = true;
        if let Some((from, way)) = self.latest {
            self.known[from][way] = Some(cell);
        }
        // This is a breadth-first search for the nearest untried move. Each entry has the first
        // move of the way to its cell.
        let (mut queue, mut queued) = (VecDeque::from([(cell, None)]), [false; 9]);
        while let Some((from, first)) = queue.pop_front() {
            let untried = (0..self.directions.len()).filter(|&way| self.known[from][way].is_none());
            let is_detour = |&way: &usize| !self.directions[way].leads_towards(from, self.target);
            if let Some(way) = untried.min_by_key(is_detour) {
                self.latest = Some((cell, first.unwrap_or(way)));
                return first.or(Some(way));
            }
            for (way, &to) in self.known[from].iter().flatten().enumerate() {
                if !std::mem::replace(&mut queued[to], true) {
                    queue.push_back((to, first.or(Some(way))));
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns how many moves lead from `cell` to `target`, on a console that moves as `step` says.
    fn moves(
        mut cell: usize,
        target: usize,
        step: impl Fn(usize, usize) -> usize,
    ) -> Option<usize> {
        let directions = Direction::NAMED[..4].iter().map(|named| named.1);
        let (mut router, mut count) = (Router::new(directions.collect(), target), 0);
        while cell != target {
            (cell, count) = (step(cell, router.next_from(cell)?), count + 1);
        }
        Some(count)
    }

    fn stop_at_edges(cell: usize, way: usize) -> usize {
        let [across, down] = [[-1, 0], [1, 0], [0, -1], [0, 1]][way];
        let shift = |index: usize, by: isize| index.saturating_add_signed(by).min(2);
        3 * shift(cell / 3, down) + shift(cell % 3, across)
    }

    #[test]
    fn a_plain_cursor_takes_the_shortest_way() {
        for (from, to) in (0..81).map(|pair: usize| (pair / 9, pair % 9)) {
            let distance = (from / 3).abs_diff(to / 3) + (from % 3).abs_diff(to % 3);
            assert_eq!(moves(from, to, stop_at_edges), Some(distance));
        }
    }

    #[test]
    fn it_goes_around_a_cell_that_cannot_be_entered() {
        let around = |cell, way| {
            Some(stop_at_edges(cell, way))
                .filter(|&to| to != 4)
                .unwrap_or(cell)
        };
        assert!(moves(3, 5, around).is_some());
        assert_eq!(moves(3, 4, around), None);
    }
}
