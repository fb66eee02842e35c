//! The other chips that simavr knows. Their sizes come from simavr, and no test checks them.

use std::sync::{Mutex, PoisonError};

use super::{Device, atmega328p, atmega2560, port};
use crate::raw::{MemoryMap, chip_names};

/// These differ from a verified chip only in their memories, so they share its corrections.
const LIKE_THE_328P: [&str; 4] = ["atmega48", "atmega88", "atmega168", "atmega328"];
const LIKE_THE_2560: [&str; 1] = ["atmega1280"];

/// There are few, so each is made once and kept.
static CACHE: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());

pub(super) fn named(name: &str) -> Option<&'static Device> {
    let name = chip_names().find(|&known| known == name)?;
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if !cache.iter().any(|device| device.name == name) {
        cache.push(Box::leak(Box::new(describe(name))));
    }
    cache.iter().copied().find(|device| device.name == name)
}

fn describe(name: &'static str) -> Device {
    let map = MemoryMap::of(name);
    let family = name.trim_end_matches(['p', 'a']);
    let peripherals = if LIKE_THE_328P.contains(&family) {
        atmega328p::DEVICE
    } else if LIKE_THE_2560.contains(&family) {
        atmega2560::DEVICE
    } else {
        Device {
            vectors: &[],
            ports: map
                .ports
                .iter()
                .map(|&(letter, pinx)| port(letter, pinx, 0xFF))
                .collect::<Vec<_>>()
                .leak(),
            analog_inputs: &[],
            peripherals: None,
            ..atmega328p::DEVICE
        }
    };
    Device {
        name,
        architecture: None,
        flash_bytes: map.flash_bytes,
        boot_start: 0,
        ram_start: map.ram_start,
        ram_end: map.ram_end,
        eeprom_bytes: map.eeprom_bytes,
        ..peripherals
    }
}
