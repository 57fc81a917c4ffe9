//! `grader export`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::Exit;
use super::streams::tell;
use class::platform::upload::{Bonus, Format, FormatKind, UploadOptions};
use class::workflow::batch::{self, ExportRequest};
use courses::catalog;
use engine::files::write_whole;
use model::text::{count, quote};
use sandbox::stdout_was_closed;

/// Print a batch's results as an upload for a course platform
///
/// It first takes in any marks typed since the batch ran. It refuses if the suite, the late rules,
/// the roster, the groups or a submission has changed since then.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader export canvas grades > upload.csv
  grader export moodle grades --roster worksheet.csv --bonus cap > upload.csv
  grader export canvas grades --changed > regrades.csv
  grader export canvas-feedback grades --out feedback.zip")]
pub struct Export {
    format: Format,
    /// The folder that `batch` wrote
    dir: PathBuf,
    /// The gradebook export or worksheet to fill in [default: the one that `batch` was given]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The gradebook's column for this assignment [default: the last one, or the suite's name]
    #[arg(long, value_name = "TITLE")]
    column: Option<String>,
    /// What to do with a score above Moodle's maximum
    #[arg(long)]
    bonus: Option<Bonus>,
    /// Export the points earned so far, though some are pending
    #[arg(long)]
    allow_pending: bool,
    /// Export only what moved since the last export in this format
    #[arg(long)]
    changed: bool,
    /// Export only this student
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Write to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> Result<Exit> {
        let Export { format, dir, roster, column, bonus, allow_pending, changed, only, out } = self;
        let is_garbled =
            format.kind == FormatKind::FeedbackZip && out.is_none() && io::stdout().is_terminal();
        ensure!(!is_garbled, "{} is a zip: name it with --out", format.name);
        ensure!(
            out.is_some() || !stdout_was_closed(),
            "the standard output is closed, so nothing was exported"
        );
        let refreshed = batch::refresh(catalog(), &dir, &only)?;
        if let Some(moves) = &refreshed.moves {
            tell(format!("Took in new marks, which moved {}.", count(moves.len(), "score")));
        }
        warn(&refreshed.warnings);
        let options = UploadOptions { column, bonus, ..UploadOptions::default() };
        let request =
            ExportRequest { format, folder: dir, roster, only, allow_pending, changed, options };
        let export = batch::export(&request, refreshed.results)?;
        let upload = &export.upload;
        match out {
            Some(path) => write_whole(&std::path::absolute(path)?, &upload.bytes)?,
            None => print_whole(&upload.bytes)?,
        }
        export.record()?;
        warn(&upload.warnings);
        upload.notes.iter().for_each(tell);
        if let Some(column) = &upload.column {
            tell(format!("The grades are in the column {}.", quote(column)));
        }
        tell(format!("Exported {}.", count(upload.sent.len(), "student")));
        Ok(Exit::Ok)
    }
}

/// Unlike other output, an upload that its reader did not take whole is an error.
fn print_whole(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
    written.map_err(|error| anyhow!("cannot write the export to the standard output: {error}"))
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        tell(format!("warning: {warning}"));
    }
}
