//! Marking a graded class, one group at a time. The pages in `web` are only a way to call this.

mod decisions;
mod edit;
mod exports;
mod patch;
mod queue;
mod request;
mod scope;
mod snapshot;
mod team;
mod undo;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::batch::{GradedClass, Refreshed};
use super::course;
use crate::marks::log::{Change, LogEntry};
pub use crate::report::html::handle;
use edit::Editor;
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use model::{CheckResult, Patch};
pub use queue::{Queue, QueuedGroup};
pub use request::{Action, Done, Request, Sender};
pub use scope::{Route, Scope, Step, Stop};
pub use snapshot::Snapshot;
use snapshot::State;
pub use team::{Progress, Team};

/// A batch's folder that is open for marking. Any number of threads may share one.
pub struct Marking {
    /// Gives the grades with all their holds, and with what a course knows of them.
    refresh: Box<dyn Fn() -> Result<Refreshed> + Send + Sync>,
    pub folder: PathBuf,
    state: Mutex<State>,
    /// Held during an export, since each builds on the record of the last.
    exporting: Mutex<()>,
    /// Whether a regrade may run where students' code cannot be kept from the marker's files.
    allow_unsandboxed: bool,
}

impl Marking {
    /// Reads a batch's folder.
    pub fn open(catalog: &'static Catalog, folder: &Path, allow_unsandboxed: bool) -> Result<Self> {
        let (class, own) = (GradedClass::open(catalog, folder)?, std::path::absolute(folder)?);
        let marking = Marking::of(class, move || course::refresh(catalog, &own))?;
        Ok(Marking { allow_unsandboxed, ..marking })
    }

    /// The same for a class that is open.
    pub fn of(
        class: GradedClass,
        refresh: impl Fn() -> Result<Refreshed> + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Marking {
            folder: std::path::absolute(class.folder())?,
            state: Mutex::new(State::new(class)?),
            exporting: Mutex::default(),
            refresh: Box::new(refresh),
            allow_unsandboxed: false,
        })
    }

    /// Takes in whatever a batch, a spreadsheet or another marker has saved.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.lock().snapshot()
    }

    /// Does what a marker asked. When this returns, it is on the disk.
    pub fn act(&self, request: &Request) -> Result<Done> {
        if let Some(done) = self.lock().already_done(&request.sender)? {
            return Ok(done);
        }
        // A regrade is slow, so the other markers do not wait for it.
        let regraded = self.regrade_for(request)?;
        let done = self.save(request, regraded)?;
        if let Action::Extend { .. } | Action::Remove { .. } | Action::Keep { .. } | Action::Undo =
            request.action
        {
            self.grade_what_is_missing(
                &done.student.as_deref().map_or(request.student.clone(), handle),
            );
        }
        if let Action::Dismiss { .. } = request.action {
            self.update_similar_pages();
        }
        Ok(done)
    }

    fn save(&self, request: &Request, regraded: Option<Patch>) -> Result<Done> {
        let mut state = self.lock();
        if let Some(done) = state.already_done(&request.sender)? {
            return Ok(done);
        }
        if let Action::Undo = request.action {
            return undo::undo(&mut state, &request.sender);
        }
        let snapshot = state.snapshot()?;
        let log = &state.ledger.log;
        let Editor { changes, kept, said, .. } = Editor::run(&snapshot, log, request, regraded)?;
        let Some(mark) = changes.first().map(|change| change.mark.clone()) else {
            return Ok(Done { student: None, said });
        };
        let key = snapshot.board.key(&mark);
        let last = log.last_by(&request.sender.marker).and_then(|last| last.changes.first());
        let mut entry = LogEntry {
            versions: snapshot.queue.versions_by_id(&request.versions),
            author: request.versions.keys().find_map(|it| snapshot.queue.author_for(it)),
            continues: request.continues
                && last.is_some_and(|it| snapshot.board.key(&it.mark) == key),
            ..request.sender.entry(changes)?
        };
        if let Some(kept) = kept {
            (entry.versions, entry.author) =
                (kept.entry.versions.clone(), kept.entry.author.clone());
        }
        // While a snapshot lives, the next one has to copy the board.
        drop(snapshot);
        state.append(entry)?;
        let board = state.snapshot()?.board;
        let theirs = board.rivals(&mark).iter().find(|it| !it.entry.is_by(&request.sender.marker));
        let said = match theirs.filter(|_| board.current(&mark).is_none()) {
            Some(theirs) => format!(
                "Conflict: {} has just set {} to {}. Both are saved: choose the one to keep.",
                theirs.marker(),
                board.subject(&mark),
                board.words(&theirs.mark)
            ),
            None => said,
        };
        Ok(Done { student: None, said })
    }

    /// An extension may make an attempt count that no batch has graded. If grading it fails, the
    /// action is still saved, and the page shows that the work is not graded yet.
    fn grade_what_is_missing(&self, student: &str) {
        let grade = || {
            let snapshot = self.snapshot()?;
            let ungraded = snapshot.scores_of(snapshot.queue.find(student)?.1)?.ungraded;
            if ungraded.is_empty() {
                return Ok(());
            }
            self.check_sandbox(&snapshot)?;
            snapshot.class.grade(&ungraded)
        };
        if let Err(error) = grade() {
            log::error!("{error:#}");
        }
    }

    /// A request that panicked has added nothing to the store.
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
        let code = snapshot.scores_of(group)?.graded.context("there is no code to run")?;
        let grader = &snapshot.class.pipeline().context("the case cannot be run")?.grader;
        snapshot.class.run_check(grader, &code, name)
    }

    fn check_sandbox(&self, snapshot: &Snapshot) -> Result<()> {
        if self.allow_unsandboxed {
            return Ok(());
        }
        snapshot.class.check_sandbox("`grader mark --allow-unsandboxed` runs code anyway")
    }
}

impl State {
    /// What came of this very request, if it has been sent before.
    fn already_done(&mut self, sender: &Sender) -> Result<Option<Done>> {
        ensure!(!sender.marker.name.trim().is_empty(), "type your name first");
        let snapshot = self.snapshot()?;
        let log = &self.ledger.log;
        Ok(log.made_by(&sender.id).map(|entry| undo::outcome(&snapshot, log, entry)))
    }

    fn append(&mut self, entry: LogEntry) -> Result<()> {
        self.class.store.write(|facts| entry.save(facts))
    }
}

impl Sender {
    fn entry(&self, changes: Vec<Change>) -> Result<LogEntry> {
        Ok(LogEntry {
            browser: self.marker.browser.clone(),
            request: self.id.clone(),
            ..LogEntry::new(self.marker.name.trim(), changes)?
        })
    }
}
