//! Resolves the terminals that a part's entry in a rig names, and connects the part to them.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::counted;
use avrig_config::units;
use avrig_config::yaml::{Entry, Fields, Node};
use avrig_sim::{Level, Pin, Span};

use super::kind::Read;
use super::names::Label;
use super::{Kind, Part, Parts};
use crate::nets::{Nets, Signal, Strength, Terminal};
use crate::target::Target;

/// The names that `expect` gives a meaning of their own, which no part may have.
const RESERVED_NAMES: [&str; 2] = ["serial", "reset"];
const RAILS: [(&str, Terminal); 3] = [
    ("GND", Terminal::Ground),
    ("5V", Terminal::Supply),
    ("VCC", Terminal::Supply),
];
/// The limit on a rig's parts, pixels and keys included.
const MAX_PARTS: usize = 10_000;

/// The key that adds a pull-up or a pull-down, which [`Wiring::pull`] reads.
pub(crate) const PULL: Key = Key::optional(
    "pull",
    ValueType::Choice(&["up", "down", "none"]),
    "An outside resistor on `pin`",
);

/// What a [`Kind`]'s reader uses to connect a new part to the circuit.
pub struct Wiring<'a> {
    /// The board or chip, with its clock and the names of its pins.
    pub target: &'a Target,
    /// The circuit, to which the part adds its drivers and switches.
    pub nets: &'a mut Nets,
    /// The parts that are already read, which include all of earlier kinds.
    pub parts: &'a Parts,
    name: &'a str,
    junctions: &'a HashMap<String, Terminal>,
    watched: Vec<Terminal>,
    legs: Vec<(&'static str, Pin)>,
    members: Vec<(String, &'static Kind, Box<dyn Part>)>,
}

impl Wiring<'_> {
    /// Reads the name of a pin, a rail, a junction or a part's output.
    pub fn terminal(&self, node: &Node) -> Result<Terminal> {
        let name = node.text("a pin, GND or 5V")?.trim();
        let junction = self.junctions.get(name).or_else(|| {
            let (part, leg) = name.rsplit_once('.')?;
            self.junctions
                .get(&format!("{part}.{}", leg.to_lowercase()))
        });
        match rail(name).or(junction.copied()) {
            Some(terminal) => Ok(terminal),
            None if name.contains('.') && !self.junctions.is_empty() => {
                let mut known: Vec<&String> = self.junctions.keys().collect();
                known.sort();
                Err(node
                    .error(format!("no part has an output `{name}`"))
                    .suggest(name, known))
            }
            None => self.target.pin(node).map(Terminal::Pin),
        }
    }

    /// Reads a terminal whose level can change, and so refuses a rail.
    pub fn signal_terminal(&self, node: &Node) -> Result<Terminal> {
        match self.terminal(node)? {
            Terminal::Ground | Terminal::Supply => Err(node
                .error("on a rail, this leg would never change")
                .help("put it on a pin")),
            terminal => Ok(terminal),
        }
    }

    /// Reads the terminal under `key`, or returns `default` if the key is absent.
    pub(crate) fn terminal_or(
        &self,
        fields: &Fields<'_>,
        key: &str,
        default: Terminal,
    ) -> Result<Terminal> {
        Ok(fields
            .read(key, |node| self.terminal(node))?
            .unwrap_or(default))
    }

    /// Reads one terminal or a list of them. No two may be alike, and their number must be within
    /// `count`.
    pub(crate) fn distinct_terminals(
        &self,
        node: &Node,
        count: RangeInclusive<usize>,
    ) -> Result<Vec<Terminal>> {
        let names = node.one_or_more("pin")?;
        if !count.contains(&names.len()) {
            return Err(node
                .error(format!("this lists {}", counted(names.len(), "pin")))
                .help(format!("list from {} to {}", count.start(), count.end())));
        }
        let mut terminals = Vec::new();
        for name in names {
            match self.terminal(name)? {
                twice if terminals.contains(&twice) => {
                    return Err(name
                        .error("this is in the list twice")
                        .help("give each leg a pin of its own"));
                }
                terminal => terminals.push(terminal),
            }
        }
        Ok(terminals)
    }

    /// Returns the terminal of one of the part's outputs. Panics if its kind does not list `leg`.
    pub fn output(&self, leg: &str) -> Terminal {
        self.junctions[&format!("{}.{leg}", self.name)]
    }

    /// Makes the part react to changes on a terminal, and returns that terminal.
    pub fn watch(&mut self, terminal: Terminal) -> Terminal {
        self.watched.push(terminal);
        terminal
    }

    /// Reads the terminal under a required key, and watches it. A rail is refused.
    pub fn input(&mut self, fields: &Fields<'_>, key: &str) -> Result<Terminal> {
        let terminal = self.signal_terminal(fields.require(key)?)?;
        Ok(self.watch(terminal))
    }

    /// Records a pin that the part takes without the rig naming it.
    pub(crate) fn default_leg(&mut self, key: &'static str, pin: Pin) -> Terminal {
        self.legs.push((key, pin));
        Terminal::Pin(pin)
    }

    /// Adds the resistor that [`PULL`] asks for.
    pub(crate) fn pull(&mut self, fields: &Fields<'_>, terminal: Terminal) -> Result<()> {
        let pulls = [
            ("up", Level::HIGH),
            ("down", Level::LOW),
            ("none", Level::Floating),
        ];
        if let Some(level) = fields.read("pull", |node| node.choice("a pull", &pulls))? {
            self.nets
                .add_driver(terminal, Signal::new(Strength::Resistor, level));
        }
        Ok(())
    }

    /// Reads the span under `key`, or returns `millis` milliseconds if the key is absent.
    pub(crate) fn span_or(&self, fields: &Fields<'_>, key: &str, millis: u64) -> Result<Span> {
        let span = fields.read(key, |node| units::span(node, self.target.clock))?;
        Ok(span.unwrap_or(units::millis(millis, self.target.clock)))
    }

    /// Returns the index that the part will have. Its members get the indices after it.
    pub fn index(&self) -> usize {
        self.parts.len()
    }

    /// Adds a part that belongs to this one, as `NAME.SUFFIX`.
    pub(crate) fn add_member(&mut self, suffix: &str, kind: &'static Kind, part: impl Part) {
        self.members
            .push((format!("{}.{suffix}", self.name), kind, Box::new(part)));
    }
}

impl Parts {
    /// Reads a rig's `parts`, and wires them into `nets`. They are read in the order of `kinds`.
    pub fn read(
        node: &Node,
        kinds: &[&'static Kind],
        target: &Target,
        nets: &mut Nets,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        let mut junctions = HashMap::new();
        for entry in node.entries("parts by name")? {
            let kind = kind_of(&entry.value, kinds)?;
            check_name(&entry.name, &entry.key, target)?;
            for output in kinds[kind].outputs {
                let name = match *output {
                    "" => entry.name.to_string(),
                    leg => format!("{}.{leg}", entry.name),
                };
                if rail(&name).is_some() || junctions.contains_key(&name) {
                    let error = entry
                        .key
                        .error(format!("there is already a terminal `{name}`"));
                    return Err(error.help("choose another name"));
                }
                junctions.insert(name, nets.add_junction());
            }
            entries.push((kind, entry));
        }
        entries.sort_by_key(|&(kind, _)| kind);

        let mut parts = Self::default();
        for (kind, entry) in &entries {
            parts.declare(&entry.name, kinds[*kind].name);
        }
        for (kind, entry) in entries {
            parts.read_one(kinds[kind], entry, target, nets, &junctions)?;
        }
        Ok(parts)
    }

    fn read_one(
        &mut self,
        kind: &'static Kind,
        Entry { name, key, value }: &Entry,
        target: &Target,
        nets: &mut Nets,
        junctions: &HashMap<String, Terminal>,
    ) -> Result<()> {
        let what = format!("a part of type {}", kind.name);
        let keys: Vec<&str> = ["type"]
            .into_iter()
            .chain(kind.keys.iter().map(|key| key.name))
            .collect();
        let fields = value.fields(&what, &keys)?;
        let mut wiring = Wiring {
            target,
            nets,
            parts: self,
            name,
            junctions,
            watched: Vec::new(),
            legs: named_legs(kind, &fields, target),
            members: Vec::new(),
        };
        let part = match kind.read {
            Read::Part(read) => read(&fields, &mut wiring)?,
            Read::Alias(read) => {
                let index = read(&fields, &mut wiring)?;
                self.rename(index, name);
                return Ok(());
            }
        };
        let Wiring {
            watched,
            legs,
            members,
            ..
        } = wiring;
        self.add(
            Label::new(Arc::clone(name), kind.name, legs),
            part,
            &watched,
        );
        for (member, kind, part) in members {
            if self.declared_kind(&member).is_some() {
                return Err(key
                    .error(format!(
                        "`{member}` belongs to `{name}`, but another part has that name"
                    ))
                    .help("choose another name for one of them"));
            }
            self.add(Label::of_member(member.into(), kind.name), part, &[]);
        }
        match self.len() > MAX_PARTS {
            true => Err(key
                .error(format!(
                    "with this, the rig has more than {MAX_PARTS} parts, pixels and keys"
                ))
                .help("leave some out")),
            false => Ok(()),
        }
    }
}

fn rail(name: &str) -> Option<Terminal> {
    RAILS
        .iter()
        .find(|rail| rail.0.eq_ignore_ascii_case(name))
        .map(|rail| rail.1)
}

/// Returns the chip's pins that a part's entry names, each with its key.
fn named_legs(kind: &Kind, fields: &Fields<'_>, target: &Target) -> Vec<(&'static str, Pin)> {
    let mut legs = Vec::new();
    for key in kind.keys {
        if let (ValueType::Terminal | ValueType::Terminals, Some(node)) =
            (key.value, fields.get(key.name))
        {
            let names = node.one_or_more("").unwrap_or_default().iter();
            let pins = names.filter_map(|name| target.find_pin(name.text("").ok()?));
            legs.extend(pins.map(|pin| (key.name, pin)));
        }
    }
    legs
}

/// Refuses a name that no part may have. The error points at `key`.
pub(crate) fn check_name(name: &str, key: &Node, target: &Target) -> Result<()> {
    let taken = if target.find_pin(name).is_some() {
        "is the name of a pin"
    } else if RESERVED_NAMES.contains(&name) || name.starts_with('$') {
        "has a meaning of its own in `expect`"
    } else if name.trim().is_empty() || name.contains(char::is_control) {
        "cannot be shown"
    } else {
        return Ok(());
    };
    Err(key
        .error(format!("`{name}` {taken}, so it cannot name a part"))
        .help("choose another name"))
}

/// Returns the index in `kinds` of a part's `type`.
fn kind_of(part: &Node, kinds: &[&Kind]) -> Result<usize> {
    part.entries("a part, such as `{ type: led, anode: D13 }`")?;
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
    let Some(node) = part.get("type") else {
        return Err(part
            .error("a part needs `type`")
            .help(format!("add one of: {}", names.join(", "))));
    };
    let name = node.text("a type of part")?;
    let found = names
        .iter()
        .position(|known| known.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        node.error(format!("there is no type of part `{name}`"))
            .suggest(name, names)
    })
}
