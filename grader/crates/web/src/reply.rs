//! Responses, each with the policy that keeps a student's text inert.

use anyhow::Result;
use bytes::Bytes;
use http_body_util::Full;
use hyper::{Response, StatusCode};

use class::report::html::image_type;

/// A whole response.
pub type Reply = Response<Full<Bytes>>;

const HTML: &str = "text/html; charset=utf-8";
/// A PDF is shown from a `blob:` address, so that it cannot learn the token from its own.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self'; frame-src blob:; object-src blob:";
const DATA_POLICY: &str = "default-src 'none'; sandbox";

fn reply(content_type: &str, policy: &str, body: impl Into<Bytes>) -> Reply {
    let policy = format!("{policy}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
    Response::builder()
        .header("Content-Type", content_type)
        .header("Content-Security-Policy", policy)
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "same-origin")
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Cross-Origin-Opener-Policy", "same-origin")
        .header("Cache-Control", "no-store")
        .body(Full::new(body.into()))
        .expect("the headers are our own")
}

/// The marking page.
pub fn page(html: String) -> Reply {
    reply(HTML, PAGE_POLICY, html)
}

/// One of the pages that also stand alone as files, and so hold their own style and script.
pub fn report(html: String, script_nonce: Option<&str>) -> Reply {
    let mut policy =
        "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:".to_owned();
    if let Some(nonce) = script_nonce {
        policy += &format!("; script-src 'nonce-{nonce}'");
    }
    reply(HTML, &policy, html)
}

/// One of the page's own files.
pub fn asset(content_type: &str, text: String) -> Reply {
    reply(content_type, DATA_POLICY, text)
}

/// A student's file. A browser shows an image, and only saves anything else.
pub fn students_file(path: &str, bytes: Bytes) -> Reply {
    reply(image_type(path).unwrap_or("application/octet-stream"), DATA_POLICY, bytes)
}

/// An answer to the page's script.
pub fn json(value: &impl serde::Serialize) -> Result<Reply> {
    Ok(reply("application/json", DATA_POLICY, serde_json::to_vec(value)?))
}

/// A refusal, with its reason.
pub fn error(status: StatusCode, why: &str) -> Reply {
    let mut reply = reply("text/plain; charset=utf-8", DATA_POLICY, why.to_owned());
    *reply.status_mut() = status;
    reply
}
