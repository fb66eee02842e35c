//! Connects simavr's own peripherals to the pins and the serial port, on chips that have no table.

use super::pads::Pads;
use super::{Peripherals, SharedState};
use crate::device::Device;
use crate::output::Output;
use crate::raw::{Core, IO_REGISTERS, Machine, ReadKind, WriteKind};

pub(super) fn install(machine: &Machine<Peripherals>) {
    machine.core().configure_stock_modules();
    for address in IO_REGISTERS {
        machine.hook_read(address, ReadKind::Stock);
        if machine.has_stock_writer(address) {
            machine.hook_write(address, WriteKind::Stock);
        }
    }
}

pub(super) fn write(
    core: &Core,
    shared: &mut SharedState,
    address: u16,
    value: u8,
    by_simavr: &dyn Fn(u8),
) {
    by_simavr(value);
    core.drop_stale_vectors();
    if core.stock_uart_data() == Some(address) {
        shared.outputs.push(
            core.now(),
            Output::Serial {
                port: 0,
                byte: value,
            },
            true,
        );
    }
}

/// Copies simavr's ports to the pins. simavr's timers write their compare outputs into the ports,
/// so this shows those too.
pub(super) fn latch(core: &Core, pads: &mut Pads) {
    core.for_stock_ports(|letter, direction, port| {
        if (b'A'..=b'L').contains(&letter) {
            pads.set_port(letter, direction, port);
        }
    });
}

/// Writes the pins' levels into PINx again. A reset clears those registers, and simavr then ignores
/// a level that has not changed.
pub(super) fn restore_inputs(core: &Core, device: &Device, pads: &Pads) {
    for port in device.ports {
        core.set(port.pinx, pads.synchronised_inputs(port.letter, core.now()));
    }
}
