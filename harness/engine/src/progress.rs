//! Shows the progress of scenarios, searches and gradings on standard error, if that is a terminal.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

const SHOW_AFTER: Duration = Duration::from_secs(1);
/// The number of positions in a bar, which only sets its resolution.
const BAR_LENGTH: f64 = 1e15;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// One line of the display. It appears once its work has taken a second, and goes when it is dropped.
pub struct Progress {
    /// The line's title, or `None` if it is never shown.
    title: Option<String>,
    template: &'static str,
    began: Instant,
    position: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    /// Makes a bar, for work whose size is known. Without a title it is never shown.
    pub fn bar(title: Option<String>) -> Self {
        Self::new(title, "{prefix} {wide_bar} {percent:>3}% {elapsed}")
    }

    /// Makes a spinner, for work whose end is not known. Without a title it is never shown.
    pub fn spinner(title: Option<String>) -> Self {
        Self::new(title, "{spinner} {prefix} {wide_msg} {elapsed}")
    }

    fn new(title: Option<String>, template: &'static str) -> Self {
        Self {
            title,
            template,
            began: Instant::now(),
            position: AtomicU64::new(0),
            bar: OnceLock::new(),
        }
    }

    /// Counts this share of the whole work, from 0 to 1, as done.
    pub fn advance(&self, share: f64) {
        self.position
            .fetch_add((share * BAR_LENGTH) as u64, Relaxed);
    }

    /// Redraws a bar.
    pub fn tick(&self) {
        if let Some(bar) = self.shown() {
            bar.set_position(self.position.load(Relaxed));
        }
    }

    /// Redraws a spinner, with these words on how far the work has come.
    pub(crate) fn tick_with(&self, message: impl FnOnce() -> String) {
        if let Some(bar) = self.shown() {
            bar.set_message(message());
            bar.tick();
        }
    }

    /// Returns the line on the terminal, if the work has taken long enough to have one.
    fn shown(&self) -> Option<&ProgressBar> {
        let title = self.title.as_ref()?;
        let add = || {
            let style = ProgressStyle::with_template(self.template);
            BARS.add(ProgressBar::new(BAR_LENGTH as u64))
                .with_finish(ProgressFinish::AndClear)
                .with_style(style.expect("the template is valid"))
                .with_elapsed(self.began.elapsed())
                .with_prefix(title.clone())
        };
        (self.began.elapsed() >= SHOW_AFTER).then(|| self.bar.get_or_init(add))
    }
}

/// Takes the display off the terminal while something else is printed.
pub fn suspend_progress(print: impl FnOnce()) {
    BARS.suspend(print);
}
