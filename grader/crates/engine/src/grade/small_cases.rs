//! `[small_cases]`: less time on a small input, which keeps a hang cheap.
//!
//! That must not fail a program that is merely slow there, such as one that first fills a table of
//! the largest size. So the short limit holds only for a program that is quick or that hangs.

use std::time::Duration;

use super::Runner;
use crate::build::Program;
use crate::judge::PreparedCase;
use model::{Ending, Pending};

/// The time that the suite gives a case for its size, or the longest possible if it sets none.
pub fn time_for(runner: &Runner, program: &Program, case: &PreparedCase) -> Duration {
    // An interpreter or a virtual machine may need much of a short limit just to start.
    let applies = case.run().files.is_empty() && program.launch_cost() == 1;
    let small = runner.grader.suite.small_cases.filter(|_| applies);
    small.map_or(Duration::MAX, |small| small.time_for(case.run().stdin.len()))
}

/// Whether the program finishes a small scored case, but needs much of the short limit for it.
/// The cases with the shortest, the middle and the longest input are tried, with the full limit.
pub fn is_slow(runner: &Runner, program: &Program) -> Result<bool, Pending> {
    let grader = runner.grader;
    let mut small = Vec::new();
    for task in grader.tasks() {
        let part = grader.part_of(task);
        if !part.advisory
            && part.interactor.is_none()
            && runner.is_for(part)
            && let Some(Ok(case)) = grader.case_of(task)
            && time_for(runner, program, &case) < part.limits.time
        {
            small.push((case, part.limits));
        }
    }
    small.sort_by_key(|(case, _)| case.run().stdin.len());
    let mut places = vec![0, small.len() / 2, small.len().saturating_sub(1)];
    places.dedup();
    for (case, limits) in places.into_iter().filter_map(|place| small.get(place)) {
        let run = grader.sandbox.run(&runner.job(program, case, *limits))?;
        if matches!(run.ending, Ending::Exited(_)) && run.cpu > time_for(runner, program, case) / 2
        {
            return Ok(true);
        }
    }
    Ok(false)
}
