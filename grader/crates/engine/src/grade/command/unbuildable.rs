//! Sets aside a framework's file of tests that does not compile, so that the other files can run.

use std::collections::BTreeMap;

use super::files::WorkingFolder;
use super::probe::{classes_in, has_framework};
use super::run::{Run, TestOutcome};
use crate::build::first_error;
use model::text::{decode, excerpt, pattern};
use model::{CommandTests, Language, Tree, file_name, stem};

/// The start of a test in JUnit, GoogleTest, Catch2 or doctest.
const TEST: &str = r"@\w*Test\b|(?m)^\s*(?:\w*TEST(?:_[A-Z_]+)?|SCENARIO)\s*\(";

/// Empties each file of tests in which `run` found an error, and returns their failures.
/// It changes nothing unless some other file has tests.
pub fn set_aside(
    folder: &mut WorkingFolder,
    tests: &CommandTests,
    run: &Run,
) -> BTreeMap<String, TestOutcome> {
    let mut lost = BTreeMap::new();
    if !run.events.is_empty() || run.build_error().is_none() {
        return lost;
    }
    let test = pattern(TEST);
    let is_cpp_framework = has_framework(&tests.files);
    let mut files = folder.suites.clone();
    let mut has_others = false;
    for (path, bytes) in folder.suites.files().filter(|(_, bytes)| test.is_match(&decode(bytes))) {
        let emptied = match Language::of(path) {
            Some(Language::Java) => empty_class(path, bytes),
            Some(Language::Cpp) if is_cpp_framework => only_the_framework(bytes),
            _ => continue,
        };
        let errors = errors_in(path, &run.printed);
        if errors.is_empty() {
            has_others = true;
            continue;
        }
        let outcome = first_error("the command", &errors).into();
        lost.insert(path.to_owned(), TestOutcome { outcome, details: excerpt(&errors, 12) });
        files.insert(path, emptied);
    }
    if !has_others {
        return BTreeMap::new();
    }
    folder.files.graft("", &files);
    folder.suites = files;
    lost
}

/// The lines in which a compiler or a linker finds an error in the file.
fn errors_in(path: &str, printed: &str) -> String {
    let name = regex::escape(file_name(path));
    let error = pattern(&format!(r"(?:^|[/ ]){name}:.*(?:error:|undefined reference)"));
    printed.lines().filter(|line| error.is_match(line)).collect::<Vec<_>>().join("\n")
}

/// The command may name the class.
fn empty_class(path: &str, source: &[u8]) -> String {
    let class = classes_in(source).pop().unwrap_or_default();
    let package = class.rsplit_once('.').map(|(package, _)| format!("package {package}; "));
    format!("{}class {} {{}}\n", package.unwrap_or_default(), stem(path))
}

/// The file may be the one that asks the framework for its `main`.
fn only_the_framework(source: &[u8]) -> String {
    let is_kept = |line: &&str| {
        (line.starts_with("#define") && line.contains("_CONFIG_"))
            || (line.contains("include")
                && has_framework(&Tree::from_iter([("line.cpp", line.to_string())])))
    };
    decode(source).lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect()
}
