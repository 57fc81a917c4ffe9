//! Every address of the site. No path of a request ever becomes a path on the disk.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::app::App;
use crate::{assets, export, guard, holds, marking, reply, reports, team};

/// The largest body of a request, and of one that carries a gradebook.
const LARGEST_BODY: usize = 1 << 20;
const LARGEST_UPLOAD: usize = 16 << 20;

/// The site, under its token.
pub fn all(app: Arc<App>) -> Router {
    let site = Router::new()
        .route("/", get(marking::page))
        .route("/mark", get(marking::page))
        .route("/view", post(marking::view))
        .route("/list", post(marking::list))
        .route("/comments", post(marking::earlier_comments))
        .route("/case", post(marking::case))
        .route("/source", post(marking::text_to_patch))
        .route("/leave", post(marking::leave))
        .route("/index.html", get(reports::class))
        .route("/feedback/{page}", get(reports::student))
        .route("/code/{page}", get(reports::code))
        .route("/sources/{student}/{*path}", get(reports::file))
        .route("/similar/{page}", get(reports::similar))
        .route("/dismiss", post(reports::dismiss))
        .route("/holds", get(holds::page).post(holds::settle))
        .route("/team", get(team::page).post(team::split))
        .route("/exports/{name}", get(export::download))
        .route("/app/{name}", get(assets::script))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .route("/export", get(export::page).post(export::make))
        .layer(DefaultBodyLimit::max(LARGEST_UPLOAD));
    let mut router = Router::new()
        .nest(&format!("/{}/", app.address.token), site)
        .fallback((StatusCode::NOT_FOUND, reply::NO_SUCH_PAGE))
        .layer(RequestBodyLimitLayer::new(LARGEST_UPLOAD))
        .layer(from_fn_with_state(app.clone(), guard::admit));
    for (name, value) in reply::HEADERS {
        let (name, value) = (HeaderName::from_static(name), HeaderValue::from_static(value));
        router = router.layer(SetResponseHeaderLayer::if_not_present(name, value));
    }
    router.with_state(app)
}
