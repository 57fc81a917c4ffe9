//! Adds entries to the markers' logs. An entry is on the disk before it is called saved.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{LOGS, LogEntry};

/// The logs that this process has started.
#[derive(Default)]
pub struct LogWriter {
    /// By marker.
    files: HashMap<String, PathBuf>,
}

impl LogWriter {
    /// Gives the entry its id and its time, and saves it in its marker's log.
    pub fn append(&mut self, folder: &Path, mut entry: LogEntry) -> Result<()> {
        entry.id = unique_id()?;
        entry.at = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let line = serde_json::to_string(&entry)? + "\n";
        // After a failure the next entry starts a new file, in case half a line is left in this one.
        let path = match self.files.remove(&entry.by) {
            Some(path) => path,
            None => folder.join(LOGS).join(file_name(&entry)),
        };
        append_line(&path, &line).with_context(|| format!("cannot write {}", path.display()))?;
        self.files.insert(entry.by, path);
        Ok(())
    }
}

/// An id that no other machine makes. Later ones sort after earlier ones.
pub fn unique_id() -> Result<String> {
    Ok(format!("{:014x}{:08x}", Timestamp::now().as_microsecond(), getrandom::u32()?))
}

fn file_name(entry: &LogEntry) -> String {
    let name: String = entry.by.chars().filter(|it| it.is_alphanumeric()).take(20).collect();
    format!("{name}-{}.jsonl", entry.id)
}

/// The file is opened each time, because copying logs together may have replaced it.
fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
    if written.is_err() {
        let _ = file.set_len(length);
    } else if length == 0 {
        for parent in path.ancestors().skip(1).take(2) {
            // Not every file system can sync a folder.
            let _ = File::open(parent).and_then(|parent| parent.sync_all());
        }
    }
    written
}
