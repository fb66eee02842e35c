//! Builds firmware that is an Arduino sketch: for which board, under which profile, and when.

use std::path::{Path, PathBuf};

use avrig_config::dependencies::{Dependency, files_in, sources_in};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::display_path;
use avrig_config::warning::{Warning, WarningKind, WarningSink};
use avrig_config::yaml::{Fields, Node};
use avrig_parts::target::Target;

use super::arduino::{self, Builder};
use super::cache::{self, CacheEntry};
use super::sketch_build::{Build, ProfileUse};
use super::sketch_project::{NO_PROFILE, Profile, SketchProject, agree};
use super::tool;

/// The beginnings of the names of the environment variables that the builders and gcc read.
const VARIABLES: [&str; 7] = [
    "ARDUINO_",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "LIBRARY_PATH",
];

/// The options with which a sketch is built.
#[derive(Clone, Default, Hash)]
pub(crate) struct SketchOptions {
    defines: Vec<String>,
    libraries: Vec<PathBuf>,
    fqbn: Option<String>,
    profile: Option<String>,
}

impl SketchOptions {
    /// The keys of `firmware` that apply only to a sketch.
    pub const KEYS: [&str; 4] = ["defines", "libraries", "fqbn", "profile"];

    /// Reads the options from the keys of `firmware`.
    pub fn read(fields: &Fields<'_>) -> Result<Self> {
        let defines = fields.read("defines", |list| {
            list.one_or_more("define")?
                .iter()
                .map(read_define)
                .collect()
        })?;
        let libraries = fields.read("libraries", |list| {
            list.one_or_more("folder")?
                .iter()
                .map(read_folder)
                .collect()
        })?;
        Ok(Self {
            defines: defines.unwrap_or_default(),
            libraries: libraries.unwrap_or_default(),
            fqbn: fields.read("fqbn", |node| {
                node.text("a board, such as `arduino:avr:uno`")
                    .map(str::to_owned)
            })?,
            profile: fields.read("profile", |node| {
                node.text("a profile of sketch.yaml, or `none`")
                    .map(str::to_owned)
            })?,
        })
    }

    /// Builds the sketch if it is stale, and returns the ELF's path.
    pub fn build(
        &self,
        main_file: &Path,
        target: &Target,
        warn: WarningSink<'_>,
    ) -> Result<PathBuf> {
        let folder = cache::absolute(folder_of(main_file));
        let main_file = folder.join(main_file.file_name().unwrap_or_default());
        let project = SketchProject::load(&folder)?;
        let named = self.named_profile(&project)?;
        let stated = (self.fqbn.as_deref()).or(named.and_then(|profile| profile.fqbn.as_deref()));
        // The project file's options count only if they are for the rig's board.
        let is_for_target = |fqbn: &&str| target.fqbn().is_none_or(|own| agree(own, fqbn, 3));
        let of_project = project
            .fqbn()
            .filter(is_for_target)
            .filter(|_| stated.is_none());
        let fqbn = stated.or(target.fqbn()).or(of_project).ok_or_else(|| {
            Diagnostic::new(format!(
                "no standard Arduino board has an {}",
                target.device.name()
            ))
            .help("name the board to build for: `firmware: { path: ..., fqbn: vendor:avr:board }`")
        })?;
        let builder = Builder::find()?;
        let (profile, libraries) = self.choose_profile(&project, named, fqbn, &builder, warn);
        let entry = CacheEntry::open((
            &main_file,
            self,
            fqbn,
            target.device.name(),
            target.clock.hertz(),
        ))?;
        let build = Build {
            builder: &builder,
            main_file: &main_file,
            defines: &self.defines,
            libraries,
            profile,
            scratch: entry.folder.join("scratch"),
        };

        let mut inputs = vec![
            Dependency::Sources(folder.clone()),
            Dependency::SourceTree(folder.join("src")),
        ];
        inputs.extend(builder.installation().into_iter().map(Dependency::Path));
        let libraries = self
            .libraries
            .iter()
            .cloned()
            .chain(builder.library_folders());
        inputs.extend(
            libraries
                .flat_map(|folder| library_index(&folder))
                .map(Dependency::Path),
        );
        entry.image(
            (&builder, VARIABLES.map(cache::environment)),
            inputs,
            || {
                tool::announce(&main_file, "");
                // An option can also choose another chip than the rig's.
                let chip = Some(target.device.name());
                match of_project.filter(|&own| own != fqbn) {
                    Some(own)
                        if build
                            .properties_of(own)?
                            .get("build.mcu")
                            .map(String::as_str)
                            == chip =>
                    {
                        build.run(own, target)
                    }
                    _ => build.run(fqbn, target),
                }
            },
        )
    }

    /// Returns the profile that the rig names, if it names one.
    fn named_profile<'a>(&self, project: &'a SketchProject) -> Result<Option<&'a Profile>> {
        let Some(name) = self.profile.as_deref().filter(|&name| name != NO_PROFILE) else {
            return Ok(None);
        };
        let found = project.profiles.iter().find(|profile| profile.name == name);
        found.map(Some).ok_or_else(|| {
            Diagnostic::new(format!(
                "the sketch has no profile `{name}` in a sketch.yaml"
            ))
            .suggest(name, project.names().chain([NO_PROFILE]))
        })
    }

    /// Decides which profile applies to a build for `fqbn`, and which folders of libraries go with it.
    /// It warns of what the builder will pass over.
    fn choose_profile<'a>(
        &'a self,
        project: &'a SketchProject,
        named: Option<&'a Profile>,
        fqbn: &str,
        builder: &Builder,
        warn: WarningSink<'_>,
    ) -> (ProfileUse<'a>, &'a [PathBuf]) {
        // Under a profile, no other core is there to build with.
        let has_core =
            |profile: &&Profile| profile.fqbn.as_ref().is_none_or(|own| agree(own, fqbn, 2));
        let default = project.default_profile();
        let (Profile { name, .. }, usage) = match (named, default.filter(has_core)) {
            (Some(profile), _) => (profile, ProfileUse::Named(&profile.name)),
            (None, Some(profile)) if self.profile.is_none() => (profile, ProfileUse::Default),
            _ if default.is_some() => return (ProfileUse::None, &self.libraries),
            _ => return (ProfileUse::Default, &self.libraries),
        };
        let warn = |message: String, help| {
            warn(&Warning::new(
                WarningKind::NotImported,
                Diagnostic::new(message).help(help),
            ));
        };
        if let Builder::Classic(_) = builder {
            warn(
                format!(
                    "`arduino-builder` takes the installed core and libraries, not those of the profile `{name}`"
                ),
                "install arduino-cli, or write `profile: none` under `firmware`",
            );
            return (usage, &self.libraries);
        }
        if !self.libraries.is_empty() {
            warn(
                format!(
                    "`arduino-cli` passes over the rig's `libraries` under the profile `{name}`"
                ),
                "list each in the profile as `- dir: PATH`, or write `profile: none` under `firmware`",
            );
        }
        (usage, &[])
    }
}

/// Asks the builder about a board for this sketch, and returns its chip and its clock as it states them.
pub(crate) fn board_of(main_file: &Path, fqbn: &str, profile: Option<&str>) -> Result<[String; 2]> {
    let main_file = cache::absolute(main_file);
    let entry = CacheEntry::open((&main_file, fqbn))?;
    let build = Build {
        builder: &Builder::find()?,
        main_file: &main_file,
        defines: &[],
        libraries: &[],
        profile: profile.map_or(ProfileUse::Default, ProfileUse::Named),
        scratch: entry.folder.join("scratch"),
    };
    let mut properties = build.properties_of(fqbn)?;
    Ok(["build.mcu", "build.f_cpu"].map(|name| properties.remove(name).unwrap_or_default()))
}

/// Returns whether a path has a sketch's extension.
pub(crate) fn is_sketch(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "ino" || extension == "pde")
}

/// Returns the file that a sketch's folder is built from, if that is clear: the one named after the
/// folder, one named `sketch`, or the only one.
pub(crate) fn main_file(folder: &Path) -> Option<PathBuf> {
    let mut files = sources_in(folder, false);
    files.retain(|file| is_sketch(file));
    let named = |name| files.iter().find(|file| file.file_stem() == name);
    let absolute = cache::absolute(folder);
    named(absolute.file_name())
        .or_else(|| named(Some("sketch".as_ref())))
        .or(files.first().filter(|_| files.len() == 1))
        .cloned()
}

fn read_define(node: &Node) -> Result<String> {
    let define = node.text("a define, such as `DEBUG` or `PIN=2`")?.trim();
    let (name, value) = define.split_once('=').unwrap_or((define, ""));
    let is_name = name.starts_with(|letter: char| !letter.is_ascii_digit())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name {
        let error = node.error(format!("`{name}` cannot name a macro"));
        return Err(error.help("write `NAME` or `NAME=value`, without `-D`"));
    }
    // The builders would end the argument at such a quote, and take braces for their own properties.
    if value.contains("\" ") || value.contains(['{', '}']) || value.contains(char::is_control) {
        let error = node.error("Arduino's builders cannot pass this value on");
        return Err(error.help(
            "leave out braces, line ends and spaces after a quote, or define it in a header",
        ));
    }
    Ok(define.to_owned())
}

fn read_folder(node: &Node) -> Result<PathBuf> {
    let folder = node.path("a folder")?;
    match folder.is_dir() {
        true => Ok(cache::absolute(&folder)),
        false => Err(node
            .error(format!("there is no folder {}", display_path(&folder)))
            .help("name a folder that holds one folder for each library")),
    }
}

/// Lists what decides which of the libraries in `folder` an `#include` finds. A header that is added
/// to an unused library can take the place of another library's.
fn library_index(folder: &Path) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_owned()];
    for library in arduino::subfolders(folder) {
        let files = [library.join("src"), library.clone()].map(|folder| files_in(&folder, false));
        let is_header = |file: &PathBuf| {
            file.extension()
                .is_some_and(|extension| ["h", "hh", "hpp"].iter().any(|known| extension == *known))
        };
        paths.extend(files.into_iter().flatten().filter(is_header));
        paths.push(library.join("library.properties"));
    }
    paths
}
