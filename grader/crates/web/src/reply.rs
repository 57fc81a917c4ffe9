//! Responses, each with the policy that keeps a student's text inert.

use anyhow::Result;
use askama::Template;
use axum::Router;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use tower_http::set_header::SetResponseHeaderLayer;

use class::report::html::{Head, Site, Tab};

pub const NO_SUCH_PAGE: &str = "there is no such page";

/// What every response has. Only a page has another policy.
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", "default-src 'none'; sandbox; frame-ancestors 'none'"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Gives every response of `router` the headers that it lacks.
pub fn with_headers(router: Router) -> Router {
    HEADERS.into_iter().fold(router, |router, (name, value)| {
        let (name, value) = (HeaderName::from_static(name), HeaderValue::from_static(value));
        router.layer(SetResponseHeaderLayer::if_not_present(name, value))
    })
}

/// A page of `site`. A PDF is shown from a `blob:` address, so that it cannot learn the token.
pub fn page(site: &Site, html: String) -> Response {
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src 'self' \
         data:; connect-src 'self'; frame-src blob:; object-src blob:; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'",
        site.nonce
    );
    ([(CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}

/// One of the pages for holds, the team and exports.
pub fn form_page(site: &Site, tab: Tab, title: &str, body: &impl Template) -> Result<Response> {
    let style = include_str!("../templates/forms.css");
    Ok(page(site, site.page(Head { title, tab: Some(tab), style, ..Head::default() }, body)?))
}

pub fn not_found() -> Response {
    (StatusCode::NOT_FOUND, NO_SUCH_PAGE).into_response()
}
