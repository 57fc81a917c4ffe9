//! Building a student's function or class with the suite's harness around it.

use serde::Serialize;

use super::session::{CommandResult, Session};
use super::{CannotRun, Program, java_harness};
use crate::harness::{check_is_current, migrated};
use model::text::same_words;
use model::{BuildNotice, Harness, Pending, Tree, file_name, parent};

/// How to build one submission with a harness.
#[derive(Serialize)]
pub struct HarnessPlan {
    harness: Harness,
    /// The folder of the student's file, with that file under the name that the harness uses.
    own_files: Tree,
    /// The course's files that the student has changed.
    changed: Vec<String>,
    /// The student's files that have the name of one of the harness's own.
    shadowed: Vec<String>,
    /// The Java package that was taken out of `own_files`.
    ignored_package: Option<String>,
}

/// Plans the build of the file at `path`, which is the one that `harness` is for.
pub fn plan(files: &Tree, path: &str, harness: &Harness) -> HarnessPlan {
    let mut own_files =
        if parent(path).is_empty() { files.clone() } else { files.subtree(parent(path)) };
    let work = own_files.remove(file_name(path)).unwrap_or_default();
    own_files.insert(&harness.file, work);
    let ignored_package = java_harness::remove_unexpected_package(&mut own_files, harness);
    HarnessPlan {
        ignored_package,
        changed: differing(&own_files, &harness.supplied),
        shadowed: differing(&own_files, &harness.files),
        harness: harness.clone(),
        own_files,
    }
}

/// The paths at which both trees have a file, and the two differ.
fn differing(own_files: &Tree, others: &Tree) -> Vec<String> {
    let differs = |path, other| own_files.get(path).is_some_and(|own| !same_words(own, other));
    others
        .files()
        .filter(|(path, other)| differs(path, other))
        .map(|(path, _)| path.into())
        .collect()
}

/// Builds with the course's files. If those are only stand-ins, the student's copies are tried too.
pub fn build(session: &mut Session, plan: &HarnessPlan) -> Result<Program, CannotRun> {
    let HarnessPlan { harness, own_files, changed, shadowed, ignored_package } = plan;
    if !harness.missing.is_empty() {
        return Err(Pending::missing_tool(harness.missing.join("; ")).into());
    }
    check_is_current(harness)?;
    // A command that starts with `./` is a file that the build makes.
    if !harness.run[0].starts_with("./") {
        session.sandbox.tools().find(&harness.run[0])?;
    }
    if !shadowed.is_empty() {
        session.notices.push(BuildNotice::ReplacedByHarness(shadowed.clone()));
    }
    if let Some(package) = ignored_package {
        let file = harness.file.clone();
        session.notices.push(BuildNotice::IgnoredPackage { file, package: package.clone() });
    }
    let mut error = match assemble(session, harness, [own_files, &harness.supplied])? {
        Ok(program) => {
            if !changed.is_empty() {
                session.notices.push(match harness.is_stand_in {
                    true => BuildNotice::ReplacedByStandIns(changed.clone()),
                    false => BuildNotice::ReplacedChangedFiles(changed.clone()),
                });
            }
            return Ok(program);
        }
        Err(error) => error,
    };
    if !harness.is_stand_in {
        return Err(error.into());
    }
    // The student may have been given another year's files than the suite's stand-ins.
    if !changed.is_empty() {
        match assemble(session, harness, [&harness.supplied, own_files])? {
            Ok(program) => {
                session.notices.push(BuildNotice::NeedsOwnCourseFiles(changed.clone()));
                return Ok(program);
            }
            Err(own_error) => error = own_error,
        }
    }
    Err(java_harness::blame(error, harness, own_files))
}

/// Runs the harness's build commands. A later layer's files replace an earlier one's.
fn assemble(
    session: &mut Session,
    harness: &Harness,
    layers: [&Tree; 2],
) -> CommandResult<Program> {
    let mut files = Tree::default();
    for layer in layers.into_iter().chain([&harness.files.tree]) {
        files.graft("", layer);
    }
    let mut files = migrated(&files);
    let sources = files.clone();
    let mut notes = Vec::new();
    for argv in &harness.build {
        match session.run_harness(&mut files, argv)? {
            Ok(report) => notes.extend(report.notes),
            Err(error) => return Ok(Err(error)),
        }
    }
    session.notices.extend(notes.into_iter().map(BuildNotice::FromHarness));
    let program = Program::new(files, harness.run.clone()).built_by(harness.build.clone(), sources);
    Ok(Ok(program.in_harness(harness.pace)))
}
