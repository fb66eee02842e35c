//! The 1 ms tick, on timer 0. Its interrupt counts time and debounces the buttons, so both continue
//! during an opponent's search.

use core::arch::asm;
use core::mem::take;

use tictactoe_game::{ButtonSet, Buttons, Millis};

use crate::chip::Shared;
use crate::registers;

registers!(
    TCCR0A = 0x44,
    TCCR0B = 0x45,
    OCR0A = 0x47,
    SMCR = 0x53,
    TIMSK0 = 0x6E
);
const CLEAR_ON_MATCH: u8 = 1 << 1;
const CLOCK_BY_64: u8 = 0b011;
const INTERRUPT_ON_MATCH: u8 = 1 << 1;
const SLEEP_IDLE: u8 = 1;
/// The timer's period. 16 MHz / 64 / 250 is 1 kHz.
const COUNTS_PER_TICK: u8 = 250;

struct Counted {
    now: Millis,
    buttons: Buttons,
    presses: ButtonSet,
}

static COUNTED: Shared<Counted> = Shared::new(Counted {
    now: Millis(0),
    buttons: Buttons::new(),
    presses: ButtonSet::NONE,
});

/// The time and the buttons, at one moment.
pub(crate) struct Tick {
    pub now: Millis,
    /// The presses that have counted since the last `Tick` was taken.
    pub presses: ButtonSet,
    pub held: ButtonSet,
}

/// Starts the tick and enables interrupts.
pub(crate) fn start() {
    TCCR0A.write(CLEAR_ON_MATCH);
    OCR0A.write(COUNTS_PER_TICK - 1);
    TCCR0B.write(CLOCK_BY_64);
    TIMSK0.write(INTERRUPT_ON_MATCH);
    SMCR.write(SLEEP_IDLE);
    // SAFETY: interrupts must stay off while a `Shared` is borrowed. The only caller, `run`, is not
    // inside a `Shared::with`.
    unsafe { asm!("sei") };
}

#[inline(always)]
pub(crate) fn now() -> Millis {
    COUNTED.with(|counted| counted.now)
}

#[inline(always)]
pub(crate) fn take_current() -> Tick {
    COUNTED.with(|counted| Tick {
        now: counted.now,
        presses: take(&mut counted.presses),
        held: counted.buttons.held(),
    })
}

/// Sleeps until the millisecond counter no longer reads `seen`, and returns the new tick.
#[inline(always)]
pub(crate) fn take_next(seen: Millis) -> Tick {
    // SAFETY: interrupts must stay off while a `Shared` is borrowed. No caller is inside a
    // `Shared::with`, and `now` ends its borrow before each `sei`. The instruction after a `sei`
    // always runs, so no tick can come between the check and the sleep.
    unsafe {
        asm!("cli");
        while now() == seen {
            asm!("sei", "sleep", "cli");
        }
        asm!("sei");
    }
    take_current()
}

/// Counts a millisecond and debounces the buttons. Call it from the vector TIMER0_COMPA.
#[inline(always)]
pub fn on_interrupt(closed: ButtonSet) {
    COUNTED.with(|counted| {
        counted.now = counted.now.plus(1);
        counted.presses = counted.presses.union(counted.buttons.sample(closed));
    });
}
