//! Fetches one attempt's files, under the names that the student gave them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::platform::canvas::api::{Api, Attachment, CanvasSubmission};
use crate::platform::canvas::pulled::FETCHED;
use engine::files::{write_derived, write_whole};
use engine::intake::safe_path;
use model::text::{pattern, quote};

/// What a Canvas that stores its own files puts before a name: the time, and a random number.
static STORED_PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern("^[0-9]{9,}_[0-9]+__"));
/// What makes a shown name unique: a UUID, or a number.
static SHOWN_SUFFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern("-(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]+)"));

/// Whether there is anything to write for the attempt.
pub fn has_files(attempt: &CanvasSubmission) -> bool {
    attempt.attachments.iter().flatten().next().is_some() || typed(attempt).is_some()
}

/// A name for what the student typed in place of files, and its text.
fn typed(attempt: &CanvasSubmission) -> Option<(&'static str, &str)> {
    let kinds = [("text.html", &attempt.body), ("link.txt", &attempt.url)].into_iter();
    kinds.filter_map(|(path, text)| Some((path, text.as_deref()?))).find(|it| !it.1.is_empty())
}

/// Makes the folder `name` hold just this attempt's files. Returns how many had to be fetched.
pub fn write_attempt(
    api: &Api,
    out: &Path,
    name: &str,
    attempt: &CanvasSubmission,
) -> Result<usize> {
    let mut files = BTreeMap::new();
    let mut fetched = 0;
    for file in attempt.attachments.iter().flatten() {
        let kept = out.join(FETCHED).join(file.id.to_string());
        let mut path = true_name(file);
        if !kept.exists() {
            let bytes =
                api.download(file).with_context(|| format!("cannot fetch {}", quote(&path)))?;
            write_whole(&kept, bytes)?;
            fetched += 1;
        }
        if files.contains_key(&path) {
            path = format!("{}-{path}", file.id);
        }
        files.insert(path, fs::read(kept)?);
    }
    if files.is_empty() {
        files.extend(typed(attempt).map(|(path, text)| (path.to_owned(), text.into())));
    }
    let folder = out.join(name);
    fs::create_dir_all(&folder)?;
    for old in fs::read_dir(&folder)? {
        let old = old?;
        if !files.contains_key(&*old.file_name().to_string_lossy()) {
            fs::remove_file(old.path()).or_else(|_| fs::remove_dir_all(old.path()))?;
        }
    }
    files.into_iter().try_for_each(|(path, bytes)| write_derived(&folder.join(path), bytes))?;
    Ok(fetched)
}

/// The name that the student gave the file.
///
/// Canvas adds `-1` to the `display_name` of a name that was used before. The stored name never has
/// that, but it may start with a time, and its punctuation may be changed.
fn true_name(file: &Attachment) -> String {
    let shown = file.display_name.as_deref().unwrap_or_default();
    let stored = file.filename.as_deref().unwrap_or_default().replace('+', " ");
    let stored = percent_decode_str(&stored).decode_utf8_lossy();
    let stored = STORED_PREFIX.replace(&stored, "");
    let letters = |name: &str| name.replace(|it: char| !it.is_alphanumeric(), "");
    let suffixes = SHOWN_SUFFIX.find_iter(shown);
    let mut shorter = suffixes.map(|it| format!("{}{}", &shown[..it.start()], &shown[it.end()..]));
    let name = shorter.find(|name| letters(name) == letters(&stored));
    let name = name.as_deref().unwrap_or(if shown.is_empty() { &stored } else { shown });
    // A name from the server is one name, and never a path.
    let name = safe_path(&name.replace(['/', '\\', '\0'], "_")).unwrap_or_default();
    if name.is_empty() { format!("file-{}", file.id) } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_canvas_added_is_taken_from_a_name() {
        for (shown, stored, given) in [
            ("sum-1.py", "sum.py", "sum.py"),
            ("sum-1.py", "1773100000_417__sum.py", "sum.py"),
            ("task-1.py", "1773100000_417__task-1.py", "task-1.py"),
            ("task-1-2.py", "task-1.py", "task-1.py"),
            ("a.tar-1.gz", "a.tar.gz", "a.tar.gz"),
            ("my c++-3.cpp", "my+c%2B%2B.cpp", "my c++.cpp"),
            ("my sum-1.c", "1773100000_4__my_sum.c", "my sum.c"),
            ("a-12345678-0a1b-4c2d-8e3f-0123456789ab.c", "a.c", "a.c"),
            ("list-test.h", "list.c", "list-test.h"),
            ("1_2__a-1.c", "1_2__a.c", "1_2__a.c"),
            ("", "1773100000_417__sum.py", "sum.py"),
        ] {
            let [display_name, filename] = [shown, stored].map(|it| Some(it.to_owned()));
            let file = Attachment { id: 1, display_name, filename, url: None, size: None };
            assert_eq!(true_name(&file), given, "{shown}");
        }
    }
}
