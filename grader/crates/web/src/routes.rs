//! What each address gives. No path of a request ever becomes a path on the disk.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use hyper::{Method, StatusCode};
use serde::Deserialize;

use super::reply::{self, Reply};
use crate::page;
use class::report::html;
use class::report::terminal::whole_run;
use class::report::view::StudentView;
use class::workflow::batch::StoredFile;
use class::workflow::marking::{Marking, Request, Snapshot, Step, handle};
use class::workflow::similar;
use model::text::{clip, without_colours};

/// The most characters of a case that the page shows.
const LONGEST_CASE: usize = 2 << 20;
const MOST_EARLIER_COMMENTS: usize = 300;

/// The marking page of one batch's folder.
pub struct Site {
    pub marking: Marking,
    pub marker: String,
}

/// Asks for a group, perhaps after an action.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ViewRequest {
    /// The handle of the student to step from.
    student: String,
    step: Step,
    settings: page::Settings,
    request: Option<Request>,
}

/// Names one of a student's cases or files.
#[derive(Deserialize)]
struct Named {
    student: String,
    name: String,
}

impl Site {
    /// The reply to a request that the guard has let in.
    pub fn answer(&self, method: &Method, path: &str, body: &[u8]) -> Reply {
        let reply = match *method {
            Method::GET => self.get(path),
            Method::POST => self.post(path, body),
            _ => return reply::error(StatusCode::METHOD_NOT_ALLOWED, "use GET or POST"),
        };
        match reply {
            Ok(Some(reply)) => reply,
            Ok(None) => reply::error(StatusCode::NOT_FOUND, "there is no such page"),
            Err(error) => reply::error(StatusCode::BAD_REQUEST, &format!("{error:#}")),
        }
    }

    fn get(&self, path: &str) -> Result<Option<Reply>> {
        let (folder, name) = path.split_once('/').unwrap_or(("", path));
        if folder == "app" {
            return Ok(reply::asset(name));
        }
        let snapshot = self.marking.snapshot()?;
        let id = name.strip_suffix(".html").filter(|id| snapshot.queue.find(&handle(id)).is_ok());
        Ok(Some(match (folder, name, id) {
            ("", "", _) => reply::page(page::page(&snapshot, &self.marker)?),
            ("", "index.html", _) => {
                let results = snapshot.results()?;
                let site = html::Site { nonce: html::script_nonce(&results), ..site(&snapshot) };
                reply::report(html::index(&site, &results)?, Some(&site.nonce))
            }
            ("feedback", _, Some(id)) => reply::report(feedback(&snapshot, id)?, None),
            ("code", _, Some(id)) => {
                reply::report(html::code(&site(&snapshot), id, &snapshot.files(id)?)?, None)
            }
            ("similar", _, _) => return similar_page(&snapshot, name),
            ("sources", _, _) => return students_file(&snapshot, name),
            _ => return Ok(None),
        }))
    }

    fn post(&self, path: &str, body: &[u8]) -> Result<Option<Reply>> {
        Ok(Some(match path {
            "view" => reply::json(&self.view(parse(body)?)?)?,
            "list" => reply::json(&page::class_list(&self.marking.snapshot()?, &parse(body)?)?)?,
            "comments" => reply::json(&earlier_comments(&self.marking.snapshot()?))?,
            "case" => reply::json(&self.case(parse(body)?)?)?,
            "source" => reply::json(&self.text_to_patch(parse(body)?)?)?,
            _ => return Ok(None),
        }))
    }

    fn view(&self, asked: ViewRequest) -> Result<page::View> {
        let ViewRequest { mut student, step, settings, request } = asked;
        if let Some(request) = &request
            && let Some(id) = self.marking.act(request)?
        {
            student = handle(&id);
        }
        let snapshot = self.marking.snapshot()?;
        let unmarked = snapshot.unmarked(settings.part.as_deref());
        let from = snapshot.queue.find(&student).ok().map(|(_, group)| group);
        let group = step.take(from, &snapshot.queue.in_order(settings.hides_names), &unmarked);
        page::view(&snapshot, group, &settings, unmarked.len())
    }

    fn case(&self, Named { student, name }: Named) -> Result<String> {
        let (result, case) = self.marking.run_check(&student, &name)?;
        Ok(clip(&without_colours(&whole_run(&result, case.as_deref()).to_string()), LONGEST_CASE))
    }

    fn text_to_patch(&self, Named { student, name }: Named) -> Result<String> {
        let snapshot = self.marking.snapshot()?;
        let (id, _) = snapshot.queue.find(&student)?;
        if let Some(text) = snapshot.current_patch(id).and_then(|mut it| it.files.remove(&name)) {
            return Ok(text);
        }
        let files = snapshot.files(id)?;
        Ok(StoredFile::new(files.get(&name).context("the submission has no such file")?).text)
    }
}

fn site(snapshot: &Snapshot) -> html::Site {
    html::Site::of_files(&snapshot.class.settings.assignment)
}

fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    serde_json::from_slice(body).context("the request is not understood")
}

fn feedback(snapshot: &Snapshot, id: &str) -> Result<String> {
    let (_, group) = snapshot.queue.find(&handle(id))?;
    let results = snapshot.scores_of(group)?.results;
    let result = results.iter().find(|result| result.id == id).context("they have no grade")?;
    Ok(html::feedback(&site(snapshot), &StudentView::new(result))?)
}

fn similar_page(snapshot: &Snapshot, name: &str) -> Result<Option<Reply>> {
    let Some(report) = snapshot.similar() else { return Ok(None) };
    let page = similar::page(&site(snapshot), &snapshot.class, &report, name)?;
    Ok(page.map(|page| reply::report(page, None)))
}

/// `name` is a student's handle or id, and then the path of one of their files.
fn students_file(snapshot: &Snapshot, name: &str) -> Result<Option<Reply>> {
    let (student, path) = name.split_once('/').unwrap_or_default();
    let queue = &snapshot.queue;
    let Ok((id, _)) = queue.find(student).or_else(|_| queue.find(&handle(student))) else {
        return Ok(None);
    };
    Ok(snapshot.files(id)?.get(path).map(|bytes| reply::students_file(path, bytes.clone())))
}

/// The comments so far, the commonest first, and then the latest.
fn earlier_comments(snapshot: &Snapshot) -> Vec<String> {
    let mut uses = BTreeMap::new();
    for (place, comment) in snapshot.board.comments().enumerate().filter(|it| it.1.item.is_none()) {
        let (count, latest) = uses.entry(&comment.text).or_insert((0, 0));
        *count += 1;
        *latest = place;
    }
    let mut texts = Vec::from_iter(uses);
    texts.sort_by_key(|&(_, rank)| Reverse(rank));
    texts.into_iter().take(MOST_EARLIER_COMMENTS).map(|(text, _)| text.clone()).collect()
}
