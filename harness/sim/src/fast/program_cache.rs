//! Keeps the programs that have been decoded from one image, so that all chips share them and their compiled code.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::program::{Instrumentation, Program};
use crate::observer::Breakpoints;

/// Limits the programs that are kept. A suite needs one for each set of breakpoints and way of tracing.
const MAX_PROGRAMS: usize = 12;

/// Holds programs that were decoded from the same flash, the most recently used last.
#[derive(Default)]
pub(crate) struct ProgramCache(Mutex<Vec<(Breakpoints, Arc<Program>)>>);

impl ProgramCache {
    /// Returns the program with these breakpoints and this instrumentation, which `decode` makes if there is none.
    pub(super) fn get(
        &self,
        breakpoints: &Breakpoints,
        instrumentation: Instrumentation,
        decode: impl FnOnce() -> Program,
    ) -> Arc<Program> {
        let mut programs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |(own, program): &(Breakpoints, Arc<Program>)| {
            program.instrumentation == instrumentation && own == breakpoints
        };
        let entry = match programs.iter().position(fits) {
            Some(index) => programs.remove(index),
            None => (breakpoints.clone(), Arc::new(decode())),
        };
        if programs.len() >= MAX_PROGRAMS {
            programs.remove(0);
        }
        Arc::clone(&programs.push_mut(entry).1)
    }
}

impl fmt::Debug for ProgramCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ProgramCache")
    }
}
