//! Finds the files in which a program can start.
//!
//! The facts come from the symbols in object files, the methods of the Java classes that compiled,
//! and Python's parser. A mention of `main` decides only for a file that does not compile.
//!
//! The suite's cases choose between them. If several do equally well, the first by [`Unlikeness`]
//! is used.

mod java;
mod names;
mod native;
mod python;

use std::collections::BTreeSet;

pub use java::find_without_rivals;
pub use names::{Unlikeness, is_helper_script, is_named, is_spare, is_test, resembles};

use super::session::Session;
use super::sources::mentions_main;
use super::{CannotRun, Program};
use model::{EntryPoint, Failure, Language, Pending, Tree};

/// A file in which a program can start.
#[derive(Clone)]
pub struct Entry {
    pub file: String,
    pub recipe: Recipe,
}

/// What is left to do to make a program from an entry point.
#[derive(Clone)]
pub enum Recipe {
    /// Compile the first of these sets of sources that builds.
    Compile {
        source_sets: Vec<Vec<String>>,
        /// The error in a file that it may need, which explains a failure to link.
        broken_companion: Option<Failure>,
    },
    /// Nothing: it is a script, or is compiled already, or does not compile, or this machine cannot tell.
    Done(Result<Program, CannotRun>),
    /// A Java file that did not compile beside these, which declare its class too.
    Rivalled(Vec<String>),
}

/// How much work to spend on finding entry points.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Where every C and C++ file mentions `main`, assumes that each is a whole program.
    Quick,
    /// Compiles each of those files to see its symbols.
    Thorough,
}

/// The entry points that could be the plan's program, the likeliest first.
pub fn find(session: &mut Session, effort: Effort) -> Result<Vec<Entry>, Pending> {
    let (files, plan) = (&session.plan.files, &session.plan.direct);
    let unlikeness = |path: &str| Unlikeness::of(path, &plan.name, &plan.other_programs);
    let kinds: BTreeSet<_> =
        files.paths().filter(|path| plan.allows(path)).filter_map(kind_of).collect();
    let mut entries = Vec::new();
    let mut fault = None;
    for kind in kinds {
        let mut sources: Vec<_> =
            files.paths().filter(|path| kind_of(path) == Some(kind)).collect();
        sources.sort_by_key(|path| unlikeness(path));
        let found = match kind {
            EntryPoint::MainSymbol => native::find(session, &sources, effort),
            EntryPoint::MainMethod => java::find(session, files, &sources),
            EntryPoint::PythonScript => python::find(session, &sources),
            _ => Ok(by_text(files, &sources)),
        };
        match found {
            Ok(found) => entries.extend(found),
            // A stray file must not make a program in another language wait for a missing tool.
            Err(pending) => {
                let recipe = Recipe::Done(Err(pending.clone().into()));
                let with_main = sources.iter().filter(|path| mentions_main(files, path));
                entries.extend(with_main.map(|path| Entry::new(path, recipe.clone())));
                fault = Some(pending);
            }
        }
    }
    entries.retain(|entry| plan.allows(&entry.file));
    entries.sort_by_key(|entry| unlikeness(&entry.file));
    match fault {
        Some(pending) if entries.is_empty() => Err(pending),
        _ => Ok(entries),
    }
}

fn kind_of(path: &str) -> Option<EntryPoint> {
    Some(Language::of(path)?.spec().entry_point)
}

/// Each file that mentions `main`, as a program of one file.
fn by_text(files: &Tree, sources: &[&str]) -> Vec<Entry> {
    let recipe = |path: &str| match kind_of(path) {
        Some(EntryPoint::AnyFile) => Recipe::Done(Ok(Program::of_file(files, path))),
        _ => Recipe::Compile { source_sets: vec![vec![path.to_owned()]], broken_companion: None },
    };
    let with_main = sources.iter().filter(|path| mentions_main(files, path));
    with_main.map(|path| Entry::new(path, recipe(path))).collect()
}

impl Entry {
    fn new(file: &str, recipe: Recipe) -> Entry {
        Entry { file: file.to_owned(), recipe }
    }
}
