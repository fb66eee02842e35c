//! Saves and restores the part of an `avr_t` that running firmware changes.

use std::{ptr, slice};

use super::Core;

/// Holds a copy of a core's data space, flags, clock and pending vectors.
#[derive(Clone)]
pub(crate) struct CoreState {
    data: Vec<u8>,
    status: [u8; 8],
    pc: u32,
    cycle: u64,
    interrupt_state: i8,
    pending_vectors: u64,
    lock_bits: u8,
}

impl CoreState {
    pub fn data(&self) -> &[u8] {
        &self.data
    }
}

impl Core {
    pub fn save(&self) -> CoreState {
        // SAFETY: each buffer is read with at most the length that simavr allocated. Nothing writes
        // to it before the copy ends, since no C and no caller's code runs.
        unsafe {
            let avr = self.avr;
            CoreState {
                data: slice::from_raw_parts((*avr).data, usize::from((*avr).ramend) + 1).to_vec(),
                status: (*avr).sreg,
                pc: (*avr).pc,
                cycle: (*avr).cycle,
                interrupt_state: (*avr).interrupt_state,
                pending_vectors: self.pending_vectors(),
                lock_bits: (*avr).lockbits,
            }
        }
    }

    /// Returns to a saved state.
    ///
    /// # Panics
    /// Panics if the state is of a chip with memories of other sizes.
    pub fn restore(&self, state: &CoreState) {
        let mut differing = self.pending_vectors() ^ state.pending_vectors;
        while differing != 0 {
            let vector = differing.trailing_zeros();
            self.set_pending(vector as u8, state.pending_vectors >> vector & 1 != 0);
            differing &= differing - 1;
        }
        // SAFETY: the length of the copy is checked against what simavr allocated. `data` may be
        // borrowed as cells, so it is written through its pointer. No C runs
        // meanwhile. `Machine::step` checks the program counter before it is used.
        unsafe {
            let avr = self.avr;
            assert_eq!(state.data.len(), usize::from((*avr).ramend) + 1);
            ptr::copy_nonoverlapping(state.data.as_ptr(), (*avr).data, state.data.len());
            (*avr).sreg = state.status;
            (*avr).pc = state.pc;
            (*avr).cycle = state.cycle;
            (*avr).interrupt_state = state.interrupt_state;
            // This list of nested handlers only feeds listeners, of which there are none.
            (*avr).interrupts.running_ptr = 0;
            (*avr).lockbits = state.lock_bits;
        }
    }

    /// Returns all of flash.
    pub fn copy_flash(&self) -> Vec<u8> {
        // SAFETY: simavr allocated more than `flashend` bytes of flash, and nothing writes to them
        // before the copy ends.
        unsafe {
            slice::from_raw_parts((*self.avr).flash, (*self.avr).flashend as usize + 1).to_vec()
        }
    }

    /// Erases flash, and programs it from address 0.
    pub fn load_flash(&self, bytes: &[u8]) {
        // SAFETY: simavr allocated more than `flashend` bytes of flash, and the assertion keeps the
        // copy within that. Flash is never lent, so `bytes` lies elsewhere.
        unsafe {
            let size = (*self.avr).flashend as usize + 1;
            assert!(bytes.len() <= size);
            ptr::write_bytes((*self.avr).flash, 0xFF, size);
            ptr::copy_nonoverlapping(bytes.as_ptr(), (*self.avr).flash, bytes.len());
        }
    }

    /// Sets a word of flash. Nothing happens beyond its end.
    pub fn set_flash_word(&self, address: u32, word: u16) {
        // SAFETY: simavr allocated more than `flashend` bytes of flash, and the test keeps both bytes
        // within that. Flash is never lent.
        unsafe {
            if address < (*self.avr).flashend {
                *(*self.avr).flash.add(address as usize).cast() = word.to_le_bytes();
            }
        }
    }

    /// Sets the low, the high and the extended fuse byte, for LPM to read.
    pub fn set_fuses(&self, [low, high, extended]: [u8; 3]) {
        // SAFETY: `self` keeps the instance alive, and this writes no pointer or size.
        unsafe { (*self.avr).fuse = [low, high, extended, 0xFF, 0xFF, 0xFF] }
    }

    pub fn lock_bits(&self) -> u8 {
        // SAFETY: `self` keeps the instance alive, and this only copies out of it.
        unsafe { (*self.avr).lockbits }
    }

    pub fn set_lock_bits(&self, bits: u8) {
        // SAFETY: `self` keeps the instance alive, and this writes no pointer or size.
        unsafe { (*self.avr).lockbits = bits }
    }
}
