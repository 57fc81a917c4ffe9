//! Removes the `-1` that Canvas adds to a file name that a student has used before.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use crate::intake::{Piece, RestoredNames, is_archive};
use crate::model::{
    IntakeNotice, Language, RestoredName, Tree, is_header, is_makefile, is_write_up, stem,
};
use crate::syntax;
use crate::text::decode;

/// A name, then counters or UUIDs, then perhaps an extension.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(.+?)(?:-[0-9]{1,3}|-[[:xdigit:]]{8}-[[:xdigit:]-]{27})+(\.[^/]*)?$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Gives each file its original name. Of several versions of a file, it keeps the latest.
pub fn restore_names(files: &mut Tree, pieces: &[Piece]) -> RestoredNames {
    let downloaded = files.clone();
    let mut restored = RestoredNames::default();
    let mut renamed = Vec::new();
    for (original, versions) in versions_by_original_name(&downloaded, pieces) {
        let Some((&latest, earlier)) = versions.split_last() else { continue };
        let bytes = downloaded.get(latest).cloned().unwrap_or_default();
        if !earlier.is_empty() {
            // map-10.txt and map-20.txt are two files, and not two versions of one.
            if !may_have_versions(&original, &bytes) || are_parts(&downloaded, &versions) {
                continue;
            }
            restored.dropped.push(IntakeNotice::SeveralVersions {
                used: latest.to_owned(),
                ignored: earlier.iter().map(|&name| name.to_owned()).collect(),
            });
        }
        for name in &versions {
            files.remove(name);
        }
        if latest != original {
            renamed
                .push(RestoredName { downloaded: latest.to_owned(), original: original.clone() });
        }
        files.insert(original, bytes);
    }
    if !renamed.is_empty() {
        restored.renamed = Some(IntakeNotice::RestoredNames(renamed));
    }
    restored
}

/// The downloaded names that each original name has, from the earliest to the latest.
fn versions_by_original_name<'a>(
    files: &Tree,
    pieces: &'a [Piece],
) -> BTreeMap<String, Vec<&'a str>> {
    let mut versions: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for piece in pieces {
        let name = piece.path.as_str();
        if files.get(name).is_none() {
            continue;
        }
        let names = versions.entry(original_name(files, name)).or_default();
        names.retain(|&other| other != name);
        names.push(name);
    }
    versions
}

fn original_name(files: &Tree, name: &str) -> String {
    // A name that the student's own code uses is the name that the student gave.
    if is_mentioned_in_code(files, name) {
        return name.to_owned();
    }
    COUNTER.replace(name, "$1$2").into_owned()
}

/// Whether a Makefile or another source file names the file, or its object file.
fn is_mentioned_in_code(files: &Tree, name: &str) -> bool {
    let object_file = format!("{}.o", stem(name));
    for (path, text) in files.files() {
        let is_code = is_makefile(path) || Language::of(path).is_some();
        if is_code && path != name && (contains(text, name) || contains(text, &object_file)) {
            return true;
        }
    }
    false
}

fn contains(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

/// `part-1.c` and `part-2.c` are parts of one program if they can be built together: each defines
/// functions, and no two define the same one. Versions of a file share at least one.
fn are_parts(files: &Tree, names: &[&str]) -> bool {
    let mut defined = BTreeSet::new();
    for name in names {
        let text = decode(files.get(name).map_or(&[][..], |bytes| bytes));
        let outline = Language::of(name).and_then(|language| syntax::outline(language, &text));
        let own: BTreeSet<_> =
            outline.into_iter().flat_map(|it| it.functions).map(|it| it.name).collect();
        if own.is_empty() || !own.is_disjoint(&defined) {
            return false;
        }
        defined.extend(own);
    }
    true
}

/// Whether it is a kind of file that students upload again, and not data with numbered names.
fn may_have_versions(name: &str, bytes: &[u8]) -> bool {
    Language::of(name).is_some()
        || is_header(name)
        || is_makefile(name)
        || is_write_up(name)
        || is_archive(name, bytes)
}
