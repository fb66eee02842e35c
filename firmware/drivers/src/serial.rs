//! USART0 at 115200 8N1, sending only, from a queue that an interrupt empties.

use crate::chip::Shared;
use crate::registers;
use crate::text::Writer;

registers!(
    UCSR0A = 0xC0,
    UCSR0B = 0xC1,
    UCSR0C = 0xC2,
    UBRR0L = 0xC4,
    UBRR0H = 0xC5,
    UDR0 = 0xC6
);
const DOUBLE_SPEED: u8 = 1 << 1;
const TRANSMIT: u8 = 1 << 3;
const INTERRUPT_WHEN_EMPTY: u8 = 1 << 5;
const EIGHT_BITS: u8 = 0b11 << 1;
/// The baud rate divider. 16 MHz / 8 / 17 is 117,647 baud, the nearest that this clock gives.
const DIVIDER: u8 = 17;

/// A ring buffer of bytes to send. The longest burst, at the end of a duel, is under 200 bytes.
struct Queue {
    bytes: [u8; 256],
    oldest: u8,
    free: u8,
}

static QUEUE: Shared<Queue> = Shared::new(Queue {
    bytes: [0; 256],
    oldest: 0,
    free: 0,
});

pub(crate) struct Serial(());

impl Serial {
    pub fn new() -> Self {
        UBRR0H.write(0);
        UBRR0L.write(DIVIDER - 1);
        UCSR0A.write(DOUBLE_SPEED);
        UCSR0C.write(EIGHT_BITS);
        UCSR0B.write(TRANSMIT);
        Self(())
    }
}

impl Writer for Serial {
    /// Queues a byte, and first waits for room if the queue is full.
    #[inline(never)]
    fn byte(&mut self, byte: u8) {
        while QUEUE.with(|queue| queue.free.wrapping_add(1) == queue.oldest) {}
        QUEUE.with(|queue| {
            queue.bytes[usize::from(queue.free)] = byte;
            queue.free = queue.free.wrapping_add(1);
            UCSR0B.write(TRANSMIT | INTERRUPT_WHEN_EMPTY);
        });
    }
}

/// Sends the next queued byte. Call it from the vector USART0_UDRE.
#[inline(always)]
pub fn on_interrupt() {
    QUEUE.with(|queue| {
        UDR0.write(queue.bytes[usize::from(queue.oldest)]);
        queue.oldest = queue.oldest.wrapping_add(1);
        if queue.oldest == queue.free {
            UCSR0B.write(TRANSMIT);
        }
    });
}
