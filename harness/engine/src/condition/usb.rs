//! Reads the subjects that the USB host offers, and says why one of them was silent.

use avrig_config::diagnostic::Result;
use avrig_config::text::quoted;
use avrig_config::units::show_instant;
use avrig_config::yaml::Node;
use avrig_sim::{Instant, UsbStream, is_key_name, spell_chord};

use super::pattern::Pattern;
use super::{Test, read_serial};
use crate::bench::Bench;
use crate::rig::Rig;

/// The subjects, each with its stream and what it is. A part of the same name hides one.
pub const SUBJECTS: [(&str, UsbStream, &str); 4] = [
    (
        UsbStream::Serial.name(),
        UsbStream::Serial,
        "What the USB serial port sends",
    ),
    (
        UsbStream::Keyboard.name(),
        UsbStream::Keyboard,
        "What the USB keyboard types",
    ),
    (
        UsbStream::Keys.name(),
        UsbStream::Keys,
        "A move of a key of the USB keyboard, as in `press shift`",
    ),
    (
        UsbStream::Mouse.name(),
        UsbStream::Mouse,
        "What the USB mouse does, as in `move 5 -3`",
    ),
];

const KEY_NAMES: &str = "a key goes by its character without shift, or by a name such as `esc`, `left`, `f1`, `page-up`, `ctrl`, `shift`, `alt` or `gui`";

/// Returns the stream that `name` stands for, if any, and its port.
pub(super) fn subject(name: &str, rig: &Rig) -> Option<(UsbStream, usize)> {
    let &(_, stream, _) = SUBJECTS.iter().find(|subject| subject.0 == name)?;
    let port = rig.target.device.usb_port(stream)?;
    (rig.parts.index_of(name).is_none()).then_some((stream, port.into()))
}

/// Reads what a stream is to bring. Text that it can never bring is refused, since `never` would pass.
pub(super) fn read(stream: UsbStream, port: usize, value: &Node) -> Result<Test> {
    if stream == UsbStream::Serial || value.is_map() {
        return Ok(match read_serial(port, value)? {
            Test::SerialText(_, regex) if stream == UsbStream::Keyboard => {
                Test::SerialText(port, regex.ignoring(UsbStream::NAME_BIT))
            }
            test => test,
        });
    }
    let text = value.text("text")?;
    if stream == UsbStream::Keyboard {
        let keys = Pattern::of_bytes(&read_typed(text, value)?, value)?;
        return Ok(Test::SerialText(port, keys));
    }
    check_event(stream, text, value)?;
    let line = Pattern::literal(&Node::of_text(&format!("{text}\n")))?;
    Ok(Test::SerialText(port, line))
}

/// Returns text as the keyboard's stream has it, where the names of keys are marked.
fn read_typed(text: &str, node: &Node) -> Result<Vec<u8>> {
    if let Some(character) = text
        .chars()
        .find(|it| !matches!(it, ' '..='~' | '\n' | '\t'))
    {
        let character = quoted(character.to_string().as_bytes());
        let error = node.error(format!("no key of a US keyboard types {character}"));
        return Err(error.help(r#"Enter types "\n"; other keys are spelt as in `<backspace>`"#));
    }
    let mut bytes = text.as_bytes().to_vec();
    let bracketed = text.match_indices('<').filter_map(|(start, _)| {
        let (names, _) = text[start + 1..].split('<').next()?.split_once('>')?;
        Some((start, names))
    });
    for (start, names) in bracketed.filter(|(_, names)| names.len() > 1 && !names.contains(' ')) {
        let error = || node.error(format!("no keys are spelt `<{names}>`"));
        match spell_chord(names) {
            Some(spelt) if spelt == format!("<{names}>") => {
                for byte in &mut bytes[start..][..spelt.len()] {
                    *byte |= UsbStream::NAME_BIT;
                }
            }
            Some(spelt) => return Err(error().help(format!("write {}", quoted(spelt.as_bytes())))),
            None => {
                let help = "to expect these very characters, use `{ regex: ... }`";
                return Err(error().note(KEY_NAMES).help(help));
            }
        }
    }
    Ok(bytes)
}

fn check_event(stream: UsbStream, text: &str, node: &Node) -> Result<()> {
    let is_number = |word: &str| word.parse::<i64>().is_ok_and(|it| it.to_string() == word);
    let is_event = match (stream, &text.split(' ').collect::<Vec<_>>()[..]) {
        (UsbStream::Keys, ["press" | "release", key]) => is_key_name(key),
        (UsbStream::Keys, _) => false,
        (
            _,
            [
                "press" | "release",
                "left" | "right" | "middle" | "back" | "forward",
            ],
        ) => true,
        (_, ["move", "0", "0"] | ["scroll", "0"]) => false,
        (_, ["move", "to", x, y] | ["move", x, y]) => is_number(x) && is_number(y),
        (_, ["scroll", steps]) => is_number(steps),
        _ => false,
    };
    match stream {
        _ if is_event => Ok(()),
        UsbStream::Keys => Err(node
            .error("this is no move of a key")
            .note(KEY_NAMES)
            .help("write `press` or `release` and one key, as in `press right-shift`")),
        _ => Err(node.error("this is nothing that a mouse does").help(
            "write one of `move 5 -3`, `move to 100 200`, `scroll -1`, `press left` and `release left`",
        )),
    }
}

/// Takes the marks off the names of keys, if this is the keyboard's text. Returns a note if what is left
/// could be misread.
pub(super) fn unmark(text: &mut [u8], port: usize, bench: &Bench) -> Option<&'static str> {
    let keyboard = bench.rig.target.device.usb_port(UsbStream::Keyboard)?;
    if port != usize::from(keyboard) {
        return None;
    }
    let has_brackets = text.contains(&b'<') && text.contains(&b'>');
    text.iter_mut()
        .for_each(|byte| *byte &= !UsbStream::NAME_BIT);
    has_brackets.then_some(
        "`<` and `>` were typed as characters there, and those do not match the name of a key",
    )
}

/// Returns why text may be missing from a port at `at`, if it is one of USB. Only text after `only_after` counted.
pub(super) fn explain_silence(
    port: usize,
    bench: &Bench,
    at: Instant,
    only_after: Option<Instant>,
) -> Option<String> {
    let status = bench.usb_status(port)?;
    if let Some(obstacle) = status.obstacle {
        return Some(obstacle.to_owned());
    }
    // Only text from the very start can have been dropped.
    let opened_at = status.opened_at?;
    let mut ports =
        (UsbStream::ALL.into_iter()).filter_map(|stream| bench.rig.target.device.usb_port(stream));
    let is_at_start = bench.serial[port]
        .get(0)
        .is_none_or(|(first, _)| first > at)
        && ports.all(|port| bench.serial[usize::from(port)].first_unread() == 0)
        && only_after.is_none_or(|after| after < opened_at);
    is_at_start.then(|| {
        format!(
            "the USB host began to listen at {}, and Arduino drops what a sketch prints or types before that; `while (!Serial);` waits for it",
            show_instant(opened_at, bench.clock())
        )
    })
}
