//! What the text of a submission's sources shows, without compiling them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::entry::{Unlikeness, is_helper_script, is_named};
use model::{BuildSpec, EntryPoint, Language, Tree, file_name, is_header, join, parent};
use source::code::Code;

/// The facts about one of `files`. A missing file counts as empty.
pub fn code(files: &Tree, path: &str) -> Arc<Code> {
    Code::of(path, files.get(path).map_or(&[], |bytes| bytes))
}

/// Whether the file is in C or C++, or is a header.
pub fn is_preprocessed(path: &str) -> bool {
    is_native(path) || is_header(path)
}

/// Whether the file is in C or C++.
pub fn is_native(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.spec().entry_point == EntryPoint::MainSymbol)
}

/// Whether the file seems able to start a program. Only its compiler can say for sure.
pub fn mentions_main(files: &Tree, path: &str) -> bool {
    match Language::of(path).map(|language| language.spec().entry_point) {
        None | Some(EntryPoint::None) => false,
        Some(EntryPoint::AnyFile | EntryPoint::PythonScript) => true,
        Some(_) => !code(files, path).mains.is_empty(),
    }
}

/// The file in which the main program most likely starts, for a decision that precedes a build.
pub fn likely_main<'t>(files: &'t Tree, spec: &BuildSpec) -> Option<&'t str> {
    files
        .paths()
        .filter(|path| !spec.other_programs.iter().any(|other| is_named(path, other)))
        .filter(|path| !is_helper_script(path, &spec.program))
        .filter(|path| mentions_main(files, path))
        .min_by_key(|path| Unlikeness::of(path, &spec.program, &spec.other_programs))
}

/// The file names that the `#include "..."` lines ask for.
pub fn included(files: &Tree) -> BTreeSet<String> {
    let quoted = includes(files).into_iter().filter(|&(_, _, is_quoted)| is_quoted);
    quoted.map(|(_, target, _)| file_name(&target).to_owned()).collect()
}

/// For each `#include`: the file that has it, the header, and whether that is in quotes.
pub fn includes(files: &Tree) -> Vec<(&str, String, bool)> {
    let mut includes = Vec::new();
    for from in files.paths().filter(|path| is_preprocessed(path)) {
        let imports = &code(files, from).imports;
        includes.extend(imports.iter().map(|it| (from, it.name.clone(), it.is_quoted)));
    }
    includes
}

/// The flags that let the compiler find each included file that is in the submission.
///
/// For `<...>` the folder is searched last, so a student's `string.h` does not hide the system's.
pub fn include_flags(files: &Tree) -> Vec<String> {
    let mut flags = Vec::new();
    for (from, target, is_quoted) in includes(files) {
        if is_quoted && files.get(&join(parent(from), &target)).is_some() {
            continue;
        }
        let suffix = format!("/{}", target.trim_start_matches("./"));
        let mut paths: Vec<_> =
            files.paths().filter(|path| format!("/{path}").ends_with(&suffix)).collect();
        paths.sort_by_key(|path| Unlikeness::of(path, "", &[]));
        let Some(path) = paths.first() else { continue };
        let folder = &path[..path.len() + 1 - suffix.len()];
        let flag = format!("{}./{folder}", if is_quoted { "-iquote" } else { "-idirafter" });
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    }
    flags
}

/// The C and C++ files, other than `source`, that seem to hold no program of their own.
pub fn companions<'t>(files: &'t Tree, source: &str) -> Vec<&'t str> {
    let linkable = Language::of(source).map_or(&[][..], |language| language.spec().links_with);
    let included = included(files);
    let can_link = |path| Language::of(path).is_some_and(|language| linkable.contains(&language));
    let others = files.paths().filter(|&path| path != source && can_link(path));
    others
        .filter(|path| !mentions_main(files, path) && !included.contains(file_name(path)))
        .collect()
}

/// A command, with `sources` for the word `{sources}`, and each other placeholder's value.
pub fn fill(line: &[impl AsRef<str>], values: &[(&str, &str)], sources: &[String]) -> Vec<String> {
    let mut argv = Vec::new();
    for word in line.iter().map(AsRef::as_ref) {
        match word {
            "{sources}" => argv.extend_from_slice(sources),
            _ => argv.push(
                values.iter().fold(word.to_owned(), |it, (key, value)| it.replace(key, value)),
            ),
        }
    }
    argv
}

/// The command that starts a program in `language`.
pub fn run_command(language: Language, values: &[(&str, &str)]) -> Vec<String> {
    fill(&Vec::from_iter(language.spec().run.split(' ')), values, &[])
}

/// Keeps a file's name from being taken for an option.
pub fn as_argument(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: &str = "int main (void) {}";

    #[test]
    fn the_generator_and_the_tests_are_not_the_program() {
        let files = Tree::from_iter(
            ["a_test.cpp", "mapGen.cpp", "run.sh", "src/solver.cpp"].map(|path| (path, MAIN)),
        );
        let spec =
            BuildSpec { other_programs: vec!["map_maker".into()], ..BuildSpec::plain("route") };
        assert_eq!(likely_main(&files, &spec), Some("src/solver.cpp"));
    }

    #[test]
    fn included_sources_and_other_mains_are_not_linked() {
        let files = Tree::from_iter([
            ("main.cpp", "#include \"heap.cpp\"\nint main() {}"),
            ("heap.cpp", ""),
            ("grid.cpp", "// int main() {}\nchar q = '\"', *s = \"main()\";"),
            ("old/grid.cpp", ""),
            ("other.cpp", MAIN),
        ]);
        assert_eq!(companions(&files, "main.cpp"), ["grid.cpp", "old/grid.cpp"]);
    }

    #[test]
    fn each_included_file_is_found_where_it_is() {
        let files = Tree::from_iter([
            ("src/main.c", "#include <geo/point.h>\n#include \"heap.h\"\n#include \"own.h\""),
            ("include/geo/point.h", ""),
            ("backup/heap.h", ""),
            ("lib/heap.h", ""),
            ("src/own.h", ""),
        ]);
        assert_eq!(include_flags(&files), ["-idirafter./include/", "-iquote./lib/"]);
    }
}
