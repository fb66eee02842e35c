//! Finds torn writes: a handler that reads or writes a number while only some of its bytes are stored.

use super::context::{ByteRun, Context, ContextId, MAX_GAP, Snapshot, Transfer};
use super::data_map::DataMap;
use super::race::{Race, RaceKind};
use crate::raw::Core;
use crate::time::Instant;

/// Describes a handler's access to two adjacent bytes as parts of one number.
#[derive(Clone, Copy)]
struct WordUse {
    by: ContextId,
    vector: u8,
    site: u32,
    at: Instant,
    is_read: bool,
}

/// Holds the latest such access by a handler for each pair of bytes, at the lower address.
#[derive(Clone)]
pub(super) struct WordUses(Vec<Option<WordUse>>);

impl WordUses {
    pub fn new(size: usize) -> Self {
        Self(vec![None; size])
    }

    /// Notes an access. Of several by one run of a handler, the first counts.
    pub fn note(&mut self, low: u16, context: &Context, transfer: &Transfer, is_read: bool) {
        let slot = &mut self.0[usize::from(low)];
        if let Some(vector) = context
            .vector
            .filter(|_| slot.is_none_or(|known| known.by != context.id))
        {
            *slot = Some(WordUse {
                by: context.id,
                vector,
                site: transfer.site,
                at: transfer.at,
                is_read,
            });
        }
    }

    fn since(&self, low: u16, at: Instant) -> Option<WordUse> {
        self.0[usize::from(low)].filter(|used| used.at > at)
    }
}

/// Describes a number that a context is writing.
#[derive(Clone)]
pub(super) struct OpenWrite {
    pub bytes: ByteRun,
    /// Holds the memory as an interrupt found it, if one has come since the last store.
    pub interrupted: Option<Snapshot>,
    /// Holds what each store so far has replaced, in their order.
    replaced: [u8; 8],
    intrusion: Option<Box<Intrusion>>,
}

/// Describes a handler that used a number between two of its stores.
#[derive(Clone)]
struct Intrusion {
    used: WordUse,
    /// Gives the lower address of those two stores.
    low: u16,
    /// Holds the memory as the handler found it and as it left it, and as the write found it and meant it.
    found: Snapshot,
    left: Snapshot,
    old: Snapshot,
    new: Snapshot,
    /// Holds the memory after both.
    result: Snapshot,
}

/// Follows a store, and returns the race of any earlier write that it ends.
pub(super) fn store(
    context: &mut Context,
    transfer: &Transfer,
    uses: &mut WordUses,
    map: &DataMap,
    core: &Core,
) -> Option<Race> {
    let instructions = context.instructions;
    let link =
        (context.write.as_ref()).and_then(|write| write.bytes.link_to(transfer, instructions, map));
    let (Some(write), Some((low, _))) = (&mut context.write, link) else {
        let race = conclude(context, uses, true);
        context.write = Some(OpenWrite {
            bytes: ByteRun::new(transfer, context),
            interrupted: None,
            replaced: [transfer.old; 8],
            intrusion: None,
        });
        return race;
    };
    let first = write.bytes.first.address;
    write.replaced[usize::from(transfer.address.abs_diff(first))] = transfer.old;
    if let Some(found) = write.interrupted.take()
        && let Some(used) = uses.since(low, write.bytes.last.at)
        && write.intrusion.is_none()
    {
        let (mut left, mut old) = (Snapshot::around(first, core), found);
        left.set(transfer.address, transfer.old);
        for address in write.bytes.addresses() {
            old.set(
                address,
                write.replaced[usize::from(address.abs_diff(first))],
            );
        }
        let (new, result) = (found, left);
        write.intrusion = Some(Box::new(Intrusion {
            used,
            low,
            found,
            left,
            old,
            new,
            result,
        }));
    }
    if let Some(intrusion) = &mut write.intrusion {
        intrusion.new.set(transfer.address, transfer.new);
        intrusion.result.set(transfer.address, transfer.new);
    }
    write.bytes.extend(transfer, instructions);
    uses.note(low, context, transfer, false);
    None
}

/// Judges a write that a handler has intruded on, once it `is_over` or no further store can be part of it.
pub(super) fn conclude(context: &mut Context, uses: &WordUses, is_over: bool) -> Option<Race> {
    let write = context.write.as_mut()?;
    let is_over = is_over || context.instructions - write.bytes.last_instruction > MAX_GAP;
    let intrusion = write.intrusion.take_if(|_| is_over)?;
    // The stores may have gone on to a neighbour, so the number is what the handler took as one.
    let (stored, began) = (write.bytes.addresses(), write.bytes.first.at);
    let mut addresses = intrusion.low..intrusion.low + 2;
    while addresses.start > stored.start && uses.since(addresses.start - 1, began).is_some() {
        addresses.start -= 1;
    }
    while addresses.end < stored.end && uses.since(addresses.end - 1, began).is_some() {
        addresses.end += 1;
    }
    let Intrusion {
        used,
        found,
        left,
        old,
        new,
        result,
        ..
    } = *intrusion;
    let [found, left, old, new, result] =
        [found, left, old, new, result].map(|memory| memory.number(&addresses));
    let is_as_if_before = (!used.is_read || found == old) && result == new;
    let is_as_if_after = (!used.is_read || found == new) && result == left;
    let was_read = used.is_read && found != old && found != new;
    (!is_as_if_before && !is_as_if_after).then_some(Race {
        kind: RaceKind::TornWrite {
            old,
            new,
            mixed: if was_read { found } else { result },
            was_read,
        },
        addresses,
        sites: [write.bytes.first.site, write.bytes.last.site],
        vector: used.vector,
        handler_site: used.site,
    })
}
