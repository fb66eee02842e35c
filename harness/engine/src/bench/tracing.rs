//! Lets a search look into the chip: its tracer, its memory, and the pins that it reads.

use avrig_parts::nets::{Strength, Terminal};
use avrig_sim::{Pin, PinSet, TraceLog, TraceOptions, WarningKind};

use super::Bench;

impl Bench {
    /// Starts the chip's tracer, in place of any earlier one.
    pub(crate) fn start_tracing(&mut self, options: TraceOptions) {
        self.chip.start_tracing(options);
    }

    /// Stops the chip's tracer, and returns what it has seen.
    pub(crate) fn stop_tracing(&mut self) -> TraceLog {
        self.chip.stop_tracing()
    }

    /// Returns the bytes of the global variables, from the start of RAM.
    pub(crate) fn static_data(&self) -> Vec<u8> {
        self.chip.static_data()
    }

    /// Returns the bytes at these addresses of data space.
    pub(crate) fn bytes_at(&self, addresses: impl Iterator<Item = u16>) -> Vec<u8> {
        addresses
            .filter_map(|address| self.chip.data(address))
            .collect()
    }

    /// Returns the byte address of the chip's next instruction.
    pub(crate) fn pc(&self) -> u32 {
        self.chip.pc()
    }

    /// Returns whether the core sleeps, and an interrupt could wake it.
    pub(crate) fn awaits_interrupt(&self) -> bool {
        self.chip.awaits_interrupt()
    }

    /// Lists the pins with nothing wired to them that the firmware has read while they floated, has pulled
    /// up, or takes interrupts from. Each comes with whether the ADC converted it. All pins are recorded from then on.
    pub(crate) fn open_inputs(&mut self) -> Vec<(Pin, bool)> {
        self.record_pins(PinSet::ALL);
        let warnings = self.chip.warnings();
        let was_seen = |kind| warnings.iter().any(|warning| warning.kind == kind);
        let device = self.image.device();
        let of_usarts = (0..device.serial_ports()).filter_map(|port| device.serial_pins(port));
        let of_buses: PinSet = of_usarts.chain(device.i2c_pins()).flatten().collect();
        let analog: PinSet = device.analog_inputs().iter().copied().collect();
        let open = (device.digital_pins().union(analog)).without(self.nets.shared_pins());
        let interrupting = self.chip.interrupt_pins();
        open.filter_map(|pin| {
            let is_analog = was_seen(WarningKind::FloatingAnalogInput(pin));
            let is_input = match self.nets.signal(Terminal::Pin(pin)).strength {
                Strength::None => {
                    is_analog
                        || interrupting.contains(pin)
                        || was_seen(WarningKind::FloatingInput(pin))
                }
                Strength::InternalPullUp => !of_buses.contains(pin),
                _ => false,
            };
            is_input.then_some((pin, is_analog))
        })
        .collect()
    }
}
