//! Canvas's REST API, for one assignment. Its objects have only the fields that the grader reads.

mod http;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use ureq::http::Method;
use url::form_urlencoded;

use super::is_test_student;
pub use http::with_retries;
use http::{Client, Payload, check_address, parse_address};
use model::fingerprint;
use model::text::{pattern, points};

const FORM: &str = "application/x-www-form-urlencoded";

/// One assignment on one server.
pub struct Api {
    client: Client,
    /// The address of the assignment's page, in its plainest form.
    pub page: String,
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
struct UploadedFile {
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
        let course = format!("{server}/api/v1/courses/{}", &ids[1]);
        Ok(Api {
            client: Client::new(url.clone(), token),
            page: format!("{server}/courses/{}/assignments/{}", &ids[1], &ids[2]),
            assignment: format!("{course}/assignments/{}", &ids[2]),
            course,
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
    pub fn time_zone(&self) -> Option<String> {
        let course: Value = self.client.get(&self.course).ok()?.json().ok()?;
        Some(course["time_zone"].as_str()?.to_owned())
    }

    /// Whether the course is known to take its own late penalty.
    pub fn deducts_for_lateness(&self) -> bool {
        let reply = self.client.get(&format!("{}/late_policy", self.course));
        let policy = reply.and_then(|reply| reply.json::<Value>()).unwrap_or_default();
        policy["late_policy"]["late_submission_deduction_enabled"] == true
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
        ensure!(!url.is_empty(), "Canvas gives no address for it");
        let bytes = self.client.get(url)?.body;
        // A page that asks for a login would otherwise be graded as the student's file.
        let is_whole = file.size.is_none_or(|size| size == bytes.len() as u64 || size > 128 << 20);
        ensure!(is_whole, "what was fetched is not the size that Canvas states");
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
        Ok(reply.json::<UploadedFile>()?.id)
    }

    /// Sets a score, or adds a comment with a file, or both. It is sent only once.
    pub fn update(
        &self,
        user: u64,
        score: Option<f64>,
        comment: Option<(&str, u64)>,
    ) -> Result<CanvasSubmission> {
        let score = score.map(points);
        let file = comment.map(|(_, file)| file.to_string());
        let mut fields = Vec::new();
        fields.extend(score.as_deref().map(|score| ("submission[posted_grade]", score)));
        fields.extend(comment.map(|(text, _)| ("comment[text_comment]", text)));
        fields.extend(file.as_deref().map(|file| ("comment[file_ids][]", file)));
        let address = format!("{}/submissions/{user}", self.assignment);
        let body = form(&fields);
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

/// An assignment.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Assignment {
    pub name: Option<String>,
    pub due_at: Option<String>,
    pub points_possible: Option<f64>,
    pub grading_type: Option<String>,
    pub group_category_id: Option<u64>,
    pub grade_group_students_individually: Option<bool>,
    pub post_manually: Option<bool>,
    pub anonymize_students: Option<bool>,
    pub moderated_grading: Option<bool>,
}

/// One student's place in an assignment, or one of their earlier attempts.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct CanvasSubmission {
    pub user_id: u64,
    pub user: Option<User>,
    pub group: Option<CanvasGroup>,
    pub submitted_at: Option<String>,
    /// The student's own due date.
    pub cached_due_date: Option<String>,
    pub excused: Option<bool>,
    pub late: Option<bool>,
    /// After Canvas's own late penalty.
    pub score: Option<f64>,
    pub entered_score: Option<f64>,
    pub points_deducted: Option<f64>,
    pub posted_at: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    /// What was typed in, or a link, in place of files.
    pub body: Option<String>,
    pub url: Option<String>,
    pub submission_history: Option<Vec<CanvasSubmission>>,
    pub submission_comments: Option<Vec<CanvasComment>>,
}

/// A student.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub name: Option<String>,
    pub sortable_name: Option<String>,
    pub login_id: Option<String>,
    pub sis_user_id: Option<String>,
    pub email: Option<String>,
}

/// A student who is in no group has one with no id.
#[derive(Clone, Deserialize)]
pub struct CanvasGroup {
    pub id: Option<u64>,
}

/// An uploaded file.
#[derive(Clone, Deserialize)]
pub struct Attachment {
    pub id: u64,
    pub display_name: Option<String>,
    /// The name as it was uploaded, with the escapes of a form.
    pub filename: Option<String>,
    pub url: Option<String>,
    pub size: Option<u64>,
}

/// A comment on a submission.
#[derive(Clone, Deserialize)]
pub struct CanvasComment {
    pub comment: Option<String>,
}

impl Assignment {
    /// Whether a grade for one member goes to their whole group.
    pub fn shares_grades(&self) -> bool {
        self.group_category_id.is_some() && self.grade_group_students_individually != Some(true)
    }
}

impl CanvasSubmission {
    /// The score that was given, before Canvas's own late penalty.
    pub fn given_score(&self) -> Option<f64> {
        self.entered_score.or(self.score.map(|score| score + self.points_deducted.unwrap_or(0.0)))
    }

    /// The id of the student's group.
    pub fn group_id(&self) -> Option<u64> {
        self.group.as_ref()?.id
    }

    /// Whether the student need not do the assignment.
    pub fn is_excused(&self) -> bool {
        self.excused == Some(true)
    }

    /// The student's name, with the family name first.
    pub fn name(&self) -> &str {
        let name =
            self.user.as_ref().and_then(|it| it.sortable_name.as_deref().or(it.name.as_deref()));
        name.unwrap_or_default()
    }
}
