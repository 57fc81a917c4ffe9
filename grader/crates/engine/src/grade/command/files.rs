//! The folder in which a course's tests run: the submission, with the suite's files over it.
//!
//! A framework reads its settings and plug-ins from that folder. So each file of the student's that
//! could replace the tests, their framework or their report is left out.

use super::probe;
use crate::build::{is_named, is_test};
use crate::judge::test_report::JUNIT_FILES;
use model::text::{decode, has_word, pattern};
use model::{
    BuildSpec, CommandTests, IntakeNotice, Notice, Submission, Tree, extension, file_name,
    is_header, is_makefile, join, parent, stem,
};
use source::code::Code;

/// Files that a framework or an interpreter reads by itself, in lower case.
const SETTINGS: [&str; 12] = [
    "py.py",
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "setup.cfg",
    "pyproject.toml",
    "entry_points.txt",
    "junit-platform.properties",
    ".valgrindrc",
];

/// A module, a header or a folder with one of these names would be taken for the framework's.
const FRAMEWORK_NAMES: [&str; 15] = [
    "pytest",
    "_pytest",
    "pluggy",
    "iniconfig",
    "unittest",
    "doctest",
    "sitecustomize",
    "usercustomize",
    "junit",
    "opentest4j",
    "meta-inf",
    "catch",
    "catch2",
    "gtest",
    "gmock",
];

const MOST_LAYOUTS: usize = 8;

/// The files that a command runs among, and whose they are.
#[derive(Clone, Default)]
pub struct WorkingFolder {
    pub files: Tree,
    /// The part's files, and the starter files that the student has not changed.
    pub suites: Tree,
    pub students: Tree,
    /// The paths of the student's files that are not in it.
    pub left_out: Vec<String>,
}

impl WorkingFolder {
    /// The folder for a submission's `sources`.
    pub fn new(sources: &Tree, tests: &CommandTests, spec: &BuildSpec) -> WorkingFolder {
        let own_text = text_of(tests);
        let work = sources.files().filter(|(path, _)| spec.is_source(path) && !is_test(path));
        let work: String = work.map(|(_, bytes)| decode(bytes)).collect();
        let is_students_folder = |name: &str| {
            is_test(name)
                && has_word(&own_text, name)
                && !tests.files.folders().any(|it| it == name)
        };
        let mut folder = WorkingFolder { files: sources.clone(), ..WorkingFolder::default() };
        for (path, bytes) in sources.files() {
            // The starter may give students the very files that the tests use.
            let is_starter = [&tests.files, &spec.provided, &spec.protected, &spec.included]
                .iter()
                .any(|files| files.get(path) == Some(bytes));
            // A file that only looks like a test may be the very work that is tested.
            let is_own_test = spec.is_source(path)
                && is_test(path)
                && !is_named(path, &spec.program)
                && !has_word(&own_text, stem(path))
                && !parent(path).split('/').any(is_students_folder)
                && !has_word(&work, stem(path));
            if is_starter {
                folder.suites.insert(path, bytes.clone());
            } else if is_own_test || could_interfere(path, &tests.files) {
                folder.files.remove(path);
                folder.left_out.push(path.to_owned());
            } else {
                folder.students.insert(path, bytes.clone());
            }
        }
        folder.suites.graft("", &tests.files);
        folder.files.graft("", &tests.files);
        for path in JUNIT_FILES {
            folder.files.remove(path);
        }
        folder
    }

    /// This folder, with what was taken for the student's own tests, unless that has a `main`.
    pub fn with_seeming_tests(&self, sources: &Tree, tests: &CommandTests) -> WorkingFolder {
        let mut folder = self.clone();
        for (path, bytes) in sources.files() {
            if self.left_out.iter().any(|it| it == path)
                && !could_interfere(path, &tests.files)
                && !has_word(&Code::of(path, bytes).bare, "main")
            {
                folder.files.insert(path, bytes.clone());
                folder.students.insert(path, bytes.clone());
                folder.left_out.retain(|it| it != path);
            }
        }
        folder
    }
}

fn could_interfere(path: &str, suites_files: &Tree) -> bool {
    let lower = path.to_lowercase();
    let is_in_frameworks_folder =
        parent(&lower).split('/').any(|name| FRAMEWORK_NAMES.contains(&name));
    let can_be_imported = is_header(path) || extension(path) == "py";
    is_in_frameworks_folder
        || path.split('/').next() == Some(probe::FOLDER)
        || (can_be_imported && FRAMEWORK_NAMES.contains(&stem(&lower)))
        || SETTINGS.contains(&file_name(&lower))
        || JUNIT_FILES.contains(&path)
        || matches!(extension(path).as_str(), "pth" | "pyc" | "gch" | "pch")
        || suites_files.paths().any(|own| takes_place_of(path, own))
}

/// Whether a tool that looks for the suite's file `own` could find the student's `path`.
fn takes_place_of(path: &str, own: &str) -> bool {
    let is_beside = parent(path) == parent(own);
    let is_package_of_that_name = own.strip_suffix(".py") == Some(parent(path));
    let is_run_before_it =
        is_beside && !parent(own).is_empty() && file_name(path) == "__init__.py" && is_test(own);
    path == own
        || path.strip_suffix(".py").is_some_and(|module| own.starts_with(&format!("{module}/")))
        || is_package_of_that_name
        || is_run_before_it
        || (is_beside && is_makefile(path) && is_makefile(own))
        || (is_header(own) && file_name(path) == file_name(own))
}

/// `sources`, put back in a folder that intake took for wrapping, if the tests name that folder.
pub fn in_named_folder(sources: &Tree, submission: &Submission, tests: &CommandTests) -> Tree {
    let wrapping = submission.notices.iter().rev().find_map(|notice| match notice {
        Notice::Intake(IntakeNotice::FoundInFolder(path)) => Some(path.trim_end_matches('/')),
        _ => None,
    });
    let names: Vec<_> = wrapping.into_iter().flat_map(|path| path.split('/')).collect();
    let is_named = |name: &&str| {
        let is_a_module =
            sources.get(&format!("{name}.py")).is_some() && sources.get("__init__.py").is_none();
        let name = regex::escape(name);
        let imported = pattern(&format!(r#"(?m)^\s*(?:from|import)\s+{name}\b|["']\.\./{name}/"#));
        let in_script = pattern(&format!(r"(?:^|[\s=:]|\s\./){name}/|\bcd {name}\b"));
        (!is_a_module && imported.is_match(&text_of(tests)))
            || in_script.is_match(&scripts_of(tests))
    };
    let is_suites = |name: &&str| tests.files.folders().any(|folder| folder == *name);
    let Some(first) = names.iter().position(|name| is_named(name) && !is_suites(name)) else {
        return sources.clone();
    };
    let mut folder = Tree::default();
    folder.graft(&names[first..].join("/"), sources);
    folder
}

/// Whether a script can print a report of its own, or turn a program's output into one.
pub fn scripts_print(tests: &CommandTests) -> bool {
    let printers = r"\b(?:echo|printf|cat|awk|sed|perl|prove|bats|ruby)\b|\b(?:print|log)\(";
    pattern(printers).is_match(&scripts_of(tests))
}

/// Whether a script may expect a program to end in some other way than by running to its end.
pub fn looks_at_status(tests: &CommandTests) -> bool {
    pattern(r"\$\?|(?m)(?:^|[\s(])!\s+[\w./]+[\s;]").is_match(&scripts_of(tests))
}

/// The command, and the text of the suite's files.
pub fn text_of(tests: &CommandTests) -> String {
    text_of_some(tests, |_, bytes| !bytes.contains(&0))
}

/// The command, and the text of the suite's shell scripts and Makefiles.
pub fn scripts_of(tests: &CommandTests) -> String {
    text_of_some(tests, |path, bytes| {
        is_makefile(path)
            || matches!(extension(path).as_str(), "sh" | "bash" | "mk")
            || (extension(path).is_empty() && bytes.starts_with(b"#!"))
    })
}

fn text_of_some(tests: &CommandTests, is_wanted: impl Fn(&str, &[u8]) -> bool) -> String {
    let mut text = tests.command.clone();
    for (_, bytes) in tests.files.files().filter(|(path, bytes)| is_wanted(path, bytes)) {
        text.push('\n');
        text += &decode(bytes);
    }
    text
}

/// `sources`, with each file where the reference has it, such as `vec.py` for `src/Vec.py`.
/// Rival copies of a file give several layouts.
pub fn layouts_like_reference(sources: &Tree, reference: &Tree, spec: &BuildSpec) -> Vec<Tree> {
    let mut layouts = vec![sources.clone()];
    for wanted in reference.paths().filter(|path| spec.is_source(path) || is_header(path)) {
        let placed = layouts.iter().flat_map(|files| with_in_place(files, wanted, spec));
        layouts = placed.take(MOST_LAYOUTS).collect();
    }
    layouts.retain(|files| files != sources);
    layouts
}

fn with_in_place(files: &Tree, wanted: &str, spec: &BuildSpec) -> Vec<Tree> {
    let own = files.files().filter(|(_, bytes)| spec.provided.get(wanted) != Some(bytes));
    let copies: Vec<_> = own.filter_map(|(path, _)| split(path, wanted)).collect();
    if copies.is_empty() || copies.contains(&("", wanted)) {
        return vec![files.clone()];
    }
    let copies = copies.into_iter().take(MOST_LAYOUTS);
    copies.map(|(folder, name)| moved(files, folder, name, wanted)).collect()
}

fn moved(files: &Tree, folder: &str, name: &str, wanted: &str) -> Tree {
    let mut files = files.clone();
    // It may import what lies beside it.
    if !folder.is_empty() {
        let beside = files.subtree(folder);
        for path in beside.paths() {
            files.remove(&join(folder, path));
        }
        files.graft("", &beside);
    }
    if let Some(bytes) = files.remove(name) {
        files.insert(wanted, bytes);
    }
    files
}

/// The folder in which `path` is `wanted`, in any letter case, and its spelling there.
fn split<'a>(path: &'a str, wanted: &str) -> Option<(&'a str, &'a str)> {
    let (folder, name) = path.split_at_checked(path.len().checked_sub(wanted.len())?)?;
    let folder = if folder.is_empty() { folder } else { folder.strip_suffix('/')? };
    name.eq_ignore_ascii_case(wanted).then_some((folder, name))
}
