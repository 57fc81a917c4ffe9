//! Grades a class into a folder, and does only the work that its store does not already hold.

mod attempts;
mod copies;
mod export;
mod folder;
mod gather;
mod gradebook;
mod graded;
pub(super) mod grading;
mod merge;
mod migrate;
mod moves;
mod newcomers;
mod open;
mod publish;
mod refresh;
mod replay;
mod run;
mod scores;
mod settings;
mod staleness;
mod stored_file;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::pipeline::{HuntPlan, Pipeline};
use crate::marks::{Board, Ledger, MarkedClass};
use crate::roster::{Enrolment, Shard};
use crate::score::{GroupGrade, Records, Scorer, Subject};
use crate::store::Store;
use crate::{Results, Summary};
pub use attempts::{AttemptRow, Use, attempts, attempts_of, choice_of, choose_attempt};
pub use copies::{Copies, Prefer};
use engine::problem::Catalog;
use engine::suite::SuiteOverrides;
pub use export::{ExportRequest, Exported, export};
use folder::FolderLock;
pub use folder::{STAMP, check_has_every_mark, is_a_batch};
pub use graded::GradedClass;
pub use graded::marked_class;
pub use merge::merge;
use model::{Progress, Record, Submission};
use publish::publish;
pub use refresh::{Refreshed, Release, Released, Upkeep, refresh, refresh_class};
pub use replay::{Replay, replay};
use run::read_records;
pub use run::{Run, read_slip_balances, save_record, stored_key};
pub use scores::{ClassScores, GroupScores};
pub use settings::{Setting, Settings};
pub use staleness::{PUT_BACK, RUN_AGAIN};
pub use stored_file::StoredFile;

/// What the user asked `batch` to do.
pub struct BatchOptions {
    pub suite: PathBuf,
    pub overrides: SuiteOverrides,
    /// `None` if all work is handed in on a course's server.
    pub class: Option<PathBuf>,
    pub out: PathBuf,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    /// The remembered settings to drop.
    pub forget: Vec<Setting>,
    pub shard: Option<Shard>,
    /// Regrades these students, and leaves the others as they are.
    pub only: Vec<String>,
    /// Regrades everyone.
    pub fresh: bool,
    /// Gives every case its full time limit, even one that cannot change the score.
    pub full_limits: bool,
    pub hunts: bool,
    pub allow_unsandboxed: bool,
    pub course: Option<InCourse>,
}

/// What a course gives the batch of one of its assignments. Its late rules are in the overrides.
pub struct InCourse {
    pub name: String,
    /// The assignment's part of the course's store.
    pub store: Arc<Store>,
    /// A table of when each student handed in.
    pub times: Option<PathBuf>,
    /// The rest of the course, which students' code must not see.
    pub files: Vec<PathBuf>,
    /// Whether a new suite is refused unless its reference and its golden files pass.
    pub proves_suite: bool,
}

/// A class that is ready to be graded.
pub struct Batch {
    catalog: &'static Catalog,
    options: BatchOptions,
    pipeline: Pipeline,
    /// What the store will hold once everyone is graded.
    run: Run,
    /// Its class, with what is handed in on a server.
    class: Arc<MarkedClass>,
    /// The students whose records this run may change.
    wanted: HashSet<String>,
    /// What the folder showed before.
    before: Results,
    remembered: Vec<String>,
    store: Arc<Store>,
    lock: FolderLock,
}

impl Batch {
    /// Who is in the class now.
    pub fn enrolment(&self) -> &Enrolment {
        &self.class.enrolment
    }

    /// Grades everyone and writes the reports. Then it hunts, and writes them again.
    ///
    /// Each record is saved as soon as it is complete, so an interrupted run loses little.
    pub fn run(&self, progress: &dyn Progress) -> Result<Summary> {
        let mut ledger = Ledger::new(self.class.clone());
        ledger.update(&self.store)?;
        let (mut records, regraded) = self.grade_all(&ledger.board, progress)?;
        self.store.write(|facts| {
            let last = Run::last(facts)?.unwrap_or_default().enrolment;
            let doubts = newcomers::doubts(&last, &self.run.enrolment, &ledger.board)?;
            doubts.iter().try_for_each(|entry| entry.save(facts))?;
            self.run.save(facts)
        })?;
        let mut summary = self.publish(&records, &mut ledger)?;
        if self.options.hunts && self.hunt_all(&mut records, &ledger.board, progress)? {
            summary.results = self.publish(&records, &mut ledger)?.results;
        }
        let students_cpu = self.pipeline.grader.sandbox.cpu_used();
        Ok(Summary { regraded, students_cpu, remembered: self.remembered.clone(), ..summary })
    }

    /// Makes these inputs the ones that count, and leaves the grading to a server's queue.
    pub fn save_ungraded(&self) -> Result<()> {
        self.store.write(|facts| self.run.save(facts))
    }

    fn publish(&self, records: &Records, ledger: &mut Ledger) -> Result<Summary> {
        let (store, run, marked) = (self.store.clone(), self.run.clone(), self.class.clone());
        let class = GradedClass::new(self.catalog, store, run, marked, records.clone())?;
        publish(&class, ledger, &self.before, &self.lock)
    }

    /// The records, and how many students' work had to be run.
    ///
    /// Scoring says which attempts it needs, and their records may make it ask for more.
    fn grade_all(&self, board: &Board, progress: &dyn Progress) -> Result<(Records, usize)> {
        let mut saved =
            self.store.read(|facts| read_records(facts, &self.run.suite_hash, |_| true))?;
        let mut records: Records =
            saved.extract_if(|_, record| !self.wanted.contains(&record.id)).collect();
        let mut were_run = HashSet::new();
        loop {
            let needed = self.of_each_group(&records, board, |grade| grade.ungraded)?;
            // The original is graded too, for when its patch is taken back.
            let originals = needed.iter().map(|it| Subject { patch: None, ..it.clone() });
            let by_key: BTreeMap<_, _> =
                originals.chain(needed.iter().cloned()).map(|it| (it.key(), it)).collect();
            let due: Vec<_> =
                by_key.into_iter().filter(|(key, _)| !records.contains_key(key)).collect();
            if due.is_empty() {
                return Ok((records, were_run.len()));
            }
            progress.begin("grading", due.len());
            let graded = due.into_iter().par_bridge().map(|(key, work)| {
                let (record, was_run) = self.grade_one(&work, saved.get(&key))?;
                progress.advance();
                Ok((key, record, was_run))
            });
            let graded = graded.collect::<Result<Vec<_>>>();
            progress.end();
            for (key, record, was_run) in graded? {
                were_run.extend(was_run.then(|| record.id.clone()));
                records.insert(key, record);
            }
        }
    }

    /// The work that `pick` takes from each group's grade, of the students who are wanted.
    fn of_each_group(
        &self,
        records: &Records,
        board: &Board,
        pick: fn(GroupGrade) -> Vec<Subject>,
    ) -> Result<Vec<Subject>> {
        let slip_balances = &self.store.read(read_slip_balances)?;
        let Run { rubric, author_rule, .. } = &self.run;
        let MarkedClass { enrolment, works, .. } = &*self.class;
        let scorer =
            Scorer { rubric, enrolment, works, records, author_rule: *author_rule, slip_balances };
        let leaders = enrolment.share(self.run.shard).into_par_iter().filter(|member| {
            member.group_ids()[0] == member.id
                && member.group_ids().iter().any(|id| self.wanted.contains(id))
        });
        let picked = leaders
            .flat_map_iter(|leader| pick(scorer.group(leader, &board.marks(leader.group_ids()))));
        Ok(picked.filter(|work| self.wanted.contains(&work.student)).collect())
    }

    /// The record, and whether anything had to be run for it.
    fn grade_one(&self, work: &Subject, saved: Option<&Record>) -> Result<(Record, bool)> {
        let submission = self.submission(work)?;
        let is_regrade = self.options.fresh || !self.options.only.is_empty();
        let mut graded = self.pipeline.grade(
            &work.student,
            || submission,
            saved.filter(|_| !is_regrade),
            &|| (),
        );
        if let Some(saved) = saved {
            grading::flag_if_it_differs(&mut graded.record, saved);
        }
        self.save(work, &graded.record)?;
        Ok((graded.record, graded.was_run))
    }

    fn submission(&self, work: &Subject) -> Result<Submission> {
        grading::submission(&self.store, &self.class.works[&work.work], work)
    }

    fn save(&self, work: &Subject, record: &Record) -> Result<()> {
        self.store.write(|facts| save_record(facts, &work.key(), &self.run.suite_hash, record))
    }

    /// Hunts in the code that counts. Returns whether there was any to hunt in.
    fn hunt_all(
        &self,
        records: &mut Records,
        board: &Board,
        progress: &dyn Progress,
    ) -> Result<bool> {
        let mut due = self.of_each_group(records, board, |grade| Vec::from_iter(grade.graded))?;
        due.retain(|work| records.get(&work.key()).is_some_and(|it| self.pipeline.needs_hunt(it)));
        if due.is_empty() {
            return Ok(false);
        }
        progress.begin("grades are written; explaining", due.len());
        let hunted = due.iter().par_bridge().map(|work| {
            let mut record = records[&work.key()].clone();
            grading::hunt(
                &self.pipeline,
                self.submission(work)?,
                &mut record,
                HuntPlan::FailedParts,
            );
            progress.advance();
            self.save(work, &record)?;
            Ok((work.key(), record))
        });
        let hunted = hunted.collect::<Result<Vec<_>>>();
        progress.end();
        records.extend(hunted?);
        Ok(true)
    }
}
