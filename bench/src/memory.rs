//! A program's own peak memory.
//!
//! A child's `ru_maxrss` starts at the size of the process that spawned it, and the benchmark holds
//! whole inputs. So a fresh, small copy of the benchmark spawns the program and reports the figure.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};

use crate::race::Entrant;

const BYTES_PER_UNIT: i64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// Runs `entrant` once, and gives its peak resident memory in bytes.
pub fn peak(entrant: &Entrant) -> Result<u64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("--peak-of")
        .arg(&entrant.program)
        .args(&entrant.args)
        .stdin(File::open(&entrant.input)?)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cannot measure the memory of {entrant}");
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

/// The small copy's side of [`peak`].
pub fn launch(program: &OsStr, args: &[OsString]) -> Result<()> {
    let status = Command::new(program).args(args).stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{} ended with {status}", program.display());
    println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * BYTES_PER_UNIT);
    Ok(())
}
