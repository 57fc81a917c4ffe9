//! What a harness for Java allows for: an IDE's package, and stand-ins for the course's files.

use std::sync::LazyLock;

use regex::Regex;

use super::CannotRun;
use super::session::CommandError;
use super::sources::code;
use model::text::decode;
use model::{Harness, Language, Pending, Tree, stem};

/// javac's report of an unknown name. The groups are its kind, the name, and the class searched.
static UNKNOWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^ +symbol: +(\w+) (\w+).*(?:\n +location: .*(?:class|type) (\w+))?")
        .expect("the pattern is valid")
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

/// Removes the package of the harness's file from every file, unless the harness expects it.
/// Returns its name. Line numbers stay as they are.
pub fn remove_unexpected_package(own_files: &mut Tree, harness: &Harness) -> Option<String> {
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
pub fn blame(error: CommandError, harness: &Harness, own_files: &Tree) -> CannotRun {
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
