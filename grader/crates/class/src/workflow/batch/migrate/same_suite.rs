//! Whether a suite on the disk is the one that graded a migrated folder, which has no copy of it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::score::Subject;
use crate::workflow::batch::Copies;
use crate::workflow::batch::gather::copy_suite;
use crate::workflow::batch::run::Run;
use crate::workflow::batch::settings::Inputs;
use crate::workflow::batch::staleness::{RUN_AGAIN, SUITE_CHANGED};
use crate::workflow::batch::{GradedClass, grading};
use crate::workflow::pipeline::Pipeline;
use engine::grade::Grader;
use engine::suite;
use model::text::quote;
use model::{CaseResult, Rubric, Suite, Verdict};

/// Fails unless `suite`, which the class's settings name, gives the grades that are stored.
///
/// Releases hash a suite differently, so this compares what the folder does hold: its rubric, the
/// times of its files and, if those prove nothing, what each student's stored code earned. A suite
/// that passes is copied into the store, so that it is compared only once.
pub fn check_suite(class: &GradedClass, suite: &Suite) -> Result<()> {
    let settings = &class.settings;
    if !settings.suite.copy.is_empty() {
        return Ok(());
    }
    let has_same_hash = suite::hash(suite) == class.run.suite_hash;
    let has_same_rubric =
        without_secrets(class.rubric().clone()) == without_secrets(Rubric::from(suite));
    ensure!(
        has_same_hash || (has_same_rubric && class.run.is_from_another_release()?),
        "{SUITE_CHANGED}: {RUN_AGAIN}"
    );
    if settings.suite.is_built_in() {
        return Ok(());
    }
    let supplied = settings.with.values().map(|input| &input.path);
    let files = suite.folders.iter().chain(supplied).chain([&settings.suite.path]);
    if !has_same_hash && !are_older_than_batch(files, class) {
        check_same_points(class, suite)?;
    }
    let mut run = Run { settings: settings.clone(), ..class.run.clone() };
    run.merged = class.run.merged_folders(class.folder());
    let mut copies = Copies::new()?;
    copy_suite(&mut run.settings, suite, &settings.suite.path, &mut copies)?;
    // A folder that cannot be written is only compared again.
    let _ = class.store.write(|facts| {
        if Run::last(facts)?.as_ref() == Some(&class.run) && class.is_finished_in(facts)? {
            copies.save(facts)?;
            run.save(facts)?;
        }
        Ok(())
    });
    Ok(())
}

/// Formats 1 and 2 did not list the secret checks.
fn without_secrets(mut rubric: Rubric) -> Rubric {
    for part in &mut rubric.parts {
        part.secret_checks.clear();
    }
    rubric
}

/// Grades the stored code again, and saves nothing.
fn check_same_points(class: &GradedClass, suite: &Suite) -> Result<()> {
    let board = class.stored_board()?;
    let mut subjects = Vec::new();
    for member in class
        .enrolment()
        .members
        .iter()
        .filter(|it| !it.has_left && !class.run.left_out.contains(&it.id))
    {
        let attempts =
            member.attempts.iter().filter(|it| !class.works()[&it.work].files.is_empty());
        for attempt in attempts {
            let original =
                Subject { student: member.id.clone(), work: attempt.work.clone(), patch: None };
            let patch = board.marks_of(&member.id).patch;
            subjects.extend(patch.map(|patch| Subject { patch: Some(patch), ..original.clone() }));
            subjects.push(original);
        }
    }
    let grader = Grader::new(class.catalog, suite.clone(), class.settings.secrets())?;
    ensure!(
        grader.sandbox.confines_files(),
        "the suite may have changed since the class was graded, and with no sandbox that cannot \
         be tested: {RUN_AGAIN}"
    );
    let pipeline = Pipeline::new(grader.with_lanes_for(subjects.len()));
    subjects.par_iter().try_for_each(|subject| {
        let Some(record) = class.records.get(&subject.key()) else { return Ok(()) };
        let submission = grading::submission(&class.store, &class.works()[&subject.work], subject)?;
        let old = pipeline.score(record);
        let new = pipeline.score(&pipeline.grade(&record.id, || submission, None, &|| ()).record);
        let mut cases = old.cases.iter().zip(&new.cases);
        let place = match cases.find(|(old, new)| earns_other_points(old, new)) {
            Some((case, _)) => format!("{}/{}", case.part, case.name),
            None if old.deductions != new.deductions => "the suite's rules".to_owned(),
            None => return Ok(()),
        };
        bail!(
            "{SUITE_CHANGED}, or this release grades it differently ({} gets another result for \
             {place}): {RUN_AGAIN}",
            quote(&record.id)
        )
    })
}

fn earns_other_points(old: &CaseResult, new: &CaseResult) -> bool {
    let was_scored = !old.advisory && !matches!(old.verdict, Verdict::NotRun | Verdict::Skipped);
    was_scored && (old.credit != new.credit || new.verdict == Verdict::NotRun)
}

/// Whether nothing that makes the class of a migrated run was saved after that run began.
///
/// This release may read the same files differently, and an upgrade does not make grades outdated.
pub fn is_untouched(class: &GradedClass, inputs: &Inputs) -> bool {
    let tables = inputs
        .tables
        .roster
        .iter()
        .chain(&inputs.tables.groups)
        .chain(&inputs.overrides.extensions);
    let suite = inputs.suite.iter().filter(|path| path.is_absolute());
    are_older_than_batch(tables.chain(suite).chain([&class.settings.class.path]), class)
}

fn are_older_than_batch<'a>(
    mut inputs: impl Iterator<Item = &'a PathBuf>,
    class: &GradedClass,
) -> bool {
    let Some(began) = class.run.migrated.as_ref().and_then(|it| it.began) else { return false };
    let folder = &class.settings.folder;
    inputs.all(|input| {
        let walk = WalkDir::new(input).into_iter().filter_entry(|entry| entry.path() != folder);
        // A folder above the input may have been replaced, unless the batch's folder is in it too.
        let above = input.ancestors().take_while(|path| !folder.starts_with(path));
        let mut paths = walk.flatten().map(DirEntry::into_path).chain(above.map(PathBuf::from));
        paths.all(|path| last_change(&path) <= Some(began))
    })
}

/// When a file, or the link to it, was last written or moved, in nanoseconds since 1970. Unlike the
/// time of modification, this is not kept by `mv`, `unzip` or `cp -p`.
fn last_change(path: &Path) -> Option<u64> {
    let both = [fs::metadata(path), fs::symlink_metadata(path)].into_iter().flatten();
    both.map(|file| file.ctime() as u64 * 1_000_000_000 + file.ctime_nsec() as u64).max()
}
