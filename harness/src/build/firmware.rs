//! A rig's `firmware`: where the image comes from, and how it is built and read.

use avrig_parts::board_options::Bootloader;
use std::path::{Path, PathBuf};

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Place, Result};
use avrig_config::files;
use avrig_config::text::display_path;
use avrig_config::warning::{Warning, WarningKind, WarningSink};
use avrig_config::yaml::Node;
use avrig_parts::target::Target;
use avrig_sim::{Device, Image, ImageError};

use super::cargo;
use super::command::Recipe;
use super::sketch::{self, SketchOptions};

/// The size limit of a firmware file. Debug information can be many times the size of the code.
const MAX_IMAGE_BYTES: u64 = 64 * files::MEBIBYTE;

/// The source of a rig's firmware: an image, a sketch or a crate, and how to build it.
#[derive(Clone)]
pub(crate) struct Firmware {
    path: PathBuf,
    /// A command that makes `path`.
    recipe: Option<Recipe>,
    /// The options for a sketch, if the rig has any of their keys.
    sketch: Option<SketchOptions>,
    origin: Origin,
    /// The place in the user's file that errors point to.
    place: Option<Place>,
}

/// What names the firmware.
#[derive(Clone)]
enum Origin {
    /// A rig file, or the command line.
    Rig,
    /// wokwi.toml, which may name an ELF file beside it.
    Wokwi { elf: Option<PathBuf> },
}

/// An image that suits the rig's chip, and the file that it came from.
pub(crate) struct BuiltFirmware {
    pub path: PathBuf,
    pub image: Image,
}

impl Firmware {
    /// The keys of `firmware` when it is a mapping.
    pub const KEYS: [&str; 7] = [
        "path",
        "build",
        "sources",
        "defines",
        "libraries",
        "fqbn",
        "profile",
    ];

    /// Makes the firmware at `path`, with no command or options.
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            recipe: None,
            sketch: None,
            origin: Origin::Rig,
            place: None,
        }
    }

    /// Reads the value of `firmware`, which is a path or a mapping.
    pub fn read(node: &Node) -> Result<Self> {
        let place = node.place.clone();
        if !node.is_map() {
            return Ok(Self {
                place,
                ..Self::at(&node.path("a path")?)
            });
        }
        let fields = node.fields("`firmware`", &Self::KEYS)?;
        let sources = fields.get("sources");
        let recipe = fields.read("build", |command| Recipe::read(command, sources))?;
        if let (Some(sources), None) = (sources, &recipe) {
            let error = sources.error("`sources` says when to run `build`, and there is none");
            return Err(
                error.help("remove it: avrig finds the sources of a sketch or a crate by itself")
            );
        }
        let has_sketch_key = SketchOptions::KEYS
            .iter()
            .any(|key| fields.get(key).is_some());
        Ok(Self {
            path: fields.require("path")?.path("a path")?,
            recipe,
            sketch: has_sketch_key
                .then(|| SketchOptions::read(&fields))
                .transpose()?,
            origin: Origin::Rig,
            place,
        })
    }

    /// Reads the `firmware` and `elf` settings of wokwi.toml.
    pub fn from_wokwi(image: &Node, elf: Option<&Node>) -> Result<Self> {
        let elf = elf.map(|elf| elf.path("a path")).transpose()?;
        Ok(Self {
            origin: Origin::Wokwi { elf },
            ..Self::read(image)?
        })
    }

    /// Returns the firmware at `path`, to stand in for this one. If that is a sketch, it keeps this
    /// one's options.
    pub fn replaced_by(&self, path: &Path) -> Self {
        let is_sketch = main_file(path).is_ok_and(|file| sketch::is_sketch(&file));
        let sketch = self.sketch.clone().filter(|_| is_sketch);
        Self {
            sketch,
            ..Self::at(path)
        }
    }

    /// Builds the firmware if it is stale, and reads its image for `target`.
    pub fn build(&self, target: &Target, warn: WarningSink<'_>) -> Result<BuiltFirmware> {
        self.make(target, warn)
            .and_then(|path| load(path, target, warn))
            .map(|built| self.matching_elf(&built, target).unwrap_or(built))
            .map_err(|error| error.at(self.place.as_ref()))
    }

    /// Loads the ELF file that wokwi.toml names beside a HEX file, for its symbols.
    ///
    /// Returns `None` if its flash differs, since one from another build must not stand in.
    fn matching_elf(&self, built: &BuiltFirmware, target: &Target) -> Option<BuiltFirmware> {
        let Origin::Wokwi { elf: Some(path) } = &self.origin else {
            return None;
        };
        let elf = load(path.clone(), target, &|_| {}).ok()?;
        (elf.image.flash() == built.image.flash()).then_some(elf)
    }

    /// Runs a build command in the working directory.
    pub fn run_command(command: &str) -> Result<()> {
        Recipe::read(&Node::of_text(command), None)?
            .make(Path::new(""), false)
            .map(drop)
    }

    /// Builds the firmware if it is stale, and returns the image's path.
    pub fn make(&self, target: &Target, warn: WarningSink<'_>) -> Result<PathBuf> {
        let is_source = self.path.is_dir()
            || sketch::is_sketch(&self.path)
            || self.path.ends_with("Cargo.toml");
        if let Some(recipe) = &self.recipe
            && let Some(warning) = recipe.make(&self.path, !is_source)?
        {
            warn(&warning.amend(|diagnostic| diagnostic.at(self.place.as_ref())));
        }
        if !self.path.exists() {
            Dependency::Path(self.path.clone()).note();
            let error = Diagnostic::new(format!(
                "the firmware {} does not exist",
                display_path(&self.path)
            ));
            return Err(error.help(match self.recipe {
                Some(_) => "the build succeeded, so set `path` to the file that it writes",
                None if matches!(self.origin, Origin::Wokwi { .. }) => "build it first, or have avrig build the source: `--firmware sketch.ino`",
                None => "check the path, or build it first; `firmware: { path: ..., build: make }` does that",
            }));
        }
        let file = main_file(&self.path)?;
        if sketch::is_sketch(&file) {
            self.sketch
                .clone()
                .unwrap_or_default()
                .build(&file, target, &|warning| {
                    warn(
                        &warning
                            .clone()
                            .amend(|diagnostic| diagnostic.at(self.place.as_ref())),
                    )
                })
        } else if self.sketch.is_some() {
            Err(Diagnostic::new(format!(
                "`defines`, `libraries`, `fqbn` and `profile` are for sketches, and {} is none",
                display_path(&file)
            ))
            .help("remove them, and pass them to your own build"))
        } else if file.ends_with("Cargo.toml") {
            cargo::build(&file)
        } else {
            Ok(file)
        }
    }
}

/// Returns `path`, or for a folder the sketch or the `Cargo.toml` in it.
fn main_file(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let manifest = || Some(path.join("Cargo.toml")).filter(|manifest| manifest.exists());
    sketch::main_file(path).or_else(manifest).ok_or_else(|| {
        Dependency::Path(path.to_owned()).note();
        Diagnostic::new(format!(
            "the folder {} has no Cargo.toml, and no sketch that is clearly the main one",
            display_path(path)
        ))
        .help("name the .ino, .elf or .hex file itself")
    })
}

/// Reads the bytes of a firmware file, without building or parsing it.
pub(crate) fn read_firmware(path: &Path) -> Result<Vec<u8>> {
    files::read(&main_file(path)?, "the firmware", MAX_IMAGE_BYTES)
}

const OVERSIZED_BOOTLOADER: &str = "use one that fits this chip. Debian's build of Optiboot is too large for any board; Arduino's own is not";

fn load(path: PathBuf, target: &Target, warn: WarningSink<'_>) -> Result<BuiltFirmware> {
    let image = parse(&path, &read_firmware(&path)?, target.device);
    let mut image = image.map_err(|error| image_error(&path, &error, target.device.name()))?;
    // Firmware can have code or tables of its own in the boot section, so only its name tells.
    let is_merged = path
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().contains("bootloader"));
    if !is_merged {
        image = image.without_boot();
    }

    let image = add_bootloader(image, target)?;
    if image.has_lost_bootloader() {
        let diagnostic = Diagnostic::new(format!(
            "the bootloader in {} reaches past the end of flash, and is left out",
            display_path(&path)
        ))
        .help(OVERSIZED_BOOTLOADER);
        warn(&Warning::new(WarningKind::NotImported, diagnostic));
    }
    Ok(BuiltFirmware { path, image })
}

/// Adds the bootloader that the rig names, if it names one.
fn add_bootloader(mut image: Image, target: &Target) -> Result<Image> {
    if let Bootloader::File(bootloader) = &target.options.bootloader {
        let file = files::read(bootloader, "the bootloader", MAX_IMAGE_BYTES)?;
        image = image.with_bootloader(&file).map_err(|error| {
            let help = match error {
                ImageError::TooLarge { .. } => OVERSIZED_BOOTLOADER.to_owned(),
                _ => help_for(&error, target.device.name()),
            };
            Diagnostic::new(format!(
                "the bootloader {} {error}",
                display_path(bootloader)
            ))
            .help(help)
        })?;
        target.options.check_boot(&image)?;
    }
    Ok(image)
}

/// Returns the image of a chip that has the rig's bootloader, and waits for its first upload.
pub(crate) fn bootloader_alone(target: &Target) -> Result<Image> {
    let blank = Image::from_flash(&[], target.device).expect("nothing fits any chip");
    add_bootloader(blank, target)
}

/// Reads an image. A binary file has no mark of its own, so it goes by its name.
fn parse(
    path: &Path,
    file: &[u8],
    device: &'static Device,
) -> std::result::Result<Image, ImageError> {
    let is_binary = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("bin"));
    match Image::parse(file, device) {
        Err(ImageError::UnknownFormat) if is_binary => Image::from_binary(file, device),
        image => image,
    }
}

/// Fails if the file is no image for any chip.
pub(crate) fn check_format(path: &Path, file: &[u8]) -> Result<()> {
    match parse(path, file, Device::atmega2560()) {
        Ok(_) | Err(ImageError::OtherChip { .. }) => Ok(()),
        Err(_) if path.is_dir() || path.ends_with("Cargo.toml") || sketch::is_sketch(path) => {
            Ok(())
        }
        Err(error) => Err(image_error(path, &error, "AVR")),
    }
}

fn image_error(path: &Path, error: &ImageError, chip: &str) -> Diagnostic {
    Diagnostic::new(format!("the firmware {} {error}", display_path(path)))
        .help(help_for(error, chip))
}

fn help_for(error: &ImageError, chip: &str) -> String {
    match error {
        ImageError::Empty
        | ImageError::DamagedElf(_)
        | ImageError::DamagedHex { .. }
        | ImageError::UnfinishedHex => "build or copy it again".to_owned(),
        ImageError::UnknownFormat | ImageError::NotLinked => {
            "name the .elf or .hex file that the build writes, or a Cargo.toml".to_owned()
        }
        ImageError::NotInBootSection { .. } => {
            format!("name a bootloader that was built for the {chip}")
        }
        ImageError::OverlapsFirmware { .. } => {
            "make the firmware smaller, or choose a smaller bootloader".to_owned()
        }
        ImageError::NotAvr(_) => format!("cross-compile it for the {chip}"),
        ImageError::OtherChip { .. } | ImageError::TooLarge { .. } => {
            format!("build it for the {chip}, or change `target`")
        }
        ImageError::NoResetVector => {
            "link it to start at address 0; a bootloader cannot run by itself".to_owned()
        }
    }
}
