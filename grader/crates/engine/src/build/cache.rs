//! Keeps finished builds, so that a hunt or an identical submission does not compile again.
//!
//! A class's programs do not fit in memory, so they go into a temporary file. That file has no
//! name: student code cannot reach it, and it is gone however the grader ends.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::Artifact;
use model::MIB;

/// Builds that come after the file has reached this size are not kept.
const CAPACITY: u64 = 512 * MIB;

/// Artifacts by key. If its file fails, the only effect is that a build is done again.
#[derive(Default)]
pub struct BuildCache(Mutex<Storage>);

#[derive(Default)]
struct Storage {
    file: Option<File>,
    /// Each artifact's offset and length in the file.
    index: HashMap<String, (u64, usize)>,
}

impl BuildCache {
    /// The artifact that was stored under `key`.
    pub fn get(&self, key: &str) -> Option<Artifact> {
        self.read(key)
            .inspect_err(|error| log::warn!("cannot read the build cache: {error}"))
            .ok()?
    }

    /// Stores an artifact, if there is room.
    pub fn insert(&self, key: String, artifact: &Artifact) {
        if let Err(error) = self.append(key, artifact) {
            log::warn!("cannot write the build cache: {error}");
        }
    }

    fn read(&self, key: &str) -> Result<Option<Artifact>> {
        let Storage { file, index } = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (Some(file), Some(&(offset, length))) = (file, index.get(key)) else { return Ok(None) };
        let mut bytes = vec![0; length];
        file.read_exact_at(&mut bytes, offset)?;
        Ok(Some(postcard::from_bytes(&bytes)?))
    }

    fn append(&self, key: String, artifact: &Artifact) -> Result<()> {
        let bytes = postcard::to_stdvec(artifact)?;
        let Storage { file, index } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match file {
            Some(file) => file,
            None => file.insert(tempfile::tempfile()?),
        };
        let offset = file.metadata()?.len();
        if offset + bytes.len() as u64 <= CAPACITY {
            file.write_all_at(&bytes, offset)?;
            index.insert(key, (offset, bytes.len()));
        }
        Ok(())
    }
}
