//! A graded class, read from its store and held in memory. It takes no lock.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::folder::open_store;
use super::run::{Run, read_records, read_slip_balances, read_works, save_record};
use super::stored_file::StoredFile;
use super::{Prefer, Settings, grading, migrate};
use crate::marks::{Board, Ledger, MarkedClass, Names};
use crate::roster::{Enrolment, HandIns, Match, Member, Presence, StoredWork, Works, read_roster};
use crate::score::{Records, Scorer, SlipBalances, Subject, record_key};
use crate::store::{Facts, Kind, Store};
use crate::workflow::pipeline::{HuntPlan, Pipeline};
use engine::grade::{Grader, Runner};
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use model::text::quote;
use model::{CheckResult, Rubric, ScoreNotice, Suite, Tree};

/// How many students a flag names.
const MAX_NAMES: usize = 3;

/// A class as its last finished batch left it.
pub struct GradedClass {
    pub store: Arc<Store>,
    /// With the paths that the inputs have now.
    pub settings: Settings,
    pub(super) run: Run,
    pub(super) catalog: &'static Catalog,
    marked: Arc<MarkedClass>,
    pub(super) records: Records,
    slip_balances: SlipBalances,
    /// The numbers of the last run, hand-in, record and slip days in the store, when it was read.
    read_up_to: [i64; 4],
    tools: Arc<Tools>,
}

/// What is slow to make, and is the same until the next batch.
#[derive(Default)]
struct Tools {
    suite: OnceLock<Result<Suite, String>>,
    pipeline: OnceLock<Result<Pipeline, String>>,
    sections: OnceLock<HashMap<String, String>>,
}

impl GradedClass {
    /// Reads a batch's folder.
    pub fn open(catalog: &'static Catalog, folder: &Path) -> Result<GradedClass> {
        GradedClass::read(catalog, Arc::new(open_store(catalog, folder)?))
    }

    /// Reads a store that is open.
    pub fn read(catalog: &'static Catalog, store: Arc<Store>) -> Result<GradedClass> {
        let (run, marked, records, read_up_to) = store.read(|facts| {
            let run = Run::last(facts)?.with_context(|| {
                let advice = match store.is_in_course() {
                    true => "is not graded yet: run `grader course grade`",
                    false => "holds no finished batch: run `grader batch` into it again",
                };
                format!("{} {advice}", store.folder.display())
            })?;
            let records =
                read_records(facts, &run.suite_hash, |id| run.left_out.iter().any(|it| it == id))?;
            let marked = marked_class(&run, &run.hand_ins(facts)?, read_works(facts)?);
            Ok((run, marked, records, last_numbers(facts)?))
        })?;
        Ok(GradedClass { read_up_to, ..GradedClass::new(catalog, store, run, marked, records)? })
    }

    pub(super) fn new(
        catalog: &'static Catalog,
        store: Arc<Store>,
        run: Run,
        marked: Arc<MarkedClass>,
        mut records: Records,
    ) -> Result<GradedClass> {
        flag_identical(&mut records, &marked.enrolment);
        Ok(GradedClass {
            settings: run.settings.at(&store.folder)?,
            marked,
            tools: Arc::default(),
            read_up_to: [0; 4],
            slip_balances: store.read(read_slip_balances)?,
            store,
            run,
            catalog,
            records,
        })
    }

    /// The class again, if the store has gained anything but marks since it was read.
    pub fn newer(&self) -> Result<Option<GradedClass>> {
        if self.store.read(last_numbers)? == self.read_up_to {
            return Ok(None);
        }
        let mut newer = GradedClass::read(self.catalog, self.store.clone())?;
        if newer.read_up_to[0] == self.read_up_to[0] {
            newer.tools = self.tools.clone();
        }
        if newer.read_up_to[..2] == self.read_up_to[..2] {
            newer.marked = self.marked.clone();
        }
        Ok(Some(newer))
    }

    /// The number of the last fact from a server that it has.
    pub(super) fn last_hand_in(&self) -> i64 {
        self.read_up_to[1]
    }

    /// Whether no batch with other settings, or another suite, has begun since.
    pub(super) fn is_finished(&self) -> Result<bool> {
        self.store.read(|facts| self.is_finished_in(facts))
    }

    pub(super) fn is_finished_in(&self, facts: &Facts) -> Result<bool> {
        Ok(facts.last_number(Kind::Start)? < facts.last_number(Kind::Run)?
            || facts.get(Kind::Start, "")?.as_ref() == Some(&self.run.settings))
    }

    /// Whether `other` has the same students and the same rubric.
    pub fn takes_same_marks(&self, other: &GradedClass) -> bool {
        Arc::ptr_eq(&self.marked, &other.marked)
    }

    /// The batch's folder.
    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// What the class is scored with.
    pub fn rubric(&self) -> &Rubric {
        &self.run.rubric
    }

    /// Who is in the class, with every attempt.
    pub fn enrolment(&self) -> &Enrolment {
        &self.marked.enrolment
    }

    /// The files of every attempt.
    pub fn works(&self) -> &Works {
        &self.marked.works
    }

    /// The member with this id.
    pub fn member(&self, id: &str) -> Result<&Member> {
        let member = self.enrolment().member(self.marked.names.id(id));
        member.with_context(|| format!("{} has no student {}", self.folder().display(), quote(id)))
    }

    /// Every mark as it is now. A sheet that cannot be counted is left to [`Ledger::check_sheets`].
    pub fn ledger(&self) -> Result<Ledger> {
        let mut ledger = Ledger::new(self.marked.clone());
        ledger.update(&self.store)?;
        Ok(ledger)
    }

    /// The marks that the store has. No sheet is read.
    pub fn stored_board(&self) -> Result<Arc<Board>> {
        let mut ledger = Ledger::new(self.marked.clone());
        self.store.read(|facts| ledger.read_entries(facts))?;
        Ok(ledger.board)
    }

    /// All that its grades depend on, besides the marks.
    pub fn scorer(&self) -> Scorer<'_> {
        let Run { rubric, author_rule, .. } = &self.run;
        Scorer {
            rubric,
            enrolment: self.enrolment(),
            works: self.works(),
            records: &self.records,
            author_rule: *author_rule,
            slip_balances: &self.slip_balances,
        }
    }

    /// The files of some work. There are none if `work` is `None`.
    pub fn files(&self, work: Option<&StoredWork>) -> Result<Tree> {
        work.map_or(Ok(Tree::default()), |work| self.store.read(|facts| work.tree(facts)))
    }

    /// One file of some work.
    pub fn file(&self, work: Option<&StoredWork>, path: &str) -> Result<StoredFile> {
        let hash = work.and_then(|work| work.files.get(path));
        let bytes = hash.map(|hash| self.store.read(|facts| facts.file(hash))).transpose()?;
        Ok(StoredFile::new(&bytes.unwrap_or_default()))
    }

    /// The suite that graded the class, from its copy. A migrated folder may have only its path.
    pub fn suite(&self) -> Result<&Suite> {
        let load = || self.settings.load_suite(self.catalog, &self.store);
        let loaded = self.tools.suite.get_or_init(|| load().map_err(|error| format!("{error:#}")));
        loaded.as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// By id: the section of each student to whom the roster gives one.
    pub fn sections(&self) -> &HashMap<String, String> {
        let read = || {
            let inputs = self.settings.open(&self.store, Prefer::Copy).ok()?;
            let roster = read_roster(inputs.tables.roster.as_deref()?).ok()?;
            let members = self.enrolment().members.iter().filter(|member| !member.has_left);
            let class = Vec::from_iter(members.map(|it| (it.id.as_str(), &it.student)));
            let rows = class.iter().zip(roster.match_class(&class, self.enrolment().platform));
            let sections = rows.filter_map(|((id, _), found)| match found {
                Match::Row(listed) | Match::Shared { listed, .. } => {
                    Some((id.to_string(), roster.section(listed.row)?))
                }
                _ => None,
            });
            Some(sections.collect())
        };
        self.tools.sections.get_or_init(|| read().unwrap_or_default())
    }

    /// The suite's starter files.
    pub fn starter_files(&self) -> Vec<&Tree> {
        self.suite().into_iter().flat_map(|suite| suite.build.starter_files()).collect()
    }

    /// What runs students' code. It is an error if the suite may not be the one that graded them.
    pub fn pipeline(&self) -> Result<&Pipeline> {
        let make = || {
            let suite = self.suite()?;
            migrate::check_suite(self, suite)?;
            let grader = Grader::new(self.catalog, suite.clone(), self.settings.secrets())?;
            let mut pipeline = Pipeline::new(grader.with_grader_hash()?.with_lanes_for(1));
            pipeline.suite_hash.clone_from(&self.run.suite_hash);
            Ok(pipeline)
        };
        let made = self
            .tools
            .pipeline
            .get_or_init(|| make().map_err(|error: anyhow::Error| format!("{error:#}")));
        made.as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// Fails if students' code could reach the staff's files here. `advice` says what to do then.
    pub fn check_sandbox(&self, advice: &str) -> Result<()> {
        ensure!(
            self.pipeline()?.grader.sandbox.confines_files(),
            "this machine has no sandbox. {advice}"
        );
        Ok(())
    }

    /// Grades and explains work that no batch has, and saves its records.
    pub fn grade(&self, ungraded: &[Subject]) -> Result<()> {
        let pipeline = self.pipeline()?;
        ungraded.par_iter().try_for_each(|wanted| {
            let submission = grading::submission(&self.store, &self.works()[&wanted.work], wanted)?;
            let mut record =
                pipeline.grade(&wanted.student, || submission.clone(), None, &|| ()).record;
            if pipeline.needs_hunt(&record) {
                grading::hunt(pipeline, submission, &mut record, HuntPlan::FailedParts);
            }
            self.store
                .write(|facts| save_record(facts, &wanted.key(), &self.run.suite_hash, &record))
        })
    }

    /// Runs the check called `name` on some work.
    pub fn run_check(
        &self,
        grader: &Grader,
        work: &Subject,
        name: &str,
    ) -> Result<(CheckResult, Option<Arc<PreparedCase>>)> {
        let submission = grading::submission(&self.store, &self.works()[&work.work], work)?;
        let task = grader.find_task(name)?;
        let result = Runner::new(grader, &submission).check(task, grader.part_of(task).limits);
        Ok((result, grader.case_of(task).and_then(Result::ok)))
    }
}

/// The class that the marks of `run` are for.
pub fn marked_class(run: &Run, hand_ins: &HandIns, works: Works) -> Arc<MarkedClass> {
    let names = Names::new(&run.enrolment, &run.rubric, &run.renames);
    Arc::new(MarkedClass {
        rubric: run.rubric.clone(),
        enrolment: hand_ins.join(&run.enrolment),
        works,
        names,
    })
}

fn last_numbers(facts: &Facts) -> Result<[i64; 4]> {
    let last = |kind| facts.last_number(kind);
    Ok([last(Kind::Run)?, last(Kind::HandIn)?, last(Kind::Record)?, last(Kind::SlipDays)?])
}

/// Flags each record whose code someone outside its group has, unless most of the class has it.
fn flag_identical(records: &mut Records, enrolment: &Enrolment) {
    let mut holders: HashMap<String, BTreeSet<&String>> = HashMap::new();
    let mut with_code = Vec::new();
    for member in enrolment.members.iter().filter(|member| !member.has_left) {
        for attempt in member.attempts.iter().filter(|it| it.presence != Presence::Replaced) {
            let key = record_key(&member.id, &attempt.work, None);
            if let Some(record) = records.get(&key).filter(|record| !record.code_hash.is_empty()) {
                holders.entry(record.code_hash.clone()).or_default().insert(&member.id);
                with_code.push((member, key));
            }
        }
    }
    let students: BTreeSet<_> = with_code.iter().map(|(member, _)| &member.id).collect();
    holders.retain(|_, ids| 2 * ids.len() <= students.len());
    for (member, key) in &with_code {
        if let Some(record) = records.get_mut(key)
            && let Some(ids) = holders.get(&record.code_hash)
            && ids.iter().any(|id| !member.group_ids().contains(id))
        {
            let first = ids.iter().take(MAX_NAMES).map(|&id| id.clone()).collect();
            record.notices.push(ScoreNotice::IdenticalCode { first, count: ids.len() }.into());
        }
    }
}
