//! Replaces simavr's logger, which is the only place where an access beyond RAM shows.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use simavr_ffi as ffi;

use super::callbacks::CallbackFlags;
use crate::isa::Pointers;
use crate::register::SPL;

/// Installs a logger that prints nothing. The logger is global to the process, so it is set once,
/// before the first instance exists.
pub(super) fn silence_simavr() {
    type Logger = unsafe extern "C" fn(*mut ffi::avr_t, c_int, *const c_char, *mut c_void);
    static ONCE: Once = Once::new();
    // SAFETY: the two function types differ only in the `va_list`, whose Rust type depends on the
    // platform. It is passed as a pointer, and `on_log` ignores it. `Core::blank` waits for this
    // call, so no instance reads the logger meanwhile.
    ONCE.call_once(|| unsafe {
        ffi::avr_global_logger_set(std::mem::transmute::<Logger, ffi::avr_logger_p>(on_log));
    });
}

/// Receives simavr's log messages, and prints nothing. An access beyond RAM, which simavr wraps
/// around, shows only here.
///
/// # Safety
/// `avr` must be null or an instance made by `Core::blank`, and `format` a C string.
unsafe extern "C" fn on_log(
    avr: *mut ffi::avr_t,
    level: c_int,
    format: *const c_char,
    _: *mut c_void,
) {
    // SAFETY: simavr passes a live instance or null, and a string literal. `custom.data` is null
    // or was set by `Machine::new`, and the registers lie within every chip's `data`.
    unsafe {
        if level != ffi::LOG_WARNING as c_int || avr.is_null() {
            return;
        }
        if let Some(flags) = (*avr).custom.data.cast::<CallbackFlags>().as_ref()
            && CStr::from_ptr(format)
                .to_bytes()
                .starts_with(b"CORE: *** Wrapping")
        {
            let word = |address| u16::from_le_bytes(*(*avr).data.add(address).cast());
            let (x, y, z, stack) = (word(26), word(28), word(30), word(SPL.into()));
            flags.outside_ram.set(Some(Pointers { x, y, z, stack }));
            flags.touched.set(true);
        }
    }
}
