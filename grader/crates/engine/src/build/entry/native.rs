//! Entry points in C and C++, from the symbols in each file's object code.

use std::collections::BTreeSet;

use super::{Effort, Entry, Recipe, by_text};
use crate::build::session::Session;
use crate::build::sources::{self, mentions_main};
use model::{Failure, Language, Pending, file_name, parent};

/// Each file costs a compilation, so a person decides about a larger submission.
const MOST_SOURCES: usize = 200;
const OBJECT: &str = ".entry-point.o";

/// One compiled source file.
#[derive(Default)]
struct Object<'a> {
    path: &'a str,
    /// The symbols that no other file may define too.
    defined: BTreeSet<String>,
    /// Inline functions, templates and tentative definitions, which several files may have.
    weak: BTreeSet<String>,
    needed: BTreeSet<String>,
}

/// The files among `paths` that define `main`. `paths` are in order, the likeliest first.
pub fn find(session: &mut Session, paths: &[&str], effort: Effort) -> Result<Vec<Entry>, Pending> {
    let files = &session.plan.files;
    if effort == Effort::Quick && paths.iter().all(|path| mentions_main(files, path)) {
        return Ok(by_text(files, paths));
    }
    if paths.len() > MOST_SOURCES {
        return Err(Pending::manual(format!(
            "it has more than {MOST_SOURCES} C and C++ files, and no Makefile that builds them"
        )));
    }
    let included = sources::included(files);
    let mut objects = Vec::new();
    let mut entries = Vec::new();
    let mut broken_companion = None;
    for &path in paths {
        match inspect(session, path)? {
            Ok(object) => objects.push(object),
            Err(_) if mentions_main(files, path) => entries.extend(by_text(files, &[path])),
            // A file that another one includes need not compile by itself.
            Err(_) if included.contains(file_name(path)) => {}
            Err(failure) => drop(broken_companion.get_or_insert(failure)),
        }
    }
    for main in objects.iter().filter(|object| object.defined.contains("main")) {
        let source_sets = source_sets(main, &objects);
        let broken_companion = broken_companion.clone();
        entries.push(Entry::new(main.path, Recipe::Compile { source_sets, broken_companion }));
    }
    Ok(entries)
}

/// Compiles one file, and reads its symbols. Its output stays out of the build's log.
fn inspect<'a>(session: &Session, path: &'a str) -> Result<Result<Object<'a>, Failure>, Pending> {
    let (files, plan) = (&session.plan.files, &session.plan.direct);
    let flags = ["-c", "-O0", "-g0", "-w", "-fno-lto"].map(String::from);
    let lines = plan.lines(Language::of(path).expect("it is a source file")).all();
    let commands = lines
        .map(|line| [&plan.fill(line, OBJECT, &[path.to_owned()], files)[..], &flags].concat());
    Ok(match session.apart().run_any(files, commands)? {
        Ok((_, folder)) => {
            Ok(Object::parse(path, &session.output(&folder, &["nm", "-P", "-g", OBJECT])?))
        }
        Err(error) => Err(error.failure),
    })
}

impl<'a> Object<'a> {
    /// Reads the table that `nm -P` prints: a name and a type on each line.
    fn parse(path: &'a str, table: &str) -> Object<'a> {
        let mut object = Object { path, ..Object::default() };
        for line in table.lines() {
            let mut words = line.split(' ');
            let (Some(name), Some(kind)) = (words.next(), words.next()) else { continue };
            // macOS puts an underscore before every name.
            let name = if cfg!(target_os = "macos") { &name[1..] } else { name };
            match kind {
                "U" => object.needed.insert(name.to_owned()),
                "w" | "v" => false,
                "W" | "V" | "C" | "u" => object.weak.insert(name.to_owned()),
                _ => object.defined.insert(name.to_owned()),
            };
        }
        object
    }

    fn provides(&self, symbol: &str) -> bool {
        self.defined.contains(symbol) || self.weak.contains(symbol)
    }
}

/// The sets of files to try with `main`: all that fit with it, and then only those that it calls.
///
/// The larger set comes first because a file can take effect without being called, as a
/// constructor of a global does.
fn source_sets(main: &Object, objects: &[Object]) -> Vec<Vec<String>> {
    let mut libraries: Vec<_> =
        objects.iter().filter(|object| !object.defined.contains("main")).collect();
    // Where two files define a function, the one nearest to `main` is meant.
    libraries.sort_by_key(|object| parent(object.path) != parent(main.path));
    let mut linked = vec![main];
    while let Some(index) = libraries.iter().position(|object| is_needed(object, &linked)) {
        linked.push(libraries.remove(index));
    }
    let called = paths(&linked);
    for object in libraries {
        let clashes = linked.iter().any(|other| !other.defined.is_disjoint(&object.defined));
        if !clashes && !super::is_test(object.path) {
            linked.push(object);
        }
    }
    let mut sets = vec![paths(&linked), called];
    sets.dedup();
    sets
}

/// Whether `object` has a symbol that the `linked` files need and lack.
fn is_needed(object: &Object, linked: &[&Object]) -> bool {
    let mut needed = linked.iter().flat_map(|other| &other.needed);
    needed
        .any(|symbol| object.provides(symbol) && !linked.iter().any(|other| other.provides(symbol)))
}

fn paths(objects: &[&Object]) -> Vec<String> {
    objects.iter().map(|object| object.path.to_owned()).collect()
}

#[cfg(all(test, not(target_os = "macos")))]
mod tests {
    use super::*;

    #[test]
    fn drafts_and_other_programs_are_not_linked() {
        let objects = [
            Object::parse("src/main.c", "main T 0 9\npush U\nprintf U"),
            Object::parse("old/heap.c", "push T 0 9"),
            Object::parse("src/heap.c", "push T 0 9\ngrow U"),
            Object::parse("lib/array.c", "grow T 0 9"),
            Object::parse("src/plugin.c", "register_me T 0 9"),
            Object::parse("src/demo.c", "main T 0 9\ngrow T 0 9"),
        ];
        let all = ["src/main.c", "src/heap.c", "lib/array.c", "src/plugin.c"];
        assert_eq!(source_sets(&objects[0], &objects), [&all[..], &all[..3]]);
    }
}
