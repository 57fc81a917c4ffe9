//! Unit tests: the suite's harness, linked with the student's files, one process for each test.
//!
//! The harness reads a token from stdin and starts each line that it reports with it. The
//! student's code does not know the token, so what that code prints cannot pass a test.

use std::hash::{BuildHasher, RandomState};

use super::{Attempt, CheckResult, Task};
use crate::build::Program;
use crate::build::{Builder, sources};
use crate::judge::failure;
use crate::model::{Ending, Judgement, Language, Limits, Pending, Tree, UnitTests, Verdict, join};
use crate::sandbox::fair;
use crate::text::{clip, decode, one_line};

const FOLDER: &str = ".harness";

pub fn check(
    attempt: &Attempt,
    task: &Task,
    tests: &UnitTests,
    limits: Limits,
) -> Result<CheckResult, Judgement> {
    let files = attempt.sources()?;
    let program = attempt.extra(task, |builder| build(builder, files, tests)).program.clone()?;
    let token = format!("{:016x}", RandomState::new().hash_one(()));
    let job = program.job(&[&task.name], limits).stdin(format!("{token}\n"));
    let run = fair::run(&attempt.grader.sandbox, &job)?;
    let said = decode(&run.stdout);
    let last =
        said.lines().filter_map(|line| line.strip_prefix(&token)).next_back().unwrap_or_default();
    let (word, rest) = last.trim().split_once(' ').unwrap_or((last.trim(), ""));
    let rest = one_line(&clip(rest, 400));
    let during = if word == "call" {
        format!("in or after {rest}")
    } else {
        "before the first call".to_owned()
    };
    let judgement = match (word, failure(&run, &limits)) {
        ("fail", _) => Judgement::wrong(rest),
        (_, Some(failure)) => {
            Judgement::new(failure.verdict, format!("{}, {during}", failure.message))
        }
        ("pass", None) => Judgement::accepted(""),
        ("", None)
            if run.ending == Ending::Exited(2) && run.stderr.starts_with(b"no test is named") =>
        {
            Pending::fault(format!("the suite's harness has no test called {}", task.name)).into()
        }
        _ => Judgement::wrong(format!("the program exited {during}")),
    };
    Ok(CheckResult::after(job, run, judgement))
}

fn build(builder: &mut Builder, hand_in: &Tree, tests: &UnitTests) -> Result<Program, Judgement> {
    let mut under_test = Vec::new();
    for name in &tests.sources {
        let missing = || Judgement::new(Verdict::BuildFailed, format!("there is no {name}"));
        under_test.push(hand_in.find(name).ok_or_else(missing)?);
    }
    let harness = join(FOLDER, &tests.harness.main);
    let is_cpp = under_test
        .iter()
        .copied()
        .chain([&*harness])
        .any(|path| Language::of(path) == Some(Language::Cpp));
    let compiler = if is_cpp { "g++" } else { "cc" };
    let mut linker =
        Linker { builder, hand_in, compiler, files: hand_in.clone(), objects: Vec::new() };
    linker.files.graft(FOLDER, &tests.harness.files);
    for source in &under_test {
        if !linker.compile(source, &["-Dmain=student_main"])? {
            return linker.builder.conclude(Ok(None));
        }
    }
    if !linker.compile(&harness, &[])? {
        let failure = linker.builder.conclude(Ok(None)).expect_err("there is no program");
        let includes = sources::included(&tests.harness.files);
        let uses_their_header = includes.iter().any(|name| tests.harness.files.get(name).is_none());
        let ours =
            || Pending::fault(format!("the suite's harness does not build: {}", failure.message));
        return Err(if uses_their_header { failure.clone() } else { ours().into() });
    }
    if let Some(program) = linker.link(&[])? {
        return Ok(program);
    }
    // The files under test may call into the student's other files, or a function that is nowhere.
    let others = under_test.first().map(|first| sources::companions(hand_in, first));
    for other in others.into_iter().flatten().filter(|other| !under_test.contains(other)) {
        linker.compile(other, &["-Dmain=student_main"])?;
    }
    let lenient = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition"];
    let program = linker.link(&lenient);
    linker.builder.conclude(program)
}

struct Linker<'a, 'b> {
    builder: &'a mut Builder<'b>,
    hand_in: &'a Tree,
    compiler: &'static str,
    files: Tree,
    objects: Vec<String>,
}

impl Linker<'_, '_> {
    fn run(&mut self, args: impl IntoIterator<Item = String>) -> Result<bool, Pending> {
        let argv = std::iter::once(self.compiler.to_owned()).chain(args);
        Ok(self.builder.step(&mut self.files, argv)? == Some(0))
    }

    fn compile(&mut self, source: &str, flags: &[&str]) -> Result<bool, Pending> {
        let object = format!("{FOLDER}/{}.o", self.objects.len());
        let dialect = if self.compiler == "cc" { "-std=gnu17" } else { "-std=gnu++17" };
        let common = ["-g", "-w", dialect, "-fcommon", "-fpermissive", "-c", "-o", &object];
        let args = common.iter().chain(flags).map(|&word| word.to_owned());
        let args: Vec<_> = args
            .chain(sources::include_flags(self.hand_in))
            .chain([sources::as_argument(source)])
            .collect();
        let is_compiled = self.run(args)?;
        self.objects.extend(is_compiled.then_some(object));
        Ok(is_compiled)
    }

    fn link(&mut self, flags: &[&str]) -> Result<Option<Program>, Pending> {
        let path = format!("./{FOLDER}/tests");
        let rest = ["-o", &path, "-lm"].into_iter().chain(flags.iter().copied()).map(String::from);
        let args: Vec<_> = self.objects.iter().cloned().chain(rest).collect();
        Ok(self.run(args)?.then(|| Program::new(self.files.clone(), vec![path])))
    }
}
