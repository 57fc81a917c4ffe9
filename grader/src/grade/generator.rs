//! A student's own input generator. The handout does not say how it takes N or where it writes.

use std::sync::atomic::Ordering::Relaxed;

use super::{Attempt, CheckResult, Task};
use crate::build::Program;
use crate::build::{Builder, launch, runnable, sources};
use crate::courses::Course;
use crate::judge::failure;
use crate::model::{GeneratorTest, Judgement, Limits, Pending, Verdict};
use crate::text::one_line;

/// Arguments, then what is typed on stdin.
const CONVENTIONS: [(&str, &str); 12] = [
    ("N", ""),
    ("", "N"),
    ("N FILE", ""),
    ("-n N", ""),
    ("N N", ""),
    ("", "N N"),
    ("", "N FILE"),
    ("FILE N", ""),
    ("N N FILE", ""),
    ("--size N", ""),
    ("-n N -o FILE", ""),
    ("-N N", ""),
];

const FILE: &str = "generated-map.txt";

pub fn check(
    attempt: &Attempt,
    task: &Task,
    test: &GeneratorTest,
    limits: Limits,
) -> Result<CheckResult, Judgement> {
    attempt.sources()?;
    let program = attempt.extra(task, |builder| build(attempt, builder, test)).program.clone()?;
    let assignment = attempt.grader.referee.assignment.expect("checked when the suite was read");
    let size = test.sizes[task.index];
    let mut trial = Trial { attempt, assignment, program, name: &test.program, size };
    trial.forget_handed_in_maps();
    let known = attempt.convention.load(Relaxed);
    let others = (0..CONVENTIONS.len()).filter(|&other| other != known);
    let mut first_failure = None;
    for convention in std::iter::once(known).chain(others) {
        // Called the wrong way, a generator may loop on an N that it never read.
        match trial.call(CONVENTIONS[convention], limits.with_time(limits.time / 5))? {
            Some(outcome) if outcome.judgement.verdict == Verdict::Accepted => {
                attempt.convention.store(convention, Relaxed);
                return Ok(outcome);
            }
            failure => first_failure = first_failure.or(failure),
        }
    }
    let name = &test.program;
    first_failure.ok_or_else(|| {
        Pending::manual(format!("no known way of calling {name} got a map from it")).into()
    })
}

fn build(
    attempt: &Attempt,
    builder: &mut Builder,
    test: &GeneratorTest,
) -> Result<Program, Judgement> {
    let name = &test.program;
    let (built, files) = (&attempt.main().files, attempt.sources()?);
    if let Some(path) = runnable(built, name) {
        return Ok(launch(built, path));
    }
    let Some(main) = sources::second_main(files, name, &attempt.grader.suite.build.program) else {
        return Err(match test.optional {
            true => Judgement::new(Verdict::Skipped, format!("there is no {name} yet")),
            false => Judgement::new(Verdict::BuildFailed, format!("no {name} was handed in")),
        });
    };
    let compiled = builder.compile(files, main)?.map(|(program, _)| program);
    builder.conclude(Ok(compiled)).map_err(|failure| {
        Pending::manual(one_line(&format!("{main} does not build: {}", failure.message))).into()
    })
}

struct Trial<'a> {
    attempt: &'a Attempt<'a>,
    assignment: &'a dyn Course,
    program: Program,
    name: &'a str,
    size: u32,
}

impl Trial<'_> {
    fn judge(&self, written: &[u8]) -> Option<Judgement> {
        self.assignment.judge_generated(written, self.size).as_ref().map(Judgement::from)
    }

    /// Otherwise a map that is written again, byte for byte, would not be seen as new.
    fn forget_handed_in_maps(&mut self) {
        for (path, bytes) in self.program.files.clone().files() {
            let is_running = self.program.argv.contains(&format!("./{path}"));
            let is_data =
                !is_running && crate::model::Language::of(path).is_none() && !bytes.contains(&0);
            if is_data && self.judge(bytes).is_some_and(|found| found.verdict == Verdict::Accepted)
            {
                self.program.files.remove(path);
            }
        }
    }

    /// `None` if nothing like a map came of it.
    fn call(
        &self,
        (args, typed): (&str, &str),
        limits: Limits,
    ) -> Result<Option<CheckResult>, Pending> {
        let fill = |words: &str| -> Vec<String> {
            let word = |word| match word {
                "N" => self.size.to_string(),
                "FILE" => FILE.to_owned(),
                flag => String::from(flag),
            };
            words.split_whitespace().map(word).collect()
        };
        let stdin: String = fill(typed).iter().map(|word| format!("{word}\n")).collect();
        let job = self.program.job(&fill(args), limits).stdin(stdin);
        let (run, after) = self.attempt.grader.sandbox.run_and_keep(&job)?;
        let written = after.files().filter(|(path, bytes)| job.files.get(path) != Some(bytes));
        let places = [("stdout", &run.stdout)]
            .into_iter()
            .chain(written.map(|(_, bytes)| ("a file", bytes)));
        let judged = places.filter_map(|(place, bytes)| Some((place, self.judge(bytes)?)));
        let Some((place, judgement)) =
            judged.min_by_key(|(_, found)| found.verdict != Verdict::Accepted)
        else {
            return Ok(None);
        };
        let judgement = failure(&run, &limits).unwrap_or(judgement);
        let call = format!("`{}`", format!("{} {args}", self.name).trim_end());
        let typed =
            if typed.is_empty() { String::new() } else { format!(" with {typed} on stdin") };
        let how = format!("called as {call}{typed}, it writes to {place}");
        let notes = Vec::from_iter(
            (judgement.verdict == Verdict::Accepted).then(|| format!("{}: {how}", self.name)),
        );
        Ok(Some(CheckResult { notes, ..CheckResult::after(job, run, judgement.noting(&how)) }))
    }
}
