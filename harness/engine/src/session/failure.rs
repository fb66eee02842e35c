//! Builds failures, with their pictures and the last inputs and LED changes.

use avrig_config::diagnostic::Diagnostic;
use avrig_config::units;
use avrig_parts::Illustration;
use avrig_parts::builtin::Led;
use avrig_parts::drawing::{Glyph, Picture};
use avrig_sim::Instant;

use super::Session;
use crate::verdict::{Comparison, Drawing, Failure, FailureContext, FailureKind};

const INPUTS_SHOWN: usize = 4;
const LED_CHANGES_SHOWN: usize = 6;

impl Session {
    /// Makes a failure at `at`, and draws these parts as they were then.
    pub fn failure(
        &self,
        kind: FailureKind,
        diagnostic: Diagnostic,
        at: Instant,
        illustrations: Vec<Illustration>,
    ) -> Box<Failure> {
        let parts = &self.bench.parts;
        let mut comparisons: Vec<Comparison> = Vec::new();
        for Illustration { part, expected } in illustrations {
            let title = parts.name(part);
            comparisons.retain(|earlier| earlier.title != title || earlier.expected.is_some());
            if comparisons.iter().all(|earlier| earlier.title != title)
                && let Some(actual) = parts.part(part).illustrate(parts, at)
            {
                comparisons.push(Comparison {
                    title: title.to_owned(),
                    expected: expected.as_ref().map(with_spaces),
                    actual: with_spaces(&actual),
                });
            }
        }
        self.failure_with(kind, diagnostic, at, comparisons)
    }

    /// Makes a failure at the session's instant, without pictures.
    pub fn failure_now(&self, kind: FailureKind, diagnostic: Diagnostic) -> Box<Failure> {
        self.failure_with(kind, diagnostic, self.state.instant, Vec::new())
    }

    /// Makes a failure at `at`, with pictures that are already drawn.
    pub(crate) fn failure_with(
        &self,
        kind: FailureKind,
        diagnostic: Diagnostic,
        at: Instant,
        comparisons: Vec<Comparison>,
    ) -> Box<Failure> {
        let inputs: Vec<_> = self
            .bench
            .inputs()
            .filter(|input| input.0 <= at)
            .map(|(at, what)| (*at, what.to_string()))
            .collect();
        let mut recent = [
            last(&inputs, INPUTS_SHOWN),
            last(&self.led_changes(at), LED_CHANGES_SHOWN),
        ]
        .concat();
        recent.sort_by_key(|event| event.0);
        let clock = self.bench.clock();
        Box::new(Failure {
            kind,
            diagnostic,
            context: Some(FailureContext {
                at,
                clock,
                comparisons,
                images: Vec::new(),
                recent,
            }),
        })
    }

    /// Describes the last changes of the LEDs up to `at`, oldest first. Those within a millisecond
    /// share a line.
    fn led_changes(&self, at: Instant) -> Vec<(Instant, String)> {
        let parts = &self.bench.parts;
        let mut changes = Vec::new();
        for id in parts.all::<Led>() {
            let (led, name) = (parts.get(id), parts.name(id.index()));
            let seen = led.seen().back_from(at).take(LED_CHANGES_SHOWN);
            let seen = seen.filter(|&(changed, colour)| changed > Instant::ZERO || colour.is_lit());
            changes.extend(
                seen.map(|(changed, colour)| (changed, format!("{name} {}", led.describe(colour)))),
            );
        }
        changes.sort_by_key(|change| change.0);

        let together = units::millis(1, self.bench.clock());
        let mut lines: Vec<(Instant, String)> = Vec::new();
        for (changed, words) in changes {
            match lines.last_mut() {
                Some((first, line)) if changed - *first < together => {
                    *line += &format!(", {words}")
                }
                _ => lines.push((changed, words)),
            }
        }
        lines
    }
}

fn last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

/// Puts a space between the glyphs in each row of a picture.
fn with_spaces(picture: &Picture) -> Drawing {
    let space = Glyph {
        letter: ' ',
        colour: None,
    };
    let spread = |row: &Vec<Glyph>| {
        row.iter()
            .flat_map(|&glyph| [space, glyph])
            .skip(1)
            .collect()
    };
    picture.rows.iter().map(spread).collect()
}
