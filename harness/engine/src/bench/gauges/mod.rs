//! Measures pins as their edges pass, so that a check can count from the last input while the history of
//! the edges themselves is dropped.

mod states;

use avrig_parts::CopyOnWrite;
use avrig_parts::history::{Moment, Timeline};
use avrig_sim::{Instant, Level, Pin, PinSet, Span};

pub(crate) use self::states::{CountGauge, DelayGauge, Edges, PeriodGauge, Pulses, Reading};
use self::states::{Gauge, State};
use super::Bench;

type PulseHistories = [CopyOnWrite<Timeline<Pulses>>];

/// The measurements that a bench makes, each with its recent history.
#[derive(Clone, Default)]
pub(crate) struct Gauges {
    /// When the last input came.
    pub began: Instant,
    /// The pins whose pulses are measured.
    pub(super) pins: PinSet,
    /// The pulses of each pin. It is empty while none is measured.
    pulses: Vec<CopyOnWrite<Timeline<Pulses>>>,
    pub counts: GaugeList<CountGauge>,
    pub delays: GaugeList<DelayGauge>,
    pub periods: GaugeList<PeriodGauge>,
}

/// The gauges of one kind.
#[derive(Clone)]
pub(crate) struct GaugeList<G: Gauge>(Vec<(G, Timeline<G::State>)>);

impl<G: Gauge> Default for GaugeList<G> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Records the state that `step` makes of the one from before this instant, so that an edge which is
/// undone within the instant leaves no trace.
fn update<S: State>(
    history: &mut Timeline<S>,
    moment: Moment,
    began: Option<Instant>,
    step: impl FnOnce(S) -> S,
) {
    let Moment { now, keep_from } = moment;
    let before = match now {
        Instant::ZERO => S::default(),
        _ => history.value_at(now - Span::CYCLE),
    };
    let before = if Some(now) == began {
        before.restarted()
    } else {
        before
    };
    history.record(now, step(before), keep_from);
}

impl<G: Gauge> GaugeList<G> {
    /// Returns the history of a gauge that has been added.
    pub fn history(&self, gauge: G) -> &Timeline<G::State> {
        let known = self.0.iter().find(|known| known.0 == gauge);
        &known
            .expect("a condition's gauges are added before it is judged")
            .1
    }

    /// Adds a gauge. The Rust API can do so at any time, so it first gets the edges that are on record.
    fn add(&mut self, gauge: G, pulses: &PulseHistories, began: Instant) {
        if self.0.iter().any(|known| known.0 == gauge) {
            return;
        }
        let changes = |pin: Pin| {
            pulses[pin.index()]
                .back_from(Instant::NEVER)
                .map(|change| change.0)
        };
        let complete_from = gauge.pins().filter_map(|pin| changes(pin).last()).max();
        let mut instants: Vec<Instant> = gauge.pins().flat_map(changes).chain([began]).collect();
        instants.retain(|&at| Some(at) >= complete_from);
        instants.sort();
        let mut history = Timeline::new(G::State::default());
        for now in instants {
            let moment = Moment {
                now,
                keep_from: Instant::ZERO,
            };
            Self::follow_one(gauge, &mut history, pulses, moment, began);
        }
        self.0.push((gauge, history));
    }

    fn follow_one(
        gauge: G,
        history: &mut Timeline<G::State>,
        pulses: &PulseHistories,
        moment: Moment,
        began: Instant,
    ) {
        let pulses = |pin: Pin| pulses[pin.index()].value_at(moment.now);
        let began = gauge.restarts().then_some(began);
        update(history, moment, began, |state| {
            gauge.after(state, moment.now, pulses)
        });
    }

    fn follow(&mut self, pin: Pin, pulses: &PulseHistories, moment: Moment, began: Instant) {
        for (gauge, history) in self.0.iter_mut().filter(|own| own.0.pins().contains(pin)) {
            Self::follow_one(*gauge, history, pulses, moment, began);
        }
    }

    fn restart(&mut self, Moment { now, keep_from }: Moment) {
        for (_, history) in self.0.iter_mut().filter(|own| own.0.restarts()) {
            history.record(now, history.latest().restarted(), keep_from);
        }
    }
}

impl Gauges {
    /// Returns the history of a [measured](Bench::measure_pins) pin's pulses.
    pub fn pulses(&self, pin: Pin) -> &Timeline<Pulses> {
        &self.pulses[pin.index()]
    }

    /// Follows a change of a measured pin. `is_driving` says whether the scenario drives that.
    #[inline(never)]
    pub(super) fn follow(&mut self, pin: Pin, level: Level, is_driving: bool, moment: Moment) {
        update(
            self.pulses[pin.index()].to_mut(),
            moment,
            Some(self.began),
            |pulses| pulses.after(moment.now, level, is_driving),
        );
        self.counts.follow(pin, &self.pulses, moment, self.began);
        self.delays.follow(pin, &self.pulses, moment, self.began);
        self.periods.follow(pin, &self.pulses, moment, self.began);
    }
}

impl Bench {
    /// Keeps the history of these pins from now on, and counts and times their pulses.
    pub fn measure_pins(&mut self, pins: PinSet) {
        self.record_pins(pins);
        let moment = self.moment();
        for pin in pins.without(self.gauges.pins) {
            let (level, gauges) = (self.level(pin), &mut self.board.gauges);
            let none = || CopyOnWrite::new(Box::new(Timeline::new(Pulses::default())));
            gauges.pulses.resize_with(Pin::COUNT, none);
            gauges.pins = gauges.pins.union(pin.into());
            gauges.follow(pin, level, false, moment);
        }
    }

    pub(crate) fn measure_count(&mut self, gauge: CountGauge) {
        self.measure_pins(gauge.pins());
        let gauges = &mut self.board.gauges;
        gauges.counts.add(gauge, &gauges.pulses, gauges.began);
    }

    pub(crate) fn measure_delay(&mut self, gauge: DelayGauge) {
        self.measure_pins(gauge.pins());
        let gauges = &mut self.board.gauges;
        gauges.delays.add(gauge, &gauges.pulses, gauges.began);
    }

    pub(crate) fn measure_period(&mut self, gauge: PeriodGauge) {
        self.measure_pins(gauge.pins());
        let gauges = &mut self.board.gauges;
        gauges.periods.add(gauge, &gauges.pulses, gauges.began);
    }

    /// Begins counts and readings anew, as an input is about to be given. Those with a start of their own go on.
    pub(crate) fn restart_gauges(&mut self) {
        let (moment, gauges) = (self.moment(), &mut self.board.gauges);
        gauges.began = moment.now;
        for pin in gauges.pins {
            let history = &mut gauges.pulses[pin.index()];
            let restarted = history.latest().restarted();
            // Saved states go on sharing the pins that rest.
            if restarted != history.latest() {
                history
                    .to_mut()
                    .record(moment.now, restarted, moment.keep_from);
            }
        }
        gauges.delays.restart(moment);
        gauges.periods.restart(moment);
    }
}
