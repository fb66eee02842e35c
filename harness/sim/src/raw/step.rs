//! The inner loop: simavr executes one instruction at a time, and none that could harm the host.

use simavr_ffi as ffi;

use super::{Machine, RegisterHandler};
use crate::instruction::{Class, classify, data_address, length, other_stack_half_follows};
use crate::observer::{Breakpoints, Observers};
use crate::{Device, Event, FaultKind, Instant, Span};

unsafe extern "C" {
    /// Exported by simavr, but declared in a header that the bindings leave out.
    fn avr_run_one(avr: *mut ffi::avr_t) -> ffi::avr_flashaddr_t;
}

/// Why the inner loop ended.
pub(crate) enum Stop {
    /// The horizon came, a register handler ran, or an interrupt may be due.
    Boundary,
    /// The next instruction jumps to itself.
    Spinning,
    /// The last instruction was of this class, whose effect is left to the caller.
    After(Class),
}

/// What no working firmware does, and the address of the instruction that did it.
pub(crate) type Crash = (FaultKind, u32);

impl<H: RegisterHandler> Machine<H> {
    /// Executes up to the first instruction boundary at or after `horizon`.
    pub fn execute(
        &self,
        horizon: Instant,
        device: &Device,
        breakpoints: &Breakpoints,
        observers: &mut Observers<'_, '_>,
    ) -> Result<Stop, Crash> {
        let (core, flags) = (self.core(), &self.shared().flags);
        flags.touched.set(false);
        loop {
            let (address, began) = (core.pc(), core.now());
            let opcode = core.flash_word(address);
            let class = classify(opcode);
            let crash = |kind| (kind, address);
            let is_for_simavr = match class {
                Class::Plain | Class::Call | Class::Return | Class::Push | Class::SetStack => true,
                Class::Spin => return Ok(Stop::Spinning),
                Class::Sleep => false,
                Class::WatchdogReset => device.peripherals.is_none(),
                // Outside the boot section it does nothing.
                Class::StoreProgram if address < device.boot_start => false,
                _ => self
                    .check_executable(class, opcode, address)
                    .map(|()| true)
                    .map_err(crash)?,
            };

            core.end_interrupt_shadow();
            // SAFETY: the address is within flash, or its word would have read as erased. Every
            // instruction that indexes flash was checked by `check_executable`. No reference into the
            // instance and no borrow of the handler is held.
            let (next, interrupt_state) = unsafe {
                (*core.avr).run_cycle_count = 0;
                (*core.avr).pc = if is_for_simavr {
                    avr_run_one(core.avr)
                } else {
                    core.advance_clock(Span::CYCLE);
                    address + 2
                };
                ((*core.avr).pc, (*core.avr).interrupt_state)
            };

            let touched = flags.touched.get();
            if touched {
                self.check_ram_access(opcode, core.flash_word(address + 2))
                    .map_err(crash)?;
            }
            if next == 0 {
                return Err(crash(FaultKind::JumpToNull));
            }
            if core.flash_word(next) == 0xFFFF {
                return Err(crash(FaultKind::JumpOutsideProgram { target: next }));
            }
            if observers.traces_instructions {
                let (range, time) = (address..address + length(opcode), core.now() - began);
                observers
                    .notify(&Event::Executed { range, time }, core)
                    .map_err(crash)?;
            }
            if class != Class::Plain
                && let Some(event) = self.event(class, opcode, address)
            {
                observers.notify(&event, core).map_err(crash)?;
            }
            self.check_breakpoint(breakpoints, observers)?;

            if matches!(
                class,
                Class::Sleep | Class::WatchdogReset | Class::StoreProgram
            ) {
                return Ok(Stop::After(class));
            }
            if touched || interrupt_state > 0 || core.now() >= horizon {
                return Ok(Stop::Boundary);
            }
        }
    }

    /// What an observer is told of the instruction at `site`, which has just run.
    #[inline]
    fn event(&self, class: Class, opcode: u16, site: u32) -> Option<Event> {
        let core = self.core();
        let (target, stack) = (core.pc(), core.stack_pointer());
        match class {
            Class::Call | Class::FarCall => Some(Event::Call {
                site,
                target,
                stack,
            }),
            Class::Return => Some(Event::Return {
                site,
                target,
                stack,
            }),
            Class::SetStack if other_stack_half_follows(opcode, site, |at| core.flash_word(at)) => {
                None
            }
            Class::Push | Class::SetStack => Some(Event::StackPointer { site, stack }),
            _ => None,
        }
    }

    /// Tells the observer if the next instruction has a breakpoint.
    #[inline]
    pub fn check_breakpoint(
        &self,
        breakpoints: &Breakpoints,
        observers: &mut Observers<'_, '_>,
    ) -> Result<(), Crash> {
        let address = self.core().pc();
        if !breakpoints.contains(address) {
            return Ok(());
        }
        let observed = observers.notify(&Event::Breakpoint { address }, self.core());
        observed.map_err(|kind| (kind, address))
    }

    /// Lets a jump to itself go round `iterations` times.
    pub fn spin(&self, iterations: u64, observers: &mut Observers<'_, '_>) -> Result<(), Crash> {
        let (core, time) = (self.core(), Span(2) * iterations);
        core.end_interrupt_shadow();
        core.advance_clock(time);
        let range = core.pc()..core.pc() + 2;
        if !observers.traces_instructions {
            return Ok(());
        }
        let observed = observers.notify(&Event::Executed { range, time }, core);
        observed.map_err(|kind| (kind, core.pc()))
    }

    /// Fails if the instruction with these two words reached beyond RAM.
    pub fn check_ram_access(&self, opcode: u16, next: u16) -> Result<(), FaultKind> {
        let Some(pointers) = self.shared().flags.outside_ram.take() else {
            return Ok(());
        };
        // SAFETY: a plain field.
        let last = unsafe { (*self.core().avr).ramend };
        // A return address takes several bytes, of which only a later one may be outside.
        let address = data_address(opcode, next, pointers).max(last + 1);
        Err(FaultKind::OutsideRam { address, last })
    }

    fn check_executable(&self, class: Class, opcode: u16, address: u32) -> Result<(), FaultKind> {
        let core = self.core();
        // SAFETY: plain fields.
        let (last, rampz, eind) =
            unsafe { ((*core.avr).flashend, (*core.avr).rampz, (*core.avr).eind) };
        let within_flash = |address| match address > last {
            true => Err(FaultKind::OutsideFlash { address, last }),
            false => Ok(()),
        };
        match class {
            Class::Erased => Err(FaultKind::JumpOutsideProgram { target: address }),
            Class::LoadProgram => within_flash(core.pointers().z.into()),
            Class::LoadFarProgram if rampz != 0 => within_flash(core.extended_z()),
            Class::StoreProgram => within_flash(core.extended_z()),
            Class::FarJump | Class::FarCall if eind != 0 => Ok(()),
            _ => Err(FaultKind::InvalidOpcode(opcode)),
        }
    }
}
