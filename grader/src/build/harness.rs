//! Building a student's function or class with the suite's harness around it.

use serde::Serialize;

use super::program::ProgramKind;
use super::session::Session;
use super::{CannotRun, Program};
use crate::model::{BuildNotice, Harness, Pending, Tree, file_name, parent};
use crate::text::same_words;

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
}

/// Plans the build of the file at `path`, which is the one that `harness` is for.
pub fn plan(files: &Tree, path: &str, harness: &Harness) -> HarnessPlan {
    let mut own_files =
        if parent(path).is_empty() { files.clone() } else { files.subtree(parent(path)) };
    let work = own_files.remove(file_name(path)).unwrap_or_default();
    own_files.insert(&harness.file, work);
    HarnessPlan {
        changed: differing(&own_files, &harness.supplied),
        shadowed: differing(&own_files, &harness.files),
        harness: harness.clone(),
        own_files,
    }
}

/// The paths at which both trees have a file, and the two differ.
fn differing(own_files: &Tree, others: &Tree) -> Vec<String> {
    let mut paths = Vec::new();
    for (path, other) in others.files() {
        if own_files.get(path).is_some_and(|own| !same_words(own, other)) {
            paths.push(path.to_owned());
        }
    }
    paths
}

/// Builds with the course's files. If those are only stand-ins, the student's copies are tried too.
pub fn build(session: &mut Session, plan: &HarnessPlan) -> Result<Program, CannotRun> {
    let HarnessPlan { harness, own_files, changed, shadowed } = plan;
    if !harness.missing.is_empty() {
        return Err(Pending::missing_tool(harness.missing.join("; ")).into());
    }
    // A command that starts with `./` is a file that the build makes.
    if !harness.run[0].starts_with("./") {
        session.sandbox.tools().find(&harness.run[0])?;
    }
    if !shadowed.is_empty() {
        session.notices.push(BuildNotice::ReplacedByHarness(shadowed.clone()));
    }
    let first_error = match assemble(session, harness, [own_files, &harness.supplied]) {
        Ok(program) => {
            if !changed.is_empty() {
                session.notices.push(BuildNotice::ReplacedChangedFiles(changed.clone()));
            }
            return Ok(program);
        }
        Err(error @ CannotRun::BuildFailed(_)) if harness.is_stand_in && !changed.is_empty() => {
            error
        }
        Err(error) => return Err(error),
    };
    // The student may have been given another year's files than the suite's stand-ins.
    match assemble(session, harness, [&harness.supplied, own_files]) {
        Ok(program) => {
            session.notices.push(BuildNotice::NeedsOwnCourseFiles(changed.clone()));
            Ok(program)
        }
        Err(CannotRun::BuildFailed(_)) => Err(first_error),
        Err(pending) => Err(pending),
    }
}

/// Runs the harness's build commands. A later layer's files replace an earlier one's.
fn assemble(
    session: &mut Session,
    harness: &Harness,
    layers: [&Tree; 2],
) -> Result<Program, CannotRun> {
    let mut files = Tree::default();
    for layer in layers.into_iter().chain([&harness.files]) {
        files.graft("", layer);
    }
    let mut notes = Vec::new();
    for argv in &harness.build {
        notes.extend(session.run_harness(&mut files, argv)??.notes);
    }
    session.notices.extend(notes.into_iter().map(BuildNotice::FromHarness));
    let kind = ProgramKind::Harnessed { launch_cost: harness.pace };
    Ok(Program { kind, ..Program::new(files, harness.run.clone()) })
}
