//! Chooses between a submission's entry points by running them on the suite's cases.

use super::{Grader, Runner, Task, interactive, output};
use crate::build::{CannotRun, Program};
use crate::judge::{PreparedCase, failure};
use crate::model::{BuildNotice, GradingNotice, Notice, Pending, Record};
use crate::problem::Author;
use crate::sandbox::fair;

/// After this many cases that no program passes, more would only cost time.
const MOST_CASES_ALL_FAIL: usize = 3;

/// The place of the best of `programs`, which are in order, the likeliest first.
///
/// The scored cases are run in order. A program drops out when it fails one that another passes.
pub fn choose(runner: &Runner, programs: &[&Program]) -> Result<usize, Pending> {
    let grader = runner.grader;
    let mut left: Vec<_> = (0..programs.len()).collect();
    let mut cases_all_fail = 0;
    for task in grader.tasks() {
        let part = grader.part_of(task);
        if part.advisory || part.needs_harness || !runner.is_for(part) {
            continue;
        }
        let Some(Ok(case)) = grader.case_of(task) else { continue };
        let mut passing = Vec::new();
        for &place in &left {
            if passes(runner, programs[place], task, &case)? {
                passing.push(place);
            }
        }
        if passing.is_empty() {
            cases_all_fail += 1;
        } else {
            left = passing;
        }
        if left.len() == 1 || cases_all_fail == MOST_CASES_ALL_FAIL {
            break;
        }
    }
    Ok(left[0])
}

fn passes(
    runner: &Runner,
    program: &Program,
    task: &Task,
    case: &PreparedCase,
) -> Result<bool, Pending> {
    let grader = runner.grader;
    let part = grader.part_of(task);
    if part.interactor.is_some() {
        return match interactive::check(runner, program, task, case, part.limits) {
            Ok(result) => Ok(result.outcome.is_passed()),
            Err(CannotRun::Pending(pending)) => Err(pending),
            Err(CannotRun::BuildFailed(_)) => Ok(false),
        };
    }
    let job = output::job_for(runner, program, case, part.limits);
    let execution = fair::run(&grader.sandbox, &job)?;
    if failure(&execution, &job.limits).is_some() {
        return Ok(false);
    }
    Ok(case.judge_run(&grader.problem, Author::Student, &execution)?.outcome.is_passed())
}

/// The file that was run, if the submission had others that could have been meant.
pub fn chosen_in(record: &Record) -> Option<&str> {
    record.notices.iter().find_map(|notice| match notice {
        Notice::Build(BuildNotice::ChoseEntryPoint { chosen, .. }) => Some(chosen.as_str()),
        _ => None,
    })
}

/// Flags a record that lost points in a file that the grader chose.
pub fn flag_if_costly(grader: &Grader, record: &mut Record) {
    let Some(chosen) = chosen_in(record) else { return };
    let flag = Notice::from(GradingNotice::ChosenFileLostPoints(chosen.to_owned()));
    record.notices.retain(|notice| *notice != flag);
    let scored =
        grader.suite.parts.iter().filter(|part| !part.advisory && !part.cases().is_empty());
    let scored: Vec<_> = scored.map(|part| &part.name).collect();
    if record.cases.iter().any(|case| case.outcome.is_failure() && scored.contains(&&case.part)) {
        record.notices.push(flag);
    }
}
