//! Finds the files in which a program can start, and narrows them to those worth building.
//!
//! The facts come from each language's own tools: the symbols in object files, the methods in
//! class files, and Python's parser. A search of the text decides only for a file that does not
//! compile, and so cannot be asked.
//!
//! The rule for choosing, which docs/submissions.md also states:
//!
//! 1. A file with the program's own name is the program. The least deep one counts.
//! 2. Otherwise every entry point is built, and the suite's cases choose between them.
//! 3. If they all do equally well, the first by [`Unlikeness`] is used.

mod java;
mod names;
mod native;
mod python;

pub use names::{Unlikeness, is_named, is_test, resembles};

use super::direct::DirectPlan;
use super::session::Session;
use super::sources::mentions_main;
use crate::model::{EntryPoint, Failure, Language, Pending, Tree, depth};

/// At most this many entry points are built and compared.
const MOST_CANDIDATES: usize = 8;

/// A file in which a program can start.
pub struct Entry {
    pub file: String,
    pub language: Language,
    pub recipe: Recipe,
}

/// What is left to do to make a program from an entry point.
pub enum Recipe {
    /// Compile the first of these sets of sources that builds.
    Compile {
        source_sets: Vec<Vec<String>>,
        /// The error in a file that it may need, which explains a failure to link.
        broken_companion: Option<Failure>,
    },
    /// It is compiled already, by `command`, into `folder`.
    Class {
        folder: Tree,
        command: Vec<String>,
        class_path: String,
        class: String,
    },
    Script,
    /// A Python file that must be run as a module of its package.
    Module(String),
    /// It does not compile.
    Broken(Failure),
}

/// How much work to spend on finding entry points.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Where every C and C++ file mentions `main`, assumes that each is a whole program.
    Quick,
    /// Compiles each of those files to see its symbols.
    Thorough,
}

/// The entry points to build, the likeliest first, and the files that were passed over.
pub struct Shortlist {
    pub entries: Vec<Entry>,
    pub passed_over: Vec<String>,
}

/// Finds the entry points that could be the plan's program.
pub fn shortlist(
    session: &mut Session,
    plan: &DirectPlan,
    effort: Effort,
) -> Result<Shortlist, Pending> {
    let files = &session.plan.files;
    let allowed: Vec<_> = files.paths().filter(|path| plan.allows(path)).collect();
    let named: Vec<_> = allowed.iter().copied().filter(|path| plan.is_wanted(path)).collect();
    // A stray file in another language must not make a named program wait for a missing tool.
    let mut entries = find(session, plan, &named, effort)?;
    if !entries.iter().any(|entry| plan.is_wanted(&entry.file)) {
        let others: Vec<_> =
            allowed.into_iter().filter(|path| !shares_a_tool(path, &named)).collect();
        entries.extend(find(session, plan, &others, effort)?);
    }
    entries.retain(|entry| plan.allows(&entry.file));
    entries.sort_by_key(|entry| Unlikeness::of(&entry.file, &plan.name, &plan.other_programs));
    Ok(narrow(entries, plan, files))
}

/// Every entry point in the languages of `paths`.
fn find(
    session: &mut Session,
    plan: &DirectPlan,
    paths: &[&str],
    effort: Effort,
) -> Result<Vec<Entry>, Pending> {
    let mut kinds: Vec<_> = paths.iter().filter_map(|path| kind_of(path)).collect();
    kinds.sort();
    kinds.dedup();
    let mut entries = Vec::new();
    for kind in kinds {
        let mut sources: Vec<_> =
            session.plan.files.paths().filter(|path| kind_of(path) == Some(kind)).collect();
        sources.sort_by_key(|path| Unlikeness::of(path, &plan.name, &plan.other_programs));
        entries.extend(match kind {
            EntryPoint::MainSymbol => native::find(session, plan, &sources, effort)?,
            EntryPoint::MainMethod => java::find(session, plan, &sources)?,
            EntryPoint::PythonScript => python::find(session, &sources)?,
            EntryPoint::MainFunction | EntryPoint::AnyFile => {
                by_text(&session.plan.files, &sources)
            }
            EntryPoint::None => Vec::new(),
        });
    }
    Ok(entries)
}

fn kind_of(path: &str) -> Option<EntryPoint> {
    Some(Language::of(path)?.spec().entry_point)
}

fn shares_a_tool(path: &str, others: &[&str]) -> bool {
    others.iter().any(|other| kind_of(other) == kind_of(path))
}

/// Each file that mentions `main`, as a program of one file.
fn by_text(files: &Tree, sources: &[&str]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for &path in sources.iter().filter(|path| mentions_main(files, path)) {
        let source_sets = vec![vec![path.to_owned()]];
        entries.push(Entry::new(path, Recipe::Compile { source_sets, broken_companion: None }));
    }
    entries
}

/// `entries` are in order, the likeliest first.
fn narrow(mut entries: Vec<Entry>, plan: &DirectPlan, files: &Tree) -> Shortlist {
    // Beside other code, a shell script is there to build or test it.
    if files.paths().any(|path| Language::of(path).is_some_and(|found| found != Language::Shell)) {
        entries.retain(|entry| entry.language != Language::Shell || plan.is_wanted(&entry.file));
    }
    let named = entries.iter().filter(|entry| plan.is_wanted(&entry.file));
    let mut passed_over = Vec::new();
    if let Some(least_depth) = named.map(|entry| depth(&entry.file)).min() {
        (entries, passed_over) = entries
            .into_iter()
            .partition(|entry| plan.is_wanted(&entry.file) && depth(&entry.file) == least_depth);
    }
    passed_over.extend(entries.split_off(entries.len().min(MOST_CANDIDATES)));
    Shortlist { entries, passed_over: passed_over.into_iter().map(|entry| entry.file).collect() }
}

impl Entry {
    fn new(file: &str, recipe: Recipe) -> Entry {
        let language = Language::of(file).expect("only source files are searched");
        Entry { file: file.to_owned(), language, recipe }
    }
}
