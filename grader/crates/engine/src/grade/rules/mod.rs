//! Checks the student's own source against the suite's rules.

mod names;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::build::{as_built, without_generated_files};
use crate::patterns::matches_glob;
use model::text::{decode, same_words};
use model::{
    BuildSpec, Finding, FindingKind, GradingNotice, Language, Record, Rule, SourceSpan, Suite,
    Tree, Violation, extension, file_name, is_header,
};
use source::syntax::{self, Call, Function, Outline};

/// At most this many places are listed for one rule.
const MOST_FINDINGS: usize = 10;

/// One of the student's files, parsed.
struct SourceFile {
    path: String,
    language: Language,
    outline: Outline,
}

impl SourceFile {
    /// Its functions and its macros.
    fn definitions(&self) -> impl Iterator<Item = &Function> {
        self.outline.functions.iter().chain(&self.outline.macros)
    }

    /// The calls inside the definitions that have one of `names`.
    fn calls_within(&self, names: &[&str]) -> Vec<&Call> {
        let mut calls = Vec::new();
        let all = self.definitions().chain(&self.outline.initialisers);
        for function in all.filter(|function| names.contains(&function.name.as_str())) {
            calls.extend(
                self.outline.calls.iter().filter(|call| function.span.contains(&call.offset)),
            );
        }
        calls
    }
}

/// Adds to `record` each place where the `submitted` files break a rule.
pub fn check(suite: &Suite, submitted: &Tree, record: &mut Record) {
    if suite.rules.is_empty() {
        return;
    }
    let (files, unparsed) = parse(submitted, &suite.build);
    // With nothing to read, a missing function would be a guess.
    if !files.is_empty() {
        record.violations = suite.rules.iter().flat_map(|rule| violations(rule, &files)).collect();
    }
    if !unparsed.is_empty() {
        record.notices.push(GradingNotice::RulesNotChecked(unparsed).into());
    }
}

/// The student's own files, and the paths of those that cannot be parsed.
fn parse(submitted: &Tree, build: &BuildSpec) -> (Vec<SourceFile>, Vec<String>) {
    let own = without_generated_files(submitted);
    let has_cpp = own.paths().any(|path| Language::of(path) == Some(Language::Cpp));
    let mut files = Vec::new();
    let mut unparsed = Vec::new();
    for (path, bytes) in own.files() {
        let language = match Language::of(path) {
            _ if is_course_file(path, bytes, build) => continue,
            _ if is_header(path) && (has_cpp || extension(path) != "h") => Language::Cpp,
            _ if is_header(path) => Language::C,
            Some(Language::Shell) => continue,
            Some(language) => language,
            None if build.is_source(path) => Language::Added,
            None => continue,
        };
        match syntax::outline(language, &decode(&as_built(path, bytes))) {
            Some(outline) => files.push(SourceFile { path: path.to_owned(), language, outline }),
            None => unparsed.push(path.to_owned()),
        }
    }
    (files, unparsed)
}

/// Whether the file is replaced by the course's, or is an unchanged copy of a starter file.
fn is_course_file(path: &str, bytes: &[u8], build: &BuildSpec) -> bool {
    build.protected.find(file_name(path)).is_some()
        || build.provided.files().any(|(_, starter)| same_words(starter, bytes))
}

fn violations(rule: &Rule, files: &[SourceFile]) -> Vec<Violation> {
    let covered: Vec<_> = files.iter().filter(|file| covers(rule, &file.path)).collect();
    let reached = reached_from(&rule.within, files);
    let mut places = BTreeSet::new();
    for file in &covered {
        let calls = if rule.within.is_empty() {
            file.outline.calls.iter().collect()
        } else {
            file.calls_within(&reached)
        };
        for call in calls {
            if let Some(name) =
                rule.forbid_calls.iter().find(|name| names::is_call_of(name, call, file, files))
            {
                let verb = if call.arguments.is_some() { "calls" } else { "uses" };
                places.insert((&file.path, call.line, format!("{verb} {name}")));
            }
        }
        for name in &rule.forbid_includes {
            if let Some((line, found)) = names::first_include_of(name, file, files) {
                places.insert((&file.path, line, found));
            }
        }
    }
    let mut findings = Vec::new();
    for (path, line, message) in places.into_iter().take(MOST_FINDINGS) {
        findings.push((message, Some(SourceSpan { file: path.clone(), line })));
    }
    for name in &rule.require_functions {
        let mut defined = covered.iter().flat_map(|file| &file.outline.functions);
        if !defined.any(|function| function.name == names::last_part(name)) {
            findings.push((format!("there is no function called {name}"), None));
        }
    }
    let findings =
        findings.into_iter().map(|(message, at)| Finding { kind: FindingKind::Rule, message, at });
    findings.map(|finding| Violation { rule: rule.name.clone(), finding }).collect()
}

fn covers(rule: &Rule, path: &str) -> bool {
    rule.files.is_empty() || rule.files.iter().any(|pattern| matches_glob(pattern, [path]))
}

/// The functions in `starts`, and each of the student's own that they use, directly or not. A
/// variable outside them counts too, as it may hold a function.
fn reached_from<'a>(starts: &'a [String], files: &'a [SourceFile]) -> Vec<&'a str> {
    let outlines = || files.iter().map(|file| &file.outline);
    let variables: BTreeSet<_> =
        outlines().flat_map(|it| &it.initialisers).map(|it| &*it.name).collect();
    let functions: BTreeSet<_> =
        files.iter().flat_map(SourceFile::definitions).map(|it| &*it.name).collect();
    let mut reached = Vec::new();
    let mut unvisited: Vec<_> = starts.iter().map(|name| names::last_part(name)).collect();
    while let Some(name) = unvisited.pop() {
        if reached.contains(&name) {
            continue;
        }
        reached.push(name);
        for file in files {
            for call in file.calls_within(&[name]) {
                let name = call.name.as_str();
                if names::is_local(call, file) {
                    continue;
                }
                let is_defined = functions.contains(name) || variables.contains(name);
                if is_defined && names::is_students_own(call, file, files) {
                    unvisited.push(name);
                }
                let holder = call.receiver.as_deref().map(names::last_part);
                unvisited.extend(
                    holder.filter(|it| file.language == Language::Java && variables.contains(it)),
                );
            }
        }
    }
    reached
}
