//! Holds the direction of imports in `grader/src`.

use std::collections::BTreeSet;
use std::{fs, mem};

use regex::Regex;
use walkdir::WalkDir;

use crate::support::project;

const ASSIGNMENTS: [&str; 6] =
    ["dijkstras", "prog5", "hexastar", "micromouse", "pathfinder", "generate_map"];

/// How the source of `file`, a path inside `grader/src`, breaks the rules.
fn violations(file: &str, source: &str) -> BTreeSet<String> {
    let source = if file == "lib.rs" { without_check_function(source) } else { source.to_owned() };
    let module = module_of(file);
    let folder = module.get(1).copied().unwrap_or_default();
    let mut found = BTreeSet::new();
    for path in paths_used(&module, &source) {
        if is_forbidden(folder, &path) {
            found.insert(format!("uses {}", path[..path.len().min(2)].join("::")));
        }
    }
    if !may_know_courses(folder) {
        let lower_case = source.to_lowercase();
        for name in ASSIGNMENTS {
            if lower_case.contains(name) {
                found.insert(format!("names {name}"));
            }
        }
    }
    // A page's policy may have the word `unsafe-inline`.
    let mut words = source.split(|it: char| !it.is_alphanumeric() && it != '-');
    if folder != "sandbox" && words.any(|word| word == "unsafe") {
        found.insert("has the word unsafe".to_owned());
    }
    found
}

fn may_know_courses(folder: &str) -> bool {
    folder == "courses" || folder == "cli"
}

fn is_forbidden(folder: &str, path: &[&str]) -> bool {
    match (folder, path) {
        (_, ["pathgrade_bins", ..] | ["crate", "courses", ..]) => !may_know_courses(folder),
        ("model", ["clap", ..] | ["std", "fs" | "io", ..]) => true,
        ("model", ["crate", other, ..]) => !["model", "text"].contains(other),
        ("sandbox", ["crate", other, ..]) => !["sandbox", "model", "text"].contains(other),
        _ => false,
    }
}

/// lib.rs without the released `check` function and its doc comment.
fn without_check_function(source: &str) -> String {
    let mut lines: Vec<_> = source.lines().collect();
    if let Some(signature) = lines.iter().position(|line| line.starts_with("pub fn check(")) {
        let doc = lines[..signature].iter().rev().take_while(|line| line.starts_with("///"));
        let first = signature - doc.count();
        let last = signature + lines[signature..].iter().position(|line| *line == "}").unwrap();
        lines.drain(first..=last);
    }
    lines.join("\n")
}

/// For `model/tree.rs`, this is `["crate", "model", "tree"]`.
fn module_of(file: &str) -> Vec<&str> {
    let mut module = vec!["crate"];
    module.extend(file.trim_end_matches(".rs").split('/'));
    if file == "lib.rs" || file.ends_with("/mod.rs") {
        module.pop();
    }
    module
}

/// Every path in the code of `module`. One that starts with `super` is made absolute.
fn paths_used<'a>(module: &[&'a str], source: &'a str) -> Vec<Vec<&'a str>> {
    let (code, tests) = source.split_once("mod tests {").unwrap_or((source, ""));
    let tests_module = [module, &["tests"]].concat();
    let mut paths = Vec::new();
    for (module, text) in [(module, code), (&tests_module[..], tests)] {
        for path in written_paths(text) {
            paths.push(resolve(module, &path));
        }
    }
    paths
}

fn resolve<'a>(module: &[&'a str], path: &[&'a str]) -> Vec<&'a str> {
    // lib.rs reaches the module without `crate::`. The single word is its `mod courses;` line.
    if module == ["crate"] && matches!(path, ["courses", _, ..]) {
        return [module, path].concat();
    }
    let levels_up = path.iter().take_while(|&&name| name == "super").count();
    if levels_up == 0 {
        return path.to_vec();
    }
    [&module[..module.len().saturating_sub(levels_up)], &path[levels_up..]].concat()
}

/// Every name and path outside comment lines. `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn written_paths(source: &str) -> Vec<Vec<&str>> {
    let token_pattern = Regex::new(r"\w+|::|\S").unwrap();
    let code_lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let mut paths: Vec<Vec<&str>> = Vec::new();
    let mut open_groups: Vec<Vec<&str>> = Vec::new();
    let mut path = Vec::new();
    let mut previous = "";
    for token in code_lines.flat_map(|line| token_pattern.find_iter(line)) {
        let token = token.as_str();
        let is_name = token.starts_with(|first: char| first.is_alphabetic() || first == '_');
        match (previous, token) {
            (_, "::" | "as") | ("as", _) => {}
            ("::", "{") => open_groups.push(mem::take(&mut path)),
            ("::", _) => path.push(token),
            (_, "}") => drop(open_groups.pop()),
            _ if is_name => {
                paths.push(path);
                path = open_groups.last().cloned().unwrap_or_default();
                path.push(token);
            }
            _ => {}
        }
        previous = token;
    }
    paths.push(path);
    paths
}

#[test]
fn imports_go_one_way_and_only_courses_and_cli_know_an_assignment() {
    let root = project("grader/src");
    let mut files_read = 0;
    let mut report = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let entry = entry.unwrap();
        if !entry.file_type().is_file() {
            continue;
        }
        files_read += 1;
        let file = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let bytes = fs::read(entry.path()).unwrap();
        for violation in violations(file, &String::from_utf8_lossy(&bytes)) {
            report.push(format!("{file} {violation}"));
        }
    }
    assert!(files_read > 0, "{} has no files", root.display());
    assert!(report.is_empty(), "these files break the layout:\n{}", report.join("\n"));
}

#[test]
fn each_layout_rule_catches_a_made_up_source() {
    for (file, source, expected) in [
        ("grade/mod.rs", "use pathgrade_bins::maze::Maze;", "uses pathgrade_bins::maze"),
        ("grade/mod.rs", "fn f() { crate::courses::find(name) }", "uses crate::courses"),
        (
            "grade/mod.rs",
            "use crate::{\n    model::{A, B},\n    courses,\n};",
            "uses crate::courses",
        ),
        ("grade/unit.rs", "use super::super::courses as known;", "uses crate::courses"),
        ("report/page.rs", "// As in MicroMouse.", "names micromouse"),
        ("lib.rs", "pub fn check(\n) {\n}\nfn f() { courses::find() }", "uses crate::courses"),
        ("lib.rs", "//! For prog5.\n\n/// Doc.\npub fn check(\n) {\n}", "names prog5"),
        ("model/late.rs", "use crate::date::Moment;", "uses crate::date"),
        ("model/mod.rs", "use super::grade::Grader;", "uses crate::grade"),
        ("model/tree.rs", "#[derive(Clone, clap::ValueEnum)]", "uses clap::ValueEnum"),
        ("model/tree.rs", "use std::{fmt, fs};", "uses std::fs"),
        ("model/tree.rs", "use std::io::{self, Read};", "uses std::io"),
        ("sandbox/linux/mod.rs", "use crate::{files, text};", "uses crate::files"),
        ("cli/mod.rs", "fn f() { unsafe { g() } }", "has the word unsafe"),
    ] {
        assert_eq!(Vec::from_iter(violations(file, source)), [expected], "{file}: {source}");
    }
}

#[test]
fn the_layout_rules_allow_their_exceptions() {
    for (file, source) in [
        ("courses/prog5/mod.rs", "use pathgrade_bins::prog5;"),
        ("cli/mod.rs", "use crate::courses; // Such as dijkstras."),
        ("lib.rs", "mod courses;\n\n/// For prog5.\npub fn check(\n) {\n    courses::find()\n}"),
        ("model/mod.rs", "use crate::text::list;\nmod tests {\n    use super::*;\n}"),
        ("model/notice/intake.rs", "use super::super::Tree;\npub(crate) use std::fmt;"),
        ("sandbox/mod.rs", "use crate::{model::Tree, text as words};\nunsafe fn f() {}"),
    ] {
        assert_eq!(violations(file, source), BTreeSet::new(), "{file}: {source}");
    }
}
