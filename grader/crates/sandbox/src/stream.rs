//! Collects one of a command's output pipes, without ever blocking.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};

use bytes::Bytes;
use rustix::fs::{OFlags, fcntl_setfl};

/// The most that one read takes, so that endless output cannot delay the checks of the limits.
const CHUNK_SIZE: usize = 64 << 10;
/// How much of each end of stderr is kept.
pub const STDERR_ENDS: usize = 32 << 10;
/// How much of each end of a report is kept. It may tell of thousands of tests.
pub const REPORT_ENDS: usize = 4 << 20;

/// A pipe, and what has been read from it.
pub struct Stream {
    /// `None` once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    /// Without a pipe, the stream is closed and empty.
    pub fn new(pipe: Option<PipeReader>) -> io::Result<Stream> {
        if let Some(pipe) = &pipe {
            fcntl_setfl(pipe, OFlags::NONBLOCK)?;
        }
        Ok(Stream { pipe, bytes: Vec::new() })
    }

    /// The pipe, while it is open.
    pub fn open_pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// How many bytes are held.
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Reads at most one chunk of what is ready, and returns whether there may be more.
    pub fn read(&mut self) -> bool {
        let Some(pipe) = &self.pipe else { return false };
        match pipe.take(CHUNK_SIZE as u64).read_to_end(&mut self.bytes) {
            Ok(CHUNK_SIZE) => true,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => false,
            // The pipe has ended, or is broken.
            _ => {
                self.pipe = None;
                false
            }
        }
    }

    /// Like [`Stream::read`], but keeps only the two ends of a long stream.
    pub fn read_keeping_ends(&mut self, kept: usize) -> bool {
        let may_have_more = self.read();
        if self.bytes.len() > 3 * kept {
            let middle = kept..self.bytes.len() - kept;
            self.bytes.splice(middle, *b"\n[cut]\n");
        }
        may_have_more
    }

    /// Closes the pipe, and returns what was read.
    pub fn into_bytes(self) -> Bytes {
        self.bytes.into()
    }
}
