//! Puts instruments on a bench, and runs its chip under them.

use std::sync::Arc;

use avrig_sim::Instant;

use super::Bench;
use crate::profile::BudgetMonitor;
use crate::symbols::Symbols;

impl Bench {
    /// Installs a budget's monitor, with a breakpoint at the start of each function that it times.
    pub fn set_budget(&mut self, budget: BudgetMonitor) {
        budget
            .breakpoints()
            .for_each(|address| self.chip.add_breakpoint(address));
        self.instruments.budget = Some(budget);
    }

    /// Starts to keep the history of `size` bytes at `address`. Returns false if they are not in
    /// RAM.
    pub(crate) fn follow_variable(&mut self, name: &str, address: u16, size: u16) -> bool {
        if self.variables.is_empty() {
            let mut functions = Symbols::of(&self.image).functions().into_iter();
            let main = functions
                .find(|function| function.name == "main")
                .map(|main| main.address);
            main.inspect(|&main| self.chip.add_breakpoint(main));
            // The Rust API can add a variable at any time. Start-up code takes only microseconds,
            // so `main` counts as reached once any time has passed since the reset.
            (self.board.variables.main, self.board.variables.main_reached) =
                (main, main.is_none() || !self.is_just_reset());
        }
        let addresses = address..address.saturating_add(size);
        let bytes = addresses
            .clone()
            .filter_map(|address| self.chip.data(address))
            .collect();
        let is_in_ram = addresses
            .into_iter()
            .all(|address| self.chip.watch_data(address));
        if is_in_ram {
            let is_whole = !name.ends_with(']');
            let encoding = is_whole
                .then(|| Symbols::of(&self.image).encoding_at(address))
                .flatten();
            self.board.variables.add(name, address, bytes, encoding);
        }
        is_in_ram
    }

    /// Makes a bench with the same rig, image, core and instruments, for a saved state to be
    /// restored into.
    pub fn fork(&self) -> Self {
        let mut fork = Self::new(
            Arc::clone(&self.rig),
            Arc::clone(&self.image),
            self.seed,
            &[],
        );
        fork.set_engine(self.engine);
        fork.instruments = self.instruments.fork();
        let budget = self
            .instruments
            .budget
            .iter()
            .flat_map(BudgetMonitor::breakpoints);
        budget
            .chain(self.variables.main)
            .for_each(|address| fork.chip.add_breakpoint(address));
        fork
    }

    /// Adds what a fork's instruments have measured to this bench's.
    pub fn merge(&mut self, fork: Self) {
        self.instruments.merge(fork.instruments);
    }

    /// Describes what a search is doing, so that the instruments can say what led to a worst case.
    pub fn set_label(&mut self, label: impl FnOnce() -> String) {
        if self.instruments.wants_labels() {
            self.instruments.label = label().trim().into();
        }
    }

    /// Runs the chip towards `deadline` under the instruments, and under the debugger if there is
    /// one.
    #[inline]
    pub(super) fn run_chip(&mut self, deadline: Instant) {
        let (began, variables) = (self.chip.now(), &self.board.variables);
        self.instruments.awaited_address = variables.main.filter(|_| !variables.main_reached);
        match &mut self.recorders.debugger {
            Some(debugger) => {
                debugger.run(&mut self.chip, deadline, self.instruments.as_observer())
            }
            None => self
                .chip
                .run_observed(deadline, self.instruments.as_observer()),
        }
        if let Some(profiler) = &mut self.instruments.profiler {
            profiler.add_elapsed(began..self.chip.now());
        }
    }
}
