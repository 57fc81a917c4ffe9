//! Runs a suite's reference solution, in the way that a submission is run.

mod hand_in;

use std::sync::{Arc, OnceLock};

use hand_in::HandIn;

use super::{Grader, Task, command};
use crate::build::{CannotRun, Program};
use model::{
    CommandTests, Execution, Expect, Failure, Golden, Invocation, Outcome, Part, Pending,
    PendingReason, Suite,
};

/// A suite's reference. Nothing is built or run until it is needed, and clones share what was.
#[derive(Clone)]
pub struct ReferenceSolution {
    /// For each part, the reference as a submission. `None` if it is not for that part.
    hand_ins: Arc<[OnceLock<Option<HandIn>>]>,
    /// For each task.
    outcomes: Arc<[OnceLock<Option<Outcome>>]>,
}

impl ReferenceSolution {
    pub(super) fn new(suite: &Suite, tasks: usize) -> Option<ReferenceSolution> {
        suite.reference.as_ref().map(|_| ReferenceSolution {
            hand_ins: suite.parts.iter().map(|_| OnceLock::new()).collect(),
            outcomes: (0..tasks).map(|_| OnceLock::new()).collect(),
        })
    }

    /// `None` if the suite has no reference. Its methods must be given the same grader.
    pub fn of(grader: &Grader) -> Option<ReferenceSolution> {
        grader.reference.clone()
    }

    /// How it does on a check, under the full limits. `None` if the check does not apply to it.
    pub(super) fn outcome(&self, grader: &Grader, task: &Task) -> Option<&Outcome> {
        let outcome = self.outcomes[task.number].get_or_init(|| {
            let part = grader.part_of(task);
            let outcome = self.hand_in(grader, part)?.check(grader, task);
            log::debug!("the reference: {}/{}: {outcome}", part.name, task.name);
            match outcome {
                Outcome::Skipped(_) => None,
                // As for a script under valgrind.
                Outcome::Pending(Pending { reason: PendingReason::Manual, .. }) => None,
                outcome => Some(outcome),
            }
        });
        outcome.as_ref()
    }

    /// Whether it could be built only without the suite's build settings.
    pub(super) fn was_built_alone(&self, grader: &Grader, part: &Part) -> bool {
        self.hand_in(grader, part).is_some_and(|hand_in| hand_in.is_last_resort)
    }

    /// What it does on `run`, in `part`. It may exit with any status, but it must not crash.
    pub fn run(
        &self,
        grader: &Grader,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Execution, Pending> {
        self.run_or_crash(grader, part, run, expect)?.map_err(Pending::fault)
    }

    /// Like [`ReferenceSolution::run`], with a crash apart from a failure to run it at all.
    pub fn run_or_crash(
        &self,
        grader: &Grader,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Result<Execution, Failure>, Pending> {
        self.required_hand_in(grader, part)?.run(grader, part, run, expect).map_err(as_fault)
    }

    /// The names of the tests that a part's command reports for it.
    pub fn list_tests(
        &self,
        grader: &Grader,
        part: &Part,
        tests: &CommandTests,
    ) -> Result<Vec<String>, Pending> {
        let runner = self.required_hand_in(grader, part)?.runner(grader);
        command::list_tests(&runner, tests, part.limits).map_err(as_fault)
    }

    /// The program that it has for `part`.
    pub fn program(&self, grader: &Grader, part: &Part) -> Result<Program, Pending> {
        self.required_hand_in(grader, part)?.runner(grader).program().cloned().map_err(as_fault)
    }

    fn required_hand_in(&self, grader: &Grader, part: &Part) -> Result<&HandIn, Pending> {
        self.hand_in(grader, part).ok_or_else(|| {
            let lacked = part.program.as_deref().unwrap_or("the work for this part");
            Pending::fault(format!("it must be a folder that has {lacked} too"))
        })
    }

    fn hand_in(&self, grader: &Grader, part: &Part) -> Option<&HandIn> {
        let parts = &grader.suite.parts;
        let place =
            parts.iter().position(|it| it.name == part.name || hand_in::is_shared(it, part))?;
        let is_for_reference = !part.check.facts().skips_reference;
        let choose = || is_for_reference.then(|| HandIn::choose(grader, &parts[place])).flatten();
        self.hand_ins[place].get_or_init(choose).as_ref()
    }
}

/// `golden`, with what the reference's run put on its channel.
pub fn answered(golden: &Golden, execution: &Execution) -> Result<Golden, Pending> {
    let channel = &golden.channel;
    let bytes = channel
        .of(execution)
        .ok_or_else(|| Pending::fault(format!("it did not write {channel}")))?;
    Ok(Golden { bytes: Some(bytes), ..golden.clone() })
}

fn as_fault(error: CannotRun) -> Pending {
    match error {
        CannotRun::Pending(pending) => pending,
        CannotRun::BuildFailed(failure) => Pending::fault(failure),
    }
}
