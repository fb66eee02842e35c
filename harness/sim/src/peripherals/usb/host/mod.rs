//! Models a full-speed USB host with one port: its frames, and the states of chapter 9 of USB 2.0.
//!
//! The host is as quick as the firmware lets it be. A wait that the standard grants a device ends once
//! the controller is ready. A token that was refused is repeated in each frame, and soon after the
//! firmware has touched an endpoint, which stands for a real host's constant polling.

mod control;
mod descriptors;
mod drivers;
mod hid;
mod keys;
mod report;

use std::collections::VecDeque;
use std::time::Duration;

use self::drivers::Drivers;
use super::controller::Controller;
use crate::output::UsbStream;
use crate::time::{Frequency, Instant, Span};

pub use self::keys::{is_key_name, spell_chord};

// These count frames.
/// The longest waits for a device that has attached, and for one that has been reset.
const DEBOUNCE: u16 = 100;
const RECOVERY: u16 = 120;
const RESUME: u16 = 20;
const BEFORE_RETRY: u16 = 100;
const IDLE_BEFORE_SUSPEND: u64 = 3;

const MAX_ATTEMPTS: u8 = 4;
/// The most bytes that wait for the firmware to take them.
const MAX_UNSENT: usize = 1 << 16;
/// The bytes of a transaction's token, handshake, checksum and gaps (USB 2.0, table 5-9).
const OVERHEAD: u64 = 13;
/// The most bytes in a bulk packet.
const MAX_PACKET: u64 = 64;

/// Names something that is done at the host's end of the cable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsbAction {
    /// Connects the cable, as it is at first.
    Plug,
    /// Pulls the cable. The chip keeps its supply.
    Unplug,
    /// Opens the serial port whenever there is one, as the host does at first.
    Open,
    /// Sets the rate that the firmware is told when the serial port next opens. It is 9600 at first.
    SetBaud(u32),
    /// Closes the serial port, which drops DTR and RTS.
    Close,
    /// Stops all traffic, as a computer does that goes to sleep.
    Suspend,
    /// Wakes the bus.
    Resume,
}

/// Tells how one [`UsbStream`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UsbStatus {
    /// Gives when the host last began to listen to it, if it ever did.
    pub opened_at: Option<Instant>,
    /// Says why the host is not listening now, as a clause.
    pub obstacle: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Detached,
    /// This and the other states with a number last at most so many more frames.
    Debouncing(u16),
    Resetting,
    Recovering(u16),
    Active,
    Suspended,
    Resuming(u16),
    BeforeRetry(u16),
    GivenUp,
}

#[derive(Clone, Copy)]
struct Timing {
    frame: Span,
    /// Eight bits at 12 Mbit/s.
    byte: Span,
}

#[derive(Clone)]
pub(in crate::peripherals) struct Host {
    timing: Timing,
    is_plugged_in: bool,
    wants_port_open: bool,
    baud: u32,
    wants_suspend: bool,
    state: State,
    /// Whether the firmware had cleared DETACH when the host last looked.
    saw_attach: bool,
    drivers: Drivers,
    /// Counts the enumerations that have failed since the device attached.
    failures: u8,
    last_failure: Option<&'static str>,
    opened_at: [Option<Instant>; UsbStream::ALL.len()],
    frame: u16,
    next_frame: Instant,
    next_transaction: Instant,
    /// Gives when the last transaction ends.
    bus_free: Instant,
    /// Gives when the lines will have been idle for so long that the device suspends.
    idle_until: Instant,
    /// Holds the bytes for the serial port that the firmware has yet to take.
    unsent: VecDeque<u8>,
    /// Holds the text of the last packet, each byte of which arrives at an instant of its own.
    arriving: VecDeque<(UsbStream, u8)>,
    next_byte: Instant,
}

impl Host {
    pub fn new(clock: Frequency) -> Self {
        let span = |nanos| clock.span(Duration::from_nanos(nanos)).max(Span::CYCLE);
        let timing = Timing {
            frame: span(1_000_000),
            byte: span(667),
        };
        Self {
            timing,
            is_plugged_in: true,
            wants_port_open: true,
            baud: 9600,
            wants_suspend: false,
            state: State::Detached,
            saw_attach: false,
            drivers: Drivers::default(),
            failures: 0,
            last_failure: None,
            opened_at: Default::default(),
            frame: 0,
            next_frame: Instant::NEVER,
            next_transaction: Instant::NEVER,
            bus_free: Instant::ZERO,
            idle_until: Instant::NEVER,
            unsent: VecDeque::new(),
            arriving: VecDeque::new(),
            next_byte: Instant::NEVER,
        }
    }

    pub fn is_plugged_in(&self) -> bool {
        self.is_plugged_in
    }

    pub fn status(&self, stream: UsbStream) -> UsbStatus {
        let obstacle = match self.state {
            _ if !self.is_plugged_in => Some("the USB cable is unplugged"),
            State::Detached if self.saw_attach => Some("the firmware has not set OTGPADE"),
            State::Detached => Some("the firmware has not attached to USB"),
            State::Suspended | State::Resuming(_) => Some("the USB is suspended"),
            _ if stream == UsbStream::Serial && !self.wants_port_open => {
                Some("the USB serial port is closed")
            }
            _ if self.drivers.listens_to(stream) => None,
            _ if !self.drivers.is_ready() => self
                .last_failure
                .or(Some("the USB host is still enumerating the device")),
            _ => Some(match stream {
                UsbStream::Serial if self.drivers.has_port() => {
                    "the USB serial port is not yet open"
                }
                UsbStream::Serial => "the USB device has no serial port",
                UsbStream::Keyboard | UsbStream::Keys => "the USB device has no keyboard",
                UsbStream::Mouse => "the USB device has no mouse",
            }),
        };
        UsbStatus {
            opened_at: self.opened_at[stream as usize],
            obstacle,
        }
    }

    pub fn held_keys(&self) -> Vec<String> {
        self.drivers.held_keys()
    }

    pub fn byte_time_if_room(&self) -> Option<Span> {
        (self.unsent.len() < MAX_UNSENT).then_some(self.timing.byte)
    }

    /// Keeps a byte for the serial port, until that is open and the firmware has room.
    pub fn queue_byte(&mut self, byte: u8, now: Instant) {
        if self.unsent.len() < MAX_UNSENT {
            self.unsent.push_back(byte);
            // The bytes that follow it closely go in the same packet.
            self.retry_soon(now + self.timing.byte * MAX_PACKET);
        }
    }

    /// Has the host repeat the tokens that were refused.
    pub fn retry_soon(&mut self, now: Instant) {
        let soon = (now + self.timing.byte * OVERHEAD).max(self.bus_free);
        self.next_transaction = self.next_transaction.min(soon);
    }

    pub(super) fn act(&mut self, action: UsbAction, device: &mut Controller, now: Instant) {
        match action {
            UsbAction::Plug | UsbAction::Unplug => self.is_plugged_in = action == UsbAction::Plug,
            UsbAction::Open | UsbAction::Close => self.wants_port_open = action == UsbAction::Open,
            UsbAction::SetBaud(baud) => self.baud = baud,
            UsbAction::Suspend => self.wants_suspend = true,
            UsbAction::Resume => self.wants_suspend = false,
        }
        device.set_vbus(self.is_plugged_in);
        self.watch_lines(device, now);
        self.retry_soon(now);
    }

    /// Handles a reset of the chip, which cuts short the packet that is arriving.
    pub(super) fn lose_device(&mut self, device: &mut Controller, now: Instant) {
        self.arriving.clear();
        self.next_byte = Instant::NEVER;
        self.watch_lines(device, now);
    }

    /// Notices that the device has attached or detached, or that the bus is to wake.
    pub(super) fn watch_lines(&mut self, device: &mut Controller, now: Instant) {
        if std::mem::replace(&mut self.saw_attach, device.wants_to_attach()) != self.saw_attach {
            self.note_activity(now);
        }
        self.wants_suspend &= !(self.state == State::Suspended && device.take_remote_wakeup());
        self.state = match (self.state, device.is_attached()) {
            (State::Detached, true) => State::Debouncing(DEBOUNCE),
            (State::Suspended, true) if !self.wants_suspend => State::Resuming(RESUME),
            (State::Detached, false) | (_, true) => return,
            (_, false) => {
                if self.drivers.listens_to(UsbStream::Serial) {
                    self.unsent.clear();
                }
                (self.drivers, self.failures, self.last_failure) = (Drivers::default(), 0, None);
                State::Detached
            }
        };
        self.next_frame = now + self.timing.byte * OVERHEAD;
    }

    fn note_activity(&mut self, now: Instant) {
        self.idle_until = now + self.timing.frame * IDLE_BEFORE_SUSPEND;
    }

    pub fn next_event(&self) -> Instant {
        (self.next_frame.min(self.next_transaction)).min(self.next_byte.min(self.idle_until))
    }

    /// Takes the byte of text that arrives at this instant, if one does.
    pub fn take_byte(&mut self, now: Instant) -> Option<(UsbStream, u8)> {
        if self.next_byte > now {
            return None;
        }
        self.next_byte = match self.arriving.len() {
            0 | 1 => Instant::NEVER,
            _ => now + self.timing.byte,
        };
        self.arriving.pop_front()
    }

    pub(super) fn run_event(&mut self, device: &mut Controller, now: Instant) {
        if self.next_frame <= now {
            self.run_frame(device, now);
        }
        if self.idle_until <= now {
            self.idle_until = Instant::NEVER;
            device.suspend();
        }
        self.next_transaction = match self.state {
            State::Active if now < self.bus_free => self.bus_free,
            State::Active => self.transact(device, now),
            _ => Instant::NEVER,
        };
    }

    fn run_frame(&mut self, device: &mut Controller, now: Instant) {
        self.next_frame = now + self.timing.frame;
        self.frame = self.frame.wrapping_add(1);
        self.state = match self.state {
            State::Debouncing(left @ 1..) if !device.is_running() => State::Debouncing(left - 1),
            State::Debouncing(_) | State::BeforeRetry(0) => State::Resetting,
            State::BeforeRetry(left) => State::BeforeRetry(left - 1),
            State::Resetting => {
                device.end_reset();
                State::Recovering(RECOVERY)
            }
            State::Recovering(left @ 1..) if device.has_reset_pending() => {
                State::Recovering(left - 1)
            }
            State::Recovering(_) => {
                self.drivers = Drivers::enumerate(now, self.timing);
                State::Active
            }
            State::Active if self.wants_suspend && self.drivers.is_idle() => State::Suspended,
            State::Resuming(0) => {
                device.end_resume();
                State::Active
            }
            State::Resuming(left) => State::Resuming(left - 1),
            state => state,
        };
        match self.state {
            State::Detached | State::Suspended | State::GivenUp => {
                return self.next_frame = Instant::NEVER;
            }
            State::Debouncing(_) => return,
            State::Resetting | State::Resuming(_) => device.wake(),
            State::Recovering(_) | State::Active | State::BeforeRetry(_) => {
                device.start_frame(self.frame);
                self.drivers.start_frame(self.frame);
            }
        }
        self.note_activity(now);
    }

    /// Offers tokens until one moves data. Returns when to go on.
    fn transact(&mut self, device: &mut Controller, now: Instant) -> Instant {
        self.drivers.set_port_open(self.wants_port_open, self.baud);
        let listened = UsbStream::ALL.map(|stream| self.drivers.listens_to(stream));
        let (unsent, arriving) = (&mut self.unsent, &mut self.arriving);
        let bytes = match (self.drivers).transact(device, now, self.timing, unsent, arriving) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return self.drivers.next_request(now),
            Err(failure) => {
                (self.drivers, self.last_failure) = (Drivers::default(), Some(failure));
                self.failures += 1;
                self.state = match self.failures < MAX_ATTEMPTS {
                    true => State::BeforeRetry(BEFORE_RETRY),
                    false => State::GivenUp,
                };
                return Instant::NEVER;
            }
        };
        for (stream, listened) in UsbStream::ALL.into_iter().zip(listened) {
            if !listened && self.drivers.listens_to(stream) {
                self.opened_at[stream as usize] = Some(now);
            }
        }
        if !self.arriving.is_empty() {
            self.next_byte = now + self.timing.byte;
        }
        self.bus_free = now + self.timing.byte * (OVERHEAD + bytes.max(self.arriving.len()) as u64);
        self.bus_free
    }
}
