//! Checks a student's own generator of inputs, by each way of calling it until one works.

use std::sync::atomic::Ordering::Relaxed;

use super::{CheckResult, Runner, Task};
use crate::build::{self, Artifact, CannotRun, Flavour, Program, sources};
use crate::judge::failure;
use crate::model::{
    FailureKind, GeneratorTest, GradingNotice, Invocation, Language, Limits, Outcome, Pending,
    SkipReason,
};
use crate::problem::{CallConvention, StudentGeneratorJudge};
use crate::text::one_line;

/// The name that stands for `FILE` in a convention.
const FILE: &str = "generated-map.txt";

/// Asks the student's generator for one size of input, and judges what it writes.
pub fn check(
    runner: &Runner,
    task: &Task,
    test: &GeneratorTest,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let name = &test.program;
    let Some(files) = runner.sources()? else {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    };
    let judge = runner.grader.problem.student_generator.as_deref();
    let judge = judge.ok_or_else(|| Pending::fault("this judge cannot check a generator"))?;
    let built = &runner.main_build().folder;
    let spec = &runner.grader.suite.build;
    let program = if let Some(path) = build::find_runnable(built, name) {
        Program::of_file(built, path)
    } else if let Some(main) = sources::second_main(files, name, &spec.program) {
        let plan = build::plan_file(files, main, spec);
        runner.part_program(task, || compile(runner, &plan, main))?.clone()
    } else {
        return Ok(CheckResult::without_run(missing(test)));
    };
    let mut generator = Generator { runner, judge, program, name, size: test.sizes[task.index] };
    generator.remove_submitted_inputs()?;
    // Called in the wrong way, a generator may loop on an N that it never read.
    Ok(generator.try_conventions(limits.with_time(limits.time / 5))?)
}

/// A file that does not compile may not be the generator at all, so a person decides.
fn compile(runner: &Runner, plan: &build::BuildPlan, main: &str) -> Artifact {
    let mut artifact = runner.grader.builder.build(plan, Flavour::Graded);
    if let Err(CannotRun::BuildFailed(failure)) = &artifact.program {
        let message = one_line(&format!("{main} does not build: {}", failure.message()));
        artifact.program = Err(Pending::manual(message).into());
    }
    artifact
}

fn missing(test: &GeneratorTest) -> Outcome {
    if test.optional {
        return Outcome::Skipped(SkipReason::NotStarted(test.program.clone()));
    }
    Outcome::failed(FailureKind::BuildFailed, format!("no {} was handed in", test.program))
}

/// A student's generator, and the size to ask it for.
struct Generator<'a> {
    runner: &'a Runner<'a>,
    judge: &'a dyn StudentGeneratorJudge,
    program: Program,
    name: &'a str,
    size: u32,
}

impl Generator<'_> {
    /// An input that is written again with the same bytes would otherwise not be seen as new.
    fn remove_submitted_inputs(&mut self) -> Result<(), Pending> {
        for (path, bytes) in self.program.files.clone().files() {
            let is_running = self.program.argv.contains(&format!("./{path}"));
            if is_running || Language::of(path).is_some() || bytes.contains(&0) {
                continue;
            }
            if self.judge.judge(bytes, self.size)?.is_some_and(|outcome| outcome.is_passed()) {
                self.program.files.remove(path);
            }
        }
        Ok(())
    }

    /// The first pass, or else the first failure. The convention that last worked is tried first.
    fn try_conventions(&self, limits: Limits) -> Result<CheckResult, Pending> {
        let conventions = self.judge.conventions();
        let known = self.runner.generator_convention.load(Relaxed);
        let others = (0..conventions.len()).filter(|&index| index != known);
        let mut first_failure = None;
        for index in std::iter::once(known).chain(others) {
            let Some(result) = self.call(conventions[index], limits)? else { continue };
            if result.outcome.is_passed() {
                self.runner.generator_convention.store(index, Relaxed);
                return Ok(result);
            }
            first_failure.get_or_insert(result);
        }
        first_failure.ok_or_else(|| {
            Pending::manual(format!("no known way of calling {} got a map from it", self.name))
        })
    }

    /// `None` if the generator wrote nothing that looks like an input.
    fn call(&self, call: CallConvention, limits: Limits) -> Result<Option<CheckResult>, Pending> {
        let stdin: String = self.fill(call.stdin).iter().map(|word| format!("{word}\n")).collect();
        let job = self.program.job(&Invocation::new(&self.fill(call.args), stdin), limits);
        let (execution, after) = self.runner.grader.sandbox.run_and_keep(&job)?;
        let mut written = vec![("stdout", &execution.stdout)];
        for (path, bytes) in after.files() {
            if job.files.get(path) != Some(bytes) {
                written.push(("a file", bytes));
            }
        }
        let mut judged = Vec::new();
        for (place, bytes) in written {
            if let Some(outcome) = self.judge.judge(bytes, self.size)? {
                judged.push((place, outcome));
            }
        }
        let best = judged.into_iter().min_by_key(|(_, outcome)| !outcome.is_passed());
        let Some((place, outcome)) = best else { return Ok(None) };
        let outcome = failure(&execution, &limits).map_or(outcome, Outcome::Failed);
        let call = self.describe(call, place);
        let mut result = CheckResult::after(job, execution, outcome.noting(&call));
        if result.outcome.is_passed() {
            let program = self.name.to_owned();
            result.notices.push(GradingNotice::GeneratorCall { program, call }.into());
        }
        Ok(Some(result))
    }

    /// A convention's words, with the size and the file's name filled in.
    fn fill(&self, words: &str) -> Vec<String> {
        let filled = words.split_whitespace().map(|word| match word {
            "N" => self.size.to_string(),
            "FILE" => FILE.to_owned(),
            flag => flag.to_owned(),
        });
        filled.collect()
    }

    fn describe(&self, call: CallConvention, place: &str) -> String {
        let command = format!("{} {}", self.name, call.args);
        let mut text = format!("called as `{}`", command.trim_end());
        if !call.stdin.is_empty() {
            text += &format!(" with {} on stdin", call.stdin);
        }
        format!("{text}, it writes to {place}")
    }
}
