//! Enters interrupts, with the timing of the datasheet's "Interrupt Response Time".

use super::Chip;
use super::run::ExternalObserver;
use crate::fault::{Crash, FaultKind};
use crate::isa::jump_target;
use crate::observer::{Event, Observers};
use crate::reference;
use crate::time::Span;

/// PUSH, which touches the stack as entering an interrupt does.
const PUSH: u16 = 0x920F;

impl Chip {
    /// Returns one bit for each vector that is pending while interrupts are on.
    pub(super) fn requests(&self) -> u64 {
        let core = self.machine.core();
        if core.interrupts_enabled() {
            core.pending_vectors()
        } else {
            0
        }
    }

    /// Returns the datasheet's "Interrupt Response Time": two cycles more than the return address
    /// has bytes.
    pub(super) fn response_time(&self) -> Span {
        Span(u64::from(self.machine.core().address_bytes()) + 2)
    }

    pub(super) fn enter_interrupt(
        &mut self,
        vector: u8,
        observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        let core = self.machine.core();
        let interrupted = core.pc();
        let crash = |kind| (kind, interrupted);
        if self.is_unhandled_vector(core.vector_address(vector)) {
            let name = self.device.vector_name(vector);
            return Err(crash(FaultKind::UnhandledInterrupt { vector, name }));
        }
        let has_room =
            (self.device.ram_start + 2..=self.device.ram_end).contains(&core.stack_pointer());
        match has_room && self.device.peripherals.is_some() {
            true => core.enter_interrupt(vector),
            false => core.enter_stock_interrupt(),
        }
        let requested = self.machine.with(|peripherals, core| {
            let requested = peripherals.pending_since(vector).min(core.now());
            peripherals.interrupt_entered(core, vector);
            requested
        });
        core.advance_clock(self.response_time());
        self.machine.check_ram_access(PUSH, 0).map_err(crash)?;

        let (stack, latency) = (core.stack_pointer(), core.now() - requested);
        let observers =
            &mut Observers::new(&mut self.state.monitor, &mut self.run_counts, observer);
        observers
            .notify(
                &Event::Interrupt {
                    vector,
                    interrupted,
                    stack,
                    latency,
                },
                core,
            )
            .map_err(crash)?;
        reference::check_breakpoint(core, &self.breakpoints, observers)
    }

    /// Returns whether a vector leads to address 0. avr-libc points every unused vector at a jump
    /// to address 0.
    fn is_unhandled_vector(&self, vector_address: u32) -> bool {
        let core = self.machine.core();
        let follow = |at| jump_target(at, core.flash_word(at), core.flash_word(at + 2));
        follow(vector_address).is_some_and(|handler| handler == 0 || follow(handler) == Some(0))
    }
}
