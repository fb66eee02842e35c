//! simavr's own kinds of chip and their peripheral modules, for chips that we have no models of.

use std::ffi::{CStr, CString};
use std::{iter, slice};

use simavr_ffi as ffi;

use super::Core;
use super::core::bit_of;
use crate::device::PortSpec;
use crate::{Pin, Span};

unsafe extern "C" {
    /// Ends with a null pointer. It is declared in a header that the bindings leave out.
    static avr_kind: [*const ffi::avr_kind_t; 0];
}

/// The index of a UART's input among its IRQs.
const UART_INPUT: usize = 0;

/// Every name that simavr has a chip for.
pub(crate) fn chip_names() -> impl Iterator<Item = &'static str> {
    let kinds = (&raw const avr_kind).cast::<*const ffi::avr_kind_t>();
    // SAFETY: the table is constant, and is read no further than its null pointer.
    let kinds = (0..).map_while(move |index| unsafe { (*kinds.add(index)).as_ref() });
    let names = kinds.flat_map(|kind| kind.names.into_iter().take_while(|name| !name.is_null()));
    // SAFETY: the names are string literals.
    names.filter_map(|name| unsafe { CStr::from_ptr(name) }.to_str().ok())
}

/// What simavr knows of a chip's memories and ports.
pub(crate) struct MemoryMap {
    pub flash_bytes: u32,
    pub ram_start: u16,
    pub ram_end: u16,
    pub eeprom_bytes: u16,
    pub ports: Vec<PortSpec>,
}

impl MemoryMap {
    /// `name` is one of [`chip_names`].
    pub fn of(name: &str) -> Self {
        let name = CString::new(name).expect("a chip's name has no zero byte");
        let (core, last_register) = Core::blank(&name, 1_000_000);
        // SAFETY: plain fields of the instance, and of modules that lie within it.
        unsafe {
            let port = |module: *mut ffi::avr_ioport_t| PortSpec {
                letter: (*module).name as u8,
                input: (*module).r_pin,
                bits: 0xFF,
            };
            let ports = core.modules(c"port").map(port);
            Self {
                flash_bytes: (*core.avr).flashend + 1,
                ram_start: last_register + 1,
                ram_end: (*core.avr).ramend,
                eeprom_bytes: core.with_stock_eeprom(|bytes| bytes.len() as u16),
                ports: ports
                    .filter(|port| (b'A'..=b'L').contains(&port.letter))
                    .collect(),
            }
        }
    }
}

impl Core {
    /// The modules of one kind. `M` must be that kind's struct, which begins with its `avr_io_t`.
    pub(super) fn modules<M>(&self, kind: &CStr) -> impl Iterator<Item = *mut M> {
        let present = |module: *mut ffi::avr_io_t| (!module.is_null()).then_some(module);
        // SAFETY: the list's nodes lie within the instance, and each has a static name.
        unsafe {
            iter::successors(present((*self.avr).io_port), move |&module| {
                present((*module).next)
            })
            .filter(move |&module| CStr::from_ptr((*module).kind) == kind)
            .map(<*mut _>::cast)
        }
    }

    /// Stops simavr's modules of this kind from setting up registers at reset.
    pub fn disable_modules(&self, kind: &CStr) {
        for module in self.modules::<ffi::avr_io_t>(kind) {
            // SAFETY: a plain field.
            unsafe { (*module).reset = None }
        }
    }

    /// Stops simavr's UARTs from printing and from waiting in real time, and leaves pull-ups to us.
    pub fn configure_stock_modules(&self) {
        // SAFETY: plain fields.
        unsafe {
            self.modules::<ffi::avr_uart_t>(c"uart")
                .for_each(|uart| (*uart).flags = 0);
            // A watchdog with no vector leaves this null, and follows it at the second reset.
            for watchdog in self.modules::<ffi::avr_watchdog_t>(c"watchdog") {
                (*watchdog).watchdog.irq[0].pool = &raw mut (*self.avr).irq_pool;
            }
            (*self.avr).options.set_no_pullups(1);
            ((*self.avr).vcc, (*self.avr).avcc, (*self.avr).aref) = (5000, 5000, 5000);
        }
    }

    /// Calls `action` with each port's letter, direction register and output register.
    pub fn for_stock_ports(&self, mut action: impl FnMut(u8, u8, u8)) {
        for port in self.modules::<ffi::avr_ioport_t>(c"port") {
            // SAFETY: plain fields.
            let (letter, direction, output) =
                unsafe { ((*port).name, (*port).r_ddr, (*port).r_port) };
            action(letter as u8, self.get(direction), self.get(output));
        }
    }

    pub fn set_stock_input(&self, pin: Pin, high: bool) {
        for port in self.modules::<ffi::avr_ioport_t>(c"port") {
            // SAFETY: a port's first eight IRQs are its pins, and their listeners are simavr's own.
            unsafe {
                if (*port).name as u8 == pin.port() {
                    ffi::avr_raise_irq((*port).io.irq.add(pin.bit().into()), high.into());
                }
            }
        }
    }

    /// The UART with the lowest number, which on some chips is 1.
    fn first_stock_uart(&self) -> Option<*mut ffi::avr_uart_t> {
        // SAFETY: a plain field.
        self.modules::<ffi::avr_uart_t>(c"uart")
            .min_by_key(|&uart| unsafe { (*uart).name })
    }

    /// The address of the first UART's data register.
    pub fn stock_uart_data(&self) -> Option<u16> {
        // SAFETY: a plain field.
        self.first_stock_uart().map(|uart| unsafe { (*uart).r_udr })
    }

    /// `None` while the first UART's receiver is off.
    pub fn stock_uart_frame(&self) -> Option<Span> {
        let uart = self.first_stock_uart()?;
        // SAFETY: plain fields.
        let (enable, cycles) = unsafe { ((*uart).rxen, (*uart).cycles_per_byte) };
        self.is_set(bit_of(enable)).then_some(Span(cycles.max(1)))
    }

    pub fn stock_uart_receive(&self, byte: u8) {
        if let Some(uart) = self.first_stock_uart() {
            // SAFETY: the IRQ's only listener is simavr's own.
            unsafe { ffi::avr_raise_irq((*uart).io.irq.add(UART_INPUT), byte.into()) }
        }
    }

    /// `action` gets no bytes if the chip has no EEPROM.
    pub fn with_stock_eeprom<T>(&self, action: impl FnOnce(&mut [u8]) -> T) -> T {
        let Some(module) = self.modules::<ffi::avr_eeprom_t>(c"eeprom").next() else {
            return action(&mut []);
        };
        // SAFETY: the module allocated `size` bytes, which no C touches between instructions.
        action(unsafe { slice::from_raw_parts_mut((*module).eeprom, (*module).size.into()) })
    }
}
