//! Makes a submission buildable on this machine: adds the starter files, and undoes what its editor
//! and its system added, such as generated folders, encodings, line ends and letter case.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use super::session::Session;
use super::sources::{
    as_argument, include_flags, included, is_native, is_preprocessed, likely_main,
};
use super::{make, plan};
use model::text::{as_utf8, decode, same_words, with_unix_line_ends};
use model::{
    BuildNotice, BuildSpec, Language, PLATFORM_NOTES, Pending, Tree, extension, file_name,
    is_header, is_makefile, join, parent, stem,
};
use sandbox::Sandbox;
use source::code::Code;

/// A folder that holds one of these files was made by a tool.
const GENERATED_BESIDE: [&str; 3] = ["pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG"];
/// A folder with one of these names was made by a tool.
const GENERATED_FOLDERS: [&str; 5] =
    ["CMakeFiles", "site-packages", "node_modules", ".ipynb_checkpoints", ".history"];
/// Some Windows tools end a text file with Ctrl-Z.
const END_OF_FILE_MARK: u8 = 0x1a;

/// This is how Python itself finds the line, before it parses anything.
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*([\w.-]+)")
        .expect("the pattern is valid")
});

/// A submission's files, ready to build.
#[derive(Clone)]
pub struct Prepared {
    pub files: Tree,
    pub notices: Vec<BuildNotice>,
    /// The protected files that the student had changed.
    pub replaced: Vec<String>,
    /// Why the starter files could not be chosen. Nothing may be built then.
    pub fault: Option<Pending>,
}

/// Prepares a submission with `provided`, or with `provided_fallback` if that gives fewer errors.
///
/// Errors are counted so that work with a mistake of its own still gets the right version. Its
/// other files can then be tested, and the error that it is shown is its own.
pub fn prepare_with_best_starter(
    sandbox: &Sandbox,
    submitted: &Tree,
    spec: &BuildSpec,
) -> Prepared {
    let usual = prepare(submitted, spec);
    if spec.provided_fallback.is_empty() {
        return usual;
    }
    let fallback_spec = BuildSpec { provided: spec.provided_fallback.clone(), ..spec.clone() };
    let mut fallback = prepare(submitted, &fallback_spec);
    if fallback.files == usual.files {
        return usual;
    }
    let errors_in = |prepared: &Prepared| count_errors(sandbox, &prepared.files, spec);
    match errors_in(&usual).and_then(|errors| Ok(errors > 0 && errors_in(&fallback)? < errors)) {
        Ok(true) => {
            let added =
                fallback.files.only(|path| fallback.files.get(path) != usual.files.get(path));
            fallback
                .notices
                .push(BuildNotice::UsedFallbackStarter(added.paths().map(String::from).collect()));
            fallback
        }
        Ok(false) => usual,
        Err(fault) => Prepared { fault: Some(fault), ..usual },
    }
}

/// How many errors the compiler finds in all the C and C++ files.
fn count_errors(sandbox: &Sandbox, files: &Tree, spec: &BuildSpec) -> Result<usize, Pending> {
    let native: Vec<_> = files.paths().filter(|it| is_native(it)).map(as_argument).collect();
    if native.is_empty() {
        return Ok(0);
    }
    let command =
        ["cc", "-fsyntax-only", "-Werror=implicit-function-declaration"].map(String::from);
    let argv = [command.to_vec(), include_flags(files), native].concat();
    let result = Session::new(sandbox, &plan(files, spec)).run(&mut files.clone(), &argv)?;
    Ok(result.err().map_or(0, |error| error.output.matches("error: ").count().max(1)))
}

/// Adds the starter files, and fixes what only the student's own system would accept.
fn prepare(submitted: &Tree, spec: &BuildSpec) -> Prepared {
    let mut files = without_generated_files(&without_platform_notes(submitted));
    fix_text(&mut files);
    drop_unusable_starter_rules(&mut files, spec);
    let own = files.clone();
    let mut prepared = Prepared { files, notices: Vec::new(), replaced: Vec::new(), fault: None };
    let main = likely_main(&own, spec);
    prepared.add_provided(&own, main, &spec.provided);
    let mut protected = spec.included_for(&own, main);
    protected.graft("", &spec.protected);
    prepared.add_protected(&own, main, &protected);
    prepared.fix_letter_case();
    prepared
}

impl Prepared {
    /// Adds, beside `main`, each provided file that the student does not have.
    fn add_provided(&mut self, own: &Tree, main: Option<&str>, provided: &Tree) {
        // The starter's Makefile builds the starter's language, and would fail on another.
        let skips_makefile = own.paths().any(is_makefile)
            || main.is_some_and(|main| is_in_another_language(main, provided));
        for (path, bytes) in provided.files() {
            if own.find(file_name(path)).is_none() && !(is_makefile(path) && skips_makefile) {
                self.files.insert(join(main.map_or("", parent), path), bytes.clone());
            }
        }
    }

    /// Replaces each copy of a protected file. If there is no copy, adds one beside `main`.
    fn add_protected(&mut self, own: &Tree, main: Option<&str>, protected: &Tree) {
        for (path, bytes) in protected.files() {
            let mut has_copy = false;
            for (copy, own_bytes) in own.files() {
                if !file_name(copy).eq_ignore_ascii_case(file_name(path)) {
                    continue;
                }
                has_copy = true;
                if !same_words(own_bytes, bytes) {
                    self.replaced.push(copy.to_owned());
                }
                self.files.insert(copy, bytes.clone());
            }
            if !has_copy {
                self.files.insert(join(main.map_or("", parent), path), bytes.clone());
            }
        }
        if !self.replaced.is_empty() {
            self.notices.push(BuildNotice::ReplacedChangedFiles(self.replaced.clone()));
        }
    }

    /// On Windows and macOS, `graph.h` is also found under the name `Graph.h`.
    fn fix_letter_case(&mut self) {
        let before = self.files.clone();
        let wanted = wanted_names(&before);
        let mut fixed = Vec::new();
        for (path, bytes) in before.files().filter(|(path, _)| is_code(path)) {
            let names = spellings(path, &wanted);
            if !is_header(path) && names.contains(file_name(path)) {
                continue;
            }
            for name in names {
                let other = join(parent(path), &name);
                if before.get(&other).is_some() {
                    continue;
                }
                self.files.insert(other, bytes.clone());
                fixed.push((path.to_owned(), name));
                // A second copy of a source file would be linked twice.
                if !is_header(path) {
                    self.files.remove(path);
                    break;
                }
            }
        }
        if !fixed.is_empty() {
            self.notices.push(BuildNotice::FixedLetterCase(fixed));
        }
    }
}

/// A program that lists its folder must see the same files from every platform.
fn without_platform_notes(submitted: &Tree) -> Tree {
    submitted.only(|path| !PLATFORM_NOTES.contains(&path))
}

/// A kit hands everyone the starter's Makefile, even those who write in another language.
/// It keeps only its `test` target then, so it is the kit's, and no evidence against the student.
fn drop_unusable_starter_rules(files: &mut Tree, spec: &BuildSpec) {
    let Some((name, starter)) = spec.provided.files().find(|(path, _)| is_makefile(path)) else {
        return;
    };
    let Some(copy) = files.get(name).cloned() else { return };
    let rules = make::without_test_target(&copy);
    let main = likely_main(files, spec);
    if same_words(rules, make::without_test_target(starter))
        && rules.len() < copy.len()
        && main.is_some_and(|main| is_in_another_language(main, &spec.provided))
    {
        files.insert(name, copy.slice(rules.len()..));
    }
}

fn is_code(path: &str) -> bool {
    Language::of(path).is_some() || is_header(path)
}

fn is_in_another_language(main: &str, starter: &Tree) -> bool {
    let languages: Vec<_> = starter.paths().map(Language::of).collect();
    languages.iter().any(Option::is_some) && !languages.contains(&Language::of(main))
}

/// The file names that `#include` lines and Makefiles mention.
fn wanted_names(files: &Tree) -> BTreeSet<String> {
    let mut names = included(files);
    for (_, makefile) in files.files().filter(|(path, _)| is_makefile(path)) {
        let text = decode(makefile);
        let words = text.split(|c: char| !c.is_alphanumeric() && !"._-+".contains(c));
        names.extend(words.filter(|word| word.contains('.')).map(String::from));
    }
    names
}

/// The names under which the build looks for this file.
fn spellings(path: &str, wanted: &BTreeSet<String>) -> BTreeSet<String> {
    let own_extension = extension(path);
    let mut names = BTreeSet::new();
    for name in wanted.iter().filter(|name| stem(name).eq_ignore_ascii_case(stem(path))) {
        if extension(name) == own_extension {
            names.insert(name.clone());
        } else if extension(name) == "o" && !is_header(path) {
            names.insert(format!("{}.{own_extension}", stem(name)));
        }
    }
    if names.is_empty() {
        // To GCC, a capital `.C` is C++.
        let extension = if path.ends_with(".C") { "cpp" } else { &own_extension };
        names.insert(format!("{}.{extension}", stem(path)));
    }
    names
}

/// The files that the student wrote, without virtual environments and CMake's output.
pub fn without_generated_files(files: &Tree) -> Tree {
    let markers = files.paths().filter(|path| GENERATED_BESIDE.contains(&file_name(path)));
    let folders: Vec<_> = markers.map(|path| format!("{}/", parent(path))).collect();
    let is_cmakes =
        |path: &str| files.get(path).is_some_and(|it| it.starts_with(b"# CMAKE generated file"));
    let is_generated = |path: &str| {
        (is_makefile(path) && is_cmakes(path))
            || folders.iter().any(|folder| path.starts_with(folder))
            || parent(path).split('/').any(|name| GENERATED_FOLDERS.contains(&name))
    };
    files.only(|path| !is_generated(path))
}

/// Rewrites each source file in a form that this machine's tools accept.
fn fix_text(files: &mut Tree) {
    for (path, bytes) in files.clone().files() {
        let language = Language::of(path);
        let is_script = bytes.starts_with(b"#!") || language == Some(Language::Shell);
        if language.is_none() && !is_header(path) && !is_makefile(path) && !is_script {
            continue;
        }
        let mut text = as_built(path, bytes);
        text.pop_if(|last| *last == END_OF_FILE_MARK);
        // Compilers accept CRLF, but the kernel and the shell do not.
        if is_script || is_makefile(path) {
            text = with_unix_line_ends(&text);
        }
        if is_preprocessed(path) {
            use_forward_slashes(path, &mut text);
        }
        if text != *bytes {
            files.insert(path, text);
        }
    }
}

/// A source file's text, in the encoding that its compiler gets.
pub fn as_built(path: &str, bytes: &[u8]) -> Vec<u8> {
    if must_be_utf8(path, bytes) {
        decode(bytes).into_bytes()
    } else if is_preprocessed(path) && str::from_utf8(bytes).is_err() {
        with_comments_ended(&Code::of(path, bytes))
    } else {
        as_utf8(bytes).to_vec()
    }
}

/// The student's source files that are not UTF-8, and do not declare another encoding.
pub fn files_not_in_utf8(files: &Tree, spec: &BuildSpec) -> Vec<String> {
    let own = without_generated_files(files);
    let damaged = own.files().filter(|(path, bytes)| {
        let is_declared =
            Language::of(path) == Some(Language::Python) && !must_be_utf8(path, bytes);
        (spec.is_source(path) || is_header(path))
            && !is_declared
            && matches!(UTF_8.decode(bytes), (_, _, true))
    });
    damaged.map(|(path, _)| path.to_owned()).collect()
}

/// A C compiler takes any bytes in a comment or a string, and Python obeys a coding line itself.
fn must_be_utf8(path: &str, text: &[u8]) -> bool {
    match Language::of(path) {
        Some(Language::Python) => CODING_LINE
            .captures(text)
            .is_none_or(|line| Encoding::for_label(&line[1]) == Some(UTF_8)),
        language => language.is_some_and(|language| language.spec().needs_utf8),
    }
}

/// Windows takes a backslash in the path of an `#include`.
fn use_forward_slashes(path: &str, text: &mut [u8]) {
    for include in &Code::of(path, text).imports {
        for at in include.span.clone() {
            // Before white space, it continues the line.
            if matches!(text.get(at..at + 2), Some([b'\\', next]) if !next.is_ascii_whitespace()) {
                text[at] = b'/';
            }
        }
    }
}

/// A C or C++ file in which no `//` comment runs on by accident. In Shift-JIS, Big5 and GBK, a
/// character's second byte may be a backslash, which would join the next line to the comment.
fn with_comments_ended(code: &Code) -> Vec<u8> {
    let mut text = code.bytes.to_vec();
    for comment in code.comments.iter().filter(|it| code.bytes[it.start..].starts_with(b"//")) {
        let end = comment.end.min(text.len());
        for line in text[comment.start..end].split_mut(|&byte| byte == b'\n') {
            let length = line.trim_ascii_end().len();
            if matches!(line[..length], [.., 0x80..=0xff, b'\\']) && str::from_utf8(line).is_err() {
                line[length - 1] = b' ';
            }
        }
    }
    text
}
