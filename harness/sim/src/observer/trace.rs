//! Makes an observer's events from the trace of a stretch of code.
//!
//! The fast core only records where it jumped and pushed, where it changed the I flag, and where it
//! skipped a loop. The straight code in between follows from those. What lies within the observer's
//! [`CycleTable`](super::CycleTable) is counted there, and makes no event.

use std::ops::Range;

use super::{CoreView, Event, Observer};
use crate::fault::{Crash, FaultKind};
use crate::time::{Instant, Span};

/// Names what a [`TraceEntry`] records.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Step {
    /// A jump, or a branch or a skip that was taken.
    #[default]
    Jump,
    Call,
    Return,
    /// A push, or a write of the stack pointer.
    Stack,
    /// An instruction that changes the I flag.
    InterruptFlag,
    /// Iterations that were skipped at the head of a polling loop.
    Polls,
    /// Iterations that were skipped at the head of a delay loop.
    Delay,
}

/// Records one step of a trace. Compiled code writes neighbouring fields at once.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct TraceEntry {
    /// The word address after the instruction, or after a delay loop.
    pub end: u32,
    /// The word address of the instruction that ran next, or of the one that changes the I flag.
    pub next: u32,
    /// Counts the cycles from the step's end to the deadline.
    pub cycles_left: i32,
    /// Holds the stack pointer, the I flag, or the iterations that were skipped.
    pub value: u16,
    pub step: Step,
    /// Holds the cycles that a jump took beyond the instruction's usual ones, or those of a skipped
    /// iteration. For a call, it holds the instruction's words.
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
    pub(crate) view: CoreView<'a>,
    pub(crate) open: OpenRange,
    pub(crate) deadline: Instant,
    pub(crate) traces_instructions: bool,
}

impl Replay<'_> {
    /// Returns when the stretch began and ended.
    pub fn time(&self) -> Range<Instant> {
        self.open.began..self.view.now()
    }

    /// Passes each event to the observer, with the core at its time. An error comes with its address.
    #[inline(always)]
    pub fn run(mut self, observer: &mut (impl Observer + ?Sized)) -> Result<(), (FaultKind, u32)> {
        let (view, entries) = (self.view, self.entries);
        let (last, ended) = (view.pc(), view.now());
        let mut index = 0;
        while let Some(&entry) = entries.get(index) {
            if entry.step == Step::Jump
                && let Some(table) = observer.cycle_table()
                && let counted @ 1.. = table.add_jumps(self.open.start / 2, &entries[index..])
            {
                index += counted;
                let jump = entries[index - 1];
                self.open = OpenRange {
                    start: 2 * jump.next,
                    began: self.time_of(jump),
                };
                continue;
            }
            index += 1;
            let (end, target, stack) = (2 * entry.end, 2 * entry.next, entry.value);
            let (site, now) = (end.wrapping_sub(2), self.time_of(entry));
            view.core.set_pc_and_time(target, now);
            // With a call for each kind of event, the compiler keeps only the observer's code for that kind.
            match entry.step {
                Step::Jump => self.report(end, target, now, observer)?,
                Step::Call => {
                    self.close(end, target, now, observer)?;
                    let site = end - 2 * u32::from(entry.cycles);
                    observer
                        .observe(
                            &Event::Call {
                                site,
                                target,
                                stack,
                            },
                            view,
                        )
                        .map_err(|kind| (kind, site))?;
                }
                Step::Return => {
                    self.close(end, target, now, observer)?;
                    observer
                        .observe(
                            &Event::Return {
                                site,
                                target,
                                stack,
                            },
                            view,
                        )
                        .map_err(|kind| (kind, site))?;
                }
                Step::Stack => {
                    self.close(end, target, now, observer)?;
                    observer
                        .observe(&Event::StackPointer { site, stack }, view)
                        .map_err(|kind| (kind, site))?;
                }
                Step::InterruptFlag => {
                    let event = Event::InterruptFlag {
                        site: target,
                        is_set: entry.value != 0,
                    };
                    observer
                        .observe(&event, view)
                        .map_err(|kind| (kind, target))?;
                }
                Step::Polls | Step::Delay => self.replay_loop(index - 1, observer)?,
            }
        }
        self.report(last, last, ended, observer)
    }

    #[inline(always)]
    fn time_of(&self, entry: TraceEntry) -> Instant {
        Instant(
            self.deadline
                .0
                .wrapping_add_signed((-entry.cycles_left).into()),
        )
    }

    /// Ends the open range, which took its usual cycles, and begins the next.
    #[inline(always)]
    fn close(
        &mut self,
        end: u32,
        next: u32,
        now: Instant,
        observer: &mut (impl Observer + ?Sized),
    ) -> Result<(), Crash> {
        if observer
            .cycle_table()
            .is_some_and(|table| table.add(&(self.open.start..end), 0, 1))
        {
            self.open = OpenRange {
                start: next,
                began: now,
            };
            return Ok(());
        }
        self.report(end, next, now, observer)
    }

    /// Ends the open range with an event, and moves the core to the start of the next.
    #[inline(never)]
    fn report(
        &mut self,
        end: u32,
        next: u32,
        now: Instant,
        observer: &mut (impl Observer + ?Sized),
    ) -> Result<(), Crash> {
        self.view.core.set_pc_and_time(next, now);
        match self.open.close(end, next, now) {
            Some(event) if self.traces_instructions => observer
                .observe(&event, self.view)
                .map_err(|kind| (kind, end)),
            _ => Ok(()),
        }
    }

    /// Replays the skipped iterations of a loop.
    #[inline(never)]
    fn replay_loop(
        &mut self,
        index: usize,
        observer: &mut (impl Observer + ?Sized),
    ) -> Result<(), Crash> {
        let (entry, view) = (self.entries[index], self.view);
        let (head, now) = (2 * entry.next, self.time_of(entry));
        let (period, times) = (Span(entry.cycles.into()), u64::from(entry.value));
        let began = now - period * times;
        self.close(head, head, began, observer)?;

        // A polling loop has just gone round, so its jumps are the latest entries. A delay loop has
        // one, its branch.
        let branch = [TraceEntry {
            cycles_left: entry.cycles_left + (now - began).0 as i32,
            cycles: 1,
            ..entry
        }];
        let earlier = &self.entries[..index];
        let jumps = if entry.step == Step::Delay {
            &branch
        } else {
            let before = earlier
                .iter()
                .rposition(|&jump| self.time_of(jump) + period <= began);
            &earlier[before.map_or(0, |before| before + 1)..]
        };
        if let Some(table) = observer.cycle_table()
            && let Range { start, end } = table.addresses()
            && (start..end).contains(&head)
            && jumps.iter().all(|jump| {
                (start..=end).contains(&(2 * jump.end)) && (start..end).contains(&(2 * jump.next))
            })
        {
            let mut from = head;
            for jump in jumps {
                table.add(&(from..2 * jump.end), jump.cycles.into(), times);
                from = 2 * jump.next;
            }
            table.add(&(from..head), 0, times);
            self.open.began = now;
            return Ok(());
        }
        view.core.set_pc_and_time(head, began);
        observer
            .observe(&Event::Repeating { times }, view)
            .map_err(|kind| (kind, head))?;
        for &jump in jumps {
            self.report(
                2 * jump.end,
                2 * jump.next,
                self.time_of(jump) + period,
                observer,
            )?;
        }
        self.report(head, head, began + period, observer)?;
        view.core.set_pc_and_time(head, now);
        self.open.began = now;
        let time = period * (times - 1);
        observer
            .observe(&Event::Repeated { time }, view)
            .map_err(|kind| (kind, head))
    }
}
