//! Takes out of every run the solutions that a wildcard swept in.
//!
//! A solution's folder also holds scaffolding, such as a `main.c` or a header of declarations.
//! That stays. If a file could be either, the suite is refused.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use bytes::Bytes;

use super::find::{PatternMatch, has_wildcard, matches, patterns, plain};
use super::kit::is_write_up;
use super::leftovers::{is_leftover, stems_from};
use super::names::is_test_file;
use super::{build_trees, own_trees, without_anywhere};
use crate::suite::read::SuiteReader;
use model::text::{decode, list, quote};
use model::{
    ContentDigest, Digests, Reference, SecretFiles, Suite, Tree, file_name, is_header, is_makefile,
    join, parent, stem,
};
use source::imports::imported_files;
use source::syntax::tokens::{self, TokenKind};

/// The reference, or an example.
struct Solution {
    /// Where it is in the suite.
    folder: String,
    files: Tree,
    /// The main file of a reference that is not a folder.
    main: Option<String>,
    owner: &'static str,
    is_reference: bool,
}

/// A source file or a header of a solution.
struct CodeFile<'a> {
    /// Its path in the solution.
    name: &'a str,
    /// Its path in the suite.
    path: String,
    /// Its tokens, without the comments.
    words: Vec<String>,
    digest: ContentDigest,
    /// Whether it is a header that only declares.
    only_declares: bool,
}

/// Sorts the files of each solution into the work that students do, and scaffolding.
struct Sorter<'a> {
    suite: &'a Suite,
    /// Every file that any run gets.
    given: Vec<(&'a str, &'a Bytes, ContentDigest)>,
    matches: Vec<PatternMatch>,
    /// The paths of all solutions' files.
    solution_paths: BTreeSet<String>,
    /// Paths in the suite.
    work: BTreeSet<String>,
    left_out: Digests,
    secrets: SecretFiles,
}

/// Takes the swept solutions out of `suite`. Returns what it found, as the suite's first secrets.
pub fn take_out(reader: &SuiteReader, suite: &mut Suite) -> Result<SecretFiles> {
    let trees = suite.parts.iter().flat_map(own_trees).chain(build_trees(&suite.build));
    let files = trees.flat_map(Tree::files);
    let given: Vec<_> =
        files.filter_map(|(path, bytes)| Some((path, bytes, ContentDigest::of(bytes)?))).collect();
    // Most suites give a run no file at all, and need not read their examples.
    let solutions = if given.is_empty() { Vec::new() } else { solutions(reader, suite) };
    if solutions.is_empty() {
        return Ok(SecretFiles::default());
    }
    let paths = solutions.iter().flat_map(|it| it.files.paths().map(|name| it.path_of(name)));
    let mut sorter = Sorter {
        suite,
        given,
        matches: matches(reader, &patterns(reader, |_| true)),
        solution_paths: paths.collect(),
        work: BTreeSet::new(),
        left_out: Digests::new(),
        secrets: SecretFiles::default(),
    };
    for solution in &solutions {
        sorter.sort(solution)?;
    }
    sorter.leave_out_leftovers();
    let Sorter { left_out, secrets, .. } = sorter;
    if !left_out.is_empty() {
        *suite = without_anywhere(suite, &left_out);
    }
    Ok(secrets)
}

fn solutions(reader: &SuiteReader, suite: &Suite) -> Vec<Solution> {
    let mut all = Vec::new();
    if let (Some(path), Some(reference)) = (&reader.settings.reference_path, &suite.reference) {
        let (folder, main) = match reference {
            Reference::File(program) => (parent(path), Some(program.main.clone())),
            Reference::Folder(_) => (path.as_str(), None),
        };
        let (folder, files) = (plain(folder), reference.files().clone());
        all.push(Solution { folder, files, main, owner: "the reference", is_reference: true });
    }
    let mut examples: BTreeMap<String, Tree> = BTreeMap::new();
    for (path, bytes) in reader.source.read_folder("submissions").unwrap_or_default().files() {
        let (folder, name) = path.split_once('/').unwrap_or(("", path));
        examples
            .entry(plain(&join("submissions", folder)))
            .or_default()
            .insert(name, bytes.clone());
    }
    for (folder, files) in examples {
        // The reference speaks for its own folder.
        if all.iter().all(|other| other.folder != folder || other.main.is_some()) {
            all.push(Solution {
                folder,
                files,
                main: None,
                owner: "an example",
                is_reference: false,
            });
        }
    }
    all
}

impl Solution {
    fn path_of(&self, name: &str) -> String {
        join(&self.folder, name)
    }

    /// Its tests are no part of it, unless it has nothing else.
    fn code(&self, suite: &Suite) -> Vec<CodeFile<'_>> {
        let is_main = |name| self.main.as_deref() == Some(name);
        let mut code = Vec::new();
        for (name, bytes) in self.files.files() {
            let Some(digest) = ContentDigest::of(bytes) else { continue };
            if !is_main(name) && !suite.build.is_source(name) && !is_header(name) {
                continue;
            }
            let words = code_words(name, bytes);
            let mut sources = self.files.paths().filter(|other| suite.build.is_source(other));
            let only_declares = is_header(name)
                && !is_main(name)
                && (!has_function_body(&words) || sources.any(|it| stem(it) == stem(name)));
            code.push(CodeFile { name, path: self.path_of(name), words, digest, only_declares });
        }
        if code.iter().any(|file| !is_test_file(file.name)) {
            code.retain(|file| is_main(file.name) || !is_test_file(file.name));
        }
        code
    }
}

impl CodeFile<'_> {
    fn starts_program(&self) -> bool {
        let is_main = |three: &[String]| {
            matches!(three[0].as_str(), "int" | "void" | "fn") && three[1..] == ["main", "("]
        };
        stem(self.name).eq_ignore_ascii_case("main") || self.words.windows(3).any(is_main)
    }

    /// Whether it only calls other code, passing nothing, as `import algo; algo.run()` does.
    fn only_delegates(&self) -> bool {
        let is_empty = |rest: &[String]| {
            rest.iter().find(|word| *word != "void").is_some_and(|word| word == ")")
        };
        let calls = Vec::from_iter(self.words.split(|word| word == "(").skip(1));
        !calls.is_empty() && calls.into_iter().all(is_empty)
    }
}

fn code_words(path: &str, bytes: &[u8]) -> Vec<String> {
    let text = decode(bytes);
    let code = tokens::of_file(path, &text).into_iter().filter(|it| it.kind != TokenKind::Comment);
    code.map(|token| text[token.span].to_owned()).collect()
}

/// Whether a `{` follows a `)` in one statement. A macro's code counts too.
fn has_function_body(words: &[String]) -> bool {
    let marks = words.iter().filter_map(|word| word.chars().next());
    String::from_iter(marks.filter(|mark| "(){};#".contains(*mark))).contains("){")
}

impl Sorter<'_> {
    fn sort(&mut self, solution: &Solution) -> Result<()> {
        let code = solution.code(self.suite);
        let (own, swept) = self.own_and_swept(solution, &code);
        let own: Vec<_> = own.into_iter().filter(|file| !file.only_declares).collect();
        let work = self.work_among(solution, &own, &swept);
        let mut unclear = Vec::new();
        let mut is_suspect = code.iter().all(|it| it.only_declares || self.is_given(&it.digest));
        for file in &code {
            let Some(found) = swept.get(file.name) else { continue };
            let is_work = work.iter().any(|it| it.name == file.name);
            // Scaffolding lands where the solution has it, and not in a folder such as `ref/`.
            let is_in_place = self.is_in_place(file);
            let is_driver = solution.main.is_none() && file.starts_program() && !work.is_empty();
            let is_scaffolding = (is_in_place && (file.only_declares || is_driver))
                || (!work.is_empty() && self.is_imported_by_suite(file, &code));
            if is_scaffolding && !is_work {
                self.secrets.scaffolding.insert(file.digest.clone());
                is_suspect |= is_in_place || !file.only_declares;
            } else if file.only_declares {
                // It gives nothing away, so it is withheld only where a run can do without it.
            } else if !is_work && (is_in_place && !only_delegate(&work) || self.is_oracle(file)) {
                unclear.push(found.describe());
            } else {
                self.work.insert(file.path.clone());
                self.leave_out(found, solution.owner);
            }
        }
        if !unclear.is_empty() {
            bail!(
                "cannot tell whether students are given or must write these files of {}: {}. \
                 Replace the pattern with the full paths of the files that students are given",
                solution.owner,
                list(unclear, 8)
            );
        }
        // A Makefile that is provided with the code builds what students write.
        for (name, bytes) in solution.files.files().filter(|(name, _)| is_makefile(name)) {
            if work.iter().any(|file| swept.contains_key(file.name))
                && build_trees(&self.suite.build).iter().any(|tree| tree.get(name) == Some(bytes))
            {
                self.secrets.scaffolding.extend(ContentDigest::of(bytes));
            }
        }
        if is_suspect && (solution.is_reference || !swept.is_empty()) {
            self.add_suspects(&code);
        }
        Ok(())
    }

    /// The files that are not given on purpose, and by its name, the match that swept each in.
    fn own_and_swept<'c>(
        &self,
        solution: &Solution,
        code: &'c [CodeFile<'c>],
    ) -> (Vec<&'c CodeFile<'c>>, BTreeMap<&'c str, PatternMatch>) {
        let is_meant =
            |it: &PatternMatch| !it.is_blind() || !self.solution_paths.contains(&it.path);
        let mut own: Vec<_> = code.iter().filter(|it| !self.matching(it).any(is_meant)).collect();
        // Starter files that are all of the reference are a solution, not a start.
        let is_copied = solution.is_reference
            && own.iter().all(|file| file.only_declares)
            && self.is_all_given(solution);
        if is_copied {
            let has_full_path = |it: &PatternMatch| !has_wildcard(&it.pattern);
            own = code.iter().filter(|file| !self.matching(file).any(has_full_path)).collect();
        }
        let mut swept = BTreeMap::new();
        for file in own.iter().filter(|file| self.is_given(&file.digest)) {
            let found = self.matching(file).find(|it| is_copied || it.path == file.path);
            swept.extend(found.map(|found| (file.name, found.clone())));
        }
        (own, swept)
    }

    /// The files that students must surely write themselves. Empty if nothing tells.
    fn work_among<'c>(
        &self,
        solution: &Solution,
        own: &[&'c CodeFile<'c>],
        swept: &BTreeMap<&str, PatternMatch>,
    ) -> Vec<&'c CodeFile<'c>> {
        let mut work = own.to_vec();
        work.retain(|it| !swept.contains_key(it.name) || self.is_asked_for(solution, it.name));
        if !work.is_empty() {
            return work;
        }
        let called: Vec<_> = own.iter().copied().filter(|file| !file.starts_program()).collect();
        match (own, &called[..]) {
            ([only], _) => vec![*only],
            ([_, _], [only]) if self.is_all_given(solution) => vec![*only],
            _ => Vec::new(),
        }
    }

    /// Whether the settings name the file as the student's.
    fn is_asked_for(&self, solution: &Solution, name: &str) -> bool {
        let build = &self.suite.build;
        let mut names = Vec::from_iter(&solution.main);
        names.extend(build.harness.iter().map(|harness| &harness.file));
        let mut programs = vec![&build.program];
        for part in &self.suite.parts {
            programs.extend(&part.program);
            names.extend(part.check.facts().sources);
        }
        names.iter().any(|it| file_name(it).eq_ignore_ascii_case(file_name(name)))
            || programs.iter().any(|program| program.eq_ignore_ascii_case(stem(name)))
    }

    fn matching<'s>(&'s self, file: &'s CodeFile) -> impl Iterator<Item = &'s PatternMatch> {
        self.matches.iter().filter(|found| found.digest == file.digest)
    }

    fn is_given(&self, digest: &ContentDigest) -> bool {
        self.given.iter().any(|(_, _, other)| other == digest)
    }

    fn is_all_given(&self, solution: &Solution) -> bool {
        let files = solution.files.files().filter(|(it, _)| !is_write_up(it) && !is_leftover(it));
        files.filter_map(|(_, bytes)| ContentDigest::of(bytes)).all(|it| self.is_given(&it))
    }

    /// A unit harness's headers are in a folder of their own.
    fn is_in_place(&self, file: &CodeFile) -> bool {
        let parts = self.suite.parts.iter().filter(|part| part.check.facts().harness.is_none());
        let trees = parts.flat_map(own_trees).chain(build_trees(&self.suite.build));
        let mut copies = trees.filter_map(|tree| ContentDigest::of(tree.get(file.name)?));
        copies.any(|digest| digest == file.digest)
    }

    /// Whether a test or a starter file beside it imports it.
    fn is_imported_by_suite(&self, file: &CodeFile, code: &[CodeFile]) -> bool {
        let copies = self.given.iter().filter(|(_, _, digest)| *digest == file.digest);
        let folders: BTreeSet<_> = copies.map(|(path, ..)| parent(path)).collect();
        self.given.iter().any(|(path, bytes, digest)| {
            folders.contains(parent(path))
                && (self.suite.build.is_source(path) || is_header(path))
                && code.iter().all(|own| own.digest != *digest)
                && !self.is_only_in_solutions(digest)
                && imported_files(path, bytes).contains(file_name(file.name))
        })
    }

    fn is_only_in_solutions(&self, digest: &ContentDigest) -> bool {
        let mut copies = self.matches.iter().filter(|found| found.digest == *digest).peekable();
        copies.peek().is_some() && copies.all(|found| self.solution_paths.contains(&found.path))
    }

    /// Whether a command runs the file from the solution's own folder.
    fn is_oracle(&self, file: &CodeFile) -> bool {
        let mut commands = self.suite.parts.iter().filter_map(|part| part.check.facts().command);
        commands.any(|command| command.contains(&file.path))
    }

    fn leave_out(&mut self, found: &PatternMatch, owner: &str) {
        let PatternMatch { pattern, path, digest } = found;
        self.left_out.insert(digest.clone());
        let pattern = quote(pattern);
        let sentence = format!("Left out {path}: {pattern} matches it, but it belongs to {owner}.");
        self.secrets.left_out.insert(sentence);
    }

    /// Those of a solution's code, unless the code is itself given to students.
    fn leave_out_leftovers(&mut self) {
        let is_given = |path: &String| {
            self.matches.iter().any(|it| it.path == *path && !self.left_out.contains(&it.digest))
        };
        let mut originals: Vec<_> = self.solution_paths.iter().collect();
        originals.retain(|path| self.suite.build.is_source(path) || is_header(path));
        let mut found = Vec::new();
        for leftover in self.matches.iter().filter(|it| is_leftover(&it.path)) {
            let folder =
                parent(&leftover.path).trim_end_matches("__pycache__").trim_end_matches('/');
            let is_solutions = originals.iter().any(|&original| {
                stems_from(&leftover.path, original)
                    && (self.work.contains(original)
                        || (parent(original) == folder && !is_given(original)))
            });
            let mut copies = self.matches.iter().filter(|it| it.digest == leftover.digest);
            if is_solutions && copies.all(PatternMatch::is_blind) {
                found.push(leftover.clone());
            }
        }
        for leftover in &found {
            self.leave_out(leftover, "a solution");
        }
    }

    /// Notes the files that runs still get. `grade::withholding` makes sure that they earn nothing.
    fn add_suspects(&mut self, code: &[CodeFile]) {
        for file in code.iter().filter(|file| !self.left_out.contains(&file.digest)) {
            if let Some(found) = self.matches.iter().find(|found| found.digest == file.digest) {
                self.secrets.suspects.insert(file.digest.clone(), found.describe());
            }
        }
    }
}

/// Then the solution is in the files that `work` calls.
fn only_delegate(work: &[&CodeFile]) -> bool {
    !work.is_empty() && work.iter().all(|file| file.only_delegates())
}
