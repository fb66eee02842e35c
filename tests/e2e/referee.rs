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
    for (wrong, words) in [
        ("mark(&o, cell,", "O moved onto cell 1, which X had taken"),
        ("mark(&x, 0100,", "legal move"),
        ("mark(&o, 0300,", "legal move"),
    ] {
        let steps = "- { play: [1], firmware-plays: O, reply-within: 100ms }\n- { expect: { game: playing }, for: 100ms }";
        console_with(answer, wrong).steps(steps).fails(words);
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
fn a_game_is_followed_through_the_dark_with_no_play_step() {
    // The scan stops before each answer, and then lights the top row, with the answer, first.
    console_with(
        "if (!over) {",
        "if (!over) { scan(); DDRD = 0; _delay_ms(30);",
    )
    .steps("- { press: [key9, key8, key7], gap: 100ms }\n- expect: { game: X wins }")
    .passes();
}

#[test]
fn a_scan_that_stops_for_any_time_and_on_any_row_is_no_glitch() {
    // The last row stays lit, and the pauses lie on both sides of the 20 ms that a person sees.
    console_with(
        "if (!over) {",
        "if (!over) { scan(); TIMES(150 + (x * 7 + o) % 23) _delay_us(100);",
    )
    .steps("- { play: [9], firmware-plays: O }\n- explore: { firmware-plays: O }")
    .ends_with(0, "replies after a dark board");
}

#[test]
fn a_blinking_cursor_is_not_the_mark_that_its_cell_had_before() {
    let (dark, blink, moved) = (".../.../...", "X../.../...", ".X./.../...");
    let won = [&WIN[..], &[WIN[4]]].concat();
    for before in [&[blink, blink][..], &won] {
        let project = showing(&[before, &[dark, blink, dark, moved]].concat());
        let rig = project.read("avrig.yaml");
        project.write("avrig.yaml", rig + "\n    cursor: { blink: 150ms }\n");
        // The step begins while the cursor is lit.
        let wait = 120 * before.len() + 180;
        project
            .steps(&format!("- wait: {wait}ms\n- play: [2]"))
            .passes();
    }
}

#[test]
fn two_people_may_let_either_side_open() {
    let project = showing(&[".../.../...", "O../.../..."]);
    let play = |first| format!("- {{ play: [1], first: {first} }}");
    project.steps(&play("either")).passes();
    project
        .steps(&play("X"))
        .fails("the next move was not X on cell 1");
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
