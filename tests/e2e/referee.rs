//! Tests of the referee, on the Uno console's scanned board, with firmwares that show what each
//! test needs.

use crate::project::Project;

const CONSOLE: &str = include_str!("../uno-console/console.c");

fn project(source: &str) -> Project {
    let rig = include_str!("../uno-console/avrig.yaml");
    let source = source
        .replace("static void print(", "static void say(")
        .replace(" print(", " say(");
    Project::with_source(rig.split_once("parts:").unwrap().1, &source)
}

/// Returns a project that shows each picture for 120 ms, and the last for ever.
fn showing(pictures: &[&str]) -> Project {
    let marks = |picture: &str, mark| -> u32 {
        picture
            .replace('/', "")
            .chars()
            .enumerate()
            .map(|(cell, letter)| u32::from(letter == mark) << cell)
            .sum()
    };
    let show = |picture: &&str| {
        format!(
            "x = {}; o = {}; TIMES(20) scan();",
            marks(picture, 'X'),
            marks(picture, 'O')
        )
    };
    let script: String = pictures.iter().map(show).collect();
    project(&CONSOLE.replace(
        "uint16_t last = 0;",
        &format!("{script} for (;;) scan(); uint16_t last = 0;"),
    ))
}

pub fn console_with(original: &str, replacement: &str) -> Project {
    assert!(CONSOLE.contains(original));
    project(&CONSOLE.replace(original, replacement))
}

const WIN: [&str; 5] = [
    "X../.../...",
    "X../O../...",
    "XX./O../...",
    "XX./OO./...",
    "XXX/OO./...",
];

#[test]
fn an_animation_that_shows_a_line_is_no_win() {
    let project = showing(&[
        "X../.../...",
        "XX./.../...",
        "XXX/.../...",
        ".../.../...",
        "OOO/OOO/OOO",
        "XXX/OO./...",
    ]);
    project
        .steps("- { expect: { game: playing }, for: 1s }")
        .passes();
}

#[test]
fn a_result_stands_from_the_last_mark_on_through_any_animation() {
    let project = showing(
        &[
            &WIN[..],
            &[".../OO./...", "OOO/OOO/OOO", ".../.../...", "O../.../..."],
        ]
        .concat(),
    );
    project
        .steps("- expect: { board: XXX/OO./... }\n- { expect: { game: X wins }, for: 1s }")
        .passes();
}

#[test]
fn a_board_that_goes_dark_ends_an_unfinished_game() {
    let project = showing(&[&["..O/.../...", "..O/..X/...", ".../.../..."], &WIN[..]].concat());
    project.steps("- expect: { game: X wins }").passes();
}

#[test]
fn it_begins_afresh_at_start_and_at_reset() {
    let project = showing(&WIN);
    for restart in ["press: again", "reset", "power-cycle"] {
        project.steps(&format!("- expect: {{ game: X wins }}\n- {restart}\n- {{ expect: {{ game: playing }}, for: 100ms }}")).passes();
    }
}

#[test]
fn it_begins_afresh_at_a_play_that_follows_a_finished_game() {
    let project = console_with(
        "const uint16_t closed = scan();",
        "if (over) { TIMES(20) scan(); x = o = over = 0; } const uint16_t closed = scan();",
    );
    let steps = "
        - { play: [5, 3, 7], firmware-plays: O }
        - { expect: { game: X wins, board: .../.../... }, within: 1s, for: 100ms }
        - { play: [9, 8, 4], firmware-plays: O }
        - { expect: { game: O wins }, within: 0ms }";
    project.steps(steps).passes();
}

#[test]
fn play_fails_on_an_illegal_answer() {
    let answer = "mark(&o, ~(x | o) & ((x | o) + 1),";
    for wrong in ["mark(&o, cell,", "mark(&x, 0100,", "mark(&o, 0300,"] {
        let steps = "- { play: [1], firmware-plays: O, reply-within: 100ms }\n- { expect: { game: playing }, for: 100ms }";
        console_with(answer, wrong).steps(steps).fails("legal move");
    }
}

#[test]
fn play_for_two_people_fails_if_the_firmware_moves() {
    console_with("ready", "ready")
        .steps("- play: [5, 9]")
        .fails("say so with `firmware-plays`");
}

#[test]
fn an_answer_that_is_scanned_before_its_move_counts_after_it() {
    // O answers at once on the top row, which is lit before the rows of these cells.
    console_with("ready", "ready")
        .steps("- press: [key9, key8, key7]\n- expect: { game: X wins }")
        .passes();
}

#[test]
fn a_mark_out_of_turn_is_not_taken_for_the_answer_to_a_later_move() {
    let project = showing(&[
        "X../.../...",
        "X../O../...",
        "X../OO./...",
        "XX./OO./...",
        "XXX/OO./...",
    ]);
    project
        .steps("- { expect: { game: playing }, for: 1s }")
        .passes();
}

#[test]
fn a_game_goes_on_after_a_dark_flash() {
    let project = showing(&[&WIN[..4], &[".../.../..."], &WIN[3..]].concat());
    project.steps("- expect: { game: X wins }").passes();
}

#[test]
fn a_game_goes_on_after_a_press_of_start_that_the_console_ignores() {
    let project = showing(&WIN);
    project
        .steps("- expect: { board: XX./OO./... }\n- press: again\n- expect: { game: X wins }")
        .passes();
}

#[test]
fn play_fails_on_a_second_mark_just_after_a_legal_answer() {
    console_with("mark(&o, ~(x | o) & ((x | o) + 1),", "mark(&o, 0110,")
        .steps("- { play: [1], firmware-plays: O }")
        .fails("O appeared on cell 7, which is no legal move");
}

#[test]
fn play_fails_if_the_wrong_side_has_opened() {
    showing(&["O../.../..."])
        .steps("- wait: 100ms\n- { play: [5], firmware-plays: O, first: X }")
        .fails("X was to start, but O has");
}

#[test]
fn look_ahead_fails_on_a_missed_block_unless_that_move_may_be_random() {
    // O takes the lowest free cell, so 1 and then 2, where only 6 blocks.
    let project = console_with("ready", "ready");
    let with = |keys| project.steps(&format!("- {{ play: [4, 5], firmware-plays: O, {keys} }}"));
    with("look-ahead: 1").passes();
    with("look-ahead: 2, random-moves: 1").fails("cell 6 wins sooner or loses later");
    with("look-ahead: 2, random-moves: 2").passes();
}
