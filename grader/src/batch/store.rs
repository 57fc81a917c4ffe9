//! A batch's folder: its lock, one record for each student, and their cleaned sources.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::files::{UNFINISHED, read_json, write_whole};
use crate::model::{Record, Tree};
use crate::{report, suite};

const ORIGIN: &str = "batch.json";
const RECORDS: &str = "records";
const SOURCES: &str = "sources";

/// What a folder was graded from, so that later commands need only the folder.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub assignment: String,
    pub suite: PathBuf,
    pub given: suite::Given,
    pub class: PathBuf,
}

impl Origin {
    pub fn new(order: &super::Order, assignment: &str) -> Result<Origin> {
        let suite = if suite::is_built_in(&order.suite) {
            order.suite.clone()
        } else {
            fs::canonicalize(&order.suite)?
        };
        Ok(Origin {
            assignment: assignment.to_owned(),
            suite,
            given: order.given.clone(),
            class: fs::canonicalize(&order.class)?,
        })
    }

    pub fn read(folder: &Path) -> Result<Origin> {
        read_json(&folder.join(ORIGIN))
            .with_context(|| format!("{} is not a batch's folder", folder.display()))
    }
}

pub struct Store {
    root: PathBuf,
    /// The kernel releases it however this process ends.
    _lock: File,
}

impl Store {
    pub fn claim(root: &Path, origin: &Origin) -> Result<Store> {
        let shown = root.display();
        fs::create_dir_all(root).with_context(|| format!("cannot create {shown}"))?;
        ensure!(
            !origin.class.starts_with(fs::canonicalize(root)?),
            "{shown} holds the submissions; give --out a folder of its own"
        );
        match Origin::read(root) {
            Ok(old) => ensure!(
                old.assignment == origin.assignment,
                "{shown} holds the grades for {}; give --out another folder",
                old.assignment
            ),
            Err(_) => {
                let mut ours = report::WRITTEN.into_iter().chain([RECORDS, SOURCES]);
                let is_ours = root.join(ORIGIN).exists() || super::read_results(root).is_ok();
                if let Some(name) = ours.find(|name| !is_ours && root.join(name).exists()) {
                    bail!(
                        "{shown} holds a {name} that the grader did not write; give --out another folder"
                    );
                }
            }
        }
        let lock =
            File::create(root.join(".lock")).with_context(|| format!("cannot write to {shown}"))?;
        // Some network file systems have no locks, which is no reason to refuse to grade.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another batch is writing to {shown}; wait for it, or give --out another folder");
        }
        let store = Store { root: root.to_owned(), _lock: lock };
        store.remove_unfinished();
        write_whole(&root.join(ORIGIN), serde_json::to_string_pretty(origin)?)?;
        Ok(store)
    }

    fn remove_unfinished(&self) {
        for folder in ["", RECORDS, SOURCES, report::FEEDBACK, report::CODE] {
            for entry in fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten() {
                if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
                    let _ =
                        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
                }
            }
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn record_path(&self, id: &str) -> PathBuf {
        self.root.join(RECORDS).join(format!("{id}.json"))
    }

    /// A record that cannot be read is as good as none: the student is graded again.
    pub fn record(&self, id: &str) -> Option<Record> {
        read_json(&self.record_path(id)).ok()
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        write_whole(&self.record_path(&record.id), serde_json::to_vec(record)?)
    }

    /// Everyone who was ever graded here, so that the marks of one who has gone still have an owner.
    pub fn ids(&self) -> Result<Vec<String>> {
        let entries = fs::read_dir(self.root.join(RECORDS)).into_iter().flatten();
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let names: Vec<_> = names.collect::<Result<_>>()?;
        Ok(names.iter().filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect())
    }

    pub fn sources(root: &Path, id: &str) -> PathBuf {
        root.join(SOURCES).join(id)
    }

    /// The folder appears whole or not at all.
    pub fn keep_sources(&self, id: &str, files: &Tree, is_new: bool) -> Result<()> {
        let place = Store::sources(&self.root, id);
        if place.exists() && !is_new {
            return Ok(());
        }
        report::write_code_page(&self.root, id, files)?;
        let write = || -> Result<()> {
            fs::create_dir_all(self.root.join(SOURCES))?;
            let aside =
                tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(self.root.join(SOURCES))?;
            files.write_to(&aside.path().join("new"))?;
            let _ = fs::rename(&place, aside.path().join("old"));
            Ok(fs::rename(aside.path().join("new"), &place)?)
        };
        write().with_context(|| format!("cannot write {}", place.display()))
    }
}
