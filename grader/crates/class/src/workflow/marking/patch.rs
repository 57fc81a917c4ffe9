//! A marker's change to a copy of a submission, and its regrade.

use anyhow::{Context, Result, ensure};

use super::request::{Action, Request, words};
use super::{Marking, Snapshot};
use crate::score::Subject;
use model::Patch;
use model::text::{quote, with_line_feeds};

impl Marking {
    /// Grades the patch that `request` makes. `None` if it makes none, or restores the original.
    pub(super) fn regrade_for(&self, request: &Request) -> Result<Option<Patch>> {
        let Action::Patch { person, file, text, reason, hides_names } = &request.action else {
            return Ok(None);
        };
        let snapshot = self.snapshot()?;
        self.check_sandbox(&snapshot)?;
        let (id, group) = snapshot.queue.find(person)?;
        ensure!(
            request.versions.get(person) == group.versions().get(person),
            "the student has resubmitted since this page was shown"
        );
        let before = snapshot.text_to_patch(id, file)?;
        let mut text = with_line_feeds(text);
        if *hides_names {
            text = snapshot.mask(&group.ids).restore_lines(&before, &text)?;
        }
        let work = snapshot.work(id).context("there is no work to patch")?;
        let mut files = snapshot.current_patch(id).map(|patch| patch.files).unwrap_or_default();
        let was_patched = files.remove(file).is_some();
        if text != snapshot.class.file(Some(work), file)?.text {
            files.insert(file.clone(), text);
        } else {
            ensure!(was_patched, "nothing was changed");
        }
        if files.is_empty() {
            return Ok(None);
        }
        let patch = Patch {
            submission: work.version.clone(),
            files,
            reason: words("a reason", reason)?,
            by: request.sender.marker.name.trim().to_owned(),
        };
        let copy = Subject { student: id.clone(), work: work.key(), patch: Some(patch.clone()) };
        snapshot.class.grade(&[copy])?;
        Ok(Some(patch))
    }
}

impl Snapshot {
    /// The patch of the student's own code, unless its files have changed since it was made.
    pub fn current_patch(&self, id: &String) -> Option<Patch> {
        let (member, work) = (self.class.member(id).ok()?, self.work(id)?);
        let patch = self.board.marks_of(id).patch;
        patch.filter(|patch| self.class.scorer().patch_fits(member, patch, work))
    }

    /// One of the student's files, with any patch that it has.
    pub fn text_to_patch(&self, id: &String, file: &str) -> Result<String> {
        if let Some(text) = self.current_patch(id).and_then(|mut it| it.files.remove(file)) {
            return Ok(text);
        }
        let work = self.work(id).filter(|work| work.files.contains_key(file));
        let work = work.with_context(|| format!("the submission has no {}", quote(file)))?;
        Ok(self.class.file(Some(work), file)?.text)
    }
}
