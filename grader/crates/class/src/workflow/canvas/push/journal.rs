//! Remembers which scores in Canvas are ours, so that a push replaces nobody else's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use engine::files::{read_json_or_default, write_whole};

/// Its file, in a batch's folder.
const JOURNAL: &str = "exported/canvas-api.json";

/// The scores that Canvas may have because of us. They are in Canvas's points.
pub struct Journal {
    by_user: BTreeMap<u64, Vec<Option<f64>>>,
    path: PathBuf,
}

impl Journal {
    /// The journal of the batch in `folder`.
    pub fn read(folder: &Path) -> Result<Journal> {
        let path = folder.join(JOURNAL);
        Ok(Journal { by_user: read_json_or_default(&path)?, path })
    }

    /// `None` if nothing was ever sent to the user.
    pub fn scores(&self, user: u64) -> Option<&[Option<f64>]> {
        self.by_user.get(&user).map(Vec::as_slice)
    }

    /// Replaces these users' scores, and saves them.
    pub fn record(&mut self, scores: Vec<(u64, Vec<Option<f64>>)>) -> Result<()> {
        self.by_user.extend(scores);
        write_whole(&self.path, serde_json::to_vec(&self.by_user)?)
    }
}
