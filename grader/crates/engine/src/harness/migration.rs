//! Stored harnesses that report on stdout, where a student's printing can imitate them.
//!
//! A copy of one of our own is rewritten to use the report channel. That is done as it is built,
//! so it also reaches a copy that came with the starter files. Any other harness must be changed by
//! its author, and its points are pending until then.

use std::sync::LazyLock;

use bytes::Bytes;
use regex::bytes::Regex;

use model::text::decode;
use model::{Execution, Harness, Pending, SuiteProgram, Tree, extension};
use sandbox::REPORT_VARIABLE;
use source::code::Code;

/// The [`digest`] of each file of ours that reported on stdout.
const FIRST_UNIT_HEADER: &str = "7885e6baf97a2477f355c73feb4da84f";
const FIRST_SEARCH_DRIVER: &str = "1f417bee6d43c29a858a0dd61223e6a1";
const FIRST_ASSEMBLY_DRIVER: &str = "724b150db4acafedb1a8c2448e120bd8";

const UNIT_HEADER: &str = include_str!("unit.h");
const RELAY: &str = include_str!("Relay.java");

/// A line of code with a `harness:` report, or with a string that starts one.
static PRINTED_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u).*(?:harness: (?:wrong|crashed|if wrong|note):|["']harness: ?["'%{$]).*"#)
        .expect("the pattern is valid")
});

static REPORT_IN_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("harness: (?:wrong|crashed|if wrong|note):").expect("the pattern is valid")
});

static ON_STDERR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"stderr|System\.err|cerr|>&2").expect("the pattern is valid"));

/// `files`, with each old harness of ours brought up to date.
pub fn migrated(files: &Tree) -> Tree {
    let mut current = files.clone();
    for (path, bytes) in files.files().filter(|(path, _)| matches!(&*extension(path), "h" | "java"))
    {
        let text = decode(bytes);
        let relayed = |old, new| text.replace(old, new) + RELAY;
        let new_text = match digest(&text).as_str() {
            FIRST_UNIT_HEADER => UNIT_HEADER.to_owned(),
            FIRST_SEARCH_DRIVER => relayed("print(answer)", "print(Relay.report(answer))"),
            FIRST_ASSEMBLY_DRIVER => {
                relayed("System.out.println(\"harness:", "Relay.report(\"harness:")
            }
            _ => continue,
        };
        current.insert(path, new_text);
    }
    current
}

/// It does not depend on line ends or indentation.
fn digest(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    blake3::hash(words.join(" ").as_bytes()).to_hex()[..32].to_owned()
}

/// An error if a program harness would print its report. Only the suite's files decide this, so no
/// student can cause it.
pub fn check_is_current(harness: &Harness) -> Result<(), Pending> {
    let commands = harness.build.iter().chain([&harness.run]).map(|argv| argv.join(" "));
    let mut files = Tree::from_iter([("a command", Vec::from_iter(commands).join("\n"))]);
    files.graft("", &harness.supplied);
    files.graft("", &harness.files);
    let files = migrated(&files);
    let prints = |&(path, bytes): &(&str, &Bytes)| {
        let code = Code::of(path, bytes);
        let text = code.without(&code.comments);
        let mut lines = PRINTED_REPORT.find_iter(&text);
        lines.any(|line| !ON_STDERR.is_match(line.as_bytes())) && !names_channel(&text)
    };
    match files.files().find(prints) {
        None => Ok(()),
        Some((path, _)) => Err(needs_channel(path)),
    }
}

/// An error if a harnessed run printed a report and never used the channel. This finds the
/// harnesses whose source does not show that. A student who prints one gains no points by it.
pub fn check_run_is_current(execution: &Execution) -> Result<(), Pending> {
    if execution.report.is_empty() && REPORT_IN_OUTPUT.is_match(&execution.stdout) {
        return Err(needs_channel("a run that never wrote `start`"));
    }
    Ok(())
}

fn needs_channel(printer: &str) -> Pending {
    Pending::fault(format!(
        "the suite's harness needs a change: {printer} prints `harness:` lines, which are not \
         read. Write `fail`, `crashed`, `if-failed` or `note` lines to the path in \
         {REPORT_VARIABLE} instead, as docs/harnesses.md shows"
    ))
}

/// An error if a unit test has reported nothing because its harness does not use the channel.
pub fn check_unit_test_is_current(
    harness: &SuiteProgram,
    execution: &Execution,
    token: &str,
) -> Result<(), Pending> {
    let knows_channel = || migrated(&harness.files).files().any(|(_, text)| names_channel(text));
    if !execution.report.is_empty()
        || (knows_channel() && !decode(&execution.stdout).contains(token))
    {
        return Ok(());
    }
    Err(Pending::fault(format!(
        "the suite's harness needs a change: {} does not report to the path in {REPORT_VARIABLE}. \
         Use the current unit.h, or write the lines that docs/harnesses.md lists",
        harness.main
    )))
}

fn names_channel(text: &[u8]) -> bool {
    memchr::memmem::find(text, REPORT_VARIABLE.as_bytes()).is_some()
}
