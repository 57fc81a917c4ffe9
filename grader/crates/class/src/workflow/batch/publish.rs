//! Writes a folder's reports and prepares its sheets. All of it is derived from the store.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::folder::{FolderLock, Stamp};
use super::moves::moves_between;
use super::{ClassScores, GradedClass};
use crate::marks::{Ledger, retry_on_conflict};
use crate::report::html::{self, Site};
use crate::workflow::similar;
use crate::{RESULTS_FORMAT, Results, Summary, report};
use engine::files::{UNFINISHED, read_json, write_tree};
use model::{Audience, Tree, sentences};

/// The folder of the students' cleaned sources.
pub const SOURCES: &str = "sources";

/// Raise it when the pages under `code/` change, so that older folders get them.
const CODE_PAGES: u32 = 1;

const FIX_THE_MARKS: &str = "everyone is graded and saved, but the marks must be fixed first";

/// Scores the class with its marks as they are now, and writes every report.
///
/// The summary's moves are from `before`.
pub fn publish(
    class: &GradedClass,
    ledger: &mut Ledger,
    before: &Results,
    _: &FolderLock,
) -> Result<Summary> {
    let scores = retry_on_conflict(|| {
        ledger.update(&class.store)?;
        ledger.check_sheets().context(FIX_THE_MARKS)?;
        let scores = class.score(ledger, Vec::new())?;
        let students = Vec::from_iter(scores.results.submissions.iter().chain(&scores.absent));
        ledger.prepare_sheets(&class.store, before, &students, &scores.authors)?;
        Ok(scores)
    })?;
    let folder = class.folder();
    let site = Site {
        nonce: html::script_nonce(&scores.results),
        ..Site::of_files(&scores.results.assignment)
    };
    report::write_all(folder, &site, &scores.results)?;
    // A page must not go on showing a grade that the student no longer has.
    for id in scores.absent.iter().map(|it| &it.id).chain(&scores.results.dropped) {
        report::remove_pages(folder, id);
    }
    write_sources(class, &site, &scores, before)?;
    similar::update_pages(class, &ledger.board)?;
    Stamp {
        last_action: ledger.log.last_id().cloned(),
        sources: scores.works,
        code_pages: CODE_PAGES,
    }
    .write(folder)?;

    // A notice that holds a grade is listed with the holds.
    let mut warnings = sentences(&class.enrolment().warnings, Audience::Staff);
    warnings.retain(|warning| {
        !scores.results.holds.iter().any(|hold| hold.message.starts_with(warning))
    });
    ledger.update(&class.store)?;
    warnings.extend(ledger.notes());
    let results = scores.results;
    Ok(Summary { moves: moves_between(before, &results), results, warnings, ..Summary::default() })
}

/// The `results.json` in a batch's folder.
pub fn read_results(folder: &Path) -> Result<Results> {
    let path = folder.join(report::RESULTS);
    let results: Results = read_json(&path)?;
    ensure!(results.format <= RESULTS_FORMAT, "{} was written by a newer grader", path.display());
    Ok(results)
}

/// The folder that holds a student's cleaned sources.
pub fn sources_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(SOURCES).join(id)
}

/// Writes each student's files and their page, unless the folder has them already.
fn write_sources(
    class: &GradedClass,
    site: &Site,
    scores: &ClassScores,
    before: &Results,
) -> Result<()> {
    let folder = class.folder();
    let Stamp { sources: written, code_pages, .. } = Stamp::read(folder);
    let old_names: HashMap<_, _> =
        before.submissions.iter().map(|it| (&it.id, &it.student.name)).collect();
    scores.results.submissions.par_iter().try_for_each(|result| {
        let (id, key) = (&result.id, scores.works.get(&result.id));
        let path = sources_path(folder, id);
        // An earlier release wrote those of a migrated run, and they may be the only whole copy.
        let is_current =
            written.get(id) == key || (class.run.migrated.is_some() && !written.contains_key(id));
        let needs_files = !is_current || !path.exists();
        let is_renamed = old_names.get(id) != Some(&&result.student.name);
        if needs_files
            || is_renamed
            || code_pages != CODE_PAGES
            || !report::has_code_page(folder, id)
        {
            let files = class.files(key.map(|key| &class.works()[key]))?;
            report::write_code_page(folder, site, result, &files)?;
            if needs_files {
                replace_folder(&path, &files)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(())
    })
}

/// The folder appears whole or not at all.
fn replace_folder(folder: &Path, files: &Tree) -> Result<()> {
    let parent = folder.parent().context("it names no folder")?;
    fs::create_dir_all(parent)?;
    let aside = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(parent)?;
    write_tree(files, &aside.path().join("new"))?;
    // There may be no old folder to move away.
    let _ = fs::rename(folder, aside.path().join("old"));
    Ok(fs::rename(aside.path().join("new"), folder)?)
}
