//! Runs a builder on a sketch once.
//!
//! Each build starts from an empty folder, because the builders go by dates alone, and keep the
//! objects of files that are gone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use avrig_config::dependencies::{Dependency, files_in, is_source, lower_case_name, sources_in};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_parts::target::Target;

use super::arduino::{Builder, Job, Properties, SETTINGS_FILES};
use super::cache::{self, BuildOutput};
use super::{depfile, sketch_project, tool};

/// The folders of a core or a library that are compiled whole, with their subfolders.
const SOURCE_FOLDERS: [&str; 3] = ["src", "cores", "variants"];

/// One run of a builder, in a scratch folder.
pub(super) struct Build<'a> {
    pub builder: &'a Builder,
    pub main_file: &'a Path,
    pub defines: &'a [String],
    pub libraries: &'a [PathBuf],
    pub profile: ProfileUse<'a>,
    pub scratch: PathBuf,
}

/// Which of a sketch's profiles the builder is to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ProfileUse<'a> {
    /// It takes the default one, if there is one.
    Default,
    Named(&'a str),
    /// It must not take the default one.
    None,
}

impl Build<'_> {
    /// Returns the build properties of a board.
    pub fn properties_of(&self, fqbn: &str) -> Result<Properties> {
        self.with_job(fqbn, |job| self.builder.properties(&job))
    }

    /// Builds the sketch, and leaves its image beside the scratch folder.
    pub fn run(&self, fqbn: &str, target: &Target) -> Result<BuildOutput> {
        self.with_job(fqbn, |job| self.compile(job, target))
    }

    /// Calls `work` with a job in an empty scratch folder, which is removed afterwards.
    fn with_job<T>(&self, fqbn: &str, work: impl FnOnce(Job<'_>) -> Result<T>) -> Result<T> {
        _ = fs::remove_dir_all(&self.scratch);
        let unwritable = |error| cache::unwritable(&self.scratch, &error);
        let build_folder = self.scratch.join("build");
        fs::create_dir_all(&build_folder).map_err(unwritable)?;
        let result = work(Job {
            main_file: &self.stage_if_needed().map_err(unwritable)?,
            build_folder: &build_folder,
            fqbn,
            profile: match self.profile {
                ProfileUse::Named(name) => Some(name),
                _ => None,
            },
            libraries: self.libraries,
            properties: &[],
        });
        _ = fs::remove_dir_all(&self.scratch);
        result
    }

    fn compile(&self, job: Job<'_>, target: &Target) -> Result<BuildOutput> {
        let (folder, build_folder) = (folder_of(self.main_file), job.build_folder);
        // The compiler sees copies of the sketch's files, but people and reports want the originals.
        let copies = [
            build_folder.join("sketch"),
            folder_of(job.main_file).to_owned(),
        ];

        let mut properties = vec![format!("build.f_cpu={}L", target.clock.hertz())];
        let own = self.builder.properties(&Job {
            properties: &properties,
            ..job
        })?;
        properties.extend(self.extra_flags(&own, &copies));
        let output = self.builder.compile(&Job {
            properties: &properties,
            ..job
        })?;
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
        let inputs = inputs_of(build_folder, &copies, folder);
        Ok(BuildOutput { image, inputs })
    }

    /// Returns the main file to give the builder, after copying the sketch if the builder would
    /// refuse its folder.
    ///
    /// arduino-cli takes a sketch only from a folder of the same name, and arduino-builder takes
    /// none from a hidden folder. Only a copy without the project file is safe from its default profile.
    fn stage_if_needed(&self) -> io::Result<PathBuf> {
        let (folder, stem) = (folder_of(self.main_file), self.main_file.file_stem());
        let is_hidden = lower_case_name(folder).starts_with('.');
        let is_taken = match self.builder {
            Builder::Cli(_) => folder.file_name() == stem && self.profile != ProfileUse::None,
            Builder::Classic(_) => folder.file_name() == stem || !is_hidden,
        };
        if is_taken {
            return Ok(self.main_file.to_owned());
        }
        let stage = self.scratch.join("stage").join(stem.unwrap_or_default());
        let copy_of = |file: &Path| stage.join(file.strip_prefix(folder).unwrap_or(file));
        for file in sources_in(folder, true) {
            fs::create_dir_all(folder_of(&copy_of(&file)))?;
            fs::copy(&file, copy_of(&file))?;
        }
        if self.profile == ProfileUse::None {
            for name in sketch_project::FILE_NAMES {
                _ = fs::remove_file(stage.join(name));
            }
        }
        Ok(copy_of(self.main_file))
    }

    /// Returns the build properties that add the defines and the debug information to the platform's
    /// `own` flags. Boards' options keep such things as `-flto` there.
    fn extra_flags(&self, own: &Properties, copies: &[PathBuf]) -> [String; 4] {
        // Plain `-g` gives stabs in avr-gcc 5, which have no variables and no inlined calls.
        let mut flags = "-gdwarf-2".to_owned();
        let folder = folder_of(self.main_file).display();
        for copy in copies.iter().filter(|copy| copy.starts_with(&self.scratch)) {
            flags += &format!(" \"-fdebug-prefix-map={}={folder}\"", copy.display());
        }
        for define in self.defines {
            flags += &format!(" \"-D{define}\"");
        }
        [
            ("cpp", self.builder.workaround_flags()),
            ("c", ""),
            ("S", ""),
            ("c.elf", ""),
        ]
        .map(|(step, workaround)| {
            let name = format!("compiler.{step}.extra_flags");
            let own = own.get(&name).map_or("", String::as_str);
            format!("{name}={own} {flags} {workaround}")
        })
    }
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
