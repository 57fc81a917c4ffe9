//! The page from which grades are exported.

use anyhow::anyhow;
use askama::Template;
use axum::Json;
use axum::extract::Path;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;

use crate::app::Visit;
use crate::form::{Form, Outcome};
use crate::reply;
use crate::routes::Named;
use class::platform::upload::{Bonus, Format, UploadOptions};
use class::report::html::{Tab, filters};
use class::workflow::batch::{ExportRequest, Release};

#[derive(Template)]
#[template(path = "export.html")]
struct Page {
    total: usize,
    held: usize,
    /// How many others have points pending.
    pending: usize,
    /// Each with whether it is for the class's own platform.
    formats: Vec<(Format, bool)>,
    earlier: Vec<String>,
    hides_names: bool,
}

pub async fn page(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let (site, results) =
                (visit.site(&snapshot, &[])?, visit.app.marking.scores_now(&snapshot)?.results);
            let formats = Format::value_variants();
            let own = formats
                .iter()
                .find(|it| it.platform() == results.platform && results.platform.is_some());
            let not_held = results.submissions.iter().filter(|it| it.holds.is_empty());
            let page = Page {
                total: results.submissions.len(),
                held: results.submissions.len() - not_held.clone().count(),
                pending: not_held.filter(|it| it.pending > 0.0).count(),
                formats: formats
                    .iter()
                    .map(|it| (*it, own.is_some_and(|own| own.name == it.name)))
                    .collect(),
                earlier: visit.app.marking.exports(),
                hides_names: visit.hides_names,
            };
            reply::form_page(&site, Tab::Export, "export", &page)
        })
        .await
}

pub async fn make(visit: Visit, form: Form) -> Response {
    visit
        .answer(move |visit| {
            let format = Format::from_str(form.get("format").unwrap_or_default(), false);
            let bonus = form.get("bonus").map(|it| Bonus::from_str(it, false)).transpose();
            let request = ExportRequest {
                format: format.map_err(|_| anyhow!("choose a format"))?,
                roster: None,
                release: Release {
                    final_only: form.get("final_only").is_some(),
                    ..Release::default()
                },
                changed: form.get("changed").is_some(),
                options: UploadOptions {
                    column: form.get("column").map(String::from),
                    bonus: bonus.map_err(|why| anyhow!(why))?,
                    ..UploadOptions::default()
                },
            };
            let gradebook = form.file.as_ref().map(|(name, bytes)| (name.as_str(), &bytes[..]));
            let (name, remarks) =
                visit.app.marking.export(&form.sender(visit), request, gradebook)?;
            let said = remarks.iter().map(|remark| visit.without_names(remark)).collect();
            Ok(Json(Outcome { said, download: Some(format!("exports/{name}")) }))
        })
        .await
}

pub async fn download(visit: Visit, Path(Named { name }): Path<Named>) -> Response {
    let headers = [(CONTENT_TYPE, "application/octet-stream"), (CONTENT_DISPOSITION, "attachment")];
    visit
        .answer(move |visit| {
            let found = visit.app.marking.exported(&name);
            Ok(found.map_or_else(|_| reply::not_found(), |bytes| (headers, bytes).into_response()))
        })
        .await
}
