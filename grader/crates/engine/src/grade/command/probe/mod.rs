//! Probes: our own code inside the processes that a course's command starts.
//!
//! The command is any shell text, so nothing here parses it. Each runtime loads its probe by itself:
//! Python as `sitecustomize`, Java as an agent, Node by `--require`, and C and C++ as a header that
//! is added to the suite's files. A probe reads a [`TestSelection`], and sends [`Events`] on the report
//! channel, where no printing goes.

mod events;
mod java;
mod native;

use std::collections::{BTreeSet, HashSet};

pub use events::{Events, KnownTest, Reason, TestVerdict};
pub use java::classes_in;
pub use native::has_framework;

use super::files::{WorkingFolder, looks_at_status, scripts_of, scripts_print, text_of};
use crate::build::java_options;
use events::escape;
use model::text::{decode, has_word};
use model::{CommandTests, Limits, MIB, Pending, ReportFormat, Tree, extension, file_name, join};
use sandbox::{JAVA_OPTIONS_VARIABLE, Job, Sandbox};

/// The probes' folder, inside the working folder.
pub const FOLDER: &str = ".pathgrade";
/// Where the shims save what each compiler made.
const BUILT: &str = ".pathgrade/built";
/// Where they keep what each printed.
pub const LOGS: &str = ".pathgrade/logs";

macro_rules! embedded {
    ($($path:literal),*) => { [$(($path, include_str!($path))),*] };
}

const FILES: [(&str, &str); 11] = embedded![
    "start.sh",
    "node.cjs",
    "native/events.h",
    "native/frameworks.hpp",
    "native/program.h",
    "python/pathgrade_events.py",
    "python/pathgrade_honesty.py",
    "python/pathgrade_program.py",
    "python/pathgrade_pytest.py",
    "python/pathgrade_unittest.py",
    "python/sitecustomize.py"
];

/// The tools that `shim.sh` stands in front of.
const SHIMMED: [&str; 12] = [
    "cc", "gcc", "c++", "g++", "clang", "clang++", "javac", "java", "python", "python3", "pytest",
    "py.test",
];

/// A probe must know if the suite's own files use one of these.
const WORDS: [&str; 2] = ["ANY", "FileDescriptor"];

/// Which tests one run of the command runs.
#[derive(Clone, Default)]
pub struct TestSelection {
    /// In a later run a framework always exits with 0, so that `a && b` gets to b.
    pub is_rerun: bool,
    /// The selectors of the tests to run. With none, all of them run.
    pub only: Vec<String>,
    /// Which run of a JUnit method is wanted, where it has several.
    pub run: Option<u32>,
    /// The ids of the tests not to run.
    pub omit: BTreeSet<String>,
    /// The command lines of the test programs not to run.
    pub leave_out: BTreeSet<String>,
    /// The files of tests not to load.
    pub avoid: BTreeSet<String>,
}

/// A working folder with the probes in it.
pub struct Probed {
    files: Tree,
    command: String,
    /// The lines that every plan has.
    facts: Vec<(&'static str, String)>,
    java_options: Vec<String>,
    limits: Limits,
    /// Whether any C or C++ file was rewritten.
    pub changes_sources: bool,
}

impl Probed {
    /// Adds the probes to `folder`. Those for C and C++ need `may_change_sources`.
    pub fn new(
        sandbox: &Sandbox,
        folder: &WorkingFolder,
        tests: &CommandTests,
        limits: Limits,
        may_change_sources: bool,
    ) -> Result<Probed, Pending> {
        let mut files = folder.files.clone();
        let mut facts = facts_about(folder);
        if may_change_sources && native::add_probes(&mut files, &folder.suites) {
            facts.push(("word", "routed".to_owned()));
        }
        let changes_sources = files != folder.files;
        let (text, scripts) = (text_of(tests), scripts_of(tests));
        for word in WORDS.into_iter().filter(|word| has_word(&text, word)) {
            facts.push(("word", word.to_owned()));
        }
        for (word, is_so) in [
            ("$?", looks_at_status(tests)),
            // No script would take a program that is left out for a pass.
            ("only said", !scripts_print(tests)),
            ("named tests", tests.report != ReportFormat::Exit),
            ("children exit", native::expects_children_to_exit(&folder.suites)),
        ] {
            facts.extend(is_so.then(|| ("word", word.to_owned())));
        }
        files.graft(FOLDER, &Tree::from_iter(FILES));
        files.insert_folder(BUILT);
        files.insert_folder(LOGS);
        // A script that asks where a tool is may look for other files beside it.
        let is_located = |tool: &str| {
            ["which", "command -v", "type -p"]
                .iter()
                .any(|ask| scripts.contains(&format!("{ask} {tool}")))
        };
        for tool in SHIMMED.into_iter().filter(|tool| !is_located(tool)) {
            if let Some(real) =
                sandbox.tools().find(tool).ok().as_deref().and_then(|it| it.to_str())
                && let Ok(real) = shlex::try_quote(real)
            {
                let shim = format!("#!/bin/sh\nreal={real}\n{}", include_str!("shim.sh"));
                files.insert(format!("{FOLDER}/bin/{tool}"), shim);
            }
        }
        let mut java_options = Vec::new();
        if files.paths().any(|path| extension(path) == "java") {
            files.graft(FOLDER, &java::agent(sandbox)?);
            java_options = java_options_for(&scripts, limits);
        }
        // In `PYTHONPATH=$PYTHONPATH:src`, an empty value stands for the working folder.
        let start = if scripts.contains("PYTHONPATH") { "unset PYTHONPATH; " } else { "" };
        let command = format!("{start}{}", tests.command);
        Ok(Probed { files, command, facts, java_options, limits, changes_sources })
    }

    pub fn job(&self, plan: &TestSelection) -> Job {
        let start = format!("./{FOLDER}/start.sh");
        let mut job = Job::new(&self.files, ["sh", &start, &self.command], self.limits);
        job.has_report_channel = true;
        job.files.insert(join(FOLDER, "plan"), self.text_of(plan));
        if !self.java_options.is_empty() {
            job.heap_follows_limit = self.java_options[0].starts_with("-Xmx");
            job.env.insert(JAVA_OPTIONS_VARIABLE.to_owned(), self.java_options.join(" "));
        }
        // The kernel takes no variable of over 128 KiB.
        let filter = plan.only.join(":");
        if (1..MIB as usize / 10).contains(&filter.len()) {
            job.env.insert("GTEST_FILTER".to_owned(), filter.replace('\0', ""));
        }
        job
    }

    /// Keeps what the compilers made in a run that left the folder as `after`.
    pub fn keep_builds(&mut self, after: &Tree) {
        self.files.graft(BUILT, &after.subtree(BUILT));
    }

    fn text_of(&self, plan: &TestSelection) -> String {
        let mut lines = self.facts.clone();
        lines.extend(plan.is_rerun.then(|| ("rerun", String::new())));
        lines.extend((!plan.only.is_empty()).then(|| ("alone", String::new())));
        lines.extend(plan.only.iter().map(|selector| ("only", selector.clone())));
        lines.extend(plan.omit.iter().map(|id| ("omit", id.clone())));
        lines.extend(plan.leave_out.iter().map(|program| ("leave out", program.clone())));
        lines.extend(plan.run.map(|number| ("run", number.to_string())));
        lines.extend(plan.avoid.iter().map(|file| ("avoid", file.clone())));
        let lines = lines.iter().rev().map(|(kind, value)| format!("{kind}\t{}\n", escape(value)));
        lines.fold("\n".to_owned(), |text, line| text + &line)
    }
}

/// Each line that a compiler printed in a run that left the folder as `after`.
pub fn compilers_lines(after: &Tree) -> HashSet<String> {
    let logs = after.subtree(LOGS);
    let text: String = logs.files().map(|(_, bytes)| decode(bytes) + "\n").collect();
    text.lines().filter(|line| !line.is_empty()).map(String::from).collect()
}

/// Whose each file and each Java class is.
fn facts_about(folder: &WorkingFolder) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    facts.extend(folder.suites.paths().map(|path| ("suite", file_name(path).to_owned())));
    for (path, bytes) in folder.students.files() {
        facts.push(("student", path.to_owned()));
        if extension(path) == "java" {
            facts.extend(java::classes_in(bytes).into_iter().map(|class| ("class", class)));
        }
    }
    facts
}

fn java_options_for(scripts: &str, limits: Limits) -> Vec<String> {
    let mut options = java_options(scripts, limits);
    options.push("-XX:-UsePerfData".to_owned());
    // The other collectors need much memory besides the heap.
    if !scripts.contains("-XX:+Use") {
        options.push("-XX:+UseSerialGC".to_owned());
    }
    options
}
