//! Handles what SPM does to the core: new code, a halt, and flash that cannot be read.

use std::sync::Arc;

use super::Chip;
use super::run::Activity;
use crate::fault::{Crash, FaultKind};
use crate::isa::{Class, classify};
use crate::observer::FaultMonitor;
use crate::peripherals::self_programming::rwwsb;
use crate::symbols::KnownSymbols;

impl Chip {
    /// Completes the SPM that the core has just passed.
    pub(super) fn store_program(&mut self) {
        let site = self.pc() - 2;
        let written = self
            .machine
            .with(|peripherals, core| peripherals.store_program(core, site));
        if let Some(halted_until) = written {
            self.state.flash = self.machine.core().copy_flash().into();
            self.state.activity = Activity::Halted(halted_until);
            self.state.is_uploading |= self.state.flash.starts_with(&[0xFF; 2]);
        }
    }

    /// Finds out which program a bootloader is about to start. After an upload of another than the
    /// image's, the image's symbols would make faults of harmless code.
    pub(super) fn identify_program(&mut self) {
        if !std::mem::take(&mut self.state.is_uploading) {
            return;
        }
        let own = self.image.firmware();
        self.state.runs_upload = own.is_empty() || !self.state.flash.starts_with(own);
        let symbols = match self.state.runs_upload {
            true => Arc::new(KnownSymbols::of_flash(&self.state.flash, self.device)),
            false => Arc::clone(&self.image.symbols),
        };
        for &address in symbols.code.keys() {
            self.add_breakpoint(address);
        }
        self.state.monitor = FaultMonitor::new(symbols);
    }

    /// Returns whether a bootloader has replaced the image's firmware with another.
    pub fn runs_upload(&self) -> bool {
        self.state.runs_upload
    }

    /// Returns whether the read-while-write section is locked. If it is, fails if the next
    /// instruction lies there or reads it.
    #[inline]
    pub(super) fn check_locked_flash(&self) -> Result<bool, Crash> {
        let (core, specs) = (self.machine.core(), self.device.peripherals);
        if !specs.is_some_and(|specs| core.is_set(rwwsb(&specs.self_programming))) {
            return Ok(false);
        }
        let read = match classify(core.flash_word(core.pc())) {
            Class::LoadProgram => core.pointers().z.into(),
            Class::LoadFarProgram => core.extended_z(),
            _ => core.pc(),
        };
        match read.min(core.pc()) < self.device.boot_start {
            true => Err((FaultKind::FlashBusy, core.pc())),
            false => Ok(true),
        }
    }
}
