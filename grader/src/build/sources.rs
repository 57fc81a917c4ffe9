//! Which files make up a program, as far as their names and a search of their text can tell.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::{EntryPoint, Language, Tree, depth, file_name, is_header, parent, stem};
use crate::text::decode;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s-u)/\*.*?\*/|//[^\n]*"));
static MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\bmain\s*\("));
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)#\s*include\s*"([^"\n]+)""#));

fn has_main(path: &str, bytes: &[u8]) -> bool {
    match Language::of(path).map(|language| language.spec().entry_point) {
        None | Some(EntryPoint::None) => false,
        Some(EntryPoint::AnyFile) => true,
        Some(EntryPoint::MainFunction) => MAIN.is_match(&COMMENT.replace_all(bytes, b"")),
    }
}

/// The file names that the tree's `#include "..."` lines ask for.
pub fn included(tree: &Tree) -> BTreeSet<String> {
    let code = tree.files().filter(|(path, _)| is_header(path) || Language::of(path).is_some());
    let found = code.flat_map(|(_, bytes)| INCLUDE.captures_iter(bytes));
    found.map(|found| file_name(&decode(&found[1])).to_owned()).collect()
}

/// `Generate-Grid` and `generate_grid` are one name.
fn normalised(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a file is named for the program, as `gen.py` and `gridgen.c` are for `generate_grid`.
fn resembles(path: &str, program: &str) -> bool {
    normalised(stem(path)).contains(&normalised(program).chars().take(3).collect::<String>())
}

/// The files in which a program can start, the likeliest to be `program` first.
fn mains<'t>(tree: &'t Tree, program: &str) -> Vec<&'t str> {
    let found = tree.files().filter(|(path, bytes)| has_main(path, bytes)).map(|(path, _)| path);
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|path| Unlikeness::of(path, program));
    found
}

/// Reasons to think that a file is not the program. The first field matters most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness {
    has_another_name: bool,
    is_script: bool,
    is_test: bool,
    is_not_called_main: bool,
    has_unlike_name: bool,
    depth: usize,
}

impl Unlikeness {
    fn of(path: &str, program: &str) -> Unlikeness {
        let name = normalised(stem(path));
        let entry_point = Language::of(path).map(|language| language.spec().entry_point);
        Unlikeness {
            has_another_name: name != normalised(program),
            is_script: entry_point == Some(EntryPoint::AnyFile),
            is_test: name.contains("test"),
            is_not_called_main: name != "main",
            has_unlike_name: !resembles(path, program),
            depth: depth(path),
        }
    }
}

/// The file in which `program` starts.
pub fn main_file<'t>(tree: &'t Tree, program: &str, others: &[String]) -> Option<&'t str> {
    mains(tree, program).into_iter().find(|path| {
        let is_named = normalised(stem(path)) == normalised(program);
        // A shell script under another name is there to test or build the work.
        let is_another = Language::of(path) == Some(Language::Shell)
            || others.iter().any(|other| resembles(path, other) && !resembles(path, program));
        is_named || !is_another
    })
}

/// The file in which a submission's second program starts: one named for it, or else a spare one.
pub fn second_main<'t>(tree: &'t Tree, program: &str, first: &str) -> Option<&'t str> {
    let mains = mains(tree, program);
    let first_main = main_file(tree, first, &[program.to_owned()]);
    if let Some(named) = mains.iter().find(|path| resembles(path, program)) {
        return Some(named);
    }
    mains
        .into_iter()
        .find(|&path| Some(path) != first_main && !resembles(path, first) && !is_tooling(path))
}

fn is_tooling(path: &str) -> bool {
    Language::of(path) == Some(Language::Shell) || normalised(path).contains("test")
}

/// The sources with no main function that could be linked with `main`.
pub fn companions<'t>(tree: &'t Tree, main: &str) -> Vec<&'t str> {
    let linkable = Language::of(main).map_or(&[][..], |language| language.spec().links_with);
    let included = included(tree);
    let mut companions = Vec::new();
    for (path, bytes) in tree.files() {
        let can_link = Language::of(path).is_some_and(|language| linkable.contains(&language));
        if can_link && path != main && !has_main(path, bytes) && !included.contains(file_name(path))
        {
            companions.push(path);
        }
    }
    companions
}

/// The sets of files to try, largest first, since a submission may hold drafts and backups.
pub fn source_sets<'t>(tree: &'t Tree, main: &'t str) -> Vec<Vec<&'t str>> {
    let all = [vec![main], companions(tree, main)].concat();
    let beside = all.iter().copied().filter(|path| parent(path) == parent(main)).collect();
    let mut sets = vec![all, beside, vec![main]];
    sets.dedup();
    sets
}

/// The flags that let the compiler find every header in the tree.
pub fn include_flags(tree: &Tree) -> Vec<String> {
    let folders: BTreeSet<_> = tree.paths().filter(|path| is_header(path)).map(parent).collect();
    folders.into_iter().map(|folder| format!("-iquote./{folder}")).collect()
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
        let tree = Tree::from_iter(
            ["a_test.cpp", "gridGen.cpp", "run.sh", "src/solver.cpp"].map(|path| (path, MAIN)),
        );
        let others = ["generate_grid".to_owned()];
        assert_eq!(main_file(&tree, "route", &others), Some("src/solver.cpp"));
        assert_eq!(second_main(&tree, "generate_grid", "route"), Some("gridGen.cpp"));
    }

    #[test]
    fn included_sources_and_other_mains_are_not_linked() {
        let tree = Tree::from_iter([
            ("main.cpp", "#include \"heap.cpp\"\nint main() {}"),
            ("heap.cpp", ""),
            ("grid.cpp", "// int main() {}"),
            ("old/grid.cpp", ""),
            ("other.cpp", MAIN),
        ]);
        let all = ["main.cpp", "grid.cpp", "old/grid.cpp"];
        assert_eq!(source_sets(&tree, "main.cpp"), [&all[..], &all[..2], &all[..1]]);
    }
}
