//! Builds firmware that is an Arduino sketch.
//!
//! Each build starts from an empty folder, because the builders go by dates alone, and keep the
//! objects of files that are gone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use avrig_config::dependencies::{Dependency, files_in, is_source, lower_case_name, sources_in};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::display_path;
use avrig_config::yaml::{Fields, Node};
use avrig_parts::target::Target;

use super::arduino::{self, Builder, Job, SETTINGS_FILES};
use super::cache::{self, BuildOutput, CacheEntry};
use super::{depfile, tool};

/// The folders of a core or a library that are compiled whole, with their subfolders.
const SOURCE_FOLDERS: [&str; 3] = ["src", "cores", "variants"];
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
}

impl SketchOptions {
    /// The keys of `firmware` that apply only to a sketch.
    pub const KEYS: [&str; 3] = ["defines", "libraries", "fqbn"];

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
        })
    }

    /// Builds the sketch if it is stale, and returns the ELF's path.
    pub fn build(&self, main_file: &Path, target: &Target) -> Result<PathBuf> {
        let folder = cache::absolute(folder_of(main_file));
        let main_file = folder.join(main_file.file_name().unwrap_or_default());
        let fqbn = self.fqbn.as_deref().or(target.fqbn()).ok_or_else(|| {
            Diagnostic::new(format!(
                "no standard Arduino board has an {}",
                target.device.name()
            ))
            .help("name the board to build for: `firmware: { path: ..., fqbn: vendor:avr:board }`")
        })?;
        let builder = Builder::find()?;
        let entry = CacheEntry::open((&main_file, self, fqbn, target.clock.hertz()))?;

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
                let build = Build {
                    sketch: self,
                    builder: &builder,
                    main_file: &main_file,
                    scratch: entry.folder.join("scratch"),
                };
                _ = fs::remove_dir_all(&build.scratch);
                let built = build.run(fqbn, target);
                _ = fs::remove_dir_all(&build.scratch);
                built
            },
        )
    }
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

/// One run of a builder, in a scratch folder.
struct Build<'a> {
    sketch: &'a SketchOptions,
    builder: &'a Builder,
    main_file: &'a Path,
    scratch: PathBuf,
}

impl Build<'_> {
    fn run(&self, fqbn: &str, target: &Target) -> Result<BuildOutput> {
        let unwritable = |error| cache::unwritable(&self.scratch, &error);
        let build_folder = self.scratch.join("build");
        fs::create_dir_all(&build_folder).map_err(unwritable)?;
        let main_file = self.stage_if_needed().map_err(unwritable)?;
        let folder = folder_of(self.main_file);
        // The compiler sees copies of the sketch's files, but people and reports want the originals.
        let copies = [
            build_folder.join("sketch"),
            folder_of(&main_file).to_owned(),
        ];

        let mut command = self.builder.command(&Job {
            main_file: &main_file,
            build_folder: &build_folder,
            fqbn,
            libraries: &self.sketch.libraries,
            properties: &self.properties(target, &copies),
        });
        let output = tool::run(&mut command, arduino::INSTALL_HELP)?;
        if !output.status.success() {
            let log = copies
                .iter()
                .fold(tool::combined_output(&output), |log, copy| {
                    log.replace(&*copy.to_string_lossy(), &folder.to_string_lossy())
                });
            return Err(tool::failed(
                self.builder.name(),
                output.status,
                &log,
                "mend what the compiler reports",
            ));
        }

        let name = self.main_file.file_name().unwrap_or_default();
        let keep = |extension| {
            let name = Path::new(name).with_added_extension(extension);
            let kept = folder_of(&self.scratch).join(&name);
            fs::rename(build_folder.join(&name), &kept).map(|()| kept)
        };
        let image = keep("elf").map_err(|error| {
            Diagnostic::new(format!("{} left no ELF file: {error}", self.builder.name()))
                .help("build the sketch yourself, and name its .elf or .hex")
        })?;
        _ = keep("eep");
        let inputs = inputs_of(&build_folder, &copies, folder);
        Ok(BuildOutput { image, inputs })
    }

    /// Returns the main file to give the builder, after copying the sketch if the builder would
    /// refuse its folder.
    ///
    /// arduino-cli takes a sketch only from a folder of the same name, and arduino-builder takes
    /// none from a hidden folder.
    fn stage_if_needed(&self) -> io::Result<PathBuf> {
        let (folder, stem) = (folder_of(self.main_file), self.main_file.file_stem());
        let is_hidden = lower_case_name(folder).starts_with('.');
        if folder.file_name() == stem || matches!(self.builder, Builder::Classic(_)) && !is_hidden {
            return Ok(self.main_file.to_owned());
        }
        let stage = self.scratch.join("stage").join(stem.unwrap_or_default());
        let copy_of = |file: &Path| stage.join(file.strip_prefix(folder).unwrap_or(file));
        for file in sources_in(folder, true) {
            fs::create_dir_all(folder_of(&copy_of(&file)))?;
            fs::copy(&file, copy_of(&file))?;
        }
        Ok(copy_of(self.main_file))
    }

    /// Returns the build properties that set the clock, the defines and the debug information.
    fn properties(&self, target: &Target, copies: &[PathBuf]) -> Vec<String> {
        // Plain `-g` gives stabs in avr-gcc 5, which have no variables and no inlined calls.
        let mut flags = "-gdwarf-2".to_owned();
        let folder = folder_of(self.main_file).display();
        for copy in copies.iter().filter(|copy| copy.starts_with(&self.scratch)) {
            flags += &format!(" \"-fdebug-prefix-map={}={folder}\"", copy.display());
        }
        for define in &self.sketch.defines {
            flags += &format!(" \"-D{define}\"");
        }
        vec![
            format!(
                "compiler.cpp.extra_flags={flags} {}",
                self.builder.workaround_flags()
            ),
            format!("compiler.c.extra_flags={flags}"),
            format!("compiler.S.extra_flags={flags}"),
            format!("compiler.c.elf.extra_flags={flags}"),
            format!("build.f_cpu={}L", target.clock.hertz()),
        ]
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

/// Lists all that the compiler read, apart from the inputs that were known before the build.
/// Returns `None` if the `.d` files cannot be trusted.
fn inputs_of(build_folder: &Path, copies: &[PathBuf], folder: &Path) -> Option<Vec<Dependency>> {
    let mut read = Vec::new();
    for file in files_in(build_folder, true) {
        if file.extension().is_some_and(|extension| extension == "d") {
            read.extend(depfile::prerequisites(&fs::read_to_string(file).ok()?));
        }
    }
    read.sort();
    read.dedup();
    if read.is_empty() || !read.iter().all(|path| path.exists()) {
        return None;
    }
    let mut inputs = Vec::new();
    for named in &read {
        let path = cache::absolute(named);
        if let Some(own) = copies.iter().find_map(|copy| path.strip_prefix(copy).ok()) {
            let is_known = is_source(own)
                && path.starts_with(folder_of(build_folder))
                && (own.parent() == Some(Path::new("")) || own.starts_with("src"));
            inputs.extend((!is_known).then(|| Dependency::Path(folder.join(own))));
        } else if !path.starts_with(build_folder) {
            // Links stay unresolved, so that one which is pointed elsewhere counts as a change.
            let path = std::path::absolute(named).ok()?;
            // A file that is added to a library or a core is compiled too.
            inputs.push(Dependency::Path(folder_of(&path).to_owned()));
            inputs.push(Dependency::Tree(path.with_file_name("utility")));
            let is_root =
                |above: &&Path| SETTINGS_FILES.iter().any(|name| above.join(name).exists());
            if let Some(root) = path.ancestors().find(is_root) {
                inputs.extend(SETTINGS_FILES.map(|name| Dependency::Path(root.join(name))));
                inputs.extend(SOURCE_FOLDERS.map(|name| Dependency::Tree(root.join(name))));
            }
            inputs.push(Dependency::Path(path));
        }
    }
    Some(inputs)
}
