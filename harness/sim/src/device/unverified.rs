//! Describes the other chips that simavr knows. Their sizes come from simavr, and no test checks
//! them.

use super::Device;
use super::spec::PortSpec;
use crate::raw::MemoryMap;

pub(super) fn describe(name: &'static str) -> Device {
    let map = MemoryMap::of(name);
    let ports = map.ports.iter().map(|&(letter, pinx)| PortSpec {
        letter,
        pinx,
        bits: 0xFF,
    });
    Device {
        name,
        architecture: None,
        is_mega: true,
        flash_bytes: map.flash_bytes,
        boot_start: 0,
        ram_start: map.ram_start,
        ram_end: map.ram_end,
        eeprom_bytes: map.eeprom_bytes,
        vectors: &[],
        canonical_vectors: Vec::new(),
        registers: &[],
        ports: Vec::from_iter(ports).leak(),
        analog_inputs: &[],
        layout: None,
        peripherals: None,
    }
}
