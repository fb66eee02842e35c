//! Lays out a flame graph, and renders it as one SVG file with no script. Sleep gets no bar, since it
//! would crowd out the rest, but shares are of the whole time, as in the terminal.

use std::fmt::Write;

use avrig_config::text::grouped;
use avrig_config::units::show_span;
use avrig_engine::profile::Profile;
use avrig_sim::Span;

use super::markup::escape;

/// The width of the graph. It and the other sizes are in pixels.
const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const ROW_HEIGHT: f64 = 18.0;
const HEADER_HEIGHT: f64 = 34.0;
const CHAR_WIDTH: f64 = 7.3;
/// The width below which a bar is left out. This bounds the file's size.
const MIN_BAR_WIDTH: f64 = 0.5;
const MAX_DEPTH: usize = 200;

/// One function's box in the graph. `start` and `length` are in cycles.
pub(super) struct Bar<'a> {
    pub name: &'a str,
    pub depth: usize,
    pub start: u64,
    pub length: u64,
}

/// Returns the bars of at least `min_cycles`. Each comes after the bar of its caller.
pub(super) fn bars(profile: &Profile, min_cycles: f64) -> Vec<Bar<'_>> {
    let (stacks, mut bars) = (Vec::from_iter(&profile.stacks), Vec::new());
    lay_out(&stacks, 0, 0, min_cycles, &mut bars);
    bars
}

/// Renders the profile's call stacks as an SVG document.
pub(crate) fn render(profile: &Profile, title: &str) -> String {
    let awake: u64 = profile.stacks.values().sum();
    let scale = (WIDTH - 2.0 * MARGIN) / awake.max(1) as f64;
    let bars = bars(profile, MIN_BAR_WIDTH / scale);
    let height = HEADER_HEIGHT
        + MARGIN
        + ROW_HEIGHT * bars.iter().map(|bar| bar.depth + 1).max().unwrap_or(0) as f64;

    let time = |cycles| {
        format!(
            "{} cycles, {}",
            grouped(cycles),
            show_span(Span(cycles), profile.clock())
        )
    };
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" font-family=\"monospace\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#161a22\"/>\n\
         <text x=\"{MARGIN}\" y=\"22\" font-size=\"14\" fill=\"#e6e9ef\">{}: {}, sleep left out</text>\n",
        escape(title),
        time(awake),
    );
    for Bar {
        name,
        depth,
        start,
        length,
    } in bars
    {
        let (x, y, width) = (
            MARGIN + start as f64 * scale,
            height - MARGIN - ROW_HEIGHT * (depth + 1) as f64,
            length as f64 * scale,
        );
        _ = writeln!(
            svg,
            "<g><title>{}: {}, {:.2}%</title><rect x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{}\" rx=\"2\" fill=\"{}\"/><text x=\"{:.1}\" y=\"{}\">{}</text></g>",
            escape(name),
            time(length),
            100.0 * length as f64 / profile.cycles.max(1) as f64,
            ROW_HEIGHT - 1.0,
            colour(name),
            x + 3.0,
            y + 13.0,
            escape(&label(name, width)),
        );
    }
    svg + "</svg>\n"
}

/// Adds the bars for `stacks` from `depth` on. The stacks must be sorted, and agree on their first
/// `depth` names.
fn lay_out<'a>(
    stacks: &[(&'a Vec<String>, &u64)],
    depth: usize,
    mut start: u64,
    min_cycles: f64,
    bars: &mut Vec<Bar<'a>>,
) {
    for group in stacks.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)) {
        let length = group.iter().map(|stack| stack.1).sum();
        if let Some(name) = group[0]
            .0
            .get(depth)
            .filter(|_| length as f64 >= min_cycles && depth < MAX_DEPTH)
        {
            bars.push(Bar {
                name,
                depth,
                start,
                length,
            });
            lay_out(group, depth + 1, start, min_cycles, bars);
        }
        start += length;
    }
}

/// Picks a warm colour that depends only on the name. Interrupts are blue.
fn colour(name: &str) -> String {
    let hash = name.bytes().fold(0u32, |hash, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    });
    let hue = if name.starts_with("(interrupt") {
        205
    } else {
        8 + hash % 42
    };
    format!("hsl({hue},85%,{}%)", 62 + hash / 64 % 12)
}

/// Strips the generic arguments from the end of a name.
pub(super) fn without_generics(name: &str) -> &str {
    let mut depth = 0;
    let opening = name.rfind(|letter| {
        depth += i32::from(letter == '>') - i32::from(letter == '<');
        depth == 0
    });
    match opening {
        Some(at @ 1..) if name[at..].starts_with('<') => name[..at].trim_end_matches("::"),
        _ => name,
    }
}

/// Returns as much of the end of a path as fits in `width`, since that is where the function's own
/// name is.
fn label(name: &str, width: f64) -> String {
    let name = without_generics(name);
    let max_chars = ((width - 6.0) / CHAR_WIDTH) as usize;
    let tails = [name]
        .into_iter()
        .chain(name.match_indices("::").map(|(at, _)| &name[at + 2..]));
    let tails = tails.filter(|tail| tail.matches('<').count() == tail.matches('>').count());
    match tails.clone().find(|tail| tail.chars().count() <= max_chars) {
        Some(tail) => tail.to_owned(),
        None if max_chars >= 4 => tails
            .last()
            .unwrap_or(name)
            .chars()
            .take(max_chars - 1)
            .chain(['…'])
            .collect(),
        None => String::new(),
    }
}
