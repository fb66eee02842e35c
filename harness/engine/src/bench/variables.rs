//! Keeps the history of the global variables that conditions read.
//!
//! Until `main` begins a variable has no value: its RAM may still hold noise.

use avrig_parts::history::Timeline;
use avrig_sim::Instant;

use super::Bench;
use crate::symbols::{Encoding, Symbols};

/// The variables whose history a bench keeps.
#[derive(Clone, Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// The address of `main`, if the image has one.
    pub main: Option<u32>,
    /// Whether `main` has been reached since the last reset, so that variables have values.
    pub main_reached: bool,
    /// When `main` was last reached.
    pub main_reached_at: Instant,
}

/// A global variable, or one byte of one, with the history of its value.
#[derive(Clone)]
pub struct Variable {
    /// The name as a condition gives it, without the `$`.
    pub name: String,
    /// The address of its first byte in data space.
    pub address: u16,
    /// How its bytes are to be read, if the image's debug information tells.
    pub encoding: Option<Encoding>,
    /// Its current contents.
    bytes: Vec<u8>,
    /// Its value as `main` began, if that was seen.
    initial: Option<u64>,
    /// The history of its bytes as a little-endian number, which is `None` before `main` begins.
    pub values: Timeline<Option<u64>>,
}

impl Variables {
    /// Returns the variable with this name, if its history is kept.
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.all.iter().find(|variable| variable.name == name)
    }

    /// Returns whether no variable's history is kept.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Adds a variable. If `main` has begun, it is taken to have held `bytes` all along.
    pub(super) fn add(
        &mut self,
        name: &str,
        address: u16,
        bytes: Vec<u8>,
        encoding: Option<Encoding>,
    ) {
        let mut variable = Variable {
            name: name.to_owned(),
            address,
            encoding,
            bytes,

            initial: None,
            values: Timeline::new(None),
        };
        if self.main_reached {
            variable.record(Instant::ZERO, Instant::ZERO);
        }
        self.all.push(variable);
    }

    /// Records every variable's initial value, as `main` is reached.
    pub(super) fn begin(&mut self, at: Instant, keep_from: Instant) {
        (self.main_reached, self.main_reached_at) = (true, at);
        for variable in &mut self.all {
            variable.record(at, keep_from);
            variable.initial = variable.values.latest();
        }
    }

    /// Returns these variables as they are on a chip that stops where `main` begins.
    pub(crate) fn frozen_at_start(&self) -> Self {
        let freeze = |variable: &Variable| Variable {
            name: variable.name.clone(),
            bytes: variable.bytes.clone(),
            values: Timeline::new(variable.initial),
            ..*variable
        };
        Self {
            all: self.all.iter().map(freeze).collect(),
            main: None,
            main_reached: true,
            main_reached_at: Instant::NEVER,
        }
    }

    /// Makes every value unknown until `main` is reached again.
    pub(super) fn reset(&mut self, at: Instant, keep_from: Instant) {
        if self.main.is_some() {
            self.main_reached = false;
            self.all
                .iter_mut()
                .for_each(|variable| variable.values.record(at, None, keep_from));
        }
    }

    /// Records that the firmware stored a byte at `address`.
    pub(super) fn store(&mut self, address: u16, value: u8, at: Instant, keep_from: Instant) {
        for variable in &mut self.all {
            let Some(byte) = variable
                .bytes
                .get_mut(usize::from(address.wrapping_sub(variable.address)))
            else {
                continue;
            };
            *byte = value;
            if self.main_reached {
                variable.record(at, keep_from);
            }
        }
    }
}

impl Variable {
    /// Returns its size in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    fn record(&mut self, at: Instant, keep_from: Instant) {
        let value = self
            .bytes
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte));
        self.values.record(at, Some(value), keep_from);
    }
}

impl Bench {
    /// Starts to keep the history of `size` bytes at `address`. Returns false if they are not in
    /// RAM.
    pub(crate) fn follow_variable(&mut self, name: &str, address: u16, size: u16) -> bool {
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
        let addresses = address..address.saturating_add(size);
        let bytes = addresses
            .clone()
            .filter_map(|address| self.chip.data(address))
            .collect();
        let is_in_ram = self.chip.watch_data(addresses);
        if is_in_ram {
            let is_whole = !name.ends_with(']');
            let encoding = is_whole
                .then(|| Symbols::of(&self.image).encoding_at(address))
                .flatten();
            self.board.variables.add(name, address, bytes, encoding);
        }
        is_in_ram
    }
}
