//! Parts that users write in Rust.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use avrig_parts::custom::{DynPart, Legs};
use avrig_parts::nets::{Signal, Strength};
use avrig_sim::{Instant, Level, SUPPLY_MICROVOLTS, Span};

use super::{Error, Rig, bad_input};

/// A part of your own, which [`Rig::with_part`] wires to the chip.
///
/// It is plain data that reacts to edges. It is cloned whenever a bench is saved, and a power cycle
/// puts it back as it was given, so it must keep all of its state in its fields.
///
/// ```
/// use avrig::{Bench, Expect, Part, Pins, Rig};
///
/// /// Counts how often its one leg falls.
/// #[derive(Clone, Default)]
/// struct Counter(u32);
///
/// impl Part for Counter {
///     fn react(&mut self, pins: &mut Pins<'_>) {
///         self.0 += u32::from(pins.fell(0));
///         pins.show(self.0.to_string());
///     }
/// }
///
/// let rig = Rig::load("examples/parts/servo/avrig.yaml")?;
/// let rig = rig.with_part("pulses", &["D9"], Counter::default())?;
/// let mut bench = Bench::new(&rig);
/// bench.expect(Expect::that("pulses", "10"))?;
/// bench.finish()?;
/// # Ok::<(), avrig::Error>(())
/// ```
pub trait Part: Clone + Send + Sync + 'static {
    /// Called at power-on, whenever one of its legs changes (also by its own doing), and at the
    /// time that it asked for with [`Pins::wake_after`].
    fn react(&mut self, pins: &mut Pins<'_>);

    /// The numbers that [`Bench::set`](crate::Bench::set) may give it. By default it takes none.
    fn range(&self) -> Option<RangeInclusive<f64>> {
        None
    }

    /// Takes a number within [`Part::range`], such as what a sensor is to measure. The last one is
    /// given again after a power cycle.
    fn set(&mut self, value: f64, pins: &mut Pins<'_>) {
        let _ = (value, pins);
    }
}

/// What a [`Part`] does to one of its legs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// Nothing, as at power-on.
    Released,
    /// As an output of the chip.
    Low,
    /// As an output of the chip.
    High,
    /// Through about 10 kΩ.
    PullUp,
    /// Through about 10 kΩ.
    PullDown,
    /// An analog output, which stops at 0 and at 5.
    Volts(f64),
}

/// A [`Part`]'s view of the bench. Legs count from 0, in the order given to [`Rig::with_part`].
///
/// # Panics
/// A method panics if the part has no such leg.
pub struct Pins<'a>(Legs<'a>);

impl Pins<'_> {
    /// Emulated time since first power-on.
    pub fn now(&self) -> Duration {
        self.0.clock.duration(self.0.now - Instant::ZERO)
    }

    /// Whether a leg is high. While it floats or is between 1.5 V and 3 V, it reads as it last did.
    pub fn is_high(&self, leg: usize) -> bool {
        self.0.legs[leg].is_high
    }

    /// Whether a leg has gone high since the last call of [`Part::react`].
    pub fn rose(&self, leg: usize) -> bool {
        self.is_high(leg) && !self.0.legs[leg].was_high
    }

    /// Whether a leg has gone low since the last call of [`Part::react`].
    pub fn fell(&self, leg: usize) -> bool {
        !self.is_high(leg) && self.0.legs[leg].was_high
    }

    /// The voltage on a leg. `None` while it floats.
    pub fn volts(&self, leg: usize) -> Option<f64> {
        match self.0.legs[leg].level {
            Level::Floating => None,
            Level::Microvolts(microvolts) => Some(f64::from(microvolts) / 1e6),
        }
    }

    /// It stands until the next. The leg reads the result from the next call on.
    pub fn drive(&mut self, leg: usize, drive: Drive) {
        self.0.legs[leg].output = match drive {
            Drive::Released => Signal::default(),
            Drive::Low => Signal::new(Strength::Output, Level::LOW),
            Drive::High => Signal::new(Strength::Output, Level::HIGH),
            Drive::PullUp => Signal::new(Strength::Resistor, Level::HIGH),
            Drive::PullDown => Signal::new(Strength::Resistor, Level::LOW),
            Drive::Volts(volts) => {
                let microvolts = ((volts * 1e6).round() as u32).min(SUPPLY_MICROVOLTS);
                Signal::new(Strength::Output, Level::Microvolts(microvolts))
            }
        };
    }

    /// Has [`Part::react`] called after this long, and at least one cycle. It replaces an earlier wish.
    pub fn wake_after(&mut self, delay: Duration) {
        *self.0.wake = self.0.now + self.0.clock.span(delay).max(Span::CYCLE);
    }

    /// Whether this call is at the time that [`Pins::wake_after`] asked for.
    pub fn woke(&self) -> bool {
        self.0.woke
    }

    /// What the part shows from now on: `expect` and `never` compare with this text, and pictures
    /// hold it. At power-on it is empty.
    pub fn show(&mut self, text: impl Into<String>) {
        *self.0.shown = Some(text.into());
    }

    /// Reports a misuse by the firmware among the bench's warnings. Only a part's first is kept.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.0.warning.get_or_insert(message.into());
    }
}

impl std::fmt::Debug for Pins<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pins")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}

/// Runs a user's [`Part`] on the bench.
#[derive(Clone)]
struct Adapter<P>(P);

impl<P: Part> DynPart for Adapter<P> {
    fn react(&mut self, legs: Legs<'_>) {
        self.0.react(&mut Pins(legs));
    }

    fn range(&self) -> Option<RangeInclusive<f64>> {
        self.0.range()
    }

    fn set(&mut self, value: f64, legs: Legs<'_>) {
        self.0.set(value, &mut Pins(legs));
    }
}

impl Rig {
    /// This rig with one more part, whose legs are on these pins of the chip.
    pub fn with_part(&self, name: &str, pins: &[&str], part: impl Part) -> Result<Self, Error> {
        let mut wiring = avrig_engine::rig::Rig::clone(&self.wiring);
        let avrig_engine::rig::Rig {
            parts,
            target,
            nets,
            ..
        } = &mut wiring;
        parts
            .add_custom(name, pins, Box::new(Adapter(part)), target, nets)
            .map_err(bad_input)?;
        Ok(Self {
            wiring: Arc::new(wiring),
            ..self.clone()
        })
    }
}
