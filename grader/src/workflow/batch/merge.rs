//! Joins the shards of one class into a folder like that of a single run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::publish::publish;
use super::{BatchManifest, FinishedRun, Store};
use crate::marks::{self, MarkEdit, MarkStore, retry_on_conflict};
use crate::model::{Progress, Record, Rubric, Shard, Summary};
use crate::problem::Catalog;
use crate::text::{list, quote};

/// A folder that holds a finished share of the class.
struct ShardFolder<'a> {
    path: &'a Path,
    run: FinishedRun,
}

impl ShardFolder<'_> {
    /// A run without `--shard` is shard 1 of 1.
    fn shard(&self) -> Shard {
        self.run.shard.unwrap_or(Shard { number: 1, of: 1 })
    }
}

/// Copies the records, sources and marks of `folders` into `out`, and scores the whole class.
pub fn merge(
    catalog: &Catalog,
    folders: &[PathBuf],
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary> {
    let mut shards = Vec::new();
    for path in folders {
        shards.push(ShardFolder { path, run: FinishedRun::read(path)? });
    }
    let first = shards.first().context("there are no folders to merge")?;
    for (index, folder) in shards.iter().enumerate() {
        check_is_not_output(folder, out)?;
        check_same_class(folder, first)?;
        check_not_repeated(folder, &shards[..index])?;
    }
    check_none_missing(first, &shards)?;

    let manifest = BatchManifest::read(first.path)?;
    let suite = first.run.suite(catalog, &manifest)?;
    let rubric = Rubric::from(&suite);
    let merged = Store::claim(out, &manifest)?;
    merged.mark_unfinished()?;
    let mut records = Vec::new();
    progress.begin("merging", first.run.enrolment.members.len());
    for folder in &shards {
        let source = Store::claim(folder.path, &BatchManifest::read(folder.path)?)?;
        records.extend(copy_records(&source, &folder.run, &merged, progress)?);
        copy_marks(&source, folder.shard(), &merged, &rubric)?;
    }
    progress.end();

    let mut run = FinishedRun { shard: None, ..first.run.clone() };
    // The class had only the layers that every shard had.
    run.sandbox.retain(|layer| shards.iter().all(|folder| folder.run.sandbox.contains(layer)));
    publish(&merged, &suite, run, &records)
}

fn check_is_not_output(folder: &ShardFolder, out: &Path) -> Result<()> {
    ensure!(
        fs::canonicalize(out).ok() != fs::canonicalize(folder.path).ok(),
        "{} is a shard; give --out a folder of its own",
        folder.path.display()
    );
    Ok(())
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
        folder.run.enrolment == first.run.enrolment,
        "{name} and {first_name} were given different classes, rosters, groups or deadlines"
    );
    let shard = folder.shard();
    let of = first.shard().of;
    ensure!(shard.of == of, "{name} is shard {shard}, but {first_name} is one of {of}");
    Ok(())
}

fn check_not_repeated(folder: &ShardFolder, earlier: &[ShardFolder]) -> Result<()> {
    let shard = folder.shard();
    for other in earlier {
        ensure!(
            other.shard() != shard,
            "{} and {} are both shard {shard}, so their students would count twice",
            folder.path.display(),
            other.path.display()
        );
    }
    Ok(())
}

fn check_none_missing(first: &ShardFolder, shards: &[ShardFolder]) -> Result<()> {
    let of = first.shard().of;
    for number in 1..=of {
        let shard = Shard { number, of };
        if !shards.iter().any(|folder| folder.shard() == shard) {
            let students = first.run.enrolment.share(Some(shard)).map(|member| &member.id);
            bail!("shard {shard} is missing, and with it {}", list(students, 3));
        }
    }
    Ok(())
}

/// Copies the record and the sources of each student in a shard, and returns the records.
fn copy_records(
    source: &Store,
    run: &FinishedRun,
    merged: &Store,
    progress: &dyn Progress,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for member in run.enrolment.share(run.shard) {
        let Some(record) = source.record(&member.id, &run.suite_hash) else {
            bail!("{} lacks {}: run that shard again", source.root().display(), quote(&member.id));
        };
        merged.copy_from(source, &record)?;
        records.push(record);
        progress.advance();
    }
    Ok(records)
}

/// What a marker typed in a shard's folder becomes one more sheet in the merged folder.
fn copy_marks(source: &Store, shard: Shard, merged: &Store, rubric: &Rubric) -> Result<()> {
    let copies = MarkStore::new(source.root(), rubric, source.ids()?)
        .copies_for_merge(shard.number)
        .with_context(|| source.root().display().to_string())?;
    let merged_marks = MarkStore::new(merged.root(), rubric, merged.ids()?);
    retry_on_conflict(|| {
        // A snapshot could fail here: a sheet may name a student whose shard is not copied yet.
        let base = marks::revision(merged.root())?;
        merged_marks.apply(MarkEdit::AddCopies(&copies), base)
    })?;
    Ok(())
}
