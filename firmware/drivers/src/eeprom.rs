//! Carries out the journal's writes, one a tick at most, and never waits for one.

use core::arch::asm;

use tictactoe_game::Journal;

use crate::chip::without_interrupts;
use crate::registers;

registers!(EECR = 0x3F, EEDR = 0x40, EEARL = 0x41, EEARH = 0x42);
const READ: u8 = 1 << 0;
const WRITING: u8 = 1 << 1;

/// Reads the journal from the EEPROM.
#[inline(never)]
pub fn open_journal() -> Journal {
    // A write that began before a reset may still be in progress.
    while EECR.has(WRITING) {}
    Journal::open(read)
}

/// Starts the journal's next write, if the last has finished. A byte that already has the right
/// value is skipped, to save wear.
pub fn go_on_saving(journal: &mut Journal) {
    if journal.is_saving()
        && !EECR.has(WRITING)
        && let Some((address, byte)) = journal.next_write()
        && read(address) != byte
    {
        EEDR.write(byte);
        // SAFETY: EEPE must be set within four cycles of EEMPE, which two adjacent `sbi` with
        // interrupts off ensure. Only the EEPROM changes, at the address that `read` left in EEAR.
        without_interrupts(|| unsafe { asm!("sbi 0x1F, 2", "sbi 0x1F, 1") });
    }
}

fn read(address: u16) -> u8 {
    let [low, high] = address.to_le_bytes();
    EEARH.write(high);
    EEARL.write(low);
    EECR.write(READ);
    EEDR.read()
}
