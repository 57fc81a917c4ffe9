//! Finds the files in which a program can start.
//!
//! The facts come from the symbols in object files, the methods of the Java classes that compiled,
//! and Python's parser. A mention of `main` decides only for a file that does not compile.
//!
//! The suite's cases choose between them. Names only break ties: if several do equally well, the
//! first by [`Unlikeness`] is used.

mod java;
mod native;
mod python;

use std::collections::BTreeSet;

pub use java::find_without_rivals;

use super::session::Session;
use super::sources::mentions_main;
use super::{CannotRun, Program};
use model::{EntryPoint, Failure, Language, Pending, Tree, depth, parent, stem};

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

/// Reasons to think that a file is not the program. The first field matters most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unlikeness {
    is_helper_script: bool,
    is_in_spare_folder: bool,
    has_another_name: bool,
    is_like_another_program: bool,
    is_test: bool,
    is_draft: bool,
    is_script: bool,
    is_not_called_main: bool,
    has_unlike_name: bool,
    depth: usize,
}

impl Unlikeness {
    /// How unlike `program` the file is. `others` are the submission's other programs.
    pub fn of(path: &str, program: &str, others: &[String]) -> Unlikeness {
        let entry_point = Language::of(path).map(|language| language.spec().entry_point);
        Unlikeness {
            is_helper_script: is_helper_script(path, program),
            is_in_spare_folder: is_spare(parent(path)),
            has_another_name: !is_named(path, program),
            is_like_another_program: others.iter().any(|other| resembles(path, other)),
            is_test: is_test(path),
            is_draft: is_draft(path),
            is_script: matches!(entry_point, Some(EntryPoint::AnyFile | EntryPoint::PythonScript)),
            is_not_called_main: !is_named(path, "main"),
            has_unlike_name: !resembles(path, program),
            depth: depth(path),
        }
    }
}

/// Whether the file has this name. `Word-Count.c` has the name `word_count`.
pub fn is_named(path: &str, name: &str) -> bool {
    normalised(stem(path)) == normalised(name)
}

/// Whether a word in the file's name starts a word in the program's, or the other way round.
/// `gen.py` and `mapGen.c` resemble `map_generator`, and `eugene.c` does not.
pub fn resembles(path: &str, program: &str) -> bool {
    const SHARED_LETTERS: usize = 3;
    let wanted = words(program);
    words(stem(path)).iter().any(|word| {
        let start = word.get(..SHARED_LETTERS);
        let is_like = |other: &String| word.starts_with(other) || other.starts_with(word);
        start.is_some()
            && wanted.iter().any(|other| other.len() >= SHARED_LETTERS && is_like(other))
    })
}

/// Whether the path has the word "test" in it. `SumTest.java` does, and `fastest.c` does not.
pub fn is_test(path: &str) -> bool {
    has_word(path, &["test", "tests", "tester", "unittest", "conftest"])
}

/// Whether the path suggests a test or an earlier version.
pub fn is_spare(path: &str) -> bool {
    is_test(path) || is_draft(path)
}

/// Whether it is a shell script under another name. Most are there to build or test the program.
pub fn is_helper_script(path: &str, program: &str) -> bool {
    Language::of(path) == Some(Language::Shell) && !is_named(path, program)
}

fn is_draft(path: &str) -> bool {
    has_word(path, &["old", "backup", "bak", "copy", "draft", "scratch"])
}

fn has_word(path: &str, wanted: &[&str]) -> bool {
    words(path).iter().any(|word| wanted.contains(&word.as_str()))
}

fn normalised(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The runs of letters, in lower case. A capital after a small letter starts a new word.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for c in text.chars() {
        if !c.is_alphabetic() || (c.is_uppercase() && follows_small_letter) {
            spaced.push(' ');
        }
        if c.is_alphabetic() {
            spaced.extend(c.to_lowercase());
        }
        follows_small_letter = c.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count() {
        for path in ["gen.py", "mapGen.cpp", "src/make-map.c", "generatorMap2.cpp"] {
            assert!(resembles(path, "map_generator"), "{path}");
        }
        for path in ["eugene.c", "imogen.c", "genevieve.c", "measure.cpp"] {
            assert!(!resembles(path, "map_generator"), "{path}");
        }
        assert!(is_test("src/test/java/A.java") && is_test("SumTest.java") && is_test("test_2.py"));
        assert!(!is_test("fastest.c") && !is_test("celeste.py"));
    }
}
