//! Keeps track of what `${name}` stands for while steps are read.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::yaml::Node;
use avrig_config::yaml::template::{self, Allowance, Parameters};

/// The names that have values at one point of a scenario.
///
/// Where nothing has given any name a value, `${name}` is plain text.
pub(crate) struct Names {
    /// The values of the case, and of the includes that are being read.
    pub parameters: Parameters,
    allowance: Allowance,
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
        }
    }

    /// Fills the parameters into a part of a file.
    pub fn fill(&mut self, node: &Node) -> Result<Node> {
        match self.parameters.is_none() {
            true => Ok(node.clone()),
            false => self.parameters.fill(node, &mut self.allowance),
        }
    }

    /// Completes a value whose parameters are filled in. Any name that is left is an error.
    pub fn finish(&self, node: &Node) -> Result<Node> {
        match self.parameters.is_none() {
            true => Ok(node.clone()),
            false => template::finish(node, &mut |name, at, _| Err(self.unknown(name, at))),
        }
    }

    fn unknown(&self, name: &str, at: &Node) -> Diagnostic {
        let known = self.parameters.names();
        at.error(format!("`${{{name}}}` has no value here"))
            .note(format!(
                "for these very characters, write `${{$}}{{{name}}}`"
            ))
            .help("give it one in each row of `cases`, or under `with`")
            .suggest(name, known.into_iter().filter(|&known| known != name))
    }
}
