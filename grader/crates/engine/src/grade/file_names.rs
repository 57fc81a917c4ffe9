//! Chooses between the names that a platform's files may have had, by running the work with each.

use super::{Runner, trial};
use crate::build::numbered::other_readings;
use crate::build::{Prepared, prepare_with_best_starter};
use model::{Check, Part, Submission, Suite, Tree, Work};

/// The submission's `files`, ready to build under the names with which they do best.
pub fn prepare(runner: &Runner, files: &Tree) -> Prepared {
    let grader = runner.grader;
    let prepare = |files| prepare_with_best_starter(&grader.sandbox, files, runner.spec);
    let others = other_readings(files, &runner.submission.notices, || text_of(&grader.suite));
    if others.is_empty() {
        return prepare(files);
    }
    let mut submissions = Vec::new();
    for files in std::iter::once(files).chain(others.iter().map(|reading| &reading.files)) {
        // With no notices, it has no other readings of its own.
        let (id, work) = (runner.submission.id.clone(), Work::Sources(files.clone()));
        submissions.push(Submission { id, work, notices: Vec::new() });
    }
    let runners: Vec<_> = submissions.iter().map(|it| Runner::new(grader, it)).collect();
    let can_tell = |part: &Part| runner.is_for(part);
    let winner = trial::best(grader, runners.len(), can_tell, |place, task| {
        let part = grader.part_of(task);
        runners[place].for_part(part).run_check(task, part.limits).outcome
    });
    let Some(reading) = winner.checked_sub(1).map(|place| &others[place]) else {
        return prepare(files);
    };
    let mut prepared = prepare(&reading.files);
    prepared.notices.push(reading.notice.clone());
    prepared
}

/// Everything in the suite that can name one of the student's files.
fn text_of(suite: &Suite) -> Vec<u8> {
    let build = &suite.build;
    let mut words: Vec<&String> = build.command.iter().collect();
    words.extend(build.run.iter().chain(build.compile.values().flatten()).flatten());
    let mut trees = vec![&build.provided, &build.protected, &build.included];
    if let Some(harness) = &build.harness {
        words.extend(harness.build.iter().flatten().chain(&harness.run));
        trees.push(&harness.files);
    }
    for part in &suite.parts {
        words.extend(&part.program);
        words.extend(part.cases().iter().flat_map(|case| &case.run.args));
        match &part.check {
            Check::Unit(tests) => words.extend(&tests.sources),
            Check::Command(tests) => {
                words.push(&tests.command);
                trees.push(&tests.files);
            }
            _ => {}
        }
    }
    let mut texts: Vec<&[u8]> = words.iter().map(|word| word.as_bytes()).collect();
    texts.extend(trees.iter().flat_map(|tree| tree.files()).map(|(_, bytes)| &bytes[..]));
    texts.join(&b'\n')
}
