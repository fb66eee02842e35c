//! Loads the rig and builds its firmware, and does so again when a file that they were made from changes.

use std::sync::Arc;
use std::time::Duration;

use avrig_config::dependencies::{self, Fingerprints};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_engine::bench::Bench;
use avrig_sim::Image;
use crossbeam_channel::Sender;

use crate::project::Project;
use crate::report::terminal;
use crate::suite::Options;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// The wait between a change and the build, since saving can take an editor several steps.
const DEBOUNCE: Duration = Duration::from_millis(50);

/// News of the files that the bench was made from.
pub(crate) enum Reload {
    /// This file has changed, and the build has begun.
    Building(String),
    /// The rig or the build has an error.
    Failed(Diagnostic),
    /// The rig and the image are as they were.
    Unchanged,
    /// This file has changed, and this is the new bench.
    Ready(String, Box<Bench>),
}

/// Makes benches from a project's files, and knows which files those are.
pub(crate) struct Loader<'a> {
    read_project: &'a (dyn Fn() -> Result<Project> + Sync),
    options: &'a Options,
    /// The files that the last attempt read: for the rig, and for the firmware.
    files: [Fingerprints; 2],
    /// The rig's files and the image of the latest bench.
    running: Option<(Fingerprints, Arc<Image>)>,
}

impl<'a> Loader<'a> {
    /// Makes a loader for the project that `read_project` reads.
    pub fn new(
        read_project: &'a (dyn Fn() -> Result<Project> + Sync),
        options: &'a Options,
    ) -> Self {
        Self {
            read_project,
            options,
            files: Default::default(),
            running: None,
        }
    }

    /// Makes a bench from the files as they are now.
    pub fn load(&mut self) -> Result<Bench> {
        let (project, files) = tracked(self.read_project);
        self.files = [files, Fingerprints::new()];
        let (project, options) = (project?, self.options);
        let (built, files) =
            tracked(|| project.flash(options.firmware.as_deref(), &terminal::print_warning));
        self.files[1] = files;
        let image = Arc::new(built?);
        self.running = Some((self.files[0].clone(), Arc::clone(&image)));
        let mut bench = Bench::new(project.rig, image, options.seed.unwrap_or(0), &[]);
        bench.set_engine(options.engine);
        Ok(bench)
    }

    /// Sends news of each change to the files, for as long as anybody listens.
    pub fn watch(mut self, news: &Sender<Reload>) {
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let Some(changed) = self.files.iter().find_map(dependencies::first_changed) else {
                continue;
            };
            let (name, before) = (display_path(changed.path()), self.running.clone());
            _ = news.send(Reload::Building(name.clone()));
            std::thread::sleep(DEBOUNCE);
            let outcome = match (self.load(), before) {
                (Err(error), _) => Reload::Failed(error),
                (Ok(bench), Some((rig, image)))
                    if rig == self.files[0] && image.flash() == bench.image.flash() =>
                {
                    Reload::Unchanged
                }
                (Ok(bench), _) => Reload::Ready(name, Box::new(bench)),
            };
            if news.send(outcome).is_err() {
                return;
            }
        }
    }
}

/// Returns what `work` gives, with the files that it read.
fn tracked<T>(work: impl FnOnce() -> T) -> (T, Fingerprints) {
    let mut result = None;
    let files = dependencies::track(|| result = Some(work()));
    (result.expect("the work has been done"), files)
}
