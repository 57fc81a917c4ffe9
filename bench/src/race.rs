//! Times programs in turn, so that a change in the machine's load falls on all of them alike.

use std::fmt::{self, Display};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::usage;

/// A program, its arguments, and the file on its stdin.
pub struct Entrant {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub input: PathBuf,
}

impl Entrant {
    pub fn new(program: &Path, args: &[&str], input: &Path) -> Self {
        let args = args.iter().map(|&arg| arg.into()).collect();
        Self { program: program.into(), args, input: input.into() }
    }

    /// A shell command, run in `folder` with nothing on stdin.
    pub fn shell(folder: &Path, script: &str) -> Self {
        let script = format!("cd \"$0\" && {script}");
        Self::new(
            Path::new("bash"),
            &["-c", &script, &folder.to_string_lossy()],
            Path::new("/dev/null"),
        )
    }

    /// The wall time from before the process starts until it has ended, and its output.
    fn run(&self) -> Result<(Duration, String)> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).stdin(File::open(&self.input)?).stderr(Stdio::inherit());
        let began = Instant::now();
        let output = command.output().with_context(|| format!("cannot run {self}"))?;
        let time = began.elapsed();
        ensure!(output.status.success(), "{self} ended with {}", output.status);
        Ok((time, String::from_utf8(output.stdout)?))
    }
}

impl Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.program.display())?;
        self.args.iter().try_for_each(|arg| write!(f, " {arg}"))?;
        write!(f, " < {}", self.input.display())
    }
}

/// How an entrant did.
pub struct Finish {
    pub best: Duration,
    pub median: Duration,
    pub peak_bytes: u64,
    /// What it printed on every run, for the caller to check.
    pub output: String,
}

impl Finish {
    /// How many times as fast as `other` this was, by their best times.
    pub fn speed_over(&self, other: &Self) -> f64 {
        other.best.div_duration_f64(self.best)
    }
}

/// Runs each entrant once to warm up, then `rounds` times in turn, then once for its memory.
pub fn race<const N: usize>(entrants: [Entrant; N], rounds: usize) -> Result<[Finish; N]> {
    let mut records = Vec::new();
    for entrant in &entrants {
        records.push((entrant.run()?.1, Vec::new()));
    }
    for _ in 0..rounds {
        for (entrant, (first_output, times)) in entrants.iter().zip(&mut records) {
            let (time, output) = entrant.run()?;
            ensure!(output == *first_output, "{entrant} changed its answer between runs");
            times.push(time);
        }
    }
    let mut finishes = Vec::new();
    for (entrant, (output, mut times)) in entrants.iter().zip(records) {
        times.sort();
        let peak_bytes = usage::of(entrant)?.peak_bytes;
        finishes.push(Finish { best: times[0], median: times[rounds / 2], peak_bytes, output });
    }
    finishes.try_into().ok().context("an entrant has no result")
}
