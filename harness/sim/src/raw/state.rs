//! The part of an `avr_t` that a running firmware changes.

use std::{ptr, slice};

use simavr_ffi as ffi;

use super::Core;

#[derive(Clone)]
pub(crate) struct CoreState {
    data: Vec<u8>,
    status: [u8; 8],
    pc: u32,
    cycle: u64,
    interrupt_state: i8,
    pending_vectors: u64,
    /// SPM's page buffer, and which of its words are filled.
    page: Option<(Vec<u16>, Vec<u8>)>,
}

impl Core {
    pub fn save(&self) -> CoreState {
        // SAFETY: each buffer is read with the length that simavr allocated, while no C runs.
        unsafe {
            let avr = self.avr;
            CoreState {
                data: slice::from_raw_parts((*avr).data, usize::from((*avr).ramend) + 1).to_vec(),
                status: (*avr).sreg,
                pc: (*avr).pc,
                cycle: (*avr).cycle,
                interrupt_state: (*avr).interrupt_state,
                pending_vectors: self.pending_vectors(),
                page: self.flash_module().map(|flash| {
                    let words = usize::from((*flash).spm_pagesize / 2);
                    (
                        slice::from_raw_parts((*flash).tmppage, words).to_vec(),
                        slice::from_raw_parts((*flash).tmppage_used, words).to_vec(),
                    )
                }),
            }
        }
    }

    /// # Panics
    /// If the state is of a chip with memories of other sizes.
    pub fn restore(&self, state: &CoreState) {
        let mut differing = self.pending_vectors() ^ state.pending_vectors;
        while differing != 0 {
            let vector = differing.trailing_zeros();
            self.set_pending(vector as u8, state.pending_vectors >> vector & 1 != 0);
            differing &= differing - 1;
        }
        // SAFETY: each buffer is written with the length that simavr allocated, while no C runs.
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
            if let (Some(flash), Some((page, filled))) = (self.flash_module(), &state.page) {
                let words = usize::from((*flash).spm_pagesize / 2);
                slice::from_raw_parts_mut((*flash).tmppage, words).copy_from_slice(page);
                slice::from_raw_parts_mut((*flash).tmppage_used, words).copy_from_slice(filled);
            }
        }
    }

    /// All of flash.
    pub fn copy_flash(&self) -> Vec<u8> {
        // SAFETY: `flash` has more than `flashend` bytes.
        unsafe {
            slice::from_raw_parts((*self.avr).flash, (*self.avr).flashend as usize + 1).to_vec()
        }
    }

    /// Erases flash, and programs it from address 0.
    pub fn load_flash(&self, bytes: &[u8]) {
        // SAFETY: `flash` has more than `flashend` bytes, and the copy is checked against that.
        unsafe {
            let size = (*self.avr).flashend as usize + 1;
            assert!(bytes.len() <= size);
            ptr::write_bytes((*self.avr).flash, 0xFF, size);
            ptr::copy_nonoverlapping(bytes.as_ptr(), (*self.avr).flash, bytes.len());
        }
    }

    fn flash_module(&self) -> Option<*mut ffi::avr_flash_t> {
        (!self.flash_module.is_null()).then_some(self.flash_module)
    }

    /// simavr's ATmega2560 does not know the bit of SPMCSR that selects the signature row.
    pub fn set_signature_bit(&self, bit: u8) {
        if let Some(flash) = self.flash_module() {
            // SAFETY: plain fields of a module that lies within the instance.
            unsafe {
                (*flash).sigrd = (*flash).selfprgen;
                (*flash).sigrd.set_bit(bit.into());
            }
        }
    }
}
