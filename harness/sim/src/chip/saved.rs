//! Saves and restores a chip.
//!
//! No simavr module with timers or hooks of its own is at work in a corrected chip, so its state
//! holds no pointer, and can go to another instance on another thread.

use std::sync::Arc;

use super::{Chip, State};
use crate::device::Device;
use crate::peripherals::Peripherals;
use crate::raw::CoreState;

/// Holds the whole state of a chip at one instant.
#[derive(Clone)]
pub struct SavedChip {
    device: &'static Device,
    core: CoreState,
    peripherals: Peripherals,
    state: State,
}

impl SavedChip {
    /// Returns all of data space.
    pub(super) fn data(&self) -> &[u8] {
        self.core.data()
    }
}

impl Chip {
    /// Copies the chip's whole state.
    ///
    /// # Panics
    /// Panics unless the device [can be saved](crate::Device::can_be_saved).
    pub fn save(&self) -> SavedChip {
        assert!(self.device.can_be_saved());
        SavedChip {
            device: self.device,
            core: self.machine.core().save(),
            peripherals: self.machine.with(|peripherals, _| peripherals.clone()),
            state: self.state.clone(),
        }
    }

    /// Returns to a state that was saved from this chip, or from another with the same image and
    /// clock.
    ///
    /// # Panics
    /// Panics if the state is of another kind of chip.
    pub fn restore(&mut self, saved: &SavedChip) {
        assert_eq!(
            saved.device.name, self.device.name,
            "the state is of another kind of chip"
        );
        let core = self.machine.core();
        core.restore(&saved.core);
        if !Arc::ptr_eq(&self.state.flash, &saved.state.flash) {
            core.load_flash(&saved.state.flash);
        }
        self.machine
            .with(|peripherals, _| peripherals.clone_from(&saved.peripherals));
        self.state.clone_from(&saved.state);
    }
}
