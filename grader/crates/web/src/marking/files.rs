//! A group's files, and the comments and findings that go at their lines.

use anyhow::Result;
use askama::Template;
use similar::{ChangeTag, TextDiff};

use super::view::Shown;
use class::marks::log::Mark;
use class::report::html::filters;
use class::report::html::listing::{Content, Lister, Listing, Role, ShownFile};
use class::workflow::marking::handle;
use model::{Annotation, Tree};

#[derive(Template)]
#[template(path = "marking/files.html")]
struct Files {
    files: Vec<OwnedFile>,
    hides_names: bool,
}

struct OwnedFile {
    file: ShownFile,
    /// The handle of the member who submitted it.
    person: String,
    title: String,
}

#[derive(Template)]
#[template(path = "marking/notes.html")]
struct Notes {
    notes: Vec<Note>,
}

/// Something to show under a line.
struct Note {
    person: String,
    file: String,
    at: Annotation,
    kind: NoteKind,
}

enum NoteKind {
    Comment {
        id: String,
        value: String,
        by: String,
        is_item: bool,
    },
    Finding {
        is_symptom: bool,
    },
    /// Its text is the lines that were run in place of these.
    Patch,
}

/// The files of the member whose code counts, and then those of the others that differ.
pub(super) fn render(shown: &Shown) -> Result<String> {
    let class = &shown.snapshot.class;
    let program = class.suite().map_or("", |suite| &suite.build.program);
    let mut ids: Vec<_> = shown.group.ids.iter().collect();
    ids.sort_by_key(|id| *id != shown.grades.author());
    let mut files = Vec::new();
    let mut authors_tree = Tree::default();
    for (place, id) in ids.into_iter().enumerate() {
        let tree = &shown.snapshot.files(id)?;
        let person = handle(id);
        let url = format!("sources/{person}/");
        let lister =
            Lister { tree, url, program, starters: &class.starter_files(), mask: &shown.site.mask };
        for mut file in lister.files() {
            if authors_tree.get(&file.path) == tree.get(&file.path) {
                continue;
            }
            let mut title = file.path.clone();
            if shown.is_shared() {
                title += &format!(" ({})", shown.name_of(id));
            }
            file.anchor += &format!("-{place}");
            files.push(OwnedFile { file, person: person.clone(), title });
        }
        if place == 0 {
            authors_tree = tree.clone();
        }
    }
    // Each member's write-up comes before any code that does not count.
    let author = handle(shown.grades.author());
    files.sort_by_key(|OwnedFile { file, person, .. }| {
        (file.role.max(Role::WriteUp), *person != author && file.role < Role::Readme)
    });
    Ok(shown.site.render(&Files { files, hides_names: shown.site.mask.is_on() })?)
}

/// The findings, the patch, and then the markers' comments.
pub(super) fn render_notes(shown: &Shown) -> Result<String> {
    let mut notes = findings(shown);
    notes.extend(patched_lines(shown)?);
    let board = &shown.snapshot.board;
    for value in board.settled_for(&shown.group.ids[0]) {
        if let Mark::Comment { id, value: Some(comment) } = &value.mark
            && let Some(anchor) = &comment.anchor
            && let Some(text) = board.words_of(comment, &board.marks_of(&comment.students[0]))
        {
            let file =
                shown.snapshot.class.file(shown.snapshot.work(&anchor.student), &anchor.file)?;
            notes.push(Note {
                person: handle(&anchor.student),
                file: anchor.file.clone(),
                at: file.place(anchor, &text),
                kind: NoteKind::Comment {
                    id: id.clone(),
                    value: value.id.clone(),
                    by: value.marker().to_owned(),
                    is_item: comment.item.is_some(),
                },
            });
        }
    }
    Ok(shown.site.render(&Notes { notes })?)
}

/// A patched copy has other lines than the page shows, so its findings are only among the facts.
fn findings(shown: &Shown) -> Vec<Note> {
    let result = shown.authors_result();
    let mut notes = Vec::new();
    for finding in result.findings.iter().filter(|_| result.patch.is_none()) {
        if let (Some(file), Some(line)) = (finding.file.clone(), finding.line) {
            notes.push(Note {
                person: handle(&result.id),
                file,
                at: Annotation { text: finding.message.clone(), line, last_line: line, gone: None },
                kind: NoteKind::Finding { is_symptom: finding.symptom },
            });
        }
    }
    notes
}

fn patched_lines(shown: &Shown) -> Result<Vec<Note>> {
    let (snapshot, author) = (shown.snapshot, shown.grades.author());
    let mut notes = Vec::new();
    for (file, text) in snapshot.current_patch(author).into_iter().flat_map(|patch| patch.files) {
        let original = snapshot.class.file(snapshot.work(author), &file)?.text;
        let diff = TextDiff::from_lines(&original, &text);
        for step in diff.ops().iter().filter(|step| step.tag() != similar::DiffTag::Equal) {
            let added = diff.iter_changes(step).filter(|it| it.tag() == ChangeTag::Insert);
            let text = added.map(|line| line.value()).collect::<String>().trim_end().to_owned();
            // Lines that are only added go under the line before them.
            let last_line = (step.old_range().end as u32).max(1);
            let line = (step.old_range().start as u32 + 1).min(last_line);
            let at = Annotation { text, line, last_line, gone: None };
            notes.push(Note {
                person: handle(author),
                file: file.clone(),
                at,
                kind: NoteKind::Patch,
            });
        }
    }
    Ok(notes)
}
