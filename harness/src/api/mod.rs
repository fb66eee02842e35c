//! The crate's public API.
//!
//! It builds the same steps as a scenario file, through the same reader, so that both are checked
//! and judged alike.

mod bench;
mod expect;
mod fuzz;
mod message;
mod part;
mod race;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use avrig_config::diagnostic::Diagnostic;
use avrig_config::text::strip_ansi;
use avrig_config::warning::Warning;
use avrig_config::yaml::Node;
use avrig_engine::verdict::{Failure, Status};
use avrig_sim::Image;

pub use self::bench::{Bench, Saved};
pub use self::expect::Expect;
pub use self::fuzz::Fuzz;
pub use self::message::Message;
pub use self::part::{Drive, Part, Pins};
pub use self::race::Race;
pub use crate::game::{Play, Side};
use crate::project::Project;
use crate::report::failure;
use crate::suite::{self, Case, Options};

/// A failed check, or bad input. [`Error::is_failure`] tells which.
///
/// `Display` and `Debug` both give the whole explanation, so `?` and `unwrap` in a test show it.
pub struct Error(Box<Failure>);

impl Error {
    /// Returns whether the firmware is at fault. If it is not, the rig, the image or the test is.
    pub fn is_failure(&self) -> bool {
        self.0.status() == Status::Failed
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(strip_ansi(&failure::render(&self.0)).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Prints warnings to standard error, where a test runner captures them.
fn print_warnings(warnings: &[Warning]) {
    for warning in warnings {
        eprintln!("{}", strip_ansi(&warning.render()));
    }
}

/// Writes bytes as a scenario lists them.
fn list_of(bytes: &[u8]) -> Node {
    Node::of_list(bytes.iter().map(|byte| Node::of_text(&byte.to_string())))
}

fn bad_input(diagnostic: Diagnostic) -> Error {
    Error(diagnostic.into())
}

/// A chip, the parts that are wired to it and its firmware, as a rig file describes them.
///
/// The file has been checked, and the firmware built and read. Any number of [`Bench`]es can be
/// made from one rig.
#[derive(Clone)]
pub struct Rig {
    wiring: Arc<avrig_engine::rig::Rig>,
    image: Arc<Image>,
}

impl Rig {
    /// Reads a rig file or a Wokwi `diagram.json`, and builds its firmware if the file says how.
    ///
    /// # Errors
    /// Fails if the file is invalid, or if the firmware cannot be built or does not suit the chip.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::build(path.as_ref(), None).map_err(bad_input)
    }

    /// Reads a rig as [`Rig::load`] does, but with `firmware` in place of the rig's own.
    ///
    /// `firmware` is an ELF file, a HEX file, a sketch or a `Cargo.toml`.
    pub fn load_with_firmware(
        path: impl AsRef<Path>,
        firmware: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Self::build(path.as_ref(), Some(firmware.as_ref())).map_err(bad_input)
    }

    fn build(path: &Path, firmware: Option<&Path>) -> Result<Self, Diagnostic> {
        let warn = &|warning: &Warning| print_warnings(std::slice::from_ref(warning));
        let project = Project::load(path, warn)?;
        let image = Arc::new(project.build_firmware(firmware, warn)?.image);
        Ok(Self {
            wiring: project.rig,
            image,
        })
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rig").field(&self.wiring.path).finish()
    }
}

/// A scenario file, together with the rig that it names or else the nearest.
///
/// ```
/// for scenario in avrig::Scenario::find("scenarios/menu")? {
///     scenario.run()?;
/// }
/// # Ok::<(), avrig::Error>(())
/// ```
pub struct Scenario(Case);

impl Scenario {
    /// Finds the scenarios in a file or below a folder, as `avrig test` does.
    ///
    /// # Errors
    /// Fails if there are none. A scenario that is invalid is still returned, and gives its error
    /// when it is run.
    pub fn find(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let cases =
            suite::load(&[path.as_ref().to_owned()], &Options::default()).map_err(bad_input)?;
        Ok(cases.into_iter().map(Self).collect())
    }

    /// Returns the path of the scenario's file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Returns the label of the row of `cases` that this is, if its file has any. Each row is a
    /// scenario of its own.
    pub fn case(&self) -> Option<&str> {
        self.0.row.as_deref()
    }

    /// Returns the scenario's `name`, or the name of its file if it has none. The label of a
    /// [case](Scenario::case) follows in brackets.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Runs the scenario from power-on. The firmware is built once for all scenarios that were
    /// found together. Warnings are printed to standard error.
    ///
    /// # Errors
    /// Fails if a check fails or the input is bad. A snapshot that is missing or differs is a
    /// failed check, and leaves a `.snap.new` file for review.
    pub fn run(&self) -> Result<(), Error> {
        self.run_with(&Options::default())
    }

    /// Runs the scenario as [`Scenario::run`] does, but a warning fails it, as under
    /// `avrig test --deny-warnings`.
    pub fn run_denying_warnings(&self) -> Result<(), Error> {
        self.run_with(&Options {
            denies_warnings: true,
            ..Options::default()
        })
    }

    fn run_with(&self, options: &Options) -> Result<(), Error> {
        let verdict = self.0.run(options);
        print_warnings(&verdict.warnings);
        verdict
            .failure
            .map_or(Ok(()), |failure| Err(Error(failure)))
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.0.path).finish()
    }
}
