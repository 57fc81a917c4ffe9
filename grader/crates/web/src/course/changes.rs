//! The files of an attempt, and what changed between two.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use askama::Template;
use axum::extract::{Path, Query};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::Response;
use serde::Deserialize;
use similar::{ChangeTag, TextDiff};

use super::caller::{Caller, not_found, work_of};
use crate::routes::Named;
use class::report::html::filters;
use class::workflow::serve::AttemptView;
use model::Tree;
use model::text::{clip, decode, with_line_feeds};

const LARGEST_FILE: usize = 256 << 10;
const MOST_LINES: usize = 10_000;
const LONGEST_LINE: usize = 1000;
/// After this, the rest of a comparison is rough.
const COMPARING_TIME: Duration = Duration::from_secs(1);

#[derive(Template)]
#[template(path = "course/changes.html")]
struct Page<'a> {
    assignment: &'a str,
    address: String,
    new: &'a AttemptView,
    old: Option<&'a AttemptView>,
    others: Vec<&'a AttemptView>,
    files: Vec<ChangedFile>,
}

struct ChangedFile {
    path: String,
    state: &'static str,
    /// Each line's sign and text. It is empty if the file is not text, or is too large to show.
    lines: Vec<(char, String)>,
}

#[derive(Deserialize)]
pub struct Against {
    from: Option<String>,
}

pub async fn page(
    caller: Caller,
    Path(Named { name }): Path<Named>,
    Query(against): Query<Against>,
) -> Response {
    caller
        .answer(move |caller| {
            let work = caller.coursework()?;
            let attempts =
                Vec::from_iter(work.standing()?.attempts.into_iter().map(|(attempt, _)| attempt));
            let find = |receipt: &str| {
                attempts.iter().find(|it| it.receipt == receipt).ok_or_else(not_found)
            };
            let new = find(&name)?;
            let old = against.from.as_deref().map(find).transpose()?;
            let old = old.or(attempts[..new.number - 1].last());
            let old_files =
                old.map(|old| work.files(&old.receipt)).transpose()?.unwrap_or_default();
            let assignment = work.assignment().name();
            let page = Page {
                address: work_of(work.person, assignment),
                others: attempts.iter().filter(|it| it.number != new.number).collect(),
                files: compare(&old_files, &work.files(&name)?),
                assignment,
                new,
                old,
            };
            caller.page(assignment, "", &page)
        })
        .await
}

fn compare(old: &Tree, new: &Tree) -> Vec<ChangedFile> {
    let (deadline, mut shown) = (Instant::now() + COMPARING_TIME, 0);
    let paths = BTreeSet::from_iter(old.paths().chain(new.paths()));
    let changed = paths.into_iter().filter(|path| old.get(path) != new.get(path)).map(|path| {
        let both = [old.get(path), new.get(path)];
        let state = match both {
            [None, _] => "new",
            [_, None] => "removed",
            _ => "changed",
        };
        let mut lines = Vec::new();
        if shown < MOST_LINES
            && both.iter().flatten().all(|it| it.len() <= LARGEST_FILE && !it.contains(&0))
        {
            let [before, after] =
                both.map(|it| with_line_feeds(&decode(it.map_or(&[], |bytes| bytes))));
            let diff = TextDiff::configure().deadline(deadline).diff_lines(&before, &after);
            for hunk in diff.unified_diff().iter_hunks() {
                lines.push(('@', hunk.header().to_string()));
                lines.extend(hunk.iter_changes().map(|change| {
                    let sign = match change.tag() {
                        ChangeTag::Equal => ' ',
                        ChangeTag::Delete => '-',
                        ChangeTag::Insert => '+',
                    };
                    (sign, clip(change.value().trim_end_matches('\n'), LONGEST_LINE))
                }));
            }
        }
        shown += lines.len();
        lines.retain(|_| shown <= MOST_LINES);
        ChangedFile { path: path.to_owned(), state, lines }
    });
    changed.collect()
}

pub async fn download(caller: Caller, Path(Named { name }): Path<Named>) -> Response {
    let headers = [(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, "attachment")];
    caller
        .answer(move |caller| {
            Ok((headers, engine::files::zip(&caller.coursework()?.files_as_sent(&name)?)?))
        })
        .await
}
