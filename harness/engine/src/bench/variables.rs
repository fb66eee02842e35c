//! The history of the global variables that conditions read.
//!
//! A wide variable is stored a byte at a time, so bytes that change within two cycles a byte count
//! as one write. Until `main` begins a variable has no value: its RAM may still hold noise.

use avrig_parts::history::Timeline;
use avrig_sim::{Instant, Span};

use crate::symbols::Encoding;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub address: u16,
    /// If the image tells.
    pub encoding: Option<Encoding>,
    bytes: Vec<u8>,
    /// When the latest write began.
    written: Instant,
    /// Its bytes as a number, the lowest first.
    pub values: Timeline<Option<u64>>,
}

#[derive(Clone, Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// The address of `main`, if the image has one.
    pub main: Option<u32>,
    pub has_begun: bool,
    pub began_at: Instant,
}

impl Variable {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// When the latest write began, and when it is sure to be whole.
    pub(crate) fn latest_write(&self) -> (Instant, Instant) {
        (
            self.written,
            self.written + Span(2 * (self.size() as u64 - 1)),
        )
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

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.all.iter().find(|variable| variable.name == name)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Its past is taken to be its present.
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
            written: Instant::ZERO,
            values: Timeline::new(None),
        };
        if self.has_begun {
            variable.record(Instant::ZERO, Instant::ZERO);
        }
        self.all.push(variable);
    }

    pub(super) fn begin(&mut self, at: Instant, keep_from: Instant) {
        (self.has_begun, self.began_at) = (true, at);
        self.all
            .iter_mut()
            .for_each(|variable| variable.record(at, keep_from));
    }

    pub(super) fn reset(&mut self, at: Instant, keep_from: Instant) {
        if self.main.is_some() {
            self.has_begun = false;
            self.all
                .iter_mut()
                .for_each(|variable| variable.values.record(at, None, keep_from));
        }
    }

    pub(super) fn store(&mut self, address: u16, value: u8, at: Instant, keep_from: Instant) {
        for variable in &mut self.all {
            let Some(byte) = variable
                .bytes
                .get_mut(usize::from(address.wrapping_sub(variable.address)))
            else {
                continue;
            };
            *byte = value;
            if self.has_begun {
                if at > variable.latest_write().1 {
                    variable.written = at;
                }
                variable.record(variable.written, keep_from);
            }
        }
    }
}
