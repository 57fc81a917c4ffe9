//! Removes the `-1` that Canvas adds to a file name that a student has used before.
//!
//! The number may also be the student's own. So no file is dropped here, and the notices let the
//! grader try the other names.

use std::collections::BTreeMap;

use engine::build::numbered::{is_code, possible_names};
use engine::intake::{Piece, is_archive};
use model::text::{decode, has_word};
use model::{BuildSpec, IntakeNotice, RestoredName, Tree, stem};
use source::imports::imported_files;

/// Gives each file the name that it most likely had. `pieces` go from the earliest to the latest.
pub fn restore_names(files: &mut Tree, pieces: &[Piece], build: &BuildSpec) -> Vec<IntakeNotice> {
    let downloaded = files.clone();
    let mut families: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for piece in pieces.iter().filter(|piece| downloaded.get(&piece.path).is_some()) {
        let plain = possible_names(&piece.path).pop().unwrap_or_default();
        let family = families.entry(plain).or_default();
        family.retain(|other| *other != piece.path);
        family.push(piece.path.clone());
    }
    let mut renamed = Vec::new();
    let mut notices = Vec::new();
    for (plain, family) in families {
        let mut uploads = Vec::new();
        for name in &family {
            let original = likeliest_name(name, &family, &downloaded, build);
            if files.get(&original).is_none()
                && let Some(bytes) = files.remove(name)
            {
                files.insert(&original, bytes);
                renamed.push(RestoredName { downloaded: name.clone(), original });
            } else if *name == plain || !is_asked_for(name, name, &downloaded, build) {
                uploads.push(name.clone());
            }
        }
        // map-1.txt and map-2.txt are two files, unless something opens map.txt.
        let is_work = is_code(&plain) || is_archive(&plain, &[]);
        if uploads.len() > 1 && (is_work || is_asked_for(&plain, "", &downloaded, build)) {
            notices.push(IntakeNotice::PossibleVersions { name: plain, uploads });
        }
    }
    if !renamed.is_empty() {
        notices.insert(0, IntakeNotice::RestoredNames(renamed));
    }
    notices
}

/// The longest name that something asks for, or else the shortest that no other file could have.
fn likeliest_name(name: &str, family: &[String], files: &Tree, build: &BuildSpec) -> String {
    let others = family.iter().filter(|other| *other != name);
    let taken: Vec<_> = others.flat_map(|other| possible_names(other)).collect();
    // As random.py, a file that imports `random` would import itself.
    let imported = imported_files(name, files.get(name).map_or(&[][..], |bytes| bytes));
    let mut likeliest = name.to_owned();
    for shorter in possible_names(name).into_iter().skip(1) {
        if is_asked_for(&likeliest, name, files, build)
            || taken.contains(&shorter)
            || imported.contains(&shorter)
        {
            break;
        }
        likeliest = shorter;
    }
    likeliest
}

/// Whether the suite, or a file other than `own`, names this file or its object file.
fn is_asked_for(name: &str, own: &str, files: &Tree, build: &BuildSpec) -> bool {
    let is_suites = stem(name).eq_ignore_ascii_case(&build.program)
        || build.is_another_program(name)
        || build.harness.as_ref().is_some_and(|harness| harness.file.eq_ignore_ascii_case(name))
        || [&build.provided, &build.protected].iter().any(|given| given.find(name).is_some());
    let words = [name.to_owned(), format!("{}.o", stem(name))];
    let mut code = files.files().filter(|(path, _)| *path != own && is_code(path));
    is_suites || code.any(|(_, text)| words.iter().any(|word| has_word(&decode(text), word)))
}
