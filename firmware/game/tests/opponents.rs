//! The opponents, against a plain solver with no pruning that shares only the rules with them.

use std::collections::{HashMap, HashSet};

use tictactoe_game::opponents::Mind;
use tictactoe_game::puzzles::{self, Goal};
use tictactoe_game::{Board, Cell, Game, Level, Outcome, Random, Side};

type Key = ([bool; 9], [bool; 9], bool);

fn key(board: Board, side: Side) -> Key {
    let marks =
        |side| std::array::from_fn(|index| board.marks(side).contains(cell(index as u8 + 1)));
    (marks(Side::X), marks(Side::O), side == Side::X)
}

fn cell(number: u8) -> Cell {
    Cell::numbered(number).unwrap()
}

fn choose(level: Level, board: Board, side: Side, seed: u16) -> Cell {
    level
        .choose_move(board, side, &mut Mind::new(Random::new(seed)))
        .unwrap()
}

/// Returns every cell that `level` chooses, over many seeds.
fn choices(level: Level, board: Board, side: Side) -> HashSet<u8> {
    (0..200)
        .map(|seed| choose(level, board, side, seed).number())
        .collect()
}

fn board_of(x: &[u8], o: &[u8]) -> Board {
    let marks = x
        .iter()
        .map(|n| (Side::X, n))
        .chain(o.iter().map(|n| (Side::O, n)));
    marks.fold(Board::EMPTY, |board, (side, &number)| {
        board.with(side, cell(number)).unwrap()
    })
}

/// Returns the cells that win on the spot, found by playing them.
fn wins(board: Board, side: Side) -> Vec<Cell> {
    let is_win =
        |&cell: &Cell| board.with(side, cell).unwrap().outcome() == Some(Outcome::Win(side));
    board.free().filter(is_win).collect()
}

/// Returns the position's value for the side to move. A win is above zero, and the higher the more
/// cells it leaves free.
fn value(board: Board, side: Side, known: &mut HashMap<Key, i32>) -> i32 {
    if let Some(&value) = known.get(&key(board, side)) {
        return value;
    }
    let found = match board.outcome() {
        Some(Outcome::Win(_)) => -1 - i32::from(board.free().len()),
        Some(Outcome::Draw) => 0,
        None => board
            .free()
            .map(|cell| -value(board.with(side, cell).unwrap(), side.other(), known))
            .max()
            .unwrap(),
    };
    known.insert(key(board, side), found);
    found
}

fn positions(starter: Side) -> Vec<(Board, Side)> {
    let (mut seen, mut all) = (HashSet::new(), vec![(Board::default(), starter)]);
    let mut index = 0;
    while let Some(&(board, side)) = all.get(index) {
        if board.outcome().is_none() {
            let next = board
                .free()
                .map(|cell| (board.with(side, cell).unwrap(), side.other()));
            all.extend(next.filter(|&(board, side)| seen.insert(key(board, side))));
        }
        index += 1;
    }
    all
}

fn open_positions() -> impl Iterator<Item = (Board, Side)> {
    [Side::X, Side::O]
        .into_iter()
        .flat_map(positions)
        .filter(|(board, _)| board.outcome().is_none())
}

fn is_best(board: Board, side: Side, chosen: Cell, known: &mut HashMap<Key, i32>) -> bool {
    let after = board.with(side, chosen).expect("the cell is free");
    -value(after, side.other(), known) == value(board, side, known)
}

#[test]
fn the_rules_reach_the_known_number_of_positions() {
    assert_eq!(positions(Side::X).len(), 5478);
}

#[test]
fn the_rules_give_the_known_split_of_games() {
    fn count(board: Board, side: Side, endings: &mut [u32; 3]) {
        match board.outcome() {
            Some(Outcome::Win(winner)) => endings[winner as usize] += 1,
            Some(Outcome::Draw) => endings[2] += 1,
            None => board
                .free()
                .for_each(|cell| count(board.with(side, cell).unwrap(), side.other(), endings)),
        }
    }
    let mut endings = [0; 3];
    count(Board::default(), Side::X, &mut endings);
    assert_eq!(endings, [131_184, 77_904, 46_080]);
}

#[test]
fn the_expert_wins_as_early_and_loses_as_late_as_it_can_from_every_position() {
    let mut known = HashMap::new();
    for (board, side) in open_positions() {
        let chosen = choose(Level::Expert, board, side, 0);
        assert!(
            is_best(board, side, chosen, &mut known),
            "{side:?} took {chosen:?} on {board:?}"
        );
    }
}

#[test]
fn the_experts_first_move_is_a_corner_or_the_free_centre() {
    let first = |board| choose(Level::Expert, board, Side::O, 0).number();
    let after = |number| Board::default().with(Side::X, cell(number)).unwrap();
    assert!([1, 3, 7, 9].contains(&first(Board::default())));
    assert!([1, 3, 7, 9].contains(&first(after(5))));
    for number in [1, 2, 3, 4, 6, 7, 8, 9] {
        assert_eq!(first(after(number)), 5);
    }
}

#[test]
fn easy_is_perfect_from_its_third_move() {
    let mut known = HashMap::new();
    for (board, side) in open_positions().filter(|(board, side)| board.marks(*side).len() >= 2) {
        let chosen = choose(Level::Easy, board, side, 0);
        assert!(
            is_best(board, side, chosen, &mut known),
            "{side:?} took {chosen:?} on {board:?}"
        );
    }
}

#[test]
fn easys_first_two_moves_can_be_any_free_cell() {
    let mut board = Board::default().with(Side::X, cell(1)).unwrap();
    for _ in 0..2 {
        assert_eq!(
            choices(Level::Easy, board, Side::O),
            board.free().map(Cell::number).collect()
        );
        board = board
            .with(Side::O, cell(5))
            .and_then(|board| board.with(Side::X, cell(2)))
            .unwrap_or(board);
    }
}

#[test]
fn every_level_takes_a_free_cell_from_every_position() {
    for (seed, (board, side)) in (0..).zip(open_positions()) {
        for level in Level::ALL {
            assert!(
                board.free().contains(choose(level, board, side, seed)),
                "{level:?} on {board:?}"
            );
        }
    }
}

#[test]
fn the_beginner_can_take_any_free_cell_even_with_a_win_in_reach() {
    let board = board_of(&[1, 2, 9], &[4, 5]);
    assert_eq!(
        choices(Level::Beginner, board, Side::O),
        [3, 6, 7, 8].into()
    );
}

#[test]
fn medium_is_perfect_half_of_the_time() {
    // Only the centre avoids a loss. Half of the moves are perfect, and a random one finds it one
    // time in eight: 9 in 16 in all.
    let board = board_of(&[1], &[]);
    let perfect =
        (0..1600).filter(|&seed| choose(Level::Medium, board, Side::O, seed) == Cell::CENTRE);
    assert!((820..980).contains(&perfect.count()));
}

#[test]
fn shallow_wins_or_else_blocks_and_sees_no_further() {
    for (seed, (board, side)) in (0..).zip(open_positions()) {
        let wanted = [wins(board, side), wins(board, side.other())];
        if let Some(wanted) = wanted.iter().find(|cells| !cells.is_empty()) {
            assert!(
                wanted.contains(&choose(Level::Shallow, board, side, seed)),
                "{board:?}"
            );
        }
    }
    // A corner here loses to a fork.
    let board = board_of(&[1, 9], &[5]);
    assert_eq!(
        choices(Level::Shallow, board, Side::O),
        [2, 3, 4, 6, 7, 8].into()
    );
}

#[test]
fn weights_takes_the_heaviest_line_and_the_lowest_cell_on_a_tie() {
    let takes = |x, o| choose(Level::Weights, board_of(x, o), Side::O, 0).number();
    // The priorities are 60 100 10 / 60 - 50 / - - 50.
    assert_eq!(takes(&[5, 8], &[7]), 2);
    // A win weighs 120, and a block 100.
    assert_eq!(takes(&[1, 2, 9], &[4, 5]), 6);
    // 3, 6, 7, 8, 1 and 5 all weigh 50.
    assert_eq!(takes(&[9], &[]), 1);
    // Its own 60, on 2 and 3, beats the other side's 50.
    assert_eq!(takes(&[4, 9], &[1]), 2);
}

/// Returns the most marks that `cruel` can be sure to have on the board when it wins, or 0 if it
/// cannot win.
fn longest_win(board: Board, side: Side, cruel: Side, known: &mut HashMap<Key, u8>) -> u8 {
    if let Some(&length) = known.get(&key(board, side)) {
        return length;
    }
    let length = match board.outcome() {
        Some(outcome) => u8::from(outcome == Outcome::Win(cruel)) * (9 - board.free().len()),
        None => {
            let after =
                |cell| longest_win(board.with(side, cell).unwrap(), side.other(), cruel, known);
            let lengths = board.free().map(after);
            if side == cruel {
                lengths.max()
            } else {
                lengths.min()
            }
            .unwrap()
        }
    };
    known.insert(key(board, side), length);
    length
}

#[test]
fn cruel_keeps_every_result_and_wins_as_late_as_it_can() {
    let (mut values, mut lengths) = (HashMap::new(), [HashMap::new(), HashMap::new()]);
    let mut wins_put_off = 0;
    for (board, side) in open_positions() {
        let after = board
            .with(side, choose(Level::Cruel, board, side, 0))
            .unwrap();
        assert_eq!(
            -value(after, side.other(), &mut values).signum(),
            value(board, side, &mut values).signum(),
            "{side:?} on {board:?}"
        );
        let known = &mut lengths[side as usize];
        assert_eq!(
            longest_win(after, side.other(), side, known),
            longest_win(board, side, side, known),
            "{side:?} on {board:?}"
        );
        wins_put_off += u32::from(!wins(board, side).is_empty() && after.outcome().is_none());
    }
    assert!(wins_put_off > 0);
}

#[test]
fn each_puzzle_can_be_won_in_its_number_of_moves_and_no_sooner() {
    for goal in [Goal::WinInOne, Goal::WinInTwo] {
        for index in 0..puzzles::COUNT {
            let mut game = Game::new(Side::X);
            for &number in goal.set_up(index) {
                game.play(cell(number)).unwrap();
                assert_eq!(game.board().outcome(), None);
            }
            assert_eq!(game.to_move(), Side::X);
            let free_at_the_win = i32::from(game.board().free().len()) - goal.plies() as i32;
            let value = value(game.board(), Side::X, &mut HashMap::new());
            assert_eq!(value, 1 + free_at_the_win, "{goal:?} {index}");
        }
    }
}
