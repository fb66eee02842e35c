//! Reports the changes of watched variables, each write once it is complete.

use std::ops::Range;

use super::Chip;
use crate::isa::rest_of_write;
use crate::output::Output;
use crate::time::{Instant, Prescaler, Span};

/// How many cycles the writing code may take to go on with a write, interrupts aside.
const MAX_OWN_CYCLES: Span = Span(64);

/// How long interrupts and other tasks may hold a write up.
const MAX_DELAY: Span = Span(1 << 21);

/// A watched variable of more than one byte.
#[derive(Clone)]
pub(super) struct WideVariable {
    addresses: Range<u16>,
    open_write: Option<OpenWrite>,
}

/// A write that has stored only some of a variable's bytes. The chip single-steps while there is one.
#[derive(Clone, Copy)]
struct OpenWrite {
    /// The address and the stack pointer at which the write is over or goes on.
    goes_on_at: (u32, u16),
    began: Instant,
    /// When it was last looked at.
    checked: Instant,
    /// The time that the writing code has had since it began.
    own_cycles: Span,
}

impl OpenWrite {
    /// Returns whether the core is still on its way to the rest of the write.
    fn is_waiting(&mut self, position: (u32, u16), now: Instant, prescaler: Prescaler) -> bool {
        let elapsed = now - std::mem::replace(&mut self.checked, now);
        if position.1 == self.goes_on_at.1 {
            self.own_cycles = self.own_cycles + elapsed;
        }
        let has_arrived = position == self.goes_on_at && now > self.began;
        !has_arrived
            && self.own_cycles < prescaler.span(MAX_OWN_CYCLES)
            && now - self.began < prescaler.span(MAX_DELAY)
    }
}

impl Chip {
    /// Reports each later change of a variable, as an [`Output::Data`] for each byte. All bytes of
    /// one write are reported at the instant of its last store. Returns false if the variable is
    /// not in RAM.
    pub fn watch_data(&mut self, addresses: Range<u16>) -> bool {
        if addresses.start < self.device.ram_start || addresses.end > self.device.ram_end + 1 {
            return false;
        }
        let watched = &mut self.state.watched;
        for address in addresses.clone() {
            if let Err(index) = watched.binary_search_by_key(&address, |watched| watched.0) {
                watched.insert(index, (address, self.machine.core().get(address)));
            }
        }
        if addresses.len() > 1 {
            self.state.wide_variables.push(WideVariable {
                addresses,
                open_write: None,
            });
        }
        true
    }

    /// Stores a byte as [`Chip::set_data`] does, and gives no [`Output::Data`] for that.
    pub fn set_data_unreported(&mut self, address: u16, value: u8) {
        self.set_data(address, value);
        let watched = &mut self.state.watched;
        if let Ok(index) = watched.binary_search_by_key(&address, |watched| watched.0) {
            watched[index].1 = value;
        }
    }

    /// Reports the watched bytes that have changed, but for those of a write that is under way.
    /// Returns whether there is such a write.
    pub(super) fn report_watched(&mut self) -> bool {
        let (prescaler, core, state) = (self.prescaler(), self.machine.core(), &mut self.state);
        let (now, position) = (core.now(), (core.pc(), core.stack_pointer()));
        for WideVariable {
            addresses,
            open_write,
        } in &mut state.wide_variables
        {
            if open_write
                .as_mut()
                .is_some_and(|write| write.is_waiting(position, now, prescaler))
            {
                continue;
            }
            let has_changed = |&(address, known): &(u16, u8)| {
                addresses.contains(&address) && core.get(address) != known
            };
            let was_given_up = open_write.is_some_and(|write| write.goes_on_at != position);
            let rest = (!was_given_up && state.watched.iter().any(has_changed)).then(|| {
                rest_of_write(addresses, core.pc(), core.pointers(), |address| {
                    core.flash_word(address)
                })
            });
            *open_write = rest.flatten().map(|address| OpenWrite {
                goes_on_at: (address, position.1),
                began: now,
                checked: now,
                own_cycles: Span::ZERO,
            });
        }
        let open = || {
            state
                .wide_variables
                .iter()
                .filter(|variable| variable.open_write.is_some())
        };
        for (address, known) in &mut state.watched {
            let (address, value) = (*address, core.get(*address));
            if value != *known && !open().any(|variable| variable.addresses.contains(&address)) {
                *known = value;
                self.machine.with(|peripherals, core| {
                    peripherals.push_output(core, Output::Data { address, value })
                });
            }
        }
        open().next().is_some()
    }

    /// Reports the watched bytes as a reset has left them, which ends any write.
    pub(super) fn report_watched_at_reset(&mut self) {
        for variable in &mut self.state.wide_variables {
            variable.open_write = None;
        }
        self.report_watched();
    }
}
