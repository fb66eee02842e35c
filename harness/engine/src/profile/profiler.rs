//! Gives every cycle to one function, or to sleep.
//!
//! A call lasts from its first instruction to the end of its return, less interrupts and sleep. A
//! jump into another function is a tail call, and lasts until the same return. Frames end by the
//! stack pointer, so `longjmp` ends them too. An interrupt begins a chain of its own.

use std::ops::Range;
use std::sync::Arc;

use avrig_sim::{CoreView, Event, Image, Instant, Span};

use super::RunCounts;
use super::code_map::{CodeMap, Function, Inlining, Spot};
use super::summary::{self, Profile};
use super::tally::{Node, Tally};

/// Above any stack pointer, for the frame that nothing called.
const OUTERMOST: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Frame {
    function: Function,
    /// Where in its caller it was called.
    site: Inlining,
    /// Just below its return address.
    stack: u32,
    /// By [`CallStack::clock`].
    began: u64,
    is_counted: bool,
    /// Means nothing to another profiler.
    node: usize,
}

/// The part of a profiler that is saved with its bench.
#[derive(Clone, Default)]
pub struct CallStack {
    frames: Vec<Frame>,
    /// Counts the cycles that were executed, and is put back when an interrupt returns.
    clock: u64,
    /// Where the last instruction was. `None` after any change of frames.
    spot: Option<Spot>,
    accounted_to: Instant,
    interrupts_were_on: bool,
    /// Since when, and from which instruction.
    interrupts_off: Option<(Instant, u32)>,
}

pub struct Profiler {
    map: Arc<CodeMap>,
    tally: Tally,
    calls: CallStack,
    /// Own cycles of the innermost frame at the present spot, not yet in the tally.
    pending: u64,
    /// Only what happens within this is counted.
    pub window: Range<Instant>,
}

impl Profiler {
    pub fn new(image: &Image, window: Range<Instant>) -> Self {
        Self::with_map(Arc::new(CodeMap::of(image)), window)
    }

    fn with_map(map: Arc<CodeMap>, window: Range<Instant>) -> Self {
        let mut tally = Tally::default();
        (tally.runs, tally.extra_by_word) = (RunCounts::new(&map.image), vec![0; map.spots.len()]);
        let mut profiler = Self {
            map,
            tally,
            calls: CallStack::default(),
            pending: 0,
            window,
        };
        profiler.push(Function::Reset, OUTERMOST, Instant::NEVER);
        profiler
    }

    pub fn fork(&self) -> Self {
        Self::with_map(Arc::clone(&self.map), self.window.clone())
    }

    pub fn merge(&mut self, mut other: Self) {
        other.flush();
        self.tally.merge(other.tally);
    }

    pub fn save(&self) -> CallStack {
        self.calls.clone()
    }

    pub fn restore(&mut self, saved: &CallStack) {
        self.flush();
        self.calls.clone_from(saved);
        for index in 0..self.calls.frames.len() {
            self.calls.frames[index].node = self.node_of(self.calls.frames[index], index);
        }
    }

    pub fn finish(mut self, image: &Image, clock: avrig_sim::Frequency) -> Profile {
        self.flush();
        summary::summarise(&self.tally, &self.map, image, clock)
    }

    /// The chip's clock has gone through this.
    pub(crate) fn note_passing(&mut self, time: Range<Instant>) {
        self.tally.passed += self.counted(time.start, time.end);
    }

    #[inline]
    fn counted(&self, from: Instant, to: Instant) -> u64 {
        (to.min(self.window.end) - from.max(self.window.start)).0
    }

    fn flush(&mut self) {
        if let (Some(frame), cycles @ 1..) =
            (self.calls.frames.last(), std::mem::take(&mut self.pending))
        {
            self.tally.spend(
                frame.node,
                self.calls.spot.unwrap_or_default().inlining,
                cycles,
            );
        }
    }

    /// Of a frame that is, or is to be, at this depth.
    fn node_of(&mut self, frame: Frame, depth: usize) -> usize {
        let caller = depth
            .checked_sub(1)
            .filter(|_| !matches!(frame.function, Function::Interrupt(_)));
        self.tally.node(Node {
            caller: caller.map(|caller| (self.calls.frames[caller].node, frame.site)),
            function: frame.function,
        })
    }

    fn push(&mut self, function: Function, stack: u32, now: Instant) {
        self.flush();
        let site = self.calls.spot.take().unwrap_or_default().inlining;
        let mut frame = Frame {
            function,
            site,
            stack,
            began: self.calls.clock,
            is_counted: self.window.contains(&now),
            node: 0,
        };
        frame.node = self.node_of(frame, self.calls.frames.len());
        self.calls.frames.push(frame);
        if frame.is_counted {
            self.tally.calls[frame.node].begun += 1;
        }
    }

    fn pop(&mut self, now: Instant, label: &Arc<str>) {
        self.flush();
        self.calls.spot = None;
        let Some(frame) = self.calls.frames.pop() else {
            return;
        };
        let cycles = self.calls.clock - frame.began;
        if frame.is_counted && self.window.start < now && now <= self.window.end {
            let calls = &mut self.tally.calls[frame.node];
            (calls.ended, calls.cycles) = (calls.ended + 1, calls.cycles + cycles);
            calls.fastest = Some(calls.fastest.map_or(cycles, |fastest| fastest.min(cycles)));
            calls.slowest.offer(cycles, || Arc::clone(label));
        }
        if let Function::Interrupt(_) = frame.function {
            self.calls.clock = frame.began;
        }
    }

    #[inline]
    fn unwind_to(&mut self, stack: u32, now: Instant, label: &Arc<str>) {
        while self
            .calls
            .frames
            .last()
            .is_some_and(|frame| frame.stack < stack)
        {
            self.pop(now, label);
        }
    }

    /// Execution has come to another function, or to another part of one.
    #[inline(never)]
    fn arrive(&mut self, spot: Spot, now: Instant, label: &Arc<str>) {
        if let (Some(entry), Some(&top)) = (spot.entry, self.calls.frames.last())
            && top.function != Function::At(entry)
        {
            let mut tail_callers = self
                .calls
                .frames
                .iter()
                .rev()
                .take_while(|frame| frame.stack == top.stack);
            match tail_callers.position(|frame| frame.function == Function::At(entry)) {
                Some(ended) => (0..ended).for_each(|_| self.pop(now, label)),
                None => {
                    // Start-up code falls from one label to the next.
                    if top.stack == OUTERMOST && self.map.is_start_up(entry) {
                        self.flush();
                        self.calls.spot = Some(spot);
                        return;
                    }
                    self.push(Function::At(entry), top.stack, now);
                }
            }
        }
        self.flush();
        self.calls.spot = Some(spot);
    }

    #[inline]
    fn spend(&mut self, from: Instant, to: Instant) -> u64 {
        let counted = self.counted(from, to);
        self.pending += counted;
        self.calls.clock += (to - from).0;
        counted
    }

    /// A spot at a time. Across an edge of the window, an instruction at a time.
    #[inline]
    fn execute(&mut self, mut range: Range<u32>, mut time: Range<Instant>, label: &Arc<str>) {
        let crosses_edge = self.counted(time.start, time.end) != (time.end - time.start).0;
        while !range.is_empty() {
            let (spot, way) = (self.map.spot(range.start), self.map.way(range.start));
            if self.calls.spot != Some(spot) {
                self.arrive(spot, time.start, label);
            }
            let end = match crosses_edge || way.spot_ends <= range.start {
                true => range.start + self.map.image.instruction_at(range.start).0,
                false => way.spot_ends,
            };
            let end = end.min(range.end);
            let usual = way.cycles.saturating_sub(self.map.way(end).cycles);
            let ended = if end == range.end {
                time.end
            } else {
                time.end.min(time.start + Span(usual.into()))
            };
            let counted = self.spend(time.start, ended);
            if let (1.., Some(extra)) = (
                counted,
                self.tally.extra_by_word.get_mut(end as usize / 2 - 1),
            ) {
                *extra += counted.cast_signed() - i64::from(usual);
                self.tally.runs.add(&(range.start..end));
            }
            (range.start, time.start) = (end, ended);
        }
    }

    #[inline]
    fn note_interrupt_flag(&mut self, address: u32, began: Instant, core: CoreView<'_>) {
        if let Some((since, from)) = self.calls.interrupts_off {
            let cycles = self.counted(since, core.now());
            self.tally.interrupts_off.offer(cycles, || from);
        }
        if core.interrupts_enabled() {
            (self.calls.interrupts_were_on, self.calls.interrupts_off) = (true, None);
        } else if self.calls.interrupts_were_on {
            self.calls.interrupts_off.get_or_insert((began, address));
        }
    }

    #[inline]
    fn note_stack(&mut self, stack: u16, now: Instant) {
        if self.window.start < now && now <= self.window.end {
            let depth = self.map.device.ram().end().saturating_sub(stack);
            self.tally.stack.offer(depth.into(), || {
                self.calls
                    .frames
                    .iter()
                    .map(|frame| frame.function)
                    .collect()
            });
        }
    }

    #[inline]
    pub fn observe(&mut self, event: &Event, core: CoreView<'_>, label: &Arc<str>) {
        let now = core.now();
        let before = std::mem::replace(&mut self.calls.accounted_to, now);
        match *event {
            Event::Executed { ref range, time } => {
                self.execute(range.clone(), now - time..now, label);
                self.note_interrupt_flag(range.start, now, core);
            }
            Event::Call { target, stack, .. } => {
                self.unwind_to(u32::from(stack) + 1, now, label);
                self.push(
                    Function::At(self.map.spot(target).entry.unwrap_or(target)),
                    stack.into(),
                    now,
                );
                self.note_stack(stack, now);
            }
            Event::Return { stack, .. } => self.unwind_to(stack.into(), now, label),
            Event::StackPointer { stack, .. } => {
                self.unwind_to(stack.into(), now, label);
                self.note_stack(stack, now);
            }
            Event::Interrupt {
                vector,
                stack,
                latency: Span(latency),
                ..
            } => {
                self.push(Function::Interrupt(vector), stack.into(), before);
                self.spend(before, now);
                self.note_stack(stack, now);
                self.calls.interrupts_were_on = true;
                self.note_interrupt_flag(core.pc(), before, core);
                if self.window.contains(&before) {
                    self.tally.note_latency(vector, latency);
                }
            }
            Event::Slept { time } => self.tally.asleep += self.counted(now - time, now),
            Event::Reset => {
                self.flush();
                self.calls = CallStack {
                    accounted_to: now,
                    ..CallStack::default()
                };
                self.push(Function::Reset, OUTERMOST, Instant::NEVER);
            }
            Event::Breakpoint { .. } => {}
        }
    }
}
