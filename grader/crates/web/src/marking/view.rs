//! One group as the marking page shows it, perhaps after an action and a step.

use std::time::Instant;

use anyhow::Result;
use axum::Json;
use axum::response::Response;
use serde::{Deserialize, Serialize};

use super::{facts, files, markers_of, marks, title};
use crate::app::Visit;
use crate::presence::Seat;
use class::marks::log::Marker;
use class::report::html::{Site, handle};
use class::workflow::batch::GroupScores;
use class::workflow::marking::{Done, QueuedGroup, Request, Route, Scope, Snapshot, Step};
use model::{SubmissionResult, Versions, fingerprint};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ViewRequest {
    marker: String,
    browser: String,
    scope: Scope,
    /// The handle of the student to step from.
    student: String,
    step: Step,
    /// What the page has of that student already.
    kept: Option<Kept>,
    request: Option<Request>,
}

#[derive(Deserialize)]
pub struct Kept {
    files_key: String,
    /// The ids of the rubric items that have their places.
    pub items: Vec<String>,
    /// The parts that it shows, which stay even if the class is split anew.
    parts: Vec<String>,
}

#[derive(Serialize)]
struct View {
    /// The handle of its first member.
    student: String,
    title: String,
    /// How many of the marker's groups are left to mark, and how many they have.
    left: usize,
    total: usize,
    has_share: bool,
    /// Each marker's name, with how many groups they have done and how many they have.
    team: Vec<(String, usize, usize)>,
    /// Who else has this group open, or should have.
    company: String,
    /// What the marker may not expect of their action.
    said: String,
    /// How many groups fail in the same way, with this one.
    alike: usize,
    parts: Vec<String>,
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
pub struct Shown<'a> {
    pub site: &'a Site,
    pub snapshot: &'a Snapshot,
    pub group: &'a QueuedGroup,
    pub grades: GroupScores,
    pub marker: &'a Marker,
    pub parts: &'a [String],
    pub kept: Option<&'a Kept>,
}

pub async fn view(visit: Visit, Json(asked): Json<ViewRequest>) -> Response {
    let visit = Visit { hides_names: asked.scope.hides_names, ..visit };
    visit.answer(move |visit| Ok(Json(act_and_step(visit, asked)?))).await
}

fn act_and_step(visit: &Visit, mut asked: ViewRequest) -> Result<View> {
    let Done { student, said } = match &mut asked.request {
        Some(request) => {
            request.sender.marker.name = visit.name(&request.sender.marker.name);
            visit.app.marking.act(request)?
        }
        None => Done::default(),
    };
    let snapshot = &visit.snapshot()?;
    let marker = &Marker { name: visit.name(asked.marker.trim()), browser: asked.browser };
    let route = snapshot.route(&marker.name, &asked.scope);
    let student = student.map_or(asked.student.clone(), |id| handle(&id));
    let from = snapshot.queue.find(&student).ok().map(|(_, group)| group);
    let (group, mut company) = take_seat(visit, marker, &route, asked.step, from);
    if company.is_empty() && route.stops.iter().any(|it| it.group.ids == group.ids && !it.is_theirs)
    {
        company = format!("This one is for {}.", markers_of(snapshot, group));
    }
    if company.is_empty() && !snapshot.team.shares.is_empty() && !snapshot.team.has(&marker.name) {
        company = "You have no share, so you see all.".to_owned();
    }

    let kept = asked.kept.as_ref().filter(|_| handle(&group.ids[0]) == asked.student);
    let parts = kept.map_or_else(|| owned(route.parts_of(group)), |kept| kept.parts.clone());
    let site = &visit.site(snapshot, &group.ids)?;
    let grades = snapshot.scores_of(group)?;
    let versions = group.versions();
    let files_key = fingerprint(&(&versions, grades.author()));
    let shown = Shown { site, snapshot, group, grades, marker, parts: &parts, kept };
    let has_files = kept.is_some_and(|kept| kept.files_key == files_key);
    let (left, total) = route.left_and_total();
    let team = snapshot.team.progress(&snapshot.queue).into_iter();
    Ok(View {
        student: handle(&group.ids[0]),
        title: title(site, group),
        left,
        total,
        has_share: snapshot.team.has(&marker.name),
        team: team.map(|it| (it.marker.to_owned(), it.done, it.total)).collect(),
        company,
        said: site.mask.apply(&said).into_owned(),
        alike: snapshot.queue.failing_like(group).len(),
        seen: snapshot.board.ids_seen_with(&group.ids[0]),
        versions,
        files_key,
        files: if has_files { None } else { Some(files::render(&shown)?) },
        notes: files::render_notes(&shown)?,
        marks: marks::render(&shown)?,
        facts: facts::render(&shown)?,
        parts,
    })
}

/// Takes the step, and tells the other markers. Also returns a sentence about them.
fn take_seat<'a>(
    visit: &Visit,
    marker: &Marker,
    route: &Route<'a>,
    step: Step,
    from: Option<&QueuedGroup>,
) -> (&'a QueuedGroup, String) {
    let mut seats = visit.app.presence.seats();
    // A marker who has changed their name is still one person.
    seats.retain(|other, _| {
        other != marker && (other.browser != marker.browser || other.browser.is_empty())
    });
    let group = route.step(step, from, |group| {
        let mut there = seats.values().filter(|seat| seat.student == group.ids[0]);
        there.any(|seat| seat.parts.iter().any(|it| route.parts_of(group).contains(&it.as_str())))
    });
    let there = seats.iter().filter(|(_, seat)| seat.student == group.ids[0]);
    let mut names = Vec::from_iter(there.map(|(other, _)| other.name.as_str()));
    names.sort();
    let mut company = Vec::new();
    if !names.is_empty() {
        company.push(format!("Also open here: {}.", model::text::list(names, 3)));
    }
    if seats.keys().any(|other| other.name == marker.name) {
        company.push(format!("Type your own name above: two are “{}”.", marker.name));
    }
    let (student, parts) = (group.ids[0].clone(), owned(route.parts_of(group)));
    seats.insert(marker.clone(), Seat { student, parts, since: Instant::now() });
    (group, company.join(" "))
}

fn owned(names: Vec<&str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

impl Shown<'_> {
    /// What the page calls a student.
    pub fn name_of(&self, id: &str) -> String {
        self.site.name(id, self.snapshot.class.member(id).map_or(id, |member| member.name()))
    }

    pub fn is_shared(&self) -> bool {
        self.group.ids.len() > 1
    }

    /// The result of the member whose code counts.
    pub fn authors_result(&self) -> &SubmissionResult {
        let mut results = self.grades.results.iter();
        results.find(|result| result.id == *self.grades.author()).unwrap_or(&self.grades.results[0])
    }
}
