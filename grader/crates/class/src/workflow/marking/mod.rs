//! Marking a graded class, one group at a time. The page in `web` is only a way to call this.

mod actions;
mod queue;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::batch::{GradedClass, GroupScores};
use crate::Results;
use crate::marks::log::{Basis, Change, Log, LogEntry, Mark};
use crate::marks::{Board, Ledger};
pub use crate::report::html::handle;
use crate::roster::StoredWork;
use crate::score::Subject;
use actions::words;
pub use actions::{Action, Request};
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use model::text::{quote, with_line_feeds};
use model::{CheckResult, Patch, SimilarityReport, Tree};
pub use queue::{Queue, QueuedGroup, Step};

/// A batch's folder that is open for marking. Any number of threads may share one.
pub struct Marking {
    state: Mutex<State>,
    /// Whether a regrade may run where students' code cannot be kept from the marker's files.
    allow_unsandboxed: bool,
}

struct State {
    class: Arc<GradedClass>,
    queue: Arc<Queue>,
    ledger: Ledger,
}

/// The class and its marks at one moment.
pub struct Snapshot {
    pub class: Arc<GradedClass>,
    pub queue: Arc<Queue>,
    pub board: Arc<Board>,
    /// Why nothing new is read from the sheets, if one cannot be counted.
    pub sheet_error: Option<String>,
}

impl Marking {
    /// Reads a batch's folder.
    pub fn open(catalog: &'static Catalog, folder: &Path, allow_unsandboxed: bool) -> Result<Self> {
        let class = GradedClass::open(catalog, folder)?;
        let mut ledger = class.ledger()?;
        ledger.take_news();
        let queue = Arc::new(Queue::new(&class, &ledger.board)?);
        ensure!(!queue.groups.is_empty(), "{} has no students", folder.display());
        let state = State { class: Arc::new(class), queue, ledger };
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
        let shown = self.save(request, regraded)?;
        if let Action::Extend { .. } | Action::Remove { .. } | Action::Keep { .. } | Action::Undo =
            request.action
        {
            // The action is saved. If this fails, the page shows that the work is not graded yet.
            let student = shown.as_deref().map_or(request.student.clone(), handle);
            if let Err(error) = self.grade_what_is_missing(&student) {
                log::error!("{error:#}");
            }
        }
        Ok(shown)
    }

    fn save(&self, request: &Request, regraded: Option<Patch>) -> Result<Option<String>> {
        let mut state = self.lock();
        let marker = request.marker.trim();
        if let Action::Undo = request.action {
            return undo_last_action(&mut state, marker);
        }
        let snapshot = state.snapshot()?;
        let changes = actions::changes(&snapshot, &state.ledger.log, request, regraded)?;
        if !changes.is_empty() {
            let versions = state.queue.versions_by_id(&request.versions);
            let author = request.versions.keys().find_map(|it| state.queue.author_for(it));
            state.append(LogEntry {
                versions,
                author,
                continues: request.continues,
                ..LogEntry::new(marker, changes)?
            })?;
        }
        Ok(None)
    }

    /// An extension may make an attempt count that no batch has graded.
    fn grade_what_is_missing(&self, student: &str) -> Result<()> {
        let snapshot = self.snapshot()?;
        let ungraded = snapshot.scores_of(snapshot.queue.find(student)?.1)?.ungraded;
        if ungraded.is_empty() {
            return Ok(());
        }
        self.check_sandbox(&snapshot)?;
        snapshot.class.grade(&ungraded)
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

    /// Grades the patch that `request` makes. `None` if it makes none, or restores the original.
    fn regrade_for(&self, request: &Request) -> Result<Option<Patch>> {
        let Action::Patch { person, file, text, reason } = &request.action else { return Ok(None) };
        let snapshot = self.snapshot()?;
        self.check_sandbox(&snapshot)?;
        let (id, group) = snapshot.queue.find(person)?;
        let work = snapshot.work(id).filter(|work| work.files.contains_key(file));
        let work = work.with_context(|| format!("the submission has no {}", quote(file)))?;
        ensure!(
            request.versions.get(person) == group.versions().get(person),
            "the student has resubmitted since this page was shown"
        );
        let mut files = snapshot.current_patch(id).map(|patch| patch.files).unwrap_or_default();
        let was_patched = files.remove(file).is_some();
        let text = with_line_feeds(text);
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
            by: request.marker.trim().to_owned(),
        };
        snapshot.class.grade(&[Subject {
            student: id.clone(),
            work: work.key(),
            patch: Some(patch.clone()),
        }])?;
        Ok(Some(patch))
    }

    fn check_sandbox(&self, snapshot: &Snapshot) -> Result<()> {
        if self.allow_unsandboxed {
            return Ok(());
        }
        snapshot.class.check_sandbox("`grader mark --allow-unsandboxed` runs code anyway")
    }
}

impl State {
    fn snapshot(&mut self) -> Result<Snapshot> {
        let newer = self.class.newer()?;
        if let Some(class) = newer.as_ref().filter(|class| !class.takes_same_marks(&self.class)) {
            self.ledger = class.ledger()?;
        }
        let mut is_all_new = newer.is_some();
        if let Some(class) = newer {
            self.class = Arc::new(class);
        }
        self.ledger.update(&self.class.store)?;
        let news = self.ledger.take_news();
        let mut touched = BTreeSet::new();
        for entry in &news {
            let marks = entry.changes.iter().map(|change| &change.mark);
            touched.extend(marks.clone().flat_map(Mark::students).chain(entry.versions.keys()));
            is_all_new |= marks.clone().any(|mark| match mark {
                Mark::Void { .. } => true,
                Mark::Accepted { .. } => entry.versions.is_empty(),
                _ => false,
            });
        }
        let board = self.ledger.board.clone();
        if is_all_new {
            self.queue = Arc::new(Queue::new(&self.class, &board)?);
        } else {
            for id in touched {
                Arc::make_mut(&mut self.queue).update(id, &self.class, &board)?;
            }
        }
        let sheet_error = self.ledger.check_sheets().err().map(|error| error.to_string());
        Ok(Snapshot { class: self.class.clone(), queue: self.queue.clone(), board, sheet_error })
    }

    fn append(&mut self, entry: LogEntry) -> Result<()> {
        self.class.store.write(|facts| entry.save(facts))
    }
}

impl Snapshot {
    /// A group's grades, with its marks as they are now.
    pub fn scores_of(&self, group: &QueuedGroup) -> Result<GroupScores> {
        self.class.score_group(self.class.member(&group.ids[0])?, &self.board)
    }

    /// The student's own work that counts.
    pub fn work(&self, id: &str) -> Option<&StoredWork> {
        self.class.counted_work(&self.queue.find(&handle(id)).ok()?.1.counted, id)
    }

    /// The student's own files.
    pub fn files(&self, id: &str) -> Result<Tree> {
        self.class.files(self.work(id))
    }

    /// The last comparison of the class's sources, without the pairs that have been dismissed.
    pub fn similar(&self) -> Option<SimilarityReport> {
        super::similar::current(&self.class, &self.board)
    }

    /// Everyone's grades, with the marks as they are now.
    pub fn results(&self) -> Result<Results> {
        Ok(self.class.score_with(&self.board, Vec::new())?.results)
    }

    /// The patch of the student's own code, unless its files have changed since it was made.
    pub fn current_patch(&self, id: &String) -> Option<Patch> {
        let (member, work) = (self.class.member(id).ok()?, self.work(id)?);
        self.board
            .marks_of(id)
            .patch
            .filter(|patch| self.class.scorer().patch_fits(member, patch, work))
    }
}

/// Adds the opposite of the marker's last action to the log. Returns the id of its student.
fn undo_last_action(state: &mut State, marker: &str) -> Result<Option<String>> {
    loop {
        let board = state.snapshot()?.board;
        let log = &state.ledger.log;
        let last = log.last_by(marker).context("you have nothing to undo")?.clone();
        let mut opposite =
            LogEntry { undoes: Some(last.id.clone()), ..LogEntry::new(marker, Vec::new())? };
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
    let own = rivals.filter(|value| value.mark == change.mark && !value.entry.is_from_sheet);
    let replaces: Vec<_> = own.map(|value| value.id.clone()).collect();
    ensure!(
        !replaces.is_empty(),
        "another marker has changed {} since, so it cannot be undone",
        board.subject(&change.mark)
    );
    let earlier = change.replaces.iter().filter_map(|id| log.value(id));
    let mut marks = Vec::new();
    for value in earlier {
        marks.push((value.mark.clone(), value.basis));
        opposite.versions.extend(value.entry.versions.clone());
        opposite.author.clone_from(&value.entry.author);
    }
    if marks.is_empty() {
        marks.push((change.mark.cleared(), Basis::default()));
    }
    for (mark, basis) in marks {
        opposite.changes.push(Change { basis, ..Change::new(mark, replaces.clone()) });
    }
    Ok(())
}
