//! Finds the lines behind a failure.
//!
//! # Design
//!
//! Every finding was shown by a run. For each failing input these are tried, and their findings
//! are given in this order:
//!
//! 1. `repair`: one small edit makes the program right.
//! 2. `printing`: the values are right, and a statement prints them in another form. For a call
//!    it is `returning` instead: the function ends without a `return`.
//! 3. `uninitialised`: the output changes with a variable that was given no value.
//! 4. A *symptom*: the exception's line, the sanitizer's line, or the loop of a `hang`.
//!
//! The first three and `hang` run a `traced` build, which reports each statement that it reaches.
//! A build or a run that fails here gives no finding, and is never an error.

mod printing;
mod recorded;
mod repair;
mod returning;
mod sources;
mod traced;
mod uninitialised;

use std::sync::OnceLock;
use std::time::Duration;

use engine::build::{self, DEBUG_FLAGS, Program, SANITIZER_FLAGS};
use engine::grade::{self, Runner};
use engine::judge::{PreparedCase, sanitizer};
use model::{
    Execution, FailureKind, Feedback, Finding, FindingKind, Limits, LocatedFinding, Outcome, Part,
    Record, Repair, Rubric, Tree,
};
use sandbox::Job;
use source::syntax::sites::Role;

use crate::{Found, Hunt, OwnPrograms};
pub use recorded::{build_error, has_findings};
use sources::{OwnSources, SiteId};
use traced::{Trace, Traced};

/// The most CPU time for one run of a build that is only for finding lines.
const LONGEST_RUN: Duration = Duration::from_secs(3);
/// Ends the message of each symptom.
const CAUSE_MAY_BE_EARLIER: &str = "The cause may be on an earlier line.";

/// How far to look for lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Not at all.
    Inputs,
    /// Only for where a program crashes.
    Crashes,
    Full,
}

/// What a search for lines has to work with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub runner: &'a Runner<'a>,
    pub own: &'a OwnPrograms,
    pub hunt: Hunt,
    /// The submission's grading, if it has been graded.
    pub record: Option<&'a Record>,
    pub effort: Effort,
    /// Whether a hidden case may reject an edit. A line would then hint at the hidden results.
    pub uses_hidden_cases: bool,
    /// The points that a record earns, to say what an edit would be worth.
    pub points: fn(&Rubric, &Record) -> f64,
}

/// The lines behind `failures`, and behind the failed checks that no hunt explains.
/// Failures that prove to have the same cause as the first are removed.
pub fn locate(context: Context, failures: &mut Vec<Found>) -> Feedback {
    let mut feedback = Feedback { hints: context.runner.grader.suite.hints, ..Feedback::default() };
    if context.effort != Effort::Inputs {
        locate_failures(context, failures, &mut feedback);
        for finding in recorded::findings(context) {
            add(&mut feedback, context.runner, finding, None);
        }
    }
    feedback.other_failures = failures.iter().skip(1).map(|it| it.explanation.clone()).collect();
    feedback
}

fn locate_failures(context: Context, failures: &mut Vec<Found>, feedback: &mut Feedback) {
    let mut locators: Vec<Locator> = Vec::new();
    let mut number = 0;
    while let Some(found) = failures.get(number) {
        let part = found.part_in(&context.runner.grader.suite);
        if !locators.iter().any(|locator| locator.runner.is_for(part)) {
            locators.extend(Locator::new(context, context.runner.for_part(part)));
        }
        let Some(locator) = locators.iter().find(|it| it.runner.is_for(part)) else { return };
        let Lines { findings, repair, same_cause, is_partial } =
            locator.lines(found, &failures[number + 1..], number);
        let is_repeat = found.explanation.mistake.is_none()
            && !is_partial
            && !findings.is_empty()
            && findings.iter().all(|finding| has_line(feedback, finding));
        if is_repeat {
            failures.remove(number);
            continue;
        }
        for finding in findings {
            add(feedback, context.runner, finding, Some(number));
        }
        feedback.repair = feedback.repair.take().or(repair);
        number += 1;
        for later in same_cause.into_iter().rev() {
            failures.remove(number + later);
        }
    }
    // One large input may reach the undefined behaviour that another just misses.
    if feedback.findings.is_empty()
        && context.effort == Effort::Full
        && failures.first().is_some_and(|found| found.explanation.needs_size)
        && let Some(finding) = locators.first().and_then(recorded::in_failed_case)
    {
        add(feedback, context.runner, finding, None);
    }
}

fn add(feedback: &mut Feedback, runner: &Runner, finding: Finding, failure: Option<usize>) {
    if !has_line(feedback, &finding) {
        let code = finding.at.iter().flat_map(|at| sources::code_around(runner, at)).collect();
        feedback.findings.push(LocatedFinding { finding, code, failure });
    }
}

/// Whether a finding of this kind has been given for this line. Symptoms are all one kind.
fn has_line(feedback: &Feedback, finding: &Finding) -> bool {
    let mut earlier = feedback.findings.iter().map(|located| &located.finding);
    earlier.any(|other| {
        let are_symptoms = other.kind.is_symptom() && finding.kind.is_symptom();
        other.at == finding.at && (other.kind == finding.kind || are_symptoms)
    })
}

/// What was found for one failing input.
#[derive(Default)]
struct Lines {
    findings: Vec<Finding>,
    repair: Option<Repair>,
    /// The places, among the later failures, of those that the repair also cures.
    same_cause: Vec<usize>,
    /// Whether the printing is wrong, but is not all that is wrong.
    is_partial: bool,
}

/// One program, and its other builds. Each is made when it is first needed.
struct Locator<'a> {
    context: Context<'a>,
    runner: &'a Runner<'a>,
    program: &'a Program,
    sources: OwnSources,
    traced: OnceLock<Option<Traced>>,
    sanitized: OnceLock<Option<Program>>,
}

impl<'a> Locator<'a> {
    /// `None` if there is no program, or no source.
    fn new(context: Context<'a>, runner: &'a Runner<'a>) -> Option<Locator<'a>> {
        let program = runner.program().ok()?;
        let sources = OwnSources::of(runner, program)?;
        let (traced, sanitized) = Default::default();
        Some(Locator { context, runner, program, sources, traced, sanitized })
    }

    /// `number` is the failure's place. Edits are tried only for the first.
    fn lines(&self, found: &Found, later: &[Found], number: usize) -> Lines {
        let mut lines = Lines::default();
        if self.context.effort == Effort::Full
            && let Some(traced) = self.traced()
        {
            let mut find = || self.find_causes(traced, found, later, number, &mut lines);
            // An idle core makes the build that is needed next, unless an edit is found.
            if self.runner.grader.lanes > 1 && self.program.native_code().is_some() {
                std::thread::scope(|scope| {
                    scope.spawn(|| self.sanitized());
                    find();
                });
            } else {
                find();
            }
        }
        let has_crashed = found.outcome.failure_kind() == Some(FailureKind::Crashed);
        if has_crashed || (lines.findings.is_empty() && self.context.effort == Effort::Full) {
            lines.findings.extend(self.symptom(found));
        }
        lines
    }

    fn find_causes(
        &self,
        traced: &Traced,
        found: &Found,
        later: &[Found],
        number: usize,
        lines: &mut Lines,
    ) {
        let traces: Vec<Trace> = traced.trace_around(self, found);
        let Some(first) = traces.first() else { return };
        let printing = if found.case.is_call() {
            Default::default()
        } else {
            printing::find(self, found, &traces)
        };
        let has_place =
            matches!(&found.outcome, Outcome::Failed(it) if it.findings[0].at.is_some());
        let unset = uninitialised::find(self, traced, first);
        let same_part = later.iter().filter(|it| it.part == found.part);
        let later_names = same_part.flat_map(|it| it.explanation.mistakes());
        let has_two_bugs = found.explanation.mistakes().chain(later_names).nth(1).is_some();
        if number == 0
            && !has_two_bugs
            && !printing.explains_all
            && let Some(repaired) = repair::find(self, traced, found, &traces, &unset, later)
        {
            lines.findings.push(repaired.finding);
            lines.repair = Some(repaired.repair);
            lines.same_cause = repaired.cured;
        }
        lines.is_partial = !printing.findings.is_empty() && !printing.explains_all;
        lines.findings.extend(printing.findings);
        if found.case.is_call() && lines.findings.is_empty() && !has_place {
            lines.findings.extend(returning::find(self, found, first));
        }
        lines.findings.extend(unset.into_iter().map(|variable| variable.finding));
        if found.outcome.failure_kind().is_some_and(may_be_a_loop) {
            lines.findings.extend(hang(self, traced, found));
        }
    }

    fn symptom(&self, found: &Found) -> Option<Finding> {
        let Outcome::Failed(failure) = &found.outcome else { return None };
        if let Some(finding) = recorded::finding_in(self.runner, failure) {
            return Some(finding);
        }
        self.program.native_code()?;
        self.sanitizer_finding(found, failure.kind).or_else(|| self.valgrind_finding(found))
    }

    fn sanitizer_finding(&self, found: &Found, kind: FailureKind) -> Option<Finding> {
        let execution =
            self.run_sanitized(&found.case, found.part_in(&self.runner.grader.suite))?;
        recorded::sanitizer_report(self.runner, &execution, kind)
    }

    fn run_sanitized(&self, case: &PreparedCase, part: &Part) -> Option<Execution> {
        let mut job = self.runner.job(self.sanitized()?, case, slow_build_limits(part.limits));
        job.env.extend(sanitizer::options());
        self.runner.grader.sandbox.run(&job).ok()
    }

    fn valgrind_finding(&self, found: &Found) -> Option<Finding> {
        let sandbox = &self.runner.grader.sandbox;
        // A model that predicts the output leaves nothing to chance.
        if found.explanation.mistake.is_some() || sandbox.tools().find("valgrind").is_err() {
            return None;
        }
        let job = self.job(&self.rebuild(DEBUG_FLAGS)?, found);
        let at = grade::uninitialised_use(sandbox, job, self.program.sources())?;
        let at = sources::place(self.runner, &at.file, at.line)?;
        let message = "This line uses a value from memory that was never given one.";
        Some(Finding::at(FindingKind::Uninitialised, message, at))
    }

    fn sanitized(&self) -> Option<&Program> {
        self.sanitized.get_or_init(|| self.rebuild(SANITIZER_FLAGS)).as_ref()
    }

    fn traced(&self) -> Option<&Traced> {
        self.traced.get_or_init(|| Traced::for_coverage(self)).as_ref()
    }

    fn rebuild(&self, flags: &str) -> Option<Program> {
        let Runner { grader, spec, .. } = self.runner;
        build::rebuild(&grader.sandbox, self.program, &Tree::default(), flags, spec.limits).ok()
    }

    fn job(&self, program: &Program, found: &Found) -> Job {
        let limits = found.part_in(&self.runner.grader.suite).limits;
        self.runner.job(program, &found.case, slow_build_limits(limits))
    }
}

/// The limits for a build that checks itself as it runs, and so needs more of everything.
fn slow_build_limits(limits: Limits) -> Limits {
    let memory = limits.memory.max(Limits::CASE.memory);
    Limits { memory, ..limits.with_time(LONGEST_RUN) }
}

/// On a longer input, a right program may stay in one loop for a long time.
const LONGEST_HANGING_INPUT: usize = 4096;
/// The numbers of steps to watch for, in turn. A loop that prints or allocates passes a limit sooner.
const HANG_STEPS: [u32; 3] = [20_000_000, 500_000, 20_000];

/// Whether an endless loop can fail in this way.
fn may_be_a_loop(kind: FailureKind) -> bool {
    matches!(kind, FailureKind::TimeLimit | FailureKind::MemoryLimit | FailureKind::OutputLimit)
}

/// The loop that a program does not leave. It runs for many steps, and is watched for as many more.
fn hang(locator: &Locator, traced: &Traced, found: &Found) -> Option<Finding> {
    if found.case.run().stdin.len() > LONGEST_HANGING_INPUT {
        return None;
    }
    let skipped = usize::from(traced.is_interpreted());
    let (steps, reached) = HANG_STEPS[skipped..].iter().find_map(|&steps| {
        Some((steps, traced.trace_for(locator, &found.case, steps)?.reached_late?))
    })?;
    let at = locator.sources.place(stuck_loop(&locator.sources, &reached)?)?;
    let message = format!(
        "It is stuck in this loop, which it did not leave in {steps} steps. The cause may be \
         before the loop."
    );
    Some(Finding::at(FindingKind::Hang, message, at))
}

/// The innermost loop that the program was in, and did not start again.
fn stuck_loop(sources: &OwnSources, reached: &[SiteId]) -> Option<SiteId> {
    let mut stuck = Vec::new();
    for file in &sources.files {
        let inside: Vec<_> = file.sites().filter(|(id, _)| reached.contains(id)).collect();
        for (id, site) in file.sites().filter(|(_, site)| site.role == Role::Loop) {
            let is_running = inside.iter().any(|(_, other)| site.span.contains(&other.span.start));
            if is_running && !reached.contains(&id) {
                stuck.push((site.span.len(), id));
            }
        }
    }
    stuck.into_iter().min().map(|(_, id)| id)
}
