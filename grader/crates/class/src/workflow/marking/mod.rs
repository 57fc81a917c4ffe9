//! Marking a graded class, one group at a time. The page in `web` is only a way to call this.

mod actions;
mod queue;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::batch::GradedClass;
use crate::Results;
use crate::marks::log::{Change, Log, LogEntry};
use crate::marks::{Board, MarkCache};
use crate::workflow::batch::StoredFile;
use actions::words;
pub use actions::{Action, Request};
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use model::text::{quote, with_line_feeds};
use model::{CheckResult, Patch, SimilarityReport, SubmissionResult};
pub use queue::{Queue, QueuedGroup, Step, handle};

/// A batch's folder that is open for marking. Any number of threads may share one.
pub struct Marking {
    state: Mutex<State>,
    /// Whether a regrade may run where students' code cannot be kept from the marker's files.
    allow_unsandboxed: bool,
}

struct State {
    class: Arc<GradedClass>,
    queue: Arc<Queue>,
    cache: MarkCache,
}

/// The class and its marks at one moment.
pub struct Snapshot {
    pub class: Arc<GradedClass>,
    pub queue: Arc<Queue>,
    pub board: Arc<Board>,
}

/// One group's grades.
pub struct GroupResults {
    /// One for each member.
    pub results: Vec<SubmissionResult>,
    /// The id of the member whose code counts.
    pub author: String,
    /// Why the results are those without the markers' patch.
    pub warning: Option<String>,
}

impl Marking {
    /// Reads a batch's folder.
    pub fn open(catalog: &'static Catalog, folder: &Path, allow_unsandboxed: bool) -> Result<Self> {
        let class = GradedClass::open(catalog, folder)?;
        ensure!(!class.records.is_empty(), "{} has no students", folder.display());
        let queue = Arc::new(Queue::new(&class)?);
        let state = State { class: Arc::new(class), queue, cache: MarkCache::default() };
        Ok(Marking { state: Mutex::new(state), allow_unsandboxed })
    }

    /// Takes in whatever a batch, a spreadsheet or another marker has saved.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.lock().snapshot()
    }

    /// Does what a marker asked. When this returns, it is on the disk.
    /// Returns the id of the student to show, if that is not the request's own.
    pub fn act(&self, request: &Request) -> Result<Option<String>> {
        ensure!(!request.marker.trim().is_empty(), "type your name first");
        // A regrade is slow, so the other markers do not wait for it.
        let regraded = self.regrade_for(request)?;
        let mut state = self.lock();
        if let Action::Undo = request.action {
            return undo_last_action(&mut state, request.marker.trim());
        }
        let snapshot = state.snapshot()?;
        let changes = actions::changes(&snapshot, &state.cache.log, request, regraded)?;
        if !changes.is_empty() {
            let versions = state.queue.versions_by_id(&request.versions);
            state.append(LogEntry {
                by: request.marker.trim().to_owned(),
                changes,
                versions,
                continues: request.continues,
                ..LogEntry::default()
            })?;
        }
        Ok(None)
    }

    /// A request that panicked has changed no file, and the next one reads the files again.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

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
    fn regrade_for(&self, request: &Request) -> Result<Option<Patch>> {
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
            self.allow_unsandboxed || snapshot.class.pipeline()?.grader.sandbox.confines_files(),
            "this machine has no sandbox. `grader mark --allow-unsandboxed` runs code anyway"
        );
        Ok(())
    }
}

impl State {
    fn snapshot(&mut self) -> Result<Snapshot> {
        if let Some(class) = self.class.newer().filter(|class| !class.records.is_empty()) {
            self.queue = Arc::new(Queue::new(&class)?);
            self.class = Arc::new(class);
            self.cache.forget_class();
        }
        let board = self.class.mark_store().board(self.class.enrolment(), &mut self.cache)?;
        Ok(Snapshot { class: self.class.clone(), queue: self.queue.clone(), board })
    }

    fn append(&mut self, entry: LogEntry) -> Result<()> {
        self.cache.writer.append(&self.class.folder, entry)
    }
}

impl Snapshot {
    /// A group's grades, with its marks as they are now.
    pub fn results_of(&self, group: &QueuedGroup) -> Result<GroupResults> {
        let mut marks = self.board.marks(&group.ids);
        let mut warning = None;
        let (Results { submissions, .. }, author) =
            self.class.results_of(&group.ids, &marks).or_else(|error| {
                warning = Some(format!("{error:#}"));
                marks.students.values_mut().for_each(|own| own.patch = None);
                self.class.results_of(&group.ids, &marks)
            })?;
        Ok(GroupResults { results: submissions, author, warning })
    }

    /// The last comparison of the class's sources, without the pairs that have been dismissed.
    pub fn similar(&self) -> Option<SimilarityReport> {
        let mut report = super::similar::last_report(&self.class.folder)?;
        report.listed.retain(|pair| !self.board.is_dismissed(pair));
        Some(report)
    }

    /// Everyone's grades, with the marks as they are now.
    pub fn results(&self) -> Result<Results> {
        self.class.results(&self.board.marks(self.class.records.iter().map(|record| &record.id)))
    }

    /// The patch of the student's own code, unless they have resubmitted since it was made.
    pub fn current_patch(&self, id: &String) -> Option<Patch> {
        let submission = &self.class.record(id).ok()?.cache_key.submission;
        self.board.marks_of(id).patch.filter(|patch| patch.submission == *submission)
    }
}

/// Adds the opposite of the marker's last action to the log. Returns the id of its student.
fn undo_last_action(state: &mut State, marker: &str) -> Result<Option<String>> {
    loop {
        let board = state.snapshot()?.board;
        let log = &state.cache.log;
        let last = log.last_by(marker).context("you have nothing to undo")?.clone();
        let mut opposite = LogEntry {
            by: marker.to_owned(),
            undoes: Some(last.id.clone()),
            ..LogEntry::default()
        };
        for change in &last.changes {
            add_opposite(&board, log, change, &mut opposite)?;
        }
        state.append(opposite)?;
        if !last.continues {
            return Ok(last.versions.into_keys().next());
        }
    }
}

/// Brings back each value that `change` replaced.
fn add_opposite(board: &Board, log: &Log, change: &Change, opposite: &mut LogEntry) -> Result<()> {
    let rivals = board.rivals(&change.mark).iter();
    let own = rivals.filter(|value| value.mark == change.mark && value.entry.is_some());
    let replaces: Vec<_> = own.map(|value| value.id.clone()).collect();
    ensure!(
        !replaces.is_empty(),
        "another marker has changed {} since, so it cannot be undone",
        board.subject(&change.mark)
    );
    let earlier = change.replaces.iter().filter_map(|id| log.value(id).or_else(|| board.cell(id)));
    let mut marks = Vec::new();
    for value in earlier {
        marks.push(value.mark.clone());
        opposite.versions.extend(value.entry.iter().flat_map(|entry| entry.versions.clone()));
    }
    if marks.is_empty() {
        marks.push(change.mark.cleared());
    }
    for mark in marks {
        opposite.changes.push(Change { mark, replaces: replaces.clone() });
    }
    Ok(())
}
