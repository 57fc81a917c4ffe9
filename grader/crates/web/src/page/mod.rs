//! The marking page's HTML. The server writes all of it, and the script only puts it in place.

mod files;
mod panels;

use askama::Template;
use serde::{Deserialize, Serialize};

use class::report::html::filters;
use class::report::html::mask::Mask;
use class::workflow::batch::GroupScores;
use class::workflow::marking::{QueuedGroup, Snapshot, handle};
use model::text::list;
use model::{SubmissionResult, Versions, fingerprint};

/// How a marker has set up the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The one manual part that is being marked.
    pub part: Option<String>,
    pub hides_names: bool,
    /// The `files_key` of the files that the page already has.
    pub files_key: String,
}

/// One group, as the page shows it.
#[derive(Serialize)]
pub struct View {
    /// The handle of its first member.
    student: String,
    title: String,
    /// How many groups are left to mark, and how many there are.
    left: usize,
    total: usize,
    /// How many groups fail in the same way, with this one.
    alike: usize,
    seen: Vec<String>,
    versions: Versions,
    files_key: String,
    /// `None` if the page already has them.
    files: Option<String>,
    notes: String,
    marks: String,
    facts: String,
}

/// What each piece of a view is made from.
struct Shown<'a> {
    snapshot: &'a Snapshot,
    group: &'a QueuedGroup,
    grades: GroupScores,
    settings: &'a Settings,
    mask: Mask,
}

#[derive(Template)]
#[template(path = "marking/page.html")]
struct Page<'a> {
    snapshot: &'a Snapshot,
    marker: &'a str,
}

#[derive(Template)]
#[template(path = "marking/list.html")]
struct List {
    /// Each group's handle and title, and whether it is left to mark.
    rows: Vec<(String, String, bool)>,
}

/// The page, with no student in it yet. `marker` is the name that it starts with.
pub fn page(snapshot: &Snapshot, marker: &str) -> askama::Result<String> {
    Page { snapshot, marker }.render()
}

/// Every group, to choose one from.
pub fn class_list(snapshot: &Snapshot, settings: &Settings) -> askama::Result<String> {
    let unmarked = snapshot.unmarked(settings.part.as_deref());
    let mut rows = Vec::new();
    for group in snapshot.queue.in_order(settings.hides_names) {
        let is_left = unmarked.contains(&group.number);
        rows.push((handle(&group.ids[0]), title(group, settings), is_left));
    }
    List { rows }.render()
}

/// One group. `left` is how many are left to mark.
pub fn view(
    snapshot: &Snapshot,
    group: &QueuedGroup,
    settings: &Settings,
    left: usize,
) -> anyhow::Result<View> {
    let grades = snapshot.scores_of(group)?;
    let mut mask = Mask::default();
    if settings.hides_names {
        mask = Mask::new(grades.results.iter().map(|it| (it.id.as_str(), &it.student)));
    }
    let versions = group.versions();
    let files_key = fingerprint(&(&versions, grades.author(), settings.hides_names));
    let shown = Shown { snapshot, group, grades, settings, mask };
    Ok(View {
        student: handle(&group.ids[0]),
        title: title(group, settings),
        left,
        total: snapshot.queue.groups.len(),
        alike: snapshot.queue.failing_like(group).len(),
        seen: snapshot.board.ids_seen_with(&group.ids[0]),
        versions,
        files: if files_key == settings.files_key { None } else { Some(files::render(&shown)?) },
        files_key,
        notes: files::render_notes(&shown)?,
        marks: panels::render_marks(&shown)?,
        facts: panels::render_facts(&shown)?,
    })
}

fn title(group: &QueuedGroup, settings: &Settings) -> String {
    match (settings.hides_names, group.ids.len()) {
        (false, _) => list(&group.names, 4),
        (true, 1) => format!("Student {}", group.number),
        (true, _) => format!("Group {}", group.number),
    }
}

impl Shown<'_> {
    /// What the page calls one member of the group.
    fn name_of(&self, id: &str) -> String {
        let place = self.group.ids.iter().position(|member| member == id).unwrap_or_default();
        if self.settings.hides_names {
            format!("Partner {}", place + 1)
        } else {
            self.group.names[place].clone()
        }
    }

    fn is_shared(&self) -> bool {
        self.group.ids.len() > 1
    }

    /// The result of the member whose code counts.
    fn authors_result(&self) -> &SubmissionResult {
        let mut results = self.grades.results.iter();
        results.find(|result| result.id == *self.grades.author()).unwrap_or(&self.grades.results[0])
    }
}
