//! Names the likely cause of a slip that is common in a condition, or in the firmware that fails one.

use avrig_config::diagnostic::{Diagnostic, nearest};
use avrig_config::yaml::Entry;
use avrig_parts::builtin::Led;
use avrig_sim::{Drive, Instant};

use crate::bench::Bench;
use crate::rig::Rig;

/// Adds to the error about an unknown subject that it may be a variable without its `$`.
///
/// That is the help itself if the value is a number or a range, and no part has a similar name.
pub(super) fn maybe_variable(
    error: Diagnostic,
    Entry { name, value, .. }: &Entry,
    rig: &Rig,
) -> Diagnostic {
    let prefix = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_like_pin = prefix.len() < name.len() && prefix.len() <= 2;
    let is_identifier = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && !name.contains([' ', '-']);
    let is_key = ["within", "after", "for", "since", "id"].contains(&&**name);
    if is_like_pin || !is_identifier || is_key {
        return error;
    }
    let is_number = |text: &str| text.parse::<f64>().is_ok() || text.starts_with("0x");
    let is_numeric = value
        .text("")
        .is_ok_and(|text| is_number(text) || matches!(text, "true" | "false"))
        || value.get("min").or(value.get("max")).is_some();
    let parts: Vec<String> = rig.parts.names().map(str::to_owned).collect();
    let hint = format!("for a variable of the firmware, write `${name}`");
    match (is_numeric, nearest(name, &parts)) {
        (true, None) => error.help(hint),
        (true, Some(_)) => error.note(hint),
        (false, _) => error,
    }
}

/// Explains an LED that is dark at `at`, by each of its pins that the firmware has left an input.
pub(super) fn undriven_led<'a>(
    subject: &str,
    bench: &'a Bench,
    at: Instant,
) -> impl Iterator<Item = String> + 'a {
    let parts = &bench.parts;
    let dark = (parts.all::<Led>())
        .find(|id| parts.name(id.index()) == subject)
        .filter(|&id| !parts.get(id).seen().value_at(at).is_lit());
    let legs = dark.into_iter().flat_map(|id| parts.legs(id.index()));
    legs.filter_map(|&(_, pin)| {
        let state = match bench.chip_drive(pin) {
            Drive::None => "an input",
            Drive::PullUp => "an input with its pull-up on, which is too weak for an LED",
            Drive::Low | Drive::High => return None,
        };
        Some(format!(
            "its pin {} is {state}: `pinMode` or the DDR register makes it an output",
            bench.rig.target.name_of(pin)
        ))
    })
}
