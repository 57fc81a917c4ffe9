//! A program's own peak memory and CPU time.
//!
//! A child's `ru_maxrss` starts at the size of the process that spawned it, and the benchmark holds
//! whole inputs. So a fresh, small copy of the benchmark spawns the program and reports the figure.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::race::Entrant;

const BYTES_PER_UNIT: i64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

pub struct Usage {
    pub wall: Duration,
    /// Of the program and all that it started.
    pub cpu: Duration,
    /// Of the largest of those processes.
    pub peak_bytes: u64,
    pub output: String,
}

/// Runs `entrant` once.
pub fn of(entrant: &Entrant) -> Result<Usage> {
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

/// The small copy's side of [`of`].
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
