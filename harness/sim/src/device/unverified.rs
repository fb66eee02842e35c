//! Describes the other chips that simavr knows. Their sizes come from simavr, and no test checks
//! them.

use std::sync::{Mutex, PoisonError};

use super::Device;
use super::spec::port;
use crate::raw::{MemoryMap, chip_names};

/// Keeps each description for the life of the process, since there are few.
static CACHE: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());

pub(super) fn named(name: &str) -> Option<&'static Device> {
    let name = chip_names().find(|&known| known == name)?;
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if !cache.iter().any(|device| device.name == name) {
        cache.push(Box::leak(Box::new(describe(name))));
    }
    cache.iter().copied().find(|device| device.name == name)
}

/// Takes the memories from simavr, and the peripherals from a verified relative if there is one.
fn describe(name: &'static str) -> Device {
    let map = MemoryMap::of(name);
    let family = name.trim_end_matches(['p', 'a']);
    let relative = Device::VERIFIED
        .into_iter()
        .find(|device| device.relatives.contains(&family));
    let stock_ports = || {
        let ports = map
            .ports
            .iter()
            .map(|&(letter, pinx)| port(letter, pinx, 0xFF));
        &*ports.collect::<Vec<_>>().leak()
    };
    Device {
        name,
        relatives: &[],
        architecture: None,
        flash_bytes: map.flash_bytes,
        boot_start: 0,
        ram_start: map.ram_start,
        ram_end: map.ram_end,
        eeprom_bytes: map.eeprom_bytes,
        vectors: relative.map_or(&[], |device| device.vectors),
        ports: relative.map_or_else(stock_ports, |device| device.ports),
        analog_inputs: relative.map_or(&[], |device| device.analog_inputs),
        peripherals: relative.and_then(|device| device.peripherals),
    }
}
