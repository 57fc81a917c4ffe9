//! Joins the shards of one class into a folder like that of a single run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::publish::publish;
use super::{BatchManifest, FinishedRun, Store};
use crate::files::write_whole;
use crate::marks::Marks;
use crate::model::{Progress, Shard, Suite, Summary};
use crate::problem::Catalog;
use crate::text::{list, quote};

pub fn merge(
    catalog: &Catalog,
    folders: &[PathBuf],
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary> {
    let shards = folders.iter().map(|folder| Ok((folder.as_path(), FinishedRun::read(folder)?)));
    let shards: Vec<_> = shards.collect::<Result<_>>()?;
    check(&shards, out)?;
    let (origin, first) = (BatchManifest::read(shards[0].0)?, &shards[0].1);
    let suite = first.suite(catalog, &origin)?;
    let store = Store::claim(out, &origin)?;
    store.mark_unfinished()?;
    let mut records = Vec::new();
    progress.begin("merging", first.enrolment.members.len());
    for (folder, run) in &shards {
        let shard = Store::claim(folder, &BatchManifest::read(folder)?)?;
        for member in run.enrolment.share(run.shard) {
            let lacking = || {
                format!("{} lacks {}: run that shard again", folder.display(), quote(&member.id))
            };
            let record = shard.record(&member.id, &run.suite_hash).with_context(lacking)?;
            store.copy_from(&shard, &record)?;
            records.push(record);
            progress.advance();
        }
        carry_marks(&shard, run, &suite, out)?;
    }
    progress.end();
    let mut sandbox = first.sandbox.clone();
    sandbox.retain(|layer| shards.iter().all(|(_, run)| run.sandbox.contains(layer)));
    publish(&store, &suite, FinishedRun { shard: None, sandbox, ..first.clone() }, &records)
}

/// The same suite, the same class, and each share of it once.
fn check(shards: &[(&Path, FinishedRun)], out: &Path) -> Result<()> {
    let share = |run: &FinishedRun| run.shard.unwrap_or(Shard { number: 1, of: 1 });
    let (first, model) = (shards[0].0.display(), &shards[0].1);
    let of = share(model).of;
    for (place, (folder, run)) in shards.iter().enumerate() {
        let (shown, shard) = (folder.display(), share(run));
        ensure!(
            fs::canonicalize(out).ok() != fs::canonicalize(folder).ok(),
            "{shown} is a shard; give --out a folder of its own"
        );
        ensure!(
            run.suite_hash == model.suite_hash,
            "{shown} and {first} were graded with different suites"
        );
        ensure!(
            run.enrolment == model.enrolment,
            "{shown} and {first} were given different classes, rosters, groups or deadlines"
        );
        ensure!(shard.of == of, "{shown} is shard {shard}, but {first} is one of {of}");
        if let Some((twin, _)) = shards[..place].iter().find(|(_, other)| share(other) == shard) {
            anyhow::bail!(
                "{shown} and {} are both shard {shard}, so their students would count twice",
                twin.display()
            );
        }
    }
    let absent = (1..=of)
        .map(|number| Shard { number, of })
        .find(|&it| shards.iter().all(|(_, run)| share(run) != it));
    if let Some(shard) = absent {
        let students = model.enrolment.share(Some(shard)).map(|member| &member.id);
        anyhow::bail!("shard {shard} is missing, and with it {}", list(students, 3));
    }
    Ok(())
}

/// What a marker typed in a shard's folder becomes one more share of the marks.
fn carry_marks(shard: &Store, run: &FinishedRun, suite: &Suite, out: &Path) -> Result<()> {
    let marks = Marks::read(shard.root(), suite, &shard.ids()?)
        .with_context(|| shard.root().display().to_string())?;
    for name in
        crate::marks::sheet_names(shard.root())?.iter().filter(|_| !marks.students.is_empty())
    {
        let copy =
            out.join(format!("marks-shard-{}-{name}", run.shard.map_or(1, |shard| shard.number)));
        if !copy.exists() {
            write_whole(&copy, fs::read(shard.root().join(name))?)?;
        }
    }
    if !marks.voided.is_empty() && !out.join(crate::marks::VOID).exists() {
        write_whole(
            &out.join(crate::marks::VOID),
            fs::read(shard.root().join(crate::marks::VOID))?,
        )?;
    }
    Ok(())
}
