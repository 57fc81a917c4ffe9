//! A submission for the marker to read. A student's `.html` file is shown as text, never opened.

use askama::Template;

use super::filters;
use super::listing::{Content, Lister, Listing, ShownFile, url_path};
use super::mask::Mask;
use model::Tree;

#[derive(Template)]
#[template(path = "code.html")]
struct Page<'a> {
    id: &'a str,
    files: Vec<ShownFile>,
}

/// The page that shows the files of the submission `id`.
pub fn code(id: &str, tree: &Tree) -> askama::Result<String> {
    let url = format!("../sources/{}/", url_path(id));
    let lister = Lister { tree, url, program: "", starters: &[], mask: &Mask::default() };
    Page { id, files: lister.files() }.render()
}
