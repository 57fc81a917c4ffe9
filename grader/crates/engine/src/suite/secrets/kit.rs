//! The suite as students get it, and a last check of all that is in their kit.

use std::path::Path;

use anyhow::{Result, ensure};

use super::find::{add_case, starter_imports};
use super::{all_in_doubt, solutions, visible_files, without};
use crate::calls::signatures_for;
use crate::problem::Catalog;
use crate::suite::SETTINGS_FILE;
use crate::suite::examples::{examples, has_examples};
use crate::suite::read::SuiteReader;
use crate::suite::source::imported;
use crate::suite::write::StudentCopy;
use model::text::{list, quote};
use model::{
    Check, ContentDigest, Digests, Expectation, KIT, Part, Reference, SecretFiles, SecretKind,
    Suite, Tree, extension, is_makefile, join, stem,
};

/// The suite without its hidden parts, its secret cases and keys, and the `withheld` files. Each of
/// its own programs has only the modules and headers that it imports.
pub fn for_students(suite: &Suite, withheld: &Digests) -> Suite {
    let mut suite = without(suite, withheld);
    if let Some(checker) = &mut suite.checker {
        checker.program.files = imported(&checker.program, Vec::new());
    }
    let starter_imports = starter_imports(&suite);
    for part in &mut suite.parts {
        if let Some(interactor) = &mut part.interactor {
            interactor.program.files = imported(&interactor.program, Vec::new());
        }
        if let (Some(harness), _) = part.check.harness_and_files_mut() {
            harness.files = imported(harness, starter_imports.clone());
        }
        match &mut part.check {
            Check::Output { cases, .. } => cases.retain(|it| !part.secret_cases.contains(&it.name)),
            // Students test their solver before they have started on a generator.
            Check::Generator(test) => test.optional = true,
            _ => {}
        }
    }
    suite.parts.retain(is_public);
    let calls = suite.cases().filter(|(part, _)| part.calls_functions()).map(|(_, case)| case);
    let signatures = suite.signatures.as_ref().map(|all| signatures_for(all, calls));
    suite.signatures = signatures.map(Into::into);
    if !suite.parts.iter().any(Part::lists_calls) {
        suite.tolerance = suite.tolerance.filter(|_| suite.judge_name() == "tokens");
    }
    suite.clear_staff_keys();
    suite
}

/// A part whose cases all come from the suite's own generator has none with the public seed.
fn is_public(part: &Part) -> bool {
    // Its wrong programs would give the reference away.
    let is_secret = part.hidden || part.check.facts().runs_student_cases;
    !is_secret && (part.manual || !part.check_names().is_empty())
}

/// A sentence for each secret that a visible part's settings match: whether students get it.
pub fn decisions(suite: &Suite, withheld: &Digests) -> Vec<String> {
    let mut sentences = suite.secrets.left_out.clone();
    for (path, bytes) in visible_files(suite) {
        let Some(digest) = ContentDigest::of(bytes) else { continue };
        let Some(secret) = suite.secrets.files.get(&digest) else { continue };
        let what = &secret.description;
        sentences.insert(if withheld.contains(&digest) {
            format!("Left out {path}: it is {what}.")
        } else if suite.secrets.listed.contains(&digest) {
            format!("Students get {path}, which is {what}, because a visible part names it.")
        } else {
            let why = if suite.reference.is_some() {
                "the reference fails a visible part without it"
            } else {
                "a visible part's command or tests name it"
            };
            let advice = if suite.secrets.named_by_hidden.contains(&digest) {
                " To keep it secret, change the visible part so that it does not use the file."
            } else {
                ""
            };
            format!("Students get {path}, which is {what}, because {why}.{advice}")
        });
    }
    for (part, cases) in &suite.secrets.cases {
        let (part, cases) = (quote(part), list(cases, 8));
        sentences.insert(format!("Left out of {part} the cases that a hidden part has: {cases}."));
    }
    Vec::from_iter(sentences)
}

/// Fails if students would get a secret that cannot be left out: one that a program imports, or
/// one among the starter files that are `beside` the kit.
pub fn check_kit(
    catalog: &Catalog,
    name: &Path,
    copy: &StudentCopy,
    beside: &Tree,
    withheld: &Digests,
) -> Result<()> {
    let StudentCopy { whole, public, files } = copy;
    let mut shipped = beside.clone();
    shipped.graft(KIT, files);
    shipped.remove(&join(KIT, SETTINGS_FILE));
    let digests = shipped.files().filter_map(|(_, bytes)| ContentDigest::of(bytes)).collect();

    let mut secrets = whole.secrets.clone();
    solutions::add(&mut secrets, &SuiteReader::open(catalog, name)?, whole, beside);
    // A case that is made from the suite's seed is secret in any part.
    for (part, case) in whole.cases() {
        add_case(&mut secrets, part, case);
    }
    for (_, case) in public.cases() {
        let goldens = case.expect.goldens.iter().flat_map(|golden| &golden.bytes);
        goldens.chain([&case.run.stdin]).for_each(|bytes| secrets.list(bytes));
    }
    add_hidden_harnesses(&mut secrets, whole);
    for (_, bytes) in visible_files(public) {
        if whole.secrets.unlisted(bytes).is_none() {
            secrets.list(bytes);
        }
    }
    secrets.listed.extend(&all_in_doubt(whole) - withheld);
    if let Some(Reference::Folder(reference)) = &whole.reference {
        add_if_all_shipped(&mut secrets, reference, "the reference solution", &digests);
    }
    let examples = if has_examples(catalog, name)? { examples(catalog, name)? } else { Vec::new() };
    for example in examples.iter().filter(|example| example.expect != Expectation::Wrong) {
        let owner = format!("the right example {}", quote(&example.name));
        add_if_all_shipped(&mut secrets, &example.files, &owner, &digests);
    }

    let mut leaks = Vec::new();
    for (path, bytes) in shipped.files() {
        if let Some(digest) = ContentDigest::of(bytes)
            && let Some(secret) = secrets.files.get(&digest)
            && (secret.kind == SecretKind::Program || !secrets.listed.contains(&digest))
        {
            leaks.push(format!("{path} has the same contents as {}", secret.description));
        }
    }
    ensure!(
        leaks.is_empty(),
        "the kit was not written, because students would get a secret: {}. Take it out of the \
         starter files, or change the checker, harness or pattern that brings it in",
        list(leaks, 8)
    );
    Ok(())
}

/// No kit may hold a unit harness with a test that only a hidden part runs.
fn add_hidden_harnesses(secrets: &mut SecretFiles, suite: &Suite) {
    let harnesses = suite.parts.iter().filter_map(|part| {
        let harness = part.check.facts().harness?;
        Some((part, harness.files.get(&harness.main)?))
    });
    let (hidden, visible): (Vec<_>, Vec<_>) = harnesses.partition(|(part, _)| part.hidden);
    for (part, bytes) in hidden {
        let sharing = visible.iter().filter(|(_, other)| *other == bytes);
        let shown: Vec<_> = sharing.flat_map(|(other, _)| other.check_names()).collect();
        if part.check_names().iter().any(|name| !shown.contains(name)) {
            let description = format!("the harness of the hidden part {}", quote(&part.name));
            secrets.add(bytes, SecretKind::Program, description);
        }
    }
}

/// Starter files that are all of a right solution are a solution, not a start.
fn add_if_all_shipped(secrets: &mut SecretFiles, solution: &Tree, owner: &str, shipped: &Digests) {
    let work = || solution.files().filter(|(path, _)| !is_makefile(path) && !is_write_up(path));
    if work().filter_map(|(_, bytes)| ContentDigest::of(bytes)).all(|it| shipped.contains(&it)) {
        for (path, bytes) in work() {
            secrets.add(bytes, SecretKind::Program, format!("{path} of {owner}"));
        }
    }
}

/// Whether the file is prose, which no run needs.
pub fn is_write_up(path: &str) -> bool {
    stem(path).eq_ignore_ascii_case("readme") || matches!(extension(path).as_str(), "md" | "pdf")
}
