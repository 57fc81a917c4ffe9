//! Finds the course's driver: a protected file in which the program must start.
//!
//! The cases cannot choose here. A student's own `main` would win by printing the answers without
//! the function that the driver calls.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::direct::DirectPlan;
use super::entry::{is_named, is_test};
use super::sources::{code, is_native, is_preprocessed, mentions_main};
use model::text::{decode, has_word};
use model::{BuildSpec, Language, Tree, extension, file_name, is_header, stem};
use source::syntax::{self, Outline};

const USUAL_NAMES: [&str; 3] = ["driver", "grader", "runner"];

static READS_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(?:stdin|fileinput|scanf|getchar|cin|System\.in|input\(|argv|args\[)")
        .expect("the pattern is valid")
});

/// The drivers among the prepared `files`. A driver is only for work in its own language.
pub fn find(files: &Tree, spec: &BuildSpec, direct: &DirectPlan) -> Vec<String> {
    let mut drivers = Vec::new();
    let own: Vec<_> = files.paths().filter(|path| is_students(files, path, spec, direct)).collect();
    for path in files.paths() {
        let Some(original) = original_of(files, path, spec) else { continue };
        let can_start = match spec.added_language(path) {
            Some(_) => !spec.is_another_program(path),
            None => direct.allows(path) && mentions_main(files, path),
        };
        let kin: Vec<_> = own.iter().copied().filter(|own| can_join(path, own)).collect();
        if can_start && !kin.is_empty() && !is_test(original) && drives(files, path, &kin, spec) {
            drivers.push(path.to_owned());
        }
    }
    drivers
}

/// `files`, in which a student's C or C++ file with a self-test can be linked with a driver.
pub fn without_own_mains(files: &Tree, spec: &BuildSpec, direct: &DirectPlan) -> Tree {
    let mut linkable = files.clone();
    if !direct.drivers.iter().any(|driver| is_native(driver)) {
        return linkable;
    }
    for (number, path) in files.paths().enumerate() {
        if is_preprocessed(path) && is_students(files, path, spec, direct) {
            let code = code(files, path);
            let mut text = code.bytes.to_vec();
            for main in code.mains.iter().rev() {
                text.splice(main.clone(), format!("main_{number}_").bytes());
            }
            linkable.insert(path, text);
        }
    }
    linkable
}

/// Whether a protected file that can start a program is more than a helper with a self-test.
fn drives(files: &Tree, path: &str, own: &[&str], spec: &BuildSpec) -> bool {
    if is_named(path, "main") {
        return true;
    }
    if own.iter().any(|own| imports(files, own, path)) {
        return false;
    }
    let has_own_program = own.iter().any(|own| {
        (is_named(own, "main") || is_named(own, &spec.program)) && mentions_main(files, own)
    });
    let signs = [
        is_named(path, &spec.program) || USUAL_NAMES.iter().any(|name| is_named(path, name)),
        own.iter().any(|own| imports(files, path, own) || links_to(files, path, own)),
        !has_own_program && files.get(path).is_some_and(|text| READS_INPUT.is_match(text)),
    ];
    signs.into_iter().filter(|&sign| sign).count() >= 2
}

/// The suite's path for a protected or included file.
fn original_of<'s>(files: &Tree, path: &str, spec: &'s BuildSpec) -> Option<&'s str> {
    let mut originals = spec.protected.files().chain(spec.included.files());
    let found = originals.find(|(original, bytes)| {
        file_name(original).eq_ignore_ascii_case(file_name(path)) && files.get(path) == Some(bytes)
    });
    found.map(|(original, _)| original)
}

fn is_students(files: &Tree, path: &str, spec: &BuildSpec, direct: &DirectPlan) -> bool {
    (spec.is_source(path) || is_header(path))
        && !spec.is_another_program(path)
        && original_of(files, path, spec).is_none()
        && !direct.is_starter(files, path)
}

fn can_join(driver: &str, path: &str) -> bool {
    extension(driver) == extension(path) || (is_native(driver) && is_preprocessed(path))
}

/// Whether the file `user` imports, includes or names the file `used`.
fn imports(files: &Tree, user: &str, used: &str) -> bool {
    let code = code(files, user);
    let mut names = code.imports.iter().map(|import| &import.name);
    match Language::of(user) {
        Some(Language::Python) => names.any(|name| name.split('.').any(|it| it == stem(used))),
        _ if is_native(user) => names.any(|name| file_name(name) == file_name(used)),
        _ => has_word(&code.bare, stem(used)),
    }
}

/// Whether the C or C++ file `user` calls a function that only `used` defines.
fn links_to(files: &Tree, user: &str, used: &str) -> bool {
    if !is_native(user) {
        return false;
    }
    let [user, used] = [user, used].map(|path| outline(files, path));
    let defines = |file: &Outline, name: &str| file.functions.iter().any(|it| it.name == name);
    user.calls.iter().any(|call| defines(&used, &call.name) && !defines(&user, &call.name))
}

fn outline(files: &Tree, path: &str) -> Outline {
    let language = Language::of(path).unwrap_or(Language::Cpp);
    files.get(path).and_then(|text| syntax::outline(language, &decode(text))).unwrap_or_default()
}
