//! A push button, whose contact bounces as it closes and as it opens.

use std::collections::VecDeque;

use avrig_config::diagnostic::Result;
use avrig_config::units;
use avrig_config::yaml::Fields;
use avrig_sim::{Instant, ResetCause, Span};

use super::wiring::PULL;
use super::{Context, Holds, Key, Kind, Look, Part, Parts, Wiring};
use crate::bench::{Change, Nets, SwitchId, Terminal};

pub(super) const KIND: Kind = Kind::new(
    "button",
    "A push button",
    &[
        Key::required("pin", Holds::Terminal, "One leg"),
        Key::optional("to", Holds::Terminal, "What it closes to; GND by default"),
        PULL,
        HOLD,
        GAP,
        BOUNCE,
    ],
    read,
);

pub(super) const HOLD: Key = Key::optional(
    "hold",
    Holds::Span,
    "How long a press closes it; 80ms by default",
);
pub(super) const GAP: Key = Key::optional(
    "gap",
    Holds::Span,
    "How long the next input waits after a press; 80ms by default",
);
pub(super) const BOUNCE: Key = Key::optional(
    "bounce",
    Holds::Span,
    "How long its contact bounces; 1ms by default",
);

const DEFAULT_HOLD_MS: u64 = 80;
const DEFAULT_GAP_MS: u64 = 80;
const DEFAULT_BOUNCE_MS: u64 = 1;
/// How often the contact springs back in one bounce.
const REBOUNDS: std::ops::RangeInclusive<usize> = 2..=8;

#[derive(Clone)]
pub(crate) struct Button {
    pub hold: Span,
    pub gap: Span,
    bounce: Span,
    switch: SwitchId,
    random: fastrand::Rng,
    /// Where the contact ends up when `moves` are over.
    down: bool,
    moves: VecDeque<Change<bool>>,
    last_contact: Option<Instant>,
    /// The release that follows `last_contact`, which may be still to come.
    last_release: Instant,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let pin = wiring.live(fields.require("pin")?)?;
    let to = wiring.terminal_or(fields, "to", Terminal::Ground)?;
    if to == pin {
        return Err(fields
            .error("both ends of this button are on the same pin")
            .help("set `to` to GND, 5V or another pin"));
    }
    wiring.pull(fields, pin)?;
    Ok(Box::new(Button::between(pin, to, fields, wiring)?))
}

impl Button {
    /// Takes [`HOLD`], [`GAP`] and [`BOUNCE`] from `fields`.
    pub(super) fn between(
        from: Terminal,
        to: Terminal,
        fields: &Fields<'_>,
        wiring: &mut Wiring<'_>,
    ) -> Result<Self> {
        let clock = wiring.target.clock;
        let hold = fields.read("hold", |node| units::positive_span(node, clock))?;
        Ok(Self {
            hold: hold.unwrap_or(units::millis(DEFAULT_HOLD_MS, clock)),
            gap: wiring.span_or(fields, "gap", DEFAULT_GAP_MS)?,
            bounce: wiring.span_or(fields, "bounce", DEFAULT_BOUNCE_MS)?,
            switch: wiring.nets.add_switch(from, to),
            random: fastrand::Rng::with_seed(0),
            down: false,
            moves: VecDeque::new(),
            last_contact: None,
            last_release: Instant::NEVER,
        })
    }

    /// Sets where it is before power-on.
    pub(super) fn start(&mut self, down: bool, nets: &mut Nets) {
        self.down = down;
        nets.set_switch(self.switch, down);
    }

    /// Whether the last press, bounces aside, covers `at`.
    pub(super) fn is_down_at(&self, at: Instant) -> bool {
        self.last_contact
            .is_some_and(|contact| (contact..self.last_release).contains(&at))
    }

    pub fn is_down(&self) -> bool {
        self.down
    }

    /// When it last made first contact, bounces aside.
    pub fn last_contact(&self) -> Option<Instant> {
        self.last_contact
    }

    /// Closes or opens it at `at`, which cuts short any bounce that is still going on then.
    pub fn move_at(&mut self, at: Instant, down: bool, bounce: Option<Span>) {
        self.moves.retain(|&(earlier, _)| earlier < at);
        self.moves.push_back((at, down));
        self.down = down;
        self.last_release = if down { Instant::NEVER } else { at };
        if down {
            self.last_contact = Some(at);
        }
        let bounce = bounce.unwrap_or(self.bounce);
        if bounce > Span::ZERO {
            let flips = 2 * self.random.usize(REBOUNDS);
            let mut delays: Vec<u64> = (0..flips).map(|_| self.random.u64(1..=bounce.0)).collect();
            delays.sort_unstable();
            let positions = [!down, down].into_iter().cycle();
            self.moves.extend(
                delays
                    .into_iter()
                    .map(|delay| at + Span(delay))
                    .zip(positions),
            );
        }
    }
}

impl Part for Button {
    fn next_wake(&self) -> Instant {
        self.moves.front().map_or(Instant::NEVER, |&(at, _)| at)
    }

    fn react(&mut self, context: &mut Context<'_>) {
        while let Some((_, closed)) = self.moves.pop_front_if(|(at, _)| *at <= context.moment.now) {
            context.nets.set_switch(self.switch, closed);
        }
    }

    fn seed(&mut self, random: fastrand::Rng) {
        self.random = random;
    }

    fn look(&self, _: &Parts, at: Instant) -> Option<Look> {
        Some(Look::Button {
            down: self.is_down_at(at),
        })
    }

    /// A hand takes far longer to reach the reset button or the plug than a contact to settle.
    fn chip_was_reset(&mut self, cause: ResetCause, context: &mut Context<'_>) {
        if cause != ResetCause::Watchdog {
            self.moves.clear();
            context.nets.set_switch(self.switch, self.down);
        }
    }
}
