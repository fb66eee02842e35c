//! Skips loops that wait for an event.
//!
//! Between two events nothing outside the core changes, counters aside. So if the core comes back
//! to an instruction with the same registers, flags and memory, having read no counter and written
//! to no peripheral, it will do so again and again until the next event. Whole iterations are then
//! skipped. When to look for such a loop is a guess, which decides speed and never results.

use super::context::{ExecContext, Exit};
use super::{single_step, threaded};
use crate::time::{Instant, Span};

/// The shortest wait before a probe. It is long enough for a short interrupt handler to
/// return.
const MIN_BACKOFF: Span = Span(96);
const MAX_BACKOFF: Span = Span(1 << 19);
const MAX_PROBE_TIME: Span = Span(6000);
/// No probe starts with less time than this to the next event, since running is then as quick.
const MIN_PROBE_HORIZON: Span = Span(256);
const MAX_CHANGES: usize = 256;

/// Decides when to probe for an idle loop. Each failure makes probes rarer, so that firmware which
/// computes loses little.
pub(crate) struct IdleLoopDetector {
    backoff: Span,
    next_probe: Instant,
}

impl Default for IdleLoopDetector {
    fn default() -> Self {
        Self {
            backoff: MIN_BACKOFF,
            next_probe: Instant::ZERO,
        }
    }
}

impl IdleLoopDetector {
    /// Runs towards `horizon` for as long as probes are due. Returns `None` if nothing stopped it.
    pub(super) fn run(
        &mut self,
        context: &mut ExecContext<'_, '_>,
        horizon: Instant,
    ) -> Option<Exit> {
        let core = context.core;
        loop {
            // Restoring a chip can turn time back.
            self.next_probe = self.next_probe.min(core.now() + self.backoff);
            let start = self.next_probe.max(core.now() + MIN_BACKOFF);
            if horizon - start < MIN_PROBE_HORIZON {
                return None;
            }
            match threaded::run(context, start) {
                Exit::Deadline => {}
                exit => return Some(exit),
            }
            context.probe.anchor = core.pc() as usize / 2;
            let period = find_period(context, horizon.min(core.now() + MAX_PROBE_TIME));
            context.probe.anchor = 0;
            context.probe.changes.clear();
            match period {
                Ok(period) => {
                    skip(context, period * ((horizon - core.now()).0 / period.0));
                    self.backoff = Span(self.backoff.0 / 4).max(MIN_BACKOFF);
                    return None;
                }
                Err(exit) => {
                    self.backoff = (self.backoff * 2).min(MAX_BACKOFF);
                    self.next_probe = core.now() + self.backoff;
                    if exit != Exit::Deadline {
                        return Some(exit);
                    }
                }
            }
        }
    }
}

/// Advances the clock over whole iterations of an idle loop.
fn skip(context: &mut ExecContext<'_, '_>, span: Span) {
    let core = context.core;
    if context.interrupts_enabled_at == core.now() {
        context.interrupts_enabled_at += span;
    }
    core.advance_clock(span);
    context.stats.idle_skipped.0 += span.0;
}

/// Finds the time after which the state repeats.
///
/// The anchor may be passed several times in one iteration, so this uses Brent's cycle detection.
/// The way to the first visit does not count: a pin may still have been in its synchroniser.
fn find_period(context: &mut ExecContext<'_, '_>, deadline: Instant) -> Result<Span, Exit> {
    let core = context.core;
    let state = |context: &ExecContext<'_, '_>| {
        let registers: [u8; 32] = std::array::from_fn(|register| core.memory()[register].get());
        (
            registers,
            core.status(),
            core.stack_pointer(),
            context.interrupts_enabled_at == core.now(),
        )
    };
    let mut earlier = None;
    for visit in 1u32.. {
        match single_step::run(context, deadline) {
            Exit::Anchor if context.probe.changes.len() <= MAX_CHANGES => {}
            Exit::Anchor => break,
            exit => return Err(exit),
        }
        let present = state(context);
        if let Some((then, _)) = earlier.filter(|&(_, state)| state == present)
            && memory_is_unchanged(context)
        {
            return Ok(core.now() - then);
        }
        if visit.is_power_of_two() {
            earlier = Some((core.now(), present));
            context.probe.changes.clear();
        }
    }
    Err(Exit::Deadline)
}

fn memory_is_unchanged(context: &ExecContext<'_, '_>) -> bool {
    let (memory, changes) = (context.core.memory(), &context.probe.changes);
    changes.iter().enumerate().all(|(index, &(address, old))| {
        memory[usize::from(address)].get() == old
            || changes[..index].iter().any(|earlier| earlier.0 == address)
    })
}
