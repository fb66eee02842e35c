//! The `play` step in the public Rust API.

use std::time::Duration;

use avrig_config::yaml::Node;
use avrig_engine::write::{self, Options};

/// A side in tic-tac-toe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The side that starts, unless [`Play::first`] says otherwise.
    X,
    /// The other side.
    O,
}

/// The moves of a tic-tac-toe game, for [`Bench::play`](crate::Bench::play) to make.
#[derive(Clone, Debug)]
#[must_use = "nothing is played until this is passed to `Bench::play`"]
pub struct Play {
    cells: Vec<u8>,
    options: Options,
}

impl Play {
    /// Plays these cells in turn. They are numbered 1 to 9, row by row from the top left.
    ///
    /// By default two people play, so the cells are the moves of both sides.
    pub fn cells(cells: impl IntoIterator<Item = u8>) -> Self {
        let (cells, options) = (cells.into_iter().collect(), Options::default());
        Self { cells, options }
    }

    /// Sets the side that the firmware plays. It must then answer each move.
    pub fn firmware_plays(self, side: Side) -> Self {
        self.with("firmware-plays", Node::of_text(&format!("{side:?}")))
    }

    /// Sets the side that starts. The default is [`Side::X`].
    pub fn first(self, side: Side) -> Self {
        self.with("first", Node::of_text(&format!("{side:?}")))
    }

    /// Sets the longest time allowed from a press's first contact to the answering LED. The default
    /// is 10 s.
    pub fn reply_within(self, limit: Duration) -> Self {
        self.with("reply-within", write::duration(limit))
    }

    fn with(mut self, key: &'static str, value: Node) -> Self {
        self.options.set(key, value);
        self
    }

    /// Converts the moves to the step that a scenario file would hold.
    pub(crate) fn into_step(self) -> Node {
        let cells = self
            .cells
            .iter()
            .map(|cell| Node::of_text(&cell.to_string()));
        self.options.into_step("play", Node::of_list(cells))
    }
}
