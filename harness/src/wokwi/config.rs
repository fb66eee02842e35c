//! Reads `wokwi.toml`, which names the firmware.

use std::path::Path;
use std::sync::Arc;

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::yaml::{self, Node};
use avrig_parts::wokwi::check_version;
use toml::de::{DeTable, DeValue};

use crate::build::{self, Firmware};

/// Returns the firmware of the Wokwi project in `folder`.
///
/// A project downloaded from Wokwi's site has no `wokwi.toml`, so its sketch is taken.
pub(crate) fn firmware(folder: &Path) -> Result<Option<Firmware>> {
    let path = folder.join("wokwi.toml");
    Dependency::Path(path.clone()).note();
    if !path.exists() {
        return Ok(build::sketch_in(folder).map(|sketch| Firmware::at(&sketch)));
    }
    let source = yaml::read_source(&path, "Wokwi's settings")?;
    let place = |range| {
        Some(Place {
            source: Arc::clone(&source),
            range,
        })
    };
    let root = DeTable::parse(&source.text).map_err(|error| {
        Diagnostic::new(format!("this is not valid TOML: {}", error.message()))
            .at(place(error.span().unwrap_or_default()).as_ref())
            .help("put paths in single quotes, where a backslash has no meaning")
    })?;
    let setting = |key: &str| -> Option<Node> {
        let value = root.get_ref().get("wokwi")?.get_ref().get(key)?;
        let text = match value.get_ref() {
            DeValue::String(text) => text,
            _ => &source.text[value.span()],
        };
        Some(Node {
            place: place(value.span()),
            ..Node::of_text(text)
        })
    };
    if let Some(version) = setting("version") {
        check_version(&version)?;
    }
    let firmware = setting("firmware").ok_or_else(|| {
        Diagnostic::new("this names no firmware")
            .at(place(0..0).as_ref())
            .help("add `firmware = 'build/sketch.ino.hex'` under `[wokwi]`")
    })?;
    Firmware::from_wokwi(&firmware, setting("elf").as_ref()).map(Some)
}
