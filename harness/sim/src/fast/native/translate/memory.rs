//! Translates loads and stores. Compiled code does those of RAM, of plain registers and of a counter whose
//! count is forecast, and leaves the rest to the interpreter.

use super::Translator;
use crate::fast::context::ExecContext;
use crate::fast::native::ir::{Field, Int, field};
use crate::fast::native::state::STACK;
use crate::fast::poll_loop::is_polled;
use crate::isa::decode::{Mnemonic, Operands};
use crate::peripherals::forecast::{Forecast, Forecasts};
use crate::raw::{ReadKind, WriteKind};
use crate::register::{SPH, SPL};

impl<'a> Translator<'a> {
    /// Points at a byte of data space. The address must have been checked.
    pub(super) fn cell(&self, address: Int<'a>) -> Int<'a> {
        self.state.memory + address
    }

    fn fixed_cell(&self, address: u16) -> Int<'a> {
        self.state.memory + i64::from(address)
    }

    /// Guards that so many bytes from `address` on lie within RAM.
    pub(super) fn guard_loadable(&mut self, address: Int<'a>, bytes: i64) {
        let ram = self.target.program.device.ram();
        self.guard(
            (address - i64::from(*ram.start())).is_below((ram.len() as i64 + 1 - bytes).max(0)),
        );
    }

    /// Returns the address of an access through a pointer, and what the pointer becomes if it moves. An address
    /// that would wrap around lies outside RAM either way.
    fn through_pointer(&mut self) -> (Int<'a>, Option<Int<'a>>) {
        let Operands { r, k, .. } = self.op().operands;
        let pointer = self.state.pair(r);
        match self.op().mnemonic {
            Mnemonic::LdInc | Mnemonic::StInc => (pointer, Some(pointer + 1)),
            Mnemonic::LdDec | Mnemonic::StDec => (pointer - 1, Some(pointer - 1)),
            _ => (pointer + i64::from(k), None),
        }
    }

    /// Reads a fixed address. Returns `None`, and translates nothing, if only the interpreter can.
    pub(super) fn read(&mut self, address: u16) -> Option<Int<'a>> {
        let is_ram = self.target.program.device.ram().contains(&address);
        match (self.target.io_map.reading(address), address) {
            (ReadKind::Stored, SPL) => Some(self.state.get(STACK).byte()),
            (ReadKind::Stored, SPH) => Some(self.state.get(STACK) >> 8),
            (reading, _) if is_ram || reading == ReadKind::Stored => {
                Some(self.fixed_cell(address).load(Field::BYTE))
            }
            (ReadKind::Counter, _) => Some(self.read_forecast(address)),
            _ => None,
        }
    }

    /// Reads a counter's register as [`Forecasts::read`] does.
    fn read_forecast(&mut self, address: u16) -> Int<'a> {
        let context = self.state.context;
        let forecast = context
            + (field!(ExecContext, forecasts).offset + Forecasts::offset_of(address)) as i64;
        let (now, until) = (self.now(), forecast.load(field!(Forecast, until)));
        let is_known = forecast
            .load(field!(Forecast, address))
            .equals(i64::from(address));
        self.guard(now.is_below(is_known.select(until, 0)));
        let step = forecast.load(field!(Forecast, step));
        let ticks = (now - forecast.load(field!(Forecast, origin)))
            >> forecast.load(field!(Forecast, power));
        let value = (forecast.load(field!(Forecast, value)) + ticks * step).byte();
        if is_polled(&self.target.program.poll_jumps, self.pc) {
            let (stays, stable_for) =
                (step.select(0, until - now), field!(ExecContext, stable_for));
            let so_far = context.load(stable_for);
            context.store(stable_for, stays.is_below(so_far).select(stays, so_far));
        }
        self.fixed_cell(address).store(Field::BYTE, value);
        value
    }

    pub(super) fn load(&mut self) {
        let Operands { d, r, .. } = self.op().operands;
        let value = match self.op().read_address() {
            Some(address) => self.read(address),
            None => {
                let (address, moved) = self.through_pointer();
                self.guard_loadable(address, 1);
                moved.inspect(|&moved| self.state.set_pair(r, moved));
                Some(self.cell(address).load(Field::BYTE))
            }
        };
        let Some(value) = value else {
            return self.interpret();
        };
        self.state.set(d, value);
        self.go(self.next());
    }

    pub(super) fn store(&mut self) {
        let Operands { d, r, k } = self.op().operands;
        let context = self.state.context;
        let first = context.load(field!(ExecContext, storable.0));
        let is_plain =
            self.target.io_map.writing(k) == WriteKind::Stored && ![SPL, SPH].contains(&k);
        let (address, moved) = match self.op().mnemonic {
            Mnemonic::Sts if self.target.program.device.ram().contains(&k) => {
                self.guard(self.ir.constant(k.into()).is_at_least(first));
                (self.ir.constant(k.into()), None)
            }
            Mnemonic::Sts | Mnemonic::Out if is_plain => (self.ir.constant(k.into()), None),
            Mnemonic::Sts | Mnemonic::Out => return self.interpret(),
            _ => {
                let (address, moved) = self.through_pointer();
                self.guard(
                    (address - first).is_below(context.load(field!(ExecContext, storable.1))),
                );
                (address, moved)
            }
        };
        let value = self.state.get(d);
        self.cell(address).store(Field::BYTE, value);
        moved.inspect(|&moved| self.state.set_pair(r, moved));
        self.go(self.next());
    }

    /// Translates LPM.
    pub(super) fn load_program(&mut self) {
        let (Operands { d, r, k }, flash) = (self.op().operands, &self.target.program.flash);
        // With a request in SPMCSR, it reads fuses or the signature.
        if let Some(spmcsr) = self.target.io_map.spmcsr {
            self.guard((self.fixed_cell(spmcsr).load(Field::BYTE) & 1).equals(0));
        }
        let address = self.state.pair(r);
        self.guard(address.is_below(flash.len() as i64));
        self.state.set(
            d,
            (self.ir.address(flash.as_ptr()) + address).load(Field::BYTE),
        );
        if k != 0 {
            self.state.set_pair(r, (address + 1) & 0xFFFF);
        }
        self.go(self.next());
    }

    /// Returns the word address that IJMP, ICALL or a far form of them goes to, or `None` if the chip lacks that.
    pub(super) fn indirect_address(&mut self) -> Option<Int<'a>> {
        let Operands { r, k, .. } = self.op().operands;
        let bank = match k {
            0 => self.ir.constant(0),
            _ => self.fixed_cell(self.target.io_map.eind?).load(Field::BYTE),
        };
        Some(bank << 16 | self.state.pair(r))
    }
}
