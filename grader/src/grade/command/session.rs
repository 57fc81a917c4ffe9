//! Runs a part's command as often as it takes for each test to stand alone.
//!
//! All the tests run together first, which is all that right work costs. A file of tests that does
//! not build or load is then set aside, and each test that has not passed runs again by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::files::WorkingFolder;
use super::probe::{KnownTest, Plan, Probed};
use super::run::{Judged, Run};
use super::unbuildable;
use crate::grade::Grader;
use crate::judge::test_report::called;
use crate::model::{CommandTests, Limits, Pending, ReportFormat};
use crate::sandbox::Job;
use crate::text::{decode, has_word};

/// The runs of one part's command on one submission.
pub struct Session<'a> {
    grader: &'a Grader,
    tests: &'a CommandTests,
    pub folder: WorkingFolder,
    /// `None` where the probes cannot be used.
    probed: Option<Probed>,
    /// The first is the run of all the tests together.
    pub runs: Vec<Run>,
    /// Each test that a framework has listed so far.
    pub known: Vec<KnownTest>,
    /// Each file of tests that did not build or load, with the failure that its tests share.
    lost_files: BTreeMap<String, Judged>,
}

impl<'a> Session<'a> {
    /// Runs all the tests together.
    pub fn start(
        grader: &'a Grader,
        tests: &'a CommandTests,
        folder: WorkingFolder,
        limits: Limits,
    ) -> Result<Session<'a>, Pending> {
        let (runs, known, lost_files) = Default::default();
        let mut session = Session { grader, tests, folder, probed: None, runs, known, lost_files };
        let mut buildable = session.folder.clone();
        let mut first_failure = None;
        loop {
            let run = session.run_together(&buildable, limits)?;
            let lost = match tests.report {
                ReportFormat::Exit => BTreeMap::new(),
                _ => unbuildable::set_aside(&mut buildable, tests, &run),
            };
            if lost.is_empty() {
                // If it still does not build, the first error is the true one.
                let is_in_vain = run.events.is_empty();
                session.add(first_failure.filter(|_| is_in_vain).unwrap_or(run));
                return Ok(session);
            }
            session.lost_files.extend(lost);
            first_failure.get_or_insert(run);
        }
    }

    fn run_together(&mut self, folder: &WorkingFolder, limits: Limits) -> Result<Run, Pending> {
        let sandbox = &self.grader.sandbox;
        // The probes find their channel through /proc.
        if cfg!(target_os = "linux") {
            let mut probed = Probed::new(sandbox, folder, self.tests, limits)?;
            let (run, after) = Run::new(sandbox, probed.job(&Plan::default()), self.tests)?;
            if !(probed.changes_sources && run.events.is_empty() && run.build_error().is_some()) {
                probed.keep_builds(&after);
                self.probed = Some(probed);
                return Ok(run);
            }
        }
        // An error must be in the suite's files as they were written, and never be ours.
        let job = Job::new(&folder.files, ["sh", "-c", &self.tests.command], limits);
        self.probed = None;
        Ok(Run::new(sandbox, job, self.tests)?.0)
    }

    /// The run of all the tests together.
    pub fn together(&self) -> &Run {
        &self.runs[0]
    }

    fn add(&mut self, run: Run) {
        let known: BTreeSet<_> = self.known.iter().map(|test| test.id.clone()).collect();
        self.known.extend(run.events.tests.iter().filter(|it| !known.contains(&it.id)).cloned());
        for (file, reason) in &run.events.broken {
            self.lost_files.entry(file.clone()).or_insert_with(|| Judged::wrong(reason));
        }
        for file in run.events.stuck_files() {
            let why = format!("{file} could not be loaded");
            self.lost_files.entry(file).or_insert_with(|| run.without_verdict(&why));
        }
        self.runs.push(run);
    }

    fn run_again(&mut self, only: Vec<String>, run: Option<u32>) -> Result<&Run, Pending> {
        if self.grader.last_start.is_some_and(|last| Instant::now() > last) {
            return Err(Pending::manual("the autograder ran out of time"));
        }
        let probed = self.probed.as_mut().expect("only a probe lists tests");
        let plan = Plan { only: Some(only), run, avoid: self.lost_files.keys().cloned().collect() };
        let (run, after) = Run::new(&self.grader.sandbox, probed.job(&plan), self.tests)?;
        // Behind `&&`, this run may have reached a compiler that the first did not.
        probed.keep_builds(&after);
        self.add(run);
        Ok(&self.runs[self.runs.len() - 1])
    }

    /// Lists the tests that the first run did not get to, if the suite names any.
    pub fn find_other_tests(&mut self) -> Result<(), Pending> {
        if !self.may_have_framework() {
            return Ok(());
        }
        loop {
            let together = self.together();
            let is_missing = |name: &String| {
                self.selectors(name).is_empty() && together.reported_verdict(name).is_none()
            };
            let lost = self.lost_files.len();
            if !self.tests.tests.iter().any(is_missing) {
                return Ok(());
            }
            self.run_again(Vec::new(), None)?;
            if self.lost_files.len() == lost {
                return Ok(());
            }
        }
    }

    /// Without `--test`, node:test shows itself only when a file makes its first test.
    fn may_have_framework(&self) -> bool {
        let mut lost = self.lost_files.keys().filter_map(|file| self.folder.files.get(file));
        let imports_one = lost.any(|bytes| decode(bytes).contains("node:test"));
        self.probed.is_some() && (self.together().events.framework.is_some() || imports_one)
    }

    /// What to select to run the tests called `name`.
    fn selectors(&self, name: &str) -> Vec<String> {
        let mut tests = called(&self.known, name);
        if tests.is_empty() {
            tests.extend(self.known.iter().filter(|test| test.names.may_make(name)));
        }
        let selectors: BTreeSet<_> = tests.into_iter().map(|test| test.selector.clone()).collect();
        selectors.into_iter().collect()
    }

    /// The framework's verdict on the tests called `name`. `None` if it has none of that name.
    pub fn frameworks_verdict(&mut self, name: &str) -> Result<Option<Judged>, Pending> {
        let selectors = self.selectors(name);
        if selectors.is_empty() {
            return Ok(None);
        }
        let together = self.together().frameworks_verdict(name);
        let has_all_run =
            self.together().tests_called(name).len() == called(&self.known, name).len();
        if has_all_run && together.as_ref().is_some_and(|it| !it.outcome.is_failure()) {
            return Ok(together);
        }
        let number = name.strip_suffix(']').and_then(|name| name.rsplit('[').next()?.parse().ok());
        let run = self.run_again(selectors, number)?;
        let alone = run.frameworks_verdict(name);
        let alone = alone.unwrap_or_else(|| run.without_verdict("the test did not run"));
        let alone = run.excuse(alone);
        // A test that counts on an earlier one fails alone for another reason than the true one.
        let together = together.filter(|it| it.outcome.is_failure() && alone.outcome.is_failure());
        Ok(Some(together.unwrap_or(alone)))
    }

    /// Whether a file of a framework's tests did not build or load.
    pub fn has_lost_tests(&self) -> bool {
        self.may_have_framework() && !self.lost_files.is_empty()
    }

    /// The failure of the lost file that has the test called `name`, or else that of any.
    pub fn failure_of_lost_file(&self, name: &str) -> Option<Judged> {
        if !self.has_lost_tests() && self.together().events.broken.is_empty() {
            return None;
        }
        let last_word = name.split(['[', '(']).next()?.rsplit(['.', ':']).next()?;
        let has_test = |file: &str| {
            self.folder.files.get(file).is_some_and(|bytes| has_word(&decode(bytes), last_word))
        };
        let lost = self.lost_files.iter().min_by_key(|(file, _)| !has_test(file));
        lost.map(|(_, failure)| failure.clone())
    }
}
