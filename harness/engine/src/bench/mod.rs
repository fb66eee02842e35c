//! Runs a chip together with its parts. Nothing polls: time jumps from one event to the next.

pub mod backtrace;
#[cfg(test)]
mod comparison;
mod control;
mod digest;
mod gauges;
mod generators;
mod instruments;
mod interest;
mod quiet;
mod races;
mod recorders;
pub mod recording;
mod resets;
mod serial;
mod serial_lines;
mod step;
mod tracing;
mod usb;
mod variables;
mod warnings;
mod waveforms;

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use avrig_parts::history::{Change, Moment, Timeline};
use avrig_parts::nets::{Nets, Terminal};
use avrig_parts::{Context, CopyOnWrite, Coupling, Part, PartId, Parts, Setting, View};
use avrig_sim::{
    Chip, Drive, Engine, FastCoreStats, Frame, Frequency, Image, Instant, InterruptedWrite, Level,
    OutputFilter, Pin, PinSet, SavedChip, Span, Supply,
};

use self::gauges::Gauges;
pub(crate) use self::gauges::{CountGauge, DelayGauge, Edges, PeriodGauge, Pulses, Reading};
use self::generators::Generators;
pub use self::instruments::Instruments;
use self::instruments::SavedInstruments;
pub use self::interest::{Interest, StepLimits};
pub(crate) use self::races::data_map;
pub use self::recorders::{Debugger, Recorders};
pub use self::resets::{PendingReset, ResetKind};
pub use self::serial::SerialLog;
pub use self::serial_lines::SerialEvent;
use self::serial_lines::SerialLink;
use self::step::Happened;
pub(crate) use self::variables::MAX_TEXT_BYTES;
pub use self::variables::{Variable, Variables};
pub use self::waveforms::Waveforms;
use crate::profile::BudgetMonitor;
use crate::rig::Rig;

/// The number of inputs that are kept for a failure to show.
const MAX_LOGGED_INPUTS: usize = 16;

/// A running chip with its parts, and the history of their signals.
pub struct Bench {
    /// The wiring that the bench was built from.
    pub rig: Arc<Rig>,
    /// The firmware.
    pub image: Arc<Image>,
    /// The seed of the chip's noise and the parts' bounce.
    pub seed: u64,
    /// The start and end of every EEPROM write, while a search is logging them.
    pub eeprom_writes: Option<Vec<Range<Instant>>>,
    /// The observers of the core.
    pub instruments: Instruments,
    /// The waveform writer, the recording and the debugger.
    pub recorders: Recorders,
    coupling: Coupling,
    serial_links: Vec<SerialLink>,
    engine: Engine,
    chip: Chip,
    board: BoardState,
}

/// All the state of a bench that lies outside the chip.
#[derive(Clone)]
pub struct BoardState {
    /// The bench's time. Everything up to and at this instant has happened.
    ///
    /// The chip may be ahead: by a few cycles, since an instruction cannot be split, or by more while
    /// no input can come. What it did meanwhile waits among its outputs.
    now: Instant,
    /// The instant before which history may be dropped.
    keep_from: Instant,
    /// The pins that this applies to, and the same instant for all others.
    keep_pins_from: (PinSet, Instant),
    last_reset: Instant,
    /// When the chip last did something that a part or a check could notice.
    last_output: Instant,
    nets: Nets,
    /// What the chip has been told that the board needs.
    filter: OutputFilter,
    /// The pins that a scenario has ever `set`.
    forced: PinSet,
    generators: Generators,
    /// The pins whose history is kept.
    recorded: PinSet,
    /// The history of each pin's level. Most pins never change, so saved states share these.
    pins: Vec<CopyOnWrite<Timeline<Level>>>,
    /// What is measured on pins.
    pub(crate) gauges: Gauges,
    /// The parts in their current state.
    pub parts: Parts,
    /// The global variables that conditions read.
    pub variables: Variables,
    /// The unread output of each serial port and each stream of the USB host, and then what each `serial`
    /// part has received.
    pub serial: Vec<SerialLog>,
    /// The resets that no step has made or expected yet.
    pub pending_resets: VecDeque<PendingReset>,
    /// The first brown-out that no step expected before the supply fell again.
    passed_brown_out: Option<PendingReset>,
    /// The start and end of the latest EEPROM write.
    pub eeprom_write: Option<Range<Instant>>,
    /// When the firmware ended, and with which status.
    pub exit: Option<Change<i16>>,
    /// The latest inputs and resets, in words.
    inputs: VecDeque<Change<Arc<str>>>,
    /// The pins that were driven high and low at once, each with when that was found.
    contentions: Vec<Change<Pin>>,
    bypasses: Vec<serial_lines::Bypass>,
}

/// A saved state of a bench. It can be restored into any bench of the same rig and image, on any
/// thread.
#[derive(Clone)]
pub struct SavedBench {
    chip: SavedChip,
    instruments: SavedInstruments,
    board: BoardState,
}

/// Exposes the state outside the chip, which is all that a reader of a bench may see.
impl Deref for Bench {
    type Target = BoardState;

    fn deref(&self) -> &BoardState {
        &self.board
    }
}

impl DerefMut for Bench {
    fn deref_mut(&mut self) -> &mut BoardState {
        &mut self.board
    }
}

impl Bench {
    /// Makes a bench that is at power-on, before the first instruction.
    pub fn new(rig: Arc<Rig>, image: Arc<Image>, seed: u64, eeprom: &[u8]) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let setup = rig.target.options.setup_for(&image, rig.target.clock);
        let mut chip = Chip::on_board(&image, setup, random.u64(..));
        chip.load_eeprom(eeprom);
        let serial_links = SerialLink::all(&rig);
        let board = BoardState {
            now: Instant::ZERO,
            keep_from: Instant::ZERO,
            keep_pins_from: (PinSet::NONE, Instant::ZERO),
            filter: OutputFilter::default(),
            forced: PinSet::NONE,
            generators: Generators::default(),
            recorded: PinSet::NONE,
            last_reset: Instant::ZERO,
            last_output: Instant::ZERO,
            nets: rig.nets.clone(),
            pins: vec![CopyOnWrite::new(Box::new(Timeline::new(Level::Floating))); Pin::COUNT],
            gauges: Gauges::default(),
            parts: rig.parts.clone(),
            variables: Variables::default(),
            serial: vec![SerialLog::default(); image.device().text_ports() + serial_links.len()],
            pending_resets: VecDeque::new(),
            passed_brown_out: None,
            eeprom_write: None,
            exit: None,
            inputs: VecDeque::new(),
            contentions: Vec::new(),
            bypasses: Vec::new(),
        };
        let mut bench = Self {
            coupling: Coupling::of(&rig.parts, &rig.nets, image.device()),
            serial_links,
            rig,
            image,
            seed,
            eeprom_writes: None,
            instruments: Instruments::default(),
            recorders: Recorders::default(),
            engine: Engine::default(),
            chip,
            board,
        };
        bench.parts.seed(&mut random);
        bench.settle(Happened::default());
        bench
    }

    /// Selects the core that executes instructions.
    pub fn set_engine(&mut self, engine: Engine) {
        self.engine = engine;
        self.chip.set_engine(engine);
    }

    /// Returns how many cycles the fast core has run or skipped on its fast paths.
    pub fn fast_core_stats(&self) -> FastCoreStats {
        self.chip.fast_core_stats()
    }

    /// Saves the state of the chip and all around it. The device must be one that can be saved.
    pub fn save(&self) -> SavedBench {
        SavedBench {
            chip: self.chip.save(),
            instruments: self.instruments.save(),
            board: self.board.clone(),
        }
    }

    /// Returns the bench to a saved state. What its instruments have measured is kept.
    pub fn restore(&mut self, saved: &SavedBench) {
        if let (None, Some(main)) = (self.variables.main, saved.board.variables.main) {
            self.chip.add_breakpoint(main);
        }
        self.chip.restore(&saved.chip);
        self.instruments.restore(&saved.instruments);
        self.board.clone_from(&saved.board);
    }

    /// Makes a bench with the same rig, image, core and instruments, for a saved state to be
    /// restored into.
    pub fn fork(&self) -> Self {
        let mut fork = self.twin();
        fork.instruments = self.instruments.fork();
        for address in self
            .instruments
            .budget
            .iter()
            .flat_map(BudgetMonitor::breakpoints)
        {
            fork.chip.add_breakpoint(address);
        }
        fork
    }

    /// Adds what a fork's instruments have measured to this bench's.
    pub fn merge(&mut self, fork: Self) {
        self.instruments.merge(fork.instruments);
    }

    /// Counts the warnings so far, which is cheaper than to build them.
    pub fn warning_count(&self) -> usize {
        self.warnings_of_chip().len()
            + self.contentions.len()
            + self.bypasses.len()
            + self.parts.warnings().count()
    }

    /// Returns the chip's warnings, but for those from where it has run ahead.
    fn warnings_of_chip(&self) -> Vec<avrig_sim::Warning> {
        let mut warnings = self.chip.warnings();
        warnings.retain(|warning| warning.at <= self.now);
        warnings
    }

    /// Returns the contents of the EEPROM.
    pub fn eeprom(&self) -> Vec<u8> {
        self.chip.eeprom()
    }

    /// Writes these bytes to the EEPROM, from address 0.
    pub fn load_eeprom(&mut self, bytes: &[u8]) {
        self.chip.load_eeprom(bytes);
    }

    /// Returns the firmware's call stack, innermost frame first.
    pub fn backtrace(&self) -> Vec<Frame> {
        self.chip.backtrace()
    }

    /// Returns whether nothing more will happen without an input.
    pub fn is_at_rest(&self) -> bool {
        self.chip.is_at_rest() && self.next_wake() == Instant::NEVER
    }

    /// Returns the earliest instant at which a part or a signal acts by itself.
    #[inline]
    pub(crate) fn next_wake(&self) -> Instant {
        self.parts.next_wake().min(self.generators.next_change)
    }

    /// Returns whether the chip produced an output at the current instant.
    pub(crate) fn has_just_acted(&self) -> bool {
        self.now == self.last_output
    }

    /// Returns what parts and their matchers can see.
    pub fn view(&self) -> View<'_> {
        View {
            parts: &self.parts,
            now: self.now,
            clock: self.clock(),
        }
    }

    /// Returns the bench's time. Everything up to and at this instant has happened.
    pub fn now(&self) -> Instant {
        self.now
    }

    /// Returns whether the chip has run past the bench's time.
    pub fn is_chip_ahead(&self) -> bool {
        self.chip.now() > self.now
    }

    /// Returns the first instant of which nothing is known yet.
    pub fn unknown_from(&self) -> Instant {
        self.now + Span::CYCLE
    }

    /// Returns the frequency of the chip's clock.
    pub fn clock(&self) -> Frequency {
        self.rig.target.clock
    }

    /// Returns whether no time has passed since power-on or reset.
    pub fn is_just_reset(&self) -> bool {
        self.now == self.last_reset
    }

    /// Returns when the chip was last reset or powered on.
    pub fn last_reset(&self) -> Instant {
        self.last_reset
    }

    /// Returns what the chip does to a pin now.
    pub(crate) fn chip_drive(&self, pin: Pin) -> Drive {
        self.nets.chip_drive(pin)
    }

    /// Returns the level of a pin that a part, a check or the waveforms follow.
    pub fn level(&self, pin: Pin) -> Level {
        self.nets.signal(Terminal::Pin(pin)).level
    }

    /// Returns the history of a [recorded](Bench::record_pins) pin's level.
    pub fn pin(&self, pin: Pin) -> &Timeline<Level> {
        &self.pins[pin.index()]
    }

    /// Returns the latest inputs and resets, oldest first.
    pub fn inputs(&self) -> impl Iterator<Item = &Change<Arc<str>>> {
        self.inputs.iter()
    }

    /// Logs an input, in the words that a failure will show among its last events.
    pub(crate) fn add_recent_event(&mut self, what: String) {
        if let Some(recorder) = &mut self.recorders.recording {
            recorder.record_event(self.board.now, &what);
        }
        if self.inputs.len() == MAX_LOGGED_INPUTS {
            self.inputs.pop_front();
        }
        self.board.inputs.push_back((self.board.now, what.into()));
    }

    fn moment(&self) -> Moment {
        Moment {
            now: self.now,
            keep_from: self.keep_from,
        }
    }

    /// Applies `action` to a part at the current instant, and lets the nets settle.
    pub fn with_part_mut<P: Part>(
        &mut self,
        id: PartId<P>,
        action: impl FnOnce(&mut P, &mut Context<'_>),
    ) {
        let moment = self.moment();
        self.board
            .parts
            .with_part_mut(id, &mut self.board.nets, moment, action);
        self.settle(Happened::default());
    }

    /// Changes a quantity of a part at the current instant, and lets the nets settle.
    pub fn set_part(&mut self, setting: Setting) {
        let moment = self.moment();
        self.board.parts.set(setting, &mut self.board.nets, moment);
        self.settle(Happened::default());
    }

    /// Returns the supply as it is now.
    pub fn supply(&self) -> Supply {
        self.nets.supply()
    }

    /// Moves the supply at the current instant, and lets the nets settle.
    pub fn set_supply(&mut self, supply: Supply) {
        let was_held = self.chip.is_held_in_reset();
        self.move_supply(supply);
        self.settle(Happened::default());
        self.follow_reset_hold(was_held);
    }

    fn move_supply(&mut self, supply: Supply) {
        if !self.chip.is_held_in_reset() && supply < self.supply() {
            self.pass_over_brown_outs();
        }
        self.board.nets.set_supply(supply);
        let mut settled = self.nets.clone();
        settled.settle();
        self.chip
            .set_supply(supply, &|pin| settled.signal(Terminal::Pin(pin)).level);
    }

    /// Lets the board see at once that an input has begun or ended a hold in reset, as it sees the step
    /// `reset`.
    fn follow_reset_hold(&mut self, was_held: bool) {
        if self.chip.is_held_in_reset() != was_held {
            self.take_outputs(Instant::NEVER);
        }
    }

    /// Restarts the chip. What it did in its last instruction reaches the board first, since a pin that
    /// then floats goes on reading that level.
    fn restart(&mut self, how: impl FnOnce(&mut Chip)) {
        self.take_outputs(Instant::NEVER);
        self.restart_gauges();
        how(&mut self.chip);
        self.take_outputs(Instant::NEVER);
    }

    /// Pulses the reset pin.
    pub fn reset(&mut self) {
        self.restart(Chip::reset);
        self.last_output = self.now;
    }

    /// Cuts the power and restores it. `interrupted` says what becomes of the bytes that are being
    /// written, in the EEPROM and in parts.
    pub fn power_cycle(&mut self, interrupted: InterruptedWrite) {
        self.board.parts.set_interrupted_write(interrupted);
        self.restart(|chip| chip.power_cycle(interrupted));
        self.board
            .parts
            .set_interrupted_write(InterruptedWrite::default());
        self.last_output = self.now;
    }
}
