//! A student's pages. The staff see the same ones, with a few more forms.

use anyhow::{Result, ensure};
use askama::Template;
use axum::extract::{Path, Query, Request};
use axum::response::Response;
use serde::Deserialize;

use super::caller::{Caller, Done, home_of, in_address, not_found, work_of};
use super::upload;
use crate::form::Form;
use crate::routes::Named;
use class::course::Person;
use class::report::html::{self, Site, filters};
use class::workflow::course::TERM_PAGE;
use class::workflow::course::links::{Credential, link};
use class::workflow::serve::{
    AttemptView, Coursework, LONGEST_REGRADE_TEXT, Pairing, Partners, Regrade, Standing, Step,
};
use engine::intake::upload::{MOST_BYTES, MOST_FILES};
use model::text::{count, points, size};

/// In milliseconds. A page takes more to make than an answer for `grader submit` does.
const SHORTEST_PAUSE: u64 = 500;
const IDLE_PAUSE: u64 = 60_000;

#[derive(Template)]
#[template(path = "course/home.html")]
struct Home<'a> {
    person: &'a Person,
    rows: Vec<Row<'a>>,
    /// How many are left, and how many the term has.
    slip_days: (u32, u32),
    is_provisional: bool,
    has_term: bool,
    /// Whether they may have signed in without a link.
    can_make_link: bool,
}

struct Row<'a> {
    name: &'a str,
    due: String,
    state: String,
}

#[derive(Template)]
#[template(path = "course/assignment.html")]
struct Page<'a> {
    work: &'a Coursework<'a>,
    /// This page's own.
    address: String,
    due: String,
    price_now: Option<String>,
    left_today: Option<usize>,
    standing: Standing,
    selected: Option<Selected>,
    /// In milliseconds.
    pause: u64,
    partners: Partners,
    /// Their released score, and the address of their feedback if they have any.
    grade: Option<(String, Option<String>)>,
    regrades: Vec<Regrade>,
    is_staff: bool,
}

/// The attempt whose results the page shows.
struct Selected {
    attempt: AttemptView,
    files: Vec<String>,
    lacks: Vec<String>,
    step: Step,
    results: String,
}

#[derive(Deserialize)]
pub struct Wanted {
    attempt: Option<String>,
}

fn released_score(work: &Coursework) -> Option<String> {
    let shown = work.shown.as_ref()?;
    let out_of = shown.cell.score.map(|_| format!(" of {}", points(shown.max_score)));
    Some(shown.cell.words() + &out_of.unwrap_or_default())
}

pub async fn home(caller: Caller) -> Response {
    caller
        .answer(|caller| {
            let (person, all) = (caller.person()?, caller.all_coursework()?);
            let (mut rows, mut left, mut is_provisional) =
                (Vec::new(), caller.course().slip_days, false);
            for work in &all {
                left = left.saturating_sub(work.slip_days_taken(left)?);
                is_provisional |= work.shown.is_none();
                let state = released_score(work).unwrap_or_else(|| match work.count_attempts() {
                    _ if work.is_excused() => "excused".to_owned(),
                    0 => "nothing handed in".to_owned(),
                    attempts => count(attempts, "attempt"),
                });
                rows.push(Row {
                    name: work.assignment().name(),
                    due: work.time(work.due()?),
                    state,
                });
            }
            let home = Home {
                person,
                rows,
                slip_days: (left, caller.course().slip_days),
                is_provisional,
                has_term: all.iter().any(|work| work.shown.is_some()),
                can_make_link: caller.course().sign_in.is_some() && !caller.is_staff(),
            };
            caller.page(person.name(), "", &home)
        })
        .await
}

pub async fn assignment(caller: Caller, Query(wanted): Query<Wanted>) -> Response {
    caller
        .answer(move |caller| {
            let work = &caller.coursework()?;
            let (name, standing) = (work.assignment().name(), work.standing()?);
            let mut attempts = standing.attempts.iter().map(|(attempt, _)| attempt);
            let selected = match wanted.attempt {
                Some(receipt) => {
                    Some(attempts.find(|it| it.receipt == receipt).ok_or_else(not_found)?)
                }
                None => attempts.next_back(),
            };
            let selected = selected.map(|attempt| select(work, attempt)).transpose()?;
            let has_feedback =
                caller.edition.term.released_page(work.place(), work.person).exists();
            let feedback =
                format!("{}released/feedback/{}.html", home_of(work.person), in_address(name));
            // An attempt may be graded between the reading of the table and that of its results.
            let is_table_behind = selected.as_ref().is_some_and(|it| {
                !it.results.is_empty() && standing.attempts[it.attempt.number - 1].1.is_none()
            });
            let pause =
                selected.as_ref().and_then(|it| it.step.pause()).or(is_table_behind.then_some(0));
            let page = Page {
                address: work_of(work.person, name),
                due: work.time(work.due()?),
                price_now: work.price_now()?,
                left_today: work.left_today()?,
                pause: pause.map_or(IDLE_PAUSE, |pause| pause.max(SHORTEST_PAUSE)),
                partners: work.partners()?,
                grade: released_score(work).map(|score| (score, has_feedback.then_some(feedback))),
                regrades: work.regrades()?,
                is_staff: caller.is_staff(),
                work,
                standing,
                selected,
            };
            caller.page(name, r#"import "/app/handin.js";"#, &page)
        })
        .await
}

fn select(work: &Coursework, attempt: &AttemptView) -> Result<Selected> {
    let ((step, results), (files, lacks)) =
        (work.progress(&attempt.receipt)?, work.contents(&attempt.receipt)?);
    let results = results.map(|view| html::results(&Site::default(), &view)).transpose()?;
    Ok(Selected {
        attempt: attempt.clone(),
        files,
        lacks,
        step,
        results: results.unwrap_or_default(),
    })
}

pub async fn hand_in(caller: Caller, request: Request) -> Response {
    upload::take(caller, request, |caller, received| {
        let work = caller.coursework()?;
        let address = work_of(work.person, work.assignment().name());
        let mut said = format!("Handed in. The receipt is {}.", received.attempt.receipt);
        if received.attempt.number < work.count_attempts() {
            said += " It is not the last attempt by its time, so another may count in its place.";
        }
        Ok(axum::Json(Done {
            go: Some(format!("{address}?attempt={}", received.attempt.receipt)),
            said,
        }))
    })
    .await
}

pub async fn pair(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let (pairing, other, said) = match (form.get("accept"), form.get("cancel")) {
                (Some(other), _) => (Pairing::Accept, other, "You are partners."),
                (_, Some(other)) => (Pairing::Cancel, other, "The invitation is gone."),
                _ => (Pairing::Invite, form.get("invite").unwrap_or_default(), "They are invited."),
            };
            caller.coursework()?.pair(pairing, other)?;
            Ok(Done::said(said))
        })
        .await
}

pub async fn ask_for_regrade(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let part = form.all("part").next().unwrap_or_default();
            caller.coursework()?.ask_for_regrade(part, form.get("text").unwrap_or_default())?;
            Ok(Done::said("Your request is saved. The answer will be on this page."))
        })
        .await
}

pub async fn new_link(caller: Caller) -> Response {
    caller
        .answer(|caller| {
            let account = caller.account.as_ref().filter(|_| caller.course().sign_in.is_some());
            let account = account.ok_or_else(not_found)?;
            let secret =
                caller.site.course.store.write(|facts| Credential::Link.grant(facts, account))?;
            Ok(Done::said(format!("grader submit --link '{}'", link(&caller.origin, &secret))))
        })
        .await
}

pub async fn term(caller: Caller) -> Response {
    caller
        .answer(|caller| {
            ensure!(caller.all_coursework()?.iter().any(|work| work.shown.is_some()), not_found());
            caller.written_page(
                &caller.edition.term.released_folder(caller.person()?).join(TERM_PAGE),
            )
        })
        .await
}

pub async fn feedback(caller: Caller, Path(Named { name }): Path<Named>) -> Response {
    caller
        .answer(move |caller| {
            let at = name.strip_suffix(".html").and_then(|name| caller.edition.find(name));
            let work = caller.coursework_in(at.ok_or_else(not_found)?)?;
            // A corrected roster may have given this id to someone else since the page was written.
            ensure!(work.shown.is_some(), not_found());
            caller.written_page(&caller.edition.term.released_page(work.place(), work.person))
        })
        .await
}
