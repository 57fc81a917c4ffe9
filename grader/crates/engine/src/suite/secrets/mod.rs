//! Keeps a suite's secrets out of visible runs and kits.
//!
//! # Design
//!
//! A file is *secret* if a hidden part uses it, or if it belongs to the reference, a generator or
//! an example. It is *listed* if a visible part names it by its full path. `find` decides both,
//! by content, when the suite is read.
//!
//! A solution that a wildcard matches reaches no run at all: `swept` takes it out of the suite.
//!
//! Any other secret that is not listed, but that a pattern brings to a visible part, is *in doubt*.
//! It is withheld unless the part needs it. `grade::withholding` runs the reference to learn that,
//! and where there is none, `names` reads which files the part's own text names.

mod find;
mod kit;
mod leftovers;
mod names;
mod solutions;
mod swept;

use bytes::Bytes;
pub(super) use find::find;
pub(super) use kit::{check_kit, decisions, for_students};
pub use names::named_by;

use model::{
    BuildSpec, Check, ContentDigest, Digests, Part, Reference, SecretKind, Suite, Tree, is_header,
};

/// The secrets that a pattern would give to the visible runs of `part`.
pub fn in_doubt(suite: &Suite, part: &Part) -> Digests {
    unlisted(suite, files_given_to(suite, part))
}

/// The secrets that a pattern would give to any visible run, or to a kit.
pub fn all_in_doubt(suite: &Suite) -> Digests {
    unlisted(suite, visible_files(suite))
}

fn unlisted(suite: &Suite, files: Vec<(&str, &Bytes)>) -> Digests {
    files.into_iter().filter_map(|(_, bytes)| suite.secrets.unlisted(bytes)).collect()
}

/// The secrets to withhold, where no reference can be asked.
pub fn withheld_by_names(suite: &Suite) -> Digests {
    let mut withheld = all_in_doubt(suite);
    for part in suite.parts.iter().filter(|part| !part.hidden) {
        if !withheld.is_empty() {
            withheld = &withheld - &named_by(suite, part);
        }
    }
    withheld
}

/// Whether a student's own code may import or include one of the `withheld` files.
pub fn has_library(suite: &Suite, part: &Part, withheld: &Digests) -> bool {
    let mut trees = build_trees(&suite.build);
    trees.extend(part.check.facts().harness.map(|harness| &harness.files));
    trees.into_iter().flat_map(Tree::files).any(|(path, bytes)| {
        (suite.build.is_source(path) || is_header(path) || leftovers::is_compiled(path))
            && !names::is_test_file(path)
            && ContentDigest::of(bytes).is_some_and(|digest| {
                withheld.contains(&digest)
                    && suite.secrets.files[&digest].kind < SecretKind::Program
            })
    })
}

/// The suite, with none of the `withheld` files in its build or its visible parts.
pub fn without(suite: &Suite, withheld: &Digests) -> Suite {
    let mut suite = without_in(suite, withheld, false);
    // The reference must not get by with its own copy of a file that students would lack.
    let secrets = &suite.secrets.files;
    let is_lacked = |digest: &ContentDigest| {
        withheld.contains(digest) && secrets[digest].kind <= SecretKind::Data
    };
    match &mut suite.reference {
        Some(Reference::File(program)) => remove(&mut program.files, is_lacked),
        Some(Reference::Folder(files)) => remove(files, is_lacked),
        None => {}
    }
    suite
}

/// The suite, with none of `files` in its build or in any part.
pub fn without_anywhere(suite: &Suite, files: &Digests) -> Suite {
    without_in(suite, files, true)
}

fn without_in(suite: &Suite, withheld: &Digests, hidden_too: bool) -> Suite {
    let mut suite = suite.clone();
    let is_withheld = |digest: &ContentDigest| withheld.contains(digest);
    for (_, files) in suite.build.files_mut() {
        remove(files, is_withheld);
    }
    let mut trees = vec![&mut suite.build.included];
    trees.extend(suite.build.harness.iter_mut().map(|harness| &mut harness.supplied));
    for part in suite.parts.iter_mut().filter(|part| hidden_too || !part.hidden) {
        if let Check::Output { cases, .. } = &mut part.check {
            for case in
                cases.iter_mut().filter(|it| hidden_too || !part.secret_cases.contains(&it.name))
            {
                remove(&mut case.run.files, is_withheld);
            }
        }
        let (harness, files) = part.check.harness_and_files_mut();
        trees.extend(harness.map(|harness| &mut harness.files).into_iter().chain(files));
    }
    for tree in trees {
        remove(tree, is_withheld);
    }
    suite
}

/// A folder that held only such files goes too, since its name may be secret.
fn remove(tree: &mut Tree, is_unwanted: impl Fn(&ContentDigest) -> bool) {
    let is_kept = |bytes: &Bytes| !ContentDigest::of(bytes).is_some_and(|it| is_unwanted(&it));
    let kept = tree.files().filter(|(_, bytes)| is_kept(bytes));
    *tree = kept.map(|(path, bytes)| (path, bytes.clone())).collect();
}

/// The files that every part's build gets.
fn build_trees(build: &BuildSpec) -> Vec<&Tree> {
    let mut trees = Vec::from_iter(build.files().into_iter().map(|files| &files.tree));
    trees.push(&build.included);
    trees.extend(build.harness.iter().map(|harness| &harness.supplied));
    trees
}

/// The files that the part itself puts beside a student's program.
fn own_trees(part: &Part) -> Vec<&Tree> {
    let facts = part.check.facts();
    let cases = part.cases().iter().filter(|case| !part.secret_cases.contains(&case.name));
    let harness = facts.harness.map(|harness| &harness.files);
    cases.map(|case| &case.run.files).chain(harness).chain(facts.files).collect()
}

/// The suite's files that a student's program can read in `part`.
fn files_given_to<'a>(suite: &'a Suite, part: &'a Part) -> Vec<(&'a str, &'a Bytes)> {
    let trees = own_trees(part).into_iter().chain(build_trees(&suite.build));
    trees.flat_map(Tree::files).collect()
}

/// The suite's files that a student's program can read in any visible part.
fn visible_files(suite: &Suite) -> Vec<(&str, &Bytes)> {
    let visible = suite.parts.iter().filter(|part| !part.hidden).flat_map(own_trees);
    visible.chain(build_trees(&suite.build)).flat_map(Tree::files).collect()
}
