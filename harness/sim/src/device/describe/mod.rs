//! Makes the description of a chip from its table, by the names of its registers and signals.

mod analog;
mod serial;
mod system;
mod timers;
mod usb;
mod vectors;

use super::Device;
use super::chips::Chip;
use super::families::Family;
use super::spec::{Feature, PeripheralSpecs, PortSpec};
use super::table::{Table, canonical_vector};
use crate::raw::CoreLayout;
use crate::register::Bit;

/// Lists the beginnings of the names of registers in which a bit that the table does not name is
/// reserved. For other registers, ATDF files leave out bits that exist.
const FULLY_NAMED: [&str; 12] = [
    "EECR", "EICRA", "EIMSK", "GICR", "GIMSK", "GTCCR", "PCICR", "SMCR", "TCCR", "TIMSK", "TWCR",
    "WDTCR",
];

/// Keeps a list for the life of the process. Each chip is described once.
fn leak<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

pub(super) fn describe(name: &'static str, chip: &Chip) -> Device {
    let table = &Table::new(&[chip.corrections, chip.family.corrections], chip.atdf);
    let [flash_bytes, eeprom_bytes] = ["flash", "eeprom"].map(|kind| table.numbers(kind)[0]);
    let ram = table.numbers("ram");
    let (ram_start, ram_end) = (ram[0] as u16, (ram[0] + ram[1] - 1) as u16);
    let largest_boot = table.numbers("boot").into_iter().max();
    let specs = peripherals(table, chip.family).expect("a table has every chip's basic registers");
    let is_mega = name.starts_with("atmega");
    let layout = CoreLayout {
        flash_bytes,
        page_bytes: specs.self_programming.page_bytes,
        ram: ram_start..=ram_end,
        signature: std::array::from_fn(|index| table.numbers("signature")[index] as u8),

        rampz: table.register("RAMPZ").filter(|_| flash_bytes > 0x1_0000),
        eind: table.register("EIND").filter(|_| flash_bytes > 0x2_0000),
        mcusr: specs.watchdog.mcusr,
        spmcsr: specs.self_programming.spmcsr,
        vectors: vectors::all(table),
    };
    Device {
        name,
        is_mega,
        architecture: Some(match flash_bytes {
            _ if !is_mega => 25,
            ..=0x2000 => 4,
            0x2001..=0x1_0000 => 5,
            0x1_0001..=0x2_0000 => 51,
            _ => 6,
        }),
        flash_bytes,
        boot_start: largest_boot.map_or(0, |bytes| flash_bytes - bytes),
        ram_start,
        ram_end,
        eeprom_bytes: eeprom_bytes as u16,
        vectors: leak(table.words("vectors").iter().copied()),
        canonical_vectors: table
            .words("vectors")
            .iter()
            .copied()
            .map(canonical_vector)
            .collect(),
        registers: leak(table.registers()),
        ports: leak((b'A'..=b'L').filter_map(|letter| port(table, letter))),
        analog_inputs: analog::inputs(table),
        layout: Some(layout),
        peripherals: Some(Box::leak(Box::new(specs))),
    }
}

fn port(table: &Table, letter: u8) -> Option<PortSpec> {
    let name = char::from(letter);
    Some(PortSpec {
        letter,
        pinx: table.register(&format!("PIN{name}"))?,
        bits: table.bit(&format!("PORT{name}")).mask,
    })
}

fn peripherals(table: &Table, family: &Family) -> Option<PeripheralSpecs> {
    let flags = ["EIFR", "PCIFR", "GIFR"];
    Some(PeripheralSpecs {
        sleep: system::sleep(table, family),
        power_reduction: leak(
            ["PRR|PRR0", "PRR1"]
                .iter()
                .filter_map(|name| table.register(name)),
        ),
        pud: table.bit("PUD"),
        didr: analog::didr(table),
        external_interrupts: leak(
            (0..8).filter_map(|line| system::external_interrupt(table, family, line)),
        ),
        pin_change_groups: leak((0..4).filter_map(|group| system::pin_change(table, group))),
        external_flags: leak(flags.iter().filter_map(|name| table.register(name))),
        eeprom: system::eeprom(table, family)?,
        watchdog: system::watchdog(table, family)?,
        self_programming: system::self_programming(table)?,
        fuses: system::fuses(table, family),
        clkpr: table.register("CLKPR"),
        timers: leak((0..6).filter_map(|number| timers::timer(table, number))),
        uarts: leak((0..4).filter_map(|number| serial::uart(table, number))),
        spis: leak((0..2).filter_map(|number| serial::spi(table, number))),
        twis: leak((0..2).filter_map(|number| serial::twi(table, number))),
        usi: serial::usi(table),
        adc: analog::adc(table, family),
        comparator: analog::comparator(table, family),
        usb: usb::controller(table),
        timer4: usb::timer4(table),
        tiny_timer: timers::tiny_timer(table),
        existing_bits: existing_bits(table, family),
        unmodelled: leak(unmodelled(table)),
    })
}

fn existing_bits(table: &Table, family: &Family) -> &'static [(u16, u8)] {
    let is_fully_named = |name: &str| FULLY_NAMED.iter().any(|start| name.starts_with(start));
    let registers = table.registers().filter(|(name, _)| is_fully_named(name));
    let named = registers.map(|(_, address)| {
        let fields = table.fields().filter(|(_, bits)| bits.address == address);
        (address, fields.fold(0, |all, (_, bits)| all | bits.mask))
    });
    let read_only = table
        .registers()
        .filter(|(name, _)| name.starts_with("PIN") && !family.toggles_pins);
    leak(named.chain(read_only.map(|(_, address)| (address, 0))))
}

fn unmodelled(table: &Table) -> impl Iterator<Item = (Feature, u16, u8)> {
    const SWITCHES: &[(Feature, &str)] = &[
        (Feature::ExternalMemory, "SRE"),
        (Feature::StartFrameDetection, "SFDE"),
        (Feature::StartFrameDetection, "SFDE1"),
        (Feature::ComparatorPin, "ACOE"),
        (Feature::FlowControl, "CTSEN"),
        (Feature::FlowControl, "RTSEN"),
    ];
    SWITCHES.iter().filter_map(|&(feature, name)| {
        let bits = table.bit(name);
        (bits != Bit::ABSENT).then_some((feature, bits.address, bits.mask))
    })
}
