//! Registers, ports, and data shared with interrupt handlers.

use core::arch::asm;
use core::cell::RefCell;
use core::ptr::with_exposed_provenance_mut;

/// An I/O register, by its address in data space.
#[derive(Clone, Copy)]
pub struct Register(u16);

impl Register {
    /// Returns the register at `address`.
    ///
    /// # Safety
    ///
    /// `address` must be that of a peripheral's register, and not of the CPU's own.
    pub const unsafe fn at(address: u16) -> Self {
        Self(address)
    }

    #[inline(always)]
    pub fn read(self) -> u8 {
        // SAFETY: the address is a peripheral's register, which no Rust object occupies. Callers of
        // `Register::at` and `Port::at`, the only constructors, guarantee that.
        unsafe { with_exposed_provenance_mut::<u8>(self.0.into()).read_volatile() }
    }

    #[inline(always)]
    pub fn write(self, value: u8) {
        // SAFETY: the address is a peripheral's register, so the write changes no Rust object and
        // none of the CPU's state. Callers of `Register::at` and `Port::at` guarantee that.
        unsafe { with_exposed_provenance_mut::<u8>(self.0.into()).write_volatile(value) }
    }

    /// Returns whether any of `bits` is set.
    #[inline(always)]
    pub fn has(self, bits: u8) -> bool {
        self.read() & bits != 0
    }

    #[inline(always)]
    pub fn set(self, bits: u8) {
        self.write(self.read() | bits);
    }

    #[inline(always)]
    pub fn clear(self, bits: u8) {
        self.write(self.read() & !bits);
    }
}

/// Declares registers, with addresses from the datasheet's register summary.
#[macro_export]
macro_rules! registers {
    ($($name:ident = $address:literal),+ $(,)?) => {$(
const $name: $crate::chip::Register = {
            let address = $address;
            // SAFETY: the address must be a peripheral's register. Whoever invokes the macro
            // upholds that, by copying it from the datasheet.
            unsafe { $crate::chip::Register::at(address) }
        };
    )+};
}

/// The three registers of a port.
#[derive(Clone, Copy)]
pub struct Port {
    /// PINx: the levels on the pins.
    pub input: Register,
    /// DDRx: a set bit makes its pin an output.
    pub direction: Register,
    /// PORTx: the level of an output, or the pull-up of an input.
    pub output: Register,
}

impl Port {
    /// Returns the port whose registers begin at `address`.
    ///
    /// # Safety
    ///
    /// `address` must be that of a PINx register.
    pub const unsafe fn at(address: u16) -> Self {
        Self {
            input: Register(address),
            direction: Register(address + 1),
            output: Register(address + 2),
        }
    }
}

/// Declares ports, by the addresses of their PINx registers.
#[macro_export]
macro_rules! ports {
    ($($name:ident = $address:literal),+ $(,)?) => {$(
const $name: $crate::chip::Port = {
            let address = $address;
            // SAFETY: the address must be a PINx register. Whoever invokes the macro upholds that,
            // by copying it from the datasheet.
            unsafe { $crate::chip::Port::at(address) }
        };
    )+};
}

/// Runs `work` with interrupts disabled, and then restores their earlier state.
#[inline(always)]
pub fn without_interrupts<R>(work: impl FnOnce() -> R) -> R {
    let status: u8;
    // SAFETY: this only saves SREG and disables interrupts, which no code needs on to be sound.
    unsafe { asm!("in {}, 0x3F", "cli", out(reg) status) };
    let result = work();
    // SAFETY: interrupts must stay off while a `Shared` is borrowed. This restores the SREG saved
    // above, so it enables them only if they were on before, when no borrow can have been open.
    unsafe { asm!("out 0x3F, {}", in(reg) status) };
    result
}

/// A value that both the main loop and an interrupt handler use.
pub struct Shared<T>(RefCell<T>);

// SAFETY: no two contexts may reach the value at once. The chip has one core, and `with`, the only
// way to the value, keeps interrupts off for the whole borrow.
unsafe impl<T: Send> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Runs `work` on the value with interrupts disabled. They wait for it, so keep it short.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        without_interrupts(|| work(&mut self.0.borrow_mut()))
    }
}
