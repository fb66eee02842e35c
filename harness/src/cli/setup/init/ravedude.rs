//! Finds the board of a crate that is flashed with ravedude, as avr-hal's template sets up.

use std::path::Path;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_config::yaml;
use toml::{Table, Value};

/// Returns ravedude's name for the board: from `Ravedude.toml`, or else from the older form, an
/// argument of Cargo's runner.
pub(super) fn board(package: &Path) -> Result<Option<String>> {
    if let Some(settings) = nearest(package, &["Ravedude.toml"])? {
        let text = |section: &str, key: &str| settings.get(section)?.get(key)?.as_str();
        let name = text("general", "board").or_else(|| text("board", "inherit"));
        return Ok(name.map(str::to_owned));
    }
    let config = nearest(package, &[".cargo/config.toml", ".cargo/config"])?.unwrap_or_default();
    let targets = config.get("target").and_then(Value::as_table);
    let mut runners = targets
        .into_iter()
        .flat_map(Table::values)
        .filter_map(|target| target.get("runner"));
    Ok(runners.find_map(board_in_runner))
}

/// Returns the first argument of a ravedude command that is neither an option nor an option's value.
fn board_in_runner(runner: &Value) -> Option<String> {
    let words: Vec<&str> = match runner {
        Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
        other => other.as_str()?.split_whitespace().collect(),
    };
    let (program, arguments) = words.split_first()?;
    let is_name = |word: &&&str| word.starts_with(|letter: char| letter.is_ascii_lowercase());
    let name = arguments
        .iter()
        .find(is_name)
        .filter(|_| program.ends_with("ravedude"))?;
    Some((*name).to_owned())
}

/// Reads the nearest TOML file with one of these names, in or above a folder.
fn nearest(folder: &Path, names: &[&str]) -> Result<Option<Table>> {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let mut paths = folder
        .ancestors()
        .flat_map(|above| names.iter().map(move |name| above.join(name)));
    let Some(path) = paths.find(|path| path.is_file()) else {
        return Ok(None);
    };
    let source = yaml::read_source(&path, "the crate's settings")?;
    source
        .text
        .parse()
        .map(Some)
        .map_err(|error: toml::de::Error| {
            Diagnostic::new(format!("{} is not valid TOML", display_path(&path)))
                .note(error.to_string().trim_end())
        })
}
