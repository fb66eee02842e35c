//! Performs loads and stores, and leaves those with side effects to simavr.

use super::cpu::{Cpu, Flow, NEEDS_SINGLE_STEP, SINGLE_STEP, SLOW};
use crate::isa::decode::Operands;

impl<const MODE: u8> Cpu<'_, '_, '_, MODE> {
    /// Leaves the instruction to simavr unless `address` is within a range of RAM.
    #[inline(always)]
    pub fn require_within(address: u16, (first, count): (u16, u16)) -> Flow {
        if address.wrapping_sub(first) < count {
            Ok(())
        } else {
            Err(SLOW)
        }
    }

    #[inline(always)]
    pub fn load(&mut self, address: u16) -> Flow<u8> {
        if Self::require_within(address, self.context.loadable).is_ok() {
            return Ok(self.memory[usize::from(address)].get());
        }
        std::hint::cold_path();
        if MODE == SINGLE_STEP {
            self.load_register(address)
        } else {
            Err(NEEDS_SINGLE_STEP)
        }
    }

    #[inline(always)]
    pub fn load_register(&mut self, address: u16) -> Flow<u8> {
        let now = self.now();
        self.context
            .read_register(self.memory, address, self.pc(), now)
            .ok_or(SLOW)
    }

    #[inline(always)]
    pub fn store(&mut self, address: u16, value: u8) -> Flow {
        if Self::require_within(address, self.context.storable).is_ok() {
            self.write_byte(address, value);
            return Ok(());
        }
        std::hint::cold_path();
        if MODE == SINGLE_STEP {
            self.store_register(address, value)
        } else {
            Err(NEEDS_SINGLE_STEP)
        }
    }

    #[inline(always)]
    pub fn store_register(&mut self, address: u16, value: u8) -> Flow {
        if !self.context.is_plain_store(self.memory, address, value) {
            return Err(SLOW);
        }
        self.write_byte(address, value);
        Ok(())
    }

    /// Stores a byte at an address that the caller has checked, and logs the change for a loop
    /// probe.
    #[inline(always)]
    pub fn write_byte(&mut self, address: u16, value: u8) {
        let old = self.memory[usize::from(address)].replace(value);
        if MODE == SINGLE_STEP && self.context.probe.anchor != 0 && old != value {
            self.context.probe.changes.push((address, old));
        }
    }

    /// Returns the address to use, and what the pointer holds afterwards.
    #[inline(always)]
    pub fn step_pointer(&self, low: u8, upwards: bool) -> (u16, u16) {
        let pointer = self.pair(low);
        match upwards {
            true => (pointer, pointer.wrapping_add(1)),
            false => (pointer.wrapping_sub(1), pointer.wrapping_sub(1)),
        }
    }

    #[inline(always)]
    pub fn load_program(&mut self, is_far: bool, Operands { d, r, k }: Operands) -> Flow {
        let io_map = self.context.io_map;
        let bank = if is_far {
            Some(io_map.rampz.ok_or(SLOW)?)
        } else {
            None
        };
        // With a request in SPMCSR, it reads fuses or the signature.
        if io_map
            .spmcsr
            .is_some_and(|spmcsr| self.memory[usize::from(spmcsr)].get() & 1 != 0)
        {
            return Err(SLOW);
        }
        let high = bank.map_or(0, |rampz| self.memory[usize::from(rampz)].get());
        let address = usize::from(high) << 16 | usize::from(self.pair(r));
        self.set(d, *self.context.flash.get(address).ok_or(SLOW)?);
        if k != 0 {
            if let Some(rampz) = bank {
                self.write_byte(rampz, ((address + 1) >> 16) as u8);
            }
            self.set_pair(r, (address + 1) as u16);
        }
        Ok(())
    }
}
