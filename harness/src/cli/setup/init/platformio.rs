//! Asks PlatformIO how a project is configured. Its file has inheritance, variables and further files,
//! which only PlatformIO reads rightly.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_parts::target::ToolNames;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::detect::{Detected, clock_in};
use super::scalar;
use crate::build::{self, Firmware};

/// Where the editors' extensions install the program, below the home folder and off the `PATH`.
const EDITORS_PROGRAM: &str = ".platformio/penv/bin/pio";

/// The sections of the configuration, in the file's order and with every value worked out.
type Configuration = Vec<(String, Vec<(String, Value)>)>;

/// The options of one section, with a list's items on a line each.
type Section = HashMap<String, String>;

/// The installed program, with the words that start it in a rig's `build`.
struct Program {
    path: PathBuf,
    command: String,
}

impl Program {
    fn find() -> Result<Self> {
        let named = ["pio", "platformio"]
            .into_iter()
            .find_map(|name| Some((build::on_path(name)?, name.to_owned())));
        let of_editor = || {
            Some((
                std::env::home_dir()?.join(EDITORS_PROGRAM),
                format!("~/{EDITORS_PROGRAM}"),
            ))
        };
        let found = named.or_else(of_editor).filter(|found| found.0.is_file());
        found.map(|(path, command)| Self { path, command }).ok_or_else(|| {
            Diagnostic::new("this is a PlatformIO project, and `pio` is not on the PATH")
                .help("install it with `pipx install platformio`, or name a built image with --firmware")
        })
    }

    fn ask<T: DeserializeOwned>(&self, question: &[&str]) -> Result<T> {
        let answer = build::ask(&self.path, &[question, &["--json-output"]].concat())?;
        // Warnings can come first.
        serde_json::from_str(answer.lines().last().unwrap_or_default()).map_err(|error| {
            Diagnostic::new(format!(
                "cannot read the answer to `pio {}`: {error}",
                question.join(" ")
            ))
            .help("upgrade PlatformIO, or name a built image with --firmware")
        })
    }
}

/// Describes the first environment for an AVR board, preferring those of `default_envs`.
pub(super) fn detect() -> Result<Detected> {
    let program = Program::find()?;
    let configuration: Configuration = program.ask(&["project", "config"])?;
    let general = section(&configuration, "platformio");
    let defaults = general
        .get("default_envs")
        .into_iter()
        .flat_map(|names| names.lines());
    let all = configuration
        .iter()
        .filter_map(|section| section.0.strip_prefix("env:"));
    let (name, options) = (defaults.chain(all))
        .map(|name| (name, section(&configuration, &format!("env:{name}"))))
        .find(|(_, options)| is_for_avr(options))
        .ok_or_else(|| {
            Diagnostic::new("platformio.ini has no environment for an AVR board")
                .help("add one with `platform = atmelavr`, or name the firmware with --firmware")
        })?;
    // The name goes into a shell command.
    if !name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    {
        return Err(Diagnostic::new(format!(
            "PlatformIO cannot build an environment named `{name}`"
        ))
        .help("use only letters, digits, `-` and `_`"));
    }
    let command = format!("{} run -e {name}", program.command);
    let option = |key: &str| options.get(key).map(String::as_str);
    let id = option("board").unwrap_or_default();
    let board = ToolNames::board_of_platformio(id).filter(|_| option("board_build.mcu").is_none());
    let mut hertz = option("board_build.f_cpu")
        .and_then(|value| clock_in(&format!("f_cpu={value}")))
        .or_else(|| clock_in(option("build_flags")?));
    if board.is_none() && hertz.is_none() {
        // The first build installs the platform, and with it the boards' descriptions.
        Firmware::run_command(&command)?;
        let boards: Vec<Value> = program.ask(&["boards", "--installed"])?;
        let described = boards.iter().find(|board| board["id"] == id);
        hertz = described.and_then(|board| board["fcpu"].as_u64()?.try_into().ok());
    }
    let path = display_path(&build_folder(&general).join(name).join("firmware.elf"));
    Ok(Detected {
        firmware: format!("{{ path: {}, build: {} }}", scalar(&path), scalar(&command)),
        board,
        hertz,
        ..Detected::default()
    })
}

fn section(configuration: &Configuration, name: &str) -> Section {
    let text = |value: &Value| match value {
        Value::Array(items) => Vec::from_iter(items.iter().filter_map(Value::as_str)).join("\n"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let sections = configuration.iter().filter(|section| section.0 == name);
    sections
        .flat_map(|section| &section.1)
        .map(|(key, value)| (key.clone(), text(value)))
        .collect()
}

fn is_for_avr(options: &Section) -> bool {
    let board = options
        .get("board")
        .and_then(|id| ToolNames::board_of_platformio(id));
    board.is_some()
        || options
            .get("platform")
            .is_some_and(|name| name.contains("atmelavr"))
}

/// Returns the folder that holds each environment's build. PlatformIO lists no option that is left
/// at its default, nor its variables for a section that the file lacks.
fn build_folder(general: &Section) -> PathBuf {
    let folder = |option: &str| {
        let variable = || std::env::var(format!("PLATFORMIO_{}", option.to_uppercase())).ok();
        general
            .get(option)
            .cloned()
            .or_else(variable)
            .map(PathBuf::from)
    };
    let workspace = || folder("workspace_dir").unwrap_or_else(|| Path::new(".pio").to_owned());
    folder("build_dir").unwrap_or_else(|| workspace().join("build"))
}
