//! Reads the clauses on serial ports, and answers what is asked of a condition's messages.

use avrig_config::diagnostic::Result;
use avrig_config::text::counted;
use avrig_config::warning::Warning;
use avrig_config::yaml::{Node, Value};

use super::pattern::Pattern;
use super::{Condition, Test};
use crate::message::{Capture, Direction, Message};
use crate::rig::Rig;

/// Returns the port that `name` stands for, if any. `serial` and `serial1` are as in Arduino, and a
/// `serial` part has a port of its own.
pub(super) fn serial_port(name: &str, key: &Node, rig: &Rig) -> Result<Option<usize>> {
    match rig.serial_part(name) {
        Some((part, port)) if part.can_receive() => return Ok(Some(port)),
        Some(_) => {
            return Err(key
                .error(format!("`{name}` has no `rx`, so it receives nothing"))
                .help("put its `rx` on the pin on which the firmware sends"));
        }
        None => {}
    }
    let port = match name
        .strip_prefix("serial")
        .filter(|_| rig.parts.index_of(name).is_none())
    {
        Some("") => Some(0),
        Some(number @ ("1" | "2" | "3")) => number.parse().ok(),
        _ => None,
    };
    let ports = rig.target.serial_ports();
    match (port, ports.len()) {
        (Some(port), count) if port >= count => Err(key
            .error(format!("the {} has no serial port {port}", rig.target.name))
            .help(format!(
                "it has {}, and the first is `serial`",
                counted(count, "port")
            ))),
        _ => Ok(port.map(|number| ports[number].into())),
    }
}

/// Reads what a port is to send: text, a regular expression, a message, or nothing.
pub(super) fn read_serial(port: usize, value: &Node) -> Result<Test> {
    let pattern = match &value.value {
        Value::Empty | Value::Text(_) => Pattern::literal(value)?,
        Value::Map(entries) if let Some(quiet) = value.get("quiet") => {
            if entries.len() > 1 {
                let error = value.error("`quiet` stands alone");
                return Err(error.help("expect the text in one step, and the silence in the next"));
            }
            quiet.choice("a value of `quiet`", &[("true", ())])?;
            return Ok(Test::SerialQuiet(port));
        }
        Value::Map(entries) if let ([_], Some(regex)) = (&**entries, value.get("regex")) => {
            Pattern::regex(regex)?
        }
        _ => Pattern::of_message(
            Message::read(value, Direction::Expected, &["quiet"])?,
            value,
        )?,
    };
    Ok(Test::SerialText(port, pattern))
}

impl Condition {
    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.clauses.iter().filter_map(|clause| match &clause.test {
            Test::SerialText(_, pattern) => Some(pattern),
            _ => None,
        })
    }

    /// Lists what it captures, each with a value that that could have.
    pub(crate) fn captures(&self) -> Vec<(&Capture, String)> {
        let sequences = self.patterns().filter_map(Pattern::sequence);
        let captures = sequences.flat_map(|sequence| {
            sequence
                .message
                .captures
                .iter()
                .map(|capture| (capture, sequence.example(capture)))
        });
        captures.collect()
    }

    /// Lists the warnings about how its serial text is written.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = Warning> {
        let sequences = self.patterns().filter_map(Pattern::sequence);
        let of_messages = sequences.flat_map(|sequence| &sequence.message.warnings);
        let of_text = self.clauses.iter().flat_map(|clause| &clause.warning);
        of_text.chain(of_messages).chain(&self.warning).cloned()
    }

    /// Makes it pass over XON and XOFF in serial output.
    pub(crate) fn skip_flow_control(&mut self) {
        for clause in &mut self.clauses {
            if let Test::SerialText(_, pattern) = &mut clause.test {
                pattern.skips_flow_control = true;
            }
        }
    }
}
