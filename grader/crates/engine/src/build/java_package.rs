//! Takes a student's Java class out of the package that an IDE put it in.

use std::sync::LazyLock;

use regex::{Regex, escape};

use model::text::decode;
use model::{Harness, Language, Tree, stem};

/// A `package` line, after any comments. The group is the name.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*package\s+([\w.]+)\s*;")
        .expect("the pattern is valid")
});

/// Removes the package of the harness's file from every file, unless the harness expects it.
/// Returns its name. Line numbers stay as they are.
pub fn remove_unexpected(own_files: &mut Tree, harness: &Harness) -> Option<String> {
    if Language::of(&harness.file) != Some(Language::Java) {
        return None;
    }
    let package = package_of(&decode(own_files.get(&harness.file)?))?;
    if expects(harness, &package) {
        return None;
    }
    let name = escape(&package);
    let pattern = format!(r"\bpackage[ \t]+{name}[ \t]*;|\bimport[ \t]+{name}\.(\w+|\*)[ \t]*;");
    let mention = Regex::new(&pattern).ok()?;
    for (path, bytes) in own_files.clone().files() {
        if Language::of(path) == Some(Language::Java) {
            own_files.insert(path, mention.replace_all(&decode(bytes), "").into_owned());
        }
    }
    Some(package)
}

fn package_of(source: &str) -> Option<String> {
    Some(PACKAGE.captures(source)?[1].to_owned())
}

/// Whether the harness or the course's files are in the package, or look for the class there.
fn expects(harness: &Harness, package: &str) -> bool {
    let full_name = format!("{package}.{}", stem(&harness.file));
    let whole_package = format!("import {package}.*");
    for (_, bytes) in harness.files.files().chain(harness.supplied.files()) {
        let text = decode(bytes);
        let is_in_package = package_of(&text).as_deref() == Some(package);
        if is_in_package || text.contains(&full_name) || text.contains(&whole_package) {
            return true;
        }
    }
    harness.run.contains(&full_name)
}
