//! Chooses the rig or the bare chip for `avrig run`.

use std::path::Path;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_config::yaml::Node;
use avrig_parts::target::Target;
use avrig_sim::Image;

use super::Arguments;
use crate::build;
use crate::project::{self, Project};
use crate::report::terminal;

const DEFAULT_CLOCK: &str = "16MHz";

/// Chooses what the firmware runs on: the rig or the target that was named, the nearest rig if its
/// chip suits, or else the bare chip that the image was built for.
pub(super) fn project(arguments: &Arguments, firmware: Option<&Path>) -> Result<Project> {
    let load = |path: &Path| {
        Project::load_without(path, &arguments.shared.without, &terminal::print_warning)
    };
    let bare = |name: &str| {
        let clock = Node::of_text(arguments.clock.as_deref().unwrap_or(DEFAULT_CLOCK));
        Target::read(&Node::of_text(name), Some(&clock)).map(Project::bare)
    };
    if let Some(path) = &arguments.shared.rig {
        return load(path);
    }
    let Some(firmware) = firmware else {
        let no_firmware = || {
            Diagnostic::new("there is no firmware to run")
                .help("name one, as in `avrig run app.elf`")
        };
        let has_own_target = arguments.target.is_some() || arguments.clock.is_some();
        let path = project::find(Path::new("."))
            .ok()
            .filter(|_| !has_own_target);
        return load(&path.ok_or_else(no_firmware)?);
    };
    if let Some(name) = &arguments.target {
        return bare(name);
    }
    let file = build::read_firmware(firmware)?;
    let chip = Image::built_for(&file);
    let nearest = project::find(Path::new("."))
        .ok()
        .filter(|_| arguments.clock.is_none());
    match (nearest.map(|path| load(&path)).transpose()?, chip) {
        (Some(project), _) if chip.is_none_or(|chip| chip == project.rig.target.device.name()) => {
            Ok(project)
        }
        (_, Some(chip)) => bare(chip),
        _ => {
            // What is wrong with the file matters more than which chip it is for.
            build::check_format(firmware, &file)?;
            let diagnostic = Diagnostic::new(format!(
                "{} does not say which chip it is for",
                display_path(firmware)
            ));
            Err(diagnostic.help("name one, as in `--target uno` or `--target atmega2560`"))
        }
    }
}
