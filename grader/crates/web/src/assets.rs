//! The pages' scripts, which are built into the program as they were written.

use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use crate::reply;
use crate::routes::Named;

macro_rules! scripts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../scripts/", $name)))),*] };
}

const SCRIPTS: &[(&str, &str)] = scripts![
    "course.js",
    "dialogs.js",
    "dom.js",
    "editor.js",
    "forms.js",
    "glance.js",
    "handin.js",
    "lines.js",
    "main.js",
    "marks.js",
    "outbox.js",
    "pdf.js",
    "server.js",
    "signin.js",
    "site.js",
    "tray.js",
    "view.js"
];

pub async fn script(Path(Named { name }): Path<Named>) -> Response {
    let shared = [("search.js", class::report::html::SEARCH_SCRIPT)];
    match SCRIPTS.iter().chain(&shared).find(|script| script.0 == name) {
        Some(&(_, text)) => {
            ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], text).into_response()
        }
        None => reply::not_found(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_is_served() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(!name.ends_with(".js") || SCRIPTS.iter().any(|it| it.0 == name), "{name}");
        }
    }
}
