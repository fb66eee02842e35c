//! Shows parts as coloured text on a terminal, and as widgets on the pages.

mod colour;
mod picture;
mod widget;

pub use self::colour::Colour;
pub(crate) use self::picture::WILDCARD;
pub use self::picture::{Glyph, Picture};
pub use self::widget::{KeyCap, Light, PadCell, PadSymbol, TextStyle, Widget};
