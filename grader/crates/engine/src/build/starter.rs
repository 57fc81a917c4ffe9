//! Chooses between two versions of a suite's starter files, by asking the compiler.

use super::plan::plan;
use super::prepare::{Prepared, prepare};
use super::session::Session;
use super::sources;
use model::{BuildNotice, BuildSpec, Language, Pending, Tree};
use sandbox::Sandbox;

/// Prepares a submission with `provided`, or with `provided_fallback` if that gives fewer errors.
///
/// Errors are counted so that work with a mistake of its own still gets the right version. Its
/// other files can then be tested, and the error that it is shown is its own.
pub fn prepare_with_best_starter(
    sandbox: &Sandbox,
    submitted: &Tree,
    spec: &BuildSpec,
) -> Prepared {
    let usual = prepare(submitted, spec);
    if spec.provided_fallback.is_empty() {
        return usual;
    }
    let fallback_spec = BuildSpec { provided: spec.provided_fallback.clone(), ..spec.clone() };
    let mut fallback = prepare(submitted, &fallback_spec);
    match compiles_better(sandbox, &fallback.files, &usual.files, spec) {
        Ok(true) => {
            let added = differing(&fallback.files, &usual.files);
            fallback.notices.push(BuildNotice::UsedFallbackStarter(added));
            fallback
        }
        Ok(false) => usual,
        Err(fault) => Prepared { fault: Some(fault), ..usual },
    }
}

fn compiles_better(
    sandbox: &Sandbox,
    fallback: &Tree,
    usual: &Tree,
    spec: &BuildSpec,
) -> Result<bool, Pending> {
    if fallback == usual {
        return Ok(false);
    }
    let usual_errors = count_errors(sandbox, usual, spec)?;
    Ok(usual_errors > 0 && count_errors(sandbox, fallback, spec)? < usual_errors)
}

/// How many errors the compiler finds in all the C and C++ files.
fn count_errors(sandbox: &Sandbox, files: &Tree, spec: &BuildSpec) -> Result<usize, Pending> {
    let flags = ["cc", "-fsyntax-only", "-Werror=implicit-function-declaration"];
    let mut argv = flags.map(String::from).to_vec();
    argv.extend(sources::include_flags(files));
    let flag_count = argv.len();
    for path in files.paths() {
        if matches!(Language::of(path), Some(Language::C | Language::Cpp)) {
            argv.push(sources::as_argument(path));
        }
    }
    if argv.len() == flag_count {
        return Ok(0);
    }
    let plan = plan(files, spec);
    match Session::new(sandbox, &plan).run(&mut files.clone(), &argv)? {
        Ok(()) => Ok(0),
        Err(error) => Ok(error.output.matches("error: ").count().max(1)),
    }
}

/// The paths of the files in `files` that `others` lacks, or has with other contents.
fn differing(files: &Tree, others: &Tree) -> Vec<String> {
    let changed = files.files().filter(|(path, bytes)| others.get(path) != Some(*bytes));
    changed.map(|(path, _)| path.to_owned()).collect()
}
