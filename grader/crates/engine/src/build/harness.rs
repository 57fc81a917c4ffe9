//! Building a student's function or class with the suite's harness around it.
//!
//! For Java, it allows for an IDE's package, and for stand-ins for the course's files.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::session::{CommandError, CommandResult, Session};
use super::sources::code;
use super::{CannotRun, Program};
use crate::harness::{check_is_current, migrated};
use model::text::{decode, pattern, same_words};
use model::{BuildNotice, Harness, Language, Pending, Tree, file_name, parent, stem};

/// javac's report of an unknown name. The groups are its kind, the name, and the class searched.
static UNKNOWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^ +symbol: +(\w+) (\w+).*(?:\n +location: .*(?:class|type) (\w+))?")
});

/// If one of these classes is unknown, the student has left out an import.
const JAVA_UTIL: [&str; 18] = [
    "ArrayDeque",
    "ArrayList",
    "Comparator",
    "Deque",
    "HashMap",
    "HashSet",
    "Iterator",
    "LinkedList",
    "List",
    "Map",
    "Optional",
    "PriorityQueue",
    "Queue",
    "Random",
    "Set",
    "Stack",
    "TreeMap",
    "TreeSet",
];

/// How to build one submission with a harness.
#[derive(Serialize)]
pub struct HarnessPlan {
    harness: Harness,
    /// The folder of the student's file, with that file under the name that the harness uses.
    own_files: Tree,
    /// The course's files that the student has changed.
    changed: Vec<String>,
    /// The student's files that have the name of one of the harness's own.
    shadowed: Vec<String>,
    /// The Java package that was taken out of `own_files`.
    ignored_package: Option<String>,
}

/// Plans the build of the file at `path`, which is the one that `harness` is for.
pub fn plan(files: &Tree, path: &str, harness: &Harness) -> HarnessPlan {
    let mut own_files =
        if parent(path).is_empty() { files.clone() } else { files.subtree(parent(path)) };
    let work = own_files.remove(file_name(path)).unwrap_or_default();
    own_files.insert(&harness.file, work);
    let ignored_package = remove_unexpected_package(&mut own_files, harness);
    HarnessPlan {
        ignored_package,
        changed: differing(&own_files, &harness.supplied),
        shadowed: differing(&own_files, &harness.files),
        harness: harness.clone(),
        own_files,
    }
}

/// The paths at which both trees have a file, and the two differ.
fn differing(own_files: &Tree, others: &Tree) -> Vec<String> {
    let differs = |path, other| own_files.get(path).is_some_and(|own| !same_words(own, other));
    others
        .files()
        .filter(|(path, other)| differs(path, other))
        .map(|(path, _)| path.into())
        .collect()
}

/// Builds with the course's files. If those are only stand-ins, the student's copies are tried too.
pub fn build(session: &mut Session, plan: &HarnessPlan) -> Result<Program, CannotRun> {
    let HarnessPlan { harness, own_files, changed, shadowed, ignored_package } = plan;
    if !harness.missing.is_empty() {
        return Err(Pending::missing_tool(harness.missing.join("; ")).into());
    }
    check_is_current(harness)?;
    // A command that starts with `./` is a file that the build makes.
    if !harness.run[0].starts_with("./") {
        session.sandbox.tools().find(&harness.run[0])?;
    }
    if !shadowed.is_empty() {
        session.notices.push(BuildNotice::ReplacedByHarness(shadowed.clone()));
    }
    if let Some(package) = ignored_package {
        let file = harness.file.clone();
        session.notices.push(BuildNotice::IgnoredPackage { file, package: package.clone() });
    }
    let mut error = match assemble(session, harness, [own_files, &harness.supplied])? {
        Ok(program) => {
            if !changed.is_empty() {
                session.notices.push(match harness.is_stand_in {
                    true => BuildNotice::ReplacedByStandIns(changed.clone()),
                    false => BuildNotice::ReplacedChangedFiles(changed.clone()),
                });
            }
            return Ok(program);
        }
        Err(error) => error,
    };
    if !harness.is_stand_in {
        return Err(error.into());
    }
    // The student may have been given another year's files than the suite's stand-ins.
    if !changed.is_empty() {
        match assemble(session, harness, [&harness.supplied, own_files])? {
            Ok(program) => {
                session.notices.push(BuildNotice::NeedsOwnCourseFiles(changed.clone()));
                return Ok(program);
            }
            Err(own_error) => error = own_error,
        }
    }
    Err(blame(error, harness, own_files))
}

/// Runs the harness's build commands. A later layer's files replace an earlier one's.
fn assemble(
    session: &mut Session,
    harness: &Harness,
    layers: [&Tree; 2],
) -> CommandResult<Program> {
    let mut files = Tree::default();
    for layer in layers.into_iter().chain([&harness.files.tree]) {
        files.graft("", layer);
    }
    let mut files = migrated(&files);
    let sources = files.clone();
    let mut notes = Vec::new();
    for argv in &harness.build {
        match session.run_harness(&mut files, argv)? {
            Ok(report) => notes.extend(report.notes),
            Err(error) => return Ok(Err(error)),
        }
    }
    session.notices.extend(notes.into_iter().map(BuildNotice::FromHarness));
    let program = Program::new(files, harness.run.clone()).built_by(harness.build.clone(), sources);
    Ok(Ok(program.in_harness(harness.pace)))
}

/// Removes the package of the harness's file from every file, unless the harness expects it.
/// Returns its name. Line numbers stay as they are.
fn remove_unexpected_package(own_files: &mut Tree, harness: &Harness) -> Option<String> {
    let package = package_of(own_files, &harness.file).filter(|it| !expects(harness, it))?;
    for path in own_files.clone().paths().filter(|it| Language::of(it) == Some(Language::Java)) {
        let code = code(own_files, path);
        let declaration = code.package.iter().filter(|it| it.name == package);
        let imports =
            code.imports.iter().filter(|it| it.name.rsplit_once('.').unzip().0 == Some(&package));
        own_files.insert(path, code.without(declaration.chain(imports).map(|it| &it.span)));
    }
    Some(package)
}

fn package_of(files: &Tree, path: &str) -> Option<String> {
    Language::of(path).filter(|&language| language == Language::Java)?;
    Some(code(files, path).package.as_ref()?.name.clone())
}

/// Whether the harness or the course's files are in the package, or look for the class there.
fn expects(harness: &Harness, package: &str) -> bool {
    let full_name = format!("{package}.{}", stem(&harness.file));
    let mentions =
        |text: &str| text.contains(&full_name) || text.contains(&format!("import {package}.*"));
    let is_in = |files: &Tree| {
        files.files().any(|(path, bytes)| {
            package_of(files, path).as_deref() == Some(package) || mentions(&decode(bytes))
        })
    };
    is_in(&harness.files) || is_in(&harness.supplied) || harness.run.contains(&full_name)
}

/// Pending if the work needs something that the course's real files may have. Otherwise the
/// error is the student's.
fn blame(error: CommandError, harness: &Harness, own_files: &Tree) -> CannotRun {
    let Some(name) = name_that_the_course_may_have(&error.output, harness, own_files) else {
        return error.into();
    };
    let flags: Vec<_> =
        harness.stand_in_names.iter().map(|supply| format!("--with {supply}=PATH")).collect();
    let message = format!(
        "it uses {name}, which the suite's stand-ins for the course's files do not have: give {}",
        flags.join(" ")
    );
    Pending::missing_tool(message).into()
}

/// The first unknown class, or unknown member of a stand-in, in what javac printed.
fn name_that_the_course_may_have(log: &str, harness: &Harness, own_files: &Tree) -> Option<String> {
    for unknown in UNKNOWN_NAME.captures_iter(log) {
        let name = &unknown[2];
        if &unknown[1] == "class" && !JAVA_UTIL.contains(&name) {
            return Some(format!("the class {name}"));
        }
        let Some(class) = unknown.get(3) else { continue };
        let file = format!("{}.java", class.as_str());
        if harness.supplied.get(&file).is_some() && own_files.get(&file).is_none() {
            return Some(format!("{}.{name}", class.as_str()));
        }
    }
    None
}
