//! Finds the lines behind a failure.
//!
//! # Design
//!
//! Every finding was shown by a run, and docs/findings.md lists each sentence with its proof. For
//! each failing input these are tried, and their findings are given in this order:
//!
//! 1. `repair`: one small edit makes the program right.
//! 2. `printing`: the values are right, and a statement prints them in another form. For a call
//!    it is `returning` instead: the function ends without a `return`.
//! 3. `uninitialised`: a variable is read before it has a value, and that changes the output.
//! 4. The best of the weaker causes: an edit that mends a first fault, a `missing_case`, or a
//!    `condition` that goes the wrong way.
//! 5. A *symptom*: the exception's line, the sanitizer's line, or the loop of a `hang`.
//!
//! With no cause, the first failure gets a table of its `steps`. A build or a run that fails here
//! gives no finding, and is never an error.

mod condition;
mod hang;
mod missing_case;
mod output;
mod printing;
mod proof;
mod recorded;
mod repair;
mod returning;
mod steps;
mod uninitialised;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use engine::build::{self, DEBUG_FLAGS, Program, SANITIZER_FLAGS};
use engine::grade::{self, Runner};
use engine::judge::{PreparedCase, sanitizer};
use model::text::decode;
use model::{
    Execution, FailureKind, Feedback, Finding, FindingKind, LocatedFinding, Outcome, Part, Record,
    Repair, Rubric, Tree,
};
use sandbox::Job;

use crate::search::InputSearch;
use crate::traced::sources::{self, OwnSources};
use crate::traced::{Trace, Traced, slow_build_limits};
use crate::{Found, Hunt, OwnPrograms};
pub use recorded::{build_error, has_findings};

/// How many inputs are traced around a failing one, by what a start of the program costs: those
/// that the hunt ran, and new ones.
const NEARBY_INPUTS: [(u32, [usize; 2]); 3] = [(1, [24, 40]), (10, [16, 20]), (u32::MAX, [8, 4])];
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
    if context.effort == Effort::Inputs {
        let mut later = 0..;
        failures.retain(|found| later.next() == Some(0) || found.is_worth_adding());
    } else {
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
    // For each failure, whether the first one's edit cures it. Empty if there is no edit.
    let mut cured = Vec::new();
    let all = std::mem::take(failures);
    for (place, found) in all.iter().enumerate() {
        if place > 0 && (cured.get(place) == Some(&true) || !found.is_worth_adding()) {
            continue;
        }
        let part = found.part_in(&context.runner.grader.suite);
        if !locators.iter().any(|locator| locator.runner.is_for(part)) {
            locators.extend(Locator::new(context, context.runner.for_part(part)));
        }
        let locator = locators.iter().find(|it| it.runner.is_for(part));
        let lines = locator.map(|it| it.lines(found, &all[place + 1..], place)).unwrap_or_default();
        let is_different = place == 0
            || cured.get(place) == Some(&false)
            || (lines.is_partial && found.outcome.message() != all[0].outcome.message())
            || lines.findings.iter().any(|finding| !has_line(feedback, finding))
            || found.differs_by_itself(failures);
        if !is_different {
            continue;
        }
        let mut found = found.clone();
        if place == 0 {
            cured.extend(lines.cures.iter().flat_map(|later| [&[true], &later[..]].concat()));
            found.explanation.steps = locator.and_then(|it| it.steps(&found, &lines));
            feedback.repair = lines.repair;
        }
        for finding in lines.findings {
            add(feedback, context.runner, finding, Some(failures.len()));
        }
        failures.push(found);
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
    /// If an edit was found: for each later failure, whether it cures that too.
    cures: Option<Vec<bool>>,
    /// Whether the printing is wrong, but is not all that is wrong.
    is_partial: bool,
}

/// One program, and its other builds. Each is made when it is first needed.
struct Locator<'a> {
    context: Context<'a>,
    runner: &'a Runner<'a>,
    program: &'a Program,
    sources: Arc<OwnSources>,
    traced: OnceLock<Option<Traced<'a>>>,
    sanitized: OnceLock<Option<Program>>,
}

impl<'a> Locator<'a> {
    /// `None` if there is no program, or no source.
    fn new(context: Context<'a>, runner: &'a Runner<'a>) -> Option<Locator<'a>> {
        let program = runner.program().ok()?;
        let sources = Arc::new(OwnSources::of(runner, program)?);
        let (traced, sanitized) = Default::default();
        Some(Locator { context, runner, program, sources, traced, sanitized })
    }

    /// `number` is the failure's place. Edits are tried only for the first.
    fn lines(&self, found: &Found, later: &[Found], number: usize) -> Lines {
        let mut lines = Lines::default();
        if self.context.effort == Effort::Full
            && let Some(traced) = self.traced()
        {
            self.find_causes(traced, found, later, number, &mut lines);
        }
        let has_crashed = found.outcome.failure_kind() == Some(FailureKind::Crashed);
        let is_settled = lines.findings.iter().any(|it| it.kind != FindingKind::Condition);
        if has_crashed || (!is_settled && self.context.effort == Effort::Full) {
            let symptom = self.symptom(found);
            // After undefined behaviour, a condition can go any way.
            if symptom.is_some() && self.program.native_code().is_some() {
                lines.findings.retain(|finding| finding.kind != FindingKind::Condition);
            }
            lines.findings.extend(symptom);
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
        let traces = self.trace_around(traced, found, number);
        let Some(first) = traces.first() else { return };
        let printing = printing::find(traced, found, &traces);
        let unset = uninitialised::find(traced, first);
        let same_part = later.iter().filter(|it| it.part == found.part);
        let later_names = same_part.flat_map(|it| it.explanation.mistakes());
        let names = found.explanation.mistakes().chain(later_names).count();
        let mut weaker = None;
        if number == 0 && names < 2 && !printing.is_certain {
            match repair::find(self, traced, found, &traces, &unset, later) {
                Some(mended) if mended.repair.is_some() => {
                    // On the same line, the sentence about printing says more.
                    let is_said =
                        printing.explains_all && printing.findings[0].at == mended.finding.at;
                    lines.findings.push(if is_said {
                        printing.findings[0].clone()
                    } else {
                        mended.finding
                    });
                    (lines.repair, lines.cures) = (mended.repair, Some(mended.cures));
                }
                // A name says more than a part of a repair does.
                Some(mended) if names == 0 => weaker = Some((mended.finding, Some(mended.cures))),
                _ => {}
            }
        }
        if lines.repair.is_none() {
            lines.is_partial = !printing.findings.is_empty() && !printing.explains_all;
            lines.findings.extend(printing.findings);
        }
        let mut sure = Vec::from_iter(unset.into_iter().map(|variable| variable.finding));
        let has_place =
            matches!(&found.outcome, Outcome::Failed(it) if it.findings[0].at.is_some());
        let returns = |text: &str| text.matches("return").count();
        let adds_return =
            lines.repair.as_ref().is_some_and(|it| returns(&it.after) > returns(&it.before));
        if found.case.is_call() && lines.findings.is_empty() && !has_place {
            sure.extend(returning::find(self, found, first));
        } else if found.case.is_call() && adds_return {
            // It says what is missing, and the edit says where.
            lines.findings.splice(0..0, returning::find(self, found, first));
        }
        if number == 0 && names == 0 && lines.findings.is_empty() {
            let without_edit = || {
                missing_case::find(traced, &traces)
                    .or_else(|| condition::find(traced, &traces))
                    .or_else(|| printing::too_often(traced, &traces))
            };
            let (finding, cures) = weaker.or_else(|| Some((without_edit()?, None))).unzip();
            lines.cures = cures.flatten();
            // A variable that only some runs leave unset shows that a case is missing somewhere else.
            let is_always_wrong = !traces.iter().any(Trace::has_passed);
            sure.splice(if is_always_wrong { sure.len()..sure.len() } else { 0..0 }, finding);
        }
        lines.findings.extend(sure);
        if found.outcome.failure_kind().is_some_and(may_be_a_loop)
            && let Some((stuck, finding)) = hang::find(traced, found)
        {
            if number == 0 && lines.findings.is_empty() {
                lines.findings.extend(hang::unchanging_condition(traced, found, stuck));
            }
            lines.findings.push(finding);
        }
    }

    /// Traces the failing input, and then others of all kinds. Empty if the first cannot be traced.
    fn trace_around(&self, traced: &Traced, found: &Found, number: usize) -> Vec<Trace> {
        let Context { runner, own, hunt, .. } = self.context;
        let mut sizes =
            NEARBY_INPUTS.iter().filter(|(most, _)| self.program.launch_cost() <= *most);
        let [old, new] = sizes.next().map(|it| it.1).unwrap_or_default();
        let mut cases = vec![found.case.clone()];
        let mut seen = HashSet::from([found.case.run().clone()]);
        let nearby = found.nearby.iter().filter(|case| seen.insert(case.run().clone()));
        cases.extend(nearby.take(old).cloned());
        if number == 0 {
            let part = found.part_in(&runner.grader.suite);
            let search = InputSearch::new(runner, own, part, hunt);
            let variety = search.map(|mut search| search.variety(new)).unwrap_or_default();
            cases.extend(variety.into_iter().filter(|case| seen.insert(case.run().clone())));
        }
        // Edits are scored on the first few that fail, so those must be of all kinds.
        cases[1..].sort_by_cached_key(|case| model::fingerprint(case.run()));
        let traces = traced.trace_each(&cases);
        let has_first = traces.first().is_some_and(|it| it.case.run() == found.case.run());
        if has_first { traces } else { Vec::new() }
    }

    /// The table of a run for which `lines` has no cause.
    fn steps(&self, found: &Found, lines: &Lines) -> Option<model::StepTable> {
        let has_cause = lines.findings.iter().any(|finding| !finding.kind.is_symptom());
        let explanation = &found.explanation;
        let is_wanted = !has_cause && explanation.mistake.is_none() && !explanation.needs_size;
        if !is_wanted || self.context.effort != Effort::Full {
            return None;
        }
        steps::table(self.traced()?, found)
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
        run_sanitized(self.runner, self.sanitized()?, case, part)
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
        let message = format!(
            "This line uses a value from memory that was never given one. {CAUSE_MAY_BE_EARLIER}"
        );
        Some(Finding::at(FindingKind::Uninitialised, message, at))
    }

    fn sanitized(&self) -> Option<&Program> {
        self.sanitized.get_or_init(|| self.rebuild(SANITIZER_FLAGS)).as_ref()
    }

    fn traced(&self) -> Option<&Traced<'a>> {
        self.traced.get_or_init(|| Traced::for_coverage(self.runner, self.sources.clone())).as_ref()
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

/// Whether an endless loop can fail in this way.
fn may_be_a_loop(kind: FailureKind) -> bool {
    matches!(kind, FailureKind::TimeLimit | FailureKind::MemoryLimit | FailureKind::OutputLimit)
}

/// A case's answer. That of a call also has the call, which is left out.
fn answer_of(case: &PreparedCase) -> String {
    let golden = decode(&case.golden);
    Vec::from_iter(golden.lines().filter(|line| !case.is_call() || !line.starts_with(">>>")))
        .join("\n")
}

fn run_sanitized(
    runner: &Runner,
    program: &Program,
    case: &PreparedCase,
    part: &Part,
) -> Option<Execution> {
    let mut job = runner.job(program, case, slow_build_limits(part.limits));
    job.env.extend(sanitizer::options());
    runner.grader.sandbox.run(&job).ok()
}
