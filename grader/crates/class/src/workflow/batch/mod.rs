//! Grades a class into a folder, and does only the work that its store does not already hold.

mod attempts;
mod export;
mod folder;
mod gather;
mod graded;
mod grading;
mod merge;
mod migrate;
mod moves;
mod publish;
mod refresh;
mod replay;
mod run;
mod scores;
mod settings;
mod staleness;
mod stored_file;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::pipeline::Pipeline;
use crate::marks::{self, Board, Ledger};
use crate::roster::{self, Enrolled, Shard, StoredWork, Works};
use crate::score::{AuthorRule, Records, Scorer, Subject};
use crate::store::{Kind, Store};
use crate::{Results, Summary};
pub use attempts::{AttemptRow, Use, attempts, choose_attempt};
use engine::grade::Grader;
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides};
pub use export::{ExportRequest, export};
pub use folder::is_a_batch;
use folder::{FolderLock, check_holds_no_class, create_store, find_store};
use gather::{Gathered, gather, read_class};
pub use graded::GradedClass;
use graded::marked_class;
pub use merge::merge;
use migrate::Strictness;
use model::text::{list, quote};
use model::{Progress, Record, Rubric, Submission, Suite};
use publish::{publish, read_results};
pub use refresh::{Refreshed, Release, Released, refresh};
pub use replay::{Replay, replay};
use run::{Run, read_records, read_works, save_record};
pub use scores::{ClassScores, GroupScores};
pub use settings::{Copies, Prefer, Setting, Settings};
use staleness::EnrolmentInputs;
pub use stored_file::StoredFile;

/// What the user asked `batch` to do.
pub struct BatchOptions {
    pub suite: PathBuf,
    pub overrides: SuiteOverrides,
    pub class: PathBuf,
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
}

/// A class that is ready to be graded.
pub struct Batch {
    catalog: &'static Catalog,
    options: BatchOptions,
    pipeline: Pipeline,
    /// What the store will hold once everyone is graded.
    run: Run,
    works: Works,
    /// The students whose records this run may change.
    wanted: HashSet<String>,
    /// What the folder showed before.
    before: Results,
    remembered: Vec<String>,
    store: Arc<Store>,
    lock: FolderLock,
}

impl Batch {
    /// Reads the suite and the class, locks the output folder, and stores every new attempt.
    pub fn open(catalog: &'static Catalog, options: BatchOptions) -> Result<Batch> {
        let out = &options.out;
        let found = find_store(catalog, out, Strictness::WhatThereIs)?.map(Arc::new);
        let lock = found.as_ref().map(|_| FolderLock::take(out)).transpose()?;
        let (last_settings, last) = match &found {
            Some(store) => store
                .read(|facts| Ok((facts.get::<Settings>(Kind::Start, "")?, Run::last(facts)?)))?,
            None => (None, None),
        };
        if let Some(Settings { assignment, .. }) = &last_settings {
            let name = suite::name(catalog, &options.suite)?;
            ensure!(
                *assignment == name,
                "{} holds the grades for {assignment}; give --out another folder",
                out.display()
            );
        }
        let last_settings = last_settings.map(|it| it.at(out)).transpose()?.unwrap_or_default();
        let Gathered { mut settings, suite, roster, groups, remembered, copies } =
            gather(catalog, &options, last_settings, found.as_deref())?;
        let earlier = last.as_ref().map(|last| last.enrolment.clone()).unwrap_or_default();
        let tables = [roster.as_deref(), groups.as_deref()];
        let enrolled = read_class(&suite, &options.class, tables, out, &earlier)?;
        let wanted = wanted_ids(&options, &enrolled)?;

        let store = found.map_or_else(|| create_store(out, &options.class).map(Arc::new), Ok)?;
        let lock = lock.map_or_else(|| FolderLock::take(out), Ok)?;
        check_holds_no_class(out, &options.class)?;
        settings.folder = fs::canonicalize(out)?;
        let mut run = Run {
            enrolment_inputs: Some(EnrolmentInputs::read(tables, &suite.late)),
            ..next_run(&suite, last.as_ref())?
        };
        let mut pipeline = new_pipeline(catalog, suite, &settings, &options, wanted.len())?;
        let last_class = last.and_then(|_| {
            GradedClass::read(catalog, store.clone())
                .ok()
                .filter(|_| !options.only.is_empty() || !out.join(crate::report::RESULTS).exists())
        });
        let before = read_results(out)
            .ok()
            .or_else(|| last_results(last_class.as_ref()?))
            .unwrap_or_default();
        // The records of those whom `--only` leaves out must stay under the hash that they have.
        let same_suite =
            last_class.filter(|last| !options.only.is_empty() && has_suite(last, &pipeline));
        if let Some(last) = &same_suite {
            pipeline.suite_hash.clone_from(&last.run.suite_hash);
        }
        store.write(|facts| {
            copies.save(facts)?;
            facts.add(Kind::Start, "", &settings)
        })?;

        let mut works = store.read(read_works)?;
        let mut keep = |new: &[(StoredWork, Submission)]| {
            store.write(|facts| new.iter().try_for_each(|(work, it)| work.save(&it.work, facts)))
        };
        let is_wanted = |id: &str| wanted.contains(id);
        let suite = &pipeline.grader.suite;
        run.enrolment =
            roster::add_attempts(enrolled, suite, &earlier, &mut works, &is_wanted, &mut keep)?;
        run.shard = options.shard;
        run.left_out = left_out(&run, &wanted, same_suite.as_ref().map(|last| &last.run));
        run.suite_hash.clone_from(&pipeline.suite_hash);
        run.grader_hash = pipeline.grader.grader_hash().to_owned();
        run.sandbox = pipeline.grader.sandbox.layers().iter().map(|layer| layer.name()).collect();
        run.settings = settings;
        Ok(Batch {
            catalog,
            options,
            pipeline,
            run,
            works,
            wanted,
            before,
            remembered,
            store,
            lock,
        })
    }

    /// Grades everyone and writes the reports. Then it hunts, and writes them again.
    ///
    /// Each record is saved as soon as it is complete, so an interrupted run loses little.
    pub fn run(&self, progress: &dyn Progress) -> Result<Summary> {
        let mut ledger = Ledger::new(marked_class(&self.run, self.works.clone()));
        ledger.update(&self.store)?;
        let (mut records, regraded) = self.grade_all(&ledger.board, progress)?;
        self.store.write(|facts| self.run.save(facts))?;
        let mut summary = self.publish(&records, &mut ledger)?;
        if self.options.hunts && self.hunt_all(&mut records, &ledger.board, progress)? {
            summary.results = self.publish(&records, &mut ledger)?.results;
        }
        let students_cpu = self.pipeline.grader.sandbox.cpu_used();
        Ok(Summary { regraded, students_cpu, remembered: self.remembered.clone(), ..summary })
    }

    fn publish(&self, records: &Records, ledger: &mut Ledger) -> Result<Summary> {
        let (store, run, works) = (self.store.clone(), self.run.clone(), self.works.clone());
        let class = GradedClass::new(self.catalog, store, run, works, records.clone())?;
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
            let needed = self.of_each_group(&records, board, |grade| grade.ungraded);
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
        pick: fn(crate::score::GroupGrade) -> Vec<Subject>,
    ) -> Vec<Subject> {
        let Run { rubric, enrolment, author_rule, .. } = &self.run;
        let scorer =
            Scorer { rubric, enrolment, works: &self.works, records, author_rule: *author_rule };
        let leaders = enrolment.share(self.run.shard).into_par_iter().filter(|member| {
            member.group_ids()[0] == member.id
                && member.group_ids().iter().any(|id| self.wanted.contains(id))
        });
        let picked = leaders
            .flat_map_iter(|leader| pick(scorer.group(leader, &board.marks(leader.group_ids()))));
        picked.filter(|work| self.wanted.contains(&work.student)).collect()
    }

    /// The record, and whether anything had to be run for it.
    fn grade_one(&self, work: &Subject, saved: Option<&Record>) -> Result<(Record, bool)> {
        let submission = grading::submission(&self.store, &self.works, work)?;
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
        let mut due = self.of_each_group(records, board, |grade| Vec::from_iter(grade.graded));
        due.retain(|work| records.get(&work.key()).is_some_and(|it| self.pipeline.needs_hunt(it)));
        if due.is_empty() {
            return Ok(false);
        }
        progress.begin("grades are written; explaining", due.len());
        let hunted = due.iter().par_bridge().map(|work| {
            let mut record = records[&work.key()].clone();
            grading::hunt(
                &self.pipeline,
                grading::submission(&self.store, &self.works, work)?,
                &mut record,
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

/// What a run has from its suite, and from the `last` one.
fn next_run(suite: &Suite, last: Option<&Run>) -> Result<Run> {
    let mut run = Run {
        rubric: Rubric::from(suite),
        is_proven: suite.reference.is_some() || suite.assignment().is_some(),
        author_rule: AuthorRule::AfterPenalty,
        ..Run::default()
    };
    if let Some(last) = last {
        run.renames = [last.renames.clone(), marks::renames(&last.rubric, &run.rubric)?].concat();
        run.merged.clone_from(&last.merged);
    }
    Ok(run)
}

fn new_pipeline(
    catalog: &'static Catalog,
    suite: Suite,
    settings: &Settings,
    options: &BatchOptions,
    students: usize,
) -> Result<Pipeline> {
    let mut grader = Grader::new(catalog, suite, settings.secrets())?
        .with_grader_hash()?
        .with_lanes_for(students);
    grader.has_full_limits = options.full_limits;
    ensure!(
        grader.sandbox.confines_files() || options.allow_unsandboxed,
        "this machine has neither Landlock nor namespaces, so students' code could read and \
         change your files. `grader doctor` says more; --allow-unsandboxed grades anyway"
    );
    Ok(Pipeline::new(grader))
}

/// The students of this shard, or those whom `--only` names.
fn wanted_ids(options: &BatchOptions, enrolled: &Enrolled) -> Result<HashSet<String>> {
    let share = enrolled.enrolment.share(options.shard);
    let known: Vec<_> = share.iter().map(|member| &member.id).collect();
    for id in &options.only {
        ensure!(known.contains(&id), "the class has no {}; it has {}", quote(id), list(&known, 5));
    }
    Ok(known
        .into_iter()
        .filter(|id| options.only.is_empty() || options.only.contains(id))
        .cloned()
        .collect())
}

/// What the last run gave, for when its reports are gone.
fn last_results(last: &GradedClass) -> Option<Results> {
    Some(last.score_with(&*last.stored_board().ok()?, Vec::new()).ok()?.results)
}

/// Whether `last` was graded with the suite that `pipeline` has.
fn has_suite(last: &GradedClass, pipeline: &Pipeline) -> bool {
    last.run.suite_hash == pipeline.suite_hash
        || last.suite().is_ok_and(|suite| {
            suite::hash(suite) == pipeline.suite_hash && migrate::check_suite(last, suite).is_ok()
        })
}

/// The students with work who are not `wanted`, unless the `last` run with this suite graded them.
fn left_out(run: &Run, wanted: &HashSet<String>, last: Option<&Run>) -> Vec<String> {
    let mut up_to_date = HashSet::new();
    if let Some(last) = last {
        let graded = last
            .enrolment
            .share(last.shard)
            .into_iter()
            .filter(|it| it.is_in_download || !it.attempts.is_empty());
        up_to_date.extend(graded.map(|member| &member.id).filter(|id| !last.left_out.contains(id)));
    }
    let with_work = run
        .enrolment
        .share(run.shard)
        .into_iter()
        .filter(|it| !it.has_left && (it.is_in_download || !it.attempts.is_empty()));
    with_work
        .map(|member| &member.id)
        .filter(|id| !wanted.contains(*id) && !up_to_date.contains(id))
        .cloned()
        .collect()
}
