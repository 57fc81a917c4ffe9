//! The files of a folder of format 1 or 2, as those releases wrote them.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

use super::format_1;
use crate::platform::Platform;
use crate::report::CODE;
use crate::roster::Shard;
use crate::score::AuthorRule;
use crate::workflow::batch::folder::LOCK;
use crate::workflow::batch::publish::{SOURCES, sources_path};
use crate::workflow::batch::staleness::EnrolmentInputs;
use engine::files::{read_json, read_json_or_default};
use engine::intake::safe_path;
use engine::suite::SuiteOverrides;
use model::text::quote;
use model::{Notice, Patch, Penalty, Record, Rubric, Student, Tree, fingerprint};

/// The file that holds the [`OldManifest`].
pub const MANIFEST: &str = "batch.json";
/// The file that holds the [`OldRun`]. It was absent while a batch ran.
const RUN: &str = "run.json";
const RECORDS: &str = "records";

/// What the folder was graded from.
#[derive(Deserialize)]
pub struct OldManifest {
    pub assignment: String,
    pub suite: PathBuf,
    pub given: SuiteOverrides,
    pub class: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
}

/// What a run that graded everyone left. Format 1 has none of the fields with a default.
#[derive(Deserialize)]
pub struct OldRun {
    #[serde(rename = "edition")]
    pub suite_hash: String,
    #[serde(default)]
    pub grader_hash: String,
    pub sandbox: Vec<String>,
    #[serde(rename = "register")]
    pub enrolment: OldEnrolment,
    pub shard: Option<Shard>,
    /// A hash of the sheets that the results include, and then one of the logs if there were any.
    pub sheets: String,
    #[serde(default)]
    pub rubric: Option<Rubric>,
    #[serde(default)]
    pub enrolment_inputs: Option<EnrolmentInputs>,
    #[serde(default)]
    pub author_rule: AuthorRule,
    /// The students whom `--only` left out.
    #[serde(default)]
    pub outdated: Vec<String>,
}

#[derive(Deserialize)]
pub struct OldEnrolment {
    pub platform: Option<Platform>,
    /// Those who got a grade.
    pub members: Vec<OldMember>,
    pub strays: Vec<String>,
    /// The names of those who submitted nothing.
    pub missing: Vec<String>,
    pub penalty: Option<Penalty>,
    pub warnings: Vec<Notice>,
}

#[derive(Deserialize)]
pub struct OldMember {
    pub id: String,
    pub student: Student,
    pub submitted: Option<String>,
    pub flagged_late: bool,
    pub days_late: u32,
    pub group: Vec<String>,
    pub notices: Vec<Notice>,
}

/// The finished run, if there is a whole one.
pub fn run(folder: &Path) -> Option<OldRun> {
    let path = folder.join(RUN);
    let mut run: OldRun = read_json(&path).ok().or_else(|| format_1::read_run(&path))?;
    let OldEnrolment { members, warnings, .. } = &mut run.enrolment;
    for notice in members.iter_mut().flat_map(|member| &mut member.notices).chain(warnings) {
        *notice = format_1::typed(notice.clone());
    }
    Some(run)
}

/// The id of everyone who was ever graded in the folder.
pub fn graded_ids(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join(RECORDS)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect()
}

/// A student's record.
pub fn record(folder: &Path, id: &str) -> Result<Record> {
    let path = folder.join(RECORDS).join(format!("{id}.json"));
    let record: Record =
        read_json(&path).or_else(|error| format_1::read_record(&path).ok_or(error))?;
    ensure!(record.id == id, "it holds the record of {}", quote(&record.id));
    Ok(record)
}

/// The record of a patched copy.
pub fn patched_record(folder: &Path, suite_hash: &str, patch: &Patch) -> Option<Record> {
    let name = fingerprint(&(suite_hash, &patch.submission, &patch.files));
    read_json(&folder.join("patched").join(format!("{name}.json"))).ok()
}

/// The cleaned sources that `record` was made from. `None` if any is gone.
pub fn sources(folder: &Path, record: &Record) -> Option<Tree> {
    let root = sources_path(folder, &record.id);
    let mut files = Tree::default();
    for path in &record.sources {
        files.insert(safe_path(path).ok()?, fs::read(root.join(path)).ok()?);
    }
    for entry in WalkDir::new(&root).min_depth(1).into_iter().flatten() {
        if entry.file_type().is_dir() {
            files.insert_folder(&entry.path().strip_prefix(&root).ok()?.to_string_lossy());
        }
    }
    Some(files)
}

/// The folders that were merged into this one.
pub fn merged(folder: &Path) -> Result<Vec<PathBuf>> {
    #[derive(Default, Deserialize)]
    struct LastMerge {
        shard_marks: BTreeMap<PathBuf, String>,
    }
    let path = folder.join("merge.json");
    let last: LastMerge = read_json_or_default(&path)
        .with_context(|| format!("{} is damaged: delete it", path.display()))?;
    Ok(last.shard_marks.into_keys().collect())
}

/// When the last batch began. `None` if the folder may be a copy, with the times of the copying.
pub fn start_time(folder: &Path) -> Option<SystemTime> {
    // A batch writes each student's sources and code page together. A copy is made folder by folder.
    let (sources, pages) = (time_span(&folder.join(SOURCES))?, time_span(&folder.join(CODE))?);
    let is_original = sources.start < pages.end && pages.start < sources.end;
    let began = modified(&folder.join(LOCK))?;
    (is_original && began < modified(&folder.join(RUN))?).then_some(began)
}

/// From the oldest thing in a folder to the newest.
fn time_span(folder: &Path) -> Option<Range<SystemTime>> {
    let children = fs::read_dir(folder).ok()?.flatten();
    let times: Vec<_> = children.filter_map(|child| modified(&child.path())).collect();
    Some(*times.iter().min()?..*times.iter().max()?)
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
