//! Systems with no confinement to offer, such as macOS: limits and process groups only.

use std::path::PathBuf;
use std::{env, io};

use super::protocol::Setup;
use super::scratch::Scratch;
use super::watch::Census;
use crate::model::Layer;

/// macOS counts `ru_maxrss` in bytes.
pub const MAX_RSS_UNIT: u64 = 1;

pub fn own_program() -> io::Result<PathBuf> {
    env::current_exe()
}

pub fn census() -> Option<Census> {
    None
}

/// Nothing beyond the process group can be found here, and the watcher ends that.
pub fn kill_descendants() {}

pub struct Confinement {
    pub layers: Vec<Layer>,
}

impl Confinement {
    pub fn enter(setup: &Setup) -> io::Result<(Confinement, Scratch)> {
        let scratch = Scratch::under(&setup.temp_folder, setup.layers.contains(&Layer::Limits))?;
        Ok((Confinement { layers: Vec::new() }, scratch))
    }

    /// The kernel counts all of the user's processes, so this leaves room for a desktop's.
    pub fn process_ceiling(&self, allowed: u32) -> u64 {
        u64::from(allowed) + 2048
    }

    pub fn restrict_child(&self) -> io::Result<()> {
        Ok(())
    }
}
