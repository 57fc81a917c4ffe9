//! Measures programs in turn, so that a change in the machine's load falls on all of them alike.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// A program, its arguments, and the file on its stdin.
pub struct Entrant {
    program: PathBuf,
    args: Vec<String>,
    input: PathBuf,
}

impl Entrant {
    pub fn new(program: &Path, args: &[&str], input: &Path) -> Self {
        let args = args.iter().map(|&arg| arg.into()).collect();
        Self { program: program.into(), args, input: input.into() }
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
        let peak_bytes = usage_of(entrant)?.peak_bytes;
        finishes.push(Finish { best: times[0], median: times[rounds / 2], peak_bytes, output });
    }
    finishes.try_into().ok().context("an entrant has no result")
}

const BYTES_PER_UNIT: i64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

pub struct Usage {
    pub wall: Duration,
    /// Of the program and all that it started.
    pub cpu: Duration,
    /// Of the largest of those processes.
    pub peak_bytes: u64,
    pub output: String,
}

/// Runs `entrant` once, for its own peak memory and CPU time.
///
/// A child's `ru_maxrss` starts at the size of the process that spawned it, and the benchmark holds
/// whole inputs. So a fresh, small copy of the benchmark spawns the program and reports the figure.
pub fn usage_of(entrant: &Entrant) -> Result<Usage> {
    let began = Instant::now();
    let output = Command::new(std::env::current_exe()?)
        .arg("--peak-of")
        .arg(&entrant.program)
        .args(&entrant.args)
        .stdin(File::open(&entrant.input)?)
        .stderr(Stdio::inherit())
        .output()?;
    let wall = began.elapsed();
    ensure!(output.status.success(), "cannot measure {entrant}");
    let (output, figures) =
        str::from_utf8(&output.stdout)?.trim_end().rsplit_once('\n').context("no figures")?;
    let (peak, cpu) = figures.split_once(' ').context("no figures")?;
    Ok(Usage {
        wall,
        cpu: Duration::from_micros(cpu.parse()?),
        peak_bytes: peak.parse()?,
        output: output.into(),
    })
}

/// The small copy's side of [`usage_of`].
pub fn launch(program: &OsStr, args: &[OsString]) -> Result<()> {
    let status = Command::new(program).args(args).status()?;
    ensure!(status.success(), "{} ended with {status}", program.display());
    let used = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    println!(
        "\n{} {}",
        used.max_rss() * BYTES_PER_UNIT,
        (used.user_time() + used.system_time()).num_microseconds()
    );
    Ok(())
}

/// A table of our program against a textbook one, with a row for each input.
#[derive(Default)]
pub struct Comparison {
    rows: Vec<String>,
}

impl Comparison {
    pub fn add(&mut self, input: &str, ours: &Finish, textbook: &Finish) {
        let cells = [
            input.into(),
            times(ours),
            times(textbook),
            format!("{:.1}x", ours.speed_over(textbook)),
            memory(ours),
            memory(textbook),
        ];
        self.rows.push(cells.join(" | "));
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Input | Ours, ms | Textbook, ms | Speed-up | Ours, MiB | Textbook, MiB |")?;
        writeln!(f, "|---|--:|--:|--:|--:|--:|")?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {row} |"))
    }
}

/// The best time in milliseconds, with the median in brackets.
pub fn times(finish: &Finish) -> String {
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    format!("{:.1} ({:.1})", millis(finish.best), millis(finish.median))
}

/// The peak memory in MiB.
fn memory(finish: &Finish) -> String {
    format!("{:.1}", finish.peak_bytes as f64 / f64::from(1 << 20))
}
