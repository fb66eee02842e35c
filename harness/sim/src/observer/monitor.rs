//! Implements the observer that is always there. It keeps the call stack, watches the stack
//! pointer, and notices a panic, `abort` and `exit`.

use std::sync::Arc;

use super::{CoreView, Event};
use crate::fault::{FaultKind, Frame};
use crate::isa::ends_stack_allocation;
use crate::symbols::{KnownFunction, KnownSymbols};

/// avr-gcc passes a function's first argument in this register.
const FIRST_ARGUMENT: u16 = 24;

/// Follows the firmware's calls and its stack, and turns what goes wrong into faults.
#[derive(Clone)]
pub(crate) struct FaultMonitor {
    symbols: Arc<KnownSymbols>,
    /// Lists the active calls, outermost first, each with the stack pointer just below its return
    /// address.
    calls: Vec<(Frame, u16)>,
    /// Holds the stack pointer of the innermost call, or the end of RAM.
    innermost: u16,
    /// Whether a scheduler has put the stack into static data or the heap on purpose.
    /// The end of such a stack is unknown.
    on_task_stack: bool,
    /// Holds the status that `exit` was called with.
    pub exit_status: Option<i16>,
}

impl FaultMonitor {
    pub fn new(symbols: Arc<KnownSymbols>) -> Self {
        Self {
            innermost: *symbols.ram.end(),

            symbols,
            calls: Vec::new(),
            on_task_stack: false,
            exit_status: None,
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(Arc::clone(&self.symbols));
    }

    /// Returns the call stack, innermost first, beginning with the instruction at `address`.
    pub fn backtrace(&self, address: u32) -> Vec<Frame> {
        let innermost = Frame {
            address,
            interrupted_by: None,
        };
        let callers = self.calls.iter().rev().map(|&(frame, _)| frame);
        [innermost].into_iter().chain(callers).collect()
    }

    /// Drops the calls that have ended, and returns the stack pointer of the innermost that is
    /// left. It goes by the stack pointer and not by returns, which `longjmp` leaves out.
    #[inline(always)]
    pub fn unwind_to(&mut self, stack: u16) -> u16 {
        while self.calls.pop_if(|call| call.1 < stack).is_some() {}
        self.innermost = self
            .calls
            .last()
            .map_or(*self.symbols.ram.end(), |call| call.1);
        self.innermost
    }

    /// Returns the lowest and highest stack pointer that need no check, and where the heap's end is
    /// kept if the stack must stay clear of that.
    pub fn unchecked_sp_range(&self, core: CoreView<'_>) -> ((u16, u16), Option<u16>) {
        let symbols = &*self.symbols;
        if !self.on_task_stack {
            return ((symbols.static_end, u16::MAX), symbols.brkval_address);
        }
        let data_end = self.heap_end(core).max(symbols.static_end);
        ((*symbols.ram.start(), data_end.saturating_sub(2)), None)
    }

    /// Returns the stack pointer of the innermost call, or the end of RAM.
    pub fn innermost(&self) -> u16 {
        self.innermost
    }

    fn heap_end(&self, core: CoreView<'_>) -> u16 {
        let heap_end = self
            .symbols
            .brkval_address
            .map(|variable| core.data_word(variable));
        // Until start-up code has cleared it, the variable holds noise.
        heap_end
            .filter(|end| self.symbols.ram.contains(end))
            .unwrap_or(0)
    }

    /// Records a call that stays within the unchecked range. Returns false, and does nothing, if
    /// that would need an allocation.
    #[inline(always)]
    pub fn try_push_call(&mut self, site: u32, stack: u16) -> bool {
        let has_room = self.calls.len() < self.calls.capacity();
        if has_room {
            self.calls.push((
                Frame {
                    address: site,
                    interrupted_by: None,
                },
                stack,
            ));
            self.innermost = stack;
        }
        has_room
    }

    #[cfg(test)]
    pub fn reserve_calls(&mut self) {
        self.calls.reserve(4);
    }

    fn enter(&mut self, frame: Frame, stack: u16, core: CoreView<'_>) -> Result<(), FaultKind> {
        self.unwind_to(stack.saturating_add(1));
        self.check_stack(stack, core)?;
        self.calls.push((frame, stack));
        self.innermost = stack;
        Ok(())
    }

    fn check_stack(&mut self, stack: u16, core: CoreView<'_>) -> Result<(), FaultKind> {
        let KnownSymbols {
            ram, static_end, ..
        } = &*self.symbols;
        let heap_end = self.heap_end(core);
        let lowest = stack.saturating_add(1);
        if lowest >= heap_end.max(*static_end) && stack <= *ram.end() {
            self.on_task_stack = false;
            return Ok(());
        }
        let (into, end) = if stack > *ram.end() {
            // A frame larger than all of RAM takes the stack pointer round through zero.
            ("static data and out of RAM", *static_end)
        } else if self.on_task_stack && lowest >= *ram.start() {
            return Ok(());
        } else if lowest >= *static_end {
            ("the heap", heap_end)
        } else if static_end > ram.start() {
            ("static data", *static_end)
        } else {
            ("the I/O registers", *ram.start())
        };
        Err(FaultKind::StackOverflow {
            stack,
            into,
            last: end - 1,
        })
    }

    fn stack_moved(&mut self, site: u32, stack: u16, core: CoreView<'_>) -> Result<(), FaultKind> {
        if self.symbols.ram.contains(&stack) {
            self.unwind_to(stack);
        }
        let checked = self.check_stack(stack, core);
        if checked.is_err() && !ends_stack_allocation(site, |address| core.flash_word(address)) {
            self.on_task_stack = true;
            self.unwind_to(u16::MAX);
            return Ok(());
        }
        checked
    }

    #[inline(always)]
    pub fn observe(&mut self, event: &Event, core: CoreView<'_>) -> Result<(), FaultKind> {
        match *event {
            Event::Executed { .. }
            | Event::Slept { .. }
            | Event::Reset
            | Event::Repeating { .. }
            | Event::Repeated { .. } => {}
            Event::Call { site, stack, .. } => {
                self.enter(
                    Frame {
                        address: site,
                        interrupted_by: None,
                    },
                    stack,
                    core,
                )?;
            }
            Event::Interrupt {
                vector,
                interrupted,
                stack,
                ..
            } => {
                self.enter(
                    Frame {
                        address: interrupted,
                        interrupted_by: Some(vector),
                    },
                    stack,
                    core,
                )?;
            }
            Event::Return { stack, .. } => _ = self.unwind_to(stack),

            Event::StackPointer { site, stack } => self.stack_moved(site, stack, core)?,
            Event::Breakpoint { address } => match self.symbols.code.get(&address) {
                Some(KnownFunction::Panic) => return Err(FaultKind::Panic),
                Some(KnownFunction::Abort) => return Err(FaultKind::Abort),
                Some(KnownFunction::Exit) => {
                    self.exit_status = Some(core.data_word(FIRST_ARGUMENT).cast_signed());
                }
                None => {}
            },
        }
        Ok(())
    }
}
