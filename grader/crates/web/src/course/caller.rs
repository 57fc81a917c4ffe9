//! One request that the guard has let in, and the ways to answer it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use askama::Template;
use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use serde::Serialize;

use super::CourseSite;
use crate::address::random_name;
use crate::reply::NO_SUCH_PAGE;
use class::course::{Course, Person};
use class::report::html::{Bar, FEEDBACK_STYLE, Head, Site};
use class::workflow::course::links::Account;
use class::workflow::serve::{Coursework, Edition, LiveAssignment, Refusal};
use model::text::one_line;

const STYLE: [&str; 3] = [
    FEEDBACK_STYLE,
    include_str!("../../templates/forms.css"),
    include_str!("../../templates/course/course.css"),
];
/// What no page of a course's may do.
const NEVER: &str =
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Clone)]
pub struct Caller {
    /// How long the server took to find out who it is. It may have been reading a changed file.
    pub delay: Duration,
    pub(super) site: Arc<CourseSite>,
    pub edition: Arc<Edition>,
    pub account: Option<Account>,
    /// That of their session or their link.
    pub secret: Option<String>,
    /// The site's own, as they reach it.
    pub origin: String,
    /// The places of the student and the assignment that the request is about.
    pub student: Option<usize>,
    pub assignment: Option<usize>,
}

/// A request that is not done.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Denied {
    pub status: StatusCode,
    why: String,
}

/// What came of a form. `course.js` reads it.
#[derive(Default, Serialize)]
pub struct Done {
    /// The address to show next. With none, the page is brought up to date.
    pub go: Option<String>,
    pub said: String,
}

impl Denied {
    pub fn new(status: StatusCode, why: impl Into<String>) -> Denied {
        Denied { status, why: why.into() }
    }

    /// Only the staff read an error that is no [`Refusal`], since it may name a file or a student.
    pub(super) fn of(site: &CourseSite, error: &anyhow::Error, is_for_staff: bool) -> Denied {
        if let Some(Denied { status, why }) = error.downcast_ref() {
            return Denied::new(*status, why);
        }
        let status = match error.downcast_ref() {
            Some(Refusal::Invalid(_)) => StatusCode::UNPROCESSABLE_ENTITY,
            Some(Refusal::TooLarge(_)) => StatusCode::PAYLOAD_TOO_LARGE,
            Some(Refusal::TooOften(_)) => StatusCode::TOO_MANY_REQUESTS,
            Some(Refusal::NotFound(_)) => StatusCode::NOT_FOUND,
            None if is_for_staff => StatusCode::UNPROCESSABLE_ENTITY,
            None => {
                site.course.log.warn(format!("a request failed: {error:#}"));
                let why =
                    "the server failed, and its disk may be full. Try again, and tell the staff";
                return Denied::new(StatusCode::INTERNAL_SERVER_ERROR, why);
            }
        };
        Denied::new(status, format!("{error:#}"))
    }
}

impl IntoResponse for Denied {
    fn into_response(self) -> Response {
        (self.status, self.why).into_response()
    }
}

impl Done {
    pub fn said(said: impl Into<String>) -> Json<Done> {
        Json(Done { go: None, said: one_line(&said.into()) })
    }

    pub fn go(address: impl Into<String>) -> Json<Done> {
        Json(Done { go: Some(address.into()), said: String::new() })
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Caller, StatusCode> {
        parts.extensions.remove().ok_or(StatusCode::FORBIDDEN)
    }
}

pub fn not_found() -> Refusal {
    Refusal::NotFound(NO_SUCH_PAGE.to_owned())
}

/// An id or a name, as a piece of an address.
pub fn in_address(name: &str) -> String {
    Site::default().stem(name)
}

/// The address of a student's own page.
pub fn home_of(person: &Person) -> String {
    format!("/students/{}/", in_address(&person.id))
}

/// The address of a student's page for one assignment.
pub fn work_of(person: &Person, assignment: &str) -> String {
    format!("{}assignments/{}", home_of(person), in_address(assignment))
}

impl Caller {
    /// Does `work` where it may wait for the disk.
    pub async fn answer<T: IntoResponse>(
        self,
        work: impl FnOnce(&Caller) -> Result<T> + Send + 'static,
    ) -> Response {
        let (site, is_staff) = (self.site.clone(), self.is_staff());
        let answer =
            tokio::task::spawn_blocking(move || work(&self).map(IntoResponse::into_response));
        let answer = answer.await.map_err(anyhow::Error::from).flatten();
        answer.unwrap_or_else(|error| Denied::of(&site, &error, is_staff).into_response())
    }

    pub fn course(&self) -> &Course {
        &self.edition.term.course
    }

    pub fn is_staff(&self) -> bool {
        self.account.as_ref().is_some_and(|account| account.student.is_none())
    }

    /// The name of their account.
    pub fn name(&self) -> &str {
        self.account.as_ref().map_or("", |account| &account.name)
    }

    pub fn person(&self) -> Result<&Person> {
        Ok(&self.course().people[self.student.ok_or_else(not_found)?])
    }

    pub fn live_assignment(&self) -> Result<&LiveAssignment> {
        Ok(&self.edition.assignments[self.assignment.ok_or_else(not_found)?])
    }

    /// The work that the address names.
    pub fn coursework(&self) -> Result<Coursework<'_>> {
        self.coursework_in(self.assignment.ok_or_else(not_found)?)
    }

    pub fn coursework_in(&self, at: usize) -> Result<Coursework<'_>> {
        self.site.course.coursework(&self.edition, at, self.student.ok_or_else(not_found)?)
    }

    /// The student's work in each assignment that is open and ready.
    pub fn all_coursework(&self) -> Result<Vec<Coursework<'_>>> {
        self.person()?;
        let each = (0..self.edition.assignments.len()).map(|at| self.coursework_in(at));
        each.filter(|found| !found.as_ref().is_err_and(|error| error.is::<Refusal>())).collect()
    }

    /// Where someone goes once they have signed in.
    pub fn start_of(&self, account: &Account) -> String {
        account.student.map_or("/staff/".to_owned(), |at| home_of(&self.course().people[at]))
    }

    fn bar(&self, has_script: bool) -> Bar {
        let person = self.person().ok().filter(|_| self.account.is_some());
        let mut links = vec![("/".to_owned(), self.course().name.clone())];
        if let Some(person) = person.filter(|_| self.is_staff()) {
            links.push((home_of(person), person.name().to_owned()));
        } else if self.is_staff() {
            let own = [
                ("gradebook.html", "Gradebook"),
                ("_people", "People"),
                ("_regrades", "Regrades"),
                ("_queue", "Queue"),
            ];
            links.extend(
                own.map(|(address, words)| (format!("/staff/{address}"), words.to_owned())),
            );
        }
        let seen_as = person.filter(|_| self.is_staff()).map(|person| person.name().to_owned());
        Bar { links, account: self.name().to_owned(), seen_as, has_script }
    }

    /// A whole page. `script` is a module of its own.
    pub fn page(&self, title: &str, script: &str, body: &impl Template) -> Result<Response> {
        let site = Site {
            bar: Some(self.bar(true)),
            nonce: random_name()?,
            ..Site::of_files(&self.course().name)
        };
        let html =
            site.page(Head { title, style: &STYLE.concat(), script, ..Head::default() }, body)?;
        let policy = format!(
            "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; \
             connect-src 'self'; {NEVER}",
            site.nonce
        );
        Ok(([(CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response())
    }

    /// A page that was written as a file. It has the rest of its policy in itself.
    pub fn written_page(&self, path: &Path) -> Result<Response> {
        let html = std::fs::read_to_string(path).ok().context(not_found())?;
        let html = html.replacen("<body>", &format!("<body>\n{}", self.bar(false).render()?), 1);
        Ok(([(CONTENT_SECURITY_POLICY, NEVER)], Html(html)).into_response())
    }
}
