//! Makes names, paths and serial output safe and short to show.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// Returns whether this is a control character, or one that changes the direction of the text after
/// it.
fn is_control_or_bidi(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Escapes control characters, which could otherwise command a terminal or break a report.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if is_control_or_bidi(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Formats bytes as a double-quoted string, with escapes for all that is not printable text.
pub fn quoted(bytes: &[u8]) -> String {
    let mut shown = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => shown.extend(character.escape_default()),
                '\0'..' ' | '\x7f' => shown += &format!("\\x{:02x}", character as u8),
                _ if is_control_or_bidi(character) => shown.extend(character.escape_default()),
                _ => shown.push(character),
            }
        }
        shown.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    shown + "\""
}

/// Formats a path for a message, with `..` folded away. A path below the working directory is shown
/// relative to it.
pub fn display_path(path: &Path) -> String {
    let mut folded = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if folded.file_name().is_some() => _ = folded.pop(),
            _ => folded.push(component),
        }
    }
    let here = std::env::current_dir().unwrap_or_default();
    let relative = folded.strip_prefix(here).unwrap_or(&folded);
    match relative.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text => printable(&text),
    }
}

/// Removes colours and other ANSI escape sequences from text.
pub fn strip_ansi(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// Formats a count with its noun, as in "1 scenario" or "2 scenarios".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Decodes UTF-8 or UTF-16, and says whether any bytes had to be replaced with U+FFFD.
///
/// A byte-order mark decides. Without one, YAML 1.2 takes a zero among the first two bytes to
/// mean UTF-16.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let unmarked = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_malformed) = unmarked.decode(bytes);
    (text, is_malformed)
}

/// Formats a number with commas between the thousands, as in `255,168`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
