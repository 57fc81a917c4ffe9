//! The staff's pages about the whole course. Each assignment is marked on a site of its own.

use anyhow::Result;
use askama::Template;
use axum::extract::Path;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::Response;
use jiff::Timestamp;

use super::caller::{Caller, Done, home_of, in_address, not_found};
use super::guard::place_of;
use crate::form::Form;
use crate::routes::Named;
use class::course::{Assignment, Person};
use class::report::gradebook;
use class::report::html::term::STAFF_FOLDER;
use class::report::html::{filters, handle};
use class::workflow::course::links::{self, Credential};
use class::workflow::serve::{
    Disputed, LONGEST_REGRADE_TEXT, Line, LiveAssignment, QueueReport, Regrade, Reply, the_server,
};
use model::text::{count, list};

/// How many of the jobs that wait the queue's page lists.
const MOST_JOBS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "course/staff.html")]
struct Home<'a> {
    course: &'a str,
    problems: Vec<String>,
    rows: Vec<Row<'a>>,
    students: usize,
    /// How many requests for a regrade are open, and how many of those are this marker's.
    regrades: (usize, usize),
}

struct Row<'a> {
    assignment: &'a Assignment,
    /// How many students have work, and how many attempts there are. `None` if it is not ready.
    work: Option<(usize, usize)>,
    is_released: bool,
}

#[derive(Template)]
#[template(path = "course/queue.html")]
struct Queue(QueueReport);

#[derive(Template)]
#[template(path = "course/people.html")]
struct People<'a> {
    people: &'a [Person],
}

#[derive(Template)]
#[template(path = "course/regrades.html")]
struct Regrades<'a> {
    requests: Vec<Asked<'a>>,
}

struct Asked<'a> {
    assignment: &'a Assignment,
    regrade: Regrade,
    is_own: bool,
    live: &'a LiveAssignment,
}

impl Row<'_> {
    /// What to ask before a release.
    fn question(&self) -> String {
        let until = self.assignment.free_until().map(|last| {
            let last = last.strftime("%F %R");
            format!(" Students can hand in until {last}, and will see its hidden verdicts.")
        });
        format!(
            "Release {}? That cannot be taken back.{}",
            self.assignment.name(),
            until.unwrap_or_default()
        )
    }
}

impl Queue {
    /// The first jobs, each with where it is.
    fn jobs(&self) -> Vec<(String, &Line)> {
        let QueueReport { running, waiting } = &self.0;
        let running = running
            .iter()
            .map(|it| (if it.is_on_cluster { "on Slurm" } else { "running" }.to_owned(), it));
        running.chain((1..=MOST_JOBS_SHOWN).map(|place| place.to_string()).zip(waiting)).collect()
    }
}

impl Asked<'_> {
    /// It scores the group, so only the form for an answer asks for it.
    fn now(&self) -> Option<Disputed> {
        self.live.disputed(&self.regrade.student, &self.regrade.part).ok()
    }

    fn time(&self, time: &i64) -> String {
        self.assignment
            .on_calendar(*time)
            .map(|it| it.strftime("%F %R").to_string())
            .unwrap_or_default()
    }
}

/// Those that are open come first, and of those the caller's own.
fn requests(caller: &Caller) -> Result<Vec<Asked<'_>>> {
    let mut requests = Vec::new();
    for (assignment, live) in caller.course().assignments.iter().zip(&caller.edition.assignments) {
        requests.extend(live.regrades()?.into_iter().map(|regrade| {
            // One whose marker cannot sign in, such as a sheet, is for whoever comes first.
            let marker =
                regrade.marker.as_ref().and_then(|marker| caller.edition.accounts.get(marker));
            let is_own =
                marker.filter(|it| it.student.is_none()).is_none_or(|it| it.name == caller.name());
            Asked { assignment, live, regrade, is_own }
        }));
    }
    requests.sort_by_key(|it| (it.regrade.answer.is_some(), !it.is_own, it.regrade.asked));
    Ok(requests)
}

pub async fn home(caller: Caller) -> Response {
    caller
        .answer(|caller| {
            let (course, mut rows) = (caller.course(), Vec::new());
            for (at, (assignment, live)) in
                course.assignments.iter().zip(&caller.edition.assignments).enumerate()
            {
                let work = live.is_ready()?.then(|| live.count()).transpose()?;
                rows.push(Row {
                    assignment,
                    work,
                    is_released: caller.edition.term.is_released(at)?,
                });
            }
            let mut open = requests(caller)?;
            open.retain(|it| it.regrade.answer.is_none());
            let home = Home {
                course: &course.name,
                problems: caller.site.course.problems(),
                students: course.people.len(),
                regrades: (open.len(), open.iter().filter(|it| it.is_own).count()),
                rows,
            };
            caller.page("the staff", "", &home)
        })
        .await
}

pub async fn queue(caller: Caller) -> Response {
    caller.answer(|caller| caller.page("the queue", "", &Queue(caller.site.course.queue()))).await
}

pub async fn people(caller: Caller) -> Response {
    caller
        .answer(|caller| caller.page("people", "", &People { people: &caller.course().people }))
        .await
}

pub async fn new_link(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let account = caller
                .edition
                .accounts
                .find(caller.course(), form.get("person").unwrap_or_default())?;
            // Each of the staff could otherwise mark under another's name.
            anyhow::ensure!(
                account.student.is_some(),
                "only `grader course links` makes links for the staff"
            );
            let secret = caller.site.course.store.write(|facts| {
                form.get("revoke")
                    .map_or(Ok(()), |_| links::revoke(facts, account, caller.name()))?;
                Credential::Link.grant(facts, account)
            })?;
            caller.site.course.log.note(format!(
                "{}: made a link for {}",
                caller.name(),
                account.name
            ));
            Ok(Done::said(format!(
                "For {}: {}",
                account.address,
                links::link(&caller.origin, &secret)
            )))
        })
        .await
}

pub async fn regrades(caller: Caller) -> Response {
    caller
        .answer(|caller| caller.page("regrades", "", &Regrades { requests: requests(caller)? }))
        .await
}

pub async fn answer(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let app = caller.site.marking(caller.live_assignment()?)?;
            let reply = Reply {
                request: form.get("request").unwrap_or_default(),
                by: caller.name(),
                text: form.get("text").unwrap_or_default(),
                points: form.get("points"),
                seen: form.get("seen").unwrap_or_default(),
            };
            let at = caller.assignment.ok_or_else(not_found)?;
            caller.site.course.answer(&caller.edition, at, &app.marking, &reply)?;
            Ok(Done::said("The answer is saved."))
        })
        .await
}

pub async fn release(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let (at, final_only) =
                (caller.assignment.ok_or_else(not_found)?, form.get("final_only").is_some());
            let counted =
                caller.site.course.release(&caller.edition, at, final_only, caller.name())?;
            let others = list([counted.not_final, counted.awaited, counted.behind].concat(), 10);
            let others = if others.is_empty() {
                others
            } else {
                format!(" These get their grade later: {others}.")
            };
            Ok(Done::said(format!("Released to {}.{others}", count(counted.released, "student"))))
        })
        .await
}

pub async fn extend(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            caller.coursework()?.extend(form.get("days").unwrap_or_default(), caller.name())?;
            let work = caller.coursework()?;
            Ok(Done::said(format!("It is now due {}.", work.time(work.due()?))))
        })
        .await
}

pub async fn set_partners(caller: Caller, form: Form) -> Response {
    caller
        .answer(move |caller| {
            let others = form.get("partners").unwrap_or_default().split([',', ';']).map(str::trim);
            let others = Vec::from_iter(others.filter(|label| !label.is_empty()));
            caller.coursework()?.set_partners(&others, caller.name())?;
            Ok(Done::said("The group is saved."))
        })
        .await
}

/// The folder of the staff's reports, once they are up to date.
fn reports(caller: &Caller) -> Result<std::path::PathBuf> {
    caller.site.course.settle(&the_server())?;
    Ok(caller.edition.term.grades_folder())
}

pub async fn gradebook(caller: Caller) -> Response {
    caller.answer(|caller| caller.written_page(&reports(caller)?.join(gradebook::PAGE))).await
}

pub async fn gradebook_table(caller: Caller) -> Response {
    let name = format!("attachment; filename=gradebook-{}.csv", Timestamp::now().strftime("%F"));
    let headers =
        [(CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, name)];
    caller
        .answer(|caller| Ok((headers, std::fs::read(reports(caller)?.join(gradebook::CSV))?)))
        .await
}

pub async fn term(caller: Caller, Path(Named { name }): Path<Named>) -> Response {
    caller
        .answer(move |caller| {
            let place = name.strip_suffix(".html").and_then(|id| place_of(&caller.edition, id));
            let person = &caller.course().people[place.ok_or_else(not_found)?];
            caller.written_page(
                &reports(caller)?.join(STAFF_FOLDER).join(format!("{}.html", person.id)),
            )
        })
        .await
}
