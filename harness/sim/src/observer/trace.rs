//! Makes an observer's events from the trace of a stretch of code.
//!
//! The fast core only records where it jumped and pushed, where it changed the I flag, and where it
//! skipped a loop. The straight code in between follows from those.

use super::{CoreView, Event, Observer};
use crate::fault::{Crash, FaultKind};
use crate::isa::decode::Mnemonic;
use crate::raw::Core;
use crate::time::{Instant, Span};

/// Records one step of a trace, by the mnemonic of its instruction.
///
/// [`Mnemonic::Sei`] and [`Mnemonic::Cli`] stand for any instruction that is about to change the I
/// flag so. A pseudo-instruction stands for iterations that were skipped at the head of its loop.
#[derive(Clone, Copy, Default)]
pub(crate) struct TraceEntry {
    /// The word address of the instruction.
    pub site: u32,
    /// The word address of the one that ran next, or for a delay loop of the one after the loop.
    pub next: u32,
    /// Counts the cycles from the step's end to the deadline.
    pub cycles_left: i32,
    /// Holds the stack pointer, or the iterations that were skipped.
    pub value: u16,
    pub mnemonic: Mnemonic,
    /// Holds the cycles of a skipped iteration, or of an instruction that changes the I flag and does
    /// not jump.
    pub cycles: u8,
}

/// Describes straight code that has begun to run, and of which no event has told yet.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpenRange {
    pub start: u32,
    pub began: Instant,
}

impl OpenRange {
    /// Ends the range at a byte address and an instant, and begins the next at `next`. Returns the
    /// event for it, unless it is empty.
    #[inline(always)]
    pub fn close(&mut self, end: u32, next: u32, now: Instant) -> Option<Event> {
        let Self { start, began } = std::mem::replace(
            self,
            Self {
                start: next,
                began: now,
            },
        );
        (now > began).then(|| Event::Executed {
            range: start..end,
            time: Span(now.0 - began.0),
        })
    }
}

/// Holds the trace of a stretch of code, for [`Observer::observe_trace`].
pub struct Replay<'a> {
    pub(crate) entries: &'a [TraceEntry],
    /// Holds the core, which is at the end of the stretch.
    pub(crate) core: &'a Core,
    pub(crate) open: OpenRange,
    pub(crate) deadline: Instant,
    pub(crate) traces_instructions: bool,
    pub(crate) began_with_interrupts: bool,
}

impl Replay<'_> {
    /// Passes each event to the observer, with the core at its time. An error comes with its address.
    #[inline(always)]
    pub(crate) fn run(mut self, observer: &mut (impl Observer + ?Sized)) -> Result<(), Crash> {
        use Mnemonic::{
            Call, Cli, CountDown, Icall, OutStack, Poll, Push, Rcall, Reserve, Ret, Reti, Sei,
        };
        let core = self.core;
        let (end, ended) = (core.pc(), core.now());
        core.set_interrupt_flag(self.began_with_interrupts);
        for (index, &entry) in self.entries.iter().enumerate() {
            let (site, target, stack) = (2 * entry.site, 2 * entry.next, entry.value);
            let now = self.time_of(entry);
            if matches!(entry.mnemonic, Sei | Cli | Poll | CountDown) {
                self.replay_rare(index, &mut |event, core| observer.observe(event, core))
                    .map_err(|kind| (kind, site))?;
                continue;
            }
            core.set_pc_and_time(target, now);
            let crash = |kind| (kind, site);
            if self.traces_instructions
                && let Some(event) =
                    self.open
                        .close(site + 2 * entry.mnemonic.words() as u32, target, now)
            {
                observer.observe(&event, CoreView(core)).map_err(crash)?;
            }
            // With a call for each kind of event, the compiler keeps only the observer's code for that kind.
            match entry.mnemonic {
                Call | Rcall | Icall => observer.observe(
                    &Event::Call {
                        site,
                        target,
                        stack,
                    },
                    CoreView(core),
                ),
                Ret | Reti => observer.observe(
                    &Event::Return {
                        site,
                        target,
                        stack,
                    },
                    CoreView(core),
                ),
                Push | Reserve | OutStack => {
                    observer.observe(&Event::StackPointer { site, stack }, CoreView(core))
                }
                _ => Ok(()),
            }
            .map_err(crash)?;
        }
        self.close(end, end, ended, &mut |event, core| {
            observer.observe(event, core)
        })
        .map_err(|kind| (kind, end))
    }

    #[inline(always)]
    fn time_of(&self, entry: TraceEntry) -> Instant {
        Instant(
            self.deadline
                .0
                .wrapping_add_signed((-entry.cycles_left).into()),
        )
    }

    /// Ends the open range, and moves the core to the start of the next.
    fn close(
        &mut self,
        end: u32,
        next: u32,
        now: Instant,
        observe: Observe<'_>,
    ) -> Result<(), FaultKind> {
        self.core.set_pc_and_time(next, now);
        match self.open.close(end, next, now) {
            Some(event) if self.traces_instructions => observe(&event, CoreView(self.core)),
            _ => Ok(()),
        }
    }

    /// Replays a change of the I flag, or the iterations of a loop.
    #[inline(never)]
    fn replay_rare(&mut self, index: usize, observe: Observe<'_>) -> Result<(), FaultKind> {
        let (entry, core) = (self.entries[index], self.core);
        let (site, now, cycles) = (
            2 * entry.site,
            self.time_of(entry),
            Span(entry.cycles.into()),
        );
        if matches!(entry.mnemonic, Mnemonic::Sei | Mnemonic::Cli) {
            self.close(site, site, now, observe)?;
            core.set_interrupt_flag(entry.mnemonic == Mnemonic::Sei);
            let end = if cycles == Span::ZERO { site } else { site + 2 };
            return self.close(end, end, now + cycles, observe);
        }
        let times = u64::from(entry.value);
        let began = now - cycles * times;
        self.close(site, site, began, observe)?;
        observe(&Event::Repeating { times }, CoreView(core))?;
        if entry.mnemonic == Mnemonic::CountDown {
            self.close(2 * entry.next, site, began + cycles, observe)?;
        } else {
            // A polling loop has just gone round, and its jumps are the latest entries.
            let earlier = &self.entries[..index];
            let first = earlier
                .iter()
                .rposition(|&jump| self.time_of(jump) + cycles <= began);
            for &jump in &earlier[first.map_or(0, |before| before + 1)..] {
                let end = 2 * (jump.site + jump.mnemonic.words() as u32);
                self.close(end, 2 * jump.next, self.time_of(jump) + cycles, observe)?;
            }
            self.close(site, site, began + cycles, observe)?;
        }
        core.set_pc_and_time(site, now);
        self.open.began = now;
        observe(
            &Event::Repeated {
                time: cycles * (times - 1),
            },
            CoreView(core),
        )
    }
}

type Observe<'a> = &'a mut dyn FnMut(&Event, CoreView<'_>) -> Result<(), FaultKind>;
