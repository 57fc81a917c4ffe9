//! Exports that are made from the page. Each is kept in the batch's folder, so none is lost with a
//! download.

use std::fs;
use std::path::PathBuf;
use std::sync::PoisonError;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::Marking;
use super::request::Sender;
use crate::platform::upload::FormatKind;
use crate::workflow::batch::{self, ExportRequest};
use engine::files::write_whole;
use model::{file_name, fingerprint};

/// Their folder, in a batch's folder.
const EXPORTS: &str = "exports";
/// The folder in that of the gradebooks that they filled in.
const GRADEBOOKS: &str = "gradebooks";

impl Marking {
    /// Makes an upload, as `grader export` does. `gradebook` is the name and the bytes of one to
    /// fill in. Returns the file's name, and what its sender should know.
    pub fn export(
        &self,
        sender: &Sender,
        mut request: ExportRequest,
        gradebook: Option<(&str, &[u8])>,
    ) -> Result<(String, Vec<String>)> {
        let _turn = self.exporting.lock().unwrap_or_else(PoisonError::into_inner);
        let tag = &fingerprint(&sender.id)[..8];
        let is_made = |name: &String| !sender.id.is_empty() && name.contains(tag);
        if let Some(name) = self.exports().into_iter().find(is_made) {
            return Ok((name, Vec::new()));
        }
        if let Some((name, bytes)) = gradebook {
            let name = file_name(name).trim_start_matches('.');
            let path = self.exports_folder().join(GRADEBOOKS).join(format!("{tag}-{name}"));
            write_whole(&path, bytes)?;
            request.roster = Some(path);
        }
        let mut grades = (self.refresh)()?;
        let export = batch::export(&request, &mut grades)?;
        let ending = match request.format.kind {
            FormatKind::Gradebook => "csv",
            FormatKind::FeedbackZip => "zip",
            FormatKind::Document if request.format.platform().is_some() => "json",
            FormatKind::Document => "xml",
        };
        let time = Timestamp::now().strftime("%Y-%m-%dT%H%M%SZ");
        let name = format!("{time}-{}-{tag}.{ending}", request.format.name);
        write_whole(&self.exports_folder().join(&name), &export.upload.bytes)?;
        export.record(&grades.class.store)?;
        let remarks = export.remarks(&grades.scores.results);
        Ok((name, [grades.notes, remarks].concat()))
    }

    /// The names of the exports so far, the latest first.
    pub fn exports(&self) -> Vec<String> {
        let entries = fs::read_dir(self.exports_folder()).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_file()));
        let mut names = Vec::from_iter(files.filter_map(|it| it.file_name().into_string().ok()));
        names.retain(|name| !name.starts_with('.'));
        names.sort_by(|one, other| other.cmp(one));
        names
    }

    /// The bytes of one of [`Marking::exports`].
    pub fn exported(&self, name: &str) -> Result<Vec<u8>> {
        ensure!(self.exports().iter().any(|it| it == name), "there is no such export");
        fs::read(self.exports_folder().join(name)).context("cannot read the export")
    }

    fn exports_folder(&self) -> PathBuf {
        self.folder.join(EXPORTS)
    }
}
