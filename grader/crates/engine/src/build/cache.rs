//! Keeps finished builds, so that a hunt or an identical submission does not compile again.
//!
//! A class's programs do not fit in memory, so they go into a temporary file. That file has no
//! name: student code cannot reach it, and it is gone however the grader ends.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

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
        let stored = self.0.lock().unwrap_or_else(PoisonError::into_inner).read(key)?;
        let artifact = stored.and_then(|bytes| unpack(&bytes));
        artifact.inspect_err(|error| log::warn!("cannot read the build cache: {error}")).ok()
    }

    /// Stores an artifact, if there is room.
    pub fn insert(&self, key: String, artifact: &Artifact) {
        let stored = pack(artifact).and_then(|bytes| {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).append(key, &bytes)
        });
        if let Err(error) = stored {
            log::warn!("cannot write the build cache: {error}");
        }
    }
}

impl Storage {
    fn read(&mut self, key: &str) -> Option<io::Result<Vec<u8>>> {
        let &(offset, length) = self.index.get(key)?;
        let file = self.file.as_mut()?;
        let mut bytes = vec![0; length];
        let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        Some(read.map(|()| bytes))
    }

    fn append(&mut self, key: String, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        if offset + bytes.len() as u64 <= CAPACITY {
            file.write_all(bytes)?;
            self.index.insert(key, (offset, bytes.len()));
        }
        Ok(())
    }
}

fn pack(artifact: &Artifact) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(artifact).map_err(io::Error::other)
}

fn unpack(bytes: &[u8]) -> io::Result<Artifact> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}
