//! Takes the picture of a snapshot, with the control runs of a check on it.

use avrig_config::diagnostic::Place;

use super::{Check, Claim};
use crate::session::{Session, StepResult};

impl Session {
    /// Returns as text what the parts with these indices showed at the session's instant. `what`
    /// names the picture in a warning.
    pub fn picture(
        &mut self,
        shown: &[usize],
        what: &dyn Fn() -> String,
        place: Option<&Place>,
    ) -> StepResult<String> {
        let (pictures, at) = (self.pictures_of(shown)?, self.state.instant);
        self.note_check(place);
        self.repeat_on_idle_chip(|idle| Ok(idle.pictures_of(shown)? == pictures));
        let subjects: Vec<String> = shown
            .iter()
            .map(|&index| self.bench.parts.name(index).to_owned())
            .collect();
        // An input part shows the input itself, whatever the firmware does.
        let is_output: Vec<bool> = shown
            .iter()
            .map(|&index| self.bench.parts.part(index).is_output())
            .collect();
        let repeat = &|control: &mut Self| {
            control.advance_to(at.max(control.state.instant))?;
            let there = control.pictures_of(shown)?;
            let differing = (0..shown.len())
                .filter(|&index| is_output[index] && there[index] != pictures[index]);
            Ok(differing.map(|index| subjects[index].clone()).collect())
        };
        if self.check_that_firmware_began(what, place) {
            self.run_control(&Check {
                what,
                place,
                subjects: subjects.clone(),
                claim: Claim::State,
                since: at,
                would_end_at_once: None,
                held_before: self.before_uncontrolled_input().is_some(),
                repeat,
            });
        }
        Ok(pictures.concat().trim_end().to_owned())
    }

    /// Draws each of these parts under its name.
    fn pictures_of(&mut self, shown: &[usize]) -> StepResult<Vec<String>> {
        let draw = |&index: &usize| {
            self.await_known(|bench| bench.parts.part(index).unknown_from(bench.view()))?;
            let parts = &self.bench.parts;
            let picture = parts
                .part(index)
                .picture(parts, self.state.instant)
                .unwrap_or_default();
            let separator = if picture.contains('\n') { '\n' } else { ' ' };
            Ok(format!(
                "{}:{separator}{}\n",
                parts.name(index),
                picture.trim_end()
            ))
        };
        shown.iter().map(draw).collect()
    }
}
