//! The names that files may have had before Canvas numbered them.
//!
//! Canvas calls a second upload of `sum.py` `sum-1.py`, and nothing tells that from a file that the
//! student called `sum-1.py`. Intake takes the likeliest names, and this lists the other readings.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use model::text::pattern;
use model::{
    BuildNotice, IntakeNotice, Language, Notice, RestoredName, Tree, is_header, is_makefile,
    is_write_up, outer_folder, stem,
};

/// A name, then one counter or UUID, then perhaps an extension.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(.+?)(?:-[0-9]{1,3}|-[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})(\.[^/]*)?$",
    )
});

/// The submission's files under other names than intake gave them.
pub struct RenamedFiles {
    pub files: Tree,
    pub notice: BuildNotice,
}

/// `name`, and then the same with one number fewer each time: `a-1-2.c`, `a-1.c`, `a.c`.
pub fn possible_names(name: &str) -> Vec<String> {
    let shorter =
        |name: &String| COUNTER.is_match(name).then(|| COUNTER.replace(name, "$1$2").into());
    std::iter::successors(Some(name.to_owned()), shorter).collect()
}

/// Whether a build reads the file, under any name that it may have had.
pub fn is_code(name: &str) -> bool {
    Language::of(name).is_some()
        || is_header(name)
        || possible_names(name).iter().any(|name| is_makefile(name))
}

/// The other readings that could change what the work does. Nearly always there are none.
///
/// `suite_text` gives the names, commands and code with which the suite can ask for a file.
pub fn other_readings(
    files: &Tree,
    notices: &[Notice],
    suite_text: impl Fn() -> Vec<u8>,
) -> Vec<RenamedFiles> {
    let mut in_doubt = Vec::new();
    let mut latest_only = files.clone();
    let mut latest = Vec::new();
    for notice in notices {
        match notice {
            Notice::Intake(IntakeNotice::RestoredNames(names)) => {
                let suite_text = suite_text();
                in_doubt.extend(names.iter().filter(|name| is_in_doubt(name, files, &suite_text)));
            }
            Notice::Intake(IntakeNotice::PossibleVersions { name, uploads }) => {
                if let Some(upload) = keep_latest(&mut latest_only, name, uploads) {
                    latest.push((upload.to_owned(), name.clone()));
                }
            }
            _ => {}
        }
    }
    let mut readings = vec![
        renamed(files, &in_doubt, |names| &names[..1]),
        renamed(files, &in_doubt, |names| &names[1..2]),
        // Some of the numbers may be Canvas's, and others the student's.
        renamed(files, &in_doubt, |names| names),
        RenamedFiles { files: latest_only, notice: BuildNotice::UsedOtherNames(latest) },
    ];
    readings.retain(|reading| reading.files != *files);
    readings
}

/// Puts the last of `uploads` in the place of them all, as `name`, and returns it.
fn keep_latest<'u>(files: &mut Tree, name: &str, uploads: &'u [String]) -> Option<&'u str> {
    let latest = uploads.last()?;
    if let Some(bytes) = files.get(latest).cloned() {
        for upload in uploads {
            files.remove(upload);
        }
        files.insert(name, bytes);
        return Some(latest);
    }
    // Intake has unpacked each archive into a folder of its name.
    let mut work = files.subtree(stem(latest));
    while let Some(outer) = outer_folder(&work) {
        work = work.subtree(outer);
    }
    if work.is_empty() {
        return None;
    }
    let folders: Vec<_> = uploads.iter().map(|upload| format!("{}/", stem(upload))).collect();
    let others = files.files().filter(|(path, _)| !folders.iter().any(|it| path.starts_with(it)));
    *files = others.map(|(path, bytes)| (path, bytes.clone())).collect();
    files.graft("", &work);
    Some(latest)
}

/// Whether something could ask for the file by its number, as `f"level-{n}.txt"` does.
fn is_in_doubt(name: &RestoredName, files: &Tree, suite_text: &[u8]) -> bool {
    let path = name.original.as_str();
    let code = files.files().filter(|(other, _)| *other != path && is_code(other));
    let texts: Vec<&[u8]> = code.map(|(_, bytes)| &bytes[..]).chain([suite_text]).collect();
    let start = format!("{}-", stem(path));
    let is_asked_by_number = texts.iter().any(|text| {
        memmem::find_iter(text, &start).any(|at| text.get(at + start.len()) != Some(&b'>'))
    });
    // A program can make up the whole name of a data file, or list its folder.
    let is_unnamed_data = !is_code(path)
        && !is_write_up(path)
        && texts.iter().all(|text| memmem::find(text, path.as_bytes()).is_none());
    files.get(path).is_some() && (is_asked_by_number || is_unnamed_data)
}

/// The reading in which each of `names` has those of its possible names that `select` keeps.
fn renamed(
    files: &Tree,
    names: &[&RestoredName],
    select: fn(&[String]) -> &[String],
) -> RenamedFiles {
    let mut changed = files.clone();
    let mut pairs = Vec::new();
    for RestoredName { downloaded, original } in names {
        let Some(bytes) = changed.remove(original) else { continue };
        for name in select(&possible_names(downloaded)) {
            if changed.get(name).is_none() {
                changed.insert(name, bytes.clone());
                pairs.push((original.clone(), name.clone()));
            }
        }
    }
    pairs.retain(|(from, to)| from != to);
    RenamedFiles { files: changed, notice: BuildNotice::UsedOtherNames(pairs) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_off_one_at_a_time() {
        assert_eq!(possible_names("a-1-2.tar.gz"), ["a-1-2.tar.gz", "a-1.tar.gz", "a.tar.gz"]);
        assert_eq!(possible_names("Makefile-3")[1], "Makefile");
        assert_eq!(possible_names("a-1-0a1b2c3d-0000-4000-8000-123456789012.c")[1], "a-1.c");
        assert_eq!(possible_names("notes-2026.txt").len(), 1);
    }

    #[test]
    fn the_usual_resubmission_has_one_reading() {
        let main = "#include \"list.h\"\nint main() { list->next = fopen(\"words.txt\", \"r\"); }";
        let paths = ["sum.c", "list.h", "words.txt", "README.md", "Makefile"];
        let files =
            Tree::from_iter(paths.map(|path| (path, if path == "sum.c" { main } else { "" })));
        let names = paths.map(|path| RestoredName {
            downloaded: path.replacen(stem(path), &format!("{}-1", stem(path)), 1),
            original: path.to_owned(),
        });
        let notices = [IntakeNotice::RestoredNames(names.into()).into()];
        assert!(other_readings(&files, &notices, || "sum".into()).is_empty());
        let readings = other_readings(&files, &notices, || "cc sum-1.c".into());
        assert!(readings[0].files.get("sum-1.c").is_some());
    }
}
