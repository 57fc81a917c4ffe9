//! Standard input, output and error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use bytes::Bytes;
use indicatif::{ProgressBar, ProgressStyle};

use class::report::terminal::{BAD, GOOD};
use engine::files::read_bounded;
use model::text::visible;
use model::{Limits, Outcome, Progress};

/// Reads a file, or stdin for `-`.
pub fn read(path: &Path) -> Result<Bytes> {
    let bytes = if path == "-" {
        read_bounded(Ok(io::stdin()), path, Limits::DISK)?
    } else {
        read_bounded(File::open(path), path, Limits::DISK)?
    };
    Ok(bytes.into())
}

/// Prints text that may hold our own colours.
pub fn show(text: impl Display) -> Result<()> {
    unless_reader_left(anstream::stdout().write_all(text.to_string().as_bytes()))
}

/// Prints data, byte for byte.
pub fn emit(bytes: impl AsRef<[u8]>) -> Result<()> {
    unless_reader_left(io::stdout().write_all(bytes.as_ref()))
}

/// A reader that stops early, as `head` does, must not change the command's exit status.
fn unless_reader_left(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

pub fn emit_json(value: &impl serde::Serialize) -> Result<()> {
    emit(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes a line to stderr, which may be closed.
pub fn tell(message: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", visible(message.as_ref()));
}

/// The colour in which to show an outcome.
pub fn style_of(outcome: &Outcome) -> Style {
    if outcome.is_failure() { BAD } else { GOOD }
}

const TICK: Duration = Duration::from_millis(100);

/// Shows the progress of one job after another on stderr, if that is a terminal.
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
