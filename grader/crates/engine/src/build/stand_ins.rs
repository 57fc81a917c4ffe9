//! Decides whether a Java build failed only because the suite's stand-ins are not the real files.

use std::sync::LazyLock;

use regex::Regex;

use super::CannotRun;
use super::session::CommandError;
use model::{Harness, Pending, Tree};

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
