//! The markers' logs: all that was entered on the marking page, with who and when.
//!
//! # Design
//!
//! Each run of the page writes a new file for each marker, and only ever adds lines to it. So logs
//! from several machines can be copied into one folder, in any order and any number of times.
//!
//! Clocks decide nothing. A change names the values that its marker saw and replaces, and a value
//! that no change replaces is *live*. Two live values that differ are a conflict.

mod entry;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use jiff::Timestamp;

use engine::files::{read_bounded, write_whole};
pub use entry::*;
use model::fingerprint;
use model::text::decode;

/// The folder of the logs, in a batch's folder.
pub const LOGS: &str = "marking";
const LARGEST_LOG: u64 = 256 << 20;

/// One value that a mark has had.
#[derive(Debug)]
pub struct Value {
    pub id: String,
    pub mark: Mark,
    /// The entry that set it. `None` for a cell in a sheet.
    pub entry: Option<Arc<LogEntry>>,
}

impl Value {
    /// Who set it.
    pub fn marker(&self) -> &str {
        self.entry.as_ref().map_or("a marks sheet", |entry| &entry.by)
    }
}

/// Every log in a folder.
#[derive(Default)]
pub struct Log {
    files: BTreeMap<String, LogFile>,
    /// By id, which is also the order of time.
    entries: BTreeMap<String, Arc<LogEntry>>,
    values: BTreeMap<String, Arc<Value>>,
    replaced: HashSet<String>,
    /// A sentence for each line that is not understood.
    pub damage: Vec<String>,
}

/// How much of a file has been read.
#[derive(Default)]
struct LogFile {
    stamp: Option<(u64, SystemTime)>,
    text: String,
    lines: usize,
}

impl Log {
    /// The logs in the batch's folder `folder`.
    pub fn read(folder: &Path) -> Result<Log> {
        let mut log = Log::default();
        log.update(folder)?;
        Ok(log)
    }

    /// Reads what has been added. Returns whether anything changed.
    pub fn update(&mut self, folder: &Path) -> Result<bool> {
        let names = file_names(folder)?;
        let mut has_changed = false;
        let mut is_rewritten = self.files.keys().any(|name| !names.contains(name));
        for name in names {
            let path = folder.join(LOGS).join(&name);
            let metadata =
                fs::metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let stamp = Some((metadata.len(), metadata.modified()?));
            if self.files.get(&name).is_some_and(|file| file.stamp == stamp) {
                continue;
            }
            let text = decode(&read_bounded(fs::File::open(&path), &path, LARGEST_LOG)?);
            let mut file = self.files.remove(&name).unwrap_or_default();
            match text.strip_prefix(&file.text) {
                Some(added) => self.add_lines(&name, &mut file, added),
                None => is_rewritten = true,
            }
            self.files.insert(name, LogFile { stamp, ..file });
            has_changed = true;
        }
        if is_rewritten {
            *self = Log::read(folder)?;
        }
        Ok(has_changed || is_rewritten)
    }

    fn add_lines(&mut self, name: &str, file: &mut LogFile, added: &str) {
        for line in added.split_inclusive('\n') {
            match serde_json::from_str(line) {
                Ok(entry) => self.add(entry),
                // It was cut off while it was being written, so it was never shown as saved.
                Err(_) if !line.ends_with('\n') => return,
                Err(_) if line.trim().is_empty() => {}
                Err(_) => self.damage.push(format!(
                    "{LOGS}/{name}, line {}: it is damaged, or is from a newer grader",
                    file.lines + 1
                )),
            }
            file.text.push_str(line);
            file.lines += usize::from(line.ends_with('\n'));
        }
    }

    fn add(&mut self, entry: LogEntry) {
        let entry = Arc::new(entry);
        for (number, change) in entry.changes.iter().enumerate() {
            let id = format!("{}.{number}", entry.id);
            let value = Value { id, mark: change.mark.clone(), entry: Some(entry.clone()) };
            self.values.insert(value.id.clone(), Arc::new(value));
            self.replaced.extend(change.replaces.iter().cloned());
        }
        self.entries.insert(entry.id.clone(), entry);
    }

    /// Whether there is nothing in it.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.damage.is_empty()
    }

    /// A hash of what it holds. `None` if it is empty.
    pub fn revision(&self) -> Option<String> {
        let ids = Vec::from_iter(self.entries.keys());
        if self.is_empty() { None } else { Some(fingerprint(&(ids, &self.damage))) }
    }

    /// The values that nothing replaces, the oldest first.
    pub fn live(&self) -> impl Iterator<Item = &Arc<Value>> {
        self.values.values().filter(|value| !self.is_replaced(&value.id))
    }

    /// Whether a change replaces the value with this id.
    pub fn is_replaced(&self, id: &str) -> bool {
        self.replaced.contains(id)
    }

    /// The value with this id, live or not.
    pub fn value(&self, id: &str) -> Option<&Arc<Value>> {
        self.values.get(id)
    }

    /// The marker's latest entry that they have not undone.
    pub fn last_by(&self, marker: &str) -> Option<&LogEntry> {
        let own = self.entries.values().filter(|entry| entry.by == marker);
        let undone: HashSet<_> = own.clone().filter_map(|entry| entry.undoes.as_ref()).collect();
        own.rev()
            .find(|entry| entry.undoes.is_none() && !undone.contains(&entry.id))
            .map(|it| &**it)
    }

    /// Copies its files into another batch's folder, unless that has them with more lines.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        for (name, file) in &self.files {
            let path = folder.join(LOGS).join(name);
            if !fs::read(&path).is_ok_and(|old| decode(&old).starts_with(&file.text)) {
                write_whole(&path, &file.text)?;
            }
        }
        Ok(())
    }
}

/// Every file that is not hidden counts, because a copy may have been given another name.
fn file_names(folder: &Path) -> Result<Vec<String>> {
    let logs = folder.join(LOGS);
    let mut names = Vec::new();
    if logs.is_dir() {
        for entry in walkdir::WalkDir::new(&logs).min_depth(1).follow_links(true) {
            let entry = entry.with_context(|| format!("cannot read {}", logs.display()))?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if entry.file_type().is_file() && !is_hidden {
                names.push(entry.path().strip_prefix(&logs)?.to_string_lossy().into_owned());
            }
        }
    }
    Ok(names)
}

/// The logs that this process has started. An entry is on the disk before it is called saved.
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
            None => folder.join(LOGS).join(new_file_name(&entry)),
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

fn new_file_name(entry: &LogEntry) -> String {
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
