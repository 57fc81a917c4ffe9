//! Finds which of a submission's files has each function. Their names do not matter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::CallsPlan;
use crate::build::direct::DirectPlan;
use crate::build::entry::{Unlikeness, is_test};
use crate::build::plan::{Method, Way};
use crate::build::sources::{code, includes};
use model::text::has_word;
use model::{BuildSpec, Language, Signatures, Tree, file_name, is_header, stem};
use source::definitions::{Definition, definitions};

/// One of the student's files, with what it defines.
pub struct SourceFile<'a> {
    pub path: &'a str,
    pub definitions: Vec<Definition>,
}

impl SourceFile<'_> {
    fn defines(&self, name: &str) -> bool {
        let is_java = Language::of(self.path) == Some(Language::Java);
        self.definitions.iter().filter(|it| !it.is_local).any(|it| {
            let is_at_top = it.class.is_empty() || is_java || has_word(&it.header, "static");
            (it.name == name && is_at_top) || it.class == name
        })
    }

    /// The names that two files of one program cannot both define.
    fn exported(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_java = Language::of(self.path) == Some(Language::Java);
        let own = self.definitions.iter().filter(move |it| match is_java {
            true => !it.is_function,
            false => it.is_function && it.name != "main" && !has_word(&it.header, "static"),
        });
        own.map(|it| (it.class.as_str(), it.name.as_str()))
    }
}

/// The files in the suite's language, the likeliest first.
pub fn source_files<'a>(files: &'a Tree, signatures: &Signatures) -> Vec<SourceFile<'a>> {
    let mut own: Vec<_> = files.files().collect();
    own.retain(|(path, _)| signatures.language.has_file(path));
    own.sort_by_key(|(path, _)| (is_header(path), Unlikeness::of(path, &signatures.file, &[])));
    own.into_iter()
        .map(|(path, text)| SourceFile { path, definitions: definitions(path, text) })
        .collect()
}

/// One way for each file that has its own version of something. The suite's cases choose.
pub(in crate::build) fn ways(
    files: &Tree,
    spec: &BuildSpec,
    signatures: &Arc<Signatures>,
) -> Vec<Way> {
    let own = source_files(files, signatures);
    let (direct, included) = (DirectPlan::new(spec), includes(files));
    let mut definers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in signatures.top_level_names() {
        let mut paths = Vec::from_iter(own.iter().filter(|it| it.defines(name)).map(|it| it.path));
        for path in &mut paths {
            *path = header_that_includes(&included, path).unwrap_or(path);
        }
        paths.dedup();
        let all = paths.clone();
        // A class's header is reached through the file that has its methods.
        prefer(&mut paths, |path| {
            !included
                .iter()
                .any(|(from, it, _)| all.contains(from) && file_name(it) == file_name(path))
        });
        prefer(&mut paths, |path| !direct.is_starter(files, path));
        definers.insert(name, paths);
    }
    let mut mains = Vec::from_iter(own.iter().map(|it| it.path));
    prefer(&mut mains, |path| definers.values().any(|paths| paths.contains(&path)));
    prefer(&mut mains, |path| !direct.is_starter(files, path));
    // A way is named for a file that has a rival.
    prefer(&mut mains, |path| definers.values().any(|it| it.len() > 1 && it.contains(&path)));
    let mut readings = Vec::new();
    let mut seen = BTreeSet::new();
    for main in mains.iter().copied().map(Some).chain(mains.is_empty().then_some(None)) {
        let found = Vec::from_iter(definers.iter().map(|(&name, paths)| {
            (name, main.filter(|main| paths.contains(main)).or(paths.first().copied()))
        }));
        if seen.insert(found.clone()) {
            let file = main.unwrap_or_default();
            let homes =
                found.into_iter().map(|(name, it)| (name.into(), it.unwrap_or(file).into()));
            readings.push((main, BTreeMap::from_iter(homes)));
        }
    }
    let mut ways = Vec::new();
    for top_level in top_levels(files, &own) {
        for (main, homes) in readings.clone() {
            let (signatures, file) = (signatures.clone(), main.unwrap_or_default());
            let plan = CallsPlan { signatures, main: main.map(String::from), homes, top_level };
            ways.push(Way::new(file, Method::Calls(plan)));
        }
    }
    ways
}

/// The driver only guesses which code at the top of a Python file is set-up. So work that fails a
/// case is also tried as Python itself would import it, and as it would run it.
fn top_levels(files: &Tree, own: &[SourceFile]) -> Vec<&'static str> {
    let python = own.iter().filter(|it| Language::of(it.path) == Some(Language::Python));
    let texts = Vec::from_iter(python.map(|it| code(files, it.path)));
    let has_code = texts.iter().flat_map(|it| it.bare.lines()).any(|line| {
        let first = line.split([' ', '\t']).next().unwrap_or_default();
        first.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && !["def", "async", "class", "import", "from"].contains(&first)
    });
    let has_guard = texts.iter().any(|it| has_word(&it.bare, "__name__"));
    let all = [Some("needed"), has_code.then_some("import"), has_guard.then_some("script")];
    all.into_iter().flatten().collect()
}

/// A template's header often ends by including its `.cpp` file, which cannot stand alone.
fn header_that_includes<'a>(included: &[(&'a str, String, bool)], path: &str) -> Option<&'a str> {
    let mut headers = included.iter().filter(|(from, ..)| is_header(from) && !is_header(path));
    headers.find(|(_, name, _)| file_name(name) == file_name(path)).map(|(from, ..)| *from)
}

/// Keeps only the paths that are preferred, if there are any.
fn prefer<'a>(paths: &mut Vec<&'a str>, is_preferred: impl Fn(&'a str) -> bool) {
    if paths.iter().any(|path| is_preferred(path)) {
        paths.retain(|path| is_preferred(path));
    }
}

/// The files to compile: the homes, and those with what they use. An old copy is left out.
pub fn with_companions<'a>(files: &'a Tree, plan: &CallsPlan) -> Vec<SourceFile<'a>> {
    let is_home = |file: &SourceFile| plan.homes.values().any(|home| home == file.path);
    let (mut chosen, mut others): (Vec<_>, Vec<_>) =
        source_files(files, &plan.signatures).into_iter().partition(is_home);
    let included = includes(files);
    others.retain(|file| !is_test(file.path) && !is_header(file.path));
    loop {
        let mut seen = Vec::from_iter(chosen.iter().map(|file| file.path));
        for _ in 0..included.len().min(8) {
            let wanted = included.iter().filter(|(from, ..)| seen.contains(from));
            let more =
                Vec::from_iter(wanted.filter_map(|(_, name, _)| files.find(file_name(name))));
            seen.extend(BTreeSet::from_iter(more.into_iter().filter(|path| !seen.contains(path))));
        }
        let text = Vec::from_iter(seen.iter().map(|path| code(files, path)));
        let defined: BTreeSet<_> = chosen.iter().flat_map(SourceFile::exported).collect();
        let is_needed = |file: &SourceFile| {
            let is_used = |(class, name): (&str, &str)| {
                text.iter()
                    .any(|it| has_word(&it.bare, if class.is_empty() { name } else { class }))
            };
            let has_its_header = seen.iter().any(|it| is_header(it) && stem(it) == stem(file.path));
            !seen.contains(&file.path)
                && file.exported().all(|name| !defined.contains(&name))
                && (has_its_header || file.exported().any(is_used))
        };
        let Some(place) = others.iter().position(is_needed) else { return chosen };
        chosen.push(others.remove(place));
    }
}

/// The functions of `file` that an earlier file of the program defines too.
pub fn repeated<'a>(file: &'a SourceFile, earlier: &[SourceFile]) -> BTreeSet<&'a str> {
    let defined: BTreeSet<_> = earlier.iter().flat_map(SourceFile::exported).collect();
    let own = file.exported().filter(|name| name.0.is_empty() && defined.contains(name));
    own.map(|(_, name)| name).collect()
}
