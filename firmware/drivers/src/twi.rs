//! An interrupt-driven I2C master at 400 kHz that only writes, one transfer at a time.
//!
//! Nothing here waits for the bus, so a missing device or a stuck line holds nothing up.

use crate::chip::{Port, Shared, without_interrupts};
use crate::registers;

registers!(TWBR = 0xB8, TWSR = 0xB9, TWDR = 0xBB, TWCR = 0xBC);
/// TWINT, TWEN and TWIE: clears the interrupt flag, and keeps the TWI and its interrupt enabled.
const GO_ON: u8 = 1 << 7 | 1 << 2 | 1;
const START: u8 = 1 << 5;
const STOP: u8 = 1 << 4;
const STARTED: u8 = 0x08;
const ADDRESS_ACKNOWLEDGED: u8 = 0x18;
const DATA_ACKNOWLEDGED: u8 = 0x28;
/// The value of TWBR. 16 MHz / (16 + 2 * 12) is 400 kHz.
const BIT_RATE: u8 = 12;

/// The buffer's size: an address, seven bytes of commands, and a whole row of the screen.
const LONGEST_TRANSFER: usize = 136;
/// The number of port reads that take at least 5 µs, which is half a clock period at the slowest
/// standard speed.
const HALF_PERIOD_READS: u8 = 80;

/// The bus's two pins, as bits of one port.
pub struct Pins {
    pub port: Port,
    pub clock: u8,
    pub data: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Ready,
    Busy,
    /// A byte was not acknowledged, or something else drove the bus.
    Failed,
}

struct Transfer {
    bytes: [u8; LONGEST_TRANSFER],
    length: u8,
    sent: u8,
    status: Status,
}

static TRANSFER: Shared<Transfer> = Shared::new(Transfer {
    bytes: [0; LONGEST_TRANSFER],
    length: 0,
    sent: 0,
    status: Status::Ready,
});

/// Gives up any transfer, and frees the bus if it can.
#[inline(always)]
pub(crate) fn reset(pins: &Pins) {
    let Pins { port, clock, data } = *pins;
    let pause = || (0..HALF_PERIOD_READS).for_each(|_| _ = port.input.read());
    // An interrupt may drive LEDs on the same port.
    without_interrupts(|| {
        TWCR.write(0);
        // Without a screen the bus has no pull-ups. With the chip's own, the address can still be
        // sent, and goes unacknowledged.
        port.output.set(clock | data);
        pause();
        // If the chip was reset while a device acknowledged a byte, the device holds the data line
        // low until it gets one more clock pulse.
        if !port.input.has(data) {
            port.output.clear(clock);
            port.direction.set(clock);
            pause();
            port.direction.clear(clock);
            port.output.set(clock);
        }
    });
    TWBR.write(BIT_RATE);
    TRANSFER.with(|transfer| (transfer.length, transfer.status) = (0, Status::Ready));
}

pub(crate) fn status() -> Status {
    TRANSFER.with(|transfer| {
        if TWCR.has(STOP) {
            Status::Busy
        } else {
            transfer.status
        }
    })
}

/// Appends a byte to the next transfer, whose first byte is the address. The status must be
/// `Ready`.
#[inline(never)]
pub(crate) fn push(byte: u8) {
    TRANSFER.with(|transfer| {
        if let Some(place) = transfer.bytes.get_mut(usize::from(transfer.length)) {
            *place = byte;
            transfer.length += 1;
        }
    });
}

pub(crate) fn send() {
    TRANSFER.with(|transfer| (transfer.sent, transfer.status) = (0, Status::Busy));
    TWCR.write(GO_ON | START);
}

/// Sends the transfer's next byte, or ends the transfer. Call it from the vector TWI.
#[inline(always)]
pub fn on_interrupt() {
    TRANSFER.with(|transfer| {
        let is_well = matches!(
            TWSR.read(),
            STARTED | ADDRESS_ACKNOWLEDGED | DATA_ACKNOWLEDGED
        );
        match transfer.bytes.get(usize::from(transfer.sent)) {
            Some(&byte) if is_well && transfer.sent < transfer.length => {
                TWDR.write(byte);
                transfer.sent += 1;
                TWCR.write(GO_ON);
            }
            _ => {
                transfer.length = 0;
                transfer.status = if is_well {
                    Status::Ready
                } else {
                    Status::Failed
                };
                TWCR.write(GO_ON | STOP);
            }
        }
    });
}
