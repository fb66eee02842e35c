//! The referee of a tic-tac-toe console: the part that hands the board's LEDs to a [`Tracker`].

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::yaml::{Fields, Node};
use avrig_parts::drawing::{Picture, Widget};
use avrig_parts::history::Probe;
use avrig_parts::{
    Context, Illustration, Kind, Matcher, Part, PartId, Parts, Redraw, Reply, View, Wiring,
};
use avrig_sim::{Instant, ResetCause, Span};

use super::drawing;
use super::rules::{Mark, Position, Status};
use super::setup::{self, Inputs, Setup};
use super::tracker::Tracker;

/// The `tic-tac-toe` part's entry in the registry.
pub(crate) const KIND: Kind = Kind::new(
    "tic-tac-toe",
    "A referee that follows a game on a grid",
    setup::KEYS,
    read,
)
.without_faults();

/// A part that derives the positions of a game from a grid of LEDs, and knows nothing else of the
/// console.
#[derive(Clone)]
pub(super) struct Referee {
    pub setup: Arc<Setup>,
    /// The game. Its history is final only before [`Part::unknown_from`].
    pub tracker: Tracker,
    /// The indices of the parts after which the referee reacts: the LEDs and the start button.
    followed: Vec<usize>,
    last_start: Option<Instant>,
    wake_at: Instant,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let setup = Arc::new(Setup::read(fields, wiring)?);
    let leds = setup.leds.iter().map(|led| led.index());
    Ok(Box::new(Referee {
        followed: leds.chain(setup.start.map(PartId::index)).collect(),
        tracker: Tracker::new(Arc::clone(&setup)),
        last_start: None,
        wake_at: Instant::NEVER,
        setup,
    }))
}

impl Referee {
    /// Forgets the game so far. A console that opens the next by itself may already have done so.
    pub fn begin_next_game(&mut self, context: &mut Context<'_>) {
        self.tracker.restarts.push_back((context.moment.now, true));
        self.react(context);
    }

    /// Returns what the board should show in `position`.
    pub fn picture_of(&self, position: Position, parts: &Parts) -> Picture {
        let (grid, palette) = (parts.get(self.setup.grid), &self.setup.palette);
        let colour =
            |cell: Option<Mark>| cell.map_or(palette.free, |mark| palette.sides[mark as usize]);
        grid.arrange(position.cells().map(|cell| grid.glyph_of(colour(cell))))
    }
}

impl Part for Referee {
    fn follows(&self) -> &[usize] {
        &self.followed
    }

    fn react(&mut self, context: &mut Context<'_>) {
        let (tracker, now) = (&mut self.tracker, context.moment.now);
        let started = (self.setup.start).and_then(|start| context.earlier(start).last_contact());
        if let Some(at) = started.filter(|_| started != self.last_start) {
            tracker.restarts.push_back((at, false));
            self.last_start = started;
        }
        if let Inputs::Buttons(buttons) = self.setup.inputs {
            tracker.contacts = buttons.map(|button| context.earlier(button).last_contact());
        }

        let leds = self.setup.leds.map(|led| context.earlier(led));
        let undecided = leds.iter().map(|led| led.undecided_from());
        let undecided = undecided.fold(now + Span::CYCLE, Instant::min);
        // The instant that was judged last is judged again, since an input can add to it.
        let mut at = tracker.judged_at;
        while at < undecided {
            let segments = leds.map(|led| led.seen().value_and_next_change(at));
            let colours = segments.map(|segment| segment.0);
            tracker.judge(at, colours, context.moment.keep_from);
            let others = tracker.restarts.front().map(|restart| restart.0);
            let changes = segments.iter().map(|segment| segment.1).chain(others);
            at = changes.fold(tracker.next_verdict_on_cursor(at), Instant::min);
        }
        self.wake_at = tracker.next_verdict_on_cursor(now);
    }

    fn next_wake(&self) -> Instant {
        self.wake_at
    }

    fn chip_was_reset(&mut self, _: ResetCause, context: &mut Context<'_>) {
        self.tracker.restarts.push_back((context.moment.now, false));
        self.react(context);
    }

    fn matcher(&self, index: usize, value: &Node, _: View<'_>) -> Option<Result<Box<dyn Matcher>>> {
        let referee = PartId::own(self, index);
        let status = value.choice("a state of a game", &Status::NAMED);
        Some(status.map(|status| Box::new(StatusMatcher { referee, status }) as _))
    }

    fn picture(&self, _: &Parts, at: Instant) -> Option<String> {
        Some(
            self.tracker
                .positions
                .value_at(at)
                .status()
                .name()
                .to_owned(),
        )
    }

    fn draw(&self, parts: &Parts, _: Instant) -> Vec<Widget> {
        drawing::board(&self.setup, parts).into_iter().collect()
    }

    fn redraw(&self, _: View<'_>, _: Instant) -> Redraw {
        Redraw::Needless
    }

    /// Takes the second move after the press for the answer, or the first while there is no second.
    fn reply_to(&self, contact: Instant) -> Option<Reply> {
        let moves = self
            .tracker
            .positions
            .after(contact)
            .take_while(|change| change.1.mark_count() > 0);
        Some(
            moves
                .take(2)
                .last()
                .map_or(Reply::Pending, |change| Reply::At(change.0)),
        )
    }

    fn unknown_from(&self, view: View<'_>) -> Instant {
        view.parts.get(self.setup.grid).unknown_from(view)
    }
}

/// The matcher for a game's status, such as `playing` or `X wins`.
#[derive(Clone)]
struct StatusMatcher {
    referee: PartId<Referee>,
    status: Status,
}

impl Matcher for StatusMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let referee = view.parts.get(self.referee);
        Probe::of(
            &referee.tracker.positions,
            at,
            referee.unknown_from(view),
            |position| position.status() == self.status,
        )
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let referee = view.parts.get(self.referee);
        let position = referee.tracker.positions.value_at(at);
        format!(
            "{}, at {}",
            position.status().name(),
            referee.picture_of(position, view.parts).on_one_line()
        )
    }

    fn illustration(&self, parts: &Parts) -> Option<Illustration> {
        Some(Illustration {
            part: parts.get(self.referee).setup.grid.index(),
            expected: None,
        })
    }
}
