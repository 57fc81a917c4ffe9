//! A batch's folder, held in memory by a command that reads it many times. It takes no lock.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};

use super::manifest::{BatchManifest, FINISHED_RUN, FinishedRun};
use super::publish::{ClassScores, flag_identical, score_class};
use super::refresh::modified;
use super::store::{graded_ids, read_records, read_sources};
use super::{migrate, patches};
use crate::Results;
use crate::marks::MarkStore;
use crate::roster::Enrolment;
use crate::workflow::pipeline::Pipeline;
use engine::grade::{Grader, Runner};
use engine::judge::PreparedCase;
use engine::problem::Catalog;
use engine::suite;
use model::text::quote;
use model::{CheckResult, Marks, Patch, Record, Rubric, Suite, Tree};

/// A class as its last finished batch left it.
pub struct GradedClass {
    pub folder: PathBuf,
    pub manifest: BatchManifest,
    pub rubric: Rubric,
    /// In the order of their ids.
    pub records: Vec<Record>,
    /// `None` if it is gone, or cannot be read.
    pub suite: Option<Suite>,
    catalog: &'static Catalog,
    run: FinishedRun,
    finished: Option<SystemTime>,
    graded_ids: Vec<String>,
    pipeline: OnceLock<Result<Pipeline, String>>,
}

impl GradedClass {
    /// Reads a batch's folder.
    pub fn open(catalog: &'static Catalog, folder: &Path) -> Result<GradedClass> {
        let manifest = BatchManifest::read(folder)?;
        let finished = modified(&folder.join(FINISHED_RUN));
        let run = FinishedRun::read(folder)?;
        let (records, suite) = rayon::join(
            || read_records(folder, &run),
            || suite::load(catalog, &manifest.suite, &manifest.overrides).ok(),
        );
        let mut records = records?;
        flag_identical(&mut records, &run.enrolment);
        Ok(GradedClass {
            rubric: migrate::rubric_of(&run, suite.as_ref(), &[folder], &records)?,
            graded_ids: graded_ids(folder)?,
            folder: folder.to_owned(),
            pipeline: OnceLock::new(),
            manifest,
            records,
            suite,
            catalog,
            run,
            finished,
        })
    }

    /// The class again, if a batch has finished since it was read.
    pub fn newer(&self) -> Option<GradedClass> {
        modified(&self.folder.join(FINISHED_RUN)).filter(|time| Some(*time) != self.finished)?;
        GradedClass::open(self.catalog, &self.folder).ok()
    }

    /// Who is in the class.
    pub fn enrolment(&self) -> &Enrolment {
        &self.run.enrolment
    }

    /// Its marks.
    pub fn mark_store(&self) -> MarkStore<'_> {
        MarkStore::new(&self.folder, &self.rubric, self.graded_ids.clone())
    }

    /// The record of the student's own submission.
    pub fn record(&self, id: &str) -> Result<&Record> {
        match self.records.binary_search_by(|record| record.id.as_str().cmp(id)) {
            Ok(place) => Ok(&self.records[place]),
            Err(_) => Err(anyhow!("the class has no {}", quote(id))),
        }
    }

    /// The student's own files.
    pub fn files(&self, id: &str) -> Result<Tree> {
        read_sources(&self.folder, self.record(id)?)
    }

    /// The suite's starter files.
    pub fn starter_files(&self) -> Vec<&Tree> {
        self.suite.iter().flat_map(|suite| suite.build.starter_files()).collect()
    }

    /// Everyone's results with these marks.
    pub fn results(&self, marks: &Marks) -> Result<Results> {
        Ok(self.score(&self.run, &self.records, marks)?.results)
    }

    /// The results of one group, and the id of the member whose code counts.
    pub fn results_of(&self, group: &[String], marks: &Marks) -> Result<(Results, String)> {
        let whole = &self.run.enrolment;
        let mut enrolment = Enrolment { penalty: whole.penalty, ..Enrolment::default() };
        let mut records = Vec::new();
        for id in group {
            records.push(self.record(id)?.clone());
            enrolment.members.extend(whole.place_of(id).map(|place| whole.members[place].clone()));
        }
        let FinishedRun { suite_hash, author_rule, .. } = &self.run;
        let run = FinishedRun {
            enrolment,
            suite_hash: suite_hash.clone(),
            author_rule: *author_rule,
            ..FinishedRun::default()
        };
        let ClassScores { results, authors } = self.score(&run, &records, marks)?;
        Ok((results, authors.into_values().next().unwrap_or_else(|| group[0].clone())))
    }

    fn score(&self, run: &FinishedRun, records: &[Record], marks: &Marks) -> Result<ClassScores> {
        score_class(&self.folder, &self.manifest.assignment, &self.rubric, run, records, marks)
    }

    /// What runs students' code, with the suite that graded the class.
    pub fn pipeline(&self) -> Result<&Pipeline> {
        let made =
            self.pipeline.get_or_init(|| self.new_pipeline().map_err(|it| format!("{it:#}")));
        made.as_ref().map_err(|error| anyhow!("{error}"))
    }

    fn new_pipeline(&self) -> Result<Pipeline> {
        let suite = self.run.suite(self.catalog, &self.folder, &self.manifest)?;
        let grader = Grader::new(self.catalog, suite, self.manifest.secrets(&self.folder))?;
        Ok(Pipeline::new(grader.with_grader_hash()?.with_lanes_for(1)))
    }

    /// Grades a patched copy of the student's code, so that the patch can be saved.
    pub fn grade_patch(&self, id: &str, patch: &Patch) -> Result<()> {
        let record = self.record(id)?;
        patches::grade(self.pipeline()?, &self.folder, &self.run.suite_hash, record, patch)
    }

    /// Runs the check called `name` on the student's code, with their patch if it is current.
    pub fn run_check(
        &self,
        id: &str,
        patch: Option<&Patch>,
        name: &str,
    ) -> Result<(CheckResult, Option<Arc<PreparedCase>>)> {
        let grader = &self.pipeline().context("the case cannot be run")?.grader;
        let record = self.record(id)?;
        let patch = patch.filter(|patch| patches::is_for(patch, record));
        let submission = patches::submission(&self.folder, record, patch)?;
        let task = grader.find_task(name)?;
        let result = Runner::new(grader, &submission).check(task, grader.part_of(task).limits);
        Ok((result, grader.case_of(task).and_then(Result::ok)))
    }
}
