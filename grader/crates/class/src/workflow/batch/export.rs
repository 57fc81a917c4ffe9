//! Decides which of a class's results may be uploaded, and remembers which have been.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::BatchManifest;
use crate::Results;
use crate::marks::MARKS;
use crate::platform::upload::{self, Format, FormatKind, Upload, UploadOptions};
use crate::roster::{Roster, read_roster};
use engine::files::{read_json_or_default, write_whole};
use model::PendingReason;
use model::text::{count, list, quote};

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
    pub options: UploadOptions,
}

/// An upload that is made, but not yet recorded as sent.
pub struct Export {
    pub upload: Upload,
    history_path: PathBuf,
    /// What has been exported in this format, by student id. It already includes this upload.
    sent: BTreeMap<String, String>,
}

impl Export {
    /// Records the upload as sent. Call it once the upload is safely written.
    pub fn record(&self) -> Result<()> {
        if let Some(column) = &self.upload.column {
            write_whole(&column_path(&self.history_path), serde_json::to_string(column)?)?;
        }
        write_whole(&self.history_path, serde_json::to_string_pretty(&self.sent)?)
    }
}

/// The file that holds the heading of the gradebook column that was last filled.
fn column_path(history_path: &Path) -> PathBuf {
    history_path.with_extension("column.json")
}

/// Makes an upload from a batch's up-to-date `results`. It writes nothing.
pub fn export(request: &ExportRequest, results: Results) -> Result<Export> {
    let max_score = results.max_score();
    let is_asked_for = |id: &String| request.only.is_empty() || request.only.contains(id);
    let classmates = results.submissions.iter().filter(|result| !is_asked_for(&result.id));
    let classmates = classmates.cloned().collect();
    let results = requested_results(request, results)?;
    if !request.allow_pending {
        check_nothing_pending(&results, &request.folder).map_err(|error| {
            anyhow!("{error}, or pass --allow-pending to export what is earned so far")
        })?;
    }
    let format = request.format;
    let history_path = request.folder.join("exported").join(format!("{}.json", format.name));
    let mut sent: BTreeMap<String, String> = read_json_or_default(&history_path)?;
    let mut options = UploadOptions {
        is_alone: results.submissions.len() == 1,
        is_partial: request.changed || !request.only.is_empty(),
        max_score,
        classmates,
        may_lack_students: request.roster.is_some(),
        changed_only: request.changed,
        last_column: read_json_or_default(&column_path(&history_path))?,
        ..request.options.clone()
    };
    if options.changes_column(format) {
        // The new column has none of the grades that were sent.
        sent.clear();
    }
    options.history.clone_from(&sent);
    let roster = roster_to_fill(request).context("give the roster with --roster")?;
    let upload = upload::write(format, &results, roster.as_ref(), &options)?;
    sent.extend(upload.sent.clone());
    Ok(Export { upload, history_path, sent })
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
