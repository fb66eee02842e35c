//! Reads a channel of a Value Change Dump.

use std::collections::HashSet;
use std::io::{self, BufRead, Read};

use avrig_config::diagnostic::{Diagnostic, Result};
use vcd::{Command, IdCode, ParseError, Parser};

use super::{Samples, Selection};
use crate::stimulus::Value;

const KEYWORDS: [&str; 6] = [
    "$date",
    "$version",
    "$comment",
    "$timescale",
    "$scope",
    "$var",
];
/// The number of lines within which a dump begins. sigrok-cli may print some before it.
const LINES_BEFORE: usize = 8;
/// The most scopes that the name of a channel includes, which are the innermost.
const SCOPES_NAMED: usize = 8;
const MAX_CHANNELS: usize = 100_000;
const MAX_NAME_BYTES: usize = 1000;

/// Returns the offset at which a dump begins in this text, or `None` if it is none.
pub(super) fn start_of(text: &str) -> Option<usize> {
    let mut offset = 0;
    for line in text.split_inclusive('\n').take(LINES_BEFORE) {
        let is_first = |keyword: &&str| line.trim_start().starts_with(keyword);
        if KEYWORDS.iter().any(is_first) {
            return Some(offset);
        }
        offset += line.len();
    }
    None
}

/// Reads the dump that begins at `start`.
pub(super) fn read(
    text: &str,
    start: usize,
    selection: &Selection,
    samples: &mut Samples,
) -> Result<()> {
    if selection.rate.is_some() {
        return Err(Diagnostic::new("a VCD file has its own times").help("leave `rate` out"));
    }
    let Some(end) = text[start..].find("$enddefinitions") else {
        let error = Diagnostic::new("it ends before `$enddefinitions`");
        return Err(error.help("check that the file is whole"));
    };
    let (header, body) = text[start..].split_at(end);
    let header = "\n".repeat(text[..start].lines().count()) + &with_names_joined(header);
    let input = header.as_bytes().chain(body.as_bytes()).chain(&b"\n"[..]);
    let mut parser = Parser::new(input);
    let (code, is_bus, tick) = read_header(&mut parser, selection)?;
    let mut origin: Option<i128> = None;
    while let Some(command) = next(&mut parser)? {
        let taken = match command {
            Command::Timestamp(ticks) => {
                let ticks = i128::from(ticks) - *origin.get_or_insert(ticks.into());
                samples.advance(ticks as f64 * tick)
            }
            Command::ChangeScalar(id, bit) if id == code => samples.push(level(bit)),
            Command::ChangeVector(id, bits) if id == code => samples.push(match is_bus {
                true => number(&bits),
                false => bits.iter().last().map_or(Value::Floating, level),
            }),
            Command::ChangeReal(id, number) if id == code => {
                samples.push(match number.is_finite() {
                    true => Value::Number(number),
                    false => Value::Floating,
                })
            }
            _ => Ok(()),
        };
        taken.map_err(|error| error.within(&format!("line {}", parser.line())))?;
    }
    Ok(())
}

/// Stands for a space within a name, while the parser reads it.
const JOINER: char = '\u{A0}';

/// Makes one word of each name that has spaces. The standard allows none, but sigrok writes them.
fn with_names_joined(header: &str) -> String {
    let join = |line: &str| match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        ["$var", kind, size, code, ref name @ .., "$end"] if !name.contains(&"$end") => {
            let name = name.join(&JOINER.to_string());
            format!("$var {kind} {size} {code} {name} $end\n")
        }
        _ => line.to_owned(),
    };
    header.split_inclusive('\n').map(join).collect()
}

/// Returns the channel's code, whether it has several bits, and the seconds in a unit of time.
fn read_header(
    parser: &mut Parser<impl BufRead>,
    selection: &Selection,
) -> Result<(IdCode, bool, f64)> {
    let (mut scopes, mut tick) = (Vec::new(), None);
    let (mut paths, mut channels) = (Vec::new(), Vec::new());
    while let Some(command) = next(parser)? {
        match command {
            Command::Timescale(count, unit) => tick = Some(f64::from(count) * unit.fraction()),
            Command::ScopeDef(_, name) => scopes.push(name),
            Command::Upscope => _ = scopes.pop(),
            Command::VarDef(_, size, code, name, index) => {
                let name = name.replace(JOINER, " ").replace(" [", "[");
                let name = name + &index.map_or(String::new(), |index| index.to_string());
                let scope = scopes[scopes.len().saturating_sub(SCOPES_NAMED)..].join(".");
                if channels.len() == MAX_CHANNELS || scope.len() > MAX_NAME_BYTES {
                    let error =
                        Diagnostic::new("it declares too many channels, or too long a name");
                    return Err(error.help("save only the channels that you need"));
                }
                paths.push((scope, name));
                channels.push((code, size > 1));
            }
            Command::Enddefinitions => break,
            _ => {}
        }
    }
    let Some(tick) = tick.filter(|&tick| tick > 0.0) else {
        let error = Diagnostic::new("it gives no unit of time");
        return Err(error.help("add a line such as `$timescale 1 us $end` to its header"));
    };
    let has_one_scope = paths
        .iter()
        .map(|path| &path.0)
        .collect::<HashSet<_>>()
        .len()
        == 1;
    let names_scope = (selection.channel.as_ref()).is_some_and(|name| name.contains('.'));
    let name = |(scope, name)| match has_one_scope && !names_scope {
        true => name,
        false => format!("{scope}.{name}"),
    };
    let names: Vec<String> = paths.into_iter().map(name).collect();
    let (code, is_bus) = channels[selection.choose(&names)?];
    Ok((code, is_bus, tick))
}

fn next(parser: &mut Parser<impl BufRead>) -> Result<Option<Command>> {
    let command = parser.next().transpose();
    command.map_err(|error: io::Error| {
        let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
        let cause = cause.map_or(error.to_string(), |cause: &ParseError| {
            cause.kind().to_string()
        });
        Diagnostic::new(format!("line {}: {cause}", parser.line()))
            .help("check that the file is a whole VCD")
    })
}

fn level(bit: vcd::Value) -> Value {
    match bit {
        vcd::Value::V0 => Value::Low,
        vcd::Value::V1 => Value::High,
        vcd::Value::X | vcd::Value::Z => Value::Floating,
    }
}

/// Returns the unsigned number on a bus, which floats if any of its bits does.
fn number(bits: &vcd::Vector) -> Value {
    let number = bits.iter().try_fold(0.0, |number, bit| match level(bit) {
        Value::Floating => None,
        level => Some(2.0 * number + f64::from(level == Value::High)),
    });
    number.map_or(Value::Floating, Value::Number)
}
