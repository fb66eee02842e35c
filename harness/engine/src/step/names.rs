//! Keeps track of what `${name}` stands for while steps are read.

use std::collections::{BTreeMap, HashMap};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::quoted;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Node;
use avrig_config::yaml::template::{self, Allowance, Parameters};

/// The names that have values at one point of a scenario.
///
/// Until something has given any name a value, `${name}` is plain text.
pub(crate) struct Names {
    /// The values of the case, and of the includes that are being read.
    pub parameters: Parameters,
    allowance: Allowance,
    /// The names that the steps so far capture, each with a value that it could have.
    pub(super) captured: BTreeMap<String, String>,
    /// Whether the steps have their values already, so that any `${name}` in them is meant as text.
    pub(super) are_filled: bool,
    /// The first scalar in which each `${name}` was taken for plain text.
    plain: HashMap<String, Node>,
}

/// The values with which a step that uses captured ones is checked.
#[derive(Clone, Copy)]
pub(super) enum Examples {
    /// Each is one that could be captured.
    Likely,
    /// The same, but the bounds of ranges are far apart.
    Wide,
}

impl Default for Names {
    fn default() -> Self {
        Self::new(Parameters::default(), Allowance::for_one_of(1))
    }
}

impl Names {
    pub fn new(parameters: Parameters, allowance: Allowance) -> Self {
        Self {
            parameters,
            allowance,
            captured: BTreeMap::new(),
            are_filled: false,
            plain: HashMap::new(),
        }
    }

    /// Fills the parameters into a part of a file.
    pub fn fill(&mut self, node: &Node) -> Result<Node> {
        match self.parameters.is_none() {
            true => Ok(node.clone()),
            false => self.parameters.fill(node, &mut self.allowance),
        }
    }

    /// Completes a value whose parameters are filled in, and that is needed before the run.
    pub fn finish(&mut self, node: &Node) -> Result<Node> {
        match self.finish_with_examples(node, Examples::Likely)? {
            (node, examples) if examples.is_empty() => Ok(node),
            _ => Err(node
                .error("this is needed before the run, when nothing has been captured")
                .help("write its value here")),
        }
    }

    /// Completes a step whose parameters are filled in, with an example for each captured value. It
    /// also returns a note on each of those.
    pub(super) fn finish_with_examples(
        &mut self,
        node: &Node,
        which: Examples,
    ) -> Result<(Node, Vec<String>)> {
        // A step that a search or the Rust API has made has no place, and means what it says.
        if node.place.is_none() {
            return Ok((node.clone(), Vec::new()));
        }
        if self.parameters.is_none() && self.captured.is_empty() {
            self.note_plain(node);
            return Ok((node.clone(), Vec::new()));
        }
        let mut examples = Vec::new();
        let node = template::finish(node, &mut |name, at, key| {
            let example = (self.captured.get(name)).ok_or_else(|| self.unknown(name, at))?;
            let example = match (which, key) {
                (Examples::Wide, Some("min" | "above")) => "-1000000000",
                (Examples::Wide, Some("max" | "below")) => "1000000000",
                _ => example,
            };
            examples.push(format!(
                "to check the step, {} stood for `${{{name}}}`",
                quoted(example.as_bytes())
            ));
            Ok(captured_text(example, key))
        })?;
        Ok((node, examples))
    }

    /// Notes the names in a value that is taken as it is, unless parameters are in force.
    pub fn note_plain(&mut self, node: &Node) {
        if self.parameters.is_none() && !self.are_filled {
            for (name, at) in template::references(node) {
                self.plain.entry(name.to_owned()).or_insert(at.clone());
            }
        }
    }

    /// Warns of the first name in an entry of `never` that was taken for plain text.
    pub fn plain_warning(&self, entry: &Node) -> Option<Warning> {
        let is_plain = self.parameters.is_none() && self.captured.is_empty();
        let (name, _) = (template::references(entry).into_iter())
            .find(|(name, _)| is_plain && self.plain.contains_key(*name))?;
        let diagnostic = entry
            .error(format!(
                "`${{{name}}}` has no value, so this forbids these very characters"
            ))
            .help("give it one under `with` or in each row of `cases`");
        Some(Warning::new(WarningKind::PlainName, diagnostic))
    }

    /// Declares that the step being read captures `name`, which is written at `at`.
    pub fn capture(&mut self, name: &str, at: &Node, example: String) -> Result<()> {
        if let Some(early) = self.plain.get(name) {
            let error = early.error(format!("`${{{name}}}` is used before it is captured"));
            return Err(error.help("use it in a step after the `expect` that captures it"));
        }
        if self.parameters.has(name) {
            let error = at.error(format!("`{name}` is already the name of a parameter"));
            return Err(error.help("choose another"));
        }
        self.captured.insert(name.to_owned(), example);
        Ok(())
    }

    fn unknown(&self, name: &str, at: &Node) -> Diagnostic {
        let known = self.parameters.names().into_iter();
        let known = known.chain(self.captured.keys().map(String::as_str));
        at.error(format!("`${{{name}}}` has no value here"))
            .note(format!(
                "for these very characters, write `${{$}}{{{name}}}`"
            ))
            .help("give it one in each row of `cases`, under `with`, or by an earlier `capture`")
            .suggest(name, known.filter(|&known| known != name))
    }
}

/// Returns a captured value as it is to stand under `key`. In a regular expression it is literal text.
pub(super) fn captured_text(value: &str, key: Option<&str>) -> String {
    match key {
        Some("regex") => regex_syntax::escape(value),
        _ => value.to_owned(),
    }
}

/// Adds to an error the notes on the first few captured values that its step was read with.
pub(super) fn note_values(error: Diagnostic, mut notes: Vec<String>) -> Diagnostic {
    notes.dedup();
    notes.into_iter().take(4).fold(error, Diagnostic::note)
}
