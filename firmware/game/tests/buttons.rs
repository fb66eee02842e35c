//! Debouncing, sample by sample.

use tictactoe_game::{Button, ButtonSet, Buttons, Cell};

/// Feeds the debouncer runs of (closed buttons, number of samples). Returns each press with the
/// index of the sample that completed it.
fn presses(runs: &[(u16, usize)]) -> Vec<(usize, Button)> {
    let mut buttons = Buttons::new();
    let samples = runs
        .iter()
        .flat_map(|&(closed, length)| std::iter::repeat_n(closed, length));
    let counted = samples.map(|closed| buttons.sample(ButtonSet::from_bits(closed)));
    counted
        .enumerate()
        .flat_map(|(at, counted)| counted.map(move |button| (at, button)))
        .collect()
}

fn cell(number: u8) -> Button {
    Button::Cell(Cell::numbered(number).unwrap())
}

#[test]
fn a_press_counts_fifty_milliseconds_after_its_first_sample() {
    assert_eq!(presses(&[(1, 50), (0, 100)]), []);
    assert_eq!(presses(&[(1, 51), (0, 100)]), [(50, cell(1))]);
}

#[test]
fn a_break_starts_the_count_again() {
    assert_eq!(presses(&[(1, 40), (0, 1), (1, 60)]), [(91, cell(1))]);
}

#[test]
fn a_long_hold_counts_once_even_with_a_break_in_it() {
    assert_eq!(presses(&[(1, 5000), (0, 9), (1, 5000)]), [(50, cell(1))]);
}

#[test]
fn a_button_counts_again_after_a_release() {
    assert_eq!(
        presses(&[(1, 60), (0, 10), (1, 60)]),
        [(50, cell(1)), (120, cell(1))]
    );
}

#[test]
fn one_buttons_bounce_does_not_delay_another() {
    let runs: Vec<(u16, usize)> = (0..30).flat_map(|_| [(0b11, 1), (0b10, 1)]).collect();
    assert_eq!(presses(&runs), [(50, cell(2))]);
}

#[test]
fn a_tie_goes_to_the_lowest_cell_and_start_comes_last() {
    let counted = presses(&[(0b11_0000_0100, 60)]);
    assert_eq!(counted, [(50, cell(3)), (50, cell(9)), (50, Button::Start)]);
}
