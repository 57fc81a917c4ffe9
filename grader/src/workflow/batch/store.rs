//! A batch's folder: its lock, one record for each student, and their cleaned sources.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::publish::Run;
use crate::files::{UNFINISHED, read_json, write_whole};
use crate::model::{Contents, Record, Tree};
use crate::{report, suite};

const ORIGIN: &str = "batch.json";
const RUN: &str = "run.json";
const RECORDS: &str = "records";
const SOURCES: &str = "sources";

/// What a folder was graded from, so that later commands need only the folder.
#[derive(Serialize, Deserialize)]
pub struct BatchManifest {
    pub assignment: String,
    pub suite: PathBuf,
    pub given: suite::SuiteOverrides,
    pub class: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
}

impl BatchManifest {
    pub fn new(order: &super::BatchOptions, assignment: &str) -> Result<BatchManifest> {
        let suite = if suite::is_built_in(crate::courses::catalog(), &order.suite) {
            order.suite.clone()
        } else {
            fs::canonicalize(&order.suite)?
        };
        Ok(BatchManifest {
            assignment: assignment.to_owned(),
            suite,
            given: order.given.clone(),
            class: fs::canonicalize(&order.class)?,
            roster: order.roster.as_ref().map(std::path::absolute).transpose()?,
            groups: order.groups.as_ref().map(std::path::absolute).transpose()?,
        })
    }

    /// The flags that were given then, and are not `now`.
    pub fn dropped(&self, now: &BatchManifest) -> Vec<&'static str> {
        let flags = |it: &BatchManifest| {
            [it.roster.is_some(), it.groups.is_some(), it.given.deadline.is_some()]
        };
        let named =
            ["--roster", "--groups", "--deadline"].into_iter().zip(flags(self)).zip(flags(now));
        named.filter(|&((_, then), now)| then && !now).map(|((flag, _), _)| flag).collect()
    }

    pub fn read(folder: &Path) -> Result<BatchManifest> {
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
    pub fn claim(root: &Path, origin: &BatchManifest) -> Result<Store> {
        let shown = root.display();
        fs::create_dir_all(root).with_context(|| format!("cannot create {shown}"))?;
        ensure!(
            !origin.class.starts_with(fs::canonicalize(root)?),
            "{shown} holds the submissions; give --out a folder of its own"
        );
        match BatchManifest::read(root) {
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
    pub fn record(&self, id: &str, edition: &str) -> Option<Record> {
        let mut record: Record = read_json(&self.record_path(id)).ok()?;
        if record.hunted.as_deref() != Some(edition) {
            // It may show a case that has since been hidden.
            (record.hunted, record.explanation) = (None, None);
        }
        Some(record)
    }

    pub fn has_code(root: &Path, id: &str) -> bool {
        read_json(&root.join(RECORDS).join(format!("{id}.json")))
            .is_ok_and(|it: Record| it.contents == Contents::Code)
    }

    pub fn run(root: &Path) -> Result<Run> {
        let unfinished = || {
            format!("{} holds no finished batch: run `grader batch` into it again", root.display())
        };
        read_json(&root.join(RUN)).ok().with_context(unfinished)
    }

    pub fn save_run(&self, run: &Run) -> Result<()> {
        write_whole(&self.root.join(RUN), serde_json::to_vec(run)?)
    }

    /// Marks the folder as unfinished, so that nothing is merged or exported from half a run.
    pub fn forget_run(&self) -> Result<()> {
        let path = self.root.join(RUN);
        if path.exists() {
            fs::remove_file(path)?;
        }
        Ok(())
    }

    /// Copies a student's record and sources from another folder.
    pub fn adopt(&self, record: &Record, other: &Store) -> Result<()> {
        let sources = Store::sources(&other.root, &record.id);
        let file = |path: &String| Ok((path.clone(), fs::read(sources.join(path))?));
        let files: std::io::Result<Tree> = record.sources.iter().map(file).collect();
        let mut files = files.with_context(|| format!("cannot read {}", sources.display()))?;
        for entry in walkdir::WalkDir::new(&sources)
            .min_depth(1)
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_dir())
        {
            files.insert_folder(&entry.path().strip_prefix(&sources)?.to_string_lossy());
        }
        let saved = self.record(&record.id, "");
        self.keep_sources(
            &record.id,
            &files,
            saved.is_none_or(|it| it.basis.submission != record.basis.submission),
        )?;
        self.save(record)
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
            crate::files::write_tree(&files, &aside.path().join("new"))?;
            let _ = fs::rename(&place, aside.path().join("old"));
            Ok(fs::rename(aside.path().join("new"), &place)?)
        };
        write().with_context(|| format!("cannot write {}", place.display()))
    }
}
