//! The two things that a marker does which run a student's code.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::actions::words;
use super::{Action, Marking, Request, Snapshot, Unsandboxed};
use crate::workflow::batch::StoredFile;
use engine::judge::PreparedCase;
use model::text::{quote, with_line_feeds};
use model::{CheckResult, Patch};

impl Marking {
    /// Runs one check on the code that counts for a student.
    pub fn run_check(
        &self,
        student: &str,
        name: &str,
    ) -> Result<(CheckResult, Option<Arc<PreparedCase>>)> {
        let snapshot = self.snapshot()?;
        self.check_sandbox(&snapshot)?;
        let (_, group) = snapshot.queue.find(student)?;
        let author = snapshot.results_of(group)?.author;
        snapshot.class.run_check(&author, snapshot.board.marks_of(&author).patch.as_ref(), name)
    }

    /// Grades the patch that `request` makes. `None` if it makes none, or restores the original.
    pub(super) fn regrade_for(&self, request: &Request) -> Result<Option<Patch>> {
        let Action::Patch { person, file, text, reason } = &request.action else { return Ok(None) };
        let snapshot = self.snapshot()?;
        self.check_sandbox(&snapshot)?;
        let (id, group) = snapshot.queue.find(person)?;
        let record = snapshot.class.record(id)?;
        ensure!(record.sources.contains(file), "the submission has no {}", quote(file));
        ensure!(
            request.versions.get(person) == group.versions().get(person),
            "the student has resubmitted since this page was shown"
        );
        let mut files = snapshot.current_patch(id).map(|patch| patch.files).unwrap_or_default();
        let was_patched = files.remove(file).is_some();
        let text = with_line_feeds(text);
        if text != StoredFile::read(&snapshot.class.folder, id, file).text {
            files.insert(file.clone(), text);
        } else {
            ensure!(was_patched, "nothing was changed");
        }
        if files.is_empty() {
            return Ok(None);
        }
        let patch = Patch {
            submission: record.cache_key.submission.clone(),
            files,
            reason: words("a reason", reason)?,
            by: request.marker.trim().to_owned(),
        };
        snapshot.class.grade_patch(id, &patch)?;
        Ok(Some(patch))
    }

    fn check_sandbox(&self, snapshot: &Snapshot) -> Result<()> {
        ensure!(
            self.unsandboxed == Unsandboxed::Allowed
                || snapshot.class.pipeline()?.grader.sandbox.confines_files(),
            "this machine has no sandbox. `grader mark --allow-unsandboxed` runs code anyway"
        );
        Ok(())
    }
}

impl Snapshot {
    /// The patch of the student's own code, unless they have resubmitted since it was made.
    pub fn current_patch(&self, id: &String) -> Option<Patch> {
        let submission = &self.class.record(id).ok()?.cache_key.submission;
        self.board.marks_of(id).patch.filter(|patch| patch.submission == *submission)
    }
}
