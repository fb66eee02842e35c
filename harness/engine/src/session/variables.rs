//! Sets the firmware's variables, and warns of paths that mislead.

use avrig_config::diagnostic::{Diagnostic, Place};
use avrig_config::units;
use avrig_sim::Span;

use super::{Session, StepResult};
use crate::condition::Condition;

/// How long `set` waits for `main`. It is enough for a bootloader.
const MAX_START_MS: u64 = 2000;

impl Session {
    /// Gives variables the values that a condition states. Start-up code would overwrite them, so this waits
    /// for `main` to begin.
    pub(crate) fn set_variables(
        &mut self,
        values: &Condition,
        place: Option<&Place>,
    ) -> StepResult {
        values.follow_subjects(&mut self.bench)?;
        self.warn_of_variables(values, place);
        let deadline = self.state.instant + units::millis(MAX_START_MS, self.bench.clock());
        while !self.bench.variables.main_reached {
            if self.state.instant >= deadline || self.bench.is_at_rest() {
                let error = Diagnostic::new(
                    "a variable cannot be set, since `main` did not begin within 2 s",
                );
                return Err(error
                    .help("first `expect` a sign that the firmware is up")
                    .into());
            }
            // The chip does not stop at `main`, whose first instruction may already read the variable.
            self.advance_to(self.state.instant + Span::CYCLE)?;
        }
        Ok(values.assign_variables(&mut self.bench)?)
    }

    /// Warns of each `never` on `true` whose variable has had other values than 0 and 1.
    pub(super) fn check_that_flags_were_bools(&mut self) {
        let conditions = self.state.nevers.iter().map(|own| &own.monitor.condition);
        let warnings = conditions.flat_map(|condition| condition.bool_warnings(&self.bench));
        for warning in warnings.collect::<Vec<_>>() {
            self.warn(warning);
        }
    }

    /// Gives the warnings about the variables of a condition that is being followed.
    pub(crate) fn warn_of_variables(&mut self, condition: &Condition, place: Option<&Place>) {
        for warning in condition.variable_warnings(&self.bench, place) {
            self.warn(warning);
        }
    }
}
