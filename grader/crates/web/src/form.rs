//! A form that `forms.js` sends, and the answer that it reads.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::app::Visit;
use class::marks::log::Marker;
use class::workflow::marking::Sender;

/// The fields of a form.
#[derive(Default)]
pub struct Form {
    fields: Vec<(String, String)>,
    /// The name and the bytes of its file, if one was chosen.
    pub file: Option<(String, Bytes)>,
}

/// What came of a form. With nothing to say or to save, the page is loaded again.
#[derive(Default, Serialize)]
pub struct Outcome {
    pub said: Vec<String>,
    /// The address of a file, from the top of the site.
    pub download: Option<String>,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Form, Response> {
        let mut parts = Multipart::from_request(request, state).await.map_err(refuse)?;
        let mut form = Form::default();
        while let Some(field) = parts.next_field().await.map_err(refuse)? {
            let name = field.name().unwrap_or_default().to_owned();
            match field.file_name().map(str::to_owned) {
                Some(file) if file.is_empty() => {}
                Some(file) => form.file = Some((file, field.bytes().await.map_err(refuse)?)),
                None => form.fields.push((name, field.text().await.map_err(refuse)?)),
            }
        }
        Ok(form)
    }
}

fn refuse(why: impl IntoResponse) -> Response {
    why.into_response()
}

impl Form {
    /// Each value of the field, as it was sent.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |field| field.0 == name).map(|field| field.1.as_str())
    }

    /// The value of the field, without outer spaces. `None` if it is empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next().map(str::trim).filter(|value| !value.is_empty())
    }

    /// Who sent it.
    pub fn sender(&self, visit: &Visit) -> Sender {
        let [name, browser, id] =
            ["marker", "browser", "id"].map(|field| self.get(field).unwrap_or_default().to_owned());
        Sender { marker: Marker { name: visit.name(&name), browser }, id }
    }
}

/// The answer to a form whose page shows what it did.
pub fn saved() -> Json<Outcome> {
    Json(Outcome::default())
}
