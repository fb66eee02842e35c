//! Reads a file that a person wrote as text, and refuses what is in the wrong encoding.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Source};
use crate::files;
use crate::text::{decode, display_path};

const MAX_FILE_BYTES: u64 = files::MEBIBYTE;

/// Reads a text file of any format, with its line ends made `\n`.
///
/// `what` names the file's role in a message, as in "the rig".
pub fn read_source(path: &Path, what: &str) -> Result<Arc<Source>> {
    let bytes = files::read(path, what, MAX_FILE_BYTES)?;
    let (text, is_malformed) = decode(&bytes);
    let refuse = || {
        Diagnostic::new(format!(
            "{} is not UTF-8 or UTF-16 text",
            display_path(path)
        ))
        .help("save it as UTF-8")
    };
    // C1 controls come from a wrong conversion, and an error that quoted the line would pass them
    // to the terminal.
    let is_misencoded = |letter| match is_malformed {
        true => letter == char::REPLACEMENT_CHARACTER,
        false => matches!(letter, '\u{80}'..='\u{9F}'),
    };
    if let Some(index) = text.lines().position(|line| line.contains(is_misencoded)) {
        let line = index + 1;
        return Err(refuse().note(format!("line {line} has a character in another encoding")));
    }
    // The parser would take a zero byte for the end, and pass over the rest in silence.
    if text.contains('\0') {
        return Err(refuse());
    }
    // Some editors add a second byte-order mark, and old tools end a text file with Ctrl-Z.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\x1a');
    Ok(Arc::new(Source::new(
        path.to_owned(),
        text.replace("\r\n", "\n").replace('\r', "\n"),
    )))
}
