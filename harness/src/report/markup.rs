//! Escapes text for XML and HTML.

use avrig_config::text::printable;

/// Escapes markup, and replaces the characters that XML does not allow.
pub(super) fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
