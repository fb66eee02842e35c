//! Finds lost updates: stores that undo a change which a handler has made since the byte was loaded.

use super::context::{Context, ContextId, Transfer};
use super::data_flow::Origins;
use super::race::{Race, RaceKind};
use crate::raw::Core;
use crate::time::Instant;

/// The most instructions between taking a count and clearing it, for the two to be one operation.
const MAX_TAKE_GAP: u64 = 200;

/// Describes the latest load of a byte by one context.
#[derive(Clone, Copy)]
struct Load {
    by: ContextId,
    site: u32,
    at: Instant,
    instruction: u64,
    stack: u16,
    /// Gives the value that the context last loaded or stored there.
    known: u8,
    /// Whether it may have taken a count that is about to be cleared. That is so if interrupts were on,
    /// and its function has neither branched on the value nor stored there since.
    may_be_take: bool,
}

/// Describes the latest store that changed a byte.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub by: ContextId,
    pub vector: Option<u8>,
    pub site: u32,
    pub at: Instant,
    /// Whether the new value was made from the old, as a count's is and a flag's is not.
    is_update: bool,
}

/// Holds the latest loads and changes of every byte.
#[derive(Clone)]
pub(super) struct Updates {
    /// Holds a table of loads for each depth of nested handlers.
    loads: Vec<Vec<Option<Load>>>,
    changes: Vec<Option<Change>>,
}

impl Updates {
    pub fn new(size: usize) -> Self {
        Self {
            loads: Vec::new(),
            changes: vec![None; size],
        }
    }

    /// Returns the latest change of a byte, with its vector, if a handler other than `context` made it
    /// after `since`.
    pub fn foreign_change(
        &self,
        address: u16,
        context: &Context,
        since: Instant,
    ) -> Option<(Change, u8)> {
        let change = self.changes[usize::from(address)]?;
        (change.by != context.id && change.at > since).then_some((change, change.vector?))
    }

    fn load_by(&mut self, context: &Context, address: u16) -> Option<&mut Load> {
        let load = self.loads.get_mut(context.depth)?[usize::from(address)].as_mut();
        load.filter(|load| load.by == context.id)
    }

    pub fn load(&mut self, context: &Context, transfer: &Transfer, core: &Core) {
        while self.loads.len() <= context.depth {
            self.loads.push(vec![None; self.changes.len()]);
        }
        self.loads[context.depth][usize::from(transfer.address)] = Some(Load {
            by: context.id,
            site: transfer.site,
            at: transfer.at,
            instruction: context.instructions,
            stack: core.stack_pointer(),
            known: transfer.old,
            may_be_take: core.interrupts_enabled(),
        });
    }

    /// Notes a branch on a value. One within a callee, such as a division, is only arithmetic.
    pub fn note_decision(&mut self, context: &Context, origins: &Origins, stack: u16) {
        for origin in origins.iter() {
            if let Some(load) = self.load_by(context, origin.address) {
                load.may_be_take &= stack < load.stack;
            }
        }
    }

    /// Follows a store of a value with these origins, or without any an atomic change of some bits.
    pub fn store(
        &mut self,
        context: &Context,
        transfer: &Transfer,
        origins: Option<&Origins>,
    ) -> Option<Race> {
        let Transfer {
            address, old, new, ..
        } = *transfer;
        let load = self.load_by(context, address).map(|load| {
            let before = *load;
            // An atomic change tells nothing of the other bits.
            load.known = origins.map_or(load.known ^ old ^ new, |_| new);
            load.may_be_take = false;
            before
        });
        let carried = load.zip(origins).and_then(|(load, origins)| {
            let own = origins.iter().find(|origin| origin.at == load.at);
            own.map(|origin| origin.bits)
        });
        let race = load.filter(|_| origins.is_some()).and_then(|load| {
            let (change, vector) = self.foreign_change(address, context, load.at)?;
            let clears_count = carried.is_none()
                && new == 0
                && load.may_be_take
                && change.is_update
                && context.instructions - load.instruction <= MAX_TAKE_GAP;
            let undone = if clears_count { u8::MAX } else { carried? };
            ((load.known ^ old) & undone != 0).then_some(Race {
                kind: RaceKind::LostUpdate {
                    loaded: load.known,
                    changed: old,
                    stored: new,
                },
                addresses: address..address + 1,
                sites: [load.site, transfer.site],
                vector,
                handler_site: change.site,
            })
        });
        if old != new {
            self.changes[usize::from(address)] = Some(Change {
                by: context.id,
                vector: context.vector,
                site: transfer.site,
                at: transfer.at,
                is_update: carried.is_some_and(|bits| bits != 0),
            });
        }
        race
    }
}
