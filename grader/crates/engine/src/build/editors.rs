//! Undoes what editors and IDEs add to a project: generated folders, encodings and line ends.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::{Captures, Regex};

use super::sources::with_comments_ended;
use model::text::{as_utf8, decode, with_unix_line_ends};
use model::{BuildSpec, Language, Tree, file_name, is_header, is_makefile, parent};

/// A folder that holds one of these files was made by a tool.
const GENERATED_BESIDE: [&str; 3] = ["pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG"];
/// A folder with one of these names was made by a tool.
const GENERATED_FOLDERS: [&str; 5] =
    ["CMakeFiles", "site-packages", "node_modules", ".ipynb_checkpoints", ".history"];
/// Some Windows tools end a text file with Ctrl-Z.
const END_OF_FILE_MARK: u8 = 0x1a;

static INCLUDE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m-u)^[ \t]*#[ \t]*include[ \t]*["<][^">\n]*"#).expect("the pattern is valid")
});
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*([\w.-]+)")
        .expect("the pattern is valid")
});

/// The files that the student wrote, without virtual environments and CMake's output.
pub fn without_generated_files(files: &Tree) -> Tree {
    let markers = files.paths().filter(|path| GENERATED_BESIDE.contains(&file_name(path)));
    let folders: Vec<_> = markers.map(|path| format!("{}/", parent(path))).collect();
    let mut own = files.clone();
    for (path, bytes) in files.files() {
        let is_cmake_makefile = is_makefile(path) && bytes.starts_with(b"# CMAKE generated file");
        if is_cmake_makefile
            || folders.iter().any(|folder| path.starts_with(folder))
            || parent(path).split('/').any(|name| GENERATED_FOLDERS.contains(&name))
        {
            own.remove(path);
        }
    }
    own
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
            text = INCLUDE_LINE.replace_all(&text, with_forward_slashes).into_owned();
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
    } else if is_preprocessed(path) {
        with_comments_ended(&as_utf8(bytes))
    } else {
        as_utf8(bytes).to_vec()
    }
}

fn is_preprocessed(path: &str) -> bool {
    is_header(path) || Language::of(path).is_some_and(|language| language.spec().has_headers)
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

fn with_forward_slashes(line: &Captures) -> Vec<u8> {
    line[0].iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}
