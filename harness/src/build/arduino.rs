//! Arduino's two build tools, behind one interface.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use avrig_config::diagnostic::{Diagnostic, Result};

use super::tool::{self, on_path};

/// The folders in which Debian and Ubuntu install the core and the builder's own recipes.
const HARDWARE: [&str; 2] = ["/usr/share/arduino/hardware", "/usr/share/arduino-builder"];
const TOOLS: &str = "/usr/share/arduino";
const BUILT_IN_LIBRARIES: &str = "/usr/share/arduino/libraries";
/// The version of the last IDE that used arduino-builder. Libraries test `ARDUINO` against such
/// numbers.
const IDE_VERSION: &str = "10819";
/// The settings files of a core or a library, which no compiler lists among its inputs.
pub(super) const SETTINGS_FILES: [&str; 5] = [
    "platform.txt",
    "platform.local.txt",
    "boards.txt",
    "boards.local.txt",
    "library.properties",
];

/// The advice for someone who has neither tool.
const INSTALL_HELP: &str = "install arduino-cli and run `arduino-cli core install arduino:avr`; or on Debian or Ubuntu, `apt-get install arduino-builder arduino-core-avr`";

/// Build properties, by name.
pub(super) type Properties = HashMap<String, String>;

/// An installed build tool, with the path of its program.
#[derive(Hash)]
pub(super) enum Builder {
    /// `arduino-cli`.
    Cli(PathBuf),
    /// `arduino-builder`, from the 1.x IDE.
    Classic(PathBuf),
}

/// The arguments of one build.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub main_file: &'a Path,
    pub build_folder: &'a Path,
    /// The fully qualified board name, such as `arduino:avr:uno`.
    pub fqbn: &'a str,
    /// The profile to name. `arduino-cli` takes a default one by itself.
    pub profile: Option<&'a str>,
    pub libraries: &'a [PathBuf],
    /// The build properties, each as `name=value`.
    pub properties: &'a [String],
}

impl Builder {
    /// Finds a tool on the `PATH`, preferring `arduino-cli`.
    pub fn find() -> Result<Self> {
        let classic = || on_path("arduino-builder").map(Self::Classic);
        on_path("arduino-cli").map(Self::Cli).or_else(classic).ok_or_else(|| {
            Diagnostic::new("building a sketch needs `arduino-cli` or `arduino-builder`, and neither is on the PATH")
                .help(INSTALL_HELP)
        })
    }

    /// Returns the tool's name in backticks, for messages.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cli(_) => "`arduino-cli`",
            Self::Classic(_) => "`arduino-builder`",
        }
    }

    /// Lists the paths that change when a tool, a core or a library is installed, removed or
    /// configured.
    pub fn installation(&self) -> Vec<PathBuf> {
        let hardware = sketchbook().join("hardware");
        // A board that borrows another vendor's core leaves no trace in what the compiler reads.
        let platforms = subfolders(&hardware)
            .into_iter()
            .flat_map(|vendor| subfolders(&vendor));
        let mut paths: Vec<_> = platforms
            .flat_map(|platform| SETTINGS_FILES.map(|name| platform.join(name)))
            .collect();
        paths.push(hardware);
        match self {
            Self::Cli(program) => {
                let data = folder_from("ARDUINO_DIRECTORIES_DATA", ".arduino15");
                let within = [
                    "arduino-cli.yaml",
                    "packages/arduino/hardware/avr",
                    "packages/arduino/tools/avr-gcc",
                ];
                paths.extend(within.map(|name| data.join(name)));
                paths.extend(std::env::var_os("ARDUINO_CONFIG_FILE").map(PathBuf::from));
                paths.push(program.clone());
            }
            Self::Classic(program) => {
                paths.extend(on_path("avr-gcc"));
                paths.extend([
                    program.clone(),
                    Path::new(HARDWARE[1]).join("platform.txt"),
                    "/usr/lib/avr/include".into(),
                ]);
            }
        }
        paths
    }

    /// Lists the folders in which the tool looks for libraries, apart from the core's own.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![sketchbook().join("libraries")];
        folders.extend(matches!(self, Self::Classic(_)).then(|| BUILT_IN_LIBRARIES.into()));
        folders
    }

    /// Runs `job`, and returns the tool's output and status.
    pub fn compile(&self, job: &Job<'_>) -> Result<Output> {
        tool::run(self.command(job).arg(job.main_file), INSTALL_HELP)
    }

    /// Asks for the build properties that `job` would have: those of the core, the board and its options.
    pub fn properties(&self, job: &Job<'_>) -> Result<Properties> {
        let flag = match self {
            Self::Cli(_) => "--show-properties",
            Self::Classic(_) => "-dump-prefs",
        };
        let output = tool::run(self.command(job).arg(flag).arg(job.main_file), INSTALL_HELP)?;
        if !output.status.success() {
            let help = format!(
                "check the board `{}`, and that its core is installed",
                job.fqbn
            );
            return Err(tool::failed(
                self.name(),
                output.status,
                &tool::combined_output(&output),
                &help,
            ));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Ok(pairs
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect())
    }

    /// Returns the command for `job`, but for its last argument, the sketch.
    fn command(&self, job: &Job<'_>) -> Command {
        let (Self::Cli(program) | Self::Classic(program)) = self;
        let mut command = Command::new(program);
        let [fqbn, build_path, libraries, property] = match self {
            Self::Cli(_) => {
                // `--clean` also keeps it from taking a core from its own cache, which lists no inputs.
                command.args(["compile", "--clean"]);
                command.args(job.profile.into_iter().flat_map(|name| ["--profile", name]));
                ["--fqbn", "--build-path", "--libraries", "--build-property"]
            }
            Self::Classic(_) => {
                let folders = [
                    ("-hardware", HARDWARE[0].into()),
                    ("-hardware", HARDWARE[1].into()),
                    ("-hardware", sketchbook().join("hardware")),
                    ("-tools", TOOLS.into()),
                    ("-built-in-libraries", BUILT_IN_LIBRARIES.into()),
                    ("-libraries", sketchbook().join("libraries")),
                ];
                for (flag, folder) in folders.iter().filter(|(_, folder)| folder.is_dir()) {
                    command.arg(flag).arg(folder);
                }
                command.args(["-core-api-version", IDE_VERSION]);
                ["-fqbn", "-build-path", "-libraries", "-prefs"]
            }
        };
        command
            .args([fqbn, job.fqbn, build_path])
            .arg(job.build_folder);
        for folder in job.libraries {
            command.arg(libraries).arg(folder);
        }
        for setting in job.properties {
            command.args([property, setting]);
        }
        command
    }

    /// Returns the C++ flags that this tool's compiler needs. Debian's avr-gcc lacks a macro that
    /// the core's String class uses.
    pub fn workaround_flags(&self) -> &'static str {
        match self {
            Self::Cli(_) => "",
            Self::Classic(_) => "-DDECIMAL_DIG=__DECIMAL_DIG__",
        }
    }
}

/// Lists the folders within a folder, in order of name.
pub(super) fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    folders
}

fn sketchbook() -> PathBuf {
    folder_from("ARDUINO_DIRECTORIES_USER", "Arduino")
}

/// Returns the folder that an environment variable names, or else `in_home` below the home folder.
fn folder_from(variable: &str, in_home: &str) -> PathBuf {
    let default = || std::env::home_dir().unwrap_or_default().join(in_home);
    std::env::var_os(variable).map_or_else(default, PathBuf::from)
}
