//! Shows a progress bar on standard error, if that is a terminal, once a search has taken a second.

use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use avrig_config::diagnostic::Place;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

const SHOW_AFTER: Duration = Duration::from_secs(1);
/// The number of positions in a bar, which only sets its resolution.
const BAR_LENGTH: f64 = 1e9;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The progress bar of one search.
pub struct Progress {
    title: String,
    began: Instant,
    /// The share of the work that is done, from 0 to 1.
    share: f64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(place: Option<&Place>) -> Self {
        let title = place.map(Place::file_and_line).unwrap_or_default();
        Self {
            title,
            began: Instant::now(),
            share: 0.0,
            bar: OnceLock::new(),
        }
    }

    /// Counts this share of the whole work as done.
    pub(crate) fn advance(&mut self, share: f64) {
        self.share += share;
    }

    /// Redraws the bar, if the search has taken long enough to have one.
    pub(crate) fn tick(&self) {
        if self.began.elapsed() < SHOW_AFTER {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}");
            let bar = BARS
                .add(ProgressBar::new(BAR_LENGTH as u64))
                .with_finish(ProgressFinish::AndClear);
            bar.with_style(style.expect("the template is valid"))
                .with_elapsed(SHOW_AFTER)
                .with_message(self.title.clone())
        });
        bar.set_position((self.share * BAR_LENGTH) as u64);
    }
}

/// Takes the bars off the terminal while something else is printed.
pub fn suspend_progress(print: impl FnOnce()) {
    BARS.suspend(print);
}
