//! Decides which of a class's results may be uploaded, and remembers which have been.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::BatchManifest;
use crate::Results;
use crate::marks::MARKS;
use crate::platform::upload::{self, Format, FormatKind, Options, Upload};
use crate::roster::{Roster, read_roster};
use engine::files::{read_json, write_whole};
use model::text::{count, list, quote};
use model::{PendingReason, SubmissionResult};

/// What the user asked `export` to do.
pub struct ExportRequest {
    pub format: Format,
    /// The batch's folder.
    pub folder: PathBuf,
    /// Replaces the one that the batch was given.
    pub roster: Option<PathBuf>,
    /// The ids of the students to export. Empty means everyone.
    pub only: Vec<String>,
    /// Whether to export the points earned so far, though some are pending.
    pub allow_pending: bool,
    /// Whether to export only what changed since the last export in this format.
    pub changed: bool,
    pub options: Options,
}

/// An upload that is made, but not yet recorded as sent.
pub struct Export {
    pub upload: Upload,
    /// It already includes this upload.
    history: History,
}

impl Export {
    /// Records the upload as sent. Call it once the upload is safely written.
    pub fn record(&self) -> Result<()> {
        if let Some(column) = &self.upload.column {
            write_whole(&self.history.column_path(), serde_json::to_string(column)?)?;
        }
        write_whole(&self.history.path, serde_json::to_string_pretty(&self.history.sent)?)
    }
}

/// What was last exported for each student, in one format.
struct History {
    path: PathBuf,
    format: Format,
    /// By student id.
    sent: BTreeMap<String, String>,
}

impl History {
    fn read(folder: &Path, format: Format) -> Result<History> {
        let path = folder.join("exported").join(format!("{}.json", format.name));
        let sent = if path.exists() { read_json(&path)? } else { BTreeMap::new() };
        Ok(History { path, format, sent })
    }

    /// The file that holds the heading of the gradebook column that was last filled.
    fn column_path(&self) -> PathBuf {
        self.path.with_extension("column.json")
    }

    fn last_column(&self) -> Result<Option<String>> {
        let path = self.column_path();
        if path.exists() { read_json(&path) } else { Ok(None) }
    }

    fn is_sent(&self, result: &SubmissionResult) -> bool {
        self.sent.get(&result.id) == Some(&self.format.substance(result))
    }

    fn add(&mut self, result: &SubmissionResult) {
        self.sent.insert(result.id.clone(), self.format.substance(result));
    }
}

/// Makes an upload from a batch's up-to-date `results`. It writes nothing.
pub fn export(request: &ExportRequest, results: Results) -> Result<Export> {
    let mut results = requested_results(request, results)?;
    if !request.allow_pending {
        check_nothing_pending(&results, &request.folder).map_err(|error| {
            anyhow!("{error}, or pass --allow-pending to export what is earned so far")
        })?;
    }
    let mut history = History::read(&request.folder, request.format)?;
    let options = Options {
        is_alone: results.submissions.len() == 1,
        is_partial: request.changed || !request.only.is_empty(),
        max_score: results.max_score(),
        last_column: history.last_column()?,
        ..request.options.clone()
    };
    if options.changes_column(request.format) {
        // The new column has none of the grades that were sent.
        history.sent.clear();
    }
    if request.changed {
        results.submissions.retain(|result| !history.is_sent(result));
    }
    let roster = roster_to_fill(request).context("give the roster with --roster")?;
    let upload = upload::write(request.format, &results, roster.as_ref(), &options)?;
    for result in &results.submissions {
        if !upload.left_out.contains(&result.id) {
            history.add(result);
        }
    }
    Ok(Export { upload, history })
}

/// The results of the whole class, or of the students that `--only` names.
fn requested_results(request: &ExportRequest, mut results: Results) -> Result<Results> {
    check_is_whole(&results, &request.folder)?;
    let folder = request.folder.display();
    for id in &request.only {
        let is_known = results.submissions.iter().any(|result| result.id == *id);
        ensure!(is_known, "{folder} has no student {}", quote(id));
    }
    if !request.only.is_empty() {
        results.submissions.retain(|result| request.only.contains(&result.id));
    }
    Ok(results)
}

/// The roster in the request, or else the batch's, if the format takes one.
fn roster_to_fill(request: &ExportRequest) -> Result<Option<Roster>> {
    if request.format.kind != FormatKind::Gradebook {
        return Ok(None);
    }
    if let Some(path) = &request.roster {
        return Ok(Some(read_roster(path)?));
    }
    let Ok(BatchManifest { roster: Some(path), .. }) = BatchManifest::read(&request.folder) else {
        return Ok(None);
    };
    let roster = read_roster(&path)?;
    // The batch may have used another platform's roster, to find who submitted nothing.
    if roster.platform == request.format.platform() { Ok(Some(roster)) } else { Ok(None) }
}

/// Fails unless `results` are the whole class's, with no points pending.
#[cfg(feature = "canvas")]
pub fn check_can_be_exported(results: &Results, folder: &Path) -> Result<()> {
    check_is_whole(results, folder)?;
    check_nothing_pending(results, folder)
}

fn check_is_whole(results: &Results, folder: &Path) -> Result<()> {
    if let Some(shard) = &results.shard {
        bail!(
            "{} holds only shard {shard}: join the shards with `grader merge` first",
            folder.display()
        );
    }
    Ok(())
}

fn check_nothing_pending(results: &Results, folder: &Path) -> Result<()> {
    let waiting: Vec<_> =
        results.submissions.iter().filter(|result| result.pending > 0.0).collect();
    if waiting.is_empty() {
        return Ok(());
    }
    let advice = if waiting.iter().all(|result| result.waits_for(PendingReason::Manual)) {
        format!("run `grader mark` or fill in {}", folder.join(MARKS).display())
    } else {
        "`grader batch` says what they wait for".to_owned()
    };
    bail!(
        "points are pending for {} ({}): {advice}",
        count(waiting.len(), "student"),
        list(waiting.iter().map(|result| &result.id), 3)
    )
}
