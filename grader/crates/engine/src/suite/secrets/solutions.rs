//! The secrets that belong to no part: the reference, the generators, the examples and the settings.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::find::{matches, patterns, plain};
use super::visible_files;
use crate::suite::SETTINGS_FILE;
use crate::suite::read::SuiteReader;
use crate::suite::source::imported;
use model::{
    ContentDigest, Digests, Reference, SecretFiles, SecretKind, Suite, SuiteProgram, Tree,
    file_name, join, parent,
};

/// A file that only the staff should have, unless it is a copy of one that students are given.
struct StaffFile {
    /// Where it is in the suite.
    path: String,
    bytes: Bytes,
    /// What it belongs to.
    owner: &'static str,
}

/// Makes them secret. `beside` are the course's own starter files, which students get anyway.
pub fn add(secrets: &mut SecretFiles, reader: &SuiteReader, suite: &Suite, beside: &Tree) {
    let SuiteReader { settings, source, .. } = reader;
    let mut files = Vec::new();
    let mut add_program = |path: &str, program: &SuiteProgram, owner: &'static str| {
        for (name, bytes) in imported(program, Vec::new()).files() {
            if name == program.main {
                secrets.add(bytes, SecretKind::Program, format!("{owner} {name}"));
            }
            let path = join(parent(path), name);
            files.push(StaffFile { path, bytes: bytes.clone(), owner });
        }
    };
    let generators = settings.parts.iter().flat_map(|part| &part.generate);
    for path in generators.filter_map(|generator| generator.program.as_ref()) {
        if let Ok(program) = source.read_program(path) {
            add_program(path, &program, "the generator");
        }
    }
    let reference = settings.reference_path.as_deref().unwrap_or_default().trim_end_matches('/');
    // A folder that `examples.toml` does not list is as secret as one that it does.
    let examples = source.read_folder("submissions").unwrap_or_default();
    let mut folders = vec![("submissions", &examples, "the examples")];
    match &suite.reference {
        Some(Reference::File(program)) => add_program(reference, program, "the reference solution"),
        Some(Reference::Folder(tree)) => folders.push((reference, tree, "the reference solution")),
        None => {}
    }
    for (folder, tree, owner) in folders {
        for (path, bytes) in tree.files() {
            let path = join(folder, path);
            files.push(StaffFile { path, bytes: bytes.clone(), owner });
        }
    }
    let given = given_on_purpose(reader, suite, beside, &files);
    for StaffFile { path, bytes, owner } in files {
        let Some(digest) = ContentDigest::of(&bytes) else { continue };
        if !secrets.scaffolding.contains(&digest)
            && !given.contains(&(file_name(&path).to_owned(), digest))
        {
            let is_code = suite.build.is_source(&path);
            let kind = if is_code { SecretKind::Source } else { SecretKind::Data };
            secrets.add(&bytes, kind, format!("{path} of {owner}"));
        }
    }
    // These hold the seed and the hidden parts, and what was made of them.
    for pattern in [SETTINGS_FILE, "examples.toml", "generated/*"] {
        for (path, bytes) in source.read_matching(&[pattern]).unwrap_or_default().files() {
            secrets.add(bytes, SecretKind::Data, format!("the suite's {path}"));
        }
    }
}

/// The names and contents of the starter files. A solution holds copies of them, unchanged.
///
/// A file is not among them if only a wildcard gives it to students, from the solution itself.
fn given_on_purpose(
    reader: &SuiteReader,
    suite: &Suite,
    beside: &Tree,
    staff_files: &[StaffFile],
) -> BTreeSet<(String, ContentDigest)> {
    let staff_paths: BTreeSet<_> = staff_files.iter().map(|file| plain(&file.path)).collect();
    let (mut swept_in, mut meant) = (Digests::new(), Digests::new());
    let mut patterns = patterns(reader, |part| !part.hidden);
    patterns.push("starter/**".to_owned());
    for found in matches(reader, &patterns) {
        let is_swept_in = found.is_blind() && staff_paths.contains(&found.path);
        if is_swept_in { &mut swept_in } else { &mut meant }.insert(found.digest);
    }
    let starter = reader.source.read_folder("starter").unwrap_or_default();
    let mut given = BTreeSet::new();
    for (path, bytes) in starter.files().chain(beside.files()).chain(visible_files(suite)) {
        if let Some(digest) = ContentDigest::of(bytes)
            && (meant.contains(&digest) || !swept_in.contains(&digest))
        {
            given.insert((file_name(path).to_owned(), digest));
        }
    }
    given
}
