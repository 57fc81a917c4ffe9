//! Checks a student's own generator of inputs, by each way of calling it until one works.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;

use super::{Grader, Runner, Task};
use crate::build::{self, Artifact, Candidate, CannotRun, Flavour, Program, sources};
use crate::judge::failure;
use crate::problem::Course;
use model::text::{list, one_line};
use model::{
    CheckResult, Ending, FailureKind, GeneratorTest, GradingNotice, Invocation, Language, Limits,
    Outcome, Pending, ProgramRun, SkipReason, Tree,
};

/// The name that stands for `FILE` in a convention.
const FILE: &str = "generated-map.txt";

/// What a generator wrote, each with where it wrote it.
type Written = Vec<(&'static str, Bytes)>;

/// No handout says how a student's generator takes N or where it writes, so these are all tried.
const GENERATOR_CONVENTIONS: [CallConvention; 12] = [
    CallConvention { args: "N", stdin: "" },
    CallConvention { args: "", stdin: "N" },
    CallConvention { args: "N FILE", stdin: "" },
    CallConvention { args: "-n N", stdin: "" },
    CallConvention { args: "N N", stdin: "" },
    CallConvention { args: "", stdin: "N N" },
    CallConvention { args: "", stdin: "N FILE" },
    CallConvention { args: "FILE N", stdin: "" },
    CallConvention { args: "N N FILE", stdin: "" },
    CallConvention { args: "--size N", stdin: "" },
    CallConvention { args: "-n N -o FILE", stdin: "" },
    CallConvention { args: "-N N", stdin: "" },
];

/// One way to call a student's generator. `N` stands for the size, and `FILE` for a file to write.
#[derive(Clone, Copy)]
struct CallConvention {
    args: &'static str,
    /// The words on stdin, one on each line.
    stdin: &'static str,
}

/// Asks the student's generator for one size of input, and judges what it writes.
pub fn check(
    runner: &Runner,
    task: &Task,
    test: &GeneratorTest,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let Some(files) = runner.sources()? else {
        return Ok(CheckResult::without_run(Outcome::Skipped(SkipReason::NeedsSources)));
    };
    let judge = runner.grader.problem.course;
    let judge = judge.ok_or_else(|| Pending::fault("this judge cannot check a generator"))?;
    let name = &test.program;
    // Called in the wrong way, a generator may loop on an N that it never read.
    let limits = limits.with_time(limits.time / 5);
    let request = Request { runner, task, judge, name, size: test.sizes[task.index], limits };
    let built = &runner.main_build().folder;
    if let Some(path) = build::find_runnable(built, name) {
        let mut program = Program::of_file(built, path);
        if let Ok(main) = runner.program()
            && built != files
            && main.files == *built
        {
            program = program.built_with(main);
        }
        return Ok(request.check(&program)?.ok_or_else(|| no_input(name))?);
    }
    let first_request = Request { size: test.sizes[0], ..request };
    let artifact = runner.part_build(task, || build_generator(&first_request, files));
    // A spare program under an unlike name is the generator only if it behaves like one.
    let named = artifact.entry_point.as_ref().filter(|path| build::resembles(path, name));
    let result = match (&artifact.program, named) {
        (Ok(program), _) => request.check(program)?,
        (Err(CannotRun::Pending(pending)), _) => return Err(pending.clone().into()),
        (Err(CannotRun::BuildFailed(failure)), Some(path)) => {
            let message = one_line(&format!("{path} does not build: {}", failure.message()));
            return Err(Pending::manual(message).into());
        }
        (Err(CannotRun::BuildFailed(_)), None) => None,
    };
    match (result, named) {
        (Some(result), _) => Ok(result),
        (None, Some(_)) => Err(no_input(name).into()),
        (None, None) => Ok(missing_result(test, artifact)),
    }
}

fn no_input(name: &str) -> Pending {
    Pending::manual(format!("no known way of calling {name} got a map from it"))
}

/// Builds the submission's other programs, and takes the one that answers `request` best.
fn build_generator(request: &Request, files: &Tree) -> Artifact {
    let Grader { suite, builder, .. } = request.runner.grader;
    let main_build = request.runner.main_build();
    let first_main =
        main_build.entry_point.as_deref().or_else(|| sources::likely_main(files, &suite.build));
    // With no other program, a file that is named like the generator was taken for the main one.
    let first_main = first_main.filter(|path| !build::resembles(path, request.name));
    let plan = build::plan_second_program(files, request.name, first_main, &suite.build);
    builder.build(&plan, Flavour::Graded, &|programs| request.choose(programs))
}

/// A spare program may have been meant as the generator, so the staff hear of it.
fn missing_result(test: &GeneratorTest, artifact: &Artifact) -> CheckResult {
    let mut result = CheckResult::without_run(if test.optional {
        Outcome::Skipped(SkipReason::NotStarted(test.program.clone()))
    } else {
        Outcome::failed(FailureKind::BuildFailed, format!("no {} was handed in", test.program))
    });
    if let Some(path) = artifact.entry_point.clone() {
        let program = test.program.clone();
        result.notices.push(GradingNotice::NotAGenerator { path, program }.into());
    }
    result
}

/// A request for one input from a student's generator.
#[derive(Clone, Copy)]
struct Request<'a> {
    runner: &'a Runner<'a>,
    task: &'a Task,
    judge: &'static dyn Course,
    name: &'a str,
    size: u32,
    limits: Limits,
}

impl Request<'_> {
    /// [`Request::send_to`], but a generator that ignores the size gets one verdict at every size.
    fn check(&self, program: &Program) -> Result<Option<CheckResult>, Pending> {
        let survey = self.runner.generator_survey.get_or_init(|| Survey::of(self, program));
        let Survey { fixed_sizes, hanging } = survey.clone()?;
        if fixed_sizes.is_empty() {
            return self.send_to(program, &hanging);
        }
        // The handout does not say how N is given, so it may be a constant in the source.
        let (name, sizes) = (self.name, list(fixed_sizes, 3));
        Err(Pending::manual(format!("{name} writes {sizes}, whatever N it is given")))
    }

    /// Each convention with its place. The one that last worked comes first.
    fn conventions(&self) -> Vec<(usize, CallConvention)> {
        let known = self.runner.generator_convention.load(Relaxed);
        let mut all: Vec<_> = GENERATOR_CONVENTIONS.into_iter().enumerate().collect();
        all.sort_by_key(|&(index, _)| index != known);
        all
    }

    /// The place of the first program that passes. Or else the one with the generator's name, the
    /// first that writes an input, or the first that builds.
    fn choose(&self, candidates: &[Candidate]) -> Result<usize, Pending> {
        let mut fallback = build::is_named(&candidates[0].file, self.name).then_some(0);
        let mut untried = None;
        for (place, candidate) in candidates.iter().enumerate() {
            match candidate.program() {
                Ok(program) => match self.send_to(program, &[])? {
                    Some(result) if result.outcome.is_passed() => return Ok(place),
                    Some(_) => fallback = fallback.or(Some(place)),
                    None => {}
                },
                Err(CannotRun::Pending(_)) => untried = untried.or(Some(place)),
                Err(CannotRun::BuildFailed(_)) => {}
            }
        }
        let first_built = || candidates.iter().position(|it| it.program().is_ok());
        Ok(fallback.or(untried).or_else(first_built).unwrap_or(0))
    }

    /// The first result that is no failure, or else the first failure. `None` if no way of calling it gives an input.
    /// `skipped` are the places of the conventions not to try.
    fn send_to(
        &self,
        program: &Program,
        skipped: &[usize],
    ) -> Result<Option<CheckResult>, Pending> {
        let program = self.without_submitted_inputs(program)?;
        let mut first_failure = None;
        for (index, call) in self.conventions() {
            if skipped.contains(&index) {
                continue;
            }
            let Some(result) = self.call(&program, call)? else { continue };
            if !result.outcome.is_failure() {
                self.runner.generator_convention.store(index, Relaxed);
                return Ok(Some(result));
            }
            first_failure.get_or_insert(result);
        }
        Ok(first_failure)
    }

    /// An input that is written again with the same bytes would otherwise not be seen as new.
    fn without_submitted_inputs(&self, program: &Program) -> Result<Program, Pending> {
        let mut cleaned = program.clone();
        for (path, bytes) in program.files.files() {
            let is_running = program.argv.contains(&format!("./{path}"));
            if is_running || Language::of(path).is_some() || bytes.contains(&0) {
                continue;
            }
            let outcome = self.judge.judge_generated(bytes, self.size);
            if outcome.is_some_and(|outcome| outcome.is_passed()) {
                cleaned.files.remove(path);
            }
        }
        Ok(cleaned)
    }

    /// `None` if the generator wrote nothing that looks like an input.
    fn call(
        &self,
        program: &Program,
        call: CallConvention,
    ) -> Result<Option<CheckResult>, Pending> {
        let (run, written) = self.run(program, call)?;
        let mut judged = Vec::new();
        for (place, bytes) in written {
            if let Some(outcome) = self.judge.judge_generated(&bytes, self.size) {
                judged.push((place, outcome));
            }
        }
        let best = judged
            .into_iter()
            .min_by_key(|(_, outcome)| (outcome.is_failure(), !outcome.is_passed()));
        let Some((place, outcome)) = best else { return Ok(None) };
        let outcome = failure(&run.execution, &self.limits).map_or(outcome, Outcome::Failed);
        let invocation = self.invocation(call);
        let call = self.describe(call, place);
        let mut result = CheckResult::after(run, outcome.noting(&call));
        if result.outcome.is_passed() {
            let program = self.name.to_owned();
            result.notices.push(GradingNotice::GeneratorCall { program, call }.into());
        } else if result.outcome.is_failure() {
            let own = self.runner.own_plain_command(program, &invocation);
            result.command = self.runner.check_command(self.task, own, &invocation.stdin);
            if place != "stdout" && result.command.ends_with('\n') {
                result.command += &format!("head -n 40 {}\n", model::shell::words([place]));
            }
        }
        Ok(Some(result))
    }

    fn run(
        &self,
        program: &Program,
        call: CallConvention,
    ) -> Result<(ProgramRun, Written), Pending> {
        let job = program.job(&self.invocation(call), self.limits);
        let (execution, after) = self.runner.grader.sandbox.run_and_keep(&job)?;
        let mut written = vec![("stdout", execution.stdout.clone())];
        for (path, bytes) in after.files() {
            if job.files.get(path) != Some(bytes) {
                written.push(("a file", bytes.clone()));
            }
        }
        Ok((job.into_run(execution), written))
    }

    fn invocation(&self, call: CallConvention) -> Invocation {
        let stdin: String = self.fill(call.stdin).iter().map(|word| format!("{word}\n")).collect();
        Invocation::new(&self.fill(call.args), stdin)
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

/// Two sizes that show whether a generator listens to the size at all.
const PROBE_SIZES: [u32; 2] = [7, 11];

/// What two tiny sizes showed about how a student's generator can be called.
#[derive(Clone, Default)]
pub struct Survey {
    /// The sizes that it writes, if no way of giving it a size changes them. Otherwise empty.
    fixed_sizes: BTreeSet<String>,
    /// The places of the conventions under which it is stopped before it writes any input.
    hanging: Vec<usize>,
}

impl Survey {
    fn of(request: &Request, program: &Program) -> Result<Survey, Pending> {
        let program = request.without_submitted_inputs(program)?;
        let [one, other] = PROBE_SIZES.map(|size| Request { size, ..*request });
        let mut survey = Survey::default();
        for (place, call) in request.conventions() {
            let Some(sizes) = sizes_written(&one, &program, call)? else {
                survey.hanging.push(place);
                continue;
            };
            let is_known = !sizes.is_empty() && sizes == survey.fixed_sizes;
            if !is_known && sizes != sizes_written(&other, &program, call)?.unwrap_or_default() {
                survey.fixed_sizes.clear();
                break;
            }
            survey.fixed_sizes.extend(sizes);
        }
        Ok(survey)
    }
}

/// `None` if it passed a limit, and wrote nothing that looks like an input.
fn sizes_written(
    request: &Request,
    program: &Program,
    call: CallConvention,
) -> Result<Option<BTreeSet<String>>, Pending> {
    let (run, written) = request.run(program, call)?;
    let mut hangs = matches!(run.execution.ending, Ending::Exceeded(_));
    let mut sizes = BTreeSet::new();
    for (_, bytes) in written {
        sizes.extend(request.judge.generated_size(&bytes));
        hangs = hangs && request.judge.judge_generated(&bytes, request.size).is_none();
    }
    Ok(if hangs { None } else { Some(sizes) })
}
