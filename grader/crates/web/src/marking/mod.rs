//! The marking page. The server writes all of its HTML, and the scripts put that in place.

mod facts;
mod files;
mod marks;
mod view;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use axum::Json;
use axum::response::Response;
use serde::Deserialize;

use crate::app::Visit;
use crate::reply;
use class::marks::log::Marker;
use class::report::html::{Head, Site, Tab, filters, handle};
use class::report::terminal::whole_run;
use class::workflow::marking::{QueuedGroup, Scope, Snapshot, Stop};
use model::Rubric;
use model::text::{clip, list as joined, without_colours};
pub use view::view;

/// The most characters of a case that the page shows.
const LONGEST_CASE: usize = 2 << 20;
const MOST_EARLIER_COMMENTS: usize = 300;

#[derive(Template)]
#[template(path = "marking/page.html")]
struct Page<'a> {
    rubric: &'a Rubric,
}

#[derive(Template)]
#[template(path = "marking/list.html")]
struct List<'a> {
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    stop: &'a Stop<'a>,
    title: String,
    /// What else finds it: ids, addresses and the section.
    words: Vec<&'a str>,
    /// Whom the split gives it to, if not this marker.
    markers: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListRequest {
    marker: String,
    scope: Scope,
}

/// Names one of a student's cases or files.
#[derive(Deserialize)]
pub struct Named {
    student: String,
    name: String,
    #[serde(default)]
    hides_names: bool,
}

/// The page, with no student in it yet.
pub async fn page(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let site = visit.site(&snapshot, &[])?;
            let head = Head {
                title: "marking",
                tab: Some(Tab::Marking),
                root: "",
                style: include_str!("../../templates/marking/marking.css"),
                script: r#"import "./app/main.js";"#,
            };
            Ok(reply::page(&site, site.page(head, &Page { rubric: snapshot.class.rubric() })?))
        })
        .await
}

/// Every group, to choose one from. The marker's own come first.
pub async fn list(visit: Visit, Json(asked): Json<ListRequest>) -> Response {
    Visit { hides_names: asked.scope.hides_names, ..visit }
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let site = visit.site(&snapshot, &[])?;
            let marker = visit.name(&asked.marker);
            let route = snapshot.route(&marker, &asked.scope);
            let mut rows = Vec::from_iter(route.stops.iter().map(|it| row(&site, &snapshot, it)));
            rows.sort_by_key(|row| !row.stop.is_theirs);
            Ok(Json(site.render(&List { rows })?))
        })
        .await
}

fn row<'a>(site: &Site, snapshot: &'a Snapshot, stop: &'a Stop) -> Row<'a> {
    let mut words = Vec::new();
    if !site.mask.is_on() {
        for member in stop.group.ids.iter().flat_map(|id| snapshot.class.member(id)) {
            words.extend(member.student.ids().chain([&member.id]).map(String::as_str));
        }
        words.extend(snapshot.section_of(stop.group));
    }
    let markers = if stop.is_theirs { String::new() } else { markers_of(snapshot, stop.group) };
    Row { stop, title: title(site, stop.group), words, markers }
}

/// Those to whom the split gives a group.
fn markers_of(snapshot: &Snapshot, group: &QueuedGroup) -> String {
    let mut markers = Vec::from_iter(snapshot.team.markers_of(group).map(|(_, marker)| marker));
    markers.sort();
    markers.dedup();
    joined(markers, 3)
}

fn title(site: &Site, group: &QueuedGroup) -> String {
    joined(group.ids.iter().zip(&group.names).map(|(id, name)| site.name(id, name)), 4)
}

/// Runs one case again, and gives all of it.
pub async fn case(
    visit: Visit,
    Json(Named { student, name, hides_names }): Json<Named>,
) -> Response {
    Visit { hides_names, ..visit }
        .answer(move |visit| {
            let (result, case) = visit.app.marking.run_check(&student, &name)?;
            let text = without_colours(&whole_run(&result, case.as_deref()).to_string());
            let snapshot = visit.snapshot()?;
            let site = visit.site(&snapshot, &snapshot.queue.find(&student)?.1.ids)?;
            Ok(Json(site.mask.apply(&clip(&text, LONGEST_CASE)).into_owned()))
        })
        .await
}

pub async fn text_to_patch(visit: Visit, Json(asked): Json<Named>) -> Response {
    Visit { hides_names: asked.hides_names, ..visit }
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let (id, group) = snapshot.queue.find(&asked.student)?;
            let text = snapshot.text_to_patch(id, &asked.name)?;
            Ok(Json(visit.site(&snapshot, &group.ids)?.mask.blank_lines(&text)))
        })
        .await
}

/// The comments so far, the commonest first, and then the latest.
pub async fn earlier_comments(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let mut uses = BTreeMap::new();
            for (place, comment) in snapshot.board.comments().enumerate() {
                let mask = visit.hides_names.then(|| snapshot.mask(&comment.students));
                let has_name = mask.is_some_and(|mask| mask.apply(&comment.text) != comment.text);
                if comment.item.is_none() && !has_name {
                    let (count, latest) = uses.entry(&comment.text).or_insert((0, 0));
                    (*count, *latest) = (*count + 1, place);
                }
            }
            let mut texts = Vec::from_iter(uses);
            texts.sort_by_key(|&(_, rank)| Reverse(rank));
            texts.truncate(MOST_EARLIER_COMMENTS);
            Ok(Json(Vec::from_iter(texts.into_iter().map(|(text, _)| text.clone()))))
        })
        .await
}

/// A marker has closed the page.
pub async fn leave(visit: Visit, Json(marker): Json<Marker>) {
    visit.app.presence.seats().remove(&Marker { name: visit.name(&marker.name), ..marker });
}
