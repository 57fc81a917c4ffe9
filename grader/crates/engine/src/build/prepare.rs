//! Makes a submission buildable on this machine: starter files, letter case and encodings.

use std::collections::BTreeSet;

use super::session::Session;
use super::{editors, kit_makefile, plan, sources};
use model::text::{decode, same_words};
use model::{
    BuildNotice, BuildSpec, Language, PLATFORM_NOTES, Pending, Tree, extension, file_name,
    is_header, is_makefile, join, parent, stem,
};
use sandbox::Sandbox;

/// A submission's files, ready to build.
#[derive(Clone)]
pub struct Prepared {
    pub files: Tree,
    pub notices: Vec<BuildNotice>,
    /// The protected files that the student had changed.
    pub replaced: Vec<String>,
    /// Why the starter files could not be chosen. Nothing may be built then.
    pub fault: Option<Pending>,
}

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
    if fallback.files == usual.files {
        return usual;
    }
    let errors_in = |prepared: &Prepared| count_errors(sandbox, &prepared.files, spec);
    match errors_in(&usual).and_then(|errors| Ok(errors > 0 && errors_in(&fallback)? < errors)) {
        Ok(true) => {
            let added =
                fallback.files.only(|path| fallback.files.get(path) != usual.files.get(path));
            fallback
                .notices
                .push(BuildNotice::UsedFallbackStarter(added.paths().map(String::from).collect()));
            fallback
        }
        Ok(false) => usual,
        Err(fault) => Prepared { fault: Some(fault), ..usual },
    }
}

/// How many errors the compiler finds in all the C and C++ files.
fn count_errors(sandbox: &Sandbox, files: &Tree, spec: &BuildSpec) -> Result<usize, Pending> {
    let native: Vec<_> =
        files.paths().filter(|it| sources::is_native(it)).map(sources::as_argument).collect();
    if native.is_empty() {
        return Ok(0);
    }
    let command =
        ["cc", "-fsyntax-only", "-Werror=implicit-function-declaration"].map(String::from);
    let argv = [command.to_vec(), sources::include_flags(files), native].concat();
    let result = Session::new(sandbox, &plan(files, spec)).run(&mut files.clone(), &argv)?;
    Ok(result.err().map_or(0, |error| error.output.matches("error: ").count().max(1)))
}

/// Adds the starter files, and fixes what only the student's own system would accept.
fn prepare(submitted: &Tree, spec: &BuildSpec) -> Prepared {
    let mut files = editors::without_generated_files(&without_platform_notes(submitted));
    editors::fix_text(&mut files);
    drop_unusable_starter_rules(&mut files, spec);
    let own = files.clone();
    let mut prepared = Prepared { files, notices: Vec::new(), replaced: Vec::new(), fault: None };
    let main = sources::likely_main(&own, spec);
    prepared.add_provided(&own, main, &spec.provided);
    let mut protected = spec.included_for(&own, main);
    protected.graft("", &spec.protected);
    prepared.add_protected(&own, main, &protected);
    prepared.fix_letter_case();
    prepared
}

impl Prepared {
    /// Whether the student's own folder holds just these files.
    pub fn is_as_submitted(&self, submitted: &Tree) -> bool {
        self.files == without_platform_notes(submitted)
    }

    /// Adds, beside `main`, each provided file that the student does not have.
    fn add_provided(&mut self, own: &Tree, main: Option<&str>, provided: &Tree) {
        // The starter's Makefile builds the starter's language, and would fail on another.
        let skips_makefile = own.paths().any(is_makefile)
            || main.is_some_and(|main| is_in_another_language(main, provided));
        for (path, bytes) in provided.files() {
            if own.find(file_name(path)).is_none() && !(is_makefile(path) && skips_makefile) {
                self.files.insert(join(main.map_or("", parent), path), bytes.clone());
            }
        }
    }

    /// Replaces each copy of a protected file. If there is no copy, adds one beside `main`.
    fn add_protected(&mut self, own: &Tree, main: Option<&str>, protected: &Tree) {
        for (path, bytes) in protected.files() {
            let mut has_copy = false;
            for (copy, own_bytes) in own.files() {
                if !file_name(copy).eq_ignore_ascii_case(file_name(path)) {
                    continue;
                }
                has_copy = true;
                if !same_words(own_bytes, bytes) {
                    self.replaced.push(copy.to_owned());
                }
                self.files.insert(copy, bytes.clone());
            }
            if !has_copy {
                self.files.insert(join(main.map_or("", parent), path), bytes.clone());
            }
        }
        if !self.replaced.is_empty() {
            self.notices.push(BuildNotice::ReplacedChangedFiles(self.replaced.clone()));
        }
    }

    /// On Windows and macOS, `graph.h` is also found under the name `Graph.h`.
    fn fix_letter_case(&mut self) {
        let before = self.files.clone();
        let wanted = wanted_names(&before);
        let mut fixed = Vec::new();
        for (path, bytes) in before.files().filter(|(path, _)| is_code(path)) {
            let names = spellings(path, &wanted);
            if !is_header(path) && names.contains(file_name(path)) {
                continue;
            }
            for name in names {
                let other = join(parent(path), &name);
                if before.get(&other).is_some() {
                    continue;
                }
                self.files.insert(other, bytes.clone());
                fixed.push((path.to_owned(), name));
                // A second copy of a source file would be linked twice.
                if !is_header(path) {
                    self.files.remove(path);
                    break;
                }
            }
        }
        if !fixed.is_empty() {
            self.notices.push(BuildNotice::FixedLetterCase(fixed));
        }
    }
}

/// A program that lists its folder must see the same files from every platform.
fn without_platform_notes(submitted: &Tree) -> Tree {
    submitted.only(|path| !PLATFORM_NOTES.contains(&path))
}

/// A kit hands everyone the starter's Makefile, even those who write in another language.
/// It keeps only its `test` target then, so it is the kit's, and no evidence against the student.
fn drop_unusable_starter_rules(files: &mut Tree, spec: &BuildSpec) {
    let Some((name, starter)) = spec.provided.files().find(|(path, _)| is_makefile(path)) else {
        return;
    };
    let Some(copy) = files.get(name).cloned() else { return };
    let rules = kit_makefile::without_test_target(&copy);
    let main = sources::likely_main(files, spec);
    if same_words(rules, kit_makefile::without_test_target(starter))
        && rules.len() < copy.len()
        && main.is_some_and(|main| is_in_another_language(main, &spec.provided))
    {
        files.insert(name, copy.slice(rules.len()..));
    }
}

fn is_code(path: &str) -> bool {
    Language::of(path).is_some() || is_header(path)
}

fn is_in_another_language(main: &str, starter: &Tree) -> bool {
    let languages: Vec<_> = starter.paths().map(Language::of).collect();
    languages.iter().any(Option::is_some) && !languages.contains(&Language::of(main))
}

/// The file names that `#include` lines and Makefiles mention.
fn wanted_names(files: &Tree) -> BTreeSet<String> {
    let mut names = sources::included(files);
    for (_, makefile) in files.files().filter(|(path, _)| is_makefile(path)) {
        let text = decode(makefile);
        let words = text.split(|c: char| !c.is_alphanumeric() && !"._-+".contains(c));
        names.extend(words.filter(|word| word.contains('.')).map(String::from));
    }
    names
}

/// The names under which the build looks for this file.
fn spellings(path: &str, wanted: &BTreeSet<String>) -> BTreeSet<String> {
    let own_extension = extension(path);
    let mut names = BTreeSet::new();
    for name in wanted.iter().filter(|name| stem(name).eq_ignore_ascii_case(stem(path))) {
        if extension(name) == own_extension {
            names.insert(name.clone());
        } else if extension(name) == "o" && !is_header(path) {
            names.insert(format!("{}.{own_extension}", stem(name)));
        }
    }
    if names.is_empty() {
        // To GCC, a capital `.C` is C++.
        let extension = if path.ends_with(".C") { "cpp" } else { &own_extension };
        names.insert(format!("{}.{extension}", stem(path)));
    }
    names
}
