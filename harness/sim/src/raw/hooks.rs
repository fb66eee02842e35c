//! Calls from C into Rust: register accesses, and simavr's log.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use simavr_ffi as ffi;

use super::Core;
use super::core::LAST_REGISTER;
use super::io_map::WriteKind;
use crate::instruction::Pointers;
use crate::{Frequency, Image};

/// Registers begin after r31.
pub(super) const FIRST_REGISTER: u16 = 0x20;

/// Takes over accesses to registers. It runs in the middle of an instruction.
pub(crate) trait RegisterHandler {
    fn read(&mut self, core: &Core, address: u16) -> u8;
    /// These two cannot move the next event, so that a polling loop stays in the inner loop.
    fn read_pins(&mut self, core: &Core, address: u16) -> u8;
    fn read_counter(&mut self, core: &Core, address: u16) -> u8;
    /// `stock` runs simavr's own handler of this register with the byte that it is given.
    fn write(&mut self, core: &Core, address: u16, value: u8, stock: &dyn Fn(u8));
}

/// What reading a register does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ReadKind {
    /// It gives what is stored.
    #[default]
    Stored,
    /// [`RegisterHandler::read_pins`].
    Pins,
    /// [`RegisterHandler::read_counter`].
    Counter,
    /// [`RegisterHandler::read`].
    Handled,
    /// Whatever simavr's own module does.
    Stock,
}

/// What callbacks tell the run loop.
#[derive(Default)]
pub(super) struct CallbackFlags {
    /// A handler ran, so the next event may have moved.
    pub touched: Cell<bool>,
    /// The pointer registers, as they were when an access went beyond RAM.
    pub outside_ram: Cell<Option<Pointers>>,
}

pub(super) struct Shared<H> {
    pub core: Core,
    pub flags: CallbackFlags,
    handler: RefCell<H>,
    hooks: Vec<Cell<(ReadKind, WriteKind)>>,
    stock_writers: Vec<(ffi::avr_io_write_t, *mut c_void)>,
    stock_readers: Vec<(ffi::avr_io_read_t, *mut c_void)>,
}

/// A core whose registers can call a [`RegisterHandler`].
pub(crate) struct Machine<H> {
    /// From `Box::into_raw`, because C keeps copies of it.
    shared: *mut Shared<H>,
}

// SAFETY: the allocation is owned like a `Box`, and C's copies of the pointer are used only
// during calls made through `self`.
unsafe impl<H: Send> Send for Machine<H> {}

impl<H: RegisterHandler> Machine<H> {
    pub fn new(image: &Image, clock: Frequency, handler: impl FnOnce(&Core) -> H) -> Self {
        let core = Core::new(image, clock);
        let avr = core.avr;
        // SAFETY: a plain field of a live instance.
        let registers = unsafe { (*avr).io };
        let shared = Box::into_raw(Box::new(Shared {
            handler: RefCell::new(handler(&core)),
            flags: CallbackFlags::default(),
            hooks: vec![Cell::new((ReadKind::Stored, WriteKind::Stored)); registers.len()],
            stock_writers: registers.iter().map(|io| (io.w.c, io.w.param)).collect(),
            stock_readers: registers.iter().map(|io| (io.r.c, io.r.param)).collect(),
            core,
        }));
        // SAFETY: `shared` owns the instance, so it outlives every call that the instance makes.
        unsafe { (*avr).custom.data = (&raw mut (*shared).flags).cast() };
        Self { shared }
    }

    pub(super) fn shared(&self) -> &Shared<H> {
        // SAFETY: it is live until `drop`, and is only ever borrowed shared.
        unsafe { &*self.shared }
    }

    pub fn core(&self) -> &Core {
        &self.shared().core
    }

    /// Lends the handler out between instructions.
    pub fn with<T>(&self, action: impl FnOnce(&mut H, &Core) -> T) -> T {
        let shared = self.shared();
        action(&mut shared.handler.borrow_mut(), &shared.core)
    }

    /// Whether simavr does anything of its own when this register is written.
    pub fn has_stock_writer(&self, address: u16) -> bool {
        self.shared().stock_writers[slot(address)].0.is_some()
    }

    /// Whether one of simavr's modules listens to stores to this register.
    pub fn has_stock_listener(&self, address: u16) -> bool {
        // SAFETY: a plain field.
        unsafe { !(*self.core().avr).io[slot(address)].irq.is_null() }
    }

    pub(super) fn hooks_of(&self, address: u16) -> (ReadKind, WriteKind) {
        self.shared().hooks[slot(address)].get()
    }

    /// For [`ReadKind::Pins`] and [`ReadKind::Counter`].
    pub fn read_without_event(&self, address: u16, reading: ReadKind) -> u8 {
        self.with(|handler, core| match reading {
            ReadKind::Pins => handler.read_pins(core, address),
            _ => handler.read_counter(core, address),
        })
    }

    /// With `only_changes`, a write of what the register holds need not reach the handler.
    pub fn hook_write(&self, address: u16, only_changes: bool) {
        let writing = if only_changes {
            WriteKind::OnChange
        } else {
            WriteKind::Handled
        };
        self.shared().hooks[slot(address)].update(|(reading, _)| (reading, writing));
        // SAFETY: assigned directly, because simavr's function for this keeps the old handler too.
        unsafe {
            let writer = &raw mut (*self.core().avr).io[slot(address)].w;
            (*writer).c = Some(on_write::<H>);
            (*writer).param = self.shared.cast();
        }
    }

    pub fn hook_read(&self, address: u16, reading: ReadKind) {
        let has_stock_reader = self.shared().stock_readers[slot(address)].0.is_some();
        let hook: ffi::avr_io_read_t = match reading {
            ReadKind::Handled => Some(on_read::<H>),
            ReadKind::Pins => Some(on_pin_read::<H>),
            ReadKind::Counter => Some(on_counter_read::<H>),
            ReadKind::Stock if has_stock_reader => Some(on_stock_read::<H>),
            ReadKind::Stock | ReadKind::Stored => None,
        };
        let reading = hook.map_or(ReadKind::Stored, |_| reading);
        self.shared().hooks[slot(address)].update(|(_, writing)| (reading, writing));
        // SAFETY: plain fields, with a handler that matches its parameter.
        unsafe {
            let reader = &raw mut (*self.core().avr).io[slot(address)].r;
            (*reader).c = hook;
            (*reader).param = self.shared.cast();
        }
    }

    /// Whether simavr treats SBI and CBI on this register specially.
    pub fn has_stock_bit_handler(&self, address: u16) -> bool {
        // SAFETY: a plain field.
        let handlers = unsafe { (*self.core().avr).bit_io };
        handlers
            .get(slot(address))
            .is_some_and(|handler| handler.c.is_some())
    }

    /// Makes SBI write only its own bit of this register, and CBI write nothing, as they do to
    /// bits that act when written with a one.
    pub fn hook_single_bits(&self, address: u16) {
        // SAFETY: plain fields. The handler takes its parameter for a number, never a pointer.
        unsafe {
            let mut handlers = (*self.core().avr).bit_io;
            if let Some(handler) = handlers.get_mut(slot(address)) {
                handler.c = Some(on_bit_write);
                handler.param = std::ptr::without_provenance_mut(address.into());
            }
            (*self.core().avr).bit_io = handlers;
        }
    }
}

impl<H> Drop for Machine<H> {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::into_raw`, and freeing a core calls no handler.
        drop(unsafe { Box::from_raw(self.shared) });
    }
}

fn slot(address: u16) -> usize {
    assert!((FIRST_REGISTER..=LAST_REGISTER).contains(&address));
    usize::from(address - FIRST_REGISTER)
}

unsafe extern "C" fn on_read<H: RegisterHandler>(
    _: *mut ffi::avr_t,
    address: u16,
    param: *mut c_void,
) -> u8 {
    // SAFETY: `hook_read` gave this function this parameter.
    let shared = unsafe { &*param.cast::<Shared<H>>() };
    shared.flags.touched.set(true);
    shared.handler.borrow_mut().read(&shared.core, address)
}

unsafe extern "C" fn on_pin_read<H: RegisterHandler>(
    _: *mut ffi::avr_t,
    address: u16,
    param: *mut c_void,
) -> u8 {
    // SAFETY: `hook_read` gave this function this parameter.
    let shared = unsafe { &*param.cast::<Shared<H>>() };
    shared.handler.borrow_mut().read_pins(&shared.core, address)
}

unsafe extern "C" fn on_counter_read<H: RegisterHandler>(
    _: *mut ffi::avr_t,
    address: u16,
    param: *mut c_void,
) -> u8 {
    // SAFETY: `hook_read` gave this function this parameter.
    let shared = unsafe { &*param.cast::<Shared<H>>() };
    shared
        .handler
        .borrow_mut()
        .read_counter(&shared.core, address)
}

/// The run loop must hear of it, since simavr's handler may set a timer.
unsafe extern "C" fn on_stock_read<H: RegisterHandler>(
    avr: *mut ffi::avr_t,
    address: u16,
    param: *mut c_void,
) -> u8 {
    // SAFETY: `hook_read` gave this function this parameter.
    let shared = unsafe { &*param.cast::<Shared<H>>() };
    shared.flags.touched.set(true);
    match shared.stock_readers[slot(address)] {
        // SAFETY: simavr's handler, with the parameter that it registered.
        (Some(read), param) => unsafe { read(avr, address, param) },
        (None, _) => shared.core.get(address),
    }
}

unsafe extern "C" fn on_write<H: RegisterHandler>(
    avr: *mut ffi::avr_t,
    address: u16,
    value: u8,
    param: *mut c_void,
) {
    // SAFETY: `hook_write` gave this function this parameter.
    let shared = unsafe { &*param.cast::<Shared<H>>() };
    shared.flags.touched.set(true);
    let stock = |value| match shared.stock_writers[slot(address)] {
        // SAFETY: simavr's handler, with the parameter that it registered. Its handlers store to
        // registers directly, so none comes back here.
        (Some(write), param) => unsafe { write(avr, address, value, param) },
        (None, _) => shared.core.set(address, value),
    };
    let mut handler = shared.handler.borrow_mut();
    handler.write(&shared.core, address, value, &stock);
}

unsafe extern "C" fn on_bit_write(
    avr: *mut ffi::avr_t,
    bit: u8,
    set: u8,
    param: *mut c_void,
) -> c_int {
    const HANDLED: c_int = 1;
    let address = param.addr() as u16;
    // SAFETY: simavr passes its live instance, and each handler gets its own parameter.
    unsafe {
        let writer = (*avr).io[slot(address)].w;
        if let (Some(write), 1..) = (writer.c, set) {
            write(avr, address, 1 << bit, writer.param);
        }
    }
    HANDLED
}

/// The logger is the process's, so it is set once, before the first instance exists.
pub(super) fn silence_simavr() {
    type Logger = unsafe extern "C" fn(*mut ffi::avr_t, c_int, *const c_char, *mut c_void);
    static ONCE: Once = Once::new();
    // SAFETY: the types differ only in the `va_list`, whose Rust type depends on the platform.
    // It is passed as a pointer, and `on_log` ignores it.
    ONCE.call_once(|| unsafe {
        ffi::avr_global_logger_set(std::mem::transmute::<Logger, ffi::avr_logger_p>(on_log));
    });
}

/// Prints nothing. An access beyond RAM, which simavr wraps around, shows only here.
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
            let (x, y, z, stack) = (word(26), word(28), word(30), word(0x5D));
            flags.outside_ram.set(Some(Pointers { x, y, z, stack }));
            flags.touched.set(true);
        }
    }
}
