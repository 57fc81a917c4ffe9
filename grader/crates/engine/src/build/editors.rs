//! Undoes what editors and IDEs add to a project: generated folders, encodings and line ends.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use super::sources::is_preprocessed;
use model::text::{as_utf8, decode, with_unix_line_ends};
use model::{BuildSpec, Language, Tree, file_name, is_header, is_makefile, parent};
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
pub fn fix_text(files: &mut Tree) {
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
