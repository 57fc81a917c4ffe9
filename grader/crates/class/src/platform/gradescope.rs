//! Gradescope: its export of submissions, and an autograder's results. Its roster is a plain table.
//!
//! The export has a folder for each active submission, and a file that says whose each is.

use std::collections::BTreeMap;
use std::path::Path;

use anstream::adapter::strip_str;
use anyhow::{Context, Result, anyhow};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::Adapter;
use super::upload::{Format, FormatKind, Upload, UploadRequest};
use crate::report::rubric::{self, Adjustment};
use crate::report::terminal::{self, Screen};
use crate::report::view::StudentView;
use engine::date::{Edge, Moment};
use engine::files::read_json;
use engine::intake::{Attempt, Class, ClassItem, DueDate, Entry};
use model::text::{decode, excerpt, one_line};
use model::{PartResult, Student, SubmissionResult, Verdict, shell};

const METADATA: &str = "submission_metadata.yml";
const MAX_CASES_PER_PART: usize = 10;
const MAX_DIFF_LINES: usize = 12;
const MAX_BUILD_LOG_LINES: usize = 30;

/// The adapter for Gradescope.
pub struct Gradescope;

impl Adapter for Gradescope {
    fn name(&self) -> &'static str {
        "Gradescope"
    }

    fn formats(&self) -> &'static [Format] {
        &[Format {
            name: "gradescope",
            help: "An autograder's results.json",
            kind: FormatKind::Document,
            write: write_upload,
        }]
    }

    fn read_download(&self, items: &[ClassItem]) -> Result<Option<Class>> {
        let Some(file) = items.iter().find(|item| item.name == METADATA) else { return Ok(None) };
        let submissions = parse_export(&decode(&file.bytes()?)).context(METADATA)?;
        let others = items.iter().filter(|item| item.name != METADATA);
        let mut unclaimed: BTreeMap<_, _> = others.map(|item| (&item.name, item)).collect();
        let mut entries = Vec::new();
        for (folder, metadata) in submissions {
            let item = unclaimed.remove(&folder);
            entries.push(metadata.into_entry(&folder, item).context(METADATA)?);
        }
        let strays = unclaimed.into_keys().cloned().collect();
        Ok(Some(Class { entries, strays, ..Class::default() }))
    }
}

/// Each submission's metadata, by the name of its folder.
fn parse_export(yaml: &str) -> Result<BTreeMap<String, Metadata>> {
    let options = serde_saphyr::options! {
        // The file has every result of every attempt, so a large class passes the usual limits.
        budget: None,
        // A repeated key is an error only where it is read.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        // A name or an id keeps its spelling, even if it is `No` or `007`.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
    };
    Ok(serde_saphyr::from_str_with_options(yaml, options)?)
}

/// The class of one submission that Gradescope gives an autograder.
pub fn autograder_class(submission: &Path, metadata: &Path) -> Result<Class> {
    let mut json: Value = if metadata.exists() { read_json(metadata)? } else { json!({}) };
    let users = json.get_mut("users").and_then(Value::as_array_mut).into_iter().flatten();
    for sid in users.filter_map(|user| user.get_mut("sid")) {
        *sid = as_text(sid).into();
    }
    let metadata = Metadata::deserialize(json).with_context(|| metadata.display().to_string())?;
    let entry =
        metadata.into_entry("submission", Some(&ClassItem::on_disk("submission", submission)))?;
    Ok(Class { entries: vec![entry], ..Class::default() })
}

/// Who made a submission, and when. The export's keys are Ruby symbols, and the autograder's are
/// plain.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    #[serde(rename = ":submitters", alias = "users")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<String>,
    /// The dates for the whole class.
    assignment: Option<Dates>,
}

/// An assignment's dates. Only an autograder is given them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Dates {
    due_date: Option<String>,
}

fn due_date(dates: Option<&Dates>) -> Result<Option<ZonedDateTime>> {
    let Some(Dates { due_date: Some(text) }) = dates else { return Ok(None) };
    let due = Moment::parse(text, Edge::End).map_err(|cause| anyhow!("due_date: {cause}"))?;
    Ok(due.pinned(&TimeZone::UTC))
}

/// Each field may be text, a number or empty.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Submitter {
    #[serde(alias = ":name")]
    name: Value,
    #[serde(alias = ":sid")]
    sid: Option<String>,
    #[serde(alias = ":email")]
    email: Value,
    /// The dates for this student, with any extension.
    assignment: Option<Dates>,
}

impl Metadata {
    /// The latest due date of any submitter, if it is later than the one for the whole class.
    fn extension(&self) -> Result<Option<Moment>> {
        let mut latest = due_date(self.assignment.as_ref())?;
        let mut extension = None;
        for submitter in self.submitters.iter().flatten() {
            let Some(due) = due_date(submitter.assignment.as_ref())? else { continue };
            if latest.as_ref().is_none_or(|latest| due > *latest) {
                let zone = Some(due.time_zone().clone());
                extension = Some(Moment { clock: due.datetime(), zone });
                latest = Some(due);
            }
        }
        Ok(extension)
    }

    /// `folder` is the submission's name, and `item` is `None` if the export lacks it.
    fn into_entry(self, folder: &str, item: Option<&ClassItem>) -> Result<Entry> {
        let mut attempt = item.cloned().map(Attempt::from_item).unwrap_or_default();
        if let Some(text) = &self.created_at {
            let time =
                Moment::parse(text, Edge::Start).map_err(|cause| anyhow!("{folder}: {cause}"))?;
            attempt.time = Some(time);
        }
        let extension = self.extension()?;
        let submitters = self.submitters.unwrap_or_default();
        let mut students = submitters.iter().map(|submitter| submitter.to_student(folder));
        let author = students.next().unwrap_or_default();
        // A resubmission has a new number, so the student's own label is the id where there is one.
        let name = if author.label().is_empty() { folder } else { author.label() };
        let mut entry = Entry::new(name, author.clone(), vec![attempt]);
        entry.partners = students.collect();
        entry.extension = extension.map(DueDate::Stated);
        Ok(entry)
    }
}

impl Submitter {
    fn to_student(&self, folder: &str) -> Student {
        Student {
            name: as_text(&self.name),
            student_id: self.sid.clone().unwrap_or_default(),
            email: as_text(&self.email),
            platform_id: folder.trim_start_matches("submission_").to_owned(),
            ..Student::default()
        }
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// Whether Gradescope shows a test to the student.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Visibility {
    Visible,
    Hidden,
}

/// One student's file or, for a class, an object that holds each student's under their id.
fn write_upload(request: &UploadRequest, _: &mut Upload) -> Result<Vec<u8>> {
    let value = match request.results.submissions.as_slice() {
        [only] if request.options.is_alone => submission(only),
        class => class.iter().map(|result| (&result.id, submission(result))).collect(),
    };
    Ok((serde_json::to_string_pretty(&value)? + "\n").into_bytes())
}

/// One student's `results.json`. Its default format is HTML, so everything is marked as text.
pub fn submission(result: &SubmissionResult) -> Value {
    let view = StudentView::new(result);
    json!({
        "score": view.score,
        "output": overview(&view),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests(&view),
    })
}

/// A test for each part that was graded, and for each deduction and late penalty.
fn tests(view: &StudentView) -> Vec<Value> {
    let mut tests = Vec::new();
    for part in &view.parts {
        let waits_for_marker = part.manual && part.pending > 0.0;
        if !part.skipped && !waits_for_marker {
            tests.push(part_test(view, part));
        }
    }
    // A penalty can be the whole score, which would reveal the hidden parts' points.
    let has_hidden_part = view.parts.iter().any(|part| part.hidden);
    let visibility = if has_hidden_part { Visibility::Hidden } else { Visibility::Visible };
    for adjustment in rubric::adjustments(view) {
        tests.push(adjustment_test(&adjustment, visibility));
    }
    tests
}

fn part_test(view: &StudentView, part: &PartResult) -> Value {
    let visibility = if part.hidden { Visibility::Hidden } else { Visibility::Visible };
    let mut test = json!({
        "name": one_line(&part.name),
        "output": part_output(view, part),
        "visibility": visibility,
    });
    if !part.advisory {
        let max_score = if part.bonus { 0.0 } else { part.max_score };
        let status = if part.score >= part.max_score { "passed" } else { "failed" };
        test["score"] = json!(part.score);
        test["max_score"] = json!(max_score);
        test["status"] = json!(status);
    }
    test
}

/// The part's state, and the cases that did not pass. Only the first of them shows its diff.
fn part_output(view: &StudentView, part: &PartResult) -> String {
    let mut lines = vec![one_line(&rubric::line(view, part).state)];
    let not_passed = view.cases_of(part).filter(|case| case.verdict != Verdict::Accepted);
    for (index, case) in not_passed.take(MAX_CASES_PER_PART).enumerate() {
        lines.push(one_line(&format!("{}: {}", case.name, case.outcome())));
        if index == 0 && !case.diff.is_empty() {
            lines.push(excerpt(&case.diff, MAX_DIFF_LINES));
        }
    }
    lines.join("\n")
}

fn adjustment_test(adjustment: &Adjustment, visibility: Visibility) -> Value {
    json!({
        "name": one_line(&adjustment.name),
        // A subtraction, because negating 0 would write -0.
        "score": 0.0 - adjustment.points,
        "max_score": 0,
        "output": adjustment.state,
        "visibility": visibility,
    })
}

/// The text above the tests: the failing inputs and lines, a failed build's log, the notes and the comment.
fn overview(view: &StudentView) -> String {
    let mut screen = Screen::default();
    terminal::explanations(&mut screen, &view.explained(), shell::SAVE_WITH_KIT);
    if let Some(needs) = shell::needs(&strip_str(&screen.to_string()).to_string()) {
        screen.gap();
        screen.block(0, &needs);
    }
    screen.gap();
    if view.cases.iter().any(|case| case.verdict == Verdict::BuildFailed) {
        screen.block(0, &excerpt(&view.build_log, MAX_BUILD_LOG_LINES));
    }
    screen.block(0, &format!("{}\n{}", view.notes.join("\n"), view.comment));
    let without_colour = strip_str(&screen.to_string()).to_string();
    without_colour.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rubys_tags_and_aliases_do_not_change_who_submitted() {
        let yaml = "---
submission_1:
  :submitters: &1
  - :name: No
    :sid: 007
  :created_at: 2026-03-02 04:59:30.938335000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: .nan
    score: 1
    output: !binary |-
      /w==
  :history:
  - :submitters: *1
submission_2:
  :submitters: *1
";
        for (folder, metadata) in parse_export(yaml).unwrap() {
            let student = metadata.into_entry(&folder, None).unwrap().student;
            assert_eq!([student.name, student.student_id], ["No", "007"]);
        }
        assert_eq!(parse_export(yaml).unwrap().len(), 2);
        for (written, id) in [("12e345", "12e345"), ("12345", "12345"), ("", "")] {
            let (folder, metadata) =
                parse_export(&yaml.replace("007", written)).unwrap().pop_first().unwrap();
            assert_eq!(metadata.into_entry(&folder, None).unwrap().student.student_id, id);
        }
    }
}
