//! Logs what each run of a handler touches, and when other code passes the instruction boundaries
//! next to its own accesses. A search learns from this where an interrupt is worth aiming at.

use std::collections::{BTreeMap, BTreeSet};

use super::context::{Context, Transfer};
use super::data_map::{DataMap, Setting};
use crate::raw::Core;
use crate::time::Instant;

/// The most runs of handlers, and the most visits to one site, that are kept.
const MAX_RUNS: usize = 1 << 18;
const MAX_VISITS: usize = 1 << 14;
/// The most accesses that are kept while interrupts are off, and the most for one run of a handler.
const MAX_TOUCHES: usize = 256;

/// The CS bits of a timer.
const CLOCK_SELECT: u8 = 0b111;

/// Describes an access to a byte, or all accesses to it by one run of a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Touch {
    pub address: u16,
    pub is_written: bool,
    pub is_changed: bool,
}

impl Touch {
    pub(super) fn of(transfer: &Transfer, is_store: bool) -> Self {
        Self {
            address: transfer.address,
            is_written: is_store,
            is_changed: transfer.old != transfer.new,
        }
    }

    /// Describes a use of a timer's TEMP register, which this address stands for.
    pub(super) fn of_temp(address: u16) -> Self {
        Self {
            address,
            is_written: true,
            is_changed: true,
        }
    }
}

/// Describes one run of an interrupt handler.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct HandlerRun {
    pub vector: u8,
    /// Gives the instruction that it came before.
    pub interrupted: u32,
    pub requested: Instant,
    pub entered: Instant,
    /// Gives when it returned, or [`Instant::NEVER`].
    pub ended: Instant,
    /// Gives the index of what it touched in [`AccessLog::footprints`], once it has returned.
    pub footprint: Option<usize>,
}

/// Identifies an instruction boundary by an access for which it is the last chance of an interrupt
/// before, or the first after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Site {
    /// Gives the instruction that follows the boundary.
    pub boundary: u32,
    pub address: u16,
    pub is_store: bool,
}

/// Describes one passing of a boundary with interrupts on.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    /// Tells when it was.
    pub at: Instant,
    /// Holds a bit for each vector that was enabled.
    pub enabled: u64,
    /// Gives the vector, if the code was a handler.
    pub within: Option<u8>,
}

/// Describes a write that set the phase of a timer or of the ADC, or ended its interrupts.
#[derive(Clone, Copy, Debug)]
pub struct Restart {
    /// Names the peripheral, as [`Device::interrupt_clock`](crate::Device::interrupt_clock) does.
    pub clock: &'static str,
    /// Tells when it was.
    pub at: Instant,
    /// Gives the instruction.
    pub site: u32,
}

/// Holds what handlers and other code have touched while the race detector watched.
#[derive(Clone, Default)]
pub struct AccessLog {
    /// Lists the runs of handlers, in the order of their entries.
    pub runs: Vec<HandlerRun>,
    /// Lists each different set of bytes that a run has touched, in order of address.
    pub footprints: Vec<Vec<Touch>>,
    /// Holds the first and the last visit to each site between any two interrupts. Until a handler has
    /// touched its byte, only the latest is kept.
    pub visits: BTreeMap<Site, Vec<Visit>>,
    /// Holds the lower address of each two bytes of a number between whose loads an interrupt could come.
    pub split_reads: BTreeSet<u16>,
    /// Lists the restarts in order of time.
    pub restarts: Vec<Restart>,
    footprint_indices: BTreeMap<Vec<Touch>, usize>,
    /// Holds the addresses that any handler has touched.
    shared: BTreeSet<u16>,
    last_entry: Instant,
}

/// Holds what one context has yet to add to the log.
#[derive(Clone, Default)]
pub(super) struct OpenLog {
    /// Gives the latest boundary at which it could be interrupted.
    pub boundary: Option<(u32, Visit)>,
    /// Lists its accesses since then.
    recent: Vec<Touch>,
    /// Gives a handler's index among the runs, and all that it has touched.
    run: Option<usize>,
    footprint: Vec<Touch>,
}

impl AccessLog {
    pub(super) fn begin_run(&mut self, handler: &mut Context, requested: Instant, core: &Core) {
        self.last_entry = core.now();
        if let Some(vector) = handler.vector.filter(|_| self.runs.len() < MAX_RUNS) {
            handler.log.run = Some(self.runs.len());
            // It depends on its enable bit, so the edges of code that masks it are worth aiming at.
            handler.log.footprint.push(Touch {
                address: core.vector_bits(vector).enable.address,
                is_written: false,
                is_changed: false,
            });
            self.runs.push(HandlerRun {
                vector,
                interrupted: core.pc(),
                requested,
                entered: core.now(),
                ended: Instant::NEVER,
                footprint: None,
            });
        }
    }

    pub(super) fn end_run(&mut self, handler: Context, now: Instant) {
        let OpenLog {
            run: Some(run),
            footprint,
            ..
        } = handler.log
        else {
            return;
        };
        let index = self
            .footprint_indices
            .entry(footprint)
            .or_insert_with_key(|footprint| {
                self.shared
                    .extend(footprint.iter().map(|touch| touch.address));
                self.footprints.push(footprint.clone());
                self.footprints.len() - 1
            });
        (self.runs[run].ended, self.runs[run].footprint) = (now, Some(*index));
    }

    /// Notes that a context can be interrupted now, by the vectors that are `enabled`.
    pub(super) fn note_boundary(&mut self, context: &mut Context, core: &Core, enabled: u64) {
        let visit = Visit {
            at: core.now(),
            enabled,
            within: context.vector,
        };
        let earlier = context.log.boundary.replace((core.pc(), visit));
        for touch in context.log.recent.drain(..) {
            for (boundary, visit) in earlier.into_iter().chain([(core.pc(), visit)]) {
                self.add_visit(boundary, touch, visit);
            }
        }
    }

    fn add_visit(&mut self, boundary: u32, touch: Touch, visit: Visit) {
        let site = Site {
            boundary,
            address: touch.address,
            is_store: touch.is_written,
        };
        let visits = self.visits.entry(site).or_default();
        let replaces_last = match visits[..] {
            [.., before, _] => before.at > self.last_entry || visits.len() == MAX_VISITS,
            [_] => !self.shared.contains(&touch.address),
            [] => false,
        };
        visits.truncate(visits.len() - usize::from(replaces_last));
        visits.push(visit);
    }

    pub(super) fn note_access(&mut self, context: &mut Context, touch: Touch, is_on_stack: bool) {
        let OpenLog {
            recent,
            run,
            footprint,
            ..
        } = &mut context.log;
        if recent.len() < MAX_TOUCHES && (!is_on_stack || self.shared.contains(&touch.address)) {
            recent.push(touch);
        }
        if run.is_none() {
            return;
        }
        match footprint.binary_search_by_key(&touch.address, |known| known.address) {
            Ok(index) => {
                footprint[index].is_written |= touch.is_written;
                footprint[index].is_changed |= touch.is_changed;
            }
            Err(index) if footprint.len() < MAX_TOUCHES => footprint.insert(index, touch),
            Err(_) => {}
        }
    }

    /// Notes a store to a register, which has cleared the enable bits of the vectors in `disabled`.
    pub(super) fn note_register_write(
        &mut self,
        context: &Context,
        transfer: &Transfer,
        disabled: u64,
        map: &DataMap,
    ) {
        let own = context
            .vector
            .and_then(|vector| map.device.interrupt_clock(vector));
        let is_one_shot = context
            .vector
            .is_some_and(|vector| disabled >> vector & 1 != 0);
        let clock = match map.clock_set_by(transfer.address) {
            _ if is_one_shot => own,
            // A handler that reloads its own timer only sets the period.
            Some((clock, Setting::Count)) if own != Some(clock) => Some(clock),
            Some((clock, Setting::Rate)) if (transfer.old ^ transfer.new) & CLOCK_SELECT != 0 => {
                Some(clock)
            }
            _ => None,
        };
        if let Some(clock) = clock.filter(|_| self.restarts.len() < MAX_RUNS) {
            let Transfer { at, site, .. } = *transfer;
            self.restarts.push(Restart { clock, at, site });
        }
    }
}
