//! Reads a column of a CSV file, as logic analysers, oscilloscopes and spreadsheets save them.

mod cell;
mod columns;

use ::csv::{Reader, ReaderBuilder, StringRecord};
use avrig_config::diagnostic::{Diagnostic, Result};

use self::cell::Cells;
use self::columns::{Columns, Times};
use super::{Samples, Selection};

/// The delimiters, in the order in which they are tried. A comma is last, since it may mark decimals.
const DELIMITERS: [u8; 3] = *b"\t;,";
/// The number of rows, and of bytes, within which the samples must begin.
const MAX_HEAD_ROWS: usize = 1000;
const MAX_HEAD_BYTES: usize = 1 << 20;

/// The rows of a file up to and with its first row of samples.
struct Head {
    delimiter: u8,
    rows: Vec<StringRecord>,
    /// The first column that holds samples or times.
    first_column: usize,
}

fn rows(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Returns whether a row has at least so many values from `column` on, the first of them in that column.
fn has_samples(row: &StringRecord, column: usize, count: usize) -> bool {
    let values = row.iter().skip(column).filter(|cell| cell::is_value(cell));
    row.get(column).is_some_and(cell::is_value) && values.count() >= count
}

impl Head {
    /// Finds the first row with so many values, if the file is split at `delimiter`.
    fn find(text: &str, delimiter: u8, count: usize) -> Option<Self> {
        let mut head = Vec::new();
        let text = &text[..text.floor_char_boundary(MAX_HEAD_BYTES)];
        for row in rows(text, delimiter).records().take(MAX_HEAD_ROWS) {
            let row = row.ok()?;
            let first = row.iter().position(|cell| !cell.trim().is_empty());
            let first_column = first.filter(|&first| has_samples(&row, first, count));
            head.push(row);
            let Some(first_column) = first_column else {
                continue;
            };
            // Older Tektronix oscilloscopes write their settings to the left of the first samples.
            while let [.., earlier, _] = &head[..]
                && has_samples(earlier, first_column, count)
            {
                head.pop();
            }
            return Some(Self {
                delimiter,
                rows: head,
                first_column,
            });
        }
        None
    }
}

pub(super) fn read(text: &str, selection: &Selection, samples: &mut Samples) -> Result<()> {
    let table = |&delimiter: &u8| Head::find(text, delimiter, 2);
    let head = DELIMITERS.iter().find_map(table);
    let Some(head) = head.or_else(|| Head::find(text, b',', 1)) else {
        return Err(
            Diagnostic::new("it is no VCD, and has no row of numbers near its start").help(
                "a CSV file needs rows such as `0.25,1`: a time, as a number or as in `2024-01-31 12:00:00.25`, and then values",
            ),
        );
    };
    let Columns { times, channels } = Columns::of(&head, text, selection.rate)?;
    let names: Vec<String> = channels.iter().map(|column| column.name.clone()).collect();
    let channel = &channels[selection.choose(&names)?];

    let mut cells = Cells::new(head.delimiter, &channel.unit);
    let (mut reader, mut row) = (rows(text, head.delimiter), StringRecord::new());
    let (mut skipped, mut count) = (1, 0.0);
    while (reader.read_record(&mut row)).map_err(|error| Diagnostic::new(error.to_string()))? {
        if skipped < head.rows.len() {
            skipped += 1;
            continue;
        }
        if row.as_slice().trim().is_empty() || is_comment(&row[0]) {
            continue;
        }
        let mut take = || {
            let cell = |index| row.get(index).unwrap_or_default().trim();
            samples.advance(match times {
                Times::Column(index, unit) => cells.seconds(cell(index), unit)?,
                Times::Timestamps(index, origin) => cell::seconds_since(origin, cell(index))?,
                Times::Rate(rate) => count / rate,
            })?;
            // An oscilloscope leaves the cell empty where a channel has no sample.
            match cell(channel.index) {
                "" => Ok(()),
                text => samples.push(cells.value(text)?),
            }
        };
        take().map_err(|error| error.within(&format!("line {}", line_of(&row, text))))?;
        count += 1.0;
    }
    if let Times::Rate(rate) = times {
        samples.advance(count / rate)?;
    }
    (samples.recording.unit, samples.may_be_logic) = (cells.unit, true);
    Ok(())
}

/// Returns whether a row's first cell begins a comment. A spreadsheet's failed formula also begins with `#`.
fn is_comment(cell: &str) -> bool {
    const FAILED: [&str; 7] = [
        "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    ];
    cell.starts_with('#') && !FAILED.contains(&cell.trim())
}

/// Returns the line of a row, from 1. The reader's own count begins a row before the line ends ahead of it.
fn line_of(row: &StringRecord, text: &str) -> usize {
    let start = row
        .position()
        .map_or(0, |position| position.byte() as usize);
    let rest = text[start..].trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - rest.len()];
    before
        .matches('\n')
        .count()
        .max(before.matches('\r').count())
        + 1
}
