//! Limits on how much one submission, or one class, may unpack to.

use std::io::{self, Read};

use bytes::Bytes;

use crate::model::{IntakeError, MIB};

/// What may still be unpacked. It counts the bytes that arrive, never the bytes that are claimed.
#[derive(Clone)]
pub struct Budget {
    byte_limit: u64,
    file_limit: usize,
    bytes: u64,
    files: usize,
}

impl Budget {
    /// An unused budget for one student's files.
    pub fn for_submission() -> Budget {
        Budget { byte_limit: 128 * MIB, file_limit: 5000, bytes: 0, files: 0 }
    }

    /// An unused budget for the archive of a whole class.
    pub fn for_class() -> Budget {
        Budget { byte_limit: 2048 * MIB, file_limit: 500_000, bytes: 0, files: 0 }
    }

    /// Counts one file or folder.
    pub fn count_file(&mut self) -> Result<(), IntakeError> {
        self.files += 1;
        if self.files > self.file_limit {
            return Err(IntakeError::TooManyFiles { limit: self.file_limit });
        }
        Ok(())
    }

    /// Counts bytes that have arrived.
    pub fn count_bytes(&mut self, bytes: u64) -> Result<(), IntakeError> {
        self.check_room_for(bytes)?;
        self.bytes += bytes;
        Ok(())
    }

    /// Refuses a file that says it is too large, before it is read. It counts nothing.
    pub fn check_room_for(&self, bytes: u64) -> Result<(), IntakeError> {
        if bytes > self.bytes_left() {
            return Err(IntakeError::TooManyBytes { limit: self.byte_limit });
        }
        Ok(())
    }

    /// Reads and counts all of `source`, and stops as soon as it is over the limit.
    pub fn read(
        &mut self,
        source: impl Read,
        on_error: impl Fn(io::Error) -> IntakeError,
    ) -> Result<Bytes, IntakeError> {
        let mut bytes = Vec::new();
        source.take(self.bytes_left() + 1).read_to_end(&mut bytes).map_err(on_error)?;
        self.count_bytes(bytes.len() as u64)?;
        Ok(bytes.into())
    }

    fn bytes_left(&self) -> u64 {
        self.byte_limit - self.bytes
    }
}
