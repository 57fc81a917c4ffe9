//! Lets in only the markers' own browsers. Other users of the machine and other sites get nothing.
//!
//! The token is in the path, and not in a cookie, because a browser sends a cookie to every port.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::address::Address;
use class::http::LOOPBACK_NAMES;

/// A refusal names the run, from which a page of an earlier one can work out the token.
pub async fn admit(State(address): State<Arc<Address>>, request: Request, next: Next) -> Response {
    match refusal(&request, &address.token) {
        None => next.run(request).await,
        Some(why) => {
            (StatusCode::FORBIDDEN, [("Pathgrade-Run", &address.run)], why).into_response()
        }
    }
}

/// Whether a `Host` header names this machine. Any port will do, because an SSH tunnel may have another.
pub fn is_loopback(host: &str) -> bool {
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    authority.is_some_and(|it| LOOPBACK_NAMES.contains(&it.host()))
}

fn refusal(request: &Request, own_token: &str) -> Option<&'static str> {
    let host = request.headers().get(HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
    if !is_loopback(host) {
        return Some("this page is served only to localhost");
    }
    if request.headers().get(ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        return Some("the request came from another site");
    }
    let (token, _) =
        request.uri().path().trim_start_matches('/').split_once('/').unwrap_or_default();
    // Hashes are compared in constant time.
    (blake3::hash(token.as_bytes()) != blake3::hash(own_token.as_bytes()))
        .then_some("open the whole address that `grader mark` printed. Each run has a new one")
}
