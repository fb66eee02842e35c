//! The primitives from which a part draws itself on the live page and in the HTML report.
//!
//! The pages know these primitives and no part, so a new part needs no JavaScript.

use serde::Serialize;

/// Red, green and blue, each from 0 to 255 in proportion to the light given out.
pub type Light = [u8; 3];

/// One element of a part's drawing at one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Widget {
    /// One round light.
    Lamp {
        /// What it gives out.
        light: Light,
        /// Whether only its brightness is known, so that the page chooses its colour.
        plain: bool,
    },
    /// A row of small lights.
    Lamps {
        /// What each gives out, from the left.
        lights: Vec<Light>,
    },
    /// The lamps of other parts, arranged in rows.
    Grid {
        /// The names of those parts.
        rows: Vec<Vec<String>>,
    },
    /// Text in a font of fixed width.
    Text {
        /// The text, which may have several lines.
        text: String,
        /// The surface that it is drawn on.
        style: TextStyle,
        /// The dots of the characters ₀ to ₇, if they stand for glyphs: rows of five, from bit 4 on the left.
        glyphs: Vec<[u8; 8]>,
    },
    /// Seven-segment digits.
    Segments {
        /// The digits from the left. Bits 0 to 6 are the segments a to g, and bit 7 is the point.
        digits: Vec<u8>,
        /// Whether the colon in the middle is lit, if there is one.
        colon: Option<bool>,
    },
    /// The levels of a chip's numbered legs, each under its name.
    Bits {
        /// The letters before each leg's number, such as `Q`.
        prefix: &'static str,
        /// A character for each leg, from the highest number to 0: `1`, `0`, `?` if unknown, or `-` if floating.
        levels: String,
    },
    /// A monochrome image.
    Bitmap {
        /// The width in pixels.
        width: usize,
        /// The height in pixels.
        height: usize,
        /// Hex digits, row by row from the top left. Each is four pixels, its highest bit leftmost.
        pixels: String,
        /// What its pixels look like.
        style: BitmapStyle,
        /// Whether it is drawn faintly, as for a module that is unplugged.
        faded: bool,
    },
    /// An image in colour.
    Pixmap {
        /// The width in pixels.
        width: usize,
        /// The height in pixels.
        height: usize,
        /// Pairs of a colour as 0xRRGGBB and a number of pixels, row by row from the top left.
        runs: Vec<u32>,
        /// Whether it is drawn faintly, as for a module that is unplugged.
        faded: bool,
    },
    /// A needle with a reading beneath it.
    Gauge {
        /// The needle's angle, clockwise from the left. With `None` it stays where it was.
        degrees: Option<f64>,
        /// The text beneath it.
        reading: String,
    },
    /// A source of sound, which the live page plays.
    Speaker {
        /// The pitch, or `None` while it is silent.
        hertz: Option<f64>,
    },
    /// A key that presses this part, which is a button.
    Key {
        /// Whether it is pressed.
        down: bool,
    },
    /// Keys that press other parts, arranged in rows.
    Keys {
        /// The keys, row by row.
        rows: Vec<Vec<KeyCap>>,
    },
    /// Keys that light up. They are drawn in place of a grid and of the buttons that they press.
    Pad {
        /// The name of the grid whose lamps light the keys.
        grid: String,
        /// A key for each lamp, row by row.
        cells: Vec<PadCell>,
        /// The symbols that a key shows when it is lit in their colours.
        symbols: Vec<PadSymbol>,
        /// Keyboard shortcuts for buttons beside the pad, each as the button's name and a key.
        shortcuts: Vec<(String, String)>,
    },
    /// A control that sets a quantity of this part to a number with a unit: a whole one, or tenths over a narrow range.
    Slider {
        /// The quantity's name, which is empty for the part's own.
        quantity: &'static str,
        /// Where it stands.
        value: f64,
        /// The values at its two ends.
        range: [f64; 2],
        /// The text that follows a value, such as `%`.
        unit: &'static str,
    },
    /// A control that sets a quantity of this part to `on` or `off`.
    Toggle {
        /// The quantity's name, which is empty for the part's own.
        quantity: &'static str,
        /// Where it stands.
        on: bool,
    },
}

/// What the pixels of a [`Widget::Bitmap`] look like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum BitmapStyle {
    /// Small and pale on black.
    Oled,
    /// Dark on light glass.
    Lcd,
    /// Large, round and red.
    Leds,
}

/// The surface that text is drawn on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum TextStyle {
    /// Light text on a dark label.
    Label,
    /// Dark text on lit glass.
    Backlit,
    /// Dark text on glass whose backlight is off.
    Unlit,
}

/// One key of [`Widget::Keys`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct KeyCap {
    /// The text on the key.
    pub label: String,
    /// The name of the button that it presses.
    pub button: String,
}

/// One key of a [`Widget::Pad`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PadCell {
    /// The name of the button that it presses.
    pub button: String,
    /// The key of the keyboard that presses it, if that is free.
    pub shortcut: String,
}

/// A symbol that a key of a [`Widget::Pad`] shows for one colour.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PadSymbol {
    /// The colour's name, such as `green`.
    pub colour: &'static str,
    /// The letter that a screen reader says.
    pub letter: char,
    /// The outline as an SVG path in a square of 100 by 100. It may be empty.
    pub path: &'static str,
}

impl Widget {
    /// Makes a label with this text.
    pub fn label(text: impl Into<String>) -> Self {
        Self::Text {
            text: text.into(),
            style: TextStyle::Label,
            glyphs: Vec::new(),
        }
    }
}
