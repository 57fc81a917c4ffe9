//! Compiled files, editors' copies and old reports, which give away the file that they were made from.

use super::find::{matches, patterns};
use super::visible_files;
use crate::suite::read::SuiteReader;
use model::text::{decode, has_word};
use model::{
    ContentDigest, SecretFiles, SecretKind, Suite, extension, file_name, is_compiled_program, stem,
};

/// Whether a build could use the file in place of its source.
pub fn is_compiled(path: &str) -> bool {
    matches!(extension(path).as_str(), "pyc" | "class" | "o" | "gch")
}

/// Whether a compiler or an editor made the file from another.
pub fn is_leftover(path: &str) -> bool {
    is_compiled(path)
        || path.ends_with(['~', '#'])
        || matches!(extension(path).as_str(), "bak" | "orig" | "swp")
}

/// Whether `leftover` is named after `original`, as `Test$1.class` and `test.py~` are.
pub fn stems_from(leftover: &str, original: &str) -> bool {
    let [one, other] = [leftover, original]
        .map(|path| file_name(path).split(['.', '$', '~', '#']).find(|piece| !piece.is_empty()));
    is_leftover(leftover) && !is_leftover(original) && one == other
}

/// Whether a run of tests left the file.
fn is_report(path: &str, bytes: &[u8]) -> bool {
    path.contains(".pytest_cache/")
        || (extension(path) == "xml" && decode(bytes).contains("<testsuite"))
}

/// A program or a report can have any name, but it names its sources inside.
fn is_made_from(path: &str, bytes: &[u8], original: &str) -> bool {
    if is_compiled_program(bytes) {
        let symbol = format!("\0{}\0", file_name(original));
        file_name(path) == stem(original)
            || memchr::memmem::find(bytes, symbol.as_bytes()).is_some()
    } else {
        is_report(path, bytes) && has_word(&decode(bytes), stem(original))
    }
}

/// Makes secret what is left over from a secret, unless a visible part's settings name it.
pub fn add(secrets: &mut SecretFiles, reader: &SuiteReader, suite: &Suite) {
    let mut leftovers = visible_files(suite);
    leftovers.retain(|(path, bytes)| {
        is_leftover(path) || is_compiled_program(bytes) || is_report(path, bytes)
    });
    if leftovers.is_empty() {
        return;
    }
    let mut named = matches(reader, &patterns(reader, |part| !part.hidden));
    named.retain(|found| !found.is_blind());
    let paths = reader.source.matching("**").unwrap_or_default();
    for (path, bytes) in leftovers {
        let mut originals = paths.iter().filter(|original| {
            stems_from(path, original)
                || (suite.build.is_source(original) && is_made_from(path, bytes, original))
        });
        let secret = originals.find_map(|it| secrets.unlisted(&reader.source.read(it).ok()?));
        let digest = ContentDigest::of(bytes);
        if let Some(secret) = secret
            && named.iter().all(|found| Some(&found.digest) != digest.as_ref())
        {
            let description = format!("made from {}", secrets.files[&secret].description);
            secrets.add(bytes, SecretKind::Data, description);
        }
    }
}
