//! Builds firmware with a shell command.

use std::path::{Path, PathBuf};
use std::process::Command;

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::{display_path, strip_ansi};
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Node;

use super::cache::{self, BuildOutput, CacheEntry};
use super::{cargo, staleness, tool};

/// The shell's exit status for a command that it cannot find.
const COMMAND_NOT_FOUND: i32 = 127;
/// The script that runs the command in `$1`, with the exit status that `sh` would give. It logs
/// after [`FAILED_MARK`] each line that fails, and each pipeline whose first command does.
///
/// It is for bash, since Debian's `sh` tells neither, and on one line, so that bash's messages count
/// the command's own lines. Status 141 is that of a program whose reader, such as `head`, has seen
/// enough. With `xpg_echo`, `echo` takes escapes as in that `sh`.
const SCRIPT: &str = concat!(
    r#"shopt -s xpg_echo; set -E -T; exec 9>&2; "#,
    r#"log_failure() { printf '\nfailed in the build: %s\n' "$1" >&9; }; "#,
    r#"trap 'log_failure "\`$BASH_COMMAND\`"' ERR; "#,
    r#"trap 'case "${PIPESTATUS[*]}" in 0\ * | 141\ *) ;; *\ *) log_failure "the start of a pipeline" ;; esac' DEBUG; "#,
    r#"eval "shift; $1"$'\n\nexit'"#,
);

/// The start of bash's own messages, such as that it cannot find a command.
const SHELL_MARK: &str = "build: ";

/// The start of a line in which [`SCRIPT`] logs a command that failed.
const FAILED_MARK: &str = "failed in the build: ";
/// The file in the cache that says which sources the image was made from.
const IMAGE_RECORD: &str = "image.json";

/// A rig's `build` command, with the folder in which it runs and the files that it reads.
#[derive(Clone)]
pub(crate) struct Recipe {
    command: String,
    folder: PathBuf,
    /// All that the command reads. If none is given, only the command can tell what is stale.
    sources: Vec<(PathBuf, Node)>,
}

impl Recipe {
    /// Reads the values of `build` and `sources`.
    pub fn read(command: &Node, sources: Option<&Node>) -> Result<Self> {
        let rig = command
            .place
            .as_ref()
            .map_or(Path::new(""), |place| &place.source.path);
        let sources = sources
            .map(|list| list.one_or_more("file or folder"))
            .transpose()?;
        let source = |node: &Node| Ok((node.path("a path")?, node.clone()));
        Ok(Self {
            command: command.text("a command")?.to_owned(),
            folder: folder_of(rig).to_owned(),
            sources: sources
                .unwrap_or_default()
                .iter()
                .map(source)
                .collect::<Result<_>>()?,
        })
    }

    /// Runs the command, unless its sources are known and `image` is up to date with them.
    ///
    /// Returns a warning if the command succeeded, but `image` may be stale all the same. A command
    /// that only prepares a sketch or a crate need not write it.
    pub fn make(&self, image: &Path, writes_image: bool) -> Result<Option<Warning>> {
        if self.sources.is_empty() {
            Dependency::SourceTree(self.folder.clone()).note();
            return self.run();
        }
        let mut inputs = Vec::new();
        for (path, node) in &self.sources {
            // A misspelt source would never change, and the image would stay stale.
            if !path.exists() {
                Dependency::Path(path.clone()).note();
                let error = node.error(format!("the source {} does not exist", display_path(path)));
                return Err(error.help("name files and folders, without wildcards"));
            }
            inputs.push(Dependency::Tree(cache::absolute(path)));
        }
        let image = std::path::absolute(image).unwrap_or_else(|_| image.to_owned());
        let Ok(entry) = CacheEntry::open((cache::absolute(&self.folder), &image)) else {
            return self.run_and_check(&image, writes_image, None);
        };
        let mut warning = None;
        let build = || {
            warning =
                self.run_and_check(&image, writes_image, Some(&entry.folder.join(IMAGE_RECORD)))?;
            // A suspect build is not recorded, so the next run builds and warns again.
            let inputs = (image.exists() && warning.is_none()).then(Vec::new);
            Ok(BuildOutput { image, inputs })
        };
        entry.image((&self.command, cache::environment("")), inputs, build)?;
        Ok(warning)
    }

    /// Runs the command, and returns a warning if it passed over a change in its sources.
    fn run_and_check(
        &self,
        image: &Path,
        writes_image: bool,
        record: Option<&Path>,
    ) -> Result<Option<Warning>> {
        let before = Dependency::Path(image.to_owned()).fingerprint();
        let warning = self.run()?;
        if warning.is_some() || !writes_image {
            return Ok(warning);
        }
        let sources = self.sources.iter().map(|(path, _)| cache::absolute(path));
        let missed = staleness::missed_source(image, before, sources, record);
        Ok(missed.map(|source| {
            let (source, image) = (display_path(&source), display_path(image));
            let diagnostic = Diagnostic::new(format!(
                "{source} has changed, but the build left {image} as it was"
            ))
            .help(format!(
                "make the build depend on {source}; if the image is right as it is, touch it"
            ));
            Warning::new(WarningKind::StaleImage, diagnostic)
        }))
    }

    /// Runs the command. It fails if its last line does, or an earlier one that reports an error of
    /// the compiler's. Any other failed line may be harmless, as a second `mkdir` is, and only warns.
    fn run(&self) -> Result<Option<Warning>> {
        let mut shell = Command::new("bash");
        shell
            .args(["-c", SCRIPT, "build", &self.command])
            .current_dir(&self.folder);
        cargo::keep_pinned_toolchain(&mut shell, &self.folder);
        let output = tool::run(&mut shell, "install bash")?;
        let log = strip_ansi(&tool::combined_output(&output));
        let failed_line = log.lines().find_map(|line| line.strip_prefix(FAILED_MARK));
        let error = log.lines().find(|line| is_compiler_error(line));
        let complaint = log.lines().find(|line| line.starts_with(SHELL_MARK));
        let is_shown = |line: &&str| !line.is_empty() && !line.starts_with(FAILED_MARK);
        let shown = log.lines().filter(is_shown).collect::<Vec<_>>().join("\n");
        let help = match output.status.code() {
            Some(COMMAND_NOT_FOUND) => "install the missing tool, or put it on the PATH",
            _ => "mend what the build reports",
        };
        if !output.status.success() {
            let what = match self.command.trim() {
                lines if lines.contains('\n') => "a line of `build`".to_owned(),
                line => format!("`{line}`"),
            };
            return Err(tool::failed(&what, output.status, &shown, help));
        }
        let suspect =
            Diagnostic::new("the build went on after an error, so its image may be an old one");
        let suspect = match (failed_line, error) {
            (None, None) if complaint.is_none() => return Ok(None),
            (Some(line), Some(_)) => {
                let error = Diagnostic::new(format!("the firmware's build failed, at {line}"));
                return Err(error.note(shown).help(help));
            }
            (Some(line), None) => suspect.note(format!("{line} failed")).help("mend that, or put `|| true` after a command that may fail"),
            (None, error) => suspect.note(error.or(complaint).unwrap_or_default()).help("mend the error, and give each command a line of its own, so that its failure stops the build"),
        };
        Ok(Some(Warning::new(WarningKind::StaleImage, suspect)))
    }
}

/// Returns whether a line of a build's output is an error of a compiler, a linker or `make`.
fn is_compiler_error(line: &str) -> bool {
    let marks = [": error:", ": fatal error:", ": Error:", ": *** "];
    line.starts_with("error:") || marks.iter().any(|mark| line.contains(mark))
}
