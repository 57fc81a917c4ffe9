//! What the text of a submission's sources shows, without compiling them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::entry::{Unlikeness, is_helper_script, is_named};
use model::text::decode;
use model::{BuildSpec, EntryPoint, Language, Tree, file_name, is_header, join, parent};

static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s-u)/\*.*?\*/|//[^\n]*|'\\?"'|"(?:\\.|[^"\\\n])*""#));
static MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\bmain\s*\("));
static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)#\s*include\s*(["<])([^">\n]+)[">]"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether the file is in C or C++.
pub fn is_native(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.spec().entry_point == EntryPoint::MainSymbol)
}

/// Whether the file seems able to start a program. Only its compiler can say for sure.
pub fn mentions_main(files: &Tree, path: &str) -> bool {
    let (Some(language), Some(bytes)) = (Language::of(path), files.get(path)) else { return false };
    match language.spec().entry_point {
        EntryPoint::None => false,
        EntryPoint::AnyFile | EntryPoint::PythonScript => true,
        EntryPoint::MainSymbol | EntryPoint::MainMethod | EntryPoint::MainFunction => {
            MAIN.is_match(&only_code(bytes))
        }
    }
}

/// The text of a C, C++ or Java file, without its comments and strings.
pub fn only_code(bytes: &[u8]) -> Cow<'_, [u8]> {
    COMMENT_OR_STRING.replace_all(bytes, b" ")
}

/// The text of a C or C++ file, with `name` in place of its function `main`.
pub fn with_main_renamed(bytes: &[u8], name: &str) -> Vec<u8> {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("{}|{}", *COMMENT_OR_STRING, *MAIN)));
    let rename = |found: &Captures| match found[0].strip_prefix(b"main") {
        Some(rest) => [name.as_bytes(), rest].concat(),
        None => found[0].to_vec(),
    };
    PIECE.replace_all(bytes, rename).into_owned()
}

/// The text of a C or C++ file, in which no `//` comment runs on by accident. In Shift-JIS, Big5
/// and GBK, a character's second byte may be a backslash, which would join the next line to it.
pub fn with_comments_ended(bytes: &[u8]) -> Vec<u8> {
    let end = |found: &Captures| {
        let mut text = found[0].to_vec();
        if let [b'/', b'/', .., 0x80..=0xff, b'\\'] = found[0].trim_ascii_end()
            && str::from_utf8(&text).is_err()
        {
            text[found[0].trim_ascii_end().len() - 1] = b' ';
        }
        text
    };
    COMMENT_OR_STRING.replace_all(bytes, end).into_owned()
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

/// One `#include` line.
struct Include<'t> {
    /// The file that has the line.
    from: &'t str,
    target: String,
    is_quoted: bool,
}

fn includes(files: &Tree) -> Vec<Include<'_>> {
    let mut includes = Vec::new();
    for (from, bytes) in files.files() {
        if !is_header(from) && Language::of(from).is_none() {
            continue;
        }
        for found in INCLUDE.captures_iter(bytes) {
            includes.push(Include {
                from,
                target: decode(&found[2]),
                is_quoted: &found[1] == b"\"",
            });
        }
    }
    includes
}

/// The file names that the `#include "..."` lines ask for.
pub fn included(files: &Tree) -> BTreeSet<String> {
    let quoted = includes(files).into_iter().filter(|include| include.is_quoted);
    quoted.map(|include| file_name(&include.target).to_owned()).collect()
}

/// The flags that let the compiler find each included file that is in the submission.
///
/// For `<...>` the folder is searched last, so a student's `string.h` does not hide the system's.
pub fn include_flags(files: &Tree) -> Vec<String> {
    let mut flags = Vec::new();
    for Include { from, target, is_quoted } in includes(files) {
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
    let mut companions = Vec::new();
    for path in files.paths().filter(|&path| path != source) {
        let can_link = Language::of(path).is_some_and(|language| linkable.contains(&language));
        if can_link && !mentions_main(files, path) && !included.contains(file_name(path)) {
            companions.push(path);
        }
    }
    companions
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
