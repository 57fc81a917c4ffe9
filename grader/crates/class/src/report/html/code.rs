//! The page on which the staff read one submission's files.

use askama::Template;

use super::listing::{Content, Lister, Listing, ShownFile};
use super::{Head, Site, Tab, filters};
use model::Tree;

#[derive(Template)]
#[template(path = "code.html")]
struct Page<'a> {
    id: &'a str,
    files: Vec<ShownFile>,
}

/// The page that shows the files of the submission `id`.
pub fn code(site: &Site, id: &str, tree: &Tree) -> askama::Result<String> {
    let url = format!("../sources/{}/", site.stem(id));
    let lister = Lister { tree, url, program: "", starters: &[], mask: &site.mask };
    let head = Head { title: id, tab: Some(Tab::Class), root: "../", ..Head::default() };
    site.page(head, &Page { id, files: lister.files() })
}
