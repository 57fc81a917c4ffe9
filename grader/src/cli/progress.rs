//! A progress bar on stderr, if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use model::Progress;

const TICK: Duration = Duration::from_millis(100);

/// Shows the progress of one job after another.
pub struct Bar(ProgressBar);

impl Bar {
    /// A bar that shows nothing until a job begins.
    pub fn new() -> Bar {
        Bar(ProgressBar::no_length())
    }

    /// Shows that `work`, which has no steps to count, is going on.
    pub fn spin<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
        let bar = Bar::new();
        bar.begin(doing, 1);
        let done = work();
        bar.end();
        done
    }
}

impl Progress for Bar {
    fn begin(&self, doing: &'static str, steps: usize) {
        let template = if steps > 1 {
            "{prefix} {bar:30} {pos}/{len}, {eta} left"
        } else {
            "{spinner} {prefix}"
        };
        self.0.reset();
        self.0.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.0.set_length(steps as u64);
        self.0.set_prefix(doing);
        if steps == 1 && !self.0.is_hidden() {
            self.0.enable_steady_tick(TICK);
        }
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn end(&self) {
        self.0.disable_steady_tick();
        self.0.finish_and_clear();
    }
}
