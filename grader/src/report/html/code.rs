//! A hand-in for the marker to read. A student's own `.html` is shown here, and never opened.

use askama::Template;

use super::filters;
use crate::model::{Tree, extension, is_write_up};
use crate::text::decode;

const LONGEST_FILE: usize = 256 << 10;
const LONGEST_PAGE: usize = 2 << 20;

#[derive(Template)]
#[template(path = "code.html")]
struct Page<'a> {
    id: &'a str,
    files: Vec<File<'a>>,
}

struct File<'a> {
    path: &'a str,
    view: View,
}

enum View {
    Code(String),
    Prose(String),
    /// A browser hands it to a viewer.
    Document,
    Withheld,
}

pub fn code(id: &str, files: &Tree) -> askama::Result<String> {
    let mut room = LONGEST_PAGE;
    let files = files.files().map(|(path, bytes)| {
        let text =
            (bytes.len() <= LONGEST_FILE.min(room)).then(|| decode(bytes).replace("\r\n", "\n"));
        let view = match text.filter(|text| !text.contains('\0')) {
            _ if ["pdf", "docx", "odt", "png", "jpg", "jpeg"]
                .contains(&extension(path).as_str()) =>
            {
                View::Document
            }
            None => View::Withheld,
            Some(text) => {
                room -= bytes.len();
                if is_write_up(path) { View::Prose(text) } else { View::Code(text) }
            }
        };
        File { path, view }
    });
    Page { id, files: files.collect() }.render()
}
