//! Systems with no confinement, such as macOS: limits and process groups only.

use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::{env, io};

use rustix::process::Pid;

use super::machine::Shortage;
use super::pacer::Activity;
use super::protocol::{Protection, Setup};
use super::running::UsageSample;
use super::scratch::Scratch;
use model::{Execution, Refusal};

/// macOS counts `ru_maxrss` in bytes.
pub const MAX_RSS_UNIT: u64 = 1;

/// The path of the running program.
pub fn own_program() -> io::Result<PathBuf> {
    env::current_exe()
}

/// Always `None`, because running processes cannot be measured here.
pub fn sample_usage() -> Option<UsageSample> {
    None
}

/// Always `None`, because what a process waits for cannot be seen here.
pub fn activity(_stdin: u64) -> Option<Activity> {
    None
}

/// Does nothing. Only the process group can be found here, and the watcher ends that.
pub fn kill_descendants() {}

/// All of `limit`, because the user's processes cannot be counted here.
pub fn tasks_left_for_user(limit: u64) -> u64 {
    limit
}

/// The same interface as on Linux, with no known limits.
pub struct Container {
    pub memory: Option<u64>,
}

impl Container {
    pub fn find() -> Container {
        Container { memory: None }
    }

    pub fn shortages(&self) -> Vec<(Shortage, Option<u64>)> {
        Vec::new()
    }
}

/// The same interface as on Linux, with no calls to answer and no launchers to follow.
pub struct Escort;

impl Escort {
    pub fn calls(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn answer_call(&mut self) {}

    pub fn stop_listening(&mut self) {}

    pub fn note_status(&mut self, _pid: i32, _status: i32) {}

    pub fn sees_crashes(&self) -> bool {
        false
    }

    pub fn crash(&self) -> Option<i32> {
        None
    }

    pub fn refusal(self, _execution: &Execution, _had_children: bool) -> Option<Refusal> {
        None
    }
}

/// The same interface as on Linux, with nothing to confine.
pub struct Confinement {
    /// Always empty.
    pub protection: Protection,
}

impl Confinement {
    /// Makes the scratch folder.
    pub fn enter(setup: &Setup) -> io::Result<(Confinement, Scratch)> {
        Ok((Confinement { protection: Protection::default() }, Scratch::in_temp_folder(setup)?))
    }

    /// The kernel counts all of the user's processes, so this leaves room for a desktop's.
    pub fn max_tasks(&self, allowed: u32) -> u64 {
        u64::from(allowed) + 2048
    }

    /// Runs after a child's exec, and does nothing.
    pub fn release_child(
        &self,
        _child: Pid,
        _is_launcher: bool,
        _scratch: &Scratch,
    ) -> io::Result<Escort> {
        Ok(Escort)
    }

    /// Runs between fork and exec, and does nothing.
    pub fn restrict_child(&self) -> io::Result<()> {
        Ok(())
    }
}
