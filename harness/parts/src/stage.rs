//! Draws a whole rig: finds which parts are drawn, and what changes from frame to frame.

use avrig_sim::Instant;
use serde::Serialize;

use crate::drawing::Widget;
use crate::part::Parts;

/// The parts of a rig that draw themselves. Frames refer to each by its index in this list.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Stage {
    parts: Vec<DrawnPart>,
}

/// A part on a [`Stage`].
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DrawnPart {
    name: String,
    /// The words that the rig gives it.
    label: Option<String>,
    /// Whether another part draws it, as a strip does its pixels.
    member: bool,
    #[serde(skip)]
    index: usize,
}

/// The widgets of one part at one instant.
pub type RenderState = Vec<Widget>;

/// The parts whose drawing has changed, each with its index on the stage.
pub type FrameDiff<'a> = Vec<(usize, &'a RenderState)>;

impl Stage {
    /// Lists the parts that draw anything.
    pub fn of(parts: &Parts) -> Self {
        let is_drawn = |&index: &usize| !parts.part(index).draw(parts, Instant::ZERO).is_empty();
        let drawn = (0..parts.len()).filter(is_drawn).map(|index| DrawnPart {
            name: parts.name(index).to_owned(),
            label: parts.caption(index).map(str::to_owned),
            member: parts.is_member(index),
            index,
        });
        Self {
            parts: drawn.collect(),
        }
    }

    /// Returns the index in the rig of each part on the stage.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|drawn| drawn.index)
    }

    /// Draws each part as it was at `at`.
    pub fn draw(&self, parts: &Parts, at: Instant) -> Vec<RenderState> {
        let draw = |drawn: &DrawnPart| parts.part(drawn.index).draw(parts, at);
        self.parts.iter().map(draw).collect()
    }
}

/// Returns the parts that differ between two frames.
pub fn changes<'a>(before: &[RenderState], now: &'a [RenderState]) -> FrameDiff<'a> {
    let all = now.iter().enumerate();
    all.filter(|&(index, state)| before.get(index) != Some(state))
        .collect()
}
