//! The page on which holds are settled.

use anyhow::{Result, anyhow};
use askama::Template;
use axum::response::Response;

use crate::app::Visit;
use crate::form::{self, Form};
use crate::reply;
use class::holds::Question;
use class::report::html::{Site, Tab, filters, handle};
use class::workflow::batch::{AttemptRow, attempts_of};
use class::workflow::marking::Snapshot;
use model::{HoldKind, WHOLE_CLASS};

#[derive(Template)]
#[template(path = "holds.html")]
struct Page<'a> {
    holds: Vec<Row<'a>>,
    held_grades: usize,
    sheet_error: Option<&'a String>,
}

struct Row<'a> {
    question: &'a Question,
    /// The name of each student whom it holds, with their handle.
    students: Vec<(String, String)>,
    is_shared: bool,
    /// Those to choose from, if the doubt is about which counts.
    attempts: Vec<AttemptRow>,
}

pub async fn page(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let (site, scores) =
                (visit.site(&snapshot, &[])?, visit.app.marking.scores_now(&snapshot)?);
            let rows = scores.questions.iter().map(|question| row(&site, &snapshot, question));
            let mut page = Page {
                holds: rows.collect::<Result<_>>()?,
                held_grades: scores
                    .results
                    .submissions
                    .iter()
                    .filter(|it| !it.holds.is_empty())
                    .count(),
                sheet_error: snapshot.sheet_error.as_ref(),
            };
            // The order of the ids would hint at the names.
            if site.mask.is_on() {
                page.holds.sort_by_cached_key(|row| (!row.is_shared, row.students.clone()));
            }
            reply::form_page(&site, Tab::Holds, "holds", &page)
        })
        .await
}

fn row<'a>(site: &Site, snapshot: &Snapshot, question: &'a Question) -> Result<Row<'a>> {
    let Question { hold, doubts } = question;
    let members =
        doubts.iter().flat_map(|it| &it.students).flat_map(|id| snapshot.class.member(id));
    let mut students =
        Vec::from_iter(members.map(|it| (site.name(&it.id, it.name()), handle(&it.id))));
    students.sort();
    students.dedup();
    let is_shared = hold.id == WHOLE_CLASS;
    let mut attempts = Vec::new();
    if hold.kind == HoldKind::Attempt && !is_shared {
        attempts = attempts_of(&snapshot.class, &snapshot.board, &hold.id)?;
    }
    Ok(Row { question, students, is_shared, attempts })
}

pub async fn settle(visit: Visit, form: Form) -> Response {
    visit
        .answer(move |visit| {
            let (marking, sender) = (&visit.app.marking, &form.sender(visit));
            match form.get("use").zip(form.get("student")) {
                Some((chosen, student)) => {
                    let chosen = chosen.parse().map_err(|why: &str| anyhow!(why))?;
                    marking.choose_attempt(sender, student, chosen)?;
                }
                None => marking.accept(sender, form.get("hold").unwrap_or_default())?,
            }
            Ok(form::saved())
        })
        .await
}
