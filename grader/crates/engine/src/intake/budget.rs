//! Limits on how much one submission, or one class, may unpack to.

use std::io::{self, Read};

use bytes::Bytes;

use model::{IntakeError, MIB};

/// The limit on archives themselves, which may be mostly files that are then skipped.
const PACKED_LIMIT: u64 = 1024 * MIB;

/// What is being unpacked.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// One student's files.
    Submission,
    /// One student's files, without the folders that tools filled.
    TrimmedSubmission,
    /// The archive of a whole class.
    Class,
}

/// What may still be unpacked.
#[derive(Clone)]
pub struct Budget {
    pub scope: Scope,
    packed_bytes: u64,
    packed_limit: u64,
    byte_limit: u64,
    file_limit: usize,
    bytes: u64,
    files: usize,
}

impl Budget {
    /// An unused budget for one student's files.
    pub fn for_submission() -> Budget {
        Budget::new(Scope::Submission, 128 * MIB, 5000)
    }

    /// An unused budget for a second try, in which only the student's own files count.
    pub fn for_trimmed_submission() -> Budget {
        Budget { scope: Scope::TrimmedSubmission, ..Budget::for_submission() }
    }

    /// An unused budget for what a server receives, with its own limits.
    pub fn for_upload(scope: Scope, bytes: u64, files: usize) -> Budget {
        // What is skipped in a trimmed archive counts for nothing, but archives inside it are held.
        Budget { packed_limit: 2 * bytes, ..Budget::new(scope, bytes, files) }
    }

    /// An unused budget for the archive of a whole class.
    pub fn for_class() -> Budget {
        Budget::new(Scope::Class, 2048 * MIB, 500_000)
    }

    fn new(scope: Scope, byte_limit: u64, file_limit: usize) -> Budget {
        Budget {
            scope,
            packed_bytes: 0,
            packed_limit: PACKED_LIMIT,
            byte_limit,
            file_limit,
            bytes: 0,
            files: 0,
        }
    }

    /// Whether the folders that tools filled are skipped, and archives have a limit of their own.
    pub fn is_trimmed(&self) -> bool {
        self.scope == Scope::TrimmedSubmission
    }

    /// Reads an archive. It does not count as a file, because its contents will.
    pub fn read_packed(
        &mut self,
        source: impl Read,
        on_error: impl Fn(io::Error) -> IntakeError,
    ) -> Result<Bytes, IntakeError> {
        let mut bytes = Vec::new();
        let outcome = source.take(self.packed_bytes_left() + 1).read_to_end(&mut bytes);
        // A failed read counts too, so that many bad archives cannot each use the whole limit.
        self.count_packed(bytes.len() as u64)?;
        outcome.map_err(on_error)?;
        Ok(bytes.into())
    }

    /// Counts the bytes of an archive. Unless the budget is a trimmed one, they only have to fit.
    pub fn count_packed(&mut self, bytes: u64) -> Result<(), IntakeError> {
        if !self.is_trimmed() {
            return self.check_room_for(bytes);
        }
        self.packed_bytes = self.packed_bytes.saturating_add(bytes);
        if self.packed_bytes > self.packed_limit {
            return Err(IntakeError::TooManyBytes { limit: self.packed_limit });
        }
        Ok(())
    }

    /// How large the next archive may be.
    pub fn packed_bytes_left(&self) -> u64 {
        if !self.is_trimmed() {
            return self.bytes_left();
        }
        self.packed_limit.saturating_sub(self.packed_bytes)
    }

    /// Counts one file or folder.
    pub fn count_file(&mut self) -> Result<(), IntakeError> {
        self.files += 1;
        if self.files > self.file_limit {
            return Err(IntakeError::TooManyFiles { limit: self.file_limit });
        }
        Ok(())
    }

    /// Counts the bytes of a file.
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

    /// How large the next file may be.
    pub fn bytes_left(&self) -> u64 {
        self.byte_limit - self.bytes
    }
}
