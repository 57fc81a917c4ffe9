//! Gives a folder's results as a fresh batch would, so that no outdated grade is exported.
//!
//! The folder is compared with what it was graded from. An input that has changed is an error. One
//! that is gone cannot be compared, and is a warning.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::manifest::{BatchManifest, FINISHED_RUN, FinishedRun};
use super::merge::check_shards_marks;
use super::migrate::format_1;
use super::publish::{publish, read_results, score_class};
use super::store::{LOCK, SOURCES, Store, graded_ids, read_records};
use super::{migrate, read_class};
use crate::marks::MarkStore;
use crate::report::CODE;
use crate::roster::{Enrolment, Member};
use crate::{Move, Results, Summary, marks};
use engine::intake::Entry;
use engine::problem::Catalog;
use model::text::{list, quote};
use model::{GradingNotice, LateRules, Notice, Record, Rubric, Suite, fingerprint};

/// Results that are up to date.
pub struct Refreshed {
    pub results: Results,
    /// The scores that new marks moved. `None` if there were no new marks.
    pub moves: Option<Vec<Move>>,
    pub warnings: Vec<String>,
}

/// Checks that nothing in `folder` is outdated or damaged, and takes in any new marks.
///
/// If `only` has ids, the other students' submissions may be outdated.
pub fn refresh(catalog: &'static Catalog, folder: &Path, only: &[String]) -> Result<Refreshed> {
    let manifest = BatchManifest::read(folder)?;
    let run = FinishedRun::read(folder)?;
    let records = read_records(folder, &run)?;
    let wanted = wanted_records(&run, &records, only);
    check_none_left_out(&run, &wanted)?;
    format_1::check_one_suite(&run, &wanted)?;

    let mut warnings = Vec::new();
    if run.is_from_another_release()? {
        warnings.push(format!(
            "another release of the grader graded {}, and its automatic scores are kept. To \
             grade with this release, {RUN_AGAIN}",
            folder.display()
        ));
    }
    let suite = run.suite_for_export(catalog, folder, &manifest)?;
    match &suite {
        Some(suite) => {
            let comparison =
                InputCheck { folder, manifest: &manifest, run: &run, suite, records: &wanted };
            warnings.extend(comparison.check()?);
        }
        None => warnings.push(format!(
            "the suite {} or a file that it was given is gone, so the grades were not compared \
             with the suite or the class",
            manifest.suite.display()
        )),
    }
    let is_same_revision = run.sheets == marks::revision(folder)?.to_string();
    let rubric = match migrate::rubric_of(&run, suite.as_ref(), &[folder], &records) {
        Ok(rubric) => rubric,
        // With no new marks, nothing has to be scored.
        Err(_) if is_same_revision => {
            return Ok(Refreshed { results: read_results(folder)?, moves: None, warnings });
        }
        Err(error) => return Err(error),
    };
    check_shards_marks(folder, &rubric)?;
    let mut refreshed = take_in_marks(folder, &manifest, &run, &rubric, &records)?;
    refreshed.warnings.splice(0..0, warnings);
    Ok(refreshed)
}

/// The records that the grades of the students in `only` rest on. Empty means everyone.
fn wanted_records<'a>(run: &FinishedRun, all: &'a [Record], only: &[String]) -> Vec<&'a Record> {
    let mut ids = only.to_vec();
    for member in &run.enrolment.members {
        if only.contains(&member.id) {
            ids.extend_from_slice(&member.group);
        }
    }
    all.iter().filter(|record| only.is_empty() || ids.contains(&record.id)).collect()
}

fn check_none_left_out(run: &FinishedRun, wanted: &[&Record]) -> Result<()> {
    let ids = wanted.iter().map(|record| &record.id);
    let outdated: Vec<_> = ids.filter(|id| run.outdated.contains(id)).collect();
    ensure!(
        outdated.is_empty(),
        "--only left out {}, who may have been graded with another suite: {RUN_AGAIN} without \
         --only",
        list(outdated, 3)
    );
    Ok(())
}

/// Scores the class, and writes the reports again unless the stored ones have the same scores.
fn take_in_marks(
    folder: &Path,
    manifest: &BatchManifest,
    run: &FinishedRun,
    rubric: &Rubric,
    records: &[Record],
) -> Result<Refreshed> {
    let mark_store = MarkStore::new(folder, rubric, graded_ids(folder)?);
    let (marks, revision) =
        mark_store.snapshot(&run.enrolment).context("the marks must be fixed first")?;
    if run.sheets == revision.to_string() {
        let stored = read_results(folder)?;
        let scored = score_class(folder, &manifest.assignment, rubric, run, records, &marks)?;
        if scores(&stored) == scores(&scored.results) {
            return Ok(Refreshed { results: stored, moves: None, warnings: marks.warnings });
        }
    }
    let store = Store::claim(folder, manifest)?;
    ensure!(
        FinishedRun::read(folder)? == *run,
        "{} changed while it was being read: run the command again",
        folder.display()
    );
    let Summary { results, moves, warnings, .. } =
        publish(&store, &manifest.assignment, rubric, run.clone(), records)?;
    Ok(Refreshed { results, moves: Some(moves), warnings })
}

/// Each student's score and pending points.
fn scores(results: &Results) -> Vec<(&str, f64, f64)> {
    let each = results.submissions.iter();
    each.map(|result| (result.id.as_str(), result.score, result.pending)).collect()
}

/// What to do about anything that is outdated.
pub const RUN_AGAIN: &str = "run `grader batch` again";
/// The commonest reason for that.
pub const SUITE_CHANGED: &str = "the suite has changed since the class was graded";

/// Hashes of what the enrolment was made from, for when the class is gone and it cannot be remade.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct EnrolmentInputs {
    late_rules: String,
    roster: Option<String>,
    groups: Option<String>,
}

impl EnrolmentInputs {
    /// The hashes of the inputs as they are on disk.
    pub fn read(manifest: &BatchManifest, late: &LateRules) -> EnrolmentInputs {
        // A change to the other two means another command line, and so a new batch.
        let LateRules { deadline, grace, penalty, extensions, .. } = late;
        let deadline = deadline.as_ref().map(ToString::to_string);
        let extensions: Vec<_> = extensions.iter().map(|(id, due)| (id, due.to_string())).collect();
        EnrolmentInputs {
            late_rules: fingerprint(&(deadline, grace, penalty, extensions)),
            roster: manifest.roster.as_deref().and_then(file_hash),
            groups: manifest.groups.as_deref().and_then(file_hash),
        }
    }

    /// The first input that differs from the `earlier` one. A file that is gone does not count.
    fn changed_since(&self, earlier: &EnrolmentInputs) -> Option<&'static str> {
        if self.late_rules != earlier.late_rules {
            Some("the late rules have changed")
        } else if self.roster.is_some() && self.roster != earlier.roster {
            Some("the roster has changed")
        } else if self.groups.is_some() && self.groups != earlier.groups {
            Some("the groups have changed")
        } else {
            None
        }
    }
}

fn file_hash(path: &Path) -> Option<String> {
    // A pipe can be read only once.
    if !path.is_file() {
        return None;
    }
    Some(fingerprint(&fs::read(path).ok()?))
}

/// A batch's folder, and the suite as it is on disk.
struct InputCheck<'a> {
    folder: &'a Path,
    manifest: &'a BatchManifest,
    run: &'a FinishedRun,
    suite: &'a Suite,
    /// The records of the students whose submissions are compared.
    records: &'a [&'a Record],
}

impl InputCheck<'_> {
    /// Fails if a batch would enrol the class differently, or find other work. Returns warnings.
    fn check(&self) -> Result<Vec<String>> {
        if let Some(gone) = self.missing_input() {
            self.check_without_class()?;
            return Ok(vec![format!(
                "{} is gone, so the grades were not compared with the submissions",
                gone.display()
            )]);
        }
        let Some(change) = self.first_change()? else { return Ok(Vec::new()) };
        // Another release may read the same files differently, and an upgrade is not staleness.
        if self.run.is_from_another_release()? && are_older_than_batch(self.inputs(), self.folder) {
            return Ok(vec![format!(
                "this release reads the class differently ({change}), but the stored grades are \
                 used. To apply that, {RUN_AGAIN}"
            )]);
        }
        bail!("since the class was graded, {change}: {RUN_AGAIN}")
    }

    fn tables(&self) -> impl Iterator<Item = &PathBuf> {
        self.manifest.roster.iter().chain(&self.manifest.groups)
    }

    fn missing_input(&self) -> Option<&PathBuf> {
        if !self.manifest.class.exists() {
            return Some(&self.manifest.class);
        }
        self.tables().find(|path| !path.is_file())
    }

    fn check_without_class(&self) -> Result<()> {
        ensure!(
            self.suite.late.penalty == self.run.enrolment.penalty,
            "since the class was graded, the late penalty has changed: {RUN_AGAIN}"
        );
        if let Some(earlier) = &self.run.enrolment_inputs
            && let Some(change) =
                EnrolmentInputs::read(self.manifest, &self.suite.late).changed_since(earlier)
        {
            bail!("since the class was graded, {change}: {RUN_AGAIN}");
        }
        Ok(())
    }

    fn first_change(&self) -> Result<Option<String>> {
        let BatchManifest { class, roster, groups, .. } = self.manifest;
        let (class, enrolment) =
            read_class(self.suite, class, roster.as_deref(), groups.as_deref(), self.folder)?;
        if let Some(change) = enrolment_change(&self.run.enrolment, &enrolment) {
            return Ok(Some(change));
        }
        let changed = class.entries.par_iter().filter(|entry| self.has_new_work(entry));
        let ids: Vec<_> = changed.map(|entry| &entry.id).collect();
        if ids.is_empty() {
            return Ok(None);
        }
        Ok(Some(format!("the submission of {} has changed", list(ids, 3))))
    }

    fn has_new_work(&self, entry: &Entry) -> bool {
        let Some(record) = self.records.iter().find(|record| record.id == entry.id) else {
            return false;
        };
        // Such a record has no hash of the work, and all its points are pending.
        let is_failure =
            |it: &Notice| matches!(it, Notice::Grading(GradingNotice::GraderFailed(_)));
        if record.notices.iter().any(is_failure) {
            return false;
        }
        let mut submission = entry.load(&self.suite.build);
        migrate::keep_version(&mut submission, Some(record));
        submission.work.version() != record.cache_key.submission
    }

    /// The class, the roster, the groups and the suite, which has the late rules.
    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        // A built-in suite has a name in place of a path.
        let suite = Some(&self.manifest.suite).filter(|path| path.is_absolute());
        self.tables().chain([&self.manifest.class]).chain(suite)
    }
}

/// Whether the files' times show that nothing in `inputs` was saved after the last batch began.
pub fn are_older_than_batch<'a>(
    mut inputs: impl Iterator<Item = &'a PathBuf>,
    folder: &Path,
) -> bool {
    let Some(began) = start_time(folder) else { return false };
    let folder = fs::canonicalize(folder).unwrap_or_default();
    inputs.all(|input| {
        let walk = WalkDir::new(input).into_iter().filter_entry(|entry| entry.path() != folder);
        // A folder above the input may have been replaced, unless the batch's folder is in it too.
        let above = input.ancestors().take_while(|path| !folder.starts_with(path));
        let mut paths = walk.flatten().map(DirEntry::into_path).chain(above.map(PathBuf::from));
        paths.all(|path| last_change(&path) <= Some(began))
    })
}

/// When a file, or the link to it, was last written or moved. Unlike the time of modification,
/// this is not kept by `mv`, `unzip` or `cp -p`.
fn last_change(path: &Path) -> Option<SystemTime> {
    let both = [fs::metadata(path), fs::symlink_metadata(path)].into_iter().flatten();
    let latest =
        both.map(|file| Duration::new(file.ctime() as u64, file.ctime_nsec() as u32)).max();
    latest.map(|since_epoch| SystemTime::UNIX_EPOCH + since_epoch)
}

/// When the last batch began. `None` if the folder may be a copy, with the times of the copying.
fn start_time(folder: &Path) -> Option<SystemTime> {
    // A batch writes each student's sources and code page together. A copy is made folder by folder.
    let (sources, pages) = (time_span(&folder.join(SOURCES))?, time_span(&folder.join(CODE))?);
    let is_original = sources.start < pages.end && pages.start < sources.end;
    let began = modified(&folder.join(LOCK))?;
    (is_original && began < modified(&folder.join(FINISHED_RUN))?).then_some(began)
}

/// From the oldest thing in a folder to the newest.
fn time_span(folder: &Path) -> Option<Range<SystemTime>> {
    let children = fs::read_dir(folder).ok()?.flatten();
    let times: Vec<_> = children.filter_map(|child| modified(&child.path())).collect();
    Some(*times.iter().min()?..*times.iter().max()?)
}

/// When the file was last written, if it is there.
pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// The first difference that can change a grade, or who gets it.
fn enrolment_change(stored: &Enrolment, fresh: &Enrolment) -> Option<String> {
    if stored.penalty != fresh.penalty {
        return Some("the late penalty has changed".to_owned());
    }
    for member in &stored.members {
        if fresh.place_of(&member.id).is_none() {
            return Some(format!("{} has left the class", quote(&member.id)));
        }
    }
    for member in &fresh.members {
        let id = quote(&member.id);
        let Some(place) = stored.place_of(&member.id) else {
            return Some(format!("{id} has joined the class"));
        };
        if let Some(fact) = changed_fact(&stored.members[place], member) {
            return Some(format!("the {fact} of {id} has changed"));
        }
    }
    None
}

fn changed_fact(stored: &Member, fresh: &Member) -> Option<&'static str> {
    if stored.group != fresh.group {
        Some("group")
    } else if stored.days_late != fresh.days_late {
        Some("lateness")
    } else if stored.student != fresh.student {
        Some("roster entry")
    } else {
        None
    }
}
