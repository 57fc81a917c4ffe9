//! Entry points in Python, from what its own parser says about each file.

use serde::Deserialize;

use super::{Entry, Recipe, is_test};
use crate::build::session::Session;
use crate::build::sources::as_argument;
use crate::build::{CannotRun, Program};
use model::text::{clip, one_line};
use model::{Failure, FailureKind, Pending, SourceSpan, Tree, parent, stem};

const INSPECTOR: &str = include_str!("inspect_python.py");

/// What the inspector prints for one file.
#[derive(Deserialize)]
struct Module {
    /// Its syntax error, with the line.
    error: Option<(String, u32)>,
    /// Whether it tests `__name__`.
    has_guard: bool,
    /// Whether running it does more than define things.
    has_effects: bool,
    /// Whether it calls something outside an assignment, as a program does to print.
    has_actions: bool,
    /// Each part of each name that it imports.
    imports: Vec<String>,
    has_relative_import: bool,
}

/// The files among `paths` that are meant to be run, and not only imported.
pub fn find(session: &mut Session, paths: &[&str]) -> Result<Vec<Entry>, Pending> {
    // `-I` keeps the student's files from replacing the modules that the inspector uses.
    let mut argv = ["python3", "-I", "-c", INSPECTOR].map(String::from).to_vec();
    argv.extend(paths.iter().map(|path| as_argument(path)));
    let printed = session.output(&session.plan.files, &argv)?;
    let modules: Vec<Module> = serde_json::from_str(&printed)
        .map_err(|error| Pending::fault(format!("python3 could not list the sources: {error}")))?;
    let all: Vec<_> = paths.iter().copied().zip(&modules).collect();
    let mut runnable: Vec<_> =
        all.iter().filter(|(path, module)| is_meant_to_run(path, module, &all)).collect();
    if runnable.is_empty() {
        runnable = all.iter().collect();
    }
    let files = &session.plan.files;
    Ok(runnable
        .into_iter()
        .map(|(path, module)| Entry::new(path, Recipe::Done(program(files, path, module))))
        .collect())
}

fn is_meant_to_run(path: &str, module: &Module, all: &[(&str, &Module)]) -> bool {
    // A test imports the program that it tests.
    let mut importers = all.iter().filter(|(other, _)| *other != path && !is_test(other));
    let is_imported = stem(path) == "__init__"
        || importers.any(|(_, other)| other.imports.iter().any(|name| name == stem(path)));
    module.has_guard
        || module.has_actions
        || (!is_imported && (module.has_effects || module.error.is_some()))
}

fn program(files: &Tree, path: &str, module: &Module) -> Result<Program, CannotRun> {
    if let Some((message, line)) = &module.error {
        let message = one_line(&clip(&format!("{path}:{line}: {message}"), 200));
        let at = SourceSpan { file: path.to_owned(), line: *line };
        let failure = Failure::new(FailureKind::BuildFailed, message).at(Some(at));
        return Err(CannotRun::BuildFailed(failure));
    }
    let folders: Vec<_> = parent(path).split('/').filter(|name| !name.is_empty()).collect();
    // An IDE puts the project's folder on the path, so a file there can import its own package.
    let imports_own_package =
        folders.iter().any(|name| module.imports.iter().any(|own| own == name));
    if !folders.is_empty() && (module.has_relative_import || imports_own_package) {
        let name = format!("{}.{}", folders.join("."), stem(path));
        return Ok(Program::new(files.clone(), vec!["python3".to_owned(), "-m".to_owned(), name]));
    }
    Ok(Program::of_file(files, path))
}
