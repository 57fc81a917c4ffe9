//! A student's failure stands only if right work passes the same check on this machine.

use rayon::prelude::*;

use super::{Grader, ReferenceSolution, Runner, Task, setup};
use model::text::{clip, one_line};
use model::{CheckResult, Outcome, Part, Pending, PendingReason};

const AT_FAULT: &str = "the suite or this machine is at fault";
const NEXT_STEP: &str = "The staff can see why with `grader doctor SUITE`";

/// An error if `failed` may be no fault of the student's. Students may read the error, so it has
/// nothing that the reference printed.
pub fn prove(runner: &Runner, task: &Task, failed: &CheckResult) -> Result<(), Pending> {
    let grader = runner.grader;
    // The reference says nothing about a language that it is not written in.
    if let Some(prepared) = runner.prepared() {
        let languages = setup::languages_of(&prepared.files, &grader.suite.build);
        grader.setup.prove_installed(&grader.sandbox, &languages)?;
    }
    let part = grader.part_of(task);
    // An advisory case costs no point, and may be outside what the handout allows.
    let Some(reference) = ReferenceSolution::of(grader).filter(|_| !part.advisory) else {
        return Ok(());
    };
    let has_printed = failed.run.as_ref().is_some_and(|run| !run.execution.stdout.is_empty());
    let fact = match reference.outcome(task) {
        Some(Outcome::Pending(pending)) if pending.reason == PendingReason::MissingTool => {
            return Err(Pending::missing_tool(format!("{AT_FAULT}: {pending}")));
        }
        Some(Outcome::Pending(_)) => "cannot be run on this check".to_owned(),
        Some(outcome @ Outcome::Failed(_)) => {
            format!("fails this check too ({})", outcome.verdict())
        }
        Some(_) if !has_printed && reference.was_built_alone(part) => {
            "does not work when it is built as a submission is".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Pending::fault(format!("{AT_FAULT}: the suite's reference {fact}. {NEXT_STEP}")))
}

impl Grader {
    pub(super) fn reference_passes(&self, task: &Task) -> bool {
        let outcome = ReferenceSolution::of(self).and_then(|it| it.outcome(task));
        outcome.is_some_and(Outcome::is_passed)
    }

    /// Why the reference does not pass a scored check. The message is only for the staff.
    pub fn reference_fault(&self, task: &Task) -> Option<Pending> {
        let part = self.part_of(task);
        let grader = if part.hides(&task.name) { self.whole() } else { self };
        let reference = ReferenceSolution::of(grader).filter(|_| !part.advisory)?;
        if let Err(Pending { reason, message }) =
            grader.examples_left_out(&grader.tasks[task.number])
        {
            return Some(Pending { reason, message: format!("{}: {message}", part.name) });
        }
        let (reason, fact) = match reference.outcome(&grader.tasks[task.number])? {
            Outcome::Failed(failure) => (PendingReason::Fault, format!("fails it: {failure}")),
            Outcome::Pending(pending) => (pending.reason, format!("cannot be run: {pending}")),
            _ if task.index == 0 && reference.was_built_alone(part) => {
                let fact = "works by itself, but not as a submission: make it a folder that does";
                (PendingReason::Fault, fact.to_owned())
            }
            _ => return None,
        };
        let fact = one_line(&clip(&fact, 400));
        let mut message = format!("{}/{}: the reference {fact}", part.name, task.name);
        if let Some(left_out) = self.suite.secrets.left_out.first() {
            message += &format!(". {left_out} If the tests need it, name it by its full path");
        }
        Some(Pending { reason, message })
    }

    /// Runs the reference on every scored check, and gives each [`Grader::reference_fault`].
    pub fn reference_faults(&self) -> Vec<Pending> {
        self.tasks.par_iter().filter_map(|task| self.reference_fault(task)).collect()
    }

    /// The scored parts in which the suite's reference proves nothing. Empty if it has none.
    pub fn parts_without_proof(&self) -> Vec<&Part> {
        let mut parts = Vec::new();
        for task in self.tasks.iter().filter(|task| task.index == 0) {
            let part = self.part_of(task);
            let grader = if part.hidden { self.whole() } else { self };
            if let Some(reference) = ReferenceSolution::of(grader)
                && !part.advisory
                && !part.check.facts().skips_reference
                && reference.outcome(&grader.tasks[task.number]).is_none()
            {
                parts.push(part);
            }
        }
        parts
    }
}
