//! The pages that a batch also writes as files, made from the marks as they are now.

use anyhow::Context;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::app::Visit;
use crate::form::{self, Form};
use crate::reply;
use crate::routes::Named;
use class::report::html::{self, image_type};
use class::report::view::StudentView;
use class::workflow::marking::{QueuedGroup, Snapshot, handle};
use class::workflow::similar;

pub async fn class(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let site = visit.site(&snapshot, &[])?;
            Ok(reply::page(&site, html::index(&site, &snapshot.class.scores_now()?.results)?))
        })
        .await
}

pub async fn student(visit: Visit, Path(Named { name: page }): Path<Named>) -> Response {
    visit
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let Some((id, group)) = page_of(&snapshot, &page) else {
                return Ok(reply::not_found());
            };
            let results = snapshot.scores_of(group)?.results;
            let result = results.iter().find(|it| it.id == *id).context("they have no grade")?;
            let site = visit.site(&snapshot, &group.ids)?;
            Ok(reply::page(&site, html::feedback(&site, &StudentView::new(result))?))
        })
        .await
}

pub async fn code(visit: Visit, Path(Named { name: page }): Path<Named>) -> Response {
    visit
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let Some((id, group)) = page_of(&snapshot, &page) else {
                return Ok(reply::not_found());
            };
            let site = visit.site(&snapshot, &group.ids)?;
            let (name, files) = (&snapshot.class.member(id)?.student.name, snapshot.files(id)?);
            Ok(reply::page(&site, html::code(&site, id, name, &files)?))
        })
        .await
}

#[derive(Deserialize)]
pub struct Source {
    name: String,
    path: String,
}

/// A student's file. A browser shows an image, and only saves anything else.
pub async fn file(visit: Visit, Path(Source { name: student, path }): Path<Source>) -> Response {
    visit
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let files = find(&snapshot, &student).map(|(id, _)| snapshot.files(id)).transpose()?;
            let kind = image_type(&path).unwrap_or("application/octet-stream");
            Ok(match files.as_ref().and_then(|files| files.get(&path)) {
                Some(bytes) => ([(CONTENT_TYPE, kind)], bytes.clone()).into_response(),
                None => reply::not_found(),
            })
        })
        .await
}

pub async fn similar(visit: Visit, Path(Named { name: page }): Path<Named>) -> Response {
    visit
        .answer(move |visit| {
            let snapshot = visit.snapshot()?;
            let report = snapshot.similar();
            let mut listed = report.iter().flat_map(|report| &report.listed);
            let group = listed.find(|group| page.starts_with(&group.key()));
            let site = visit.site(&snapshot, group.map_or(&[], |group| &group.members))?;
            let html = match &report {
                Some(report) => similar::page(&site, &snapshot.class, report, &page)?,
                None => Some(html::similar::none(&site)?),
            };
            Ok(html.map_or_else(reply::not_found, |html| reply::page(&site, html)))
        })
        .await
}

pub async fn dismiss(visit: Visit, form: Form) -> Response {
    visit
        .answer(move |visit| {
            visit
                .app
                .marking
                .dismiss(&form.sender(visit), form.get("group").unwrap_or_default())?;
            Ok(form::saved())
        })
        .await
}

fn page_of<'a>(snapshot: &'a Snapshot, page: &str) -> Option<(&'a String, &'a QueuedGroup)> {
    find(snapshot, page.strip_suffix(".html")?)
}

/// An address has a student's id or, while names are hidden, their handle.
fn find<'a>(snapshot: &'a Snapshot, stem: &str) -> Option<(&'a String, &'a QueuedGroup)> {
    snapshot.queue.find(&handle(stem)).or_else(|_| snapshot.queue.find(stem)).ok()
}
