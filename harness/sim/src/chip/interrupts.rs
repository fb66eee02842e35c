//! Enters interrupts, with the timing of the datasheet's "Interrupt Response Time".

use super::Chip;
use super::run::ExternalObserver;
use crate::fault::{Crash, FaultKind};
use crate::isa::jump_target;
use crate::observer::{Event, Observers};
use crate::peripherals::vector_table::ivce;
use crate::reference;
use crate::register::Bit;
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

    /// Returns the vector that is to be entered before the next instruction. None is while the vectors
    /// are being moved.
    #[inline]
    pub(super) fn due_vector(&self) -> Option<u8> {
        let core = self.machine.core();
        core.due_vector()
            .filter(|_| !core.is_set(ivce(self.ivsel())))
    }

    fn ivsel(&self) -> Bit {
        self.device
            .peripherals
            .map_or(Bit::ABSENT, |specs| specs.self_programming.ivsel)
    }

    fn vector_address(&self, vector: u8) -> u32 {
        let core = self.machine.core();
        let table = match core.is_set(self.ivsel()) {
            true => self
                .setup
                .fuses
                .boot_section(self.device)
                .map_or(0, |section| section.start),
            false => 0,
        };
        table + core.vector_address(vector)
    }

    /// Lets the datasheet's "Interrupt Response Time" pass: two cycles more than the return address
    /// has bytes.
    pub(super) fn pass_response_time(&self) {
        let core = self.machine.core();
        let cycles = Span(u64::from(core.address_bytes()) + 2);
        core.set_time(self.prescaler().stretch(core.now(), cycles));
    }

    pub(super) fn enter_interrupt(
        &mut self,
        vector: u8,
        observer: ExternalObserver<'_, '_>,
    ) -> Result<(), Crash> {
        let core = self.machine.core();
        let interrupted = core.pc();
        let crash = |kind| (kind, interrupted);
        let address = self.vector_address(vector);
        if self.is_unhandled_vector(address) {
            let name = self.device.vector_name(vector);
            return Err(crash(FaultKind::UnhandledInterrupt { vector, name }));
        }
        let has_room =
            (self.device.ram_start + 2..=self.device.ram_end).contains(&core.stack_pointer());
        match has_room && self.device.peripherals.is_some() {
            true => core.enter_interrupt(vector, address),
            false => core.enter_stock_interrupt(),
        }
        let requested = self.machine.with(|peripherals, core| {
            let requested = peripherals.pending_since(vector).min(core.now());
            peripherals.interrupt_entered(core, vector);
            requested
        });
        self.pass_response_time();
        self.machine.check_ram_access(PUSH, 0).map_err(crash)?;
        if let Some(tracing) = &mut self.state.tracing {
            tracing.tracer.enter_interrupt();
        }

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
        // An RJMP can wrap round either end of flash, so it is followed from one size of flash further on.
        let size = self.device.flash_bytes;
        let follow =
            |at| Some(jump_target(at + size, core.flash_word(at), core.flash_word(at + 2))? % size);
        follow(vector_address).is_some_and(|handler| handler == 0 || follow(handler) == Some(0))
    }
}
