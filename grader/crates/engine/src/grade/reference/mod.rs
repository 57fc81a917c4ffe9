//! Runs a suite's reference solution, in the way that a submission is run.

mod hand_in;

use std::sync::OnceLock;

use bytes::Bytes;
pub(super) use hand_in::HandIn;

use super::{Grader, Runner, Task, command, without_new_prompts};
use crate::build::{CannotRun, Program};
use crate::judge::PreparedCase;
use crate::problem::Input;
use model::{
    Case, CommandTests, Ending, Execution, Expect, Failure, Golden, Invocation, Outcome, Part,
    Pending, PendingReason, Suite,
};

/// What a grader has built and run of its reference. Nothing is done until it is needed.
pub(super) struct ReferenceRuns {
    /// For each part, the reference as a submission. `None` if it is not for that part.
    hand_ins: Vec<OnceLock<Option<HandIn>>>,
    /// For each task.
    outcomes: Vec<OnceLock<Option<Outcome>>>,
}

impl ReferenceRuns {
    pub fn new(suite: &Suite, tasks: &[Task]) -> ReferenceRuns {
        ReferenceRuns {
            hand_ins: suite.parts.iter().map(|_| OnceLock::new()).collect(),
            outcomes: tasks.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

/// The reference of a grader's suite.
#[derive(Clone, Copy)]
pub struct ReferenceSolution<'a> {
    pub(super) grader: &'a Grader,
}

impl<'a> ReferenceSolution<'a> {
    /// `None` if the suite has no reference.
    pub fn of(grader: &'a Grader) -> Option<Self> {
        grader.suite.reference.is_some().then_some(ReferenceSolution { grader })
    }

    /// How it does on a check, under the full limits. `None` if the check does not apply to it.
    pub(super) fn outcome(self, task: &Task) -> Option<&'a Outcome> {
        let outcome = self.grader.reference_runs.outcomes[task.number].get_or_init(|| {
            let part = self.grader.part_of(task);
            let outcome = self.hand_in(part)?.check(self.grader, task);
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
    pub(super) fn was_built_alone(self, part: &Part) -> bool {
        self.hand_in(part).is_some_and(|hand_in| hand_in.is_last_resort)
    }

    /// What it does on `run`, in `part`. It may exit with any status, but it must not crash.
    pub fn run(self, part: &Part, run: &Invocation, expect: &Expect) -> Result<Execution, Pending> {
        self.run_or_crash(part, run, expect)?.map_err(Pending::fault)
    }

    /// Like [`ReferenceSolution::run`], with a crash apart from a failure to run it at all.
    pub fn run_or_crash(
        self,
        part: &Part,
        run: &Invocation,
        expect: &Expect,
    ) -> Result<Result<Execution, Failure>, Pending> {
        self.required_hand_in(part)?.run(self.grader, part, run, expect).map_err(as_fault)
    }

    /// A case like `template`, with its answers to `run`, and how it ended. The inner error is its crash.
    pub fn case(
        self,
        part: &Part,
        template: &Case,
        run: Invocation,
    ) -> Result<Result<(PreparedCase, Ending), Failure>, Pending> {
        let mut execution = match self.run_or_crash(part, &run, &template.expect)? {
            Ok(execution) => execution,
            Err(crash) => return Ok(Err(crash)),
        };
        execution.stdout = without_new_prompts(self, part, &run, execution.stdout)?;
        let goldens = template.expect.goldens.iter().map(|golden| answered(golden, &execution));
        let goldens = goldens.collect::<Result<_, _>>()?;
        let expect = Expect { goldens, patterns: Vec::new(), ..template.expect.clone() };
        Ok(Ok((PreparedCase::of(Input::new(run), expect)?, execution.ending)))
    }

    /// It as a submission, for the program that `part` runs.
    pub fn runner(self, part: &Part) -> Result<Runner<'a>, Pending> {
        Ok(self.required_hand_in(part)?.runner(self.grader))
    }

    /// Its main answer to `run`.
    pub fn answer(self, part: &Part, run: &Invocation) -> Result<Option<Bytes>, Pending> {
        Ok(run.answer_channel().of(&self.run(part, run, &Expect::answer(run, None))?))
    }

    /// The names of the tests that a part's command reports for it.
    pub fn list_tests(self, part: &Part, tests: &CommandTests) -> Result<Vec<String>, Pending> {
        let runner = self.required_hand_in(part)?.runner(self.grader);
        command::list_tests(&runner, tests, part.limits).map_err(as_fault)
    }

    /// The program that it has for `part`.
    pub fn program(self, part: &Part) -> Result<Program, Pending> {
        self.required_hand_in(part)?.runner(self.grader).program().cloned().map_err(as_fault)
    }

    fn required_hand_in(self, part: &Part) -> Result<&'a HandIn, Pending> {
        self.hand_in(part).ok_or_else(|| {
            let lacked = part.program.as_deref().unwrap_or("the work for this part");
            Pending::fault(format!("it must be a folder that has {lacked} too"))
        })
    }

    fn hand_in(self, part: &Part) -> Option<&'a HandIn> {
        let parts = &self.grader.suite.parts;
        let place =
            parts.iter().position(|it| it.name == part.name || hand_in::is_shared(it, part))?;
        if part.check.facts().skips_reference {
            return None;
        }
        // Students' cases may be the only ones, and then `part` stands for them.
        let first =
            if parts[place].check.facts().runs_student_cases { part } else { &parts[place] };
        let choose = || HandIn::choose(self.grader, first);
        self.grader.reference_runs.hand_ins[place].get_or_init(choose).as_ref()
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
