//! Puts named values in the place of `${name}`.
//!
//! That takes two passes. [`Parameters::fill`] puts in what is known when a file is read, and leaves
//! the rest. [`finish`] puts in what was captured during a run, and turns `${$}` into `$`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::parse::{BYTES_PER_VALUE, MAX_DEPTH, MAX_VALUES};
use super::{Entry, Node, Value};
use crate::diagnostic::Result;

/// The name that stands for a dollar sign, so that `${$}{a}` is the text `${a}`.
const DOLLAR: &str = "$";

/// The named values that are in force in a file: those of a case, and of the includes that lead to it.
#[derive(Clone, Default)]
pub struct Parameters {
    /// The values of each mapping that gave some, outermost first.
    scopes: Vec<Arc<HashMap<Arc<str>, Parameter>>>,
}

struct Parameter {
    entry: Entry,
    is_used: AtomicBool,
}

/// How many more values may be made by filling in parameters. A few lines can stand for billions.
pub struct Allowance(usize);

impl Allowance {
    /// Returns the allowance of one among so many cases.
    pub fn for_one_of(cases: usize) -> Self {
        Self(MAX_VALUES / cases.max(1))
    }

    fn spend(&mut self, values: usize, depth: usize, node: &Node) -> Result<()> {
        if depth > MAX_DEPTH {
            let error = node.error(format!("parameters nest this more than {MAX_DEPTH} deep"));
            return Err(error.help("flatten it"));
        }
        self.0 = self.0.checked_sub(values).ok_or_else(|| {
            node.error(format!(
                "cases and parameters expand this scenario beyond {MAX_VALUES} values"
            ))
            .help("split it into several files")
        })?;
        Ok(())
    }
}

impl Parameters {
    /// Returns whether no mapping has given any, so that `${name}` is plain text.
    pub fn is_none(&self) -> bool {
        self.scopes.is_empty()
    }

    /// Returns these parameters and those in `mapping`, which hide any of the same name.
    pub fn with(&self, mapping: &Node) -> Result<Self> {
        let read = |entry: &Entry| {
            read_name(&entry.key)?;
            let parameter = Parameter {
                entry: entry.clone(),
                is_used: AtomicBool::new(false),
            };
            Ok((Arc::clone(&entry.name), parameter))
        };
        let entries = mapping.entries("names with their values, such as `{ speed: 5 }`")?;
        let scope = Arc::new(entries.iter().map(read).collect::<Result<_>>()?);
        let scopes = self.scopes.iter().cloned().chain([scope]).collect();
        Ok(Self { scopes })
    }

    /// Returns these parameters, and those in `mapping` whose names are not among them.
    pub fn with_defaults(&self, mapping: &Node) -> Result<Self> {
        let mut all = Self::default().with(mapping)?;
        all.scopes.extend(self.scopes.iter().cloned());
        Ok(all)
    }

    /// Returns whether one of them has this name.
    pub fn has(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.contains_key(name))
    }

    /// Lists the names, in order.
    pub fn names(&self) -> Vec<&str> {
        let names = self.scopes.iter().flat_map(|scope| scope.keys());
        let mut names: Vec<&str> = names.map(|name| &**name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Refuses a value of the last mapping that nothing has used, unless its name is in `exempt`.
    /// It may be one that was meant to be checked.
    pub fn check_used(&self, exempt: &[&str]) -> Result<()> {
        let last = self.scopes.last().into_iter();
        let unused = last
            .flat_map(|scope| scope.values())
            .filter(|parameter| !parameter.is_used.load(Ordering::Relaxed))
            .map(|parameter| &parameter.entry)
            .filter(|entry| !exempt.contains(&&*entry.name))
            .min_by_key(|entry| &entry.name);
        unused.map_or(Ok(()), |Entry { name, key, .. }| {
            Err(key.error(format!("nothing uses `{name}`")).help(format!(
                "write `${{{name}}}` where it belongs, or remove it"
            )))
        })
    }

    fn take(&self, name: &str) -> Option<&Node> {
        let parameter = self.scopes.iter().rev().find_map(|scope| scope.get(name))?;
        parameter.is_used.store(true, Ordering::Relaxed);
        Some(&parameter.entry.value)
    }

    /// Returns `node` with each parameter's value in the place of its `${name}`. A scalar that is
    /// nothing else becomes that value, which may then be a list or a mapping.
    pub fn fill(&self, node: &Node, allowance: &mut Allowance) -> Result<Node> {
        self.fill_at(node, 0, allowance)
    }

    fn fill_at(&self, node: &Node, depth: usize, allowance: &mut Allowance) -> Result<Node> {
        allowance.spend(1, depth, node)?;
        let Value::Text(text) = &node.value else {
            return map_children(node, |child, _| self.fill_at(child, depth + 1, allowance));
        };
        allowance.spend(text.len() / BYTES_PER_VALUE, depth, node)?;
        if let Some(("", name, "")) = split(text)
            && let Some(value) = self.take(name)
        {
            // The copy is made only to count it.
            return Self::default().fill_at(value, depth, allowance);
        }
        replace(node, |name| {
            let Some(value) = self.take(name) else {
                return Ok(None);
            };
            let text = value.text("text").map_err(|error| {
                error.help(format!(
                    "`${{{name}}}` stands within other text, so give it text too"
                ))
            })?;
            allowance.spend(text.len() / BYTES_PER_VALUE, depth, node)?;
            Ok(Some(text.to_owned()))
        })
    }
}

/// Reads the name of a parameter or of a captured value.
pub fn read_name(node: &Node) -> Result<&str> {
    let name = node.text("a name")?;
    let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    match !name.is_empty() && name.chars().all(is_allowed) {
        true => Ok(name),
        false => Err(node
            .error(format!("`{name}` cannot name a value"))
            .help("use letters, digits, dashes and underscores")),
    }
}

/// Lists the name of each `${name}` in a value, with the scalar that holds it.
pub fn references(node: &Node) -> Vec<(&str, &Node)> {
    match &node.value {
        Value::Empty => Vec::new(),
        Value::Text(text) => std::iter::successors(split(text), |(_, _, rest)| split(rest))
            .filter(|(_, name, _)| *name != DOLLAR)
            .map(|(_, name, _)| (name, node))
            .collect(),
        Value::List(items) => items.iter().flat_map(references).collect(),
        Value::Map(entries) => (entries.iter())
            .flat_map(|entry| [&entry.key, &entry.value])
            .flat_map(references)
            .collect(),
    }
}

/// Returns `node` with text in the place of every `${name}`. `value_of` gets the name, the scalar that
/// holds it, and the key that the scalar stands under, if any.
pub fn finish(
    node: &Node,
    value_of: &mut impl FnMut(&str, &Node, Option<&str>) -> Result<String>,
) -> Result<Node> {
    finish_under(node, None, value_of)
}

fn finish_under(
    node: &Node,
    key: Option<&str>,
    value_of: &mut impl FnMut(&str, &Node, Option<&str>) -> Result<String>,
) -> Result<Node> {
    match node.value {
        Value::Text(_) => replace(node, |name| match name {
            DOLLAR => Ok(Some(DOLLAR.to_owned())),
            _ => value_of(name, node, key).map(Some),
        }),
        _ => map_children(node, |child, key| finish_under(child, key, value_of)),
    }
}

/// Splits text at its first `${name}`, into what comes before, the name, and what comes after.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name.trim(), after))
}

/// Replaces each `${name}` in a scalar for which `value_of` has text.
fn replace(node: &Node, mut value_of: impl FnMut(&str) -> Result<Option<String>>) -> Result<Node> {
    let (mut rest, mut text) = (node.text("text")?, String::new());
    while let Some((before, name, after)) = split(rest) {
        match value_of(name)? {
            Some(value) => text.extend([before, &value]),
            None => text += &rest[..rest.len() - after.len()],
        }
        rest = after;
    }
    Ok(Node {
        value: Value::Text((text + rest).into()),
        place: node.place.clone(),
    })
}

/// Applies `change` to the items of a list, or the keys and values of a mapping. A value comes with
/// its key.
fn map_children(
    node: &Node,
    mut change: impl FnMut(&Node, Option<&str>) -> Result<Node>,
) -> Result<Node> {
    let value = match &node.value {
        Value::List(items) => {
            let items = items.iter().map(|item| change(item, None));
            Value::List(items.collect::<Result<_>>()?)
        }
        Value::Map(entries) => {
            let mut names = HashSet::new();
            let entries = entries.iter().map(|entry| {
                let key = change(&entry.key, None)?;
                let name: Arc<str> = key.text("a key")?.into();
                if !names.insert(Arc::clone(&name)) {
                    let error = entry.key.error(format!("the key `{name}` is given twice"));
                    return Err(error.help("give each key of a mapping a value of its own"));
                }
                let value = change(&entry.value, Some(&name))?;
                Ok(Entry { name, key, value })
            });
            Value::Map(entries.collect::<Result<_>>()?)
        }
        other => other.clone(),
    };
    Ok(Node {
        value,
        place: node.place.clone(),
    })
}
