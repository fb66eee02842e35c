//! A matrix keypad: a button from each row to each column. It has no diodes, so three keys can
//! make a ghost of a fourth.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::text::counted;
use avrig_config::yaml::{Fields, Node};
use avrig_sim::Instant;

use super::Button;
use super::button::{self, BOUNCE, GAP, HOLD};
use crate::drawing::{KeyCap, Widget};
use crate::part::{Kind, Part, PartId, Parts, Wiring};
use crate::wokwi::{At, Builder, DiagramPart, Model};

pub(super) const KIND: Kind = Kind::new(
    "keypad",
    "A matrix keypad, whose keys are buttons named NAME.KEY",
    &[
        Key::required("rows", ValueType::Terminals, "From the top"),
        Key::required("columns", ValueType::Terminals, "From the left"),
        Key::optional(
            "keys",
            ValueType::List,
            "For each row a character a key, or a list of names; a telephone's by default",
        ),
        HOLD,
        GAP,
        BOUNCE,
    ],
    read,
)
.with_wokwi(&[WOKWI]);

const TELEPHONE_KEYS: [&str; 4] = ["123A", "456B", "789C", "*0#D"];
const MAX_LINES: usize = 32;

#[derive(Clone)]
struct Keypad {
    /// The keys row by row, each with its label.
    keys: Arc<[(String, PartId<Button>)]>,
    width: usize,
}

fn read(fields: &Fields<'_>, wiring: &mut Wiring<'_>) -> Result<Box<dyn Part>> {
    let rows = wiring.distinct_terminals(fields.require("rows")?, 1..=MAX_LINES)?;
    let columns = wiring.distinct_terminals(fields.require("columns")?, 1..=MAX_LINES)?;
    if rows.iter().any(|row| columns.contains(row)) {
        return Err(fields
            .error("a row and a column are on the same pin")
            .help("give each its own"));
    }
    let labels = match fields.get("keys") {
        Some(node) => read_labels(node, rows.len(), columns.len())?,
        None if rows.len() == 4 && (3..=4).contains(&columns.len()) => TELEPHONE_KEYS
            .iter()
            .flat_map(|row| row.chars().take(columns.len()))
            .map(String::from)
            .collect(),
        None => {
            return Err(fields
                .error("only keypads of 4 by 3 and 4 by 4 have keys by default")
                .help("name them row by row, as in `keys: [ab, cd]`"));
        }
    };
    let mut keys = Vec::new();
    for (index, label) in labels.into_iter().enumerate() {
        let (row, column) = (rows[index / columns.len()], columns[index % columns.len()]);
        let key = Button::between(row, column, fields, wiring)?;
        let id = PartId::own(&key, wiring.index() + 1 + index);
        wiring.add_member(&label, &button::KIND, key);
        keys.push((label, id));
    }
    Ok(Box::new(Keypad {
        keys: keys.into(),
        width: columns.len(),
    }))
}

fn read_labels(node: &Node, height: usize, width: usize) -> Result<Vec<String>> {
    let wrong_size = |node: &Node| {
        node.error(format!(
            "this keypad has {} of {}",
            counted(height, "row"),
            counted(width, "key")
        ))
        .help("name a key for each column of each row")
    };
    let rows = node.list("rows of keys")?;
    if rows.len() != height {
        return Err(wrong_size(node));
    }
    let mut labels: Vec<String> = Vec::new();
    for row in rows {
        let names: Vec<String> = match row.text("") {
            Ok(text) => text
                .chars()
                .filter(|letter| !letter.is_whitespace())
                .map(String::from)
                .collect(),
            Err(_) => (row
                .list("keys")?
                .iter()
                .map(|key| key.text("a key").map(str::to_owned)))
            .collect::<Result<_>>()?,
        };
        if names.len() != width {
            return Err(wrong_size(row));
        }
        for name in names {
            if labels.contains(&name) || name.trim().is_empty() || name.contains(char::is_control) {
                return Err(row
                    .error(format!("`{name}` cannot name this key"))
                    .help("give each key a name of its own"));
            }
            labels.push(name);
        }
    }
    Ok(labels)
}

impl Part for Keypad {
    /// Draws the labels in rows, with each key that is down in brackets.
    fn picture(&self, parts: &Parts, at: Instant) -> Option<String> {
        let key = |(label, id): &(String, PartId<Button>)| match parts.get(*id).is_down_at(at) {
            true => format!("[{label}]"),
            false => format!(" {label} "),
        };
        let row = |row: &[_]| {
            row.iter()
                .map(key)
                .collect::<String>()
                .trim_end()
                .to_owned()
                + "\n"
        };
        Some(self.keys.chunks(self.width).map(row).collect())
    }

    fn is_output(&self) -> bool {
        false
    }

    fn draw(&self, parts: &Parts, _: Instant) -> Vec<Widget> {
        let key = |(label, id): &(String, PartId<Button>)| KeyCap {
            label: label.clone(),
            button: parts.name(id.index()).to_owned(),
        };
        let rows = self
            .keys
            .chunks(self.width)
            .map(|row| row.iter().map(key).collect());
        vec![Widget::Keys {
            rows: rows.collect(),
        }]
    }
}

const WOKWI: Model =
    Model::new(&["wokwi-membrane-keypad"], "R1-4 C1-4", from_wokwi).with_attributes("columns keys");

fn from_wokwi(part: &DiagramPart, rig: &mut Builder<'_>) -> Result<()> {
    let columns = part.integer_attribute("columns", "4", 3..=4)?;
    let mut keys = vec![
        ("rows", rig.signal_list(part, ["R1", "R2", "R3", "R4"])),
        (
            "columns",
            rig.signal_list(part, &["C1", "C2", "C3", "C4"][..columns]),
        ),
    ];
    if let Some(labels) = part.attribute("keys") {
        // There are four labels for each row, however many columns it has. A key with no label of
        // its own is named after its row and column.
        let (at, labels) = (At(labels), labels.list("labels")?);
        let names: Vec<String> = labels.iter().map(Node::summary).collect();
        let name = |row: usize, column: usize| match names.get(row * 4 + column) {
            Some(name)
                if !name.trim().is_empty()
                    && names.iter().filter(|other| *other == name).count() == 1 =>
            {
                at.text(name)
            }
            _ => at.text(format!("R{}C{}", row + 1, column + 1)),
        };
        keys.push((
            "keys",
            at.list((0..4).map(|row| at.list((0..columns).map(|column| name(row, column))))),
        ));
    }
    rig.add(part, "", "keypad", keys);
    Ok(())
}
