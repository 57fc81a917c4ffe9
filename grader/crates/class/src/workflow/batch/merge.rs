//! Joins the shards of one class into a folder like that of a single run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::publish::publish;
use super::store::{graded_ids, read_records};
use super::{BatchManifest, FinishedRun, Store, migrate, patches};
use crate::marks::log::Log;
use crate::marks::{CopyHashes, MarkStore, SheetCopies, retry_on_conflict};
use crate::roster::{Enrolment, Shard};
use crate::{Summary, marks};
use engine::files::{read_json_or_default, write_whole};
use engine::problem::Catalog;
use model::text::list;
use model::{Marks, Progress, Rubric, fingerprint};

/// The file that holds the [`LastMerge`].
const LAST_MERGE: &str = "merge.json";

/// What the last merge into a folder took from the shards.
#[derive(Default, Serialize, Deserialize)]
struct LastMerge {
    copies: CopyHashes,
    /// A hash of each shard's marks, by its folder.
    shard_marks: BTreeMap<PathBuf, String>,
}

impl LastMerge {
    /// It is empty if nothing was merged into `folder`.
    fn read(folder: &Path) -> Result<LastMerge> {
        let path = folder.join(LAST_MERGE);
        read_json_or_default(&path)
            .with_context(|| format!("{} is damaged: delete it, and merge again", path.display()))
    }
}

/// A folder that holds a finished share of the class.
struct ShardFolder<'a> {
    path: &'a Path,
    run: FinishedRun,
    /// A run without `--shard` is shard 1 of 1.
    shard: Shard,
}

/// Copies the records, sources and marks of `folders` into `out`, and scores the whole class.
pub fn merge(
    catalog: &'static Catalog,
    folders: &[PathBuf],
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary> {
    let mut shards = Vec::new();
    for path in folders {
        let run = FinishedRun::read(path)?;
        let shard = run.shard.unwrap_or(Shard { number: 1, of: 1 });
        shards.push(ShardFolder { path, run, shard });
    }
    let first = shards.first().context("there are no folders to merge")?;
    for (index, folder) in shards.iter().enumerate() {
        ensure!(
            fs::canonicalize(out).ok() != fs::canonicalize(folder.path).ok(),
            "{} is a shard; give --out a folder of its own",
            folder.path.display()
        );
        check_same_class(folder, first)?;
        check_not_repeated(folder, &shards[..index])?;
    }
    check_none_missing(first, &shards)?;

    let manifest = BatchManifest::read(first.path)?;
    let mut suite = None;
    for folder in &shards {
        suite = folder.run.suite_for_export(catalog, folder.path, &manifest)?;
    }
    let mut sources = Vec::new();
    let mut records = Vec::new();
    for folder in &shards {
        let store = Store::claim(folder.path, &BatchManifest::read(folder.path)?)?;
        let own_records = read_records(folder.path, &folder.run)?;
        records.extend_from_slice(&own_records);
        sources.push((store, own_records));
    }
    let paths: Vec<_> = shards.iter().map(|folder| folder.path).collect();
    let rubric = migrate::rubric_of(&first.run, suite.as_ref(), &paths, &records)?;

    let merged = Store::claim(out, &manifest)?;
    merged.mark_unfinished()?;
    progress.begin("merging", records.len());
    for (source, own_records) in &sources {
        for record in own_records {
            merged.copy_from(source, record)?;
            progress.advance();
        }
    }
    progress.end();
    copy_marks(&shards, &merged, &rubric)?;

    let mut run = FinishedRun { shard: None, ..first.run.clone() };
    run.outdated = shards.iter().flat_map(|folder| folder.run.outdated.clone()).collect();
    // The class had only the layers that every shard had.
    run.sandbox.retain(|layer| shards.iter().all(|folder| folder.run.sandbox.contains(layer)));
    publish(&merged, &manifest.assignment, &rubric, run, &records)
}

/// Fails unless both folders have the same suite, the same class and the same number of shards.
fn check_same_class(folder: &ShardFolder, first: &ShardFolder) -> Result<()> {
    let name = folder.path.display();
    let first_name = first.path.display();
    ensure!(
        folder.run.suite_hash == first.run.suite_hash,
        "{name} and {first_name} were graded with different suites"
    );
    ensure!(
        without_notices(&folder.run.enrolment) == without_notices(&first.run.enrolment),
        "{name} and {first_name} were given different classes, rosters, groups or deadlines"
    );
    let shard = folder.shard;
    let of = first.shard.of;
    ensure!(shard.of == of, "{name} is shard {shard}, but {first_name} is one of {of}");
    Ok(())
}

fn check_not_repeated(folder: &ShardFolder, earlier: &[ShardFolder]) -> Result<()> {
    let shard = folder.shard;
    for other in earlier {
        ensure!(
            other.shard != shard,
            "{} and {} are both shard {shard}, so their students would count twice",
            folder.path.display(),
            other.path.display()
        );
    }
    Ok(())
}

fn check_none_missing(first: &ShardFolder, shards: &[ShardFolder]) -> Result<()> {
    let of = first.shard.of;
    for number in 1..=of {
        let shard = Shard { number, of };
        if !shards.iter().any(|folder| folder.shard == shard) {
            let students = first.run.enrolment.share(Some(shard)).map(|member| &member.id);
            bail!("shard {shard} is missing, and with it {}", list(students, 3));
        }
    }
    Ok(())
}

/// Notices are left out of comparisons, because each release may give different ones.
fn without_notices(enrolment: &Enrolment) -> Enrolment {
    let mut plain = enrolment.clone();
    plain.warnings.clear();
    for member in &mut plain.members {
        member.notices.clear();
    }
    plain
}

/// Each sheet or log in a shard's folder becomes one more in the merged folder.
fn copy_marks(shards: &[ShardFolder], merged: &Store, rubric: &Rubric) -> Result<()> {
    let mut copies = SheetCopies::default();
    let mut shard_marks = BTreeMap::new();
    for folder in shards {
        let marks = MarkStore::new(folder.path, rubric, graded_ids(folder.path)?)
            .copy_for_merge(folder.shard.number, &mut copies)
            .with_context(|| folder.path.display().to_string())?;
        let log = Log::read(folder.path)?;
        log.copy_to(&merged.root)?;
        patches::copy_records(folder.path, &merged.root)?;
        shard_marks.insert(fs::canonicalize(folder.path)?, marks_hash(&marks, &log));
    }
    let root = &merged.root;
    let last = LastMerge::read(root)?.copies;
    let merged_marks = MarkStore::new(root, rubric, graded_ids(root)?);
    retry_on_conflict(|| {
        // A snapshot could fail here, on a mistake that the new copies correct.
        let base = marks::revision(root)?;
        merged_marks.update_copies(&copies, &last, base)
    })?;
    let this_merge = LastMerge { copies: copies.hashes(), shard_marks };
    write_whole(&root.join(LAST_MERGE), serde_json::to_vec(&this_merge)?)
}

/// Fails if marks were typed in a shard after it was merged into `folder`.
pub fn check_shards_marks(folder: &Path, rubric: &Rubric) -> Result<()> {
    for (shard, merged_hash) in LastMerge::read(folder)?.shard_marks {
        if !shard.exists() {
            continue;
        }
        let marks = MarkStore::new(&shard, rubric, graded_ids(&shard)?).sheet_marks();
        let log = Log::read(&shard)?;
        ensure!(
            marks.is_ok_and(|marks| marks_hash(&marks, &log) == merged_hash),
            "the marks in the shard {} have changed since it was merged: run `grader merge` \
             again, or move that folder away if they should not count",
            shard.display()
        );
    }
    Ok(())
}

/// A hash of what was typed, which stays the same when the grader updates its own cells.
fn marks_hash(marks: &Marks, log: &Log) -> String {
    let mut students = Vec::new();
    for (id, own) in &marks.students {
        students.push((id, &own.points, &own.overrides, &own.comments));
    }
    let voided: Vec<_> = marks.voided.keys().map(|check| (&check.part, &check.name)).collect();
    fingerprint(&(students, voided, log.revision()))
}
