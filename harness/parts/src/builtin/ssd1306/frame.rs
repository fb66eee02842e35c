//! The image on the panel. A pixel whose memory was never written is neither lit nor dark, so it
//! meets no expectation: on a real module it is noise.

use std::fmt::Write;

pub(super) const WIDTH: usize = 128;
pub(super) const ROWS: usize = 64;
const NOISE: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834;

/// Bit maps of the pixels that are known to be lit and known to be dark. A row's highest bit is its
/// leftmost pixel.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Rows {
    pub lit: [u128; ROWS],
    pub dark: [u128; ROWS],
}

impl Rows {
    pub(crate) const UNKNOWN: Self = Self {
        lit: [0; ROWS],
        dark: [0; ROWS],
    };
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Frame {
    pub rows: Rows,
    pub height: usize,
    pub is_on: bool,
    pub lacks_charge_pump: bool,
}

/// A rectangle that lies on the panel, and is not empty.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Region {
    pub(crate) fn area(self) -> usize {
        self.width * self.height
    }

    fn count(self, rows: &[u128; ROWS]) -> usize {
        let mask = u128::MAX << (WIDTH - self.width) >> self.x;
        let rows = rows[self.y..self.y + self.height].iter();
        rows.map(|row| (row & mask).count_ones() as usize).sum()
    }
}

impl Frame {
    pub fn off(height: usize) -> Self {
        let rows = Rows {
            lit: [0; ROWS],
            dark: [u128::MAX; ROWS],
        };
        Self {
            rows,
            height,
            is_on: false,
            lacks_charge_pump: false,
        }
    }

    pub fn whole(&self) -> Region {
        Region {
            x: 0,
            y: 0,
            width: WIDTH,
            height: self.height,
        }
    }

    pub(crate) fn lit_in(&self, region: Region) -> usize {
        region.count(&self.rows.lit)
    }

    pub(crate) fn dark_in(&self, region: Region) -> usize {
        region.count(&self.rows.dark)
    }

    fn pixel(&self, x: usize, y: usize) -> Option<bool> {
        let is_set = |row: u128| row << x >> (WIDTH - 1) != 0;
        let is_lit = is_set(self.rows.lit[y]);
        (is_lit || is_set(self.rows.dark[y])).then_some(is_lit)
    }

    /// Formats a region with one character for each pixel, as pictures are written in a scenario.
    pub fn format_region(&self, region: Region) -> String {
        let letter = |x, y| {
            self.pixel(x, y)
                .map_or('?', |lit| if lit { '#' } else { '.' })
        };
        let row = |y| {
            (region.x..region.x + region.width)
                .map(|x| letter(x, y))
                .collect()
        };
        let rows: Vec<String> = (region.y..region.y + region.height).map(row).collect();
        rows.join("\n")
    }

    /// Draws the frame as text, with two rows of pixels to a line so that they come out square.
    pub fn picture(&self) -> String {
        let edge = "─".repeat(WIDTH);
        let mut text = format!("┌{edge}┐\n");
        for y in (0..self.height).step_by(2) {
            text.push('│');
            text.extend(
                (0..WIDTH).map(|x| match (self.pixel(x, y), self.pixel(x, y + 1)) {
                    (Some(false), Some(false)) => ' ',
                    (Some(true), Some(false)) => '▀',
                    (Some(false), Some(true)) => '▄',
                    (Some(true), Some(true)) => '█',
                    _ => '?',
                }),
            );
            text.push_str("│\n");
        }
        text + &format!("└{edge}┘\n")
    }

    /// Encodes the pixels as hex digits for the pages. Those that were never written show as noise.
    pub fn hex(&self) -> String {
        let mut text = String::with_capacity(self.height * WIDTH / 4);
        for y in 0..self.height {
            let noise = NOISE.rotate_left((y * y) as u32);
            let _ = write!(
                text,
                "{:032x}",
                self.rows.lit[y] | noise & !self.rows.dark[y]
            );
        }
        text
    }
}
