//! The copies of the shards' sheets, in the folder that joins the shards.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::files::{MARKS, SheetFiles};
use model::fingerprint;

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
    /// Adds the sheets of marks of shard `number`.
    pub(super) fn add_marks(&mut self, number: usize, files: &SheetFiles) {
        for (name, bytes) in files.marks_sheets() {
            self.0.insert(format!("{MARKS_PREFIX}{number}-{name}"), bytes.to_vec());
        }
    }

    /// Adds the sheets of voided cases of shard `number`.
    pub(super) fn add_voids(&mut self, number: usize, files: &SheetFiles) {
        for (name, bytes) in files.void_sheets() {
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
