//! What the subcommands share: arguments, exit statuses and the two output streams.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytes::Bytes;
use indicatif::{ProgressBar, ProgressStyle};

use crate::grade::Grader;
use crate::model::{Limits, PendingReason, Progress, Submission, SubmissionResult, Suite};
use crate::text::visible;
use crate::{intake, suite};

/// The exit status. Of several, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Ok = 0,
    Failed = 1,
    Error = 2,
}

impl Exit {
    pub fn wrong_if(is_wrong: bool) -> Exit {
        if is_wrong { Exit::Failed } else { Exit::Ok }
    }
}

#[derive(clap::Args)]
pub struct SuiteArg {
    /// A built-in suite (see `grader list`), or a folder with an assignment.toml
    #[arg(value_name = "SUITE")]
    pub suite: PathBuf,
    /// Course files that the suite's harness needs, such as rars=rars.jar; `grader doctor` lists them
    #[arg(long = "with", value_name = "NAME=PATH", value_parser = supply)]
    given: Vec<(String, PathBuf)>,
}

pub fn supply(text: &str) -> Result<(String, PathBuf)> {
    let (name, path) = text.split_once('=').context("expected NAME=PATH")?;
    Ok((name.to_owned(), std::path::absolute(path)?))
}

impl SuiteArg {
    pub fn load(&self) -> Result<Suite> {
        suite::load(crate::courses::catalog(), &self.suite, &self.given())
    }

    pub fn given(&self) -> suite::SuiteOverrides {
        suite::SuiteOverrides::supplies(self.given.clone())
    }
}

#[derive(clap::Args)]
pub struct OneSubmission {
    #[command(flatten)]
    pub suite: SuiteArg,
    /// A folder, an archive, a source file or a built program
    #[arg(default_value = ".")]
    pub submission: PathBuf,
}

impl OneSubmission {
    /// A command that writes this submission's smallest failing input to `failing.in`.
    pub fn save_command(&self) -> String {
        let paths = [&self.suite.suite, &self.submission].map(|path| path.to_string_lossy());
        let paths = shlex::try_join(paths.iter().map(|path| &**path)).unwrap_or_default();
        format!("grader hunt {paths} --save failing.in")
    }

    pub fn open(&self) -> Result<(Grader, Submission)> {
        let suite = self.suite.load()?;
        let submission = intake::submission(&self.submission, &suite.build)?;
        let grader = Grader::new(suite, [self.submission.clone()])?.spread_for(1);
        if !grader.sandbox.confines_files() {
            tell("note: this machine has no sandbox, so the program can reach your files");
        }
        Ok((grader, submission))
    }
}

#[derive(clap::Args)]
pub struct Jobs {
    /// How many submissions to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn apply(&self) -> Result<()> {
        let threads = self.jobs.map_or(0, NonZeroUsize::get);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }
}

#[derive(clap::Args)]
pub struct Tolerance {
    /// Treat points that wait for a missing tool as a warning
    #[arg(long)]
    allow_missing_tools: bool,
}

impl Tolerance {
    pub fn stops_for(&self, reason: PendingReason) -> bool {
        reason == PendingReason::Fault
            || (reason == PendingReason::MissingTool && !self.allow_missing_tools)
    }

    pub fn status<'a>(&self, results: impl IntoIterator<Item = &'a SubmissionResult>) -> Exit {
        let reasons = [PendingReason::Fault, PendingReason::MissingTool];
        let is_held = |result: &SubmissionResult| {
            reasons.iter().any(|&why| self.stops_for(why) && result.waits_for(why))
        };
        if results.into_iter().any(is_held) { Exit::Error } else { Exit::Ok }
    }
}

/// Reads a file, or stdin for `-`.
pub fn read(path: &Path) -> Result<Bytes> {
    let source: io::Result<Box<dyn Read>> = if path == "-" {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    Ok(crate::files::read_bounded(source, path, Limits::DISK)?.into())
}

/// Prints text that may hold our own colours.
pub fn show(text: impl Display) -> Result<()> {
    Ok(anstream::stdout().write_all(text.to_string().as_bytes())?)
}

/// Prints data, byte for byte.
pub fn emit(bytes: impl AsRef<[u8]>) -> Result<()> {
    Ok(io::stdout().write_all(bytes.as_ref())?)
}

pub fn emit_json(value: &impl serde::Serialize) -> Result<()> {
    emit(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes a line to stderr, which may be closed.
pub fn tell(message: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", visible(message.as_ref()));
}

/// A progress bar on stderr, if that is a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    /// Shows that work of unknown length is going on.
    pub fn spin<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
        let spinner = ProgressBar::new_spinner().with_message(doing);
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        let done = work();
        spinner.finish_and_clear();
        done
    }

    pub fn new() -> Bar {
        let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len}, {eta} left");
        Bar(ProgressBar::no_length().with_style(style.expect("the template is valid")))
    }
}

impl Progress for Bar {
    fn begin(&self, doing: &'static str, steps: usize) {
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_prefix(doing);
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn end(&self) {
        self.0.finish_and_clear();
    }
}
