//! Undoes what editors and IDEs add to a project: generated folders, encodings and line ends.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::model::{BuildNotice, Language, Tree, file_name, is_header, is_makefile, parent};
use crate::text::{as_utf8, with_unix_line_ends};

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
    Regex::new(r"(?-u)\A(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=]").expect("the pattern is valid")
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
pub fn fix_text(files: &mut Tree) -> Vec<BuildNotice> {
    let mut recoded = Vec::new();
    for (path, bytes) in files.clone().files() {
        let language = Language::of(path);
        let is_script = bytes.starts_with(b"#!") || language == Some(Language::Shell);
        if language.is_none() && !is_header(path) && !is_makefile(path) && !is_script {
            continue;
        }
        let mut text = as_utf8(bytes).to_vec();
        text.pop_if(|last| *last == END_OF_FILE_MARK);
        // Compilers accept CRLF, but the kernel and the shell do not.
        if is_script || is_makefile(path) {
            text = with_unix_line_ends(&text);
        }
        if is_header(path) || language.is_some_and(|language| language.spec().has_headers) {
            text = INCLUDE_LINE.replace_all(&text, with_forward_slashes).into_owned();
        }
        if needs_utf8(language, &text) && str::from_utf8(&text).is_err() {
            text = encoding_rs::WINDOWS_1252.decode(&text).0.into_owned().into_bytes();
            recoded.push(path.to_owned());
        }
        if text != *bytes {
            files.insert(path, text);
        }
    }
    if recoded.is_empty() { Vec::new() } else { vec![BuildNotice::ReadAsWindows1252(recoded)] }
}

/// A C compiler takes any bytes in a comment or a string, and so does Python with a coding line.
fn needs_utf8(language: Option<Language>, text: &[u8]) -> bool {
    match language {
        Some(Language::Java | Language::Rust) => true,
        Some(Language::Python) => !CODING_LINE.is_match(text),
        _ => false,
    }
}

fn with_forward_slashes(line: &Captures) -> Vec<u8> {
    line[0].iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}
