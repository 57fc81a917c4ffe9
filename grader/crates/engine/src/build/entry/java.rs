//! Entry points in Java: the classes that compile, and whose source has a `main` method.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::{Entry, Recipe};
use crate::build::session::Session;
use crate::build::sources::{code, mentions_main, run_command};
use crate::build::{CannotRun, Program};
use model::text::pattern;
use model::{BuildNotice, Failure, Language, Pending, Tree, file_name, join, parent, stem};

/// How many times the compiler is run before the files that are left count as broken.
const MOST_ROUNDS: usize = 8;
/// The class file version of Java 25, from which `main` needs neither `static` nor arguments.
const INSTANCE_MAIN_VERSION: u8 = 69;
/// How a class file names `main` and its type. It has both if it defines or calls such a method.
const MAIN_CONSTANTS: [&[u8]; 2] = [b"\x01\0\x04main", b"([Ljava/lang/String;)V"];

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:\./)?(.+\.java):[0-9]+: error: (.*)$"));

/// Compiles `paths`, leaving out the files that do not compile, and finds each `main` method.
///
/// A project often holds tests that need JUnit, or an old copy of a class. `paths` are in order,
/// the likeliest first, so it is the later of two copies that the compiler rejects.
pub fn find(
    session: &mut Session,
    submitted: &Tree,
    paths: &[&str],
) -> Result<Vec<Entry>, Pending> {
    let plan = &session.plan.direct;
    // The class path is used, so a module's declaration has no effect but to cause errors.
    let mut files = submitted.only(|path| file_name(path) != "module-info.java");
    let paths = paths.iter().filter(|path| files.get(path).is_some());
    let mut sources: Vec<_> = paths
        .map(|&path| Source { submitted_as: path.to_owned(), path: path.to_owned() })
        .collect();
    let mut entries = Vec::new();
    let mut first_failure = None;
    for _ in 0..MOST_ROUNDS {
        if sources.is_empty() {
            break;
        }
        let paths: Vec<_> = sources.iter().map(|source| source.path.clone()).collect();
        let lines = plan.lines(Language::Java).all();
        let commands = lines.map(|line| plan.fill(line, &plan.name, &paths, &files));
        let error = match session.run_any(&files, commands)? {
            Ok((command, folder)) => {
                entries.extend(entries_in(session, &folder, &command, &sources));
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
    let files = session.plan.files.only(|other| rivals.iter().all(|rival| rival != other));
    let mut paths: Vec<_> = files.paths().filter(|path| is_java(path)).collect();
    paths.sort_by_key(|other| (*other != path, parent(other) != parent(path)));
    let entries = find(session, &files, &paths)?;
    Ok(entries.into_iter().find(|entry| entry.file == path))
}

fn is_java(path: &str) -> bool {
    Language::of(path) == Some(Language::Java)
}

/// The other programs that declare one of the classes in `path`.
fn rivals(files: &Tree, path: &str) -> Vec<String> {
    let own = code(files, path);
    let is_own =
        |name: &str| own.classes.iter().any(|class| !class.is_nested && class.name == name);
    let others = files.paths().filter(|other| *other != path && is_java(other));
    let is_rival = |other: &&str| {
        let classes = &code(files, other).classes;
        mentions_main(files, other) && classes.iter().any(|it| !it.is_nested && is_own(&it.name))
    };
    others.filter(is_rival).map(String::from).collect()
}

/// A Java file, which may have been renamed for its public class.
struct Source {
    submitted_as: String,
    path: String,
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
        rivals if rivals.is_empty() => Recipe::Done(Err(CannotRun::BuildFailed(failure.clone()))),
        rivals => Recipe::Rivalled(rivals),
    };
    with_main.map(|path| Entry::new(path, recipe(path))).collect()
}

/// The entry points in `folder`, which `command` has compiled.
fn entries_in(
    session: &Session,
    folder: &Tree,
    command: &[String],
    sources: &[Source],
) -> Vec<Entry> {
    // A file may have been renamed for its class, so the sources are those of `folder`.
    let built_from = folder.only(|path| !path.ends_with(".class"));
    let mut entries = Vec::new();
    for (path, bytes) in folder.files() {
        let Some(path) = path.strip_suffix(".class") else { continue };
        let Some((source, class)) = main_class(path, bytes, folder, sources) else { continue };
        let root = &path[..path.len() - class.len()];
        let class_path = if root.is_empty() { ".".to_owned() } else { format!("./{root}") };
        let values = [("{class_path}", &*class_path), ("{class}", &class.replace('/', "."))];
        let argv = session.plan.run.clone().unwrap_or_else(|| run_command(Language::Java, &values));
        let program =
            Program::new(folder.clone(), argv).built_by(vec![command.to_vec()], built_from.clone());
        entries.push(Entry::new(&source.submitted_as, Recipe::Done(Ok(program))));
    }
    entries
}

/// The source of the class at `path`, and the end of that path that is the class's full name.
/// `None` if a program cannot start in it.
fn main_class<'s>(
    path: &str,
    bytes: &[u8],
    folder: &Tree,
    sources: &'s [Source],
) -> Option<(&'s Source, String)> {
    let has = |constant: &[u8]| memmem::find(bytes, constant).is_some();
    if !has(MAIN_CONSTANTS[0]) {
        return None;
    }
    let name = file_name(path);
    let outer = name.split('$').next()?;
    let declaring = sources.iter().filter_map(|source| {
        let code = code(folder, &source.path);
        // A method outside every class is in a class with the file's name.
        let is_implicit =
            stem(&source.path) == outer && code.main_methods.iter().any(|it| it.class.is_empty());
        let is_declared = code.classes.iter().any(|class| !class.is_nested && class.name == outer);
        let class = code.in_package(name).replace('.', "/");
        let is_here = format!("/{path}").ends_with(&format!("/{class}"));
        (is_here && (is_declared || is_implicit)).then_some((source, class, code))
    });
    let is_modern = bytes.get(7).is_some_and(|&version| version >= INSTANCE_MAIN_VERSION);
    match declaring.max_by_key(|(_, class, _)| class.len()) {
        Some((source, class, code)) if code.is_parsed => {
            let is_own =
                |class: &str| class == name || (class.is_empty() && name == stem(&source.path));
            let mut methods = code.main_methods.iter();
            methods
                .any(|it| is_own(&it.class) && (it.is_classic || is_modern))
                .then_some((source, class))
        }
        // The parser does not know this source's syntax, so the cases decide.
        Some((source, class, _)) => {
            (is_modern || has(MAIN_CONSTANTS[1])).then_some((source, class))
        }
        // The suite gave this class already compiled.
        None if has(MAIN_CONSTANTS[1]) && has(path.as_bytes()) => {
            Some((sources.first()?, path.to_owned()))
        }
        None => None,
    }
}
