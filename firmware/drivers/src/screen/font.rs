//! A font of digits, a colon and capitals, five pixels by seven. The drawing is turned into columns
//! at compile time.

use crate::flash::{Flash, flash};

pub const WIDTH: usize = 5;
const HEIGHT: usize = 7;

const DRAWING: [[&[u8]; HEIGHT]; 3] = [
    [
        b".###. ..#.. ####. ####. #..#. ##### .###. ##### .###. .###. .....",
        b"#...# .##.. ....# ....# #..#. #.... #.... ....# #...# #...# .....",
        b"#..## #.#.. ....# ....# #..#. #.... #.... ....# #...# #...# ..#..",
        b"#.#.# ..#.. .###. .###. ##### ####. ####. ...#. .###. .#### .....",
        b"##..# ..#.. #.... ....# ...#. ....# #...# ..#.. #...# ....# .....",
        b"#...# ..#.. #.... ....# ...#. ....# #...# ..#.. #...# ....# ..#..",
        b".###. ##### ##### ####. ...#. ####. .###. ..#.. .###. .###. .....",
    ],
    [
        b".###. ###.. .#### ####. ##### ##### .#### #...# ##### ..### #...# #.... #...#",
        b"#...# #..#. #.... #...# #.... #.... #.... #...# ..#.. ....# #...# #.... ##.##",
        b"#...# #..#. #.... #...# #.... #.... #.... #...# ..#.. ....# #..#. #.... #.#.#",
        b"##### ####. #.... #...# ###.. ###.. #..## ##### ..#.. ....# ###.. #.... #...#",
        b"#...# #...# #.... #...# #.... #.... #...# #...# ..#.. ....# #..#. #.... #...#",
        b"#...# #...# #.... #...# #.... #.... #...# #...# ..#.. #...# #...# #.... #...#",
        b"#...# ####. .#### ####. ##### #.... .#### #...# ##### .###. #...# ##### #...#",
    ],
    [
        b"#...# .###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####",
        b"##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#",
        b"#.#.# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. #...# ...#.",
        b"#..## #...# #...# #...# #...# .###. ..#.. #...# .#.#. #...# ..#.. .###. ..#..",
        b"#...# #...# ####. #...# ####. ....# ..#.. #...# .#.#. #.#.# .#.#. ..#.. .#...",
        b"#...# #...# #.... #..#. #..#. ....# ..#.. #...# .#.#. ##.## #...# ..#.. #....",
        b"#...# .###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. #####",
    ],
];

/// The index of the glyph `0`. A blank comes first, and then the glyphs in the order drawn.
const FIRST_DIGIT: u8 = 1;
const FIRST_LETTER: u8 = FIRST_DIGIT + 11;
const GLYPHS: usize = FIRST_LETTER as usize + 26;

/// Returns a character's columns from left to right, with the top pixel in bit 0. A character that
/// the font lacks is blank.
pub fn glyph(character: u8) -> Flash {
    let index = match character {
        b'0'..=b':' => FIRST_DIGIT + (character - b'0'),
        b'A'..=b'Z' => FIRST_LETTER + (character - b'A'),
        _ => 0,
    };
    flash!(&COLUMNS).part(usize::from(index) * WIDTH, WIDTH)
}

const COLUMNS: [u8; GLYPHS * WIDTH] = {
    let mut columns = [0; GLYPHS * WIDTH];
    let (mut filled, mut band) = (WIDTH, 0);
    while band < DRAWING.len() {
        let mut x = 0;
        while x < DRAWING[band][0].len() {
            let mut y = 0;
            while y < HEIGHT {
                columns[filled] |= ((DRAWING[band][y][x] == b'#') as u8) << y;
                y += 1;
            }
            filled += (DRAWING[band][0][x] != b' ') as usize;
            x += 1;
        }
        band += 1;
    }
    assert!(filled == columns.len());
    columns
};
