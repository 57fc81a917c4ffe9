//! Which files a part names: in its command, in its cases, and in the files that those name.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::{build_trees, files_given_to, own_trees};
use crate::build::is_test;
use model::text::{decode, has_word};
use model::{
    Case, Check, ContentDigest, Digests, Language, Part, SecretKind, Suite, Tree, extension,
    file_name, is_header, is_makefile, join, parent, stem,
};
use source::imports::imported_files;

/// A framework reads these by itself.
const FRAMEWORK_FILES: [&str; 4] =
    ["conftest.py", "__init__.py", "pytest.ini", "junit-platform.properties"];
/// After one of these, a command names what it does not run.
const EXCLUDING_OPTIONS: [&str; 3] = ["--ignore", "--deselect", "--exclude"];

type File<'a> = (&'a str, &'a Bytes);

/// How a text names a file.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// A command or a case has its name, or a source file imports it.
    Sure,
    /// Another file has its name, perhaps only in a comment.
    Mention,
    /// The name fits other files too.
    Unclear,
    /// The name is that of its folder.
    Folder,
}

/// Whether to name a folder is to name the files in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Folders {
    Counted,
    Ignored,
}

/// Whether the file's own name says that it holds tests.
pub fn is_test_file(path: &str) -> bool {
    is_test(file_name(path)) && (Language::of(path).is_some() || is_header(path))
}

/// The files that a hidden part names. Code that every build gets is among them only if it is a
/// test or a piece of the harness, since a hidden test also names the very work that it tests.
pub fn by_hidden_part<'a>(suite: &'a Suite, part: &'a Part, folders: Folders) -> Vec<File<'a>> {
    let mut files: Vec<_> = own_trees(part).into_iter().flat_map(Tree::files).collect();
    let harness = suite.build.harness.as_ref().map(|harness| &harness.files);
    files.extend(build_trees(&suite.build).into_iter().flat_map(Tree::files).filter(
        |(path, _)| {
            let is_code = suite.build.is_source(path) || is_header(path) || is_makefile(path);
            !is_code || is_test_file(path) || harness.is_some_and(|it| it.get(path).is_some())
        },
    ));
    let mut start = from_command(part, &files);
    for case in part.cases() {
        start.extend(from_case(case, &files));
    }
    if let Some(own) = part.check.facts().harness {
        let main = files.iter().position(|(path, _)| *path == own.main);
        start.extend(main.map(|place| (place, Link::Sure)));
    }
    let is_in_harness = |(path, bytes): File| harness.is_some_and(|it| it.get(path) == Some(bytes));
    let counts = |link| link != Link::Folder || folders == Folders::Counted;
    let start = start.into_iter().filter(|(_, link)| counts(*link)).map(|(place, _)| place);
    follow(&files, start, |from, _, link| counts(link) && !is_in_harness(from))
}

/// The files that a visible case names in its arguments or its input.
pub fn by_case<'a>(suite: &'a Suite, case: &'a Case) -> Vec<&'a Bytes> {
    let trees = build_trees(&suite.build).into_iter().chain([&case.run.files]);
    let files: Vec<_> = trees.flat_map(Tree::files).collect();
    let named = from_case(case, &files).into_iter().filter(|(_, link)| *link == Link::Sure);
    named.map(|(place, _)| files[place].1).collect()
}

/// The secrets that a visible part seems to need, because its command or its other files name them
/// beyond doubt. A solution is never among them.
pub fn named_by(suite: &Suite, part: &Part) -> Digests {
    let secrets = &suite.secrets;
    let files = files_given_to(suite, part);
    let is_hiddens = |bytes: &Bytes| {
        secrets.unlisted(bytes).is_some_and(|digest| secrets.named_by_hidden.contains(&digest))
    };
    let is_solution = |bytes: &Bytes| {
        secrets.unlisted(bytes).is_some_and(|it| secrets.files[&it].kind >= SecretKind::Source)
    };
    let mut links = from_command(part, &files);
    if let Some(harness) = &suite.build.harness {
        let words = harness.build.iter().chain([&harness.run]).flatten();
        links.extend(in_text(&Vec::from_iter(words.cloned()).join(" "), "", &files, is_module));
    }
    let build_command = suite.build.command.as_deref().unwrap_or_default();
    links.extend(in_text(build_command, "", &files, is_module));
    let sure = links.into_iter().filter(|(_, link)| *link == Link::Sure);
    let mut start: Vec<_> = sure.map(|(place, _)| place).collect();
    for (place, &(path, bytes)) in files.iter().enumerate() {
        if secrets.unlisted(bytes).is_none()
            || (FRAMEWORK_FILES.contains(&file_name(path)) && serves_a_visible_folder(suite, path))
            || (has_only_visible_tests(suite, part, (path, bytes)) && !is_hiddens(bytes))
        {
            start.push(place);
        }
    }
    start.retain(|&place| !is_solution(files[place].1));
    let own: Vec<_> = own_trees(part).into_iter().flat_map(Tree::files).collect();
    let named = follow(&files, start, |from, to, link| match link {
        _ if is_solution(to.1) => false,
        Link::Sure => !is_test_file(to.0) || own.contains(&from),
        // A file that the hidden part runs too, such as a Makefile, names that part's files.
        Link::Mention if is_hiddens(from.1) || !own.contains(&from) => false,
        Link::Mention => !is_test_file(to.0) || !(is_test_file(from.0) || is_hiddens(to.1)),
        Link::Unclear | Link::Folder => false,
    });
    named.into_iter().filter_map(|(_, bytes)| ContentDigest::of(bytes)).collect()
}

/// Whether the folder of `path` holds a file that no hidden part names.
fn serves_a_visible_folder(suite: &Suite, path: &str) -> bool {
    let named = &suite.secrets.named_by_hidden;
    super::visible_files(suite).into_iter().any(|(other, bytes)| {
        other != path
            && other.starts_with(&join(parent(path), ""))
            && ContentDigest::of(bytes).is_some_and(|digest| !named.contains(&digest))
    })
}

/// Whether a source file has one of the part's tests, and none of a hidden part's.
fn has_only_visible_tests(suite: &Suite, part: &Part, (path, bytes): File) -> bool {
    if !suite.build.is_source(path) {
        return false;
    }
    let text = decode(bytes);
    let has_test_of = |part: &Part| {
        let Check::Command(tests) = &part.check else { return false };
        let mut names = tests.tests.iter().filter_map(|name| name.rsplit(['.', ':']).next());
        names.any(|name| !name.is_empty() && has_word(&text, name))
    };
    has_test_of(part) && !suite.parts.iter().any(|other| other.hidden && has_test_of(other))
}

/// The files at the places in `start`, and all that they name by links that `allows` accepts.
fn follow<'a>(
    files: &[File<'a>],
    start: impl IntoIterator<Item = usize>,
    allows: impl Fn(File<'a>, File<'a>, Link) -> bool,
) -> Vec<File<'a>> {
    let mut reached = BTreeSet::new();
    let mut waiting = Vec::from_iter(start);
    while let Some(place) = waiting.pop() {
        if reached.insert(place) {
            let mut links = from_file(files[place], files);
            links.retain(|&(to, link)| allows(files[place], files[to], link));
            waiting.extend(links.into_iter().map(|(to, _)| to));
        }
    }
    reached.into_iter().map(|place| files[place]).collect()
}

fn from_command(part: &Part, files: &[File]) -> Vec<(usize, Link)> {
    let Some(command) = part.check.facts().command else { return Vec::new() };
    let mut words = command.split_whitespace();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        if EXCLUDING_OPTIONS.contains(&word) {
            words.next();
        } else if !EXCLUDING_OPTIONS.iter().any(|option| word.starts_with(option)) {
            kept.push(word);
        }
    }
    let mut links = in_text(&kept.join(" "), "", files, is_module);
    if kept.contains(&"make") {
        let makefiles = (0..files.len()).filter(|&place| is_makefile(files[place].0));
        links.extend(makefiles.map(|place| (place, Link::Sure)));
    }
    links
}

fn from_case(case: &Case, files: &[File]) -> Vec<(usize, Link)> {
    if files.is_empty() {
        return Vec::new();
    }
    let mut links = in_text(&case.run.args.join(" "), "", files, |_| true);
    links.extend(in_text(&decode(&case.run.stdin), "", files, |_| false));
    links
}

fn from_file((path, bytes): File, files: &[File]) -> Vec<(usize, Link)> {
    if bytes.contains(&0) {
        return Vec::new();
    }
    let imports = Vec::from_iter(imported_files(path, bytes)).join(" ");
    let mut links = in_text(&imports, parent(path), files, |_| false);
    let text = decode(bytes);
    // These lines also name the modules of a package.
    let is_import = |line: &&str| matches!(line.split_whitespace().next(), Some("import" | "from"));
    let import_lines = Vec::from_iter(text.lines().filter(is_import));
    for code in import_lines.iter().filter_map(|line| line.split('#').next()) {
        links.extend(in_text(code, parent(path), files, is_module));
    }
    for (place, link) in in_text(&text, parent(path), files, is_module) {
        // Java needs no import for a class of the same package.
        let to = files[place].0;
        let is_import = [path, to].map(extension) == ["java", "java"] && !is_test_file(to);
        links.push((place, if link == Link::Sure && !is_import { Link::Mention } else { link }));
    }
    links
}

/// Whether code and commands name the file without its ending.
fn is_module(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::Python | Language::Java))
}

/// The places of the files that words of `text` name. `folder` is where the text is.
fn in_text(
    text: &str,
    folder: &str,
    files: &[File],
    needs_no_ending: fn(&str) -> bool,
) -> Vec<(usize, Link)> {
    let pieces: BTreeSet<_> = files.iter().flat_map(|(path, _)| path.split(['/', '.'])).collect();
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
    let words = words.map(|word| word.trim_start_matches("./").trim_end_matches(['.', '/']));
    let words = words.filter(|word| word.split(['/', '.']).any(|piece| pieces.contains(piece)));
    let mut links = Vec::new();
    for word in BTreeSet::from_iter(words) {
        let module = word.replace('.', "/");
        let mut fitting = Vec::new();
        for (place, (path, _)) in files.iter().enumerate() {
            let bare = join(parent(path), stem(path));
            let is_its_module = fits(&bare, &module) || module.starts_with(&join(&bare, ""));
            if fits(path, word)
                || (needs_no_ending(path) && is_its_module && !has_ending(word, files))
            {
                fitting.push(place);
            } else if path.starts_with(&format!("{word}/")) {
                links.push((place, Link::Folder));
            }
        }
        let is_exact = |place: &usize| [word, &join(folder, word)].contains(&files[*place].0);
        if fitting.iter().any(is_exact) {
            fitting.retain(is_exact);
        }
        let is_one_file = fitting.iter().all(|&place| files[place].1 == files[fitting[0]].1);
        let link = if is_one_file { Link::Sure } else { Link::Unclear };
        links.extend(fitting.into_iter().map(|place| (place, link)));
    }
    links
}

/// Whether the word ends as one of the files does, so that it is a file's name and not a module's.
fn has_ending(word: &str, files: &[File]) -> bool {
    word.contains('.') && files.iter().any(|(path, _)| extension(path) == extension(word))
}

/// Whether one path is the other, or the end of it.
fn fits(path: &str, word: &str) -> bool {
    let (path, word) = (format!("/{path}"), format!("/{word}"));
    path.ends_with(&word) || word.ends_with(&path)
}
