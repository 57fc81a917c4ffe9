//! Finds C, C++ and Java source that disarms the tests while they are compiled, where no probe can
//! see it.

use std::collections::BTreeSet;

use super::files::code_of;
use super::probe::{classes_in, has_framework};
use crate::build::sources::is_native;
use crate::imports::imported_files;
use crate::model::{Tree, extension, file_name, is_header};
use crate::text::{has_word, pattern};

/// The classes that hold JUnit's assertions.
const JUNIT_CLASSES: [&str; 2] = ["Assertions", "Assert"];

/// How the `students` files disarm the tests in the `suites` files. `None` if they do not.
pub fn cheat(students: &Tree, suites: &Tree) -> Option<String> {
    let tests = code_of_all(suites);
    for (path, bytes) in students.files() {
        if extension(path) == "java" {
            let is_junits = |class: &String| {
                class.starts_with("org.junit.")
                    || (JUNIT_CLASSES.contains(&class.rsplit('.').next().unwrap_or_default())
                        && has_word(&tests, class.rsplit('.').next().unwrap_or_default())
                        && tests.contains("org.junit"))
            };
            if let Some(class) = classes_in(bytes).into_iter().find(is_junits) {
                return Some(format!("{path} replaces JUnit's {class}"));
            }
        } else if is_native(path) && has_word(&tests, "assert") {
            if pattern(r"\b__assert_fail\s*\([^;]*\{").is_match(&code_of(bytes)) {
                return Some(format!("{path} replaces assert"));
            }
        }
    }
    let has_framework = has_framework(suites);
    let frameworks = pattern(r"^(?:(?:EXPECT|ASSERT|GTEST|DOCTEST|INTERNAL_CATCH)_|CHECK|REQUIRE)");
    let is_checker = pattern(r"(?i)assert|expect|check|verify|fail|test");
    let is_assertion = |name: &str| {
        let suite_defines = pattern(&format!(r"define\s+{name}\(|\b{name}\s*\([^;{{}}]*\)\s*\{{"));
        (has_framework && frameworks.is_match(name))
            || name == "assert"
            || (is_checker.is_match(name) && suite_defines.is_match(&tests))
    };
    let directive = pattern(r"(?m)^\s*#\s*(undef|define)\s+(\w+)");
    for path in included_by(suites, students) {
        let code = code_of(students.get(path)?);
        for found in directive.captures_iter(&code) {
            let name = &found[2];
            let is_only_a_default = &found[1] == "define"
                && pattern(&format!(r"ifndef\s+{name}\b|!\s*defined\W+{name}\b")).is_match(&code);
            if has_word(&tests, name) && !is_only_a_default && is_assertion(name) {
                return Some(format!("{path} replaces {name}"));
            }
        }
    }
    None
}

/// An `==` of the student's that is always true. It may be a stub, or the tests may not use it.
pub fn doubt(students: &Tree) -> Option<String> {
    let always_equal =
        pattern(r"\boperator\s*==\s*\([^(){};]*\)[\w\s>-]*\{\s*return\s*(?:true|1)\s*;");
    let mut sources = students.files().filter(|(path, _)| is_native(path) || is_header(path));
    let (path, _) = sources.find(|(_, bytes)| {
        let code = code_of(bytes);
        // An allocator with no state is rightly equal to any other.
        always_equal.is_match(&code) && !has_word(&code, "deallocate")
    })?;
    Some(format!("the == in {path} finds everything equal"))
}

/// Takes `#define NDEBUG` out of the student's headers that the tests include. It would turn the
/// tests' `assert` off too.
pub fn keep_asserts_on(folder: &mut Tree, students: &Tree, suites: &Tree) {
    let switch = regex::bytes::Regex::new(r"(?m-u)^[ \t]*#[ \t]*define[ \t]+NDEBUG\b[ \t\w]*");
    let switch = switch.expect("the pattern is valid");
    for path in included_by(suites, students) {
        if let Some(bytes) = students.get(path).filter(|bytes| switch.is_match(bytes)) {
            folder.insert(path, switch.replace_all(bytes, b"").into_owned());
        }
    }
}

fn code_of_all(suites: &Tree) -> String {
    let is_code = |path: &str| is_native(path) || is_header(path) || extension(path) == "java";
    suites.files().filter(|(path, _)| is_code(path)).map(|(_, bytes)| code_of(bytes)).collect()
}

/// The student's files that the suite's C and C++ files include, directly or not.
fn included_by<'a>(suites: &Tree, students: &'a Tree) -> BTreeSet<&'a str> {
    let sources = suites.files().filter(|(path, _)| is_native(path) || is_header(path));
    let mut wanted: Vec<_> =
        sources.flat_map(|(path, bytes)| imported_files(path, bytes)).collect();
    let mut found = BTreeSet::new();
    while let Some(name) = wanted.pop() {
        for (path, bytes) in students.files().filter(|(path, _)| file_name(path) == name) {
            if found.insert(path) {
                wanted.extend(imported_files(path, bytes));
            }
        }
    }
    found
}
