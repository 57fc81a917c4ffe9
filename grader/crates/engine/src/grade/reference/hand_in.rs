//! The reference as a submission.
//!
//! A folder is handed in as it is. One file, such as `solution.py`, seldom has the name that
//! students must give theirs. So it is tried under each name that the part could look for.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;

use crate::build::{CannotRun, is_named};
use crate::calls;
use crate::grade::runner::Builds;
use crate::grade::{Grader, Runner, Task, command};
use crate::harness::Report;
use crate::intake;
use crate::judge::{PreparedCase, as_given, failure, rust_panic, uncaught_exception};
use crate::problem::Input;
use model::text::decode;
use model::{
    BuildSpec, Case, Channel, Check, CheckFacts, Ending, Execution, Expect, Failure, Invocation,
    Language, Outcome, Part, Reference, Submission, SuiteProgram, Tree, Work, extension, file_name,
    is_makefile, is_runnable, stem,
};
use source::imports::imported_files;

const ID: &str = "reference";
/// At most this many names are tried, each on this many cases or checks.
const MOST_NAMES: usize = 16;
const MOST_TRIALS: usize = 6;

/// The reference as one submission, with what has been built of it.
pub struct HandIn {
    submission: Submission,
    spec: BuildSpec,
    builds: Arc<Builds>,
    /// Whether it is built by itself, because it works in no way that a submission is built.
    pub is_last_resort: bool,
}

/// Whether two parts run the same build of the reference.
pub fn is_shared(one: &Part, other: &Part) -> bool {
    is_plain(one) && is_plain(other) && one.program == other.program
}

fn is_plain(part: &Part) -> bool {
    part.check.facts().runs_cases && part.interactor.is_none()
}

impl HandIn {
    /// The reference for `part`. `None` if it is one file, and is not the work that the part tests.
    pub fn choose(grader: &Grader, part: &Part) -> Option<HandIn> {
        let name = part.program.as_ref().unwrap_or(&grader.suite.build.program);
        let spec = grader.programs.iter().find(|spec| spec.program == *name)?;
        let file = match grader.suite.reference.as_ref()? {
            Reference::Folder(files) => {
                return Some(HandIn::of(grader, files.clone(), spec.clone()));
            }
            Reference::File(file) if part.calls_functions() => {
                return Some(HandIn::of(grader, file.files.clone(), spec.clone()));
            }
            Reference::File(_) if part.program.is_some() => return None,
            Reference::File(file) => file,
        };
        if !part.check.facts().runs_cases {
            return HandIn::for_tests(grader, part, file, spec);
        }
        let bytes = file.files.get(&file.main)?;
        if is_runnable(bytes) && !spec.is_source(&file.main) {
            let work = Work::Program(bytes.clone());
            let submission = Submission { id: ID.to_owned(), work, notices: Vec::new() };
            return Some(HandIn { submission, ..HandIn::alone(grader, file, spec) });
        }
        let is_for_harness = spec.harness.as_ref().is_some_and(|harness| harness.file == file.main);
        if !is_for_harness && !is_accepted(&file.main, spec) {
            return Some(HandIn::alone(grader, file, spec));
        }
        let has_starter_code =
            starter(spec).paths().any(|it| spec.is_source(it) || is_makefile(it));
        if is_for_harness || !(has_starter_code || spec.harness.is_some() || spec.command.is_some())
        {
            return Some(HandIn::named(grader, file, &file.main, spec));
        }
        let names = names_for_program(file, spec);
        let mut all: Vec<_> =
            names.iter().map(|it| HandIn::named(grader, file, it, spec)).collect();
        all.push(HandIn { is_last_resort: true, ..HandIn::alone(grader, file, spec) });
        let place = if is_plain(part) {
            first_to_answer(grader, part, &all, spec)
        } else {
            best_at_checks(grader, part, &all)
        };
        Some(all.swap_remove(place.unwrap_or_default()))
    }

    /// One file, for a part with unit tests or a command.
    fn for_tests(
        grader: &Grader,
        part: &Part,
        file: &SuiteProgram,
        spec: &BuildSpec,
    ) -> Option<HandIn> {
        let mut names = names_in_tests(part, &file.main);
        if names.iter().any(|name| name.eq_ignore_ascii_case(&file.main)) {
            return Some(HandIn::named(grader, file, &file.main, spec));
        }
        let usual = [&spec.program, &grader.suite.name].map(|name| with_ending(name, &file.main));
        let is_about_other_work = !names.contains(&usual[0])
            && names.iter().any(|name| {
                let is_runner = Language::of(name) == Some(Language::Shell);
                extension(name) == extension(&file.main) || (spec.is_source(name) && !is_runner)
            });
        // The likeliest names are first, since each try runs the tests.
        names.sort_by_key(|name| !usual.contains(name) && spec.provided.find(name).is_none());
        names.push(file.main.clone());
        names.extend(usual);
        let names = usable(names, &file.main, spec);
        let mut all: Vec<_> =
            names.iter().map(|it| HandIn::named(grader, file, it, spec)).collect();
        match best_at_checks(grader, part, &all) {
            Some(place) => Some(all.swap_remove(place)),
            // It is there for the cases, and these tests are about another file.
            None if is_about_other_work && grader.suite.cases().next().is_some() => None,
            None => all.into_iter().next(),
        }
    }

    /// Other work, such as an example, for the program that `part` runs.
    pub fn for_part(grader: &Grader, files: Tree, part: &Part) -> HandIn {
        let mut specs = grader.programs.iter();
        let spec = specs.find(|spec| Some(&spec.program) == part.program.as_ref());
        HandIn::of(grader, files, spec.unwrap_or(&grader.programs[0]).clone())
    }

    fn of(grader: &Grader, files: Tree, spec: BuildSpec) -> HandIn {
        let submission = intake::from_files(ID, files, &spec);
        HandIn { submission, spec, builds: Builds::new(grader).into(), is_last_resort: false }
    }

    /// The file under `name`. A module that it imports is never taken for the program.
    fn named(grader: &Grader, file: &SuiteProgram, name: &str, spec: &BuildSpec) -> HandIn {
        let mut files = file.files.clone();
        let main = files.remove(&file.main).unwrap_or_default();
        let mut spec = spec.clone();
        let modules = files.paths().filter(|path| spec.is_source(path) && stem(path) != stem(name));
        let modules: Vec<_> = modules.map(|path| stem(path).to_owned()).collect();
        spec.other_programs.extend(modules);
        files.insert(name, main);
        HandIn::of(grader, files, spec)
    }

    /// The file, built with none of the suite's settings.
    fn alone(grader: &Grader, file: &SuiteProgram, spec: &BuildSpec) -> HandIn {
        let plain = BuildSpec {
            passes_args: spec.passes_args,
            added_languages: spec.added_languages.clone(),
            ..BuildSpec::plain(&spec.program)
        };
        HandIn::named(grader, file, &file.main, &plain)
    }

    pub fn runner<'a>(&'a self, grader: &'a Grader) -> Runner<'a> {
        Runner::of(grader, &self.submission, &self.spec, self.builds.clone())
    }

    pub fn check(&self, grader: &Grader, task: &Task) -> Outcome {
        self.runner(grader).run_check(task, grader.part_of(task).limits).outcome
    }

    /// What it does on `run`, or how it crashed.
    pub fn run(
        &self,
        grader: &Grader,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Result<Execution, Failure>, CannotRun> {
        let runner = self.runner(grader);
        let program = runner.program()?;
        let case = PreparedCase::of(Input::new(run.clone()), expect.clone())?;
        let job = runner.job(program, &case, part.limits);
        let mut execution = grader.sandbox.run(&job)?;
        if let Some(callee) = runner.callee(program)? {
            let answered = calls::answer_of_reference(callee, &case, &job.limits, &mut execution);
            return Ok(answered.map(|()| execution));
        }
        let crash = failure(&execution, &job.limits)
            .or_else(|| Report::of_program(&execution).failure())
            .or_else(|| uncaught_exception(&execution, &program.files))
            .or_else(|| rust_panic(&execution, &program.files));
        Ok(crash.map_or(Ok(execution), Err))
    }

    /// What it puts on the case's channels. `None` if that is nothing, or it ends with an error.
    fn answer(&self, grader: &Grader, part: &Part, case: &Case) -> Option<Vec<Bytes>> {
        let execution = self.run(grader, part, &as_given(&case.run), &case.expect).ok()?.ok()?;
        if execution.ending != Ending::Exited(0)
            && case.expect.golden(&Channel::ExitStatus).is_none()
        {
            return None;
        }
        let mut outputs = vec![execution.stdout.clone()];
        outputs.extend(execution.written.files().map(|(_, bytes)| bytes.clone()));
        outputs.iter().any(|bytes| !bytes.trim_ascii().is_empty()).then_some(outputs)
    }
}

/// The place of the first that answers a case, and not just as the starter files do by themselves.
/// The golden files are not asked, since they may be missing or outdated.
fn first_to_answer(
    grader: &Grader,
    part: &Part,
    all: &[HandIn],
    spec: &BuildSpec,
) -> Option<usize> {
    let mut cases: Vec<_> = grader.suite.cases().filter(|(it, _)| is_shared(it, part)).collect();
    cases.sort_by_key(|(_, case)| (case.answer().is_none(), case.run.stdin.len()));
    cases.truncate(MOST_TRIALS);
    let starter = starter(spec);
    let has_code = starter.paths().any(|path| spec.is_source(path));
    let untouched = has_code.then(|| HandIn::of(grader, starter, spec.clone()));
    let answers = |hand_in: &HandIn, must_differ: bool| {
        cases.iter().any(|(part, case)| {
            let answer = hand_in.answer(grader, part, case);
            let control = untouched.as_ref().filter(|_| must_differ && answer.is_some());
            answer.is_some() && answer != control.and_then(|it| it.answer(grader, part, case))
        })
    };
    all.iter().position(|it| answers(it, true)).or_else(|| {
        // A starter with one bug may be right on these few cases.
        untouched.as_ref().and_then(|_| all.iter().position(|it| answers(it, false)))
    })
}

/// The place of the one that passes most of the part's first checks. `None` if none passes any.
fn best_at_checks(grader: &Grader, part: &Part, all: &[HandIn]) -> Option<usize> {
    let tasks = grader.tasks.iter().filter(|task| grader.part_of(task).name == part.name);
    let tasks: Vec<_> = tasks.take(MOST_TRIALS).collect();
    if let Check::Command(tests) = &part.check
        && tasks.is_empty()
    {
        // `bless` has not listed the tests yet.
        let lists =
            |it: &HandIn| command::list_tests(&it.runner(grader), tests, part.limits).is_ok();
        return all.iter().position(lists);
    }
    let (mut best, mut most) = (None, 0);
    for (place, hand_in) in all.iter().enumerate() {
        let passes = tasks.iter().filter(|task| hand_in.check(grader, task).is_passed()).count();
        if passes > most {
            (best, most) = (Some(place), passes);
        }
        if passes == tasks.len() {
            break;
        }
    }
    best
}

fn starter(spec: &BuildSpec) -> Tree {
    let mut files = spec.provided.tree.clone();
    files.graft("", &spec.protected);
    files
}

fn is_accepted(path: &str, spec: &BuildSpec) -> bool {
    let is_added = spec.added_language(path).is_some();
    let language = if is_added { Some(Language::Added) } else { Language::of(path) };
    spec.languages.is_empty() || language.is_some_and(|it| spec.languages.contains(&it))
}

/// The names under which the suite's build could look for the file, the likeliest first.
fn names_for_program(file: &SuiteProgram, spec: &BuildSpec) -> Vec<String> {
    let mut names = Vec::from_iter(spec.harness.iter().map(|harness| harness.file.clone()));
    let is_known = spec.provided.find(&file.main).is_some() || is_named(&file.main, &spec.program);
    if is_known {
        names.push(file.main.clone());
    }
    names.push(with_ending(&spec.program, &file.main));
    names.extend(spec.provided.paths().map(|path| file_name(path).to_owned()));
    names.extend(file_names_in(spec.command.as_deref().unwrap_or_default()));
    for (_, makefile) in starter(spec).files().filter(|(path, _)| is_makefile(path)) {
        names.extend(file_names_in(&decode(makefile)));
    }
    names.push(file.main.clone());
    usable(names, &file.main, spec)
}

/// The files that a part's tests name or import, and that the part does not bring itself.
fn names_in_tests(part: &Part, main: &str) -> Vec<String> {
    let CheckFacts { sources, command, files, .. } = part.check.facts();
    let mut names = sources.to_vec();
    names.extend(file_names_in(command.unwrap_or_default()));
    let Some(files) = files else { return names };
    for (path, bytes) in files.files().filter(|(_, bytes)| !bytes.contains(&0)) {
        // A header's source has the same name.
        let imports = imported_files(path, bytes);
        names.extend(imports.iter().map(|name| with_ending(stem(name), main)));
        names.extend(file_names_in(&decode(bytes)));
    }
    names.retain(|name| files.find(name).is_none());
    names
}

fn file_names_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    words.filter(|word| !extension(word).is_empty()).map(String::from).collect()
}

/// Each of `names` once, if it has the ending of `main` and no protected file would replace it.
fn usable(mut names: Vec<String>, main: &str, spec: &BuildSpec) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.retain(|name| {
        extension(name) == extension(main)
            && spec.protected.find(name).is_none()
            && seen.insert(name.clone())
    });
    names.truncate(MOST_NAMES);
    names
}

fn with_ending(name: &str, like: &str) -> String {
    format!("{name}{}", &like[stem(like).len()..])
}
