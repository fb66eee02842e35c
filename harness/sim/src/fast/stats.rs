//! Counts what the fast core has done. The cores give the same results, so only these counts can
//! show a test that the fast one ran at all.

#[cfg(test)]
use std::collections::HashSet;

#[cfg(test)]
use crate::isa::decode::Mnemonic;
use crate::time::Span;

/// Tells how much of a chip's time its fast core has covered. Restoring the chip keeps the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastCoreStats {
    /// The time that was run by the threaded interpreter or as compiled code, with the loops that those skipped.
    pub threaded: Span,
    /// The time that was skipped in polling loops.
    pub idle_skipped: Span,
    /// The time that was skipped in delay loops.
    pub delay_skipped: Span,
    /// The part of `threaded` that was run as compiled code.
    pub native: Span,
}

impl FastCoreStats {
    /// Returns the time that was skipped in loops of any kind.
    #[inline(always)]
    pub fn skipped(&self) -> Span {
        Span(self.idle_skipped.0.wrapping_add(self.delay_skipped.0))
    }
}

/// Records the paths that the interpreter has taken. It would slow every instruction, so only this
/// crate's unit tests have it.
#[cfg(test)]
#[derive(Default)]
pub(crate) struct Coverage {
    /// Holds each mnemonic that has run to its end, with the interpreter's mode.
    pub instructions: HashSet<(Mnemonic, u8)>,
    /// Holds each superinstruction that got as far as its last part, with the mode.
    pub superinstructions: HashSet<(&'static [Mnemonic], u8)>,

    /// Counts the reads of timer registers that a forecast answered.
    pub forecast_reads: u64,
}

#[cfg(test)]
impl Coverage {
    /// Notes that one more part of a superinstruction begins.
    #[inline(never)]
    pub fn start_part(&mut self, parts: &'static [Mnemonic], started: &mut usize, mode: u8) {
        *started += 1;
        if *started == parts.len() && parts.len() > 1 {
            self.superinstructions.insert((parts, mode));
        }
    }

    /// Notes that an instruction has run to its end.
    #[inline(never)]
    pub fn end_instruction(&mut self, mnemonic: Mnemonic, mode: u8) {
        self.instructions.insert((mnemonic, mode));
    }
}
