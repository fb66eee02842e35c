//! What all screens of pixels share: their frames and the history of those, what can be expected of
//! them, and how they are drawn. A [`Module`] puts a [`Controller`] on a bus in front of one.

mod expected;
mod frame;
mod matcher;
mod module;
mod render;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::yaml::Fields;
use avrig_sim::{Instant, Span};

use self::expected::Expected;
pub(crate) use self::expected::{EXPECT_KEYS, read_rows};
use self::frame::Frame;
pub(crate) use self::frame::{Canvas, Orientation, Output, Pixel};
pub(crate) use self::matcher::{HasScreen, read_matcher};
pub(crate) use self::module::{CS, Controller, DC, Module, Port, RESET};
pub(crate) use self::render::half_blocks;
use crate::drawing::{BitmapStyle, Image, Widget};
use crate::history::{Redraws, SharedTimeline};
use crate::part::{Context, Fault, Redraw};

pub(crate) const ROTATION: Key = Key::optional(
    "rotation",
    ValueType::Choice(&["0", "90", "180", "270"]),
    "How far clockwise the firmware turns its picture; checks see it upright",
);
pub(crate) const MIRROR: Key = Key::optional(
    "mirror",
    ValueType::Choice(&["true", "false"]),
    "Whether the panel is wired with left and right exchanged",
);

/// The number of answers that a frame remembers.
const MAX_ANSWERS: usize = 16;

/// Describes a panel.
#[derive(Clone, Copy)]
pub(crate) struct Panel {
    pub width: usize,
    pub height: usize,
    /// Whether each row of its controller's canvas is a column on it.
    pub is_transposed: bool,
    /// What its pixels look like, or `None` if they have colours.
    pub style: Option<BitmapStyle>,
    /// The highest setting of its brightness, if it has such a setting.
    pub max_intensity: Option<u8>,
}

/// A panel, with the history of what it has shown.
#[derive(Clone)]
pub(crate) struct Screen {
    panel: Panel,
    frames: SharedTimeline<CachedFrame>,
    redraws: Redraws,
    is_unplugged: bool,
    /// When it was last unplugged or plugged in.
    plugged_at: Instant,
}

/// A frame with what has been worked out from it. A check asks again at every byte on the bus.
struct CachedFrame {
    frame: Frame,
    answers: Mutex<Vec<(Arc<Expected>, bool)>>,
    widget: OnceLock<Widget>,
}

impl PartialEq for CachedFrame {
    fn eq(&self, other: &Self) -> bool {
        self.frame == other.frame
    }
}

impl CachedFrame {
    fn new(frame: Frame) -> Self {
        Self {
            frame,
            answers: Mutex::default(),
            widget: OnceLock::new(),
        }
    }

    fn meets(&self, expected: &Arc<Expected>) -> bool {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers.iter().find(|known| Arc::ptr_eq(&known.0, expected)) {
            return known.1;
        }
        let holds = expected.holds(&self.frame);
        answers.truncate(MAX_ANSWERS - 1);
        answers.insert(0, (Arc::clone(expected), holds));
        holds
    }
}

impl Screen {
    /// Reads [`ROTATION`] and [`MIRROR`]. A redraw ends after a `pause` without new pixels.
    pub fn read(fields: &Fields<'_>, panel: Panel, pause: Span) -> Result<Self> {
        let turns = [("0", 0), ("90", 1), ("180", 2), ("270", 3)];
        let quarters = fields.read("rotation", |node| node.choice("a rotation", &turns))?;
        let mut orientation = Orientation::of_quarters(quarters.unwrap_or(0));
        let (width, height) = match orientation.swaps {
            true => (panel.height, panel.width),
            false => (panel.width, panel.height),
        };
        orientation.flips_x ^= fields.read("mirror", |node| node.boolean())? == Some(true);
        orientation.swaps ^= panel.is_transposed;
        let frame = Frame {
            output: Output::Off(None),
            orientation,
            width,
            height,
        };
        Ok(Self {
            panel,
            frames: SharedTimeline::new(CachedFrame::new(frame)),
            redraws: Redraws::new(pause),
            is_unplugged: false,
            plugged_at: Instant::ZERO,
        })
    }

    /// Records what the panel shows from now on, and where the writes began that led to it.
    pub fn show(&mut self, output: Output, written_from: Option<usize>, context: &Context<'_>) {
        let latest = &self.frames.latest().frame;
        match written_from {
            Some(position) => self.redraws.note_write(position, context.moment),
            None if output != latest.output => self.redraws.end(),
            None => {}
        }
        let frame = Frame { output, ..*latest };
        self.frames.record(CachedFrame::new(frame), context.moment);
        if self.is_unplugged != (context.fault() == Fault::UNPLUGGED) {
            (self.is_unplugged, self.plugged_at) = (!self.is_unplugged, context.moment.now);
        }
    }

    fn frame_at(&self, at: Instant) -> &Frame {
        &self.frames.value_at(at).frame
    }

    /// Describes the screen for a snapshot.
    pub fn picture(&self, at: Instant) -> String {
        match (self.frame_at(at), self.panel.style) {
            (frame, _) if !frame.is_on() => "off".to_owned(),
            (frame, Some(_)) => half_blocks(frame.width, frame.height, |x, y| frame.pixel(x, y)),
            (frame, None) => render::colour_letters(frame),
        }
    }

    pub fn image(&self, at: Instant) -> Image {
        let image = render::image(self.frame_at(at), self.panel.style);
        image.enlarged(render::scale(self.panel.style))
    }

    pub fn redraw(&self, at: Instant) -> Redraw {
        Redraw::only_if(self.frames.changes_at(at) || self.plugged_at == at, at)
    }

    pub fn draw(&self, at: Instant) -> Vec<Widget> {
        let CachedFrame { frame, widget, .. } = self.frames.value_at(at);
        let draw = || render::widget(frame, self.panel.style, self.is_unplugged);
        // Unplugging a dark screen makes no new frame, but fades it.
        vec![match frame.is_on() {
            true => widget.get_or_init(draw).clone(),
            false => draw(),
        }]
    }
}
