//! A submission for the marker to read. A student's `.html` file is shown as text, never opened.

use askama::Template;

use super::filters;
use crate::model::{Tree, extension, is_write_up};
use crate::text::decode;

const MAX_FILE_BYTES: usize = 256 << 10;
const MAX_PAGE_BYTES: usize = 2 << 20;
const DOCUMENT_EXTENSIONS: [&str; 6] = ["pdf", "docx", "odt", "png", "jpg", "jpeg"];

#[derive(Template)]
#[template(path = "code.html")]
struct Page<'a> {
    id: &'a str,
    files: Vec<File<'a>>,
}

struct File<'a> {
    path: &'a str,
    content: Content,
}

/// How the page shows a file.
enum Content {
    Code(String),
    Prose(String),
    /// As a link, which a browser opens in a viewer.
    Document,
    /// The file is not text, or is too long.
    NotShown,
}

/// The page that shows the files of the submission `id`.
pub fn code(id: &str, tree: &Tree) -> askama::Result<String> {
    let mut bytes_left = MAX_PAGE_BYTES;
    let mut files = Vec::new();
    for (path, bytes) in tree.files() {
        let content = content(path, bytes, MAX_FILE_BYTES.min(bytes_left));
        if matches!(content, Content::Code(_) | Content::Prose(_)) {
            bytes_left -= bytes.len();
        }
        files.push(File { path, content });
    }
    Page { id, files }.render()
}

fn content(path: &str, bytes: &[u8], max_bytes: usize) -> Content {
    if DOCUMENT_EXTENSIONS.contains(&extension(path).as_str()) {
        return Content::Document;
    }
    if bytes.len() > max_bytes {
        return Content::NotShown;
    }
    let text = decode(bytes).replace("\r\n", "\n");
    if text.contains('\0') {
        Content::NotShown
    } else if is_write_up(path) {
        Content::Prose(text)
    } else {
        Content::Code(text)
    }
}
