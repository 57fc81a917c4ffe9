//! Gradescope's export: a folder for each active submission, and a file that says whose each is.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_norway::Value;

use crate::platform::download::Download;
use engine::date::{Edge, Moment};
use engine::files::read_json;
use engine::intake::{Attempt, Class, Entry, Item};
use model::Student;
use model::text::decode;

const METADATA: &str = "submission_metadata.yml";

/// Gives each folder to its students. `None` if the items are not a Gradescope export.
pub fn read(items: &[Item]) -> Result<Option<Download>> {
    let Some(file) = items.iter().find(|item| item.name == METADATA) else { return Ok(None) };
    let submissions: BTreeMap<String, Metadata> =
        serde_norway::from_str(&decode(&file.bytes()?)).context(METADATA)?;
    let mut unclaimed = BTreeMap::new();
    for item in items {
        if item.name != METADATA {
            unclaimed.insert(&item.name, item);
        }
    }
    let mut entries = Vec::new();
    for (folder, metadata) in submissions {
        let item = unclaimed.remove(&folder);
        entries.push(metadata.into_entry(&folder, item).context(METADATA)?);
    }
    Ok(Some(Download {
        entries,
        strays: unclaimed.into_values().cloned().collect(),
        ..Download::default()
    }))
}

/// The class of one submission that Gradescope gives an autograder.
pub fn autograder_class(submission: &Path, metadata: &Path) -> Result<Class> {
    let metadata: Metadata =
        if metadata.exists() { read_json(metadata)? } else { Metadata::default() };
    let entry =
        metadata.into_entry("submission", Some(&Item::on_disk("submission", submission)))?;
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
    sid: Value,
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
    fn into_entry(self, folder: &str, item: Option<&Item>) -> Result<Entry> {
        let mut attempt = match item {
            Some(item) => Attempt::from_item(item.clone()),
            None => Attempt::default(),
        };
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
        entry.extension = extension;
        Ok(entry)
    }
}

impl Submitter {
    fn to_student(&self, folder: &str) -> Student {
        Student {
            name: as_text(&self.name),
            student_id: as_text(&self.sid),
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
