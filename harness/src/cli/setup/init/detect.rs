//! Finds out what kind of project the working directory holds.

use std::fs;
use std::path::{Path, PathBuf};

use avrig_config::dependencies::{files_in, lower_case_name};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::{decode, display_path};
use avrig_parts::target::ToolNames;
use avrig_sim::Image;

use super::{platformio, ravedude, scalar, target};
use crate::build::{self, Firmware, SketchProject};

/// What a project's files say about its firmware.
#[derive(Default)]
pub(super) struct Detected {
    /// The value of `firmware`, as YAML.
    pub firmware: String,
    /// Whether it is a sketch. That can be built for any board, so only its settings can tell which
    /// is meant.
    pub is_sketch: bool,
    pub board: Option<&'static str>,
    pub hertz: Option<u32>,
}

/// Finds the firmware in the working directory: that of PlatformIO, a sketch, a crate or a
/// Makefile, or else an image.
pub(super) fn project() -> Result<Detected> {
    if Path::new("platformio.ini").exists() {
        return platformio::detect();
    }
    if let Some(sketch) = build::sketch_in(Path::new(".")) {
        return named(&sketch);
    }
    let files = files_in(Path::new("."), true);
    let with_name = |wanted: fn(&str) -> bool| {
        let files = files
            .iter()
            .filter(move |file| wanted(&lower_case_name(file)));
        files.map(|file| folder_of(file))
    };
    let crates = with_name(|name| name == "cargo.toml").filter(|folder| is_for_avr(folder));
    let crates: Vec<PathBuf> = crates.map(|folder| folder.join("Cargo.toml")).collect();
    if let Some(own) = crates.iter().find(|manifest| folder_of(manifest) == ".") {
        return named(own);
    }
    if let Some(makefile) = ["GNUmakefile", "makefile", "Makefile"]
        .iter()
        .find_map(|name| fs::read(name).ok())
    {
        return make(&decode(&makefile).0);
    }
    let mut sources: Vec<PathBuf> = with_name(|name| name.ends_with(".ino"))
        .filter_map(build::sketch_in)
        .collect();
    sources.sort();
    sources.dedup();
    sources.extend(crates);
    let candidates = if sources.is_empty() {
        images()
    } else {
        sources
    };
    single_candidate(&candidates).and_then(named)
}

/// Describes the firmware at `path`, with the board that a sketch's or a crate's own settings name.
pub(super) fn named(path: &Path) -> Result<Detected> {
    let mut detected = Detected {
        firmware: scalar(&display_path(path)),
        ..Detected::default()
    };
    let folder = if path.is_dir() { path } else { folder_of(path) };
    let sketch = match path.is_dir() {
        true => build::sketch_in(path),
        false => (build::is_sketch(path) && path.exists()).then(|| path.to_owned()),
    };
    if let Some(main_file) = sketch {
        detected.is_sketch = true;
        follow_sketch_project(&main_file, &mut detected)?;
    } else if path.is_dir() || path.ends_with("Cargo.toml") {
        let name = ravedude::board(folder)?;
        detected.board = name.as_deref().and_then(ToolNames::board_of_ravedude);
    }
    Ok(detected)
}

/// Takes the chip and the clock of the board in a sketch's project file, as the builder reports them.
fn follow_sketch_project(main_file: &Path, detected: &mut Detected) -> Result<()> {
    let project = SketchProject::load(folder_of(main_file))?;
    let is_for_avr = |fqbn: &&str| fqbn.split(':').nth(1) == Some("avr");
    let default = project.fqbn().filter(is_for_avr).map(|fqbn| (fqbn, None));
    let mut others = (project.profiles.iter()).filter_map(|profile| {
        Some((
            profile.fqbn.as_deref().filter(is_for_avr)?,
            Some(&*profile.name),
        ))
    });
    let Some((fqbn, profile)) = default.or_else(|| others.next()) else {
        return Ok(());
    };
    let [chip, clock] = build::board_of(main_file, fqbn, profile)?;
    let board = ToolNames::board_of_fqbn(fqbn)
        .filter(|board| target(board).is_ok_and(|board| board.device.name() == chip));
    let named = target(board.unwrap_or_else(|| board_with(&chip))).map_err(|_| {
        Diagnostic::new(format!(
            "the board `{fqbn}` has an {chip}, which avrig cannot run"
        ))
        .help("name a built image for another chip with --firmware")
    })?;
    // A build finds the board by itself only where it is the target's own.
    let is_found = named
        .fqbn()
        .is_none_or(|own| build::fqbns_agree(own, fqbn, 3));
    let setting = profile.map(|name| ("profile", name));
    if let Some((key, value)) = setting.or((!is_found).then_some(("fqbn", fqbn))) {
        detected.firmware = format!(
            "{{ path: {}, {key}: {} }}",
            detected.firmware,
            scalar(value)
        );
    }
    (detected.board, detected.hertz) = (Some(named.name), clock_in(&format!("f_cpu={clock}")));
    Ok(())
}

/// Returns the commonest board with this chip, so that pins have Arduino's names, or else the chip.
pub(super) fn board_with(chip: &str) -> &str {
    match chip {
        "atmega328p" => "uno",
        "atmega2560" => "mega2560",
        "atmega32u4" => "leonardo",
        chip => chip,
    }
}

/// Returns the only candidate, or an error that says what to do about none or several.
fn single_candidate(candidates: &[PathBuf]) -> Result<&Path> {
    let names: Vec<String> = candidates
        .iter()
        .take(10)
        .map(|path| display_path(path))
        .collect();
    match candidates {
        [only] => Ok(only),
        [] => Err(Diagnostic::new("there is no firmware in this folder")
            .note("avrig looked for a sketch, a crate for AVR, platformio.ini, a Makefile, and .elf and .hex files")
            .help("run `avrig init` in your project's folder, or name the firmware with --firmware")),
        _ => Err(Diagnostic::new("there is more than one firmware in this folder")
            .note(names.join("\n"))
            .help("choose one with --firmware")),
    }
}

/// Returns whether a Cargo package is a program whose config mentions AVR.
fn is_for_avr(package: &Path) -> bool {
    let config = package.ancestors().find_map(|folder| {
        let read = |name| fs::read_to_string(folder.join(name)).ok();
        read(".cargo/config.toml").or_else(|| read(".cargo/config"))
    });
    let is_program = ["src/main.rs", "src/bin"]
        .iter()
        .any(|name| package.join(name).exists());
    is_program && config.is_some_and(|config| config.contains("avr"))
}

/// Lists the ELF files for AVR below the working directory, or the HEX files if there is none.
fn images() -> Vec<PathBuf> {
    let files = files_in(Path::new("."), true);
    let ending = |extension| {
        files
            .iter()
            .filter(move |file| lower_case_name(file).ends_with(extension))
    };
    let is_avr = |file: &&PathBuf| {
        build::read_firmware(file).is_ok_and(|file| Image::built_for(&file).is_some())
    };
    let programs: Vec<PathBuf> = ending(".elf").filter(is_avr).cloned().collect();
    match programs.is_empty() {
        true => ending(".hex")
            .filter(|file| !lower_case_name(file).contains("bootloader"))
            .cloned()
            .collect(),
        false => programs,
    }
}

/// Runs `make`, and describes the image that it leaves. Only running a Makefile tells what it
/// writes.
fn make(makefile: &str) -> Result<Detected> {
    Firmware::run_command("make")?;
    Ok(Detected {
        firmware: format!(
            "{{ path: {}, build: make }}",
            scalar(&display_path(single_candidate(&images())?))
        ),
        hertz: clock_in(makefile),
        ..Detected::default()
    })
}

/// Finds the clock in hertz, from a line such as `F_CPU = 8000000UL`. Comments do not count.
pub(super) fn clock_in(settings: &str) -> Option<u32> {
    let settings = settings.to_lowercase();
    let mut lines = settings.lines().filter_map(|line| line.split('#').next());
    lines.find_map(|line| {
        let value = line
            .split_once("f_cpu")?
            .1
            .trim_start_matches([' ', '\t', '=', ':', '?']);
        value
            .split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    })
}
