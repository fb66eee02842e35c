//! Resets the chip and holds it in reset, following the datasheet's "System Control and Reset".

use super::Chip;
use super::run::Activity;
use crate::fault::{Crash, FaultKind};
use crate::output::{Output, ResetCause};
use crate::peripherals::{InterruptedWrite, Peripherals};
use crate::pin::{Level, Pin};
use crate::register::SPL;
use crate::setup::Boot;
use crate::supply::Supply;
use crate::time::{Instant, Span};
use crate::warning::{Misuse, WarningKind};

const ERASED: u16 = 0xFFFF;

// These are the typical thresholds of the power-on reset, for a falling and a rising supply.
const POWER_OFF: Supply = Supply::from_microvolts(1_300_000);
const POWER_ON: Supply = Supply::from_microvolts(1_400_000);
/// The brown-out detector switches this far below and above its level.
const HALF_HYSTERESIS_MICROVOLTS: u32 = 25_000;

/// Tells what the supply allows the chip to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Power {
    Good,
    BrownOut,
    Off,
}

impl Chip {
    /// Pulses the reset pin. RAM is kept, and an EEPROM write goes on.
    pub fn reset(&mut self) {
        self.reset_by(ResetCause::Pin);
    }

    /// Cuts the power and restores it. Only flash and EEPROM are kept.
    pub fn power_cycle(&mut self, interrupted: InterruptedWrite) {
        self.machine.handler().lose_power(interrupted);
        self.power_on();
    }

    /// Moves the supply. A pin at a fixed voltage is then at another level, which `level_of` gives to
    /// the analog inputs in the same instant. The owner must still [set](Chip::set_level) that level.
    pub fn set_supply(&mut self, supply: Supply, level_of: &dyn Fn(Pin) -> Level) {
        self.machine
            .with(|peripherals, core| peripherals.set_supply(core, supply, level_of));
        let (before, now) = (self.state.power, self.power_at(supply));
        self.state.power = now;
        match (before, now) {
            _ if before == now => {}
            (Power::Off, _) => self.power_on(),
            (Power::Good, _) => self.reset_by(ResetCause::BrownOut),
            _ => self.release(),
        }
        if now == Power::Off {
            self.machine.handler().lose_power(InterruptedWrite::Torn);
        }
    }

    fn power_at(&self, supply: Supply) -> Power {
        let level = self.setup.fuses.brown_out_level(self.device);
        let threshold = level.map_or(0, |level| match self.state.power {
            Power::Good => level.microvolts() - HALF_HYSTERESIS_MICROVOLTS,
            _ => level.microvolts() + HALF_HYSTERESIS_MICROVOLTS,
        });
        let lowest = match self.state.power {
            Power::Off => POWER_ON,
            _ => POWER_OFF,
        };
        if supply < lowest {
            Power::Off
        } else if supply.microvolts() < threshold {
            Power::BrownOut
        } else {
            Power::Good
        }
    }

    /// Takes the level on RESET, which the chip pulls up.
    pub(super) fn set_reset_line(&mut self, level: Level) {
        let was_low = self.state.is_reset_low;
        self.state.is_reset_low = level
            .logic()
            .map_or(was_low && level != Level::Floating, |high| !high);
        match (was_low, self.state.is_reset_low) {
            (false, true) => self.reset_by(ResetCause::Line),
            (true, false) => self.release(),
            _ => {}
        }
    }

    /// Starts the chip anew, unless something else still holds it in reset.
    fn release(&mut self) {
        self.restart(None);
        if !self.is_held_in_reset() {
            self.report(Output::Started);
        }
    }

    fn report(&self, output: Output) {
        self.machine
            .with(|peripherals, core| peripherals.push_output(core, output));
    }

    /// Returns whether the supply or the reset line holds the chip in reset.
    pub fn is_held_in_reset(&self) -> bool {
        self.state.is_reset_low || self.state.power != Power::Good
    }

    pub(super) fn power_on(&mut self) {
        let core = self.machine.core();
        core.set(core.reset_flag(ResetCause::PowerOn).address, 0);
        // Real RAM and registers wake up with no particular contents.
        for address in (0..32).chain(self.device.ram_start..=self.device.ram_end) {
            core.set(address, self.state.ram_noise.u8(..));
        }
        self.reset_by(ResetCause::PowerOn);
    }

    /// Handles the end of the watchdog's period. A bootloader leaves by that way, which is no news.
    pub(super) fn watchdog_expired(&mut self) {
        let core = self.machine.core();
        if self.is_held_in_reset() {
            self.restart(None);
        } else if let start @ 1.. = self.reset_vector()
            && core.pc() >= start
        {
            core.set_bit(core.reset_flag(ResetCause::Watchdog), true);
            self.restart(None);
        } else {
            self.reset_by(ResetCause::Watchdog);
        }
    }

    fn reset_by(&mut self, cause: ResetCause) {
        let core = self.machine.core();
        core.set_bit(core.reset_flag(cause), true);
        self.restart(Some(cause));
    }

    /// Resets the core and the peripherals. A `cause` is reported to the owner.
    fn restart(&mut self, cause: Option<ResetCause>) {
        let core = self.machine.core();
        let interrupted = core.pc();
        self.machine.with(Peripherals::resume_all_edges);
        if self.setup.boot == Boot::ApplicationWithFlagsCleared {
            core.set(core.reset_flag(ResetCause::PowerOn).address, 0);
        }
        core.reset();
        core.set_pc_and_time(self.reset_vector(), core.now());
        self.after_reset(cause, interrupted);
    }

    pub(super) fn after_reset(&mut self, cause: Option<ResetCause>, interrupted: u32) {
        if cause == Some(ResetCause::Watchdog) {
            self.state.reset_backtrace = self.state.monitor.backtrace(interrupted);
        }
        let core = self.machine.core();
        let is_boot_loop = self.setup.boot == Boot::ApplicationUnlessWatchdog
            && core.is_set(core.reset_flag(ResetCause::Watchdog));
        if is_boot_loop {
            self.machine
                .handler()
                .warn(core, WarningKind::Misuse(Misuse::BootLoop));
        }
        self.state.activity = match self.is_held_in_reset() || is_boot_loop {
            true => Activity::Halted(Instant::NEVER),
            false => Activity::Running,
        };
        self.state.fault = None;
        self.forget_calls();
        self.machine
            .with(|peripherals, core| peripherals.reset(core, cause));
        self.report_watched_at_reset();
    }

    /// Ends every call and task, and has the observers told of it before the next instruction.
    fn forget_calls(&mut self) {
        self.state.monitor.reset();
        self.state.reset_unreported = true;
    }

    fn is_in_bootloader(&self, address: u32) -> bool {
        self.image
            .bootloader()
            .is_some_and(|start| address >= start)
    }

    /// Makes a jump to address 0 an [`Output::Restart`], where it would be a fault.
    pub fn allow_restarts(&mut self) {
        self.state.allows_restarts = true;
    }

    /// Handles a jump to address 0 from `site`. The program begins anew, and no register is reset.
    pub(super) fn begin_program(&mut self, site: u32) -> Result<(), Crash> {
        if !self.is_in_bootloader(site) {
            if !self.state.allows_restarts {
                return Err((FaultKind::JumpToNull, site));
            }
            self.state.reset_backtrace = self.state.monitor.backtrace(site);
            self.report(Output::Restart);
        } else if self.machine.core().flash_word(0) == ERASED {
            self.run_through_erased_flash(site, 0);
        } else {
            self.identify_program();
            self.report(Output::Started);
        }
        self.forget_calls();
        Ok(())
    }

    /// Lets a bootloader's jump from `site` into erased flash go on, as it must on a chip with no
    /// sketch, and in Debian's build of the Mega's. Returns false if the jump is not a bootloader's.
    pub(super) fn run_through_erased_flash(&mut self, site: u32, target: u32) -> bool {
        if !self.is_in_bootloader(site) || target >= self.device.flash_bytes {
            return false;
        }
        let next = self.first_instruction_from(target);
        let next = next.or_else(|| self.first_instruction_from(0)).unwrap_or(0);
        let words = (next + self.device.flash_bytes - target) % self.device.flash_bytes / 2;
        if next == 0 {
            self.identify_program();
        }
        let core = self.machine.core();
        if self.is_in_bootloader(next) {
            // Optiboot sets no stack pointer, and leaves by a call. Going round would use up the stack.
            let [low, high] = self.device.ram_end.to_le_bytes();
            core.set(SPL, low);
            core.set(SPL + 1, high);
        }
        core.set_pc_and_time(next, core.now());
        self.state.activity = Activity::Halted(
            self.prescaler()
                .stretch(core.now(), Span(words.max(1).into())),
        );
        self.forget_calls();
        true
    }

    /// Returns the first programmed word from an address on. A real chip runs through erased flash at
    /// a word a cycle, and from its end to address 0.
    fn first_instruction_from(&self, address: u32) -> Option<u32> {
        (address..self.device.flash_bytes)
            .step_by(2)
            .find(|&address| self.machine.core().flash_word(address) != ERASED)
    }

    /// Returns where execution begins.
    fn reset_vector(&self) -> u32 {
        let fuses = self.setup.fuses;
        let boots = self.setup.boot == Boot::AsFused && fuses.resets_into_boot_section(self.device);
        let section = fuses.boot_section(self.device).filter(|_| boots);
        section
            .and_then(|section| self.first_instruction_from(section.start))
            .unwrap_or(0)
    }
}
