//! Writes scenarios as YAML: the replay of what a search found, or a recording.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use avrig_config::yaml::{Node, Value};
use avrig_sim::{Frequency, Span};

/// Builds a step from its keys and their plain values. The first key is the step's name.
pub fn step<const N: usize>(keys: [(&str, &str); N]) -> Node {
    Node::of_entries(keys.map(|(key, value)| (key, Node::of_text(value))))
}

/// Copies a step without its `id`, so that it can be run again.
pub fn without_id(step: &Node) -> Node {
    let entries = step.entries("").unwrap_or_default().iter();
    let kept = entries.filter(|entry| &*entry.name != "id");
    Node::of_entries(kept.map(|entry| (&entry.name, entry.value.clone())))
}

/// Builds a step that has no value, such as `reset`.
pub fn bare_step(name: &str) -> Node {
    Node::of_entries([(
        name,
        Node {
            value: Value::Empty,
            place: None,
        },
    )])
}

/// Builds a `wait` step.
pub fn wait_step(length: Span, clock: Frequency) -> Node {
    step([("wait", &span(length, clock))])
}

/// Formats a span exactly, in the largest unit that allows that.
pub fn span(span: Span, clock: Frequency) -> String {
    let units = [(1, "s"), (1_000, "ms"), (1_000_000, "us")];
    let exact = units.into_iter().find_map(|(per_second, unit): (u128, _)| {
        let (scaled, hertz) = (u128::from(span.0) * per_second, u128::from(clock.hertz()));
        scaled
            .is_multiple_of(hertz)
            .then(|| format!("{}{unit}", scaled / hertz))
    });
    exact.unwrap_or_else(|| format!("{}cycles", span.0))
}

/// Returns the text of a scenario file that has these keys, and then these steps.
pub fn scenario(keys: &[(&str, Node)], steps: &[Node]) -> String {
    let mut text = String::new();
    for (key, value) in keys {
        text += &match &value.value {
            Value::List(items) => items.iter().fold(format!("{key}:\n"), |text, item| {
                text + "  - " + &flow(item) + "\n"
            }),
            _ => format!("{key}: {}\n", flow(value)),
        };
    }
    text += "steps:\n";
    let mut uses = HashMap::new();
    for step in steps {
        for (index, entry) in step.entries("").unwrap_or_default().iter().enumerate() {
            let value = match (&*entry.name, entry.value.text("")) {
                // A step that ran twice is written twice, but ids must be unique, so repeats get a
                // number.
                (key @ ("id" | "since"), Ok(id)) => {
                    let count = uses.entry(id).or_insert(0);
                    *count += u32::from(key == "id");
                    scalar(&if *count > 1 {
                        format!("{id} ({count})")
                    } else {
                        id.to_owned()
                    })
                }
                _ => flow(&entry.value),
            };
            let line = format!(
                "{}{}: {value}",
                if index == 0 { "  - " } else { "    " },
                entry.name
            );
            text += if step.entries("").is_ok_and(|keys| keys.len() == 1) && value.is_empty() {
                line.trim_end_matches([':', ' '])
            } else {
                line.trim_end()
            };
            text += "\n";
        }
    }
    text
}

/// Formats a step on one line for a person, without the braces around it.
pub fn one_line(step: &Node) -> String {
    let summary = step.summary();
    let text = summary
        .strip_prefix("{ ")
        .and_then(|text| text.strip_suffix(" }"));
    text.unwrap_or(&summary)
        .trim_end_matches([':', ' '])
        .to_owned()
}

/// Formats a step on one line as a scenario has it, without the braces around it.
pub(crate) fn one_line_of_yaml(step: &Node) -> String {
    let text = flow(step);
    let inner = text
        .strip_prefix("{ ")
        .and_then(|text| text.strip_suffix(" }"));
    inner.unwrap_or(&text).to_owned()
}

/// Formats a node on one line, in YAML's flow style.
fn flow(node: &Node) -> String {
    match &node.value {
        Value::Empty => String::new(),
        Value::Text(text) => scalar(text),
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        Value::Map(entries) => {
            let pairs = entries
                .iter()
                .map(|entry| format!("{}: {}", scalar(&entry.name), flow(&entry.value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Formats text as a YAML scalar, in quotes unless it is safe without them.
fn scalar(text: &str) -> String {
    let is_safe =
        |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '/' | '$');
    let is_plain = text.starts_with(is_safe)
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|letter| is_safe(letter) || matches!(letter, ' ' | '-' | '%' | '*' | '(' | ')'));
    if is_plain {
        return text.to_owned();
    }
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' | '\n' | '\r' | '\t' => letter.escape_default().to_string(),
        _ if letter.is_control()
            || matches!(
                letter,
                '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}'
            ) =>
        {
            format!("\\u{:04x}", u32::from(letter))
        }
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Returns the path of `file` relative to `folder`, which must exist.
pub fn relative_path(folder: &Path, file: &Path) -> Node {
    let [folder, file] =
        [folder, file].map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    let shared = folder
        .components()
        .zip(file.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    Node::of_text(
        &up.chain(file.components().skip(shared))
            .collect::<PathBuf>()
            .to_string_lossy(),
    )
}

/// Converts a duration to a value that a scenario reads as a span of time.
pub fn duration(duration: Duration) -> Node {
    Node::of_text(&format!("{}ns", duration.as_nanos()))
}

/// The options of a step that is being built.
#[derive(Clone, Debug, Default)]
pub struct Options(Vec<(&'static str, Node)>);

impl Options {
    /// Sets an option, in place of any earlier value.
    pub fn set(&mut self, key: &'static str, value: Node) {
        self.0.retain(|(known, _)| *known != key);
        self.0.push((key, value));
    }

    /// Builds a mapping of these options.
    pub fn into_mapping(self) -> Node {
        Node::of_entries(self.0)
    }

    /// Builds the step from its name, its value and these options.
    pub fn into_step(mut self, name: &'static str, value: Node) -> Node {
        self.set(name, value);
        Node::of_entries(self.0)
    }
}
