//! Keeps the latest text of one port for the page: what the firmware sent, and what was sent to it.

use std::collections::VecDeque;
use std::sync::Arc;

use avrig_config::text::printable;

use crate::page::live::{Piece, Speaker};

const MAX_BYTES: usize = 16 * 1024;
const MAX_PIECES: usize = 1000;

/// The latest text of a port, in pieces that are never changed. It is cheap to clone.
#[derive(Clone, Default)]
pub(super) struct Transcript {
    pieces: Arc<VecDeque<Arc<Piece>>>,
    bytes: usize,
    /// The first bytes of a character whose last has not arrived yet.
    unfinished: Vec<u8>,
}

impl Transcript {
    /// Returns whether it has no text.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Appends bytes from the firmware, which may end within a character of UTF-8.
    pub fn receive(&mut self, bytes: impl Iterator<Item = u8>) {
        let mut bytes: Vec<u8> = self.unfinished.drain(..).chain(bytes).collect();
        let tail = bytes
            .utf8_chunks()
            .last()
            .map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.unfinished = bytes.split_off(bytes.len() - tail.len());
        }
        self.push(Speaker::Firmware, &bytes);
    }

    /// Appends text. Control characters and bytes that are not UTF-8 are shown as escapes.
    pub fn push(&mut self, speaker: Speaker, bytes: &[u8]) {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            let valid = chunk.valid().replace('\r', "");
            text += &valid
                .split('\n')
                .map(printable)
                .collect::<Vec<_>>()
                .join("\n");
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        if text.is_empty() {
            return;
        }
        let pieces = Arc::make_mut(&mut self.pieces);
        while self.bytes > MAX_BYTES || pieces.len() >= MAX_PIECES {
            self.bytes -= pieces.pop_front().map_or(0, |oldest| oldest.text.len());
        }
        self.bytes += text.len();
        pieces.push_back(Arc::new(Piece { speaker, text }));
    }

    /// Returns whether a page that shows `shown` must clear it, and the pieces that it must then add.
    pub fn since(&self, shown: Option<&Self>) -> (bool, Vec<&Piece>) {
        let known = shown.and_then(|shown| match shown.pieces.back() {
            None => Some(0),
            Some(last) => Some(self.pieces.iter().rposition(|own| Arc::ptr_eq(own, last))? + 1),
        });
        let new = self.pieces.range(known.unwrap_or(0)..);
        (known.is_none(), new.map(|piece| &**piece).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(pieces: &[&Piece]) -> String {
        pieces.iter().map(|piece| &*piece.text).collect()
    }

    #[test]
    fn a_character_may_be_split_anywhere() {
        let bytes = ["21 °C €🙂\r\n".as_bytes(), b"\xFF\xC2!"].concat();
        for size in 1..=bytes.len() {
            let mut transcript = Transcript::default();
            bytes
                .chunks(size)
                .for_each(|chunk| transcript.receive(chunk.iter().copied()));
            assert_eq!(text(&transcript.since(None).1), "21 °C €🙂\n\\xff\\xc2!");
        }
    }

    #[test]
    fn a_page_gets_what_is_new_or_else_all() {
        let mut early = Transcript::default();
        early.push(Speaker::Firmware, b"a");
        let mut late = early.clone();
        late.push(Speaker::Person, b"b");
        let (clears, pieces) = late.since(Some(&early));
        assert_eq!((clears, &*text(&pieces)), (false, "b"));
        let (clears, pieces) = early.since(Some(&late));
        assert_eq!((clears, &*text(&pieces)), (true, "a"));
    }
}
