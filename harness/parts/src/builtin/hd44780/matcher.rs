//! Reads and judges what `expect` asks of a character display.

use avrig_config::diagnostic::Result;
use avrig_config::text::counted;
use avrig_config::yaml::{Node, Value};
use avrig_sim::Instant;

use super::controller::character;
use super::{DisplayState, Lcd, Port};
use crate::history::Probe;
use crate::part::{Flicker, Matcher, PartId, View};

pub(super) const EXPECT_KEYS: &[&str] = &["shows", "at", "backlight"];

#[derive(Clone)]
struct LcdMatcher {
    part: PartId<Lcd>,
    expected: Vec<Expected>,
}

#[derive(Clone)]
enum Expected {
    IsOn(bool),
    Backlight(bool),
    /// Text that appears anywhere within one row.
    Contains(String),
    At {
        column: usize,
        row: usize,
        text: String,
    },
    /// The text of every row, without its trailing blanks.
    Rows(Vec<String>),
}

pub(super) fn read(id: PartId<Lcd>, lcd: &Lcd, value: &Node) -> Result<Box<dyn Matcher>> {
    Ok(Box::new(LcdMatcher {
        part: id,
        expected: read_expected(lcd, value)?,
    }))
}

fn read_expected(lcd: &Lcd, value: &Node) -> Result<Vec<Expected>> {
    if !value.is_map() {
        return Ok(vec![
            match value.text("").map(str::to_lowercase).as_deref() {
                Ok("on") => Expected::IsOn(true),
                Ok("off") => Expected::IsOn(false),
                Ok("blank") => Expected::Rows(vec![String::new(); lcd.rows]),
                _ => read_shown(lcd, value)?,
            },
        ]);
    }
    let fields = value.fields("a display's state", EXPECT_KEYS)?;
    let mut expected = Vec::new();
    match (fields.get("shows"), fields.get("at")) {
        (Some(shows), None) => expected.push(read_shown(lcd, shows)?),
        (_, Some(at)) => expected.push(read_text_at(lcd, fields.require("shows")?, at)?),
        (None, None) => {}
    }
    if let Some(node) = fields.get("backlight") {
        if let Port::Pins(_) = lcd.port {
            return Err(node
                .error("on pins, the backlight is no part of the display")
                .help("add it to the rig as an `led`"));
        }
        expected.push(Expected::Backlight(
            node.choice("a state of a backlight", &[("on", true), ("off", false)])?,
        ));
    }
    match expected.is_empty() {
        true => Err(value
            .error("this checks nothing")
            .help("add `shows` or `backlight`")),
        false => Ok(expected),
    }
}

fn read_shown(lcd: &Lcd, node: &Node) -> Result<Expected> {
    let lines: Vec<&str> = match &node.value {
        Value::List(_) => node
            .one_or_more("row")?
            .iter()
            .map(|row| row.text("a row"))
            .collect::<Result<_>>()?,
        _ => match node.text("text")? {
            text if text.contains('\n') => text.lines().collect(),
            text if text.trim().is_empty() => {
                return Err(node
                    .error("almost any display shows a blank somewhere")
                    .help("write `blank` for one that shows nothing"));
            }
            text => return check_text(text, lcd.columns, node).map(Expected::Contains),
        },
    };
    if lines.len() > lcd.rows {
        return Err(node
            .error(format!(
                "this display has only {}",
                counted(lcd.rows, "row")
            ))
            .help("check `rows` in the rig"));
    }
    let row = |row| {
        check_text(
            lines.get(row).map_or("", |line: &&str| line.trim_end()),
            lcd.columns,
            node,
        )
    };
    (0..lcd.rows)
        .map(row)
        .collect::<Result<_>>()
        .map(Expected::Rows)
}

fn read_text_at(lcd: &Lcd, shows: &Node, at: &Node) -> Result<Expected> {
    let [column, row] = at.list("two numbers")? else {
        return Err(at
            .error("this needs two numbers")
            .help("write `[column, row]`, both from 0"));
    };
    let column = column.whole_number("a column", 0..=lcd.columns as u64 - 1)? as usize;
    let row = row.whole_number("a row", 0..=lcd.rows as u64 - 1)? as usize;
    match check_text(shows.text("text")?, lcd.columns - column, shows)? {
        text if text.is_empty() => Err(shows
            .error("this checks nothing")
            .help("give at least one character")),
        text => Ok(Expected::At { column, row, text }),
    }
}

/// Refuses text that is longer than `room`, or has a character that the display lacks. Such text
/// would make a `never` that cannot fail.
fn check_text(text: &str, room: usize, node: &Node) -> Result<String> {
    if text.chars().count() > room {
        return Err(node
            .error(format!(
                "this is longer than the {} that there is room for",
                counted(room, "character")
            ))
            .help("to check several rows, write a list"));
    }
    match text
        .chars()
        .find(|&letter| (0..=u8::MAX).all(|code| character(code) != letter))
    {
        Some(letter) => Err(node
            .error(format!("this display has no character `{letter}`"))
            .help("the firmware's own glyphs are written ₀ to ₇")),
        None => Ok(text.to_owned()),
    }
}

impl Expected {
    fn holds(&self, state: &DisplayState) -> bool {
        match self {
            Self::IsOn(on) => state.is_on == *on,
            Self::Backlight(on) => state.has_backlight == *on,
            Self::Contains(text) => state.rows.iter().any(|row| row.contains(text)),
            Self::At { column, row, text } => state.rows[*row]
                .chars()
                .skip(*column)
                .zip(text.chars())
                .all(|(a, b)| a == b),
            Self::Rows(rows) => state.rows.iter().map(|row| row.trim_end()).eq(rows),
        }
    }
}

impl Matcher for LcdMatcher {
    fn probe(&self, view: View<'_>, at: Instant) -> Probe {
        let history = &view.parts.get(self.part).history;
        history.probe(view.unknown_from(), at, |state| {
            self.expected.iter().all(|expected| expected.holds(state))
        })
    }

    fn probe_settled(&self, view: View<'_>, at: Instant, flicker: Flicker) -> Probe {
        let (lcd, probe) = (view.parts.get(self.part), |at| self.probe(view, at));
        let is_blank = lcd
            .history
            .value_at(at)
            .rows
            .iter()
            .all(|row| row.trim().is_empty());
        match is_blank && flicker == Flicker::Ignored {
            true => Probe::lasting(at, lcd.redraws.pause, view.unknown_from(), probe),
            false => lcd.redraws.probe_settled(view.unknown_from(), at, probe),
        }
    }

    fn observed(&self, view: View<'_>, at: Instant) -> String {
        let lcd = view.parts.get(self.part);
        let state = lcd.history.value_at(at);
        let light = match self
            .expected
            .iter()
            .any(|expected| matches!(expected, Expected::Backlight(_)))
        {
            true if state.has_backlight => ", with its backlight on",
            true => ", with its backlight off",
            false => "",
        };
        match &lcd.port {
            _ if state.is_on => format!("showing this{light}:\n{}", state.picture().trim_end()),
            Port::Backpack(backpack) => format!("off{light}{}", backpack.slave.diagnosis()),
            Port::Pins(_) => "off".to_owned(),
        }
    }
}
