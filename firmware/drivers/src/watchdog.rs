//! Resets the chip if the main loop stops for a second.

use core::arch::asm;

use crate::chip::without_interrupts;
use crate::registers;

registers!(MCUSR = 0x54);
const WAS_WATCHDOG: u8 = 1 << 3;
const WDTCSR: u8 = 0x60;
const CHANGE: u8 = 1 << 4;
const RESET: u8 = 1 << 3;
/// The prescaler setting for 128K cycles of the watchdog's 128 kHz oscillator.
const ONE_SECOND: u8 = 0b110;

/// Starts the watchdog, and returns whether it caused the last reset.
///
/// Call this first: after such a reset the watchdog is still running, with a timeout of only 16 ms.
pub fn start() -> bool {
    let has_bitten = MCUSR.has(WAS_WATCHDOG);
    MCUSR.write(0);
    feed();
    // SAFETY: the datasheet's timed sequence needs the second write within four cycles of the
    // first, which two adjacent `sts` with interrupts off ensure. Only WDTCSR is written.
    without_interrupts(|| unsafe {
        asm!(
            "sts {control}, {unlock}",
            "sts {control}, {setting}",
            control = const WDTCSR,
            unlock = in(reg) CHANGE | RESET,
            setting = in(reg) RESET | ONE_SECOND,
        );
    });
    has_bitten
}

/// Restarts the watchdog's count. Only the main loop may call this, because interrupts keep running
/// during most hangs.
pub fn feed() {
    // SAFETY: `wdr` only restarts the watchdog's count. It touches no memory, stack or flags, as
    // the options declare.
    unsafe { asm!("wdr", options(nomem, nostack, preserves_flags)) };
}
