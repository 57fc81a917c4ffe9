//! The frame of every page. The same pages are written as files, and served by `grader mark`.

use std::any::Any;

use askama::Template;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::filters;
use super::mask::Mask;

/// Where pages are shown, and to whom.
#[derive(Default)]
pub struct Site {
    pub assignment: String,
    /// `None` for pages that are files.
    pub served: Option<Served>,
    /// `None` unless it is one of a course server's own pages.
    pub bar: Option<Bar>,
    /// What allows a page's own script. No student can know it.
    pub nonce: String,
    pub mask: Mask,
}

/// What only a served page has.
pub struct Served {
    /// The name that is kept with each mark.
    pub marker: String,
    /// What the page's scripts need to know of the server, as JSON.
    pub server: String,
    /// The address of the whole course, if the marker has signed in to one.
    pub course: Option<&'static str>,
}

/// The top of a course server's own pages.
#[derive(Default, Template)]
#[template(path = "bar.html")]
pub struct Bar {
    /// Each link's address and words.
    pub links: Vec<(String, String)>,
    /// The account that is signed in. Empty if none is.
    pub account: String,
    /// The name of the student as whom one of the staff sees the page.
    pub seen_as: Option<String>,
    /// Whether the page can sign out. One that was written as a file runs no script of the server's.
    pub has_script: bool,
}

/// A section of the site.
#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Class,
    Marking,
    Holds,
    Similar,
    Team,
    Export,
}

/// All of a page but its body.
#[derive(Default)]
pub struct Head<'a> {
    pub title: &'a str,
    /// `None` for a student's page. As a file it stands alone, with no link to the staff's pages.
    pub tab: Option<Tab>,
    /// The way from the page to the top of the site, such as `../`.
    pub root: &'a str,
    /// The page's own style sheet.
    pub style: &'a str,
    /// The page's own script.
    pub script: &'a str,
}

#[derive(Template)]
#[template(path = "base.html")]
struct Frame<'a> {
    site: &'a Site,
    head: Head<'a>,
    /// Each link's address from the top, its words, and whether it is to this section.
    tabs: Vec<(&'static str, &'static str, bool)>,
    body: String,
}

impl Site {
    /// For pages that are written as files.
    pub fn of_files(assignment: &str) -> Site {
        Site { assignment: assignment.to_owned(), ..Site::default() }
    }

    /// A whole page.
    pub fn page(&self, head: Head, body: &impl Template) -> askama::Result<String> {
        let tabs = self.tabs(head.tab);
        self.render(&Frame { site: self, head, tabs, body: self.render(body)? })
    }

    /// A piece of a page. The `line` and `text` filters hide names in it, if the site does.
    pub fn render(&self, piece: &impl Template) -> askama::Result<String> {
        piece.render_with_values(&(filters::MASK, &self.mask as &dyn Any))
    }

    /// What a page calls a student who is known by `name`.
    pub fn name(&self, id: &str, name: &str) -> String {
        self.mask.alias(id).unwrap_or(name).to_owned()
    }

    /// What stands for a student in an address, as in `feedback/STEM.html`.
    pub fn stem(&self, id: &str) -> String {
        match self.mask.alias(id) {
            Some(_) => handle(id),
            None => utf8_percent_encode(id, NON_ALPHANUMERIC).to_string(),
        }
    }

    /// The address, from the top, at which a student is marked. Files have none.
    pub fn marking_address(&self, id: &str) -> Option<String> {
        self.served.as_ref().map(|_| format!("mark?student={}", handle(id)))
    }

    fn tabs(&self, current: Option<Tab>) -> Vec<(&'static str, &'static str, bool)> {
        let is_served = self.served.is_some();
        let all = [
            (Tab::Class, "index.html", "Class", true),
            (Tab::Marking, "mark", "Marking", is_served),
            (Tab::Holds, "holds", "Holds", is_served),
            (Tab::Similar, "similar/index.html", "Similar", true),
            (Tab::Team, "team", "Team", is_served),
            (Tab::Export, "export", "Export", is_served),
        ];
        let shown = all.into_iter().filter(|it| it.3 && (is_served || current.is_some()));
        shown.map(|(tab, address, words, _)| (address, words, Some(tab) == current)).collect()
    }
}

/// What stands for a student's id in a page and its address, so that names can be hidden.
pub fn handle(id: &str) -> String {
    model::fingerprint(&id)[..16].to_owned()
}
