//! Joins the shards of one class, or markers' copies of one folder, into one store.
//!
//! Facts are only added, so most of a merge is a union. What is left is to say which run is last.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::GradedClass;
use super::folder::{FolderLock, create_store, find_store, is_a_batch};
use super::migrate::Strictness;
use super::publish::{publish, read_results};
use super::refresh::grade_what_is_missing;
use super::run::Run;
use super::settings::Settings;
use crate::Summary;
use crate::holds::Doubt;
use crate::marks::log::{Mark, Value};
use crate::marks::{Ledger, renames};
use crate::roster::{Attempt, Enrolment, Member, Presence, Shard, join_attempts};
use crate::store::{Facts, Kind, Row, Store};
use engine::problem::Catalog;
use model::text::list;
use model::{HoldKind, Progress};

/// Adds the facts of `folders` to `out`, and scores the whole class.
pub fn merge(
    catalog: &'static Catalog,
    folders: &[PathBuf],
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary> {
    let mut sources = Vec::new();
    for folder in folders {
        let source = GradedClass::open(catalog, folder)?;
        // This also reads its sheets into its store.
        source.ledger()?.check_sheets().with_context(|| folder.display().to_string())?;
        ensure!(
            source.is_finished()?,
            "{} holds no finished batch: run `grader batch` into it again",
            folder.display()
        );
        sources.push(source);
    }
    let found = find_store(catalog, out, Strictness::WhatThereIs)?.map(Arc::new);
    ensure!(
        !found.as_deref().map_or(Ok(false), Store::is_whole_course)?,
        "{} is a whole course's: name one assignment's folder in it",
        out.display()
    );
    let own = found.clone().and_then(|store| GradedClass::read(catalog, store).ok());
    let first = sources.first().context("there are no folders to merge")?;
    for other in sources.iter().chain(&own) {
        let (name, assignment) = (other.folder().display(), &other.settings.assignment);
        ensure!(
            *assignment == first.settings.assignment,
            "{name} holds the grades for {assignment}, and not for {}",
            first.settings.assignment
        );
    }
    let is_out =
        |source: &GradedClass| fs::canonicalize(out).is_ok_and(|out| out == source.settings.folder);
    let (base, mut run) = if sources.iter().any(|source| source.run.shard.is_some()) {
        if let Some(shard) = sources.iter().find(|source| is_out(source)) {
            bail!("{} is a shard; give --out a folder of its own", shard.folder().display());
        }
        (first, joined_shards(&sources, own.as_ref())?)
    } else {
        let latest = latest_copy(&Vec::from_iter(own.iter().chain(&sources)))?;
        (latest, latest.run.clone())
    };

    let store =
        found.map_or_else(|| create_store(out, base.settings.download()).map(Arc::new), Ok)?;
    let lock = FolderLock::take(out)?;
    let others: Vec<_> = sources.iter().filter(|source| !is_out(source)).collect();
    run.settings = Settings { folder: fs::canonicalize(out)?, ..base.settings.clone() };
    run.merged = own
        .iter()
        .flat_map(|own| own.run.merged_folders(out))
        .chain(others.iter().map(|it| it.settings.folder.clone()))
        .collect();
    run.merged.sort();
    run.merged.dedup();
    progress.begin("merging", others.len());
    store.write(|facts| {
        for source in &others {
            let is_base = source.run.shard.is_some() || std::ptr::eq(*source, base);
            source.store.read(|from| copy_facts(from, facts, is_base.then_some(&source.run)))?;
            progress.advance();
        }
        run.save(facts)
    })?;
    progress.end();

    let class = GradedClass::read(catalog, store)?;
    let mut ledger = class.ledger()?;
    let (class, notes) = grade_what_is_missing(class, &ledger)?;
    let mut summary = publish(&class, &mut ledger, &read_results(out).unwrap_or_default(), &lock)?;
    summary.warnings.extend(notes);
    Ok(summary)
}

/// `run` is that of `from`, if its records are the ones to count for the students whom it graded.
fn copy_facts(from: &Facts, to: &Facts, run: Option<&Run>) -> Result<()> {
    let known: HashSet<_> = to.file_hashes()?.into_iter().collect();
    for hash in from.file_hashes()?.iter().filter(|hash| !known.contains(*hash)) {
        to.add_file(&from.file(hash)?)?;
    }
    let graded = run.iter().flat_map(|run| run.enrolment.share(run.shard));
    let graded: HashSet<_> = graded.map(|member| member.id.as_str()).collect();
    for kind in [Kind::Work, Kind::HandIn, Kind::Action, Kind::Record, Kind::Export] {
        let mut keys = Vec::from_iter(from.keys(kind)?);
        keys.sort_by_key(|&(_, number)| number);
        for (key, _) in keys {
            let row = from.row(kind, &key)?.context("a fact is gone")?;
            let is_wanted = |own: Row| match kind {
                Kind::Record => graded.contains(key.split('/').next().unwrap_or_default()),
                Kind::Export => own.at < row.at,
                _ => false,
            };
            if to.row(kind, &key)?.is_none_or(is_wanted) {
                to.copy(kind, &row)?;
            }
        }
    }
    // Earlier runs show which of two copies is the later one.
    for row in from.since(Kind::Run, 0)? {
        if !to.has(Kind::Run, &row)? {
            to.copy(Kind::Run, &row)?;
        }
    }
    Ok(())
}

/// The copy whose last batch has, or came after, the last batch of every other.
fn latest_copy<'a>(copies: &[&'a GradedClass]) -> Result<&'a GradedClass> {
    let history = |copy: &GradedClass| copy.store.read(|facts| facts.since(Kind::Run, 0));
    let follows = |copy: &GradedClass, other: &GradedClass| -> Result<bool> {
        for row in history(copy)?.iter().rev() {
            if grades_alike(&row.parse()?, &other.run) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let mut latest = copies[0];
    for &copy in &copies[1..] {
        let (ours, theirs) = (history(latest)?, history(copy)?);
        // A copy that was never graded again has the start of its original's history.
        if ours.iter().zip(&theirs).all(|(one, other)| one.hash == other.hash) {
            latest = if ours.len() >= theirs.len() { latest } else { copy };
            continue;
        }
        let (is_older, is_newer) = (follows(latest, copy)?, follows(copy, latest)?);
        // A folder that went back to earlier settings has each run after the other.
        let is_unclear = is_older == is_newer && !grades_alike(&latest.run, &copy.run);
        ensure!(
            !is_unclear,
            "{} and {} were graded with different suites, classes, rosters, groups or deadlines. \
             Run the same `grader batch` into both, and merge again",
            copy.folder().display(),
            latest.folder().display()
        );
        latest = if is_older { latest } else { copy };
    }
    Ok(latest)
}

fn grades_alike(one: &Run, other: &Run) -> bool {
    let offered = |run: &Run| {
        let attempts = run.enrolment.members.iter().flat_map(|member| &member.attempts);
        let offered = attempts.filter(|attempt| attempt.presence == Presence::InDownload);
        Vec::from_iter(offered.map(|attempt| (attempt.id(), attempt.timing.assumed)))
    };
    one.suite_hash == other.suite_hash
        && outline(&one.enrolment) == outline(&other.enrolment)
        && offered(one) == offered(other)
}

/// What every shard of one class agrees on. Each release may give different notices.
fn outline(enrolment: &Enrolment) -> impl PartialEq {
    let members = enrolment.members.iter().filter(|member| member.is_in_download);
    (
        &enrolment.late,
        Vec::from_iter(members.map(|member| (&member.id, &member.student, &member.group))),
    )
}

/// The run that one batch of the whole class would have made. `own` is what `out` has already.
fn joined_shards(shards: &[GradedClass], own: Option<&GradedClass>) -> Result<Run> {
    let first = &shards[0];
    for (index, folder) in shards.iter().enumerate() {
        check_same_class(folder, first)?;
        if let Some(other) =
            shards[..index].iter().find(|other| shard_of(other) == shard_of(folder))
        {
            bail!(
                "{} and {} are both shard {}, so their students would count twice",
                folder.folder().display(),
                other.folder().display(),
                shard_of(folder)
            );
        }
    }
    let of = shard_of(first).of;
    for shard in (1..=of).map(|number| Shard { number, of }) {
        let students =
            first.enrolment().share(Some(shard)).into_iter().filter(|it| it.is_in_download);
        ensure!(
            shards.iter().any(|folder| shard_of(folder) == shard),
            "shard {shard} is missing, and with it {}",
            list(students.map(|member| &member.id), 3)
        );
    }
    let mut run = Run { shard: None, ..first.run.clone() };
    run.left_out = shards.iter().flat_map(|folder| folder.run.left_out.clone()).collect();
    // The class had only the layers that every shard had.
    run.sandbox.retain(|layer| shards.iter().all(|folder| folder.run.sandbox.contains(layer)));
    for folder in shards {
        for member in
            folder.enrolment().share(folder.run.shard).into_iter().filter(|it| it.is_in_download)
        {
            let place = run.enrolment.place_of(&member.id).context("a member is gone")?;
            run.enrolment.members[place] = member.clone();
        }
    }
    let everyone: Vec<_> = shards.iter().chain(own).collect();
    add_earlier_attempts(&mut run.enrolment, &everyone);
    if let Some(own) = own {
        run.renames =
            [own.run.renames.clone(), renames(own.rubric(), &run.rubric)?, run.renames].concat();
        let mut seen = Vec::new();
        run.renames.retain(|rename| {
            !seen.contains(rename) && {
                seen.push(rename.clone());
                true
            }
        });
    }
    Ok(run)
}

/// When the class grows, a student may move to another shard, which lacks their earlier attempts.
fn add_earlier_attempts(enrolment: &mut Enrolment, folders: &[&GradedClass]) {
    let version_of = |attempt: &Attempt| {
        let work = folders.iter().find_map(|folder| folder.works().get(&attempt.work));
        work.map_or("", |work| work.version.as_str())
    };
    let platform = enrolment.download;
    for past in folders.iter().flat_map(|folder| &folder.enrolment().members) {
        let is_same = |it: &Member| it.id == past.id || it.former_ids.contains(&past.id);
        let place =
            enrolment.place_of(&past.id).or_else(|| enrolment.members.iter().position(is_same));
        let Some(member) = place.map(|place| &mut enrolment.members[place]) else {
            let gone =
                Member { has_left: true, is_in_download: false, group: Vec::new(), ..past.clone() };
            enrolment.members.insert(enrolment.members.partition_point(|it| it.id < past.id), gone);
            continue;
        };
        let mut kept: Vec<_> = past
            .attempts
            .iter()
            .filter(|old| member.attempts.iter().all(|it| it.id() != old.id()))
            .cloned()
            .collect();
        if !kept.is_empty() {
            let (offered, earlier): (Vec<_>, Vec<_>) =
                member.attempts.drain(..).partition(|it| it.presence == Presence::InDownload);
            kept.extend(earlier);
            member.attempts = join_attempts(&kept, offered, platform, version_of);
        }
    }
}

/// A run without `--shard` is shard 1 of 1.
fn shard_of(folder: &GradedClass) -> Shard {
    folder.run.shard.unwrap_or(Shard { number: 1, of: 1 })
}

/// Fails unless both folders have the same suite, the same class and the same number of shards.
fn check_same_class(folder: &GradedClass, first: &GradedClass) -> Result<()> {
    let (name, first_name) = (folder.folder().display(), first.folder().display());
    ensure!(
        folder.run.suite_hash == first.run.suite_hash,
        "{name} and {first_name} were graded with different suites"
    );
    ensure!(
        outline(folder.enrolment()) == outline(first.enrolment())
            && folder.run.enrolment_inputs == first.run.enrolment_inputs,
        "{name} and {first_name} were given different classes, rosters, groups or deadlines"
    );
    let (shard, of) = (shard_of(folder), shard_of(first).of);
    ensure!(shard.of == of, "{name} is shard {shard}, but {first_name} is one of {of}");
    Ok(())
}

/// A doubt for each merged folder in which someone has gone on marking.
pub fn doubts(class: &GradedClass, ledger: &Ledger) -> Result<Vec<Doubt>> {
    let from_sheets = ledger.log.values().filter(|value| value.entry.is_from_sheet);
    let typed: HashSet<_> =
        from_sheets.filter_map(|it| serde_json::to_string(&it.mark).ok()).collect();
    let mut doubts = Vec::new();
    for folder in
        class.run.merged_folders(class.folder()).into_iter().filter(|folder| is_a_batch(folder))
    {
        let unmerged = GradedClass::open(class.catalog, &folder).and_then(|source| {
            let theirs = source.ledger()?;
            theirs.check_sheets()?;
            let values = theirs.log.values().filter(|it| ledger.log.value(&it.id).is_none());
            // A folder of format 2 has a copy of each shard's sheet, whose cells got other ids.
            let is_copied = |it: &&Arc<Value>| {
                class.run.migrated.is_some()
                    && it.entry.is_from_sheet
                    && (matches!(it.mark, Mark::Comment { .. })
                        || serde_json::to_string(&it.mark).is_ok_and(|mark| typed.contains(&mark)))
            };
            let is_ours = source.settings.assignment == class.settings.assignment;
            Ok(values.filter(|it| is_ours && !is_copied(it)).map(|it| it.id.clone()).max())
        });
        if !matches!(unmerged, Ok(None)) {
            let message = format!(
                "the marks in {} have changed since it was merged: run `grader merge` again, or \
                 accept the grades without them",
                folder.display()
            );
            doubts.push(Doubt::new(HoldKind::Outdated, message).about(&unmerged.ok()));
        }
    }
    Ok(doubts)
}
