//! A course that is being served: it takes attempts, grades them in turn, and follows its own files.
//! The pages in `web` are only a way to call this.
//!
//! # Design
//!
//! Only the store holds anything that matters. An attempt is a fact before its receipt is shown, and
//! the queue is whatever lacks a record, so a server that is killed starts again where it was.
//!
//! Work is graded with the suite's copy in the last run. A change takes effect when `watch.rs` has
//! checked it and saved a new run, so files that are broken or half written change nothing.
//!
//! A student's request reads only their own group's facts (`assignment.rs`). The whole class is read
//! only for the staff, and for what is released (`keeper.rs`).

mod assignment;
mod attempts;
mod coursework;
mod hand_in;
mod job;
mod keeper;
mod log;
mod partners;
mod queue;
mod regrades;
mod safety;
pub mod slurm;
mod watch;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};

use super::batch::GradedClass;
use super::course::links::Accounts;
use super::course::outages::Outage;
use super::course::{Editor, ReleaseCount, Term, course_folder};
use super::marking::Marking;
use crate::store::Store;
pub use assignment::LiveAssignment;
pub use attempts::{AttemptView, Standing, Step};
pub use coursework::Coursework;
use engine::problem::Catalog;
pub use hand_in::{Received, Upload};
pub use log::ServerLog;
pub use partners::{Pairing, Partners};
use queue::Queue;
pub use queue::{Line, QueueReport};
pub use regrades::{Disputed, LONGEST_REGRADE_TEXT, Regrade, Reply};
pub use watch::the_server;

/// A course, for as long as its server runs. Any number of threads may share one.
pub struct LiveCourse {
    catalog: &'static Catalog,
    folder: PathBuf,
    pub store: Arc<Store>,
    pub log: ServerLog,
    edition: Mutex<Arc<Edition>>,
    queue: Queue<job::Job>,
    /// Held while the course's files are read again.
    reloading: Mutex<()>,
    /// Held while the released grades are brought up to date.
    settling: Mutex<()>,
    /// Why they could not be.
    unsettled: Mutex<Option<String>>,
    /// Held while a request for a regrade is answered.
    answering: Mutex<()>,
    /// Those that are not in the store yet.
    outages: Mutex<Vec<Outage>>,
    heartbeat: File,
}

/// The course, as its files last gave it.
pub struct Edition {
    pub term: Term,
    pub accounts: Accounts,
    /// One for each of the course's.
    pub assignments: Vec<Arc<LiveAssignment>>,
    /// The changes that have not taken effect, and why.
    pub problems: Vec<String>,
    /// Counted from 1.
    number: u64,
    /// Of course.toml and the roster, as they were last tried.
    stamp: Option<String>,
}

/// Why a request is not done, in words for whoever made it. Any other error is the server's own.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    TooOften(String),
    #[error("{0}")]
    NotFound(String),
}

impl LiveCourse {
    /// Opens the course at `path`, and takes in its files. It fails if another server has the
    /// course, or if students' code could reach it or the `private` files.
    pub fn open(catalog: &'static Catalog, path: &Path, private: &[PathBuf]) -> Result<LiveCourse> {
        let folder = std::fs::canonicalize(course_folder(path)?)?;
        let (term, problems) = watch::first_term(catalog, &folder)?;
        safety::check(&term, private)?;
        let grades = term.grades_folder();
        let outages = Mutex::new(Vec::from_iter(Outage::since_last_beat(&grades)));
        let course = LiveCourse {
            heartbeat: keeper::lock_heartbeat(&grades)?,
            log: ServerLog::new(&grades),
            store: term.store.clone(),
            edition: Mutex::new(Arc::new(Edition::new(catalog, term, None))),
            queue: Queue::new(rayon::current_num_threads()),
            reloading: Mutex::default(),
            settling: Mutex::default(),
            unsettled: Mutex::default(),
            answering: Mutex::default(),
            outages,
            catalog,
            folder,
        };
        course.beat()?;
        course.reload();
        let edition = course.edition();
        let is_ready = edition.assignments.iter().any(|it| it.is_ready().unwrap_or_default());
        let problems = if edition.problems.is_empty() { &problems } else { &edition.problems };
        ensure!(is_ready || problems.is_empty(), problems.join("\n"));
        Ok(course)
    }

    /// Starts the threads that grade, and those that keep the course up to date. Up to `slurm` more
    /// attempts are graded at once on a cluster.
    pub fn start(self: &Arc<Self>, slurm: usize) {
        let spawn = |work: fn(&LiveCourse)| {
            let course = self.clone();
            thread::spawn(move || work(&course));
        };
        (0..self.queue.workers).for_each(|_| spawn(LiveCourse::work_here));
        (0..slurm).for_each(|_| spawn(LiveCourse::work_on_cluster));
        [LiveCourse::watch, LiveCourse::keep, LiveCourse::keep_beating].into_iter().for_each(spawn);
    }

    /// The course as it is now.
    pub fn edition(&self) -> Arc<Edition> {
        lock(&self.edition).clone()
    }

    /// What the staff have to put right.
    pub fn problems(&self) -> Vec<String> {
        self.edition().problems.iter().cloned().chain(lock(&self.unsettled).clone()).collect()
    }

    /// What is being graded, and what waits.
    pub fn queue(&self) -> QueueReport {
        self.queue.report()
    }

    /// Opens an assignment for marking.
    pub fn marking(self: &Arc<Self>, assignment: &LiveAssignment) -> Result<Marking> {
        let (course, scope) = (self.clone(), assignment.store.scope().to_owned());
        Marking::of(GradedClass::read(self.catalog, assignment.store.clone())?, move || {
            let Edition { term, .. } = &*course.edition();
            let at = term.stores.iter().position(|store| store.scope() == scope);
            term.refresh(at.context("the assignment is no longer in the course")?)
        })
    }

    /// Releases an assignment, as `course release` does.
    pub fn release(
        &self,
        edition: &Edition,
        at: usize,
        final_only: bool,
        by: &str,
    ) -> Result<ReleaseCount> {
        let editor = Editor { by: by.to_owned(), why: String::new() };
        let _turn = lock(&self.settling);
        let grades = edition.term.release(at, final_only, &editor).map_err(|error| {
            match self.queue.has_grades_of(&edition.assignments[at].name()) {
                true => anyhow!(
                    "nothing was released, because work is still being graded: see the queue"
                ),
                false => error,
            }
        })?;
        edition.term.publish(&grades, &editor)?;
        edition.term.count_released(at, &grades)
    }
}

impl Edition {
    /// What the `last` one has in memory of an assignment is kept.
    fn new(catalog: &'static Catalog, term: Term, last: Option<&Edition>) -> Edition {
        let assignments = term.stores.iter().map(|store| {
            let mut known = last.into_iter().flat_map(|last| &last.assignments);
            let known = known
                .find(|it| it.store.scope() == store.scope() && it.store.folder == store.folder);
            known.cloned().unwrap_or_else(|| Arc::new(LiveAssignment::new(catalog, store.clone())))
        });
        Edition {
            assignments: assignments.collect(),
            accounts: Accounts::of(&term.course),
            problems: Vec::new(),
            number: last.map_or(1, |last| last.number + 1),
            stamp: None,
            term,
        }
    }

    /// The place of the assignment with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.term.find(Some(name)).ok()
    }
}

/// A thread that panicked has added nothing to the store, and the rest is read from there again.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fails with a [`Refusal::Invalid`] unless `is_allowed`.
fn require(is_allowed: bool, why_not: impl Into<String>) -> Result<()> {
    if is_allowed { Ok(()) } else { Err(Refusal::Invalid(why_not.into()).into()) }
}
