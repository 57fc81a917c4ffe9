//! Canvas's REST API, for one assignment.

mod http;
mod objects;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use ureq::http::Method;
use url::form_urlencoded;

use super::is_test_student;
use crate::http::{check_address, parse_address};
use http::{Client, Payload};
pub use http::{Refused, Triage, with_retries};
use model::fingerprint;
use model::text::{pattern, points};
pub use objects::{Assignment, Attachment, CanvasSubmission};

const FORM: &str = "application/x-www-form-urlencoded";

/// One assignment on one server.
pub struct Api {
    client: Client,
    /// The address of the assignment's page, in its plainest form.
    pub page: String,
    root: String,
    course: String,
    assignment: String,
}

/// Where Canvas wants a file to be sent.
#[derive(Deserialize)]
struct UploadPlace {
    upload_url: String,
    #[serde(default)]
    upload_params: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Identified {
    id: u64,
}

impl Api {
    /// For the assignment whose page is at `url`. The token is taken from `CANVAS_TOKEN`.
    pub fn new(url: &str) -> Result<Api> {
        let url = parse_address(url)?;
        check_address(&url)?;
        let ids = pattern(r"/courses/([0-9~]+)/assignments/([0-9~]+)(?:/|$)").captures(url.path()).context(
            "give the address of the assignment's page, such as https://HOST/courses/12/assignments/34",
        )?;
        let token = std::env::var("CANVAS_TOKEN").unwrap_or_default().trim().to_owned();
        ensure!(
            !token.is_empty(),
            "set CANVAS_TOKEN to an access token, from Account, Settings in Canvas"
        );
        ensure!(
            token.bytes().all(|it| it.is_ascii_graphic()),
            "CANVAS_TOKEN holds more than a token"
        );
        let server = url.origin().ascii_serialization();
        let root = format!("{server}/api/v1");
        let course = format!("{root}/courses/{}", &ids[1]);
        Ok(Api {
            client: Client::new(url.clone(), token),
            page: format!("{server}/courses/{}/assignments/{}", &ids[1], &ids[2]),
            assignment: format!("{course}/assignments/{}", &ids[2]),
            course,
            root,
        })
    }

    /// The assignment, with the due date that most students have.
    pub fn assignment(&self) -> Result<Assignment> {
        let address = format!("{}?override_assignment_dates=false", self.assignment);
        let assignment: Assignment = self.client.get(&address)?.json()?;
        ensure!(
            assignment.anonymize_students != Some(true)
                && assignment.moderated_grading != Some(true),
            "the assignment is graded anonymously or with moderation, so use Canvas's zip instead"
        );
        Ok(assignment)
    }

    /// The course's time zone, if the token may read it.
    pub fn time_zone(&self) -> Result<Option<String>> {
        match self.client.get(&self.course) {
            Ok(reply) => Ok(reply.json::<Value>()?["time_zone"].as_str().map(str::to_owned)),
            Err(error) if error.is::<Refused>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether the course takes its own late penalty, if the token may read that.
    pub fn deducts_for_lateness(&self) -> Result<Option<bool>> {
        match self.client.get(&format!("{}/late_policy", self.course)) {
            Ok(reply) => {
                let policy = &reply.json::<Value>()?["late_policy"];
                Ok(Some(policy["late_submission_deduction_enabled"] == true))
            }
            Err(error) => match error.downcast::<Refused>()? {
                Refused::NotFound(_) => Ok(Some(false)),
                Refused::Forbidden | Refused::Other(_) => Ok(None),
            },
        }
    }

    /// The user ids in each group of a group set, as they are now.
    pub fn groups(&self, set: u64) -> Result<Vec<Vec<u64>>> {
        let ids = |path: String| -> Result<Vec<u64>> {
            let address = format!("{}/{path}?per_page=100", self.root);
            Ok(self.client.get_all::<Identified>(&address)?.iter().map(|it| it.id).collect())
        };
        let groups = ids(format!("group_categories/{set}/groups"))?;
        groups.iter().map(|group| ids(format!("groups/{group}/users"))).collect()
    }

    /// Every student's submission, with their user, their group, and `more`.
    pub fn submissions(&self, more: &str) -> Result<Vec<CanvasSubmission>> {
        let includes = form(&["user", "group", more].map(|name| ("include[]", name)));
        let address = format!("{}/submissions?per_page=100&{includes}", self.assignment);
        let mut all: Vec<CanvasSubmission> = self.client.get_all(&address)?;
        all.retain(|submission| !is_test_student(submission.name()));
        all.sort_by_key(|submission| submission.user_id);
        all.dedup_by_key(|submission| submission.user_id);
        Ok(all)
    }

    /// One student's submission as it is now, with its comments.
    pub fn submission(&self, user: u64) -> Result<CanvasSubmission> {
        let includes = form(&[("include[]", "submission_comments")]);
        self.client.get(&format!("{}/submissions/{user}?{includes}", self.assignment))?.json()
    }

    /// A file's bytes.
    pub fn download(&self, file: &Attachment) -> Result<Vec<u8>> {
        let url = file.url.as_deref().unwrap_or_default();
        ensure!(!url.is_empty(), Refused::Other("Canvas gives no address for it".to_owned()));
        let bytes = self.client.get(url)?.body;
        // A page that asks for a login would otherwise be graded as the student's file.
        let is_whole = file.size.is_none_or(|size| size == bytes.len() as u64 || size > 128 << 20);
        ensure!(
            is_whole,
            Refused::Other("what was fetched is not the size that Canvas states".to_owned())
        );
        Ok(bytes)
    }

    /// Uploads a page for a comment, and returns its id. Nobody sees a file that no comment has.
    pub fn upload_page(&self, user: u64, name: &str, page: &str) -> Result<u64> {
        let size = page.len().to_string();
        let fields = form(&[("name", name), ("size", &size), ("content_type", "text/html")]);
        let address = format!("{}/submissions/{user}/comments/files", self.assignment);
        let place =
            self.client.send(Method::POST, &address, &Payload::Data(FORM, fields.as_bytes()))?;
        let UploadPlace { upload_url, upload_params } = place.json()?;

        let (kind, body) = multipart(&upload_params, name, page);
        let upload = Payload::Upload(&kind, body.as_bytes());
        let mut reply = self.client.send(Method::POST, &upload_url, &upload)?;
        if let Some(location) = reply.location() {
            reply = self.client.get(location?.as_str())?;
        }
        Ok(reply.json::<Identified>()?.id)
    }

    /// Sets a score. It is sent only once.
    pub fn set_score(&self, user: u64, score: f64) -> Result<CanvasSubmission> {
        // Otherwise a number that is the name of a grade, as 4 is on a GPA scale, means that grade.
        let as_points = ("prefer_points_over_scheme", "true");
        self.update(user, &[("submission[posted_grade]", &points(score)), as_points])
    }

    /// Adds a comment with a file to the latest attempt, which is the one that a student is shown.
    /// It is sent only once.
    pub fn add_comment(&self, to: &CanvasSubmission, text: &str, file: u64) -> Result<()> {
        let fields = [
            ("comment[text_comment]", text),
            ("comment[file_ids][]", &file.to_string()),
            ("comment[attempt]", &to.attempt_number().to_string()),
        ];
        self.update(to.user_id, &fields).map(drop)
    }

    fn update(&self, user: u64, fields: &[(&str, &str)]) -> Result<CanvasSubmission> {
        let address = format!("{}/submissions/{user}", self.assignment);
        let body = form(fields);
        self.client.send(Method::PUT, &address, &Payload::Data(FORM, body.as_bytes()))?.json()
    }
}

fn form(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The media type and the body of a form that has every parameter, and then the file.
fn multipart(parameters: &BTreeMap<String, Value>, name: &str, page: &str) -> (String, String) {
    // A page cannot hold its own hash.
    let boundary = fingerprint(&page);
    let start = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let mut body = String::new();
    for (key, value) in parameters.iter().filter(|(key, value)| *key != "file" && !value.is_null())
    {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        body += &format!("{start}{key:?}\r\n\r\n{value}\r\n");
    }
    body += &format!("{start}\"file\"; filename={name:?}\r\nContent-Type: text/html\r\n\r\n");
    body += &format!("{page}\r\n--{boundary}--\r\n");
    (format!("multipart/form-data; boundary={boundary}"), body)
}
