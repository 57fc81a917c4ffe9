//! Every address of one batch's site. No path of a request ever becomes a path on the disk.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{self, MethodRouter};
use axum::{Extension, Router};
use serde::Deserialize;
use tower_http::limit::RequestBodyLimitLayer;

use crate::address::Address;
use crate::app::App;
use crate::{assets, export, guard, holds, marking, reply, reports, team};

/// The largest body of a request, and of one that carries a gradebook.
const LARGEST_BODY: usize = 1 << 20;
const LARGEST_UPLOAD: usize = 16 << 20;

/// One method at one address.
pub struct Route {
    #[cfg_attr(not(feature = "serve"), expect(dead_code, reason = "a course's guard reads it"))]
    pub method: &'static str,
    pub path: String,
    pub handler: MethodRouter,
    pub largest_body: usize,
}

/// The `{name}` in an address.
#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

pub fn get<T: 'static>(path: &str, handler: impl Handler<T, ()>) -> Route {
    Route { method: "GET", path: path.to_owned(), handler: routing::get(handler), largest_body: 0 }
}

pub fn post<T: 'static>(path: &str, handler: impl Handler<T, ()>) -> Route {
    let (path, handler) = (path.to_owned(), routing::post(handler));
    Route { method: "POST", path, handler, largest_body: LARGEST_BODY }
}

/// The site's routes. Each needs an [`App`] from a guard.
pub fn of_a_batch() -> Vec<Route> {
    vec![
        get("/", marking::page),
        get("/mark", marking::page),
        post("/view", marking::view),
        post("/list", marking::list),
        post("/comments", marking::earlier_comments),
        post("/case", marking::case),
        post("/source", marking::text_to_patch),
        post("/leave", marking::leave),
        get("/index.html", reports::class),
        get("/feedback/{name}", reports::student),
        get("/code/{name}", reports::code),
        get("/sources/{name}/{*path}", reports::file),
        get("/similar/{name}", reports::similar),
        post("/dismiss", reports::dismiss),
        get("/holds", holds::page),
        post("/holds", holds::settle),
        get("/team", team::page),
        post("/team", team::split),
        get("/export", export::page),
        Route { largest_body: LARGEST_UPLOAD, ..post("/export", export::make) },
        get("/exports/{name}", export::download),
        get("/app/{name}", assets::script),
    ]
}

/// The site of `grader mark`.
pub fn under_token(app: Arc<App>, address: Arc<Address>) -> Router {
    let site = of_a_batch().into_iter().fold(Router::new(), |site, route| {
        site.route(&route.path, route.handler.layer(DefaultBodyLimit::max(route.largest_body)))
    });
    let router = Router::new()
        .nest(&format!("/{}/", address.token), site.layer(Extension(app)))
        .fallback((StatusCode::NOT_FOUND, reply::NO_SUCH_PAGE))
        .layer(RequestBodyLimitLayer::new(LARGEST_UPLOAD))
        .layer(from_fn_with_state(address, guard::admit));
    reply::with_headers(router)
}
