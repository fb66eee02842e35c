//! Picks the part of a monochrome screen that tells two pictures apart.

use avrig_config::yaml::Node;

/// The most pixels that are written into a scenario, across and down: four characters of a small font.
const CROP: (usize, usize) = (24, 8);

/// The pixels of a [`Widget::Bitmap`](avrig_parts::drawing::Widget::Bitmap).
#[derive(Clone, PartialEq)]
pub(super) struct Bitmap {
    pub width: usize,
    pub pixels: String,
}

impl Bitmap {
    fn is_lit(&self, x: usize, y: usize) -> bool {
        let place = y * self.width + x;
        let digit = char::from(self.pixels.as_bytes()[place / 4]).to_digit(16);
        digit.is_some_and(|bits| bits << (place % 4) & 8 != 0)
    }

    /// Returns the value for an `expect` on the first place that is lit here and dark in `other`, or else
    /// the other way round.
    pub fn difference_from(&self, other: &Self) -> Option<Node> {
        let differs =
            |is_lit| move |x, y| self.is_lit(x, y) == is_lit && other.is_lit(x, y) != is_lit;
        self.crop(differs(true))
            .or_else(|| self.crop(differs(false)))
    }

    /// Returns the value for an `expect` on a region around the first pixels that differ.
    fn crop(&self, differs: impl Fn(usize, usize) -> bool) -> Option<Node> {
        let height = self.pixels.len() * 4 / self.width;
        let top = (0..height).find(|&y| (0..self.width).any(|x| differs(x, y)))?;
        let rows = top..height.min(top + CROP.1);
        let left = (0..self.width).find(|&x| rows.clone().any(|y| differs(x, y)))?;
        let row = |y| {
            let columns = left..self.width.min(left + CROP.0);
            columns
                .map(|x| if self.is_lit(x, y) { '#' } else { '.' })
                .collect()
        };
        let picture = rows.map(row).collect::<Vec<String>>().join("/");
        let corner = [left, top].map(|number| Node::of_text(&number.to_string()));
        Some(Node::of_entries([
            ("at", Node::of_list(corner)),
            ("shows", Node::of_text(&picture)),
        ]))
    }
}
