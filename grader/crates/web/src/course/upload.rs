//! Receives an attempt in bounded memory. It waits in a file with no name until all of it has come.

use std::future::poll_fn;
use std::io::{Read, Seek, Write};
use std::pin::Pin;
use std::time::Duration;

use anyhow::{Result, bail};
use axum::body::{Body, HttpBody};
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use tempfile::SpooledTempFile;
use tokio::time::timeout;

use super::caller::{Caller, Denied};
use class::workflow::serve::{Received, Refusal, Upload};
use engine::intake::upload::{MOST_BYTES, MOST_FILES};
use model::IntakeError;
use model::text::clip;

/// With room for the paths.
pub const LARGEST_BODY: usize = MOST_BYTES as usize + (1 << 20);
/// How many uploads are in memory at once. A large one counts as all of them.
pub const AT_ONCE: u32 = 2;

const SMALL: usize = 32 << 10;
const LARGE: usize = 1 << 20;
/// The longest wait for its next bytes, and for all of them.
const SILENCE: Duration = Duration::from_secs(30);
const WHOLE_TIME: Duration = Duration::from_secs(600);

pub fn too_large() -> Denied {
    Denied::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        IntakeError::TooManyBytes { limit: MOST_BYTES }.to_string(),
    )
}

fn broken() -> Denied {
    Denied::new(
        StatusCode::BAD_REQUEST,
        "the upload broke off or is damaged, so none of it was kept",
    )
}

/// Hands in what the request carries. `reply` makes the answer from its receipt.
pub async fn take<T: IntoResponse>(
    caller: Caller,
    request: Request,
    reply: impl FnOnce(&Caller, Received) -> Result<T> + Send + 'static,
) -> Response {
    let (site, (head, body)) = (caller.site.clone(), request.into_parts());
    let spooled = timeout(WHOLE_TIME, spool(body)).await.unwrap_or_else(|_| Err(broken().into()));
    // A deadline is judged by this, whatever the server waited for before it, or waits for after.
    let received = Timestamp::now() - caller.delay;
    let is_large = spooled.as_ref().is_ok_and(|(_, size)| *size > LARGE);
    let turn = site.unpacking.acquire_many(if is_large { AT_ONCE } else { 1 }).await;
    let read = async {
        let (mut file, size) = spooled?;
        let mut bytes = Vec::with_capacity(size);
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        let staff = caller.is_staff().then(|| caller.name().to_owned());
        let upload =
            Upload { files: Vec::new(), received, request: String::new(), staff, time: None };
        read_form(Request::from_parts(head, bytes.into()), upload).await
    };
    let upload: Result<Upload> = read.await;
    let response = caller.answer(move |caller| {
        let taken = upload.and_then(|upload| caller.coursework()?.hand_in(&upload));
        if taken.as_ref().is_err_and(|error| !error.is::<Refusal>() && !error.is::<Denied>()) {
            caller.site.course.note_refusal(received);
        }
        reply(caller, taken?)
    });
    let response = response.await;
    drop(turn);
    response
}

/// The whole body, and its size.
async fn spool(mut body: Body) -> Result<(SpooledTempFile, usize)> {
    let (mut file, mut size) = (SpooledTempFile::new(SMALL), 0);
    loop {
        let frame = timeout(SILENCE, poll_fn(|context| Pin::new(&mut body).poll_frame(context)));
        let Some(frame) = frame.await.map_err(|_| broken())? else { return Ok((file, size)) };
        let bytes = frame.map_err(|_| broken())?.into_data().unwrap_or_default();
        size += bytes.len();
        if size > LARGEST_BODY {
            bail!(too_large());
        }
        file.write_all(&bytes)?;
    }
}

/// Each `file` follows its `path`, since browsers change the names that files carry themselves.
async fn read_form(request: Request, mut upload: Upload) -> Result<Upload> {
    let damaged = |_: MultipartError| broken();
    let mut form = Multipart::from_request(request, &()).await.map_err(|_| broken())?;
    let (mut path, mut size) = (None, 0);
    while let Some(field) = form.next_field().await.map_err(damaged)? {
        let (name, own_path) =
            (field.name().unwrap_or_default().to_owned(), field.file_name().map(String::from));
        let bytes = field.bytes().await.map_err(damaged)?;
        let text = || String::from_utf8_lossy(&bytes).into_owned();
        match name.as_str() {
            "id" => upload.request = clip(&text(), 100),
            "time" => upload.time = Some(clip(text().trim(), 100)).filter(|time| !time.is_empty()),
            "path" => path = Some(text()),
            "folder" => upload.files.push((text(), None)),
            "file" => {
                size += bytes.len() as u64;
                upload.files.push((path.take().or(own_path).ok_or_else(broken)?, Some(bytes)));
            }
            _ => bail!(broken()),
        }
        if size > MOST_BYTES {
            bail!(too_large());
        }
        if upload.files.len() > MOST_FILES {
            bail!(Refusal::TooLarge(IntakeError::TooManyFiles { limit: MOST_FILES }.to_string()));
        }
    }
    Ok(upload)
}
