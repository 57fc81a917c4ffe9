//! Marking a graded class, one group at a time. The page in `web` is only a way to call this.

mod actions;
mod queue;
mod regrade;
mod undo;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use actions::{Action, Request};
use anyhow::{Result, ensure};
pub use queue::{Group, Queue, Step, handle};

use super::batch::GradedClass;
use crate::Results;
use crate::marks::log::LogEntry;
use crate::marks::{Board, MarkCache};
use engine::problem::Catalog;
use model::{Marks, SimilarityReport, SubmissionResult};

/// Whether a regrade may run where students' code cannot be kept from the marker's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Unsandboxed {
    Refused,
    Allowed,
}

/// A batch's folder that is open for marking. Any number of threads may share one.
pub struct Marking {
    state: Mutex<State>,
    unsandboxed: Unsandboxed,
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
    pub fn open(
        catalog: &'static Catalog,
        folder: &Path,
        unsandboxed: Unsandboxed,
    ) -> Result<Self> {
        let class = GradedClass::open(catalog, folder)?;
        ensure!(!class.records.is_empty(), "{} has no students", folder.display());
        let queue = Arc::new(Queue::new(&class)?);
        let state = State { class: Arc::new(class), queue, cache: MarkCache::default() };
        Ok(Marking { state: Mutex::new(state), unsandboxed })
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
        let changes = match (&request.action, regraded) {
            (Action::Undo, _) => return undo::last_action(&mut state, request.marker.trim()),
            (_, regraded) => {
                let snapshot = state.snapshot()?;
                actions::changes(&snapshot, &state.cache.log, request, regraded)?
            }
        };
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
        self.class.mark_store().append(entry, &mut self.cache)
    }
}

impl Snapshot {
    /// A group's grades, with its marks as they are now.
    pub fn results_of(&self, group: &Group) -> Result<GroupResults> {
        let mut marks = self.board.marks(&group.ids);
        let mut warning = None;
        let (Results { submissions, .. }, author) =
            self.class.results_of(&group.ids, &marks).or_else(|error| {
                warning = Some(format!("{error:#}"));
                remove_patches(&mut marks);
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
}

fn remove_patches(marks: &mut Marks) {
    for own in marks.students.values_mut() {
        own.patch = None;
    }
}
