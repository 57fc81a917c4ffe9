//! Lets in only the marker's own browser. Other users of the machine and other sites get nothing.
//!
//! The token is in the path, and not in a cookie, because a browser sends a cookie to every port.

use anyhow::Result;
use hyper::header::{HOST, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use percent_encoding::percent_decode_str;

/// With any port, because an SSH tunnel may have another.
const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// The secret that starts every path: 128 random bits.
pub fn new_token() -> Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

/// The request's path after the token, or why it is refused.
pub fn admit(request: &Parts, own_token: &str) -> Result<String, &'static str> {
    let host = request.headers.get(HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    if !authority.is_some_and(|it| LOOPBACK_NAMES.contains(&it.host())) {
        return Err("this page is served only to localhost");
    }
    if request.headers.get(ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        return Err("the request came from another site");
    }
    let path = request.uri.path().trim_start_matches('/');
    let (token, rest) = path.split_once('/').unwrap_or_default();
    // Hashes are compared in constant time.
    if blake3::hash(token.as_bytes()) != blake3::hash(own_token.as_bytes()) {
        return Err("open the whole address that `grader mark` printed. Each run has a new one");
    }
    Ok(percent_decode_str(rest).decode_utf8_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(host: &str, origin: Option<&str>, path: &str) -> Option<String> {
        let mut request = hyper::Request::get(path).header(HOST, host);
        if let Some(origin) = origin {
            request = request.header(ORIGIN, origin);
        }
        admit(&request.body(()).unwrap().into_parts().0, "secret").ok()
    }

    #[test]
    fn only_the_markers_own_browser_is_let_in() {
        let own = Some("http://localhost:9");
        assert_eq!(admitted("localhost:9", own, "/secret/a%20b").as_deref(), Some("a b"));
        assert_eq!(admitted("localhost:9", own, "/guess/a"), None);
        assert_eq!(admitted("localhost:9", Some("http://localhost:8"), "/secret/a"), None);
        assert_eq!(admitted("example.com", None, "/secret/a"), None);
    }
}
