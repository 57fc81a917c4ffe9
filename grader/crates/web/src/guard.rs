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

use crate::app::App;

/// With any port, because an SSH tunnel may have another.
const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// A refusal names the run, from which a page of an earlier one can work out the token.
pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    match refusal(&request, &app.address.token) {
        None => next.run(request).await,
        Some(why) => {
            (StatusCode::FORBIDDEN, [("Pathgrade-Run", &app.address.run)], why).into_response()
        }
    }
}

fn refusal(request: &Request, own_token: &str) -> Option<&'static str> {
    let host = request.headers().get(HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    if !authority.is_some_and(|it| LOOPBACK_NAMES.contains(&it.host())) {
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
