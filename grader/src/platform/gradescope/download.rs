//! Gradescope: a folder for each active submission, and a file that says whose each is.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_norway::Value;

use crate::date::{Edge, Moment};
use crate::files::read_json;
use crate::intake::class::Class;
use crate::intake::entry::{Entry, Item, Upload};
use crate::model::Student;
use crate::platform::download::Sorted;
use crate::text::decode;

const METADATA: &str = "submission_metadata.yml";

/// The export's keys are Ruby symbols, and the autograder's are plain.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    #[serde(rename = ":submitters", alias = "users")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Submitter {
    #[serde(alias = ":name")]
    name: Value,
    #[serde(alias = ":sid")]
    sid: Value,
    #[serde(alias = ":email")]
    email: Value,
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

impl Details {
    fn into_entry(self, key: &str, item: Option<&Item>) -> Result<Entry> {
        let mut students = self.submitters.into_iter().flatten().map(|it| Student {
            name: text(&it.name),
            student_id: text(&it.sid),
            email: text(&it.email),
            platform_id: key.trim_start_matches("submission_").to_owned(),
            ..Student::default()
        });
        let time = self.created_at.map(|time| Moment::parse(&time, Edge::Start)).transpose();
        let piece = |item: &Item| {
            (if item.is_folder { String::new() } else { item.name.clone() }, item.clone())
        };
        let upload = Upload {
            time: time.map_err(|why| anyhow!("{key}: {why}"))?,
            pieces: item.map(piece).into_iter().collect(),
            ..Upload::default()
        };
        // A resubmission has a new number, so the student's own label is the id where there is one.
        let first = students.next().unwrap_or_default();
        let id = Some(first.label()).filter(|label| !label.is_empty()).unwrap_or(key).to_owned();
        let mut entry = Entry::of(&id, first, vec![upload]);
        entry.partners = students.collect();
        Ok(entry)
    }
}

pub fn sort(items: &[Item]) -> Result<Option<Sorted>> {
    let Some(metadata) = items.iter().find(|item| item.name == METADATA) else { return Ok(None) };
    let listed: BTreeMap<String, Details> =
        serde_norway::from_str(&decode(&metadata.bytes()?)).context(METADATA)?;
    let others = items.iter().filter(|item| item.name != METADATA);
    let mut others: BTreeMap<_, _> = others.map(|item| (&item.name, item)).collect();
    let entries =
        listed.into_iter().map(|(key, details)| details.into_entry(&key, others.remove(&key)));
    let entries = entries.collect::<Result<_>>().context(METADATA)?;
    Ok(Some(Sorted { entries, left_over: others.into_values().cloned().collect() }))
}

/// The class of one submission that Gradescope gives an autograder.
pub fn autograder_class(submission: &Path, metadata: &Path) -> Result<Class> {
    let details: Details =
        if metadata.exists() { read_json(metadata)? } else { Details::default() };
    let entry = details.into_entry("submission", Some(&Item::on_disk("submission", submission)))?;
    Ok(Class { entries: vec![entry], ..Class::default() })
}
