//! Takes out of the students' suite the files that its visible parts do not need.

use std::collections::BTreeSet;

use crate::imports::imported_files;
use crate::model::{
    Check, JudgeSpec, Language, Part, Suite, SuiteProgram, Tree, extension, file_name, is_makefile,
};
use crate::text::decode;

/// Leaves the checker, each interactor and each unit harness only the modules and headers that they use.
pub fn drop_unused_modules(suite: &mut Suite) {
    if let JudgeSpec::Checker(checker) = &mut suite.judge {
        keep_imported(&mut checker.program, Vec::new());
    }
    // A unit harness is compiled with the starter files, which may include a header beside it.
    let mut starter_imports = Vec::new();
    for (path, bytes) in suite.build.provided.files().chain(suite.build.protected.files()) {
        starter_imports.extend(imported_files(path, bytes));
    }
    for part in &mut suite.parts {
        if let Some(interactor) = &mut part.interactor {
            keep_imported(&mut interactor.program, Vec::new());
        }
        if let Check::Unit(unit) = &mut part.check {
            keep_imported(&mut unit.harness, starter_imports.clone());
        }
    }
}

/// Keeps the main file, the `wanted` ones, and all that they import, directly or not.
fn keep_imported(program: &mut SuiteProgram, mut wanted: Vec<String>) {
    let mut kept = Tree::default();
    wanted.push(program.main.clone());
    while let Some(name) = wanted.pop() {
        if kept.get(&name).is_none()
            && let Some(bytes) = program.files.get(&name)
        {
            wanted.extend(imported_files(&name, bytes));
            kept.insert(name, bytes.clone());
        }
    }
    program.files = kept;
}

/// Takes out of `public` the data files that only hidden cases of `whole` name, and returns them.
pub fn take_hidden_data(public: &mut Suite, whole: &Suite) -> Tree {
    let mut data = Tree::default();
    for (path, bytes) in public.build.provided.files().chain(public.build.protected.files()) {
        if !is_code(path) {
            data.insert(path, bytes.clone());
        }
    }
    let mut taken = Tree::default();
    if data.is_empty() {
        return taken;
    }
    let hidden_names = names_in_cases(whole.parts.iter().filter(|part| part.hidden), &data);
    let visible_names = names_in_cases(public.parts.iter(), &data);
    for (path, bytes) in data.files() {
        if hidden_names.contains(path) && !visible_names.contains(path) {
            public.build.provided.remove(path);
            public.build.protected.remove(path);
            taken.insert(path, bytes.clone());
        }
    }
    taken
}

fn is_code(path: &str) -> bool {
    Language::of(path).is_some()
        || is_makefile(path)
        || matches!(extension(path).as_str(), "h" | "hpp")
}

/// The paths in `data` that the arguments or the input of a case in `parts` name.
fn names_in_cases<'a>(parts: impl Iterator<Item = &'a Part>, data: &Tree) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    for case in parts.flat_map(Part::cases) {
        let text = format!("{} {}", case.run.args.join(" "), decode(&case.run.stdin));
        for path in data.paths() {
            if has_whole_name(&text, file_name(path)) {
                named.insert(path.to_owned());
            }
        }
    }
    named
}

/// Whether `text` holds `name`, and not only as a piece of a longer name.
fn has_whole_name(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(is_name_character)
            && !text[start + name.len()..].starts_with(is_name_character)
    })
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.')
}
