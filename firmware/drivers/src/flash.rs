//! Constants in program memory. An ordinary constant would be copied to RAM at start-up.

use core::arch::asm;

/// Bytes in the first 64 KB of program memory, where the linker puts `.progmem.data`.
#[derive(Clone, Copy)]
pub struct Flash {
    next: *const u8,
    left: usize,
}

impl Flash {
    /// Wraps `length` bytes of program memory at `start`.
    ///
    /// # Safety
    ///
    /// `start` must point to `length` bytes in the section `.progmem.data`.
    pub const unsafe fn new(start: *const u8, length: usize) -> Self {
        Self {
            next: start,
            left: length,
        }
    }

    /// Returns at most `length` bytes, from the offset `start` on.
    pub fn part(self, start: usize, length: usize) -> Self {
        Self {
            next: self.next.wrapping_add(start),
            left: self.left.saturating_sub(start).min(length),
        }
    }
}

impl Iterator for Flash {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.left = self.left.checked_sub(1)?;
        let byte;
        // SAFETY: `next` points into program memory while `left` is not 0. The caller of `new`
        // guarantees the range, and `part` only narrows it. `lpm` writes no memory.
        unsafe {
            asm!(
                "lpm {}, Z",
                out(reg) byte,
                in("Z") self.next,
                options(pure, readonly, nostack, preserves_flags),
            );
        }
        self.next = self.next.wrapping_add(1);
        Some(byte)
    }
}

/// Puts a reference to a constant byte array, such as `b"text"`, in program memory.
macro_rules! flash {
    ($bytes:expr) => {{
        const LENGTH: usize = $bytes.len();
        #[unsafe(link_section = ".progmem.data")]
        static BYTES: [u8; LENGTH] = *$bytes;
        // SAFETY: `BYTES` is `LENGTH` bytes in `.progmem.data`, by its declaration above. It is
        // private to this block, so nothing reads it as ordinary memory.
        unsafe { $crate::flash::Flash::new((&raw const BYTES).cast(), LENGTH) }
    }};
}
pub(crate) use flash;
