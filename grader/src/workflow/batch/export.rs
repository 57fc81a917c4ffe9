//! Decides what of a graded class may be uploaded, and remembers what has been.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{BatchManifest, read_results};
use crate::files::{read_json, write_whole};
use crate::model::{PendingReason, Results, SubmissionResult};
use crate::platform::upload::{self as export, Format, Options, Upload};
use crate::text::{count, list, quote};

pub struct ExportRequest {
    pub format: Format,
    pub folder: PathBuf,
    /// Replaces the one that the batch was given.
    pub roster: Option<PathBuf>,
    pub only: Vec<String>,
    pub allow_pending: bool,
    pub changed: bool,
    pub options: Options,
}

pub struct Export {
    pub upload: Upload,
    ledger: PathBuf,
    /// What each student has been sent in this format, once this upload is.
    sent: BTreeMap<String, String>,
}

pub fn export(request: &ExportRequest) -> Result<Export> {
    let ExportRequest { format, folder, only, .. } = request;
    let mut results = read_results(folder)?;
    if let Some(shard) = &results.shard {
        anyhow::bail!(
            "{} holds only shard {shard}: join the shards with `grader merge` first",
            folder.display()
        );
    }
    for id in only {
        ensure!(
            results.submissions.iter().any(|it| it.id == *id),
            "{} has no student {}",
            folder.display(),
            quote(id)
        );
    }
    results.submissions.retain(|result| only.is_empty() || only.contains(&result.id));
    if !request.allow_pending {
        check_settled(&results, folder)?;
    }
    let ledger = folder.join("exported").join(format!("{format}.json"));
    let mut sent: BTreeMap<String, String> =
        if ledger.exists() { read_json(&ledger)? } else { BTreeMap::new() };
    let is_alone = results.submissions.len() == 1;
    results
        .submissions
        .retain(|it| !request.changed || sent.get(&it.id) != Some(&format.substance(it)));
    let roster = request
        .roster
        .clone()
        .or_else(|| BatchManifest::read(folder).ok()?.roster)
        .filter(|_| format.takes_a_roster());
    let roster = roster
        .as_deref()
        .map(crate::roster::read_roster)
        .transpose()
        .context("give the roster with --roster")?;
    // A roster that the batch used to find the missing may be another platform's.
    let roster =
        roster.filter(|roster| request.roster.is_some() || roster.platform == format.platform());
    let options = Options {
        is_alone,
        is_partial: request.changed || !only.is_empty(),
        ..request.options.clone()
    };
    let upload = export::write(*format, &results, roster.as_ref(), &options)?;
    let included =
        results.submissions.iter().filter(|result| !upload.left_out.contains(&result.id));
    sent.extend(included.map(|result| (result.id.clone(), format.substance(result))));
    Ok(Export { upload, ledger, sent })
}

impl Export {
    /// To be called once the upload is safely written.
    pub fn record(&self) -> Result<()> {
        write_whole(&self.ledger, serde_json::to_string_pretty(&self.sent)?)
    }
}

fn check_settled(results: &Results, folder: &Path) -> Result<()> {
    let waiting: Vec<&SubmissionResult> =
        results.submissions.iter().filter(|result| result.pending > 0.0).collect();
    let advice = match waiting.iter().all(|result| result.waits_for(PendingReason::Manual)) {
        true => format!("fill in {}", folder.join("marks.csv").display()),
        false => "`grader batch` says what they wait for".to_owned(),
    };
    ensure!(
        waiting.is_empty(),
        "points are pending for {} ({}): {advice}, or pass --allow-pending to export what is earned so far",
        count(waiting.len(), "student"),
        list(waiting.iter().map(|result| &result.id), 3)
    );
    Ok(())
}
