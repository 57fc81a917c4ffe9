//! What programs ask for: `grader submit`, and whatever watches the server.

use std::sync::Arc;

use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};

use super::caller::Caller;
use super::{CourseSite, upload};
use crate::routes::Named;
use class::workflow::submit::{Greeting, Offered, Report};

pub async fn health(Extension(site): Extension<Arc<CourseSite>>) -> (StatusCode, &'static str) {
    match tokio::task::spawn_blocking(move || site.course.is_healthy()).await {
        Ok(true) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be read or written\n"),
    }
}

pub async fn greet(caller: Caller) -> Response {
    caller
        .answer(|caller| {
            let mut assignments = Vec::new();
            for work in caller.all_coursework()? {
                assignments.push(Offered {
                    name: work.assignment().name().to_owned(),
                    is_current: work.is_current()?,
                });
            }
            Ok(Json(Greeting {
                course: caller.course().name.clone(),
                account: caller.name().to_owned(),
                assignments,
            }))
        })
        .await
}

pub async fn hand_in(caller: Caller, request: Request) -> Response {
    upload::take(caller, request, |_, received| Ok(Json(received))).await
}

pub async fn report(caller: Caller, Path(Named { name }): Path<Named>) -> Response {
    caller
        .answer(move |caller| {
            let (step, results) = caller.coursework()?.progress(&name)?;
            Ok(Json(Report { step, result: results.map(|view| (*view).clone()) }))
        })
        .await
}
