//! Finds handlers that spoil a 16-bit access to a timer, through the TEMP register that all of its
//! 16-bit registers share. See the datasheet's "Accessing 16-bit Registers".

use super::context::{Context, MAX_GAP, Transfer};
use super::data_map::WideHalf;
use super::race::{Race, RaceKind};

/// Describes a read of a low byte or a write of a high byte, which leaves the high byte in TEMP.
#[derive(Clone, Copy)]
pub(super) struct FirstHalf {
    timer: u8,
    low_address: u16,
    is_store: bool,
    site: u32,
    instruction: u64,
    temp: u8,
    /// Gives the vector and the instruction of the last handler that has used TEMP since.
    intruder: Option<(u8, u32)>,
}

/// Follows an access by the last of `contexts` that goes through TEMP, which now holds `temp`.
pub(super) fn access(
    contexts: &mut [Context],
    transfer: &Transfer,
    is_store: bool,
    half: WideHalf,
    temp: u8,
) -> Option<Race> {
    let (context, interrupted) = contexts.split_last_mut()?;
    let low_address = transfer.address - u16::from(half.is_high);
    if half.is_high == is_store {
        let open = interrupted
            .iter_mut()
            .filter_map(|other| other.first_half.as_mut());
        for first in open.filter(|first| first.timer == half.timer) {
            first.intruder = context.vector.map(|vector| (vector, transfer.site));
        }
        context.first_half = Some(FirstHalf {
            timer: half.timer,
            low_address,
            is_store,
            site: transfer.site,
            instruction: context.instructions,
            temp,
            intruder: None,
        });
        return None;
    }
    let first = context.first_half.take()?;
    let (vector, handler_site) = first.intruder?;
    let is_second_half = (first.low_address, first.is_store) == (low_address, is_store)
        && context.instructions - first.instruction <= MAX_GAP;
    (is_second_half && first.temp != temp).then_some(Race {
        kind: RaceKind::TimerTemp {
            is_store,
            meant: first.temp,
            actual: temp,
        },
        addresses: low_address..low_address + 2,
        sites: [first.site, transfer.site],
        vector,
        handler_site,
    })
}
