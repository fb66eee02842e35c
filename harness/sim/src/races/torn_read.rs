//! Finds torn reads: loads of a number's bytes that give a value which it never had.
//!
//! Code may read without a guard, and then check the value, as by reading twice. So a torn value is
//! reported only once it is used.

use super::context::{ByteRun, Context, ContextId, Snapshot, Transfer};
use super::data_flow::{Origin, Origins, Use};
use super::data_map::{DataMap, Link};
use super::lost_update::Updates;
use super::race::{Race, RaceKind};
use crate::raw::Core;
use crate::time::Instant;

/// The most torn values that are followed at once.
const MAX_TEARS: usize = 8;
/// The instructions for which a torn value may lie in a global variable, before a check must have begun.
const GRACE: u64 = 48;

/// Describes a number that a context is reading.
#[derive(Clone)]
pub(super) struct OpenRead {
    pub bytes: ByteRun,
    /// Holds the memory as an interrupt found it, if one has come since the last load.
    pub interrupted: Option<Snapshot>,
    /// Holds the bytes as they were loaded, and the memory before and after each interrupt. It is `None`
    /// until there has been one.
    history: Option<Box<(Snapshot, Vec<Snapshot>)>>,
}

/// Describes a torn value that has not been used yet.
#[derive(Clone)]
struct Tear {
    race: Race,
    by: ContextId,
    /// Gives the instants of its first and its last load.
    loaded: (Instant, Instant),
    /// Gives the count of instructions at which it was stored in a global variable.
    stored_at: Option<u64>,
    /// Whether the code has since tested something that the handler changed.
    is_checked: bool,
}

impl Tear {
    fn went_into(&self, origins: &Origins) -> bool {
        origins.iter().any(|origin| self.is_own(origin))
    }

    fn is_own(&self, origin: &Origin) -> bool {
        (self.loaded.0..=self.loaded.1).contains(&origin.at)
            && self.race.addresses.contains(&origin.address)
    }

    /// Returns whether a value was made from another read of the same number.
    fn has_other_read(&self, origins: &Origins) -> bool {
        let is_other =
            |origin: &Origin| self.race.addresses.contains(&origin.address) && !self.is_own(origin);
        origins.iter().any(is_other)
    }
}

/// Holds the torn values that may still be used.
#[derive(Clone, Default)]
pub(super) struct Tears(Vec<Tear>);

impl Tears {
    /// Returns whether a torn value has been neither used nor checked yet.
    pub fn is_any_open(&self) -> bool {
        self.0.iter().any(|tear| !tear.is_checked)
    }

    /// Follows a load. If it is of a further byte of a number, returns the lower address of the two.
    pub fn load(
        &mut self,
        context: &mut Context,
        transfer: &Transfer,
        map: &DataMap,
        updates: &Updates,
        core: &Core,
    ) -> Option<u16> {
        let link = context.read.as_ref().and_then(|read| {
            let (low, link) = read.bytes.link_to(transfer, context.instructions, map)?;
            (link == Link::Joined || fills_register_pair(&read.bytes, transfer)).then_some(low)
        });
        let Some(mut read) = context.read.take().filter(|_| link.is_some()) else {
            context.read = Some(OpenRead {
                bytes: ByteRun::new(transfer, context),
                interrupted: None,
                history: None,
            });
            return None;
        };
        read.bytes.extend(transfer, context.instructions);
        if let Some(before) = read.interrupted.take() {
            let history = read
                .history
                .get_or_insert_with(|| Box::new((before, Vec::new())));
            history
                .1
                .extend([before, Snapshot::around(read.bytes.first.address, core)]);
        }
        if let Some((loaded, states)) = read.history.as_deref_mut() {
            loaded.set(transfer.address, transfer.old);
            self.0.retain(|tear| tear.loaded.0 != read.bytes.first.at);
            self.0
                .extend(tear(&read.bytes, loaded, states, context, updates));
            self.0.drain(..self.0.len().saturating_sub(MAX_TEARS));
        }
        context.read = Some(read);
        link
    }

    /// Follows a store outside the stack, and returns the race whose value it sends to a peripheral.
    pub fn note_store(
        &mut self,
        context: &Context,
        origins: &Origins,
        is_register: bool,
    ) -> Option<Race> {
        let tear = self.0.iter_mut().find(|tear| tear.went_into(origins))?;
        if tear.by == context.id {
            tear.stored_at.get_or_insert(context.instructions);
        }
        is_register.then(|| tear.race.clone())
    }

    /// Follows any instruction, and returns the race whose value has now been used.
    pub fn judge(
        &mut self,
        context: &Context,
        used: Option<&Use>,
        updates: &Updates,
    ) -> Option<Race> {
        let index = self.0.iter_mut().position(|tear| {
            let is_used = match used {
                Some(Use::Decision {
                    origins,
                    is_equality: true,
                }) => {
                    let is_news = |origin: &Origin| {
                        origin.at > tear.loaded.1
                            && (updates.foreign_change(origin.address, context, tear.loaded.0))
                                .is_some()
                    };
                    let is_compared = tear.has_other_read(origins);
                    tear.is_checked |= is_compared || origins.iter().any(is_news);
                    tear.went_into(origins) && !is_compared
                }
                Some(Use::Decision { origins, .. } | Use::Pointer(origins)) => {
                    tear.went_into(origins)
                }
                None => false,
            };
            let is_kept = tear.by == context.id
                && !tear.is_checked
                && (tear.stored_at).is_some_and(|stored| context.instructions - stored > GRACE);
            is_used || is_kept
        })?;
        Some(self.0.remove(index).race)
    }
}

/// Returns whether a load goes into the register next to the last one, as avr-gcc and LLVM hold numbers:
/// the lowest byte in an even register.
fn fills_register_pair(bytes: &ByteRun, next: &Transfer) -> bool {
    let offset = |transfer: &Transfer| transfer.address.wrapping_sub(transfer.register.into());
    let is_first_pair = bytes.first.at == bytes.last.at;
    offset(next) == offset(&bytes.last)
        && (!is_first_pair || next.register.min(bytes.last.register).is_multiple_of(2))
}

/// Returns the tear, if what was loaded is none of the values in `states`.
fn tear(
    bytes: &ByteRun,
    loaded: &Snapshot,
    states: &[Snapshot],
    context: &Context,
    updates: &Updates,
) -> Option<Tear> {
    let addresses = bytes.addresses();
    let read = loaded.number(&addresses);
    if states.iter().any(|state| state.number(&addresses) == read) {
        return None;
    }
    let mut changes = addresses.clone();
    let (change, vector) =
        changes.find_map(|address| updates.foreign_change(address, context, bytes.first.at))?;
    let (old, new) = (
        states.first()?.number(&addresses),
        states.last()?.number(&addresses),
    );
    Some(Tear {
        race: Race {
            kind: RaceKind::TornRead { old, new, read },
            addresses,
            sites: [bytes.first.site, bytes.last.site],
            vector,
            handler_site: change.site,
        },
        by: context.id,
        loaded: (bytes.first.at, bytes.last.at),
        stored_at: None,
        is_checked: false,
    })
}
