//! The bytes of a folder's sheets, their revision, and their copies in a folder that joins shards.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};

use super::log::Log;
use engine::files::read_table;
use model::{Marks, fingerprint};

/// The sheet that the grader prepares for the marker.
pub const MARKS: &str = "marks.csv";
/// The sheet of cases that count for nobody.
pub const VOID: &str = "void.csv";
const MARKS_STEM: &str = "marks";
const VOID_STEM: &str = "void";
/// What a spreadsheet may save a table as.
const TABLE_ENDINGS: [&str; 10] =
    ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "fods", "numbers"];

/// Hashes of a folder's sheets and logs. It changes whenever a marker saves something new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub(super) sheets: String,
    pub(super) logs: Option<String>,
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.sheets, self.logs.as_deref().unwrap_or_default())
    }
}

/// The revision of the marks in `folder`, even if they are not valid.
pub fn revision(folder: &Path) -> Result<Revision> {
    let sheets = SheetFiles::read(folder)?.hash();
    Ok(Revision { sheets, logs: Log::read(folder)?.revision() })
}

/// A folder's sheets, each read once.
pub struct SheetFiles {
    /// By name. `None` is for a link that leads nowhere.
    sheets: BTreeMap<String, Option<Vec<u8>>>,
    /// The names of the folder's other tables, which are not read.
    other_tables: Vec<String>,
}

impl SheetFiles {
    /// Reads every `marks*.csv` and `void*.csv` in `folder`.
    pub fn read(folder: &Path) -> Result<SheetFiles> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut sheets = BTreeMap::new();
        let mut other_tables = Vec::new();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if is_sheet(&name, MARKS_STEM) || is_sheet(&name, VOID_STEM) {
                let path = entry.path();
                let bytes = if path.exists() { Some(read_table(&path)?.1) } else { None };
                sheets.insert(name, bytes);
            } else if is_table(&name) {
                other_tables.push(name);
            }
        }
        other_tables.sort();
        Ok(SheetFiles { sheets, other_tables })
    }

    /// Fails if a file is named as a sheet, but cannot be read as one. Returns warnings.
    pub fn check_all_are_read(&self) -> Result<Vec<String>> {
        for (name, bytes) in &self.sheets {
            ensure!(bytes.is_some(), "{name} is a link to a file that does not exist");
        }
        let mut warnings = Vec::new();
        for name in &self.other_tables {
            let lower = name.to_lowercase();
            ensure!(
                !lower.starts_with(MARKS_STEM) && !lower.starts_with(VOID_STEM),
                "{name} would not be counted, because only .csv files are read. Save it as \
                 \"CSV UTF-8\", and move {name} out of the folder"
            );
            if lower.contains("mark") {
                warnings.push(format!("{name} is not counted: only marks*.csv files are read"));
            }
        }
        Ok(warnings)
    }

    /// The name and the bytes of each `marks*.csv`, in the order of their names.
    pub fn marks_sheets(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.present().filter(|(name, _)| is_sheet(name, MARKS_STEM))
    }

    /// The name and the bytes of each `void*.csv`.
    pub fn void_sheets(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.present().filter(|(name, _)| is_sheet(name, VOID_STEM))
    }

    fn present(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.sheets.iter().filter_map(|(name, bytes)| Some((name.as_str(), bytes.as_deref()?)))
    }

    /// The bytes of the sheet with this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.sheets.get(name)?.as_deref()
    }

    /// Adds, replaces or removes a sheet, in memory only.
    pub fn set(&mut self, name: String, bytes: Option<Vec<u8>>) {
        if bytes.is_some() {
            self.sheets.insert(name, bytes);
        } else {
            self.sheets.remove(&name);
        }
    }

    /// The hash of these bytes.
    pub fn hash(&self) -> String {
        fingerprint(&Vec::from_iter(self.sheets.values()))
    }
}

fn is_sheet(name: &str, stem: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(stem) && name.ends_with(".csv")
}

/// Leaves out hidden files, and the lock files that a spreadsheet makes.
fn is_table(name: &str) -> bool {
    let name = name.to_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    !name.starts_with(['.', '~']) && TABLE_ENDINGS.contains(&ending)
}

const MARKS_PREFIX: &str = "marks-shard-";
const VOID_PREFIX: &str = "void-shard-";

/// A hash of each sheet as a merge copied it, by the copy's name.
pub type CopyHashes = BTreeMap<String, String>;

/// The new bytes of sheets, by name. `None` removes the sheet.
pub type Changes = BTreeMap<String, Option<Vec<u8>>>;

/// The bytes of valid sheets, by the name that each gets in the merged folder.
#[derive(Default)]
pub struct SheetCopies(BTreeMap<String, Vec<u8>>);

impl SheetCopies {
    /// Adds the sheets of shard `number`, which hold `marks`.
    ///
    /// Sheets of marks are left out if nobody is marked, and those of voids if nothing is voided.
    pub(super) fn add(&mut self, number: usize, files: &SheetFiles, marks: &Marks) {
        for (name, bytes) in files.marks_sheets().filter(|_| !marks.students.is_empty()) {
            self.0.insert(format!("{MARKS_PREFIX}{number}-{name}"), bytes.to_vec());
        }
        for (name, bytes) in files.void_sheets().filter(|_| !marks.voided.is_empty()) {
            self.0.insert(format!("{VOID_PREFIX}{number}-{name}"), bytes.to_vec());
        }
    }

    /// The hashes that let the next merge see who changed a sheet.
    pub fn hashes(&self) -> CopyHashes {
        self.0.iter().map(|(name, bytes)| (name.clone(), fingerprint(bytes))).collect()
    }

    /// What brings the copies in `files` up to date. `last` is from the last merge.
    ///
    /// A copy that a marker has edited is kept. It is an error if the shard's sheet changed too.
    pub(super) fn changes(&self, files: &SheetFiles, last: &CopyHashes) -> Result<Changes> {
        let mut changes = Changes::new();
        for name in self.0.keys().chain(last.keys()) {
            let in_shard = self.0.get(name);
            let shard_hash = in_shard.map(fingerprint);
            let copy_hash = files.get(name).map(|bytes| fingerprint(&bytes));
            let last_hash = last.get(name).cloned();
            if copy_hash.is_none() || copy_hash == last_hash {
                changes.insert(name.clone(), in_shard.cloned());
            } else if shard_hash != last_hash && shard_hash != copy_hash {
                bail!(
                    "{name} differs from the shard's sheet that it is a copy of, and both may \
                     have been edited. Put the right marks in the shard's sheet, delete the \
                     copy, and merge again"
                );
            }
        }
        Ok(changes)
    }
}

/// Whether the grader filled in this sheet's versions: it is `marks.csv`, here or from a shard.
pub fn is_template(name: &str) -> bool {
    let copied = name.strip_prefix(MARKS_PREFIX).and_then(|rest| rest.split_once('-'));
    name == MARKS || copied.is_some_and(|(_, original)| original == MARKS)
}
