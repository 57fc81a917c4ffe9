//! Finds a smallest input that a submission gets wrong, and names the mistake where it can.

mod diagnose;
mod probe;
mod search;

use crate::build::CannotRun;
use crate::grade::Runner;
use crate::judge::PreparedCase;
use crate::model::{Channel, Explanation, FailureKind, INPUT_FILE, Part, Record, Suite};
use crate::problem::Scope;
use crate::text::{decode, excerpt};
use probe::{Prober, Sample};

/// How many runs of a small native program each stage of a hunt may take.
pub const BUDGET: u32 = 1500;

/// An input above this size is too large to read, so its size is part of the failure.
const LARGE: usize = 100;
/// The most cells that a picture shows each way.
const WINDOW: u16 = 12;
/// How many lines of an output are kept.
const OUTPUT_LINES: usize = 20;

/// The settings of a hunt. The same settings give the same result on any machine.
#[derive(Clone, Copy)]
pub struct Hunt {
    pub seed: u64,
    pub budget: u32,
    pub scope: Scope,
}

impl Default for Hunt {
    fn default() -> Self {
        Hunt { seed: 0, budget: BUDGET, scope: Scope::Scored }
    }
}

impl Hunt {
    /// Tries each way in which the suite calls the program.
    pub fn in_every_part(self, runner: &Runner) -> Result<Option<Explanation>, CannotRun> {
        self.in_parts(runner, runner.grader.suite.parts.iter().collect())
    }

    /// Tries only the parts where `record` shows a failure that a hunt can find.
    pub fn in_failed_parts(
        self,
        runner: &Runner,
        record: &Record,
    ) -> Result<Option<Explanation>, CannotRun> {
        self.in_parts(runner, parts_to_explain(&runner.grader.suite, record))
    }

    fn in_parts(
        self,
        runner: &Runner,
        mut parts: Vec<&Part>,
    ) -> Result<Option<Explanation>, CannotRun> {
        parts.retain(|part| self.covers(part) && is_plain_run(part) && runner.applies(part));
        parts.sort_by_key(|part| (part.advisory, part.bonus));
        let mut tried = Vec::new();
        for part in parts {
            let args = &part.cases()[0].run.args;
            let has_only_those = part.cases().iter().all(|case| case.run.args == *args);
            if tried.contains(&(&part.program, args)) && has_only_those {
                continue;
            }
            tried.push((&part.program, args));
            let runner = runner.for_part(part);
            let mut prober = Prober::new(runner, part, self)?;
            if let Some(found) = search::smallest(&mut prober)? {
                let mistake = diagnose::name_mistake(&mut prober, &found)?;
                return Ok(Some(Explanation { mistake, ..describe(runner, &found)? }));
            }
        }
        Ok(None)
    }

    /// Whether a part's inputs are in this hunt's scope.
    fn covers(&self, part: &Part) -> bool {
        !part.advisory || self.scope == Scope::Advisory
    }
}

/// Whether a hunt could say anything about the points that `record` lost.
pub fn is_worthwhile(suite: &Suite, record: &Record) -> bool {
    !parts_to_explain(suite, record).is_empty()
}

/// The explanation leads the report, so it is about a bonus only when nothing else was lost.
fn parts_to_explain<'a>(suite: &'a Suite, record: &Record) -> Vec<&'a Part> {
    let mut required = suite.parts.iter().filter(|part| !part.bonus && !part.advisory);
    let has_lost_points = required.any(|part| {
        record.cases.iter().any(|case| case.part == part.name && case.outcome.is_failure())
    });
    // Without a built-in judge, the only inputs to try are the cases, and a hidden one is secret.
    let parts = suite.parts.iter().filter(|part| !(part.hidden && suite.assignment().is_none()));
    let parts = parts.filter(|part| !(part.bonus && has_lost_points));
    parts.filter(|part| has_findable_failure(part, record)).collect()
}

/// Whether the part has cases that the program runs by itself. A transcript explains the others.
fn is_plain_run(part: &Part) -> bool {
    !part.cases().is_empty() && part.interactor.is_none()
}

/// Whether a scored part has a failure that one plain run of the program shows.
fn has_findable_failure(part: &Part, record: &Record) -> bool {
    if part.advisory || !is_plain_run(part) {
        return false;
    }
    let cases = record.cases.iter().filter(|case| case.part == part.name);
    cases
        .filter_map(|case| case.outcome.failure_kind())
        .any(|kind| kind != FailureKind::BuildFailed && kind != FailureKind::MemoryError)
}

fn describe(runner: &Runner, found: &Sample) -> Result<Explanation, CannotRun> {
    let problem = &runner.grader.problem;
    let input = &found.case.input;
    let args = &input.run().args;
    let output = problem.readable(input, &found.output).unwrap_or_default();
    let mut explanation = Explanation {
        about: "input".to_owned(),
        input: decode(&input.run().stdin),
        args: args.clone(),
        command: command(runner, &found.case),
        verdict: found.outcome.verdict(),
        message: found.outcome.message(),
        output: excerpt(&output, OUTPUT_LINES),
        expected: excerpt(&decode(&found.case.golden), OUTPUT_LINES),
        needs_size: found.size > LARGE,
        mistake: None,
        picture: None,
    };
    if let Some(renderer) = &problem.renderer {
        explanation.about = renderer.describe(input)?;
        if let Some(comparison) = renderer.compare(input, &found.output)? {
            explanation.output = excerpt(&comparison.found, OUTPUT_LINES);
            explanation.expected = excerpt(&comparison.expected, OUTPUT_LINES);
        }
        explanation.picture = Some(renderer.picture(input, Some(&found.output), WINDOW)?);
    }
    Ok(explanation)
}

/// The command with which the student can run their program on an input. It reads that on stdin.
fn command(runner: &Runner, case: &PreparedCase) -> String {
    let run = case.run();
    let grader_run = ["grader", "run", &runner.grader.suite_argument, "."];
    let start = runner.shell_command().filter(|_| run.files.is_empty());
    let Some(start) = start else {
        let named = name_if_whole(runner, case);
        let mut words = grader_run.to_vec();
        if let Some(name) = &named {
            words.extend(["--case", name]);
        } else if !run.args.is_empty() {
            words.push("--");
            words.extend(run.args.iter().map(String::as_str));
        }
        return shlex::try_join(words).unwrap_or_default();
    };
    let args = run.filled_args();
    let args = shlex::try_join(runner.spec.passed(&args).iter().map(String::as_str));
    let mut command = format!("{start} {}", args.unwrap_or_default()).trim_end().to_owned();
    let Channel::File(output) = run.answer_channel() else {
        return if run.has_input_file() {
            format!("(cat > {INPUT_FILE} && {command})")
        } else {
            command
        };
    };
    if run.has_input_file() {
        command = format!("cat > {INPUT_FILE} && {command}");
    }
    format!("({command} && cat {output})")
}

/// The full name of the suite's own case, if an input and arguments alone would not repeat it.
fn name_if_whole(runner: &Runner, case: &PreparedCase) -> Option<String> {
    let mut cases =
        runner.grader.suite.cases().filter(|(part, _)| !part.hidden && runner.is_for(part));
    let (part, own) = cases.find(|(_, own)| crate::judge::as_given(&own.run) == *case.run())?;
    if own.is_plain() && part.program.is_none() {
        return None;
    }
    Some(format!("{}/{}", part.name, own.name))
}
