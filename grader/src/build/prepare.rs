//! Makes a hand-in buildable here: starter files, letter case and line ends.

use std::collections::BTreeSet;

use super::sources;
use crate::model::{
    BuildSpec, Language, Tree, extension, file_name, is_header, is_makefile, join, parent, stem,
};
use crate::text::{decode, list, same_words};

pub struct Prepared {
    pub files: Tree,
    pub notes: Vec<String>,
    /// The protected files that the student had changed.
    pub replaced: Vec<String>,
}

pub fn prepare(hand_in: &Tree, settings: &BuildSpec) -> Prepared {
    let mut prepared = Prepared { files: hand_in.clone(), notes: Vec::new(), replaced: Vec::new() };
    prepared.mend_line_ends();
    prepared.add_starter(settings);
    prepared.mend_letter_case();
    prepared
}

impl Prepared {
    /// Compilers take CRLF and a BOM, but the kernel and the shell do not.
    fn mend_line_ends(&mut self) {
        for (path, bytes) in self.files.clone().files() {
            let is_script = bytes.starts_with(b"#!") || Language::of(path) == Some(Language::Shell);
            let is_code = Language::of(path).is_some() || is_header(path);
            // Text with null bytes is UTF-16, which compilers do not take either.
            if is_script || is_makefile(path) || (is_code && bytes.contains(&0)) {
                self.files.insert(path, decode(bytes).replace("\r\n", "\n"));
            }
        }
    }

    fn add_starter(&mut self, settings: &BuildSpec) {
        let own = self.files.clone();
        let main = sources::main_file(&own, &settings.program, &settings.other_programs);
        let home = main.map_or("", parent);
        for (path, bytes) in settings.provided.files() {
            let has_own = own.find(file_name(path)).is_some()
                || (is_makefile(path) && own.paths().any(is_makefile));
            // The starter's Makefile builds the starter's language, and would only fail.
            let is_foreign = is_makefile(path)
                && main.is_some_and(|main| {
                    !settings.provided.paths().any(|p| Language::of(p) == Language::of(main))
                        && settings.provided.paths().any(|p| Language::of(p).is_some())
                });
            if !has_own && !is_foreign {
                self.files.insert(join(home, path), bytes.clone());
            }
        }
        for (path, bytes) in settings.protected.files() {
            let is_copy = |found: &str| file_name(found).eq_ignore_ascii_case(file_name(path));
            for (copy, theirs) in own.files().filter(|(found, _)| is_copy(found)) {
                if !same_words(theirs, bytes) {
                    self.replaced.push(copy.to_owned());
                }
                self.files.insert(copy, bytes.clone());
            }
            if !own.paths().any(is_copy) {
                self.files.insert(join(home, path), bytes.clone());
            }
        }
        if !self.replaced.is_empty() {
            let files = list(&self.replaced, 5);
            self.notes.push(format!("the instructor's copy replaced the changed {files}"));
        }
    }

    /// On Windows and macOS, `graph.h` answers to `Graph.h`.
    fn mend_letter_case(&mut self) {
        let before = self.files.clone();
        let mut wanted = sources::included(&before);
        for (_, makefile) in before.files().filter(|(path, _)| is_makefile(path)) {
            let text = decode(makefile);
            let words = text.split(|c: char| !c.is_alphanumeric() && !"._-+".contains(c));
            wanted.extend(words.filter(|word| word.contains('.')).map(String::from));
        }
        let mut mended = Vec::new();
        for (path, bytes) in before.files() {
            let is_header = is_header(path);
            if !is_header && Language::of(path).is_none() {
                continue;
            }
            let names = spellings(path, &wanted);
            let is_wanted_as_it_is = names.contains(file_name(path));
            for name in names.iter().filter(|_| is_header || !is_wanted_as_it_is) {
                let other = join(parent(path), name);
                if before.get(&other).is_some() {
                    continue;
                }
                self.files.insert(other, bytes.clone());
                mended.push(format!("{path} as {name}"));
                // A second copy of a source file would be linked twice.
                if !is_header {
                    self.files.remove(path);
                    break;
                }
            }
        }
        if !mended.is_empty() {
            self.notes.push(format!("letter case matters here, so read {}", list(mended, 5)));
        }
    }
}

/// The names under which the build looks for this file.
fn spellings(path: &str, wanted: &BTreeSet<String>) -> BTreeSet<String> {
    let (own_stem, own_extension) = (stem(path), extension(path));
    let is_source = !is_header(path);
    let spell = |name: &String| match extension(name) {
        _ if !stem(name).eq_ignore_ascii_case(own_stem) => None,
        other if other == own_extension => Some(name.clone()),
        other if other == "o" && is_source => Some(format!("{}.{own_extension}", stem(name))),
        _ => None,
    };
    let mut names: BTreeSet<_> = wanted.iter().filter_map(spell).collect();
    if names.is_empty() {
        // To GCC, a capital `.C` is C++.
        let extension = if path.ends_with(".C") { "cpp" } else { &own_extension };
        names.insert(format!("{own_stem}.{extension}"));
    }
    names
}
