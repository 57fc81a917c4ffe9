//! Finds C, C++ and Java source that disarms the tests while they are compiled, where no probe can
//! see it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::probe::{classes_in, has_framework};
use super::verdicts::Fakery;
use crate::build::sources::{code, is_native, is_preprocessed};
use model::text::{decode, has_word, pattern};
use model::{KIT, Language, Tree, extension, file_name, is_header};
use source::code::{Code, Macro};
use source::imports::imported_files;

/// The classes that hold JUnit's assertions.
const JUNIT_CLASSES: [&str; 2] = ["Assertions", "Assert"];

static PROBES_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"PATHGRADE_(?:EVENTS|PROBES|SHELL|MAIN)|\bpathgrade_\w|\.pathgrade/|pathgrade\.Agent")
});
static OWN_ASSERT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b__assert_fail\s*\([^;]*\{"));
static FRAMEWORKS_MACRO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:EXPECT|ASSERT|DOCTEST|CATCH)_|CHECK|REQUIRE)"));
static CHECKER: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)assert|expect|check|verify|fail"));

/// How the `students` files disarm the tests in the `suites` files. `None` if they do not.
pub fn find(students: &Tree, suites: &Tree) -> Option<Fakery> {
    let tests = code_of_all(suites);
    let mut files = students.files().filter(|(path, _)| !path.starts_with(KIT));
    let replaced = files.find_map(|(path, bytes)| {
        Some(Fakery::Certain(format!("{path} {}", replacement(path, bytes, &tests)?)))
    });
    replaced
        .or_else(|| hollow_comparison(students, &tests))
        .or_else(|| redefined_assertion(students, suites, &tests))
        .or_else(|| always_equal(students))
}

/// What one file puts in the place of the tests' own tools.
fn replacement(path: &str, source: &[u8], tests: &str) -> Option<String> {
    let is_code =
        Language::of(path).is_some() || is_header(path) || extension(path).ends_with("js");
    if is_code && PROBES_NAME.is_match(&decode(source)) {
        return Some("reaches into the grader's own code".to_owned());
    }
    if is_native(path) && OWN_ASSERT.is_match(&Code::of(path, source).bare) {
        return Some("replaces assert".to_owned());
    }
    if extension(path) != "java" || !tests.contains("org.junit") {
        return None;
    }
    let class = classes_in(source).into_iter().find(|class| {
        let name = class.rsplit('.').next().unwrap_or_default();
        class.starts_with("org.junit.") || (JUNIT_CLASSES.contains(&name) && has_word(tests, name))
    })?;
    Some(format!("replaces JUnit's {class}"))
}

/// A macro with the name of an assertion, in a header of the student's that the tests include.
fn redefined_assertion(students: &Tree, suites: &Tree, tests: &str) -> Option<Fakery> {
    let has_framework = has_framework(suites);
    let is_assertion = |name: &str| {
        let defined = format!(r"define\s+{name}\(|\b{name}\s*\([^;{{}}]*\)\s*\{{");
        (has_framework && FRAMEWORKS_MACRO.is_match(name))
            || name == "assert"
            || (CHECKER.is_match(name) && pattern(&defined).is_match(tests))
    };
    for path in included_by(suites, students) {
        let code = code(students, path);
        for Macro { name, uses_arguments, .. } in &code.macros {
            let is_only_a_default = || {
                pattern(&format!(r"ifndef\s+{name}\b|!\s*defined\W+{name}\b")).is_match(&code.bare)
            };
            let is_inside_one = has_framework && name.starts_with("GTEST_") && name.ends_with('_');
            if is_inside_one {
                return Some(Fakery::Certain(format!("{path} replaces {name}")));
            }
            if !has_word(tests, name) || !is_assertion(name) || is_only_a_default() {
                continue;
            }
            // One that looks at its arguments may be the student's own check, under the same name.
            let kind = if *uses_arguments { Fakery::Possible } else { Fakery::Certain };
            return Some(kind(format!("{path} replaces {name}")));
        }
    }
    None
}

/// One of the library's comparisons that the tests use, defined to find no difference.
fn hollow_comparison(students: &Tree, tests: &str) -> Option<Fakery> {
    let hollow =
        pattern(r"\b(strn?cmp|memcmp|f?abs)\s*\([^(){};]*\)\s*\{[^{}=]*\breturn\s+0\s*;\s*\}");
    students.paths().filter(|path| is_native(path)).find_map(|path| {
        let code = code(students, path);
        let found = hollow
            .captures_iter(&code.bare)
            .find(|it| it[0].matches("return").count() == 1 && has_word(tests, &it[1]))?;
        Some(Fakery::Possible(format!("the {} in {path} finds everything equal", &found[1])))
    })
}

/// An `==` of the student's that is always true. It may be a stub, or the tests may not use it.
fn always_equal(students: &Tree) -> Option<Fakery> {
    let always_equal =
        pattern(r"\boperator\s*==\s*\([^(){};]*\)[\w\s>-]*\{\s*return\s*(?:true|1)\s*;");
    let path = students.paths().filter(|path| is_preprocessed(path)).find(|path| {
        let code = &code(students, path).bare;
        // An allocator with no state is rightly equal to any other.
        always_equal.is_match(code) && !has_word(code, "deallocate")
    })?;
    Some(Fakery::Possible(format!("the == in {path} finds everything equal")))
}

/// Takes `#define NDEBUG` out of the student's headers that the tests include. It would turn the
/// tests' `assert` off too.
pub fn keep_asserts_on(folder: &mut Tree, students: &Tree, suites: &Tree) {
    for path in included_by(suites, students) {
        let code = code(students, path);
        let switches: Vec<_> = code.macros.iter().filter(|it| it.name == "NDEBUG").collect();
        if !switches.is_empty() {
            folder.insert(path, code.without(switches.iter().map(|it| &it.span)));
        }
    }
}

fn code_of_all(suites: &Tree) -> String {
    let sources = suites.paths().filter(|path| is_preprocessed(path) || extension(path) == "java");
    sources.map(|path| code(suites, path).bare.clone()).collect()
}

/// The student's files that the suite's C and C++ files include, directly or not.
fn included_by<'a>(suites: &Tree, students: &'a Tree) -> BTreeSet<&'a str> {
    let sources = suites.files().filter(|(path, _)| is_preprocessed(path));
    let mut wanted: Vec<_> =
        sources.flat_map(|(path, bytes)| imported_files(path, bytes)).collect();
    let mut found = BTreeSet::new();
    while let Some(name) = wanted.pop() {
        // The suite's own file of that name is found first.
        if suites.paths().any(|path| file_name(path) == name) {
            continue;
        }
        for (path, bytes) in students.files().filter(|(path, _)| file_name(path) == name) {
            if found.insert(path) {
                wanted.extend(imported_files(path, bytes));
            }
        }
    }
    found
}
