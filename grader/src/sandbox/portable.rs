//! Systems with no confinement, such as macOS: limits and process groups only.

use std::path::PathBuf;
use std::{env, io};

use rustix::process::Pid;

use super::pacer::Activity;
use super::protocol::Setup;
use super::running::UsageSample;
use super::scratch::Scratch;
use crate::model::Layer;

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

/// The same interface as on Linux, with nothing to confine.
pub struct Confinement {
    /// Always empty.
    pub layers: Vec<Layer>,
}

impl Confinement {
    /// Makes the scratch folder.
    pub fn enter(setup: &Setup) -> io::Result<(Confinement, Scratch)> {
        Ok((Confinement { layers: Vec::new() }, Scratch::in_temp_folder(setup)?))
    }

    /// The kernel counts all of the user's processes, so this leaves room for a desktop's.
    pub fn max_tasks(&self, allowed: u32) -> u64 {
        u64::from(allowed) + 2048
    }

    /// Runs after a child's exec, and does nothing.
    pub fn release_child(&self, _child: Pid) -> io::Result<()> {
        Ok(())
    }

    /// Runs between fork and exec, and does nothing.
    pub fn restrict_child(&self) -> io::Result<()> {
        Ok(())
    }
}
