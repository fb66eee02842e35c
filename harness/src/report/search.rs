//! Describes in words what a search covered.

use avrig_config::text::grouped;
use avrig_config::units::show_span;
use avrig_engine::verdict::SearchReport;
use avrig_sim::Frequency;

/// Returns the lines of the description, the headline first.
pub(crate) fn lines(search: &SearchReport, clock: Frequency) -> Vec<String> {
    let plural = if search.runs == 1 { "" } else { "s" };
    let mut headline = format!(
        "{}: {} {}{plural}",
        search.kind,
        grouped(search.runs),
        search.run_noun
    );
    if !search.outcomes.is_empty() {
        let outcomes = search
            .outcomes
            .iter()
            .map(|outcome| format!("{} {}", outcome.label, grouped(outcome.value)));
        headline += &format!(" ({})", outcomes.collect::<Vec<_>>().join(", "));
    }
    for counter in &search.counters {
        headline += &format!(", {} {}", grouped(counter.value), counter.label);
    }
    if search.presses > 0 {
        headline += &format!(", {} presses", grouped(search.presses));
    }
    let mut lines = vec![headline];
    if !search.is_complete {
        lines.push("NOT A PROOF: it stopped at its limit".to_owned());
    }
    if let Some(replies) = &search.replies {
        let [fastest, median, p99, slowest] =
            [0.0, 0.5, 0.99, 1.0].map(|share| show_span(replies.quantile(share), clock));
        lines.push(format!(
            "{} replies: fastest {fastest}, median {median}, 99% within {p99}",
            grouped(replies.count())
        ));
        lines.push(format!(
            "slowest {slowest}, the last {} of {}",
            replies.event_noun, replies.slowest_path
        ));
    }
    lines.extend(search.notes.iter().cloned());
    lines.push(format!("not covered: {}", search.not_covered.join("; ")));
    lines
}
