//! Entry points in Java, from the methods in the class files.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cafebabe::attributes::AttributeData;
use cafebabe::{ClassFile, MethodAccessFlags, MethodInfo, ParseOptions};
use regex::Regex;

use super::{Entry, Recipe};
use crate::build::CannotRun;
use crate::build::direct::DirectPlan;
use crate::build::session::{CommandError, Session};
use crate::build::sources::{mentions_main, only_code};
use model::text::{decode, pattern};
use model::{BuildNotice, Failure, Language, Pending, Tree, file_name, join, parent};

/// How many times the compiler is run before the files that are left count as broken.
const MOST_ROUNDS: usize = 8;
/// The class file version of Java 25, from which `main` needs neither `static` nor arguments.
const INSTANCE_MAIN_VERSION: u16 = 69;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:\./)?(.+\.java):[0-9]+: error: (.*)$").expect("the pattern is valid")
});

/// A class that is not indented, and so is most likely not inside another.
static CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:\w+ +)*class\s+(\w+)"));

/// Compiles `paths`, leaving out the files that do not compile, and finds each `main` method.
///
/// A project often holds tests that need JUnit, or an old copy of a class. `paths` are in order,
/// the likeliest first, so it is the later of two copies that the compiler rejects.
pub fn find(
    session: &mut Session,
    plan: &DirectPlan,
    submitted: &Tree,
    paths: &[&str],
) -> Result<Vec<Entry>, Pending> {
    let mut files = submitted.clone();
    let mut sources: Vec<_> = paths.iter().map(|&path| Source::new(path)).collect();
    // The class path is used, so a module's declaration has no effect but to cause errors.
    sources.retain(|source| !remove_module_info(&mut files, &source.path));
    let mut entries = Vec::new();
    let mut first_failure = None;
    for _ in 0..MOST_ROUNDS {
        if sources.is_empty() {
            break;
        }
        let error = match compile(session, plan, &files, &sources)? {
            Ok((folder, command)) => {
                entries.extend(entries_in(&folder, &command, &sources));
                return Ok(entries);
            }
            Err(error) => error,
        };
        if rename_for_public_classes(session, &mut files, &mut sources, &error.output) {
            continue;
        }
        let failure = first_failure.get_or_insert(error.failure);
        let (broken, rest): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|source| is_blamed(&source.path, &error.output));
        sources = rest;
        if broken.is_empty() {
            break;
        }
        entries.extend(broken_entries(submitted, &broken, failure));
        for source in broken {
            files.remove(&source.path);
        }
    }
    if let Some(failure) = first_failure {
        entries.extend(broken_entries(submitted, &sources, &failure));
    }
    Ok(entries)
}

/// The entry point in `path`, compiled without `rivals`. Files in its own folder come first.
pub fn find_without_rivals(
    session: &mut Session,
    path: &str,
    rivals: &[String],
) -> Result<Option<Entry>, Pending> {
    let mut files = session.plan.files.clone();
    for rival in rivals {
        files.remove(rival);
    }
    let mut paths: Vec<_> = files.paths().filter(|path| is_java(path)).collect();
    paths.sort_by_key(|other| (*other != path, parent(other) != parent(path)));
    let entries = find(session, &session.plan.direct, &files, &paths)?;
    Ok(entries.into_iter().find(|entry| entry.file == path))
}

fn is_java(path: &str) -> bool {
    Language::of(path) == Some(Language::Java)
}

/// The other programs that declare one of the classes in `path`.
fn rivals(files: &Tree, path: &str) -> Vec<String> {
    let classes = |path: &str| -> BTreeSet<String> {
        let code = decode(&only_code(files.get(path).map_or(&[][..], |bytes| bytes)));
        CLASS.captures_iter(&code).map(|class| class[1].to_owned()).collect()
    };
    let own = classes(path);
    let others = files.paths().filter(|other| *other != path && is_java(other));
    let is_rival = |other: &&str| mentions_main(files, other) && !classes(other).is_disjoint(&own);
    others.filter(is_rival).map(String::from).collect()
}

/// A Java file, which may have been renamed for its public class.
struct Source {
    submitted_as: String,
    path: String,
}

impl Source {
    fn new(path: &str) -> Source {
        Source { submitted_as: path.to_owned(), path: path.to_owned() }
    }
}

fn remove_module_info(files: &mut Tree, path: &str) -> bool {
    file_name(path) == "module-info.java" && files.remove(path).is_some()
}

/// The folder with the class files, and the command that made them.
fn compile(
    session: &mut Session,
    plan: &DirectPlan,
    files: &Tree,
    sources: &[Source],
) -> Result<Result<(Tree, Vec<String>), CommandError>, Pending> {
    let paths: Vec<_> = sources.iter().map(|source| source.path.clone()).collect();
    let mut first_error = None;
    for line in plan.lines(Language::Java).all() {
        let command = plan.fill(line, &plan.name, &paths, files);
        let mut folder = files.clone();
        match session.run(&mut folder, &command)? {
            Ok(()) => return Ok(Ok((folder, command))),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Ok(Err(first_error.expect("Java has a compile line")))
}

fn is_blamed(path: &str, output: &str) -> bool {
    ERROR.captures_iter(output).any(|error| &error[1] == path)
}

/// Gives each file the name that the compiler asks for, if that is free. Returns whether any was.
fn rename_for_public_classes(
    session: &mut Session,
    files: &mut Tree,
    sources: &mut [Source],
    output: &str,
) -> bool {
    let mut has_renamed = false;
    for error in ERROR.captures_iter(output) {
        let Some((_, name)) = error[2].split_once("should be declared in a file named ") else {
            continue;
        };
        let Some(source) = sources.iter_mut().find(|source| source.path == error[1]) else {
            continue;
        };
        let wanted = join(parent(&source.path), name.trim());
        if source.path == source.submitted_as
            && files.get(&wanted).is_none()
            && let Some(bytes) = files.remove(&source.path)
        {
            files.insert(&wanted, bytes);
            let path = std::mem::replace(&mut source.path, wanted.clone());
            session.notices.push(BuildNotice::RenamedForPublicClass { path, name: wanted });
            has_renamed = true;
        }
    }
    has_renamed
}

fn broken_entries(submitted: &Tree, sources: &[Source], failure: &Failure) -> Vec<Entry> {
    let paths = sources.iter().map(|source| source.submitted_as.as_str());
    let with_main = paths.filter(|path| mentions_main(submitted, path));
    let recipe = |path| match rivals(submitted, path) {
        rivals if rivals.is_empty() => Recipe::Broken(CannotRun::BuildFailed(failure.clone())),
        rivals => Recipe::Rivalled(rivals),
    };
    with_main.map(|path| Entry::new(path, recipe(path))).collect()
}

fn entries_in(folder: &Tree, command: &[String], sources: &[Source]) -> Vec<Entry> {
    let mut options = ParseOptions::default();
    options.parse_bytecode(false);
    let mut entries = Vec::new();
    for (path, bytes) in folder.files() {
        let Some(without_ending) = path.strip_suffix(".class") else { continue };
        let Ok(class) = cafebabe::parse_class_with_options(bytes, &options) else { continue };
        if !class.methods.iter().any(|method| is_main(method, class.major_version)) {
            continue;
        }
        let Some(root) = without_ending.strip_suffix(&*class.this_class) else { continue };
        let Some(source) = source_of(&class, sources) else { continue };
        let recipe = Recipe::Class {
            folder: folder.clone(),
            command: command.to_vec(),
            class_path: if root.is_empty() { ".".to_owned() } else { format!("./{root}") },
            class: class.this_class.replace('/', "."),
        };
        entries.push(Entry::new(&source.submitted_as, recipe));
    }
    entries
}

fn is_main(method: &MethodInfo, version: u16) -> bool {
    let descriptor = method.descriptor.to_string();
    let takes_args = descriptor == "([Ljava/lang/String;)V";
    let is_classic = takes_args
        && method.access_flags.contains(MethodAccessFlags::PUBLIC | MethodAccessFlags::STATIC);
    let is_modern = version >= INSTANCE_MAIN_VERSION && (takes_args || descriptor == "()V");
    method.name == "main" && (is_classic || is_modern)
}

/// The file that a class was compiled from. Of two with one name, the one in its package's folder.
fn source_of<'a>(class: &ClassFile, sources: &'a [Source]) -> Option<&'a Source> {
    let recorded = class.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::SourceFile(name) => Some(name.to_string()),
        _ => None,
    });
    let name = recorded.unwrap_or_else(|| format!("{}.java", file_name(&class.this_class)));
    let in_package = join(parent(&class.this_class), &name);
    let named = sources.iter().filter(|source| file_name(&source.path) == name);
    named.min_by_key(|source| !source.path.ends_with(&in_package)).or(sources.first())
}
