//! Renders a failure with its explanation, in colour.

use anstyle::Style;
use avrig_config::units::show_instant;
use avrig_engine::verdict::{Comparison, Failure, FailureContext, Status};
use avrig_parts::drawing::Glyph;

const HEADING: Style = Style::new().bold();
const EXPECTED: &str = "expected";

/// Renders a failure's message, its pictures and the events that led up to it.
pub(crate) fn render(failure: &Failure) -> String {
    let title = if failure.status() == Status::Failed {
        "failed"
    } else {
        "error"
    };
    let mut text = failure.diagnostic.render(title) + "\n";
    if let Some(context) = &failure.context {
        for comparison in &context.comparisons {
            text += &side_by_side(comparison);
        }
        text += &recent_events(context);
    }
    text
}

/// Renders the expected picture beside the actual one, and marks the rows that differ.
fn side_by_side(
    Comparison {
        title,
        expected,
        actual,
    }: &Comparison,
) -> String {
    let mut text = format!("\n  {HEADING}{title}{HEADING:#}\n");
    let Some(expected) = expected else {
        return actual
            .iter()
            .fold(text, |text, line| text + "    " + &paint(line) + "\n");
    };
    let width = expected
        .iter()
        .map(Vec::len)
        .fold(EXPECTED.len(), usize::max)
        + 4;
    text += &format!("    {EXPECTED:width$}actual\n");
    for index in 0..expected.len().max(actual.len()) {
        let [left, right] =
            [expected, actual].map(|drawing| drawing.get(index).map_or(&[][..], Vec::as_slice));
        let agrees = |(wanted, shown): (&Glyph, &Glyph)| {
            wanted.letter == shown.letter
                || shown.colour.is_some_and(|colour| wanted.accepts(colour))
        };
        let marker = if left.len() == right.len() && left.iter().zip(right).all(agrees) {
            ""
        } else {
            "  <"
        };
        text += &format!(
            "    {}{}{}{marker}\n",
            paint(left),
            " ".repeat(width - left.len()),
            paint(right)
        );
    }
    text
}

fn paint(line: &[Glyph]) -> String {
    let paint = |&Glyph { letter, colour }: &Glyph| {
        let style = colour.map_or(Style::new(), |colour| colour.style());
        format!("{style}{letter}{style:#}")
    };
    line.iter().map(paint).collect()
}

fn recent_events(context: &FailureContext) -> String {
    let failure = (
        context.at,
        format!("{HEADING}the failure{HEADING:#}, at cycle {}", context.at.0),
    );
    let lines: Vec<(String, &String)> = context
        .recent
        .iter()
        .chain([&failure])
        .map(|(at, what)| (show_instant(*at, context.clock), what))
        .collect();
    let width = lines
        .iter()
        .map(|line| line.0.chars().count())
        .max()
        .unwrap_or(0);
    let heading = format!("\n  {HEADING}last events{HEADING:#}\n");
    lines.iter().fold(heading, |text, (at, what)| {
        text + &format!("    {at:>width$}  {what}\n")
    })
}
