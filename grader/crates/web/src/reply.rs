//! Responses, each with the policy that keeps a student's text inert.

use anyhow::Result;
use bytes::Bytes;
use http_body_util::Full;
use hyper::{Response, StatusCode};

use class::report::html::image_type;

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

/// The page's style sheet or one of its scripts, which are built into the program.
pub fn asset(name: &str) -> Option<Reply> {
    let script = match name {
        "marking.css" => {
            let style = include_str!("../templates/marking/marking.css");
            return Some(reply("text/css; charset=utf-8", DATA_POLICY, style));
        }
        "dialogs.js" => include_str!("../templates/marking/dialogs.js"),
        "dom.js" => include_str!("../templates/marking/dom.js"),
        "editor.js" => include_str!("../templates/marking/editor.js"),
        "lines.js" => include_str!("../templates/marking/lines.js"),
        "main.js" => include_str!("../templates/marking/main.js"),
        "server.js" => include_str!("../templates/marking/server.js"),
        "view.js" => include_str!("../templates/marking/view.js"),
        _ => return None,
    };
    Some(reply("text/javascript; charset=utf-8", DATA_POLICY, script))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_and_style_sheet_of_the_page_is_served() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/marking");
        for entry in std::fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert_eq!(asset(&name).is_some(), !name.ends_with(".html"), "{name}");
        }
    }
}
