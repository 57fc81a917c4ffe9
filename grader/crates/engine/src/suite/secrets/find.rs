//! Finds which files of a suite are secret, and which of those a visible part's patterns match.

use std::collections::BTreeSet;

use anyhow::Result;
use bytes::Bytes;

use super::{leftovers, names, solutions, swept, visible_files};
use crate::suite::read::SuiteReader;
use crate::suite::source::{all_in, imported};
use model::text::quote;
use model::{
    Case, Channel, ContentDigest, Digests, OrFile, Part, SecretFiles, SecretKind, Suite,
    SuiteProgram, Tree, file_name, join, parent,
};
use source::imports::imported_files;

/// Gives `suite` its secrets, and its visible parts their secret cases.
pub fn find(reader: &SuiteReader, suite: &mut Suite) -> Result<()> {
    suite.secrets = match &reader.settings.secrets_path {
        Some(path) => reader.source.read_json(path)?,
        None => {
            let of_solutions = swept::take_out(reader, suite)?;
            from_settings(reader, suite, of_solutions)
        }
    };
    for part in &mut suite.parts {
        part.secret_cases = suite.secrets.cases.get(&part.name).cloned().unwrap_or_default();
    }
    Ok(())
}

fn from_settings(reader: &SuiteReader, suite: &Suite, mut secrets: SecretFiles) -> SecretFiles {
    for part in suite.parts.iter().filter(|part| part.hidden) {
        add_hidden_part(&mut secrets, suite, part);
    }
    for part in reader.settings.parts.iter().filter(|part| part.hidden) {
        if let Some(Ok(bytes)) = part.doctest.as_ref().map(|path| reader.source.read(path)) {
            let description = format!("the doctest of the hidden part {}", quote(&part.name));
            secrets.add(&bytes, SecretKind::Data, description);
        }
    }
    // A visible input may equal a short hidden answer, or an example's file, by chance.
    let inputs = secrets.files.iter().filter(|(_, secret)| secret.kind == SecretKind::Data);
    let hidden_inputs: Digests = inputs.map(|(digest, _)| digest.clone()).collect();
    // Most suites give a run no file at all, and need not read their examples.
    if !visible_files(suite).is_empty() {
        solutions::add(&mut secrets, reader, suite, &Tree::default());
    }
    if secrets.files.is_empty() {
        return secrets;
    }
    let mut written_out = BTreeSet::new();
    for settings in &reader.settings.parts {
        let digests = named_in_full(reader, settings);
        let digests = digests.iter().filter_map(|bytes| ContentDigest::of(bytes));
        if settings.hidden {
            secrets.named_by_hidden.extend(digests);
        } else {
            secrets.listed.extend(digests);
            let tables = settings.whole_cases.iter().filter(|case| case.each.is_none());
            written_out.extend(tables.filter_map(|case| case.name.as_deref()));
        }
    }
    let visible = || suite.parts.iter().filter(|part| !part.hidden);
    // No pattern finds a call: its author wrote it in the visible part.
    for part in visible().filter(|part| !part.calls_functions()) {
        let cases = secret_cases(&secrets, suite, part, &hidden_inputs, &written_out);
        // Samples are often copied into the hidden data. They stay samples.
        let are_samples = cases.len() == part.cases().len() && !shares_inputs(reader, part);
        if !cases.is_empty() && !are_samples {
            secrets.cases.insert(part.name.clone(), cases);
        }
    }
    for part in visible() {
        list_visible_part(&mut secrets, suite, part);
    }
    if let Some(checker) = &suite.checker {
        list_program(&mut secrets, &checker.program, Vec::new());
    }
    leftovers::add(&mut secrets, reader, suite);
    secrets.listed.retain(|digest| secrets.files.contains_key(digest));
    secrets
}

fn add_hidden_part(secrets: &mut SecretFiles, suite: &Suite, part: &Part) {
    for case in part.cases() {
        add_case(secrets, part, case);
    }
    let facts = part.check.facts();
    let mut files = facts.files.cloned().unwrap_or_default();
    for program in part.interactor.iter().map(|talker| &talker.program).chain(facts.harness) {
        files.graft("", &imported(program, Vec::new()));
    }
    let name = quote(&part.name);
    let named = names::by_hidden_part(suite, part, names::Folders::Counted);
    for (_, bytes) in files.files().chain(named) {
        secrets.add(bytes, SecretKind::Data, format!("a file of the hidden part {name}"));
    }
    for (_, bytes) in names::by_hidden_part(suite, part, names::Folders::Ignored) {
        secrets.named_by_hidden.extend(ContentDigest::of(bytes));
    }
}

/// Makes a case's input, answers and files secret.
pub fn add_case(secrets: &mut SecretFiles, part: &Part, case: &Case) {
    let name = quote(&format!("{}/{}", part.name, case.name));
    let description = format!("a file of the hidden case {name}");
    for bytes in inputs(case) {
        secrets.add(bytes, SecretKind::Data, description.clone());
    }
    for bytes in answers(case) {
        secrets.add(bytes, SecretKind::Answer, description.clone());
    }
}

fn inputs(case: &Case) -> impl Iterator<Item = &Bytes> {
    case.run.files.files().map(|(_, bytes)| bytes).chain([&case.run.stdin])
}

/// A case's golden outputs.
pub fn answers(case: &Case) -> impl Iterator<Item = &Bytes> {
    let goldens = case.expect.goldens.iter().filter(|it| it.channel != Channel::ExitStatus);
    goldens.filter_map(|golden| golden.bytes.as_ref())
}

/// Whether `part` reads its cases from the very files that a hidden part does.
fn shares_inputs(reader: &SuiteReader, part: &Part) -> bool {
    let paths_of = |settings: &Part| {
        let mut patterns = settings.case_patterns.clone();
        patterns.extend(settings.inputs.clone());
        for case in &settings.whole_cases {
            for setting in case.files.values().chain(&case.stdin) {
                if let OrFile::File { file } = setting {
                    patterns.push(file.clone());
                }
            }
            patterns.extend(case.folder.iter().map(|it| all_in(it)));
        }
        let paths = patterns.iter().flat_map(|it| reader.source.matching(it).unwrap_or_default());
        Vec::from_iter(paths.map(|path| plain(&path)))
    };
    let parts = || reader.settings.parts.iter();
    let hidden: BTreeSet<_> = parts().filter(|it| it.hidden).flat_map(paths_of).collect();
    let mut own = parts().filter(|it| it.name == part.name).flat_map(paths_of);
    own.any(|path| hidden.contains(&path))
}

/// The files that a part names by their full paths, and the texts that it writes in place.
fn named_in_full(reader: &SuiteReader, part: &Part) -> Vec<Bytes> {
    let mut patterns: Vec<_> = part.files.iter().map(|it| join(part.files_root(), it)).collect();
    patterns.extend_from_slice(&part.case_patterns);
    let mut found = Vec::new();
    for case in &part.whole_cases {
        for setting in case.files.values().chain(&case.stdin) {
            match setting {
                OrFile::Value(text) => found.push(text.clone().into()),
                OrFile::File { file } => patterns.push(file.clone()),
            }
        }
    }
    for pattern in patterns.iter().filter(|pattern| !has_wildcard(pattern)) {
        let paths = reader.source.matching(pattern).unwrap_or_else(|_| vec![pattern.clone()]);
        found.extend(paths.iter().filter_map(|path| reader.source.read(path).ok()));
    }
    found
}

/// The cases that a visible part's patterns took from a hidden part.
fn secret_cases(
    secrets: &SecretFiles,
    suite: &Suite,
    part: &Part,
    hidden_inputs: &Digests,
    written_out: &BTreeSet<&str>,
) -> BTreeSet<String> {
    let is_hidden_input = |bytes: &Bytes| {
        secrets.unlisted(bytes).is_some_and(|digest| hidden_inputs.contains(&digest))
    };
    let mut names = BTreeSet::new();
    for case in part.cases().iter().filter(|case| !written_out.contains(case.name.as_str())) {
        // A file that other cases have too is their common data, and can be withheld by itself.
        let is_its_own = |bytes: &Bytes| {
            let others = part.cases().iter().filter(|other| other.name != case.name);
            others.flat_map(inputs).all(|other| other != bytes)
        };
        let mut hidden = suite.cases().filter(|(other, _)| other.hidden);
        if is_hidden_input(&case.run.stdin)
            || inputs(case).any(|bytes| is_hidden_input(bytes) && is_its_own(bytes))
            || (ContentDigest::of(&case.run.stdin).is_none()
                && hidden.any(|(_, other)| other.run == case.run))
        {
            names.insert(case.name.clone());
        }
    }
    names
}

/// Lists what a visible part shows anyway, and what its own programs and cases name.
fn list_visible_part(secrets: &mut SecretFiles, suite: &Suite, part: &Part) {
    let secret_cases = secrets.cases.get(&part.name).cloned().unwrap_or_default();
    for case in part.cases().iter().filter(|case| !secret_cases.contains(&case.name)) {
        let mut shown = names::by_case(suite, case);
        // What the suite's own generator made stays out of kits, in any part.
        let path = case.answer().and_then(|it| it.path.as_ref()).map(|it| it.with_extension("in"));
        if suite.generated_inputs.iter().all(|input| Some(&input.path) != path.as_ref()) {
            shown.extend(answers(case).chain([&case.run.stdin]));
        }
        shown.into_iter().for_each(|bytes| secrets.list(bytes));
    }
    if let Some(interactor) = &part.interactor {
        list_program(secrets, &interactor.program, Vec::new());
    }
    if let Some(harness) = part.check.facts().harness {
        list_program(secrets, harness, starter_imports(suite));
    }
}

fn list_program(secrets: &mut SecretFiles, program: &SuiteProgram, wanted: Vec<String>) {
    for (_, bytes) in imported(program, wanted).files() {
        secrets.list(bytes);
    }
}

/// A unit harness is compiled with the starter files, which may include a header beside it.
pub fn starter_imports(suite: &Suite) -> Vec<String> {
    let files = suite.build.provided.files().chain(suite.build.protected.files());
    let files = files.chain(suite.build.included.files());
    let files = files.filter(|(path, _)| !names::is_test_file(path));
    files.flat_map(|(path, bytes)| imported_files(path, bytes)).collect()
}

/// One file that a pattern matches.
#[derive(Clone)]
pub struct PatternMatch {
    pub pattern: String,
    /// Where the file is in the suite.
    pub path: String,
    pub digest: ContentDigest,
}

impl PatternMatch {
    /// The file and the pattern, for a message.
    pub fn describe(&self) -> String {
        format!("{} (matched by {})", self.path, quote(&self.pattern))
    }

    /// Whether the pattern would match a file of any name. `List.*` says which files it means.
    pub fn is_blind(&self) -> bool {
        let name = file_name(&self.pattern).split('.').next().unwrap_or_default();
        has_wildcard(parent(&self.pattern)) || has_wildcard(name)
    }
}

/// Whether a pattern can match files that it does not spell out.
pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// The patterns of the build, and of each part that `is_wanted`.
pub fn patterns(reader: &SuiteReader, is_wanted: fn(&Part) -> bool) -> Vec<String> {
    let build = &reader.settings.build;
    let mut patterns: Vec<_> = build.files().iter().flat_map(|it| it.patterns.clone()).collect();
    patterns.extend(build.include.as_deref().map(all_in));
    for part in reader.settings.parts.iter().filter(|part| is_wanted(part)) {
        patterns.extend(part.files.iter().map(|pattern| join(part.files_root(), pattern)));
        patterns.extend(part.whole_cases.iter().flat_map(|it| it.folder.as_deref()).map(all_in));
        // A unit harness brings the headers beside it.
        for check in part.declared_checks() {
            patterns.extend(check.facts().harness.map(|it| join(parent(&it.main), "*.{h,hpp}")));
        }
    }
    patterns
}

/// Every file that `patterns` match, unless it is blank.
pub fn matches(reader: &SuiteReader, patterns: &[String]) -> Vec<PatternMatch> {
    let mut found = Vec::new();
    for pattern in patterns {
        for path in reader.source.matching(pattern).unwrap_or_default() {
            if let Some(digest) =
                reader.source.read(&path).ok().and_then(|it| ContentDigest::of(&it))
            {
                found.push(PatternMatch { pattern: pattern.clone(), path: plain(&path), digest });
            }
        }
    }
    found
}

/// `path` without any `./`.
pub fn plain(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | "."))).join("/")
}
