//! The bytes of a folder's sheets, and their revision.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};

use crate::files::read_table;
use crate::model::fingerprint;

/// The sheet that the grader prepares for the marker.
pub const MARKS: &str = "marks.csv";
/// The sheet of cases that count for nobody.
pub const VOID: &str = "void.csv";

/// A hash of the bytes of a folder's sheets. It changes whenever a marker saves something new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision(String);

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The revision of the sheets in `folder`, even if their marks are not valid.
pub fn revision(folder: &Path) -> Result<Revision> {
    Ok(SheetFiles::read(folder)?.revision())
}

/// A folder's sheets, each read once.
pub struct SheetFiles {
    /// Every `marks*.csv`, by name. `None` is for a link that leads nowhere.
    marks: BTreeMap<String, Option<Vec<u8>>>,
    void: Option<Vec<u8>>,
}

impl SheetFiles {
    /// Reads every `marks*.csv` in `folder`, and its `void.csv`.
    pub fn read(folder: &Path) -> Result<SheetFiles> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut marks = BTreeMap::new();
        for entry in entries.flatten() {
            if let Ok(name) = entry.file_name().into_string()
                && is_marks_sheet(&name)
            {
                marks.insert(name, read_if_present(&entry.path())?);
            }
        }
        Ok(SheetFiles { marks, void: read_if_present(&folder.join(VOID))? })
    }

    /// The name and the bytes of each `marks*.csv`, in the order of their names.
    pub fn marks_sheets(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.marks.iter().filter_map(|(name, bytes)| Some((name.as_str(), bytes.as_deref()?)))
    }

    /// The bytes of the sheet with this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        if name == VOID { self.void.as_deref() } else { self.marks.get(name)?.as_deref() }
    }

    /// Adds or replaces a sheet, in memory only.
    pub fn set(&mut self, name: String, bytes: Vec<u8>) {
        if name == VOID {
            self.void = Some(bytes);
        } else {
            self.marks.insert(name, Some(bytes));
        }
    }

    /// The hash of these bytes. `run.json` stores it, so its formula must not change.
    pub fn revision(&self) -> Revision {
        let mut contents: Vec<_> = self.marks.values().collect();
        contents.push(&self.void);
        Revision(fingerprint(&contents))
    }
}

fn is_marks_sheet(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with("marks") && name.ends_with(".csv")
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if !path.exists() {
        return Ok(None);
    }
    let (_, bytes) = read_table(path)?;
    Ok(Some(bytes))
}
