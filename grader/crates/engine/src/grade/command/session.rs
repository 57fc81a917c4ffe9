//! Runs a part's command as often as it takes for each test to stand alone.
//!
//! All the tests run together first, which is all that work with no hang, crash or exit costs. Then
//! whatever stopped them is set aside, and the rest run again in their order, since one test may
//! build on another. A test that was set aside runs by itself.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{WorkingFolder, scripts_print};
use super::probe::{KnownTest, Probed, TestSelection, TestVerdict, classes_in, has_framework};
use super::run::{Run, TestOutcome, verdict_of};
use crate::build::first_error;
use crate::grade::Grader;
use crate::judge::test_report::called;
use model::text::{decode, excerpt, has_word, pattern};
use model::{
    CommandTests, Ending, Language, Limit, Limits, Pending, ReportFormat, Tree, file_name, stem,
};
use sandbox::{Job, fair};

/// The start of a test in JUnit, GoogleTest, Catch2 or doctest.
const TEST: &str = r"@\w*Test\b|(?m)^\s*(?:\w*TEST(?:_[A-Z_]+)?|SCENARIO)\s*\(";

/// The runs of one part's command on one submission.
pub struct TestRuns<'a> {
    pub grader: &'a Grader,
    pub tests: &'a CommandTests,
    pub folder: WorkingFolder,
    /// `None` where the probes cannot be used.
    probed: Option<Probed>,
    /// The first is the run of all the tests together. Those of single tests come last.
    pub runs: Vec<Run>,
    /// How many of `runs` are of many tests.
    shared_runs: usize,
    /// Each test that a framework has listed so far.
    pub known: Vec<KnownTest>,
    /// Each file of tests that did not build or load, with the failure that its tests share.
    lost_files: BTreeMap<String, TestOutcome>,
}

impl<'a> TestRuns<'a> {
    /// Runs all the tests together.
    pub fn start(
        grader: &'a Grader,
        tests: &'a CommandTests,
        folder: WorkingFolder,
        limits: Limits,
    ) -> Result<TestRuns<'a>, Pending> {
        let (runs, known, lost_files) = Default::default();
        let mut session = TestRuns {
            grader,
            tests,
            folder,
            probed: None,
            runs,
            shared_runs: 1,
            known,
            lost_files,
        };
        let mut buildable = session.folder.clone();
        let mut first_failure = None;
        loop {
            let run = session.run_together(&buildable, limits)?;
            let lost = match tests.report {
                ReportFormat::Exit => BTreeMap::new(),
                _ => set_aside_unbuildable(&mut buildable, tests, &run),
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
        if !cfg!(target_os = "linux") {
            let job = Job::new(&folder.files, ["sh", "-c", &self.tests.command], limits);
            return Ok(Run::new(sandbox, job, self.tests)?.0);
        }
        let mut may_change_sources = true;
        loop {
            let mut probed = Probed::new(sandbox, folder, self.tests, limits, may_change_sources)?;
            let (run, after) =
                Run::new(sandbox, probed.job(&TestSelection::default()), self.tests)?;
            // An error must be in the suite's files as they were written, and never be ours.
            if probed.changes_sources && run.events.is_empty() && run.build_error().is_some() {
                may_change_sources = false;
                continue;
            }
            probed.keep_builds(&after);
            self.probed = Some(probed);
            return Ok(run);
        }
    }

    /// The run of all the tests together.
    pub fn together(&self) -> &Run {
        &self.runs[0]
    }

    fn add(&mut self, run: Run) {
        let known: BTreeSet<_> = self.known.iter().map(|test| test.id.clone()).collect();
        self.known.extend(run.events.tests.iter().filter(|it| !known.contains(&it.id)).cloned());
        for (file, reason) in &run.events.broken {
            self.lost_files.entry(file.clone()).or_insert_with(|| TestOutcome::wrong(reason));
        }
        for file in run.events.stuck_files() {
            let why = format!("{file} could not be loaded");
            self.lost_files.entry(file).or_insert_with(|| run.without_verdict(&why));
        }
        self.runs.push(run);
    }

    fn run_again(&mut self, mut plan: TestSelection) -> Result<&Run, Pending> {
        if self.grader.is_out_of_time() {
            return Err(Pending::manual("the autograder ran out of time"));
        }
        let probed = self.probed.as_mut().expect("only a probe lists tests");
        if plan.leave_out.is_empty() {
            plan.is_rerun = true;
            plan.avoid = self.lost_files.keys().cloned().collect();
        }
        let (run, after) = Run::new(&self.grader.sandbox, probed.job(&plan), self.tests)?;
        // Behind `&&`, this run may have reached a compiler that the first did not.
        probed.keep_builds(&after);
        self.add(run);
        Ok(&self.runs[self.runs.len() - 1])
    }

    /// Runs the tests that the first run did not get to.
    pub fn resume(&mut self) -> Result<(), Pending> {
        if self.may_have_framework() { self.resume_framework() } else { self.resume_programs() }
    }

    /// A test program with no framework cannot be split, but the command may have several.
    fn resume_programs(&mut self) -> Result<(), Pending> {
        let mut leave_out = BTreeSet::new();
        while !self.tests.tests.iter().all(|name| self.is_settled(name)) {
            let known = leave_out.len();
            let run = &self.runs[self.shared_runs - 1];
            leave_out.extend(run.events.stopped_programs().cloned());
            if leave_out.len() == known && run.status() != 0 && !scripts_print(self.tests) {
                // In `a && b`, a failed test of a's has kept b from running.
                leave_out.extend(run.events.last_to_end.clone());
            }
            if leave_out.len() == known {
                break;
            }
            let plan = TestSelection { leave_out: leave_out.clone(), ..TestSelection::default() };
            self.run_again(plan)?;
            self.shared_runs += 1;
        }
        Ok(())
    }

    fn resume_framework(&mut self) -> Result<(), Pending> {
        let mut omit = BTreeSet::new();
        let mut lost = None;
        while !self.tests.tests.iter().all(|it| self.is_settled(it)) {
            let omitted = omit.len();
            omit.extend(self.obstacles(&omit));
            if lost == Some(self.lost_files.len()) && omit.len() == omitted {
                break;
            }
            lost = Some(self.lost_files.len());
            self.run_again(TestSelection { omit: omit.clone(), ..TestSelection::default() })?;
            self.shared_runs += 1;
        }
        Ok(())
    }

    fn shared(&self) -> &[Run] {
        &self.runs[..self.shared_runs]
    }

    fn is_settled(&self, name: &str) -> bool {
        self.shared_verdict(name).is_some()
            || (self.selectors(name).is_empty() && self.reported_verdict(name).is_some())
    }

    /// The tests that ended the last run, if it did not `omit` them already.
    fn obstacles(&self, omit: &BTreeSet<String>) -> Vec<String> {
        let events = &self.runs[self.shared_runs - 1].events;
        let running: Vec<_> = events.interrupted().collect();
        // A test's id starts with that of what holds it.
        let is_innermost = |id: &&String| !running.iter().any(|it| it != id && it.starts_with(*id));
        let mut found: Vec<_> = running.iter().copied().filter(is_innermost).cloned().collect();
        if found.iter().any(|id| omit.contains(id)) {
            // It cannot be left out by itself.
            let holders = self.known.iter().filter(|test| found.contains(&test.id));
            found = holders.map(|test| test.selector.clone()).collect();
        } else if found.is_empty()
            && events.tests.iter().any(|it| !events.verdicts.contains_key(&it.id))
        {
            // The command may stop at the first failure.
            let failed =
                events.verdicts.iter().filter(|(_, it)| matches!(it, TestVerdict::Failed(_)));
            found = failed.map(|(id, _)| id.clone()).collect();
        }
        found
    }

    /// The first verdict that each test called `name` got beside the others.
    fn shared_verdict(&self, name: &str) -> Option<TestOutcome> {
        let first_verdict = |test: &KnownTest| {
            let mut runs = self.shared().iter().map(|run| &run.events);
            let first =
                runs.find(|it| it.verdicts.contains_key(&test.id) || it.started.contains(&test.id));
            first?.verdicts.get(&test.id)
        };
        let judged = verdict_of(&called(&self.known, name), first_verdict)?;
        Some(self.together().excuse(judged))
    }

    /// The verdict in the command's own report, for a name that no framework has listed.
    pub fn reported_verdict(&self, name: &str) -> Option<TestOutcome> {
        // A script would take a framework's test that was left out for a pass.
        let is_sound = |run: &&Run| match run.events.framework {
            Some(_) => run.has_framework_finished() && !scripts_print(self.tests),
            None => !self.may_have_framework() && run.events.said.is_some(),
        };
        let later = self.shared()[1..].iter().filter(is_sound);
        self.runs[..1].iter().chain(later).find_map(|run| run.reported_verdict(name))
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
    pub fn frameworks_verdict(&mut self, name: &str) -> Result<Option<TestOutcome>, Pending> {
        let selectors = self.selectors(name);
        if selectors.is_empty() {
            return Ok(None);
        }
        if let Some(judged) = self.shared_verdict(name).or_else(|| self.certain_hang(name)) {
            return Ok(Some(judged));
        }
        let number = name.strip_suffix(']').and_then(|name| name.rsplit('[').next()?.parse().ok());
        let plan = TestSelection { only: selectors, run: number, ..TestSelection::default() };
        let run = self.run_again(plan)?;
        let alone = run.frameworks_verdict(name);
        Ok(Some(run.excuse(alone.unwrap_or_else(|| run.without_verdict("the test did not run")))))
    }

    /// The time-out of a test that had its whole limit, although other tests ran before it.
    fn certain_hang(&self, name: &str) -> Option<TestOutcome> {
        let tests = called(&self.known, name);
        let is_kin =
            |id: &String| tests.iter().any(|it| it.id.starts_with(id) || id.starts_with(&it.id));
        // Of tests that ran side by side, any one may have hung.
        let was_in_it = |run: &&Run| {
            run.events.interrupted().any(|id| tests.iter().any(|it| it.id == *id))
                && run.events.interrupted().all(is_kin)
        };
        // A compiler has had some of that run's time.
        let run = self.shared().iter().filter(|run| !run.has_compiled).find(was_in_it)?;
        let others = &self.shared().last().filter(|last| last.is_whole())?.execution;
        let others_time = match run.execution.ending {
            Ending::Exceeded(Limit::Time) => others.cpu,
            Ending::Exceeded(Limit::Waiting) => others.wall,
            _ => return None,
        };
        (others_time < fair::allowance(run.job.limits)).then(|| run.excuse(run.without_verdict("")))
    }

    /// Whether a file of a framework's tests did not build or load.
    pub fn has_lost_tests(&self) -> bool {
        self.may_have_framework() && !self.lost_files.is_empty()
    }

    /// The failure of the lost file that has the test called `name`, or else that of any.
    pub fn failure_of_lost_file(&self, name: &str) -> Option<TestOutcome> {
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

/// Empties each file of tests in which `run` found an error, and returns their failures.
/// The other files can then run. It changes nothing unless one of them has tests.
fn set_aside_unbuildable(
    folder: &mut WorkingFolder,
    tests: &CommandTests,
    run: &Run,
) -> BTreeMap<String, TestOutcome> {
    let mut lost = BTreeMap::new();
    if !run.events.is_empty() || run.build_error().is_none() {
        return lost;
    }
    let test = pattern(TEST);
    let is_cpp_framework = has_framework(&tests.files);
    let mut files = folder.suites.clone();
    let mut has_others = false;
    for (path, bytes) in folder.suites.files().filter(|(_, bytes)| test.is_match(&decode(bytes))) {
        let emptied = match Language::of(path) {
            Some(Language::Java) => empty_class(path, bytes),
            Some(Language::Cpp) if is_cpp_framework => only_the_framework(bytes),
            _ => continue,
        };
        let errors = errors_in(path, &run.printed);
        if errors.is_empty() {
            has_others = true;
            continue;
        }
        let outcome = first_error("the command", &errors).into();
        lost.insert(path.to_owned(), TestOutcome { outcome, details: excerpt(&errors, 12) });
        files.insert(path, emptied);
    }
    if !has_others {
        return BTreeMap::new();
    }
    folder.files.graft("", &files);
    folder.suites = files;
    lost
}

/// The lines in which a compiler or a linker finds an error in the file.
fn errors_in(path: &str, printed: &str) -> String {
    let name = regex::escape(file_name(path));
    let error = pattern(&format!(r"(?:^|[/ ]){name}:.*(?:error:|undefined reference)"));
    printed.lines().filter(|line| error.is_match(line)).collect::<Vec<_>>().join("\n")
}

/// The command may name the class.
fn empty_class(path: &str, source: &[u8]) -> String {
    let class = classes_in(source).pop().unwrap_or_default();
    let package = class.rsplit_once('.').map(|(package, _)| format!("package {package}; "));
    format!("{}class {} {{}}\n", package.unwrap_or_default(), stem(path))
}

/// The file may be the one that asks the framework for its `main`.
fn only_the_framework(source: &[u8]) -> String {
    let is_kept = |line: &&str| {
        (line.starts_with("#define") && line.contains("_CONFIG_"))
            || (line.contains("include")
                && has_framework(&Tree::from_iter([("line.cpp", line.to_string())])))
    };
    decode(source).lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect()
}
