//! A batch's folder: its lock, one record for each student, and their cleaned sources.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::manifest::{BatchManifest, FINISHED_RUN, FinishedRun, MANIFEST};
use super::migrate::format_1;
use super::refresh::RUN_AGAIN;
use crate::report;
use engine::files::{UNFINISHED, read_json, write_tree, write_whole};
use model::text::{decode, quote, with_line_feeds};
use model::{
    Anchor, AnnotatedFile, Annotation, LineComment, Notice, Record, Submission, Tree, Work,
    fingerprint,
};

/// The folder of the students' records.
const RECORDS: &str = "records";
/// The folder of the students' cleaned sources.
pub const SOURCES: &str = "sources";
/// The file that a writer locks. Its time is when the last writer began.
pub const LOCK: &str = ".lock";

/// A batch's folder, locked for writing.
pub struct Store {
    pub root: PathBuf,
    /// The kernel releases it however this process ends.
    _lock: File,
}

impl Store {
    /// Locks `root` for the batch that `manifest` describes, and makes the folder if needed.
    pub fn claim(root: &Path, manifest: &BatchManifest) -> Result<Store> {
        let shown = root.display();
        fs::create_dir_all(root).with_context(|| format!("cannot create {shown}"))?;
        check_is_ours(root, manifest)?;
        let lock =
            File::create(root.join(LOCK)).with_context(|| format!("cannot write to {shown}"))?;
        // Some network file systems have no locks, which is no reason to refuse to grade.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another batch is writing to {shown}; wait for it, or give --out another folder");
        }
        let store = Store { root: root.to_owned(), _lock: lock };
        store.remove_unfinished_files();
        write_whole(&root.join(MANIFEST), serde_json::to_string_pretty(manifest)?)?;
        Ok(store)
    }

    fn remove_unfinished_files(&self) {
        for folder in ["", RECORDS, SOURCES, report::FEEDBACK, report::CODE] {
            for entry in fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten() {
                if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
                    let _ =
                        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
                }
            }
        }
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        write_whole(&record_path(&self.root, &record.id), serde_json::to_vec(record)?)
    }

    /// Saves a record and its sources, where they differ from the `earlier` record's.
    pub fn save_graded(
        &self,
        record: &Record,
        work: &Work,
        earlier: Option<&Record>,
    ) -> Result<()> {
        let is_same_work = earlier
            .is_some_and(|earlier| earlier.cache_key.submission == record.cache_key.submission);
        if !is_same_work || !sources_path(&self.root, &record.id).exists() {
            match work {
                Work::Sources(files) => self.save_sources(&record.id, files)?,
                _ => self.save_sources(&record.id, &Tree::default())?,
            }
        }
        if earlier != Some(record) {
            self.save(record)?;
        }
        Ok(())
    }

    /// Copies a student's record and sources from another folder.
    pub fn copy_from(&self, other: &Store, record: &Record) -> Result<()> {
        let files = read_sources(&other.root, record)?;
        let earlier = read_record(&self.root, &record.id).ok();
        self.save_graded(record, &Work::Sources(files), earlier.as_ref())
    }

    /// The student's folder appears whole or not at all.
    fn save_sources(&self, id: &str, files: &Tree) -> Result<()> {
        report::write_code_page(&self.root, id, files)?;
        let folder = sources_path(&self.root, id);
        replace_folder(&folder, files).with_context(|| format!("cannot write {}", folder.display()))
    }

    /// Records that everyone is graded.
    pub fn save_run(&self, run: &FinishedRun) -> Result<()> {
        write_whole(&self.root.join(FINISHED_RUN), serde_json::to_vec(run)?)
    }

    /// Makes sure that nothing is merged or exported from half a run.
    pub fn mark_unfinished(&self) -> Result<()> {
        let path = self.root.join(FINISHED_RUN);
        if path.exists() {
            fs::remove_file(path)?;
        }
        Ok(())
    }
}

/// Everyone who was ever graded in `root`, so that a student who has left still owns their marks.
pub fn graded_ids(root: &Path) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for entry in fs::read_dir(root.join(RECORDS)).into_iter().flatten() {
        if let Some(id) = entry?.file_name().to_string_lossy().strip_suffix(".json") {
            ids.push(id.to_owned());
        }
    }
    Ok(ids)
}

/// The record of everyone in `run`. A record that is missing or damaged is an error.
pub fn read_records(root: &Path, run: &FinishedRun) -> Result<Vec<Record>> {
    let members: Vec<_> = run.enrolment.share(run.shard).collect();
    let records = members.par_iter().map(|member| {
        read_record_for_suite(root, &member.id, &run.suite_hash).with_context(|| {
            format!(
                "{} lacks a whole record for {}: {RUN_AGAIN} without --only",
                root.display(),
                quote(&member.id)
            )
        })
    });
    records.collect::<Vec<_>>().into_iter().collect()
}

/// A student's record, without any hunt that is from another suite.
pub fn read_record_for_suite(root: &Path, id: &str, suite_hash: &str) -> Result<Record> {
    let mut record = read_record(root, id)?;
    ensure!(record.id == id, "it holds the record of {}", quote(&record.id));
    // A hunt under another suite may show a case that has since been hidden.
    record.hunt.take_if(|hunt| hunt.suite_hash != suite_hash);
    Ok(record)
}

/// A student's record in the batch's folder `root`, in any released format.
pub fn read_record(root: &Path, id: &str) -> Result<Record> {
    let path = record_path(root, id);
    read_json(&path).or_else(|error| format_1::read_record(&path).ok_or(error))
}

/// The folder that holds a student's cleaned sources.
pub fn sources_path(root: &Path, id: &str) -> PathBuf {
    root.join(SOURCES).join(id)
}

fn record_path(root: &Path, id: &str) -> PathBuf {
    root.join(RECORDS).join(format!("{id}.json"))
}

/// Fails if writing this batch into `root` could replace files that are not its own.
fn check_is_ours(root: &Path, manifest: &BatchManifest) -> Result<()> {
    let shown = root.display();
    ensure!(
        !manifest.class.starts_with(fs::canonicalize(root)?),
        "{shown} holds the submissions; give --out a folder of its own"
    );
    if let Ok(earlier) = BatchManifest::read(root) {
        ensure!(
            earlier.assignment == manifest.assignment,
            "{shown} holds the grades for {}; give --out another folder",
            earlier.assignment
        );
    }
    if root.join(MANIFEST).exists() || super::read_results(root).is_ok() {
        return Ok(());
    }
    for name in report::WRITTEN.into_iter().chain([RECORDS, SOURCES]) {
        ensure!(
            !root.join(name).exists(),
            "{shown} holds a {name} that the grader did not write; give --out another folder"
        );
    }
    Ok(())
}

/// The cleaned sources that `record` was made from.
pub fn read_sources(root: &Path, record: &Record) -> Result<Tree> {
    let folder = sources_path(root, &record.id);
    read_files(&folder, &record.sources)
        .with_context(|| format!("cannot read {}", folder.display()))
}

/// The submission that `record` was made from, without unpacking it again.
pub fn stored_submission(root: &Path, record: &Record) -> Result<Submission> {
    let mut notices = record.notices.clone();
    notices.retain(|notice| matches!(notice, Notice::Intake(_)));
    let work = Work::Sources(read_sources(root, record)?);
    Ok(Submission { id: record.id.clone(), work, notices })
}

fn read_files(folder: &Path, paths: &[String]) -> Result<Tree> {
    let mut files = Tree::default();
    for path in paths {
        files.insert(path, fs::read(folder.join(path))?);
    }
    for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
        if entry.file_type().is_dir() {
            files.insert_folder(&entry.path().strip_prefix(folder)?.to_string_lossy());
        }
    }
    Ok(files)
}

fn replace_folder(folder: &Path, files: &Tree) -> Result<()> {
    let parent = folder.parent().context("it names no folder")?;
    fs::create_dir_all(parent)?;
    let aside = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(parent)?;
    write_tree(files, &aside.path().join("new"))?;
    // There may be no old folder to move away.
    let _ = fs::rename(folder, aside.path().join("old"));
    Ok(fs::rename(aside.path().join("new"), folder)?)
}

/// One of a student's files, as comments count its lines. A file that is gone is empty.
pub struct StoredFile {
    pub text: String,
    pub hash: String,
}

impl StoredFile {
    /// Reads a file from the batch's folder `root`.
    pub fn read(root: &Path, student: &str, path: &str) -> StoredFile {
        // A log may come from another machine, so its paths are not trusted.
        let names = Path::new(student).components().chain(Path::new(path).components());
        let mut bytes = Vec::new();
        if names.into_iter().all(|name| matches!(name, Component::Normal(_))) {
            bytes = fs::read(sources_path(root, student).join(path)).unwrap_or_default();
        }
        StoredFile::new(&bytes)
    }

    /// The file that has these bytes.
    pub fn new(bytes: &[u8]) -> StoredFile {
        let text = with_line_feeds(&decode(bytes));
        StoredFile { hash: fingerprint(&text), text }
    }

    /// The comment `text`, at the lines that `anchor` means in this version of the file.
    pub fn place(&self, anchor: &Anchor, text: &str) -> Annotation {
        anchor.place(text, &self.text, &self.hash)
    }
}

/// Each file that one of the comments is on, with them at their lines in the stored sources.
pub fn annotated_files(root: &Path, comments: &[LineComment]) -> Vec<AnnotatedFile> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for comment in comments {
        by_file.entry((&comment.anchor.file, &comment.anchor.student)).or_default().push(comment);
    }
    let mut files = Vec::new();
    for ((path, student), own) in by_file {
        let file = StoredFile::read(root, student, path);
        let mut comments: Vec<_> = own.iter().map(|it| file.place(&it.anchor, &it.text)).collect();
        comments.sort_by_key(|comment| comment.line);
        files.push(AnnotatedFile { path: path.clone(), text: file.text, comments });
    }
    files
}
