//! Chooses between a submission's entry points by running them on the visible cases.

use std::cell::OnceCell;

use super::{Grader, Runner, trial};
use crate::build::{Candidate, CannotRun, is_named};
use model::{BuildNotice, GradingNotice, Notice, Part, Pending, Record};

/// The place of the best of `candidates`, which are in order, the likeliest first.
pub fn choose(runner: &Runner, candidates: &[Candidate]) -> Result<usize, Pending> {
    let grader = runner.grader;
    let runners: Vec<_> = candidates.iter().map(|_| OnceCell::new()).collect();
    let can_tell = |part: &Part| runner.is_for(part) && !part.cases().is_empty();
    let winner = trial::best(grader, candidates.len(), can_tell, |place, task| {
        match candidates[place].program() {
            Ok(program) => {
                let runner = runners[place].get_or_init(|| runner.with_program(program));
                runner.run_check(task, grader.part_of(task).limits).outcome
            }
            Err(error) => error.clone().into(),
        }
    });
    // Where nothing passes, a compiler's error helps only in a file that is named as the program.
    let Candidate { file, .. } = &candidates[winner];
    if matches!(candidates[winner].program(), Err(CannotRun::BuildFailed(_)))
        && !is_named(file, &runner.spec.program)
        && !is_named(file, "main")
    {
        let builds = |other: &Candidate| other.is_plausible && other.program().is_ok();
        return Ok(candidates.iter().position(builds).unwrap_or(winner));
    }
    Ok(winner)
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
