//! Builds firmware with a shell command.

use std::path::{Path, PathBuf};
use std::process::Command;

use avrig_config::dependencies::Dependency;
use avrig_config::diagnostic::Result;
use avrig_config::files::folder_of;
use avrig_config::text::display_path;
use avrig_config::yaml::Node;

use super::cache::{self, BuildOutput, CacheEntry};
use super::tool;

/// The shell's exit status for a command that it cannot find.
const COMMAND_NOT_FOUND: i32 = 127;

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
    pub fn make(&self, image: &Path) -> Result<()> {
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
            return self.run();
        };
        let build = || {
            self.run()?;
            let inputs = image.exists().then(Vec::new);
            Ok(BuildOutput { image, inputs })
        };
        entry
            .image((&self.command, cache::environment("")), inputs, build)
            .map(drop)
    }

    fn run(&self) -> Result<()> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &self.command]).current_dir(&self.folder);
        let output = tool::run(&mut shell, "install a POSIX shell")?;
        let default_help = match output.status.code() {
            Some(0) => return Ok(()),
            Some(COMMAND_NOT_FOUND) => "install the missing tool, or put it on the PATH",
            _ => "mend what the build reports",
        };
        let what = format!("`{}`", self.command);
        Err(tool::failed(
            &what,
            output.status,
            &tool::combined_output(&output),
            default_help,
        ))
    }
}
