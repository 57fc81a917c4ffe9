//! Refuses a kit that holds a secret of the suite. Files are compared by content, not by name.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail};
use blake3::{Hash, Hasher};
use bytes::Bytes;

use super::examples::{examples, has_examples};
use super::source::SuiteSource;
use super::write::{StudentCopy, is_starter_file};
use crate::model::{
    Case, Channel, Check, Expectation, KIT, Part, Reference, Suite, SuiteProgram, Tree, extension,
    file_name, is_makefile, stem,
};
use crate::problem::Catalog;
use crate::text::{as_utf8, list, quote};

/// A file that students would get.
struct Shipped<'a> {
    path: &'a str,
    content: Hash,
}

/// What each secret content is, in words.
#[derive(Default)]
struct Secrets {
    descriptions: HashMap<Hash, String>,
}

/// Fails if a file in `shipped`, which is all that students would get, is a secret of the suite.
pub fn check(catalog: &Catalog, name: &Path, copy: &StudentCopy, shipped: &Tree) -> Result<()> {
    let mut files = Vec::new();
    for (path, bytes) in shipped.files() {
        if let Some(content) = content(bytes) {
            files.push(Shipped { path, content });
        }
    }
    let mut secrets = Secrets::default();
    secrets.add_cases(copy);
    let examples = if has_examples(catalog, name)? { examples(catalog, name)? } else { Vec::new() };
    // A folder that `examples.toml` does not list is as secret as one that it does.
    let mut submissions =
        SuiteSource::find(catalog, name)?.read_matching(&["submissions/**"]).unwrap_or_default();
    for example in &examples {
        submissions.graft(&format!("{} (as edited)", example.name), &example.files);
    }
    if let Some(Reference::Folder(reference)) = &copy.whole.reference {
        submissions.graft("(the reference solution)", reference);
    }
    secrets.add_submissions(&submissions, &files);
    secrets.remove_visible_cases(&copy.public);
    for example in &examples {
        if example.expect != Expectation::Wrong {
            let owner = format!("the right example {}", quote(&example.name));
            secrets.add_if_whole_solution(&example.files, &owner, &files);
        }
    }
    if let Some(Reference::Folder(reference)) = &copy.whole.reference {
        secrets.add_if_whole_solution(reference, "the reference solution", &files);
    }
    secrets.add_programs(&copy.whole);

    let mut leaks = Vec::new();
    for file in &files {
        if let Some(description) = secrets.descriptions.get(&file.content) {
            leaks.push(format!("{} has the same contents as {description}", file.path));
        }
    }
    if !leaks.is_empty() {
        bail!(
            "the kit was not written, because students would get a secret: {}. Take it out of the \
             starter files, or change the checker, harness or pattern that brings it in",
            list(leaks, 8)
        );
    }
    Ok(())
}

impl Secrets {
    fn add(&mut self, bytes: &[u8], description: &str) {
        if let Some(content) = content(bytes) {
            self.descriptions.insert(content, description.to_owned());
        }
    }

    /// Adds only the main file. A header or a module beside it may be a library that others share.
    fn add_program(&mut self, program: &SuiteProgram, role: &str) {
        if let Some(bytes) = program.files.get(&program.main) {
            self.add(bytes, &format!("{role} {}", program.main));
        }
    }

    fn add_programs(&mut self, suite: &Suite) {
        for part in &suite.parts {
            if let Check::Unit(unit) = &part.check
                && part.hidden
            {
                self.add_program(&unit.harness, "a hidden part's harness");
            }
        }
        for input in &suite.generated_inputs {
            self.add_program(&input.generator, "the generator");
        }
        for generator in &suite.hunt.generators {
            self.add_program(&generator.program, "the generator");
        }
        if let Some(Reference::File(reference)) = &suite.reference {
            self.add_program(reference, "the reference solution");
        }
    }

    /// Adds every case, since one that is made from the suite's seed is secret in any part.
    fn add_cases(&mut self, copy: &StudentCopy) {
        for (part, case) in copy.whole.cases() {
            let name = quote(&format!("{}/{}", part.name, case.name));
            for bytes in case_files(case) {
                self.add(bytes, &format!("a file of the hidden case {name}"));
            }
        }
        for part in &copy.whole.parts {
            for (path, bytes) in command_files(part) {
                self.add(bytes, &format!("{path} of the hidden part {}", quote(&part.name)));
            }
        }
        for (path, bytes) in copy.hidden_data.files() {
            self.add(bytes, &format!("{path}, which only hidden cases name"));
        }
    }

    fn remove_visible_cases(&mut self, public: &Suite) {
        for (_, bytes) in public.parts.iter().flat_map(command_files) {
            if let Some(content) = content(bytes) {
                self.descriptions.remove(&content);
            }
        }
        for (_, case) in public.cases() {
            for content in case_files(case).into_iter().filter_map(|bytes| content(bytes)) {
                self.descriptions.remove(&content);
            }
        }
    }

    /// Adds the examples' files, but not a starter file that an example holds under its own name.
    fn add_submissions(&mut self, submissions: &Tree, shipped: &[Shipped]) {
        let mut starter = HashSet::new();
        for file in shipped {
            let in_kit = file.path.strip_prefix(KIT).and_then(|path| path.strip_prefix('/'));
            if in_kit.is_none_or(is_starter_file) {
                starter.insert((file_name(file.path), file.content));
            }
        }
        let mut held_unchanged = HashSet::new();
        let mut found = Vec::new();
        for (path, bytes) in submissions.files() {
            let Some(content) = content(bytes) else { continue };
            if starter.contains(&(file_name(path), content)) {
                held_unchanged.insert(content);
            }
            found.push((path, content));
        }
        for (path, content) in found {
            if !held_unchanged.contains(&content) {
                self.descriptions.insert(content, format!("the example's file {path}"));
            }
        }
    }

    /// Starter files that are all of an example with full points are a solution, not a start.
    fn add_if_whole_solution(&mut self, solution: &Tree, owner: &str, shipped: &[Shipped]) {
        let mut work = Vec::new();
        for (path, bytes) in solution.files() {
            if !is_makefile(path)
                && !is_write_up(path)
                && let Some(content) = content(bytes)
            {
                work.push((path, content));
            }
        }
        if work.iter().all(|(_, content)| shipped.iter().any(|file| file.content == *content)) {
            for (path, content) in work {
                let description = format!("{path} of {owner}");
                self.descriptions.insert(content, description);
            }
        }
    }
}

fn is_write_up(path: &str) -> bool {
    stem(path).eq_ignore_ascii_case("readme") || matches!(extension(path).as_str(), "md" | "pdf")
}

fn command_files(part: &Part) -> Vec<(&str, &Bytes)> {
    match &part.check {
        Check::Command(tests) => tests.files.files().collect(),
        _ => Vec::new(),
    }
}

fn case_files(case: &Case) -> Vec<&Bytes> {
    let mut files = vec![&case.run.stdin];
    let goldens = case.expect.goldens.iter().filter(|golden| golden.channel != Channel::ExitStatus);
    files.extend(goldens.filter_map(|golden| golden.bytes.as_ref()));
    files.extend(case.run.files.files().map(|(_, bytes)| bytes));
    files
}

/// A hash that ignores the encoding, line ends and the amount of space. `None` for a blank file.
fn content(bytes: &[u8]) -> Option<Hash> {
    let text = as_utf8(bytes);
    let mut words = Vec::with_capacity(text.len());
    for word in text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        words.extend_from_slice(word);
        words.push(b' ');
    }
    if words.is_empty() { None } else { Some(Hasher::new().update(&words).finalize()) }
}
