//! What was done and what was seen since power-on, from which a scenario can be recorded.

use avrig_config::yaml::Node;
use avrig_parts::Parts;
use avrig_parts::builtin::Grid;
use avrig_sim::Instant;

/// Hours of play. Memory must not grow beyond that.
const MAX_ENTRIES: usize = 200_000;

#[derive(Clone)]
pub(super) enum Deed {
    Button {
        name: String,
        down: bool,
    },
    /// A step that takes no time.
    Step(Node),
    Send(Vec<u8>),
}

#[derive(Clone)]
pub(super) enum Sight {
    /// A part, by its index, shows this from now on.
    Picture(usize, String),
    /// Serial text up to a line end, or to a pause.
    Line(String),
    WatchdogReset,
}

#[derive(Clone, Default)]
pub(super) struct Diary {
    pub deeds: Vec<(Instant, Deed)>,
    pub sights: Vec<(Instant, Sight)>,
    /// When it ran out of room.
    pub full_from: Option<Instant>,
}

/// The parts whose pictures fit on a line of a scenario. A grid speaks for its LEDs.
pub(super) fn subjects(parts: &Parts) -> Vec<usize> {
    let cells: Vec<usize> = parts
        .all::<Grid>()
        .flat_map(|grid| parts.get(grid).cells().iter().map(|cell| cell.index()))
        .collect();
    let is_short = |picture: String| picture.len() <= 200;
    let is_subject = |&index: &usize| {
        let part = parts.part(index);
        !cells.contains(&index)
            && !parts.is_member(index)
            && part.as_expected(parts, Instant::ZERO).is_some()
            && part.picture(parts, Instant::ZERO).is_some_and(is_short)
    };
    (0..parts.len()).filter(is_subject).collect()
}

impl Diary {
    fn has_room(&mut self, at: Instant) -> bool {
        if self.deeds.len() + self.sights.len() >= MAX_ENTRIES {
            self.full_from.get_or_insert(at);
        }
        self.full_from.is_none()
    }

    pub fn did(&mut self, at: Instant, deed: Deed) {
        if self.has_room(at) {
            self.deeds.push((at, deed));
        }
    }

    pub fn saw(&mut self, at: Instant, sight: Sight) {
        if self.has_room(at) {
            self.sights.push((at, sight));
        }
    }

    pub fn length(&self) -> (usize, usize) {
        (self.deeds.len(), self.sights.len())
    }

    pub fn go_back(&mut self, (deeds, sights): (usize, usize), now: Instant) {
        self.deeds.truncate(deeds);
        self.sights.truncate(sights);
        self.full_from.take_if(|from| *from >= now);
    }
}
