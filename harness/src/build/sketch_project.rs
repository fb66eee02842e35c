//! Reads `sketch.yaml`, in which Arduino's tools keep a sketch's board and its build profiles.

use std::path::Path;

use avrig_config::diagnostic::Result;
use avrig_config::text::display_path;
use avrig_config::yaml::{self, Node};

/// The file's names. Arduino's tools read the first that exists.
pub(super) const FILE_NAMES: [&str; 2] = ["sketch.yaml", "sketch.yml"];
/// The value of a rig's `profile` that stands for none, not even the default one.
pub(super) const NO_PROFILE: &str = "none";

/// A build profile, which pins a board and the versions of a core and of libraries.
pub(crate) struct Profile {
    pub name: String,
    pub fqbn: Option<String>,
    pub is_default: bool,
}

/// What a sketch's project file says. Without a file, it says nothing.
#[derive(Default)]
pub(crate) struct SketchProject {
    pub profiles: Vec<Profile>,
    pub default_fqbn: Option<String>,
}

impl SketchProject {
    /// Reads the project file in a sketch's folder.
    pub fn load(folder: &Path) -> Result<Self> {
        let paths = FILE_NAMES.map(|name| folder.join(name));
        let Some(path) = paths.iter().find(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let root = yaml::load(path, "the sketch's project file")?;
        let text = |node: &Node, key| {
            let value = node.get(key).filter(|value| !value.is_empty());
            value
                .map(|value| value.text("a name").map(str::to_owned))
                .transpose()
        };
        let default = text(&root, "default_profile")?;
        let mut profiles = Vec::new();
        if let Some(listed) = root.get("profiles").filter(|listed| !listed.is_empty()) {
            for entry in listed.entries("profiles")? {
                let name = entry.key.text("a profile's name")?.to_owned();
                profiles.push(Profile {
                    fqbn: text(&entry.value, "fqbn")?,
                    is_default: Some(&name) == default.as_ref(),
                    name,
                });
            }
        }
        let project = Self {
            profiles,
            default_fqbn: text(&root, "default_fqbn")?,
        };
        if let Some((node, name)) = root.get("default_profile").zip(default)
            && project.default_profile().is_none()
        {
            let error = node.error(format!("{} has no profile `{name}`", display_path(path)));
            return Err(error.suggest(&name, project.names()));
        }
        Ok(project)
    }

    /// Lists the profiles' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.profiles.iter().map(|profile| &*profile.name)
    }

    /// Returns the profile that `arduino-cli` takes when it is given none.
    pub fn default_profile(&self) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.is_default)
    }

    /// Returns the board that `arduino-cli` builds for when it is given none.
    pub fn fqbn(&self) -> Option<&str> {
        let of_profile = self
            .default_profile()
            .and_then(|profile| profile.fqbn.as_deref());
        of_profile.or(self.default_fqbn.as_deref())
    }
}

/// Returns whether two fully qualified board names agree in their first parts: two for the core, and
/// three for the board without its options.
pub(crate) fn agree(one: &str, other: &str, parts: usize) -> bool {
    one.split(':').take(parts).eq(other.split(':').take(parts))
}
