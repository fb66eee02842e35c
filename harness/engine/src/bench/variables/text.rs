//! Keeps the history of a string, in an array or behind a pointer.

use std::sync::Arc;

use avrig_parts::history::{Moment, SharedTimeline};
use avrig_sim::Chip;

use crate::symbols::{Kind, Object};

/// The most bytes of a string that are followed, with its terminator.
pub(crate) const MAX_TEXT_BYTES: u16 = 128;

/// A string, with the history of its bytes up to the first NUL.
#[derive(Clone)]
pub(crate) struct Text {
    pub(super) name: String,
    pub object: Arc<Object>,
    /// Where its bytes begin.
    address: u16,
    /// Those bytes, of which there are none while a pointer leads outside RAM.
    bytes: Vec<u8>,
    pub(super) initial: Option<Vec<u8>>,
    /// Its history. It has no value before `main` begins, nor while it has no bytes.
    pub values: SharedTimeline<Option<Vec<u8>>>,
}

impl Text {
    pub(super) fn new(name: &str, object: Arc<Object>, chip: &mut Chip) -> Self {
        let mut text = Self {
            name: name.to_owned(),
            object,
            address: 0,
            bytes: Vec::new(),
            initial: None,
            values: SharedTimeline::new(None),
        };
        text.locate(chip);
        text
    }

    fn is_behind_pointer(&self) -> bool {
        matches!(self.object.kind, Kind::TextPointer)
    }

    /// Finds its bytes, and has the chip report their changes.
    fn locate(&mut self, chip: &mut Chip) {
        let own = self.object.addresses.clone();
        let byte = |address| chip.data(address).unwrap_or_default();
        let (start, end) = match self.is_behind_pointer() {
            true => (
                u16::from_le_bytes([byte(own.start), byte(own.start + 1)]),
                u16::MAX,
            ),
            false => (own.start, own.end),
        };
        let watch = |address| {
            chip.watch_data(address..address + 1)
                .then(|| chip.data(address))?
        };
        self.bytes = (start..end)
            .take(MAX_TEXT_BYTES.into())
            .map_while(watch)
            .collect();
        self.address = start;
    }

    /// Follows a store, and returns whether it concerns this string.
    pub(super) fn store(&mut self, address: u16, value: u8, chip: &mut Chip) -> bool {
        if self.is_behind_pointer() && self.object.addresses.contains(&address) {
            self.locate(chip);
            return true;
        }
        let byte = self
            .bytes
            .get_mut(usize::from(address.wrapping_sub(self.address)));
        byte.map(|byte| *byte = value).is_some()
    }

    pub(super) fn record(&mut self, moment: Moment) {
        let text = self.bytes.iter().copied().take_while(|&byte| byte != 0);
        self.values
            .record((!self.bytes.is_empty()).then(|| text.collect()), moment);
    }
}
