//! What every route has: the open class, and the visitor with their settings.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::FromRequestParts;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;

use crate::address::random_name;
use crate::presence::Presence;
use class::report::html::mask::Mask;
use class::report::html::{Served, Site};
use class::workflow::marking::{Marking, Snapshot};
use model::fingerprint;

/// The site of one batch's folder.
pub struct App {
    pub marking: Marking,
    /// See [`Address::key`](crate::address::Address::key).
    key: String,
    pub presence: Presence,
    /// The name that a page starts with.
    marker: String,
}

/// One request, from a browser with these settings.
pub struct Visit {
    pub app: Arc<App>,
    pub marker: String,
    pub hides_names: bool,
    /// Whether `marker` has signed in, so that no page can give another name.
    pub is_signed_in: bool,
}

/// The account of a marker on a course's server.
#[derive(Clone)]
pub struct SignedIn(pub String);

/// The cookie that `site.js` writes. It holds no secret.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    marker: String,
    /// The name that `marker` was typed over. It must not outlast another run's `--as`.
    instead_of: String,
    hides_names: bool,
}

impl App {
    pub fn new(marking: Marking, marker: String, key: String) -> App {
        App { marking, marker, key, presence: Presence::default() }
    }
}

/// The value of the cookie with this name.
pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let headers = headers.get_all(COOKIE).iter().filter_map(|it| it.to_str().ok());
    let mut cookies = headers.flat_map(|header| header.split("; "));
    cookies.find_map(|cookie| cookie.strip_prefix(name)?.strip_prefix('='))
}

/// A guard has put the [`App`] among the request's extensions.
impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Visit, StatusCode> {
        let app: &Arc<App> = parts.extensions.get().ok_or(StatusCode::FORBIDDEN)?;
        let own = cookie(&parts.headers, "pathgrade").unwrap_or_default();
        let Settings { marker, instead_of, hides_names } =
            serde_urlencoded::from_str(own).unwrap_or_default();
        let account = parts.extensions.get().map(|SignedIn(account)| account.clone());
        let typed = Some(marker).filter(|marker| instead_of == app.marker && !marker.is_empty());
        let is_signed_in = account.is_some();
        let marker = account.or(typed).unwrap_or_else(|| app.marker.clone());
        Ok(Visit { app: app.clone(), marker, hides_names, is_signed_in })
    }
}

impl Visit {
    /// Does `work` where it may wait for the disk. An error is a refusal, with its reason.
    pub async fn answer<T: IntoResponse>(
        self,
        work: impl FnOnce(&Visit) -> Result<T> + Send + 'static,
    ) -> Response {
        let answer = tokio::task::spawn_blocking(move || match work(&self) {
            Ok(answer) => answer.into_response(),
            Err(error) => {
                let why = self.without_names(&format!("{error:#}"));
                (StatusCode::UNPROCESSABLE_ENTITY, why).into_response()
            }
        });
        let failed = (StatusCode::INTERNAL_SERVER_ERROR, "the grader itself failed");
        answer.await.unwrap_or_else(|_| failed.into_response())
    }

    /// The name to keep with a mark, from a page that `claims` this one.
    pub fn name(&self, claimed: &str) -> String {
        if self.is_signed_in { &self.marker } else { claimed }.to_owned()
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.app.marking.snapshot()
    }

    /// The site as this visitor sees it, for a page about the students `ids`.
    pub fn site(&self, snapshot: &Snapshot, ids: &[String]) -> Result<Site> {
        let server = json!({
            "key": self.app.key,
            "marker": self.app.marker,
            "folder": fingerprint(&self.app.marking.folder.to_string_lossy()),
        });
        Ok(Site {
            served: Some(Served {
                marker: self.marker.clone(),
                server: server.to_string(),
                course: self.is_signed_in.then_some("/staff/"),
            }),
            nonce: random_name()?,
            mask: if self.hides_names { snapshot.mask(ids) } else { Mask::default() },
            ..Site::of_files(&snapshot.class.settings.assignment)
        })
    }

    /// A sentence that goes through no template.
    pub fn without_names(&self, sentence: &str) -> String {
        let snapshot = self.hides_names.then(|| self.snapshot().ok()).flatten();
        snapshot.map_or(sentence.to_owned(), |it| it.mask(&[]).apply(sentence).into_owned())
    }
}
