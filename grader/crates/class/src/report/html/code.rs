//! The page on which the staff read one submission's files.

use askama::Template;

use super::listing::{Content, Lister, Listing, ShownFile};
use super::{Head, Site, Tab, filters};
use model::Tree;

#[derive(Template)]
#[template(path = "code.html")]
struct Page<'a> {
    name: &'a str,
    /// The address of the student's feedback page.
    feedback: String,
    marking: Option<String>,
    files: Vec<ShownFile>,
}

/// The page that shows the files of the submission `id`. `name` is empty if it is not known.
pub fn code(site: &Site, id: &str, name: &str, tree: &Tree) -> askama::Result<String> {
    let stem = site.stem(id);
    let url = format!("../sources/{stem}/");
    let lister = Lister { tree, url, program: "", starters: &[], mask: &site.mask };
    let name = &site.name(id, if name.is_empty() { id } else { name });
    let page = Page {
        name,
        feedback: format!("../feedback/{stem}.html"),
        marking: site.marking_address(id),
        files: lister.files(),
    };
    site.page(Head { title: name, tab: Some(Tab::Class), root: "../", ..Head::default() }, &page)
}
