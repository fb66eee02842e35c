//! Reads a rig's `parts`: checks each name and type, and calls the reader of that type.

use std::collections::HashMap;
use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::ValueType;
use avrig_config::yaml::{Entry, Fields, Node};
use avrig_sim::{Instant, Pin, PinSet};

use super::fault::FAULT;
use super::kind::{LABEL, Read};
use super::names::Label;
use super::wiring::rail;
use super::{Fault, Kind, Parts, Wiring};
use crate::history::Moment;
use crate::nets::{Nets, Terminal};
use crate::target::Target;

/// The names that `expect` gives a meaning of their own, which no part may have.
const RESERVED_NAMES: [&str; 2] = ["serial", "reset"];

/// The limit on a rig's parts, pixels and keys included.
const MAX_PARTS: usize = 10_000;
const MAX_LABEL_CHARACTERS: usize = 60;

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
        let (what, keys): (_, Vec<&str>) = match kind.is_file {
            true => (
                format!("`{name}`"),
                value
                    .entries("")?
                    .iter()
                    .map(|entry| &*entry.name)
                    .collect(),
            ),
            false => (
                format!("a part of type {}", kind.name),
                ["type"]
                    .into_iter()
                    .chain(kind.all_keys().map(|key| key.name))
                    .collect(),
            ),
        };
        let fields = value.fields(&what, &keys)?;
        let caption = fields
            .read(LABEL.name, |node| {
                node.prose("a label", MAX_LABEL_CHARACTERS, 1)
            })?
            .map(Arc::from);
        nets.set_owner(self.len());
        let mut wiring = Wiring {
            target,
            nets,
            parts: self,
            name,
            junctions,
            watched: Vec::new(),
            faults: if kind.is_module {
                vec![Fault::NONE, Fault::UNPLUGGED]
            } else {
                Vec::new()
            },
            legs: named_legs(kind, &fields, target),
            members: Vec::new(),
            address: None,
        };
        let part = match kind.read {
            Read::Part(read) => read(&fields, &mut wiring)?,
            Read::Alias(read) => {
                let index = read(&fields, &mut wiring)?;
                self.rename(index, name, caption);
                return Ok(());
            }
        };
        let Wiring {
            watched,
            faults,
            legs,
            members,
            address,
            ..
        } = wiring;
        let fault = fields.read(FAULT.name, |node| {
            Ok(faults[Fault::read(node, name, &faults)?])
        })?;
        if self.all_names().of_pins.is_empty() {
            self.names_mut().of_pins = PinSet::ALL.map(|pin| target.name_of(pin)).collect();
        }
        let (index, mut label) = (self.len(), Label::new(Arc::clone(name), kind.name, legs));
        (label.faults, label.caption) = (faults, caption);
        self.add(label, part, &watched);
        if let Some(address) = address.filter(|_| fault != Some(Fault::UNPLUGGED)) {
            self.claim_address(index, address, key);
        }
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
        if let Some(fault) = fault.filter(|&fault| fault != Fault::NONE) {
            let moment = Moment {
                now: Instant::ZERO,
                keep_from: Instant::ZERO,
            };
            self.set_fault(index, fault, nets, moment);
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
    let taken = if target.is_port_pin(name) {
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
    let named = kinds.iter().filter(|kind| !kind.is_file);
    let names: Vec<&str> = named.map(|kind| kind.name).collect();
    let Some(node) = part.get("type") else {
        return Err(part
            .error("a part needs `type`")
            .help(format!("add one of: {}", names.join(", "))));
    };
    let name = node.text("a type of part")?;
    let found = kinds.iter().position(|kind| match kind.is_file {
        true => is_description(name),
        false => kind.name.eq_ignore_ascii_case(name),
    });
    found.ok_or_else(|| {
        let error = node.error(format!("there is no type of part `{name}`"));
        match name.contains(['.', '/', '\\']) {
            true => error.help("the name of a file that describes a part must end in `.part.yaml`"),
            false => error.suggest(name, names),
        }
    })
}

/// Returns whether a file is named as a part's description is.
pub fn is_description(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".part.yaml") || name.ends_with(".part.yml")
}
