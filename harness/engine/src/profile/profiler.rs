//! Attributes every cycle to one function, or to sleep.
//!
//! A call lasts from its first instruction to the end of its return, less interrupts and sleep. A
//! jump into another function is a tail call, and lasts until the same return. Frames end by the
//! stack pointer, so `longjmp` ends them too. An interrupt begins a call chain of its own.

use std::ops::Range;
use std::sync::Arc;

use avrig_sim::{CoreView, Event, Frequency, Image, Instant, Span};

use super::RunCounts;
use super::code_map::{CodeMap, Function, Inlining, Region, RegionId};
use super::summary::{self, Profile};
use super::tally::{CallNode, Tally};

/// The stack pointer of the frame that nothing called. It is above any real one.
const OUTERMOST: u32 = u32::MAX;

/// An observer that follows the firmware's calls, and counts the cycles of each.
pub struct Profiler {
    map: Arc<CodeMap>,
    tally: Tally,
    calls: CallStack,
    /// The innermost frame's own cycles in the current region, which are not yet in the tally.
    pending: u64,
    /// The loop whose iteration is being seen, if it stands for more than one.
    repetition: Repetition,
    /// The time within which events are counted.
    pub window: Range<Instant>,
}

/// The part of a profiler that is saved with its bench.
#[derive(Clone, Default)]
pub struct CallStack {
    frames: Vec<Frame>,
    /// The number of cycles executed. It is wound back when an interrupt returns, so that the
    /// interrupted calls do not count the handler's cycles.
    clock: u64,
    /// The region of the last instruction, or `None` after any change of frames.
    region: Option<Region>,
    /// The number of that region, which is quicker to compare.
    region_id: RegionId,
    /// The time of the last event.
    accounted_to: Instant,
    /// Whether interrupts have been enabled at all since the reset.
    interrupts_were_on: bool,
    /// When and at which address interrupts were disabled, while they are.
    interrupts_off: Option<(Instant, u32)>,
}

/// An iteration of a loop that counts several times.
#[derive(Clone, Copy)]
struct Repetition {
    times: u64,
    began: Instant,
    /// The number of frames that have stood throughout.
    depth: usize,
}

impl Repetition {
    const NONE: Self = Self {
        times: 1,
        began: Instant::ZERO,
        depth: 0,
    };
}

/// A call that has not returned yet.
#[derive(Clone, Copy)]
struct Frame {
    function: Function,
    /// The chain of inlined functions in the caller from which it was called.
    call_site: Inlining,
    /// The stack pointer on entry, which is just below the return address.
    stack: u32,
    /// The value of [`CallStack::clock`] on entry.
    began: u64,
    /// Whether the call began within the profiler's window.
    is_counted: bool,
    /// The index of its node in the tally. It means nothing to another profiler.
    node: usize,
}

impl Profiler {
    /// Makes a profiler for a chip at power-on, which counts only what happens within `window`.
    pub fn new(image: &Image, window: Range<Instant>) -> Self {
        Self::with_map(Arc::new(CodeMap::of(image)), window)
    }

    fn with_map(map: Arc<CodeMap>, window: Range<Instant>) -> Self {
        let mut tally = Tally::default();
        (tally.runs, tally.extra_by_word) = (
            RunCounts::new(map.image.flash()),
            vec![0; map.regions.len()],
        );
        let mut profiler = Self {
            map,
            tally,
            calls: CallStack::default(),
            pending: 0,
            repetition: Repetition::NONE,
            window,
        };
        profiler.push(Function::Reset, OUTERMOST, Instant::NEVER);
        profiler
    }

    /// Makes a profiler for a worker, with the same window and nothing counted yet.
    pub fn fork(&self) -> Self {
        Self::with_map(Arc::clone(&self.map), self.window.clone())
    }

    /// Adds what a fork has counted.
    pub fn merge(&mut self, mut other: Self) {
        other.flush();
        self.tally.merge(other.tally);
    }

    /// Saves the calls that are in progress.
    pub fn save(&self) -> CallStack {
        self.calls.clone()
    }

    /// Goes on from saved calls, which may be another profiler's. The counts are kept.
    pub fn restore(&mut self, saved: &CallStack) {
        self.flush();
        self.calls.clone_from(saved);
        for index in 0..self.calls.frames.len() {
            self.calls.frames[index].node = self.node_of(self.calls.frames[index], index);
        }
    }

    /// Ends the measurement, and returns it with names and source lines.
    pub fn finish(mut self, image: &Image, clock: Frequency) -> Profile {
        self.flush();
        summary::summarise(&self.tally, &self.map, image, clock)
    }

    /// Counts a period through which the chip has run as elapsed time.
    pub(crate) fn add_elapsed(&mut self, time: Range<Instant>) {
        self.tally.elapsed += self.counted(time.start, time.end);
    }

    /// Returns how many of the cycles from `from` to `to` lie within the window.
    #[inline]
    fn counted(&self, from: Instant, to: Instant) -> u64 {
        (to.min(self.window.end) - from.max(self.window.start)).0
    }

    /// Moves the pending cycles into the tally.
    #[inline]
    fn flush(&mut self) {
        if let (Some(frame), cycles @ 1..) =
            (self.calls.frames.last(), std::mem::take(&mut self.pending))
        {
            self.tally.charge(
                frame.node,
                self.calls.region.unwrap_or_default().inlining,
                cycles,
            );
        }
    }

    /// Returns the tally's node for a frame that is, or is about to be, at this depth.
    fn node_of(&mut self, frame: Frame, depth: usize) -> usize {
        let caller = depth
            .checked_sub(1)
            .filter(|_| !matches!(frame.function, Function::Interrupt(_)));
        self.tally.node(CallNode {
            caller: caller.map(|caller| (self.calls.frames[caller].node, frame.call_site)),
            function: frame.function,
        })
    }

    fn push(&mut self, function: Function, stack: u32, now: Instant) {
        self.flush();
        let call_site = self.calls.region.take().unwrap_or_default().inlining;
        self.calls.region_id = RegionId::NONE;
        let mut frame = Frame {
            function,
            call_site,
            stack,
            began: self.calls.clock,
            is_counted: self.window.contains(&now),
            node: 0,
        };
        frame.node = self.node_of(frame, self.calls.frames.len());
        self.calls.frames.push(frame);
        if frame.is_counted {
            self.tally.calls[frame.node].begun += self.repetition.times;
        }
    }

    fn pop(&mut self, now: Instant, label: &Arc<str>) {
        self.flush();
        (self.calls.region, self.calls.region_id) = (None, RegionId::NONE);
        let Some(frame) = self.calls.frames.pop() else {
            return;
        };
        let (cycles, times) = (self.calls.clock - frame.began, self.repetition.times);
        self.repetition.depth = self.repetition.depth.min(self.calls.frames.len());
        if frame.is_counted && self.window.start < now && now <= self.window.end {
            let calls = &mut self.tally.calls[frame.node];
            (calls.ended, calls.cycles) = (calls.ended + times, calls.cycles + times * cycles);
            calls.fastest = Some(calls.fastest.map_or(cycles, |fastest| fastest.min(cycles)));
            if !calls
                .slowest
                .is_kept(cycles, |known| Arc::ptr_eq(known, label))
            {
                calls.slowest.update(cycles, || Arc::clone(label));
            }
        }
        if let Function::Interrupt(_) = frame.function {
            self.calls.clock = frame.began;
        }
    }

    /// Ends the calls whose frames lie below this stack pointer.
    #[inline(always)]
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

    /// Follows execution into another region. If that is in another function, a tail call begins or
    /// ends.
    #[inline]
    fn enter_region(&mut self, region: Region, now: Instant, label: &Arc<str>) {
        if let (Some(entry), Some(&top)) = (region.entry, self.calls.frames.last())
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
                    // Start-up code falls through from one label to the next, which is no tail
                    // call.
                    if top.stack == OUTERMOST && self.map.is_start_up(entry) {
                        self.flush();
                        self.calls.region = Some(region);
                        return;
                    }
                    self.push(Function::At(entry), top.stack, now);
                }
            }
        }
        self.flush();
        self.calls.region = Some(region);
    }

    /// Charges a period to the innermost frame. Returns how many of its cycles lie within the
    /// window.
    #[inline]
    fn charge(&mut self, from: Instant, to: Instant) -> u64 {
        let counted = self.counted(from, to);
        self.pending += counted * self.repetition.times;
        self.calls.clock += (to - from).0;
        counted
    }

    /// Accounts for straight-line code.
    #[inline(always)]
    fn execute(&mut self, range: Range<u32>, time: Range<Instant>, label: &Arc<str>) {
        let path = self.map.path(range.start);
        let is_within_window = self.window.start <= time.start && time.end <= self.window.end;
        // Most ranges stay within the region that the last one ended in.
        if !(is_within_window
            && range.end <= path.region_end
            && path.region == self.calls.region_id)
        {
            return self.execute_across(range, time, label);
        }
        let cycles = time.end.0 - time.start.0;
        self.pending += cycles * self.repetition.times;
        self.calls.clock += cycles;
        self.count(
            range.clone(),
            cycles,
            path.cycles.saturating_sub(self.map.path(range.end).cycles),
        );
    }

    /// Counts a run of straight-line code that took `cycles`, where its instructions `usually` take so many.
    #[inline(always)]
    fn count(&mut self, range: Range<u32>, cycles: u64, usually: u32) {
        if let Some(extra) = self.tally.extra_by_word.get_mut(range.end as usize / 2 - 1) {
            *extra +=
                (cycles.cast_signed() - i64::from(usually)) * self.repetition.times.cast_signed();
            self.tally.runs.add(&range, self.repetition.times);
        }
    }

    /// Accounts for straight-line code a region at a time, and across an edge of the window an instruction at a time.
    #[inline(never)]
    fn execute_across(
        &mut self,
        mut range: Range<u32>,
        mut time: Range<Instant>,
        label: &Arc<str>,
    ) {
        let crosses_edge = self.counted(time.start, time.end) != (time.end - time.start).0;
        while !range.is_empty() {
            let path = self.map.path(range.start);
            if self.calls.region_id != path.region {
                self.enter_region(self.map.region(range.start), time.start, label);
                self.calls.region_id = path.region;
            }
            let end = match crosses_edge || path.region_end <= range.start {
                true => range.start + self.map.image.instruction_at(range.start).0,
                false => path.region_end,
            };
            let end = end.min(range.end);
            let usual = path.cycles.saturating_sub(self.map.path(end).cycles);
            let ended = if end == range.end {
                time.end
            } else {
                time.end.min(time.start + Span(usual.into()))
            };
            let counted = self.charge(time.start, ended);
            if counted > 0 {
                self.count(range.start..end, counted, usual);
            }
            (range.start, time.start) = (end, ended);
        }
    }

    /// Tracks the I flag of SREG, to find the longest time with interrupts disabled.
    #[inline(always)]
    fn track_interrupt_flag(&mut self, address: u32, began: Instant, core: CoreView<'_>) {
        if let Some((since, from)) = self.calls.interrupts_off {
            let cycles = self.counted(since, core.now());
            self.tally.interrupts_off.update(cycles, || from);
        }
        if core.interrupts_enabled() {
            (self.calls.interrupts_were_on, self.calls.interrupts_off) = (true, None);
        } else if self.calls.interrupts_were_on {
            self.calls.interrupts_off.get_or_insert((began, address));
        }
    }

    /// Tracks the deepest stack, and the calls that led to it.
    #[inline(always)]
    fn track_stack(&mut self, stack: u16, now: Instant) {
        if self.window.start < now && now <= self.window.end {
            let depth = self.map.device.ram().end().saturating_sub(stack);
            let functions = || self.calls.frames.iter().map(|frame| frame.function);
            if !self
                .tally
                .stack
                .is_kept(depth.into(), |known| known.iter().copied().le(functions()))
            {
                self.tally
                    .stack
                    .update(depth.into(), || functions().collect());
            }
        }
    }

    /// Moves all that began within an iteration on to the last of its repetitions, which took `time`.
    fn end_repetition(&mut self, time: Span, core: CoreView<'_>) {
        let Repetition { began, depth, .. } =
            std::mem::replace(&mut self.repetition, Repetition::NONE);
        self.calls.clock += time.0;
        self.calls.frames[depth..]
            .iter_mut()
            .for_each(|frame| frame.began += time.0);
        if let Some((since, _)) = &mut self.calls.interrupts_off {
            if *since > began {
                *since += time;
            }
            self.track_interrupt_flag(core.pc(), core.now(), core);
        }
    }

    /// Accounts for one event of the core. `label` says what a search has done to get here.
    #[inline(always)]
    pub fn observe(&mut self, event: &Event, core: CoreView<'_>, label: &Arc<str>) {
        let now = core.now();
        let before = std::mem::replace(&mut self.calls.accounted_to, now);
        match *event {
            Event::Executed { ref range, time } => {
                self.execute(range.clone(), now - time..now, label);
                self.track_interrupt_flag(range.start, now, core);
            }
            Event::Call { target, stack, .. } => {
                self.unwind_to(u32::from(stack) + 1, now, label);
                self.push(
                    Function::At(self.map.region(target).entry.unwrap_or(target)),
                    stack.into(),
                    now,
                );
                self.track_stack(stack, now);
            }
            Event::Return { stack, .. } => self.unwind_to(stack.into(), now, label),
            Event::StackPointer { stack, .. } => {
                self.unwind_to(stack.into(), now, label);
                self.track_stack(stack, now);
            }
            Event::Interrupt {
                vector,
                stack,
                latency: Span(latency),
                ..
            } => {
                self.push(Function::Interrupt(vector), stack.into(), before);
                self.charge(before, now);
                self.track_stack(stack, now);
                self.calls.interrupts_were_on = true;
                self.track_interrupt_flag(core.pc(), before, core);
                if self.window.contains(&before) {
                    self.tally.note_latency(vector, latency);
                }
            }
            Event::Repeating { times } => {
                self.repetition = Repetition {
                    times,
                    began: now,
                    depth: self.calls.frames.len(),
                }
            }
            Event::Repeated { time } => self.end_repetition(time, core),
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
