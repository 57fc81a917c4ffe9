//! The server's log, in the folder of the staff's reports.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use model::MIB;
use model::text::one_line;

const FILE: &str = "server.log";
/// A log of this size is renamed, and replaces the one before it.
const LARGEST: u64 = 32 * MIB;

/// One line for each event. A line that cannot be written stops nothing.
pub struct ServerLog(PathBuf);

impl ServerLog {
    pub(super) fn new(grades: &Path) -> ServerLog {
        ServerLog(grades.join(FILE))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Something that happened.
    pub fn note(&self, event: impl AsRef<str>) {
        let line = format!("{:.3} {}\n", Timestamp::now(), one_line(event.as_ref()));
        let Ok(mut file) = OpenOptions::new().append(true).create(true).open(&self.0) else {
            return;
        };
        let _ = file.write_all(line.as_bytes());
        if file.metadata().is_ok_and(|file| file.len() > LARGEST) {
            let _ = fs::rename(&self.0, self.0.with_extension("log.1"));
        }
    }

    /// Something that the staff must put right. It goes to stderr too.
    pub fn warn(&self, event: impl AsRef<str>) {
        let event = format!("warning: {}", one_line(event.as_ref()));
        self.note(&event);
        let _ = writeln!(io::stderr(), "{event}");
    }
}
