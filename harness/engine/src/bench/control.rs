//! Makes the benches of control runs, and compares them with the real one.

use std::sync::Arc;

use avrig_sim::{Image, Instant};

use super::Bench;
use crate::profile::BudgetMonitor;

/// A program that does nothing: NOP, and a jump to itself. A jump to address 0 would be a fault.
const IDLE_PROGRAM: [u8; 4] = [0x00, 0x00, 0xFF, 0xCF];

impl Bench {
    /// Makes a bench of the same rig, image and core, at power-on and with no instruments.
    pub(crate) fn twin(&self) -> Self {
        self.twin_running(Arc::clone(&self.image))
    }

    /// Makes a twin whose chip does nothing. It has the same bootloader, variables and budget.
    pub(crate) fn idle_twin(&self) -> Self {
        let idle = self.image.with_firmware(&IDLE_PROGRAM);
        let mut twin = self.twin_running(Arc::new(idle.expect("four bytes fit any chip")));
        twin.image = Arc::clone(&self.image);
        twin.instruments.budget = self.instruments.budget.as_ref().map(BudgetMonitor::fork);
        twin
    }

    fn twin_running(&self, image: Arc<Image>) -> Self {
        let mut twin = Self::new(Arc::clone(&self.rig), image, self.seed, &[]);
        twin.set_engine(self.engine);
        twin.record_pins(self.recorded);
        twin.measure_pins(self.gauges.pins);
        twin
    }

    /// Returns when the chip last produced an output of any kind.
    pub(crate) fn last_output(&self) -> Instant {
        self.last_output
            .max(self.chip.last_pin_work())
            .min(self.now)
    }

    /// Returns whether the main program is in a jump to itself, though interrupts may still run.
    pub(crate) fn is_spinning(&self) -> bool {
        self.chip.is_spinning()
    }

    /// Returns whether only a reset can make the chip do anything more.
    pub(crate) fn is_halted(&self) -> bool {
        self.chip.is_halted()
    }

    /// Returns whether the firmware of two benches at one instant has gone the same way.
    pub(crate) fn is_in_step_with(&self, other: &Self) -> bool {
        self.last_output == other.last_output && self.chip.is_in_step_with(&other.chip)
    }
}
