//! Keeps the history of the variables that conditions read, and writes those that a scenario sets.
//!
//! Until `main` begins a variable has no value: its RAM may still hold noise.

mod text;

use std::sync::Arc;

use avrig_parts::history::{Moment, SharedTimeline, Timeline};
use avrig_sim::Instant;

pub(crate) use self::text::MAX_TEXT_BYTES;
use self::text::Text;
use super::Bench;
use crate::symbols::{Kind, Object, Symbols};

/// The variables whose history a bench keeps.
#[derive(Clone, Default)]
pub struct Variables {
    all: Vec<Variable>,
    texts: Vec<Text>,
    /// The address of `main`, if the image has one.
    pub main: Option<u32>,
    /// Whether `main` has been reached since the last reset, so that variables have values.
    pub main_reached: bool,
    /// When `main` was last reached.
    pub main_reached_at: Instant,
}

/// A variable or a piece of one that holds a number, with the history of that.
#[derive(Clone)]
pub struct Variable {
    /// The name by which conditions find it.
    pub name: String,
    /// Where it is, and how it is to be read.
    pub object: Arc<Object>,
    /// Its current contents.
    bytes: Vec<u8>,
    /// The value that it has without the firmware: as `main` began, or as it was last set.
    initial: Option<u64>,
    /// When the scenario last set it.
    pub(crate) set_at: Option<Instant>,
    /// The latest bits that it has had other than 0 and 1.
    pub(crate) beyond_one: Option<u64>,
    /// The history of its bits, which is `None` before `main` begins.
    pub values: Timeline<Option<u64>>,
}

impl Variables {
    /// Returns the number with this name, if its history is kept.
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.all.iter().find(|variable| variable.name == name)
    }

    /// Returns the string with this name, if its history is kept.
    pub(crate) fn text(&self, name: &str) -> Option<&Text> {
        self.texts.iter().find(|text| text.name == name)
    }

    /// Returns what a name stands for, if its history is kept.
    pub(crate) fn object(&self, name: &str) -> Option<&Arc<Object>> {
        let number = self.get(name).map(|variable| &variable.object);
        number.or_else(|| Some(&self.text(name)?.object))
    }

    /// Returns whether no variable's history is kept.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.texts.is_empty()
    }

    /// Records every variable's initial value, as `main` is reached.
    pub(super) fn begin(&mut self, now: Instant, keep_from: Instant) {
        (self.main_reached, self.main_reached_at) = (true, now);
        let moment = Moment { now, keep_from };
        for variable in &mut self.all {
            variable.record(moment);
            variable.initial = variable.values.latest();
        }
        for text in &mut self.texts {
            text.record(moment);
            text.initial.clone_from(text.values.latest());
        }
    }

    /// Returns these variables as they are on a chip that stops where `main` begins.
    pub(crate) fn frozen_at_start(&self) -> Self {
        let mut frozen = Self {
            main: None,
            main_reached: true,
            main_reached_at: Instant::NEVER,
            ..self.clone()
        };
        for variable in &mut frozen.all {
            variable.values = Timeline::new(variable.initial);
        }
        for text in &mut frozen.texts {
            text.values = SharedTimeline::new(text.initial.clone());
        }
        frozen
    }

    /// Makes every value unknown until `main` is reached again.
    pub(super) fn reset(&mut self, now: Instant, keep_from: Instant) {
        if self.main.is_some() {
            self.main_reached = false;
            for variable in &mut self.all {
                variable.values.record(now, None, keep_from);
            }
            for text in &mut self.texts {
                text.values.record(None, Moment { now, keep_from });
            }
        }
    }
}

fn little_endian(bytes: impl DoubleEndedIterator<Item = u8>) -> u128 {
    bytes.rfold(0, |whole, byte| whole << 8 | u128::from(byte))
}

impl Variable {
    /// Follows a store, and returns whether it concerns this variable.
    fn store(&mut self, address: u16, value: u8) -> bool {
        let offset = address.wrapping_sub(self.object.addresses.start);
        self.bytes
            .get_mut(usize::from(offset))
            .map(|byte| *byte = value)
            .is_some()
    }

    fn record(&mut self, Moment { now, keep_from }: Moment) {
        let whole = little_endian(self.bytes.iter().copied());
        let value = ((whole & self.object.mask()) >> self.object.bits.start) as u64;
        self.values.record(now, Some(value), keep_from);
        if value > 1 {
            self.beyond_one = Some(value);
        }
    }
}

impl Bench {
    /// Starts to keep the history of an object, as a string or as a number. If `main` has begun, it is taken
    /// to have been as it is all along. Returns false if it is not in RAM.
    pub(crate) fn follow_variable(
        &mut self,
        name: &str,
        object: Arc<Object>,
        is_text: bool,
    ) -> bool {
        if self.variables.is_empty() {
            let mut functions = Symbols::of(&self.image).functions().into_iter();
            let main = functions
                .find(|function| function.name == "main")
                .map(|main| main.address);
            main.inspect(|&main| self.chip.add_breakpoint(main));
            // The Rust API can add a variable at any time. Start-up code takes only microseconds,
            // so `main` counts as reached once any time has passed since the reset.
            (self.board.variables.main, self.board.variables.main_reached) =
                (main, main.is_none() || !self.is_just_reset());
        }
        let addresses = object.addresses.clone();
        // The letters in an array are stored one by one, unlike the bytes of a number.
        let is_array = is_text && matches!(object.kind, Kind::Text(_));
        let written_at_once = addresses.start..if is_array {
            addresses.start + 1
        } else {
            addresses.end
        };
        if !self.chip.watch_data(written_at_once) {
            return false;
        }
        let variables = &mut self.board.variables;
        let always = variables.main_reached.then_some(Moment {
            now: Instant::ZERO,
            keep_from: Instant::ZERO,
        });
        if is_text {
            let mut text = Text::new(name, object, &mut self.chip);
            always.inspect(|&moment| text.record(moment));
            variables.texts.push(text);
        } else {
            let mut variable = Variable {
                name: name.to_owned(),
                object,
                bytes: addresses
                    .filter_map(|address| self.chip.data(address))
                    .collect(),
                initial: None,
                set_at: None,
                beyond_one: None,
                values: Timeline::new(None),
            };
            always.inspect(|&moment| variable.record(moment));
            variables.all.push(variable);
        }
        true
    }

    /// Records that a byte was stored: by the firmware, or else by the scenario.
    pub(super) fn note_store(&mut self, address: u16, value: u8, is_by_firmware: bool) {
        let (moment, variables) = (self.moment(), &mut self.board.variables);
        for variable in &mut variables.all {
            if variable.store(address, value) && variables.main_reached {
                variable.record(moment);
                if !is_by_firmware {
                    variable.initial = variable.values.latest();
                    variable.set_at = Some(moment.now);
                }
            }
        }
        for text in &mut variables.texts {
            if text.store(address, value, &mut self.chip) && variables.main_reached {
                text.record(moment);
                if !is_by_firmware {
                    text.initial.clone_from(text.values.latest());
                }
            }
        }
    }

    /// Writes bytes to RAM between two instructions, as a debugger does.
    pub(crate) fn write_bytes(&mut self, address: u16, bytes: &[u8]) {
        // What the last instruction stored came first.
        self.take_outputs(Instant::NEVER);
        for (address, &value) in (address..).zip(bytes) {
            self.chip.set_data_unreported(address, value);
            self.note_store(address, value, false);
        }
    }

    /// Writes the bits of a number, and leaves any others in its bytes as they are.
    pub(crate) fn write_number(&mut self, object: &Object, value: u64) {
        let whole = little_endian(
            object
                .addresses
                .clone()
                .filter_map(|address| self.chip.data(address)),
        );
        let mask = object.mask();
        let whole = whole & !mask | u128::from(value) << object.bits.start & mask;
        self.write_bytes(
            object.addresses.start,
            &whole.to_le_bytes()[..object.addresses.len()],
        );
    }
}
