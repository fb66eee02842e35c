//! `avrig init`, which writes a rig for the project in the working directory, and a scenario of
//! what its firmware does.

mod detect;
mod observe;
mod platformio;
mod ravedude;

use std::path::{Path, PathBuf};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_config::yaml::Node;
use avrig_config::{files, yaml};
use avrig_engine::verdict::Status;
use avrig_parts::target::Target;
use avrig_sim::Image;
use clap::Args;

use self::detect::Detected;
use self::observe::Startup;
use super::schema::File;
use crate::build::{self, Firmware};
use crate::cli::FAILED;
use crate::project::{self, Project};
use crate::report::terminal::{self, Terminal};
use crate::suite::{self, Options};

const RIG: &str = project::FILE_NAMES[0];
const SCENARIO: &str = "scenarios/power-on.yaml";
const SCENARIO_SCHEMA: &str = ".avrig/scenario.schema.json";
const RIG_SCHEMA: &str = ".avrig/rig.schema.json";
const SCHEMA_LINE: &str = "# yaml-language-server: $schema=";
const LED: &str = "led";

#[derive(Args)]
pub(crate) struct Arguments {
    /// The sketch, Cargo.toml, .elf or .hex [default: the one in this folder]
    #[arg(long, value_name = "FILE")]
    firmware: Option<PathBuf>,
    /// uno, nano, mega2560 or a chip's name [default: what the project says, else uno]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<u8> {
    let existing = project::in_folder(Path::new("."));
    let mut text = String::new();
    if let Some(path) = &existing {
        if arguments.firmware.is_some() || arguments.target.is_some() {
            let diagnostic = Diagnostic::new(format!(
                "{} is already there, and init overwrites nothing",
                display_path(path)
            ));
            return Err(diagnostic.help("edit it, or remove it first"));
        }
        terminal::print(&format!("Kept {}\n", display_path(path)));
    } else {
        text = rig_without_parts(arguments)?;
    }
    let project = match &existing {
        Some(path) => Project::load(path, &terminal::print_warning)?,
        None => Project::read(&yaml::of_text(RIG, &text)?, Path::new(RIG))?,
    };
    let (image, rig) = (
        project
            .build_firmware(None, &terminal::print_warning)?
            .image,
        project.rig,
    );
    let startup = Startup::of(&image, &rig.target);

    let pin = startup.busiest_pin();
    let has_led = existing.is_none() && startup.drives_high(rig.target.find_pin("D13"));
    if existing.is_none() {
        create(RIG, &(text + &parts(&rig.target, has_led)))?;
        create(RIG_SCHEMA, &File::Rig.text())?;
    }
    create(SCENARIO_SCHEMA, &File::Scenario.text())?;
    let cases = suite::load(&[suite::default_path()], &Options::default()).unwrap_or_default();
    if exists_or_is_link(SCENARIO) || cases.iter().any(|case| case.error().is_none()) {
        terminal::print("Kept the scenarios. Run them with `avrig test`.\n");
        return Ok(0);
    }
    let name = pin.map_or_else(String::new, |pin| rig.target.short_name_of(pin));
    let candidates = match has_led {
        true => startup.candidates(LED, ["off", "on"]),
        false => startup.candidates(&name, ["low", "high"]),
    };
    write_scenario(&candidates)
}

/// Returns the text of a rig with no parts, for the working directory. What is not given is detected.
pub(in crate::cli) fn guess_rig(
    firmware: Option<PathBuf>,
    target: Option<String>,
) -> Result<String> {
    let text = rig_without_parts(&Arguments { firmware, target })?;
    let lines = text.split_inclusive('\n');
    Ok(lines
        .filter(|line| !line.starts_with(SCHEMA_LINE))
        .collect())
}

/// Returns the rig's text up to its parts. It may build the firmware, to learn which chip that is
/// for.
fn rig_without_parts(arguments: &Arguments) -> Result<String> {
    let detected = arguments
        .firmware
        .as_deref()
        .map_or_else(detect::project, detect::named)?;
    let name = match arguments.target.as_deref().or(detected.board) {
        Some(name) => name.to_lowercase(),
        None => guess_target(&detected)?,
    };
    let mut text = format!("{SCHEMA_LINE}{RIG_SCHEMA}\ntarget: {}\n", scalar(&name));
    let board = Target::read(&Node::of_text(target(&name)?.name), None).ok();
    let own = board.map(|board| board.clock.hertz());
    match detected.hertz {
        hertz if own.is_some() && (hertz.is_none() || hertz == own) => {}
        Some(hertz) => text += &format!("clock: {}MHz\n", f64::from(hertz) / 1e6),
        None => text += "clock: 16MHz # a guess: set it to your chip's\n",
    }
    Ok(format!("{text}firmware: {}\n", detected.firmware))
}

fn target(name: &str) -> Result<Target> {
    Target::read(&Node::of_text(name), Some(&Node::of_text("16MHz")))
}

/// Builds the firmware, and returns the name of the board or chip that the image is for.
fn guess_target(detected: &Detected) -> Result<String> {
    let firmware = Firmware::read(&yaml::of_text(RIG, &detected.firmware)?)?;
    let path = match firmware.make(&target("uno")?, &|_| {}) {
        // A sketch that fails for the Uno may need the Mega's memory or serial ports, or USB.
        Err(error) if detected.is_sketch => firmware
            .make(&target("mega2560")?, &|_| {})
            .or_else(|_| firmware.make(&target("leonardo")?, &|_| {}))
            .map_err(|_| error)?,
        made => made?,
    };
    let file = build::read_firmware(&path)?;
    build::check_format(&path, &file)?;
    let chip = Image::built_for(&file).ok_or_else(|| {
        Diagnostic::new(format!(
            "{} does not say which chip it is for",
            display_path(&path)
        ))
        .help("name one, as in `avrig init --target uno`")
    })?;
    let name = detect::board_with(chip);
    if name != chip {
        let megahertz = detected.hertz.map_or(16.0, |hertz| f64::from(hertz) / 1e6);
        terminal::print(&format!(
            "Taking the board to be `{name}`, at {megahertz} MHz; for another, change `target` or `clock` in the rig\n"
        ));
    }
    Ok(name.to_owned())
}

/// Returns the text of the rig's `parts`. What the firmware was not seen to use is commented out.
fn parts(target: &Target, has_led: bool) -> String {
    let (led, button) = match target.find_pin("D13") {
        Some(_) => ("D13", "D2"),
        None => ("PB0", "PB1"),
    };
    let comment_mark = if has_led { "" } else { "# " };
    format!(
        "parts:\n  {comment_mark}{LED}: {{ type: led, anode: {led} }}\n  # button: {{ type: button, pin: {button} }}\n"
    )
}

/// Writes the first candidate that passes, and returns the exit status.
///
/// If none passes, the firmware is at fault, and the first is written to show how.
fn write_scenario(candidates: &[String]) -> Result<u8> {
    let attempt = |steps: &String| -> Result<_> {
        let head = format!(
            "{SCHEMA_LINE}../{SCENARIO_SCHEMA}\n\
             # This is what the firmware was seen to do. Change it to what the firmware must do.\n\
             name: It starts\nsteps:\n"
        );
        files::write(
            Path::new(SCENARIO),
            &(head + steps + "  - wait: 1s # a crash or a watchdog reset fails any step\n"),
        )?;
        let options = Options::default();
        Ok(suite::load(&[SCENARIO.into()], &options)?[0].run(&options))
    };
    let mut verdict = None;
    for steps in candidates.iter().chain(candidates.first()) {
        if verdict.insert(attempt(steps)?).status() == Status::Passed {
            break;
        }
    }
    terminal::print(&format!("Wrote {SCENARIO}\n\n"));
    let verdict = verdict.expect("there is always a candidate");
    Terminal::new(false).report(&verdict);
    terminal::print(
        "\nAdd your parts to the rig and your checks to the scenario, then run `avrig test`.\n",
    );
    Ok(if verdict.status() == Status::Passed {
        0
    } else {
        FAILED
    })
}

/// Returns whether anything is at `path`, even a link that leads nowhere.
fn exists_or_is_link(path: &str) -> bool {
    Path::new(path).symlink_metadata().is_ok()
}

/// Writes a file, unless something is already there.
fn create(path: &str, contents: &str) -> Result<()> {
    if !exists_or_is_link(path) {
        files::write(Path::new(path), contents)?;
        terminal::print(&format!("Wrote {path}\n"));
    }
    Ok(())
}

/// Writes text as a YAML value, in quotes only where it may need them.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|letter: char| letter.is_alphanumeric() || letter == '.')
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|letter| letter.is_alphanumeric() || " ./_-".contains(letter));
    match is_plain {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', "''")),
    }
}
